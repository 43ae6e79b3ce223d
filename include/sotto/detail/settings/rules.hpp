// The rules of the table of settings: for each kind of value, how to read it and what is allowed.
//
// A rule has two functions, and each puts the cause of a refusal in `cause`:
//   read(text, value, cause)  turns the text of a variable into a value.
//   accept(value, cause)      checks a value, whether it was read or came from the program.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "../delivery/record_editor.hpp"
#include "../files/dated_files.hpp"
#include "../filter/spec.hpp"
#include "../platform/folder.hpp"
#include "../port/setting_table.hpp"
#include "../recorder/recording_owner.hpp"
#include "../render/encoder.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline constexpr int backtrace_frame_limit = 1024;

SOTTO_DETAIL_COLD bool refuse(std::string& cause, text_pieces pieces) {
  append_all(cause, pieces);
  return false;
}

// The place of `text` in a list such as "sync, async", in any letter case, or -1.
SOTTO_DETAIL_COLD int find_word(std::string_view words, std::string_view text) noexcept {
  for (int index = 0;; ++index) {
    const std::size_t comma = words.find(',');
    if (same_word(words.substr(0, comma), text)) return index;
    if (comma == std::string_view::npos) return -1;
    words.remove_prefix(comma + 2);
  }
}

// A whole number and then one of `units`, which come in groups of `spellings` with a factor each.
SOTTO_DETAIL_COLD bool parse_quantity(std::string_view text, std::string_view units, int spellings,
                                      std::initializer_list<std::uint64_t> factors,
                                      std::int64_t& result) noexcept {
  std::size_t digits = 0;
  while (digits < text.size() && is_digit(text[digits])) ++digits;
  const int unit = find_word(units, trim(text.substr(digits)));
  if (unit < 0) return false;
  const std::uint64_t factor = factors.begin()[unit / spellings];
  const auto number = parse_number(text.substr(0, digits), UINT64_MAX / factor);
  result = static_cast<std::int64_t>(number.value_or(0) * factor);
  return number.has_value();
}

struct accepts_any {
  template <class Value>
  static bool accept(const Value&, std::string&) noexcept {
    return true;
  }
};

struct word_rule : accepts_any {
  explicit word_rule(const char* list) noexcept : words(list) {}

  template <class Choice>
  bool read(std::string_view text, Choice& value, std::string& cause) const {
    const int index = find_word(words, text);
    value = static_cast<Choice>(index);
    return index >= 0 || refuse(cause, {"'", text, "' is not one of ", words});
  }

  const char* words;
};

struct switch_rule : accepts_any {
  static bool read(std::string_view text, bool& value, std::string& cause) {
    const int index = find_word("off, on, 0, 1, false, true, no, yes", text);
    value = index % 2 == 1;
    return index >= 0 || refuse(cause, {"'", text, "' is not on or off"});
  }
};

struct fatal_rule : accepts_any {
  static bool read(std::string_view text, fatal_policy& value, std::string& cause) {
    return word_rule("abort, throw").read(text, value.throws, cause);
  }
};

struct flush_rule : accepts_any {
  static bool read(std::string_view text, level& value, std::string& cause) {
    const auto severity = same_word(text, "always") ? level::all : parse_level(text);
    value = severity.value_or(level::all);
    return severity || refuse(cause, {"'", text, "' is not always, or a level"});
  }
};

struct code_only_rule : accepts_any {
  static bool read(std::string_view, rotation_callback&, std::string&) noexcept { return false; }
};

struct number_range {
  SOTTO_DETAIL_COLD bool accept(std::int64_t value, std::string& cause) const {
    if (value >= lowest && value <= highest) return true;
    return description ? refuse(cause, {"it must be ", description})
                       : refuse(cause, {"it must be a number from ", lowest, " to ", highest});
  }

  std::int64_t lowest;
  std::int64_t highest;
  const char* description;
};

struct count_rule : number_range {
  explicit count_rule(std::int64_t most) noexcept : number_range{0, most, nullptr} {}

  bool read(std::string_view text, std::int64_t& value, std::string& cause) const {
    return (parse_quantity(text, "", 1, {1}, value) && value <= INT32_MAX) ||
           refuse(cause, {"'", text, "' is not a number from 0 to ", highest});
  }
};

struct size_rule : number_range {
  size_rule(std::int64_t least, std::int64_t most, const char* range) noexcept
      : number_range{least, most, range} {}

  static bool read(std::string_view text, std::int64_t& value, std::string& cause) {
    return parse_quantity(text, ", b, b, k, kb, kib, m, mb, mib, g, gb, gib", 3,
                          {1, 1 << 10, 1 << 20, 1 << 30}, value) ||
           refuse(cause, {"'", text, "' is not a whole number of bytes, or of K, M or G"});
  }
};

struct timeout_rule : number_range {
  timeout_rule() noexcept : number_range{0, 86'400'000, "from 0 to 24 hours"} {}

  static bool read(std::string_view text, std::int64_t& value, std::string& cause) {
    return parse_quantity(
               text,
               "ms, msec, msecs, millisecond, milliseconds, ms, s, sec, secs, second, seconds, , "
               "m, min, mins, minute, minutes, m, h, hr, hrs, hour, hours, h, d, day, days, d, d, "
               "d",
               6, {1, 1000, 60'000, 3'600'000, 86'400'000}, value) ||
           refuse(cause, {"'", text, "' is not a whole number with a unit: ms, s, m, h or d"});
  }
};

struct age_rule : number_range {
  age_rule() noexcept : number_range{0, 36'500 * 86'400'000LL, "from 0 to 36500 days"} {}

  // Whoever writes an age of 7 may well mean days, and would lose files.
  static bool read(std::string_view text, std::int64_t& value, std::string& cause) {
    if (!is_digit(text.back()) || text == "0") return timeout_rule::read(text, value, cause);
    return refuse(cause, {"'", text, "' is not a whole number with a unit: ms, s, m, h or d"});
  }
};

struct permissions_rule : number_range {
  permissions_rule() noexcept : number_range{0200, 0777, "an octal mode from 0200 to 0777"} {}

  bool read(std::string_view text, std::int64_t& value, std::string& cause) const {
    value = 0;
    for (const char c : text) {
      if (c < '0' || c > '7' || value > highest)
        return refuse(cause, {"'", text, "' is not ", description});
      value = value * 8 + (c - '0');
    }
    return true;
  }
};

struct reads_text {
  static bool read(std::string_view text, std::string& value, std::string&) {
    value = concat({text});
    return true;
  }
};

struct spec_rule : reads_text {
  static bool accept(const std::string& value, std::string& cause) {
    cause = spec(value).error();
    return cause.empty();
  }
};

struct format_rule : reads_text {
  static bool accept(const std::string& value, std::string& cause) {
    append_all(cause, {encoder(value).error()});
    return cause.empty();
  }
};

struct fields_rule : reads_text {
  static bool accept(const std::string& value, std::string& cause) {
    cause = check_key_list(value, true);
    return cause.empty();
  }
};

struct keys_rule : reads_text {
  static bool accept(const std::string& value, std::string& cause) {
    cause = check_key_list(value, false);
    return cause.empty();
  }
};

struct path_rule : reads_text {
  // Unit files and container settings pass on what a shell would have taken out.
  SOTTO_DETAIL_COLD static bool accept(std::string& value, std::string& cause) {
    if (value.starts_with("~/"))
      return refuse(cause, {"only a shell expands '~'; give the full path"});
    if (value.starts_with('"') || value.starts_with('\''))
      return refuse(cause, {"write the path without quotes"});
    if (!value.empty()) value = absolute_path(value);
    return true;
  }
};

struct log_path_rule : reads_text {
  static bool accept(std::string& value, std::string& cause) {
    if (!is_dated(value) || has_whole_date(value)) return path_rule::accept(value, cause);
    return refuse(cause,
                  {"a dated name takes only %p and %Y, %m, %d, %H, each with those before it"});
  }
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
