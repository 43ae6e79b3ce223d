// The settings as the back end keeps them: one table, and a number or a text for each row.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "../port/controls.hpp"
#include "../recorder/recording_owner.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline constexpr int backtrace_frame_limit = 1024;

// In the order of setting_rules.
enum class setting {
  spec,
  mode,
  overflow,
  file,
  file_size,
  file_count,
  file_period,
  console,
  format,
  flush,
  on_fatal,
  backtrace_frames,
  crash_handler,
  record,
  record_file,
  record_size,
  clock,
  watch,
  explain,
  console_spec,
  child_mode,
  exit_timeout,
  fields,
  redact,
  queue_size,
  flush_on_term,
  file_age,
  file_permissions,
  file_on_rotate,
  control,
  sink_level,
  exclusive,
};

enum class setting_kind {
  spec,
  path,
  format,
  choice,  // a word's place in the list is its number
  toggle,
  level,
  count,
  size,
  duration,  // in milliseconds
  age,       // a duration whose unit must be given
  permissions,
  fields,
  keys,
};

struct setting_rule {
  const char* name;      // of the field
  const char* variable;  // null for what only code can set
  setting_kind kind;
  std::uint64_t initial = 0;
  const char* allowed = "";  // a choice's words, or the range of a number
  std::uint64_t lowest = 0;
  std::uint64_t highest = UINT64_MAX;
};

// clang-format off
SOTTO_DETAIL_LOCAL inline constexpr setting_rule setting_rules[] = {
    {"spec", "SOTTO_LOG", setting_kind::spec},
    {"mode", "SOTTO_MODE", setting_kind::choice, 0, "sync, async"},
    {"overflow", "SOTTO_OVERFLOW", setting_kind::choice, 0, "block, drop"},
    {"file", "SOTTO_FILE", setting_kind::path},
    {"file_size", "SOTTO_FILE_SIZE", setting_kind::size, 50 << 20, "under 2^63", 0, INT64_MAX},
    {"file_count", "SOTTO_FILE_COUNT", setting_kind::count, 10, "a number from 0 to 100000", 0, 100'000},
    {"file_period", "SOTTO_FILE_PERIOD", setting_kind::choice, 0, "none, hourly, daily"},
    {"console", "SOTTO_CONSOLE", setting_kind::choice, 0, "auto, stderr, stdout, off"},
    {"format", "SOTTO_FORMAT", setting_kind::format},
    {"flush", "SOTTO_FLUSH", setting_kind::level, 99},
    {"on_fatal", "SOTTO_ON_FATAL", setting_kind::choice, 0, "abort, throw"},
    {"backtrace_frames", "SOTTO_BACKTRACE", setting_kind::count, 64, "a number from 0 to 1024", 0, backtrace_frame_limit},
    {"crash_handler", "SOTTO_CRASH_HANDLER", setting_kind::toggle},
    {"record", "SOTTO_RECORD", setting_kind::spec},
    {"record_file", "SOTTO_RECORD_FILE", setting_kind::path},
    {"record_size", "SOTTO_RECORD_SIZE", setting_kind::size, 8 << 20, "from 64K to 4G", smallest_recording_size, largest_recording_size},
    {"clock", "SOTTO_CLOCK", setting_kind::choice, 0, "auto, system, coarse"},
    {"watch", "SOTTO_WATCH", setting_kind::path},
    {"explain", "SOTTO_EXPLAIN", setting_kind::toggle},
    {"console_spec", "SOTTO_CONSOLE_LOG", setting_kind::spec},
    {"child_mode", "SOTTO_CHILD_MODE", setting_kind::choice, 0, "inherit, sync"},
    {"exit_timeout", "SOTTO_EXIT_TIMEOUT", setting_kind::duration, 10'000, "from 0 to 24 hours", 0, 86'400'000},
    {"fields", "SOTTO_FIELDS", setting_kind::fields},
    {"redact", "SOTTO_REDACT", setting_kind::keys},
    {"queue_size", "SOTTO_QUEUE_SIZE", setting_kind::size, 512 << 10, "from 16K to 1G", 16 << 10, 1 << 30},
    {"flush_on_term", "SOTTO_FLUSH_ON_TERM", setting_kind::toggle},
    {"file_age", "SOTTO_FILE_AGE", setting_kind::age, 0, "from 0 to 36500 days", 0, 36'500 * 86'400'000ULL},
    {"file_permissions", "SOTTO_FILE_PERMISSIONS", setting_kind::permissions, 0, "an octal mode from 0200 to 0777", 0200, 0777},
    {"file_on_rotate", nullptr, setting_kind::toggle},
    {"control", "SOTTO_CONTROL", setting_kind::toggle},
    {"level", nullptr, setting_kind::level, 99},
    {"exclusive", nullptr, setting_kind::toggle},
};
// clang-format on

inline constexpr std::size_t setting_count = sizeof setting_rules / sizeof *setting_rules;

// The word at `index` in a list such as "sync, async". Null past its end.
SOTTO_DETAIL_COLD std::string_view word_at(std::string_view words, std::uint64_t index) noexcept {
  for (;; --index) {
    const std::size_t comma = words.find(',');
    if (index == 0) return words.substr(0, comma);
    if (comma == std::string_view::npos) return {};
    words.remove_prefix(comma + 2);
  }
}

// A row that is not set has its initial value.
class setting_values {
 public:
  SOTTO_DETAIL_COLD setting_values() noexcept {
    for (std::size_t i = 0; i < setting_count; ++i) rows_[i].number = setting_rules[i].initial;
  }
  setting_values(const setting_values&) = delete;
  setting_values& operator=(const setting_values&) = delete;
  SOTTO_DETAIL_COLD ~setting_values() = default;

  bool has(setting which) const noexcept { return row(which).is_set; }
  std::uint64_t number(setting which) const noexcept { return row(which).number; }
  const std::string& text(setting which) const noexcept { return row(which).text; }
  bool is_on(setting which) const noexcept { return number(which) != 0; }
  level severity(setting which) const noexcept { return static_cast<level>(number(which)); }

  // Whether a choice is this one of its words.
  SOTTO_DETAIL_COLD bool is(setting which, std::string_view word) const noexcept {
    return word_at(setting_rules[static_cast<int>(which)].allowed, number(which)) == word;
  }

  // A healthy output needs a moment too.
  int exit_timeout_ms() const noexcept {
    const auto given = static_cast<int>(number(setting::exit_timeout));
    return given < 50 ? 50 : given;
  }

  std::string_view format() const noexcept {
    return has(setting::format) ? std::string_view(text(setting::format)) : "text";
  }

  SOTTO_DETAIL_COLD void set(setting which, std::uint64_t value, std::string_view words = {}) {
    entry& changed = rows_[static_cast<int>(which)];
    changed.is_set = true;
    changed.number = value;
    changed.text.clear();
    append_all(changed.text, {words});
  }

  // Takes the rows that are set in `top`.
  SOTTO_DETAIL_COLD void overlay(const setting_values& top) {
    for (std::size_t i = 0; i < setting_count; ++i) {
      if (top.rows_[i].is_set) set(static_cast<setting>(i), top.rows_[i].number, top.rows_[i].text);
    }
  }

  SOTTO_DETAIL_COLD bool differs(const setting_values& other,
                                 std::initializer_list<setting> rows) const noexcept {
    for (const setting each : rows) {
      if (number(each) != other.number(each) || text(each) != other.text(each)) return true;
    }
    return false;
  }

 private:
  struct entry {
    bool is_set = false;
    std::uint64_t number = 0;
    std::string text;
  };

  const entry& row(setting which) const noexcept { return rows_[static_cast<int>(which)]; }

  entry rows_[setting_count];
};

// One application of the settings.
struct settings_change {
  const setting_values& before;
  const setting_values& now;
  const setting_values& given;  // what the program asked for just now, changed or not
  bool is_first;
  shared_callback* on_rotate = nullptr;  // in force, and held by the caller

  bool alters(std::initializer_list<setting> rows) const noexcept {
    return is_first || now.differs(before, rows);
  }
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
