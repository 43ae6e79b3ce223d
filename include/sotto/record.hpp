// What a sink or a subscription of your own is given, and what a sink implements. <sotto/sink.hpp>
// includes this.
#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string_view>
#include <variant>

#include "detail/base/compiler.hpp"
#include "level.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI {

// Any value that is not a number or a bool is given as its text.
struct field {
  std::string_view key;
  std::variant<bool, std::int64_t, std::uint64_t, double, std::string_view> value;
};

// Its views last until the function that was given it returns. Only `text` is escaped.
struct record {
  sotto::level level = sotto::level::info;
  std::chrono::sys_time<std::chrono::nanoseconds> time{};
  std::string_view file{};
  int line = 0;
  std::string_view function{};
  std::string_view channel{};
  std::uint32_t thread = 0;
  std::string_view thread_name{};
  std::string_view context{};
  std::string_view message{};
  std::span<const field> fields{};
  std::string_view text{};  // the whole record in the sink's format, with its newline
};

// Calls to sinks never overlap, but may come on any thread; in sync mode they end before the
// statement does. A sink may throw, which gives one warning, and may log, which reaches no sink of
// your own. Code that blocks, yields, or takes a lock under which others log belongs behind a
// sotto::subscription.
class sink {
 public:
  virtual ~sink() = default;
  virtual void write(const record&) = 0;
  virtual void flush() {}
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI
