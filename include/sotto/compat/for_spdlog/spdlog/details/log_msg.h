// A record, as sinks and formatters are given it.
#pragma once

#include <cstddef>

#include "../common.h"
#include "os.h"

namespace spdlog::details {

// Its texts last until the function that was given it returns. To keep it, use a log_msg_buffer. It
// has no lock, and formatting writes the colour range, so one thread at a time may use it.
struct log_msg {
  log_msg() = default;
  log_msg(log_clock::time_point when, source_loc where, string_view_t name,
          spdlog::level::level_enum severity, string_view_t text)
      : logger_name(name),
        level(severity),
        time(when),
        thread_id(os::thread_id()),
        source(where),
        payload(text) {}
  log_msg(source_loc where, string_view_t name, spdlog::level::level_enum severity,
          string_view_t text)
      : log_msg(os::now(), where, name, severity, text) {}
  log_msg(string_view_t name, spdlog::level::level_enum severity, string_view_t text)
      : log_msg({}, name, severity, text) {}

  string_view_t logger_name;
  spdlog::level::level_enum level = spdlog::level::off;
  log_clock::time_point time;
  std::size_t thread_id = 0;

  // These are the offsets in the formatted line at which the formatter has met %^ and %$.
  mutable std::size_t color_range_start = 0;
  mutable std::size_t color_range_end = 0;

  source_loc source;
  string_view_t payload;
};

}  // namespace spdlog::details
