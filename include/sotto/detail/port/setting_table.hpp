// The one table of settings, and the struct that holds a value for each of its rows.
//
// To add a setting, add a field to sotto::settings and a row here. The table then copies the field,
// reads its variable, checks its value and decides which source wins.
//
// The back end does not use sotto::settings itself, since that needs <chrono>, <functional> and
// <variant>, which every header-only source file would then compile.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "../../fatal_error.hpp"
#include "../../options.hpp"
#include "callback.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

using milliseconds_count = std::int64_t;

// What follows the report of a failed check. With neither, the program aborts.
struct fatal_policy {
  bool throws = false;
  std::shared_ptr<callback<fatal_error>> handler{};
};

// ROW(field, type, default, variable, rule). The rules are in settings/rules.hpp, and only code
// there expands that column.
// clang-format off
#define SOTTO_DETAIL_SETTINGS(ROW) \
  ROW(spec,             std::string,        "",                        "SOTTO_LOG",              spec_rule()) \
  ROW(mode,             delivery_mode,      delivery_mode::sync,       "SOTTO_MODE",             word_rule(mode_words)) \
  ROW(overflow,         overflow_policy,    overflow_policy::block,    "SOTTO_OVERFLOW",         word_rule(overflow_words)) \
  ROW(file,             std::string,        "",                        "SOTTO_FILE",             log_path_rule()) \
  ROW(file_size,        std::int64_t,       50 << 20,                  "SOTTO_FILE_SIZE",        size_rule(0, INT64_MAX, "under 2^63")) \
  ROW(file_count,       std::int64_t,       0,                         "SOTTO_FILE_COUNT",       file_count_rule()) \
  ROW(file_period,      rotation_period,    rotation_period::none,     "SOTTO_FILE_PERIOD",      period_rule()) \
  ROW(console,          console_target,     console_target::automatic, "SOTTO_CONSOLE",          console_rule()) \
  ROW(format,           std::string,        "text",                    "SOTTO_FORMAT",           format_rule()) \
  ROW(flush,            level,              level::all,                "SOTTO_FLUSH",            flush_rule()) \
  ROW(on_fatal,         fatal_policy,       fatal_policy(),            "SOTTO_ON_FATAL",         fatal_rule()) \
  ROW(backtrace_frames, std::int64_t,       default_backtrace_frames,  "SOTTO_BACKTRACE",        frames_rule()) \
  ROW(crash_handler,    bool,               false,                     "SOTTO_CRASH_HANDLER",    switch_rule()) \
  ROW(record,           std::string,        "",                        "SOTTO_RECORD",           record_rule()) \
  ROW(record_file,      std::string,        "",                        "SOTTO_RECORD_FILE",      path_rule()) \
  ROW(record_size,      std::int64_t,       8 << 20,                   "SOTTO_RECORD_SIZE",      size_rule(smallest_recording_size, largest_recording_size, "from 64K to 4G")) \
  ROW(clock,            clock_source,       clock_source::automatic,   "SOTTO_CLOCK",            word_rule(clock_words)) \
  ROW(watch,            std::string,        "",                        "SOTTO_WATCH",            path_rule()) \
  ROW(explain,          bool,               false,                     "SOTTO_EXPLAIN",          switch_rule()) \
  ROW(console_spec,     std::string,        "",                        "SOTTO_CONSOLE_LOG",      console_spec_rule()) \
  ROW(child_mode,       child_delivery,     child_delivery::sync,      "SOTTO_CHILD_MODE",       word_rule(child_words)) \
  ROW(exit_timeout,     milliseconds_count, 10'000,                    "SOTTO_EXIT_TIMEOUT",     timeout_rule()) \
  ROW(fields,           std::string,        "",                        "SOTTO_FIELDS",           fields_rule()) \
  ROW(redact,           std::string,        "",                        "SOTTO_REDACT",           keys_rule()) \
  ROW(queue_size,       std::int64_t,       default_queue_size,        "SOTTO_QUEUE_SIZE",       size_rule(16 << 10, 1 << 30, "from 16K to 1G")) \
  ROW(flush_on_term,    bool,               false,                     "SOTTO_FLUSH_ON_TERM",    switch_rule()) \
  ROW(file_age,         milliseconds_count, 0,                         "SOTTO_FILE_AGE",         age_rule()) \
  ROW(file_permissions, std::int64_t,       0,                         "SOTTO_FILE_PERMISSIONS", permissions_rule()) \
  ROW(file_on_rotate,   rotation_callback,  nullptr,                   "",                       code_only_rule()) \
  ROW(control,          bool,               false,                     "SOTTO_CONTROL",          switch_rule())
// clang-format on

inline constexpr std::int64_t default_queue_size = 512 << 10;
inline constexpr std::int64_t default_backtrace_frames = 64;

// One setting. `value` is the default until it is set.
template <class Value>
struct setting {
  void set(const Value& given) {
    value = given;
    is_set = true;
  }

  Value value;
  bool is_set = false;
};

// What one source has set, or what is in force. It is a plain value, with no lock. Its special
// members are out of line, so that each is compiled once.
struct setting_values {
  SOTTO_DETAIL_COLD setting_values() = default;
  SOTTO_DETAIL_COLD ~setting_values() = default;
  setting_values(const setting_values&) = delete;
  setting_values& operator=(const setting_values&) = delete;

#define SOTTO_DETAIL_ROW(field, type, initial, ...) setting<type> field{initial};
  SOTTO_DETAIL_SETTINGS(SOTTO_DETAIL_ROW)
#undef SOTTO_DETAIL_ROW
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
