// The choices that settings and sinks take. <sotto/configure.hpp> and <sotto/sink.hpp> include
// this. The back end does too, so it holds only types whose standard headers compile quickly.
#pragma once

#include <string>

#include "detail/base/compiler.hpp"
#include "level.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI {

enum class delivery_mode {
  sync,   // a record is written before its statement returns
  async,  // a writer thread formats and writes it
};

// What a statement does when its thread's queue is full.
enum class overflow_policy { block, drop };

enum class clock_source {
  automatic,  // the cycle counter where it is sound, else the system's clock
  system,
  coarse,  // cheapest; advances once per scheduler tick
};

enum class fatal_action {
  abort,
  throw_error,  // throws fatal_error; aborts in a build without exceptions
};

// How the child of a fork delivers its records.
enum class child_delivery {
  inherit,  // as the parent does
  sync,     // each is written and flushed at once, so _exit loses nothing
};

enum class console_target {
  automatic,  // standard error, unless the settings name a file
  standard_error,
  standard_output,
  off,
};

// A period ends on the local hour or midnight.
enum class rotation_period { none, hourly, daily };

// Which records a sink or a subscription gets, and in what form.
struct sink_options {
  sotto::level level = sotto::level::all;  // a further filter on what the spec lets through
  std::string format = "text";             // the name of a format, or a pattern

  // The sink gets what this enables, whatever SOTTO_LOG says. Empty, it follows the main spec. At
  // most 24 sinks and subscriptions have one at a time.
  std::string spec{};

  // Needs a spec. The sink claims the statements that an entry with a path or a channel matches, at
  // every level, and gets no others. Those reach the sinks that claim them, the flight recorder
  // and `sotto tail`, but no other output. A FATAL also goes where it would have gone.
  bool exclusive = false;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI
