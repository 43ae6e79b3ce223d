// The rules for counts, sizes, durations and permissions. rules.hpp says what a rule is.
// A read() that returns true without storing leaves the value at 0, which means off or no limit.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "quantities.hpp"
#include "rules.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline constexpr int backtrace_frame_limit = 1024;

// Accepts the numbers of a range, which `description` gives in words.
struct number_rule : basic_rule {
  number_rule(std::int64_t least, std::int64_t most, const char* range) noexcept
      : lowest(least), highest(most), description(range) {}

  bool accept(std::int64_t value, std::string& cause) const {
    return (value >= lowest && value <= highest) || refuse(cause, {"it must be ", description});
  }

  // Stores a number that was parsed, or says what the text should have been.
  SOTTO_DETAIL_COLD static bool store(std::optional<std::int64_t> parsed, std::string_view text,
                                      const char* expected, std::int64_t& value,
                                      std::string& cause) {
    value = parsed.value_or(0);
    return parsed || refuse(cause, {"'", text, "' is not ", expected});
  }

  // Converts from nanoseconds, and rounds up.
  static std::optional<std::int64_t> to_milliseconds(std::optional<std::int64_t> length) noexcept {
    if (length) *length = *length / 1'000'000 + (*length % 1'000'000 != 0 ? 1 : 0);
    return length;
  }

  std::int64_t lowest;
  std::int64_t highest;
  const char* description;
};

struct file_count_rule : number_rule {
  file_count_rule() noexcept : number_rule(0, 100'000, "a number from 0 to 100000") {}

  bool read(std::string_view text, std::int64_t& value, std::string& cause) const {
    return means_off(text) || means_unlimited(text) ||
           store(parse_count(text), text, description, value, cause);
  }
};

struct frames_rule : number_rule {
  frames_rule() noexcept : number_rule(0, backtrace_frame_limit, "a number from 0 to 1024") {}

  bool read(std::string_view text, std::int64_t& value, std::string& cause) const {
    std::optional<std::int64_t> frames = parse_count(text);
    if (!frames && means_on(text)) frames = default_backtrace_frames;
    if (means_unlimited(text) || same_word(text, "full")) frames = highest;
    return means_off(text) || store(frames, text, description, value, cause);
  }
};

// Reads a size in bytes.
struct size_rule : number_rule {
  using number_rule::number_rule;

  // A bare number from 1 to 1023 is refused, since whoever writes 100 may well mean megabytes.
  SOTTO_DETAIL_COLD static bool read(std::string_view text, std::int64_t& value,
                                     std::string& cause) {
    if (means_off(text) || means_unlimited(text)) return true;
    if (!store(parse_size(text), text, "a size such as 512K, 50M or 1.5G", value, cause))
      return false;
    return value == 0 || value >= 1024 || is_letter(text.back()) ||
           refuse(cause, {"'", text, "' needs a unit: write ", text, "M for megabytes, or ", text,
                          "B for bytes"});
  }
};

// Reads how long to wait, in milliseconds. Here 0 means not to wait at all.
struct timeout_rule : number_rule {
  timeout_rule() noexcept : number_rule(0, 86'400'000, "from 0 to 24 hours") {}

  // A bare number is seconds. To turn the timeout off is to wait as long as possible.
  bool read(std::string_view text, std::int64_t& value, std::string& cause) const {
    value = highest;
    if ((means_off(text) && !is_digit(text[0])) || means_unlimited(text)) return true;
    const std::optional<measure> bare = parse_measure(text);
    const auto length =
        bare && bare->unit.empty() ? bare->times(length_of_unit("s")) : parse_duration(text);
    return store(to_milliseconds(length), text, "a time such as 500ms, 10s or 1min", value, cause);
  }
};

// Reads how long rotated files are kept, in milliseconds.
struct age_rule : number_rule {
  age_rule() noexcept : number_rule(0, 36'500 * 86'400'000LL, "from 0 to 36500 days") {}

  // A guess that is too short would delete files, so 7, 6M, 6MS and 1.000d are refused.
  SOTTO_DETAIL_COLD static bool read(std::string_view text, std::int64_t& value,
                                     std::string& cause) {
    if (means_off(text) || means_unlimited(text)) return true;
    const auto length = parse_duration(text, lone_m::is_refused);
    if (!length && parse_duration(text))
      return refuse(cause, {"'", text, "' is unclear: write min for minutes, or mo for months"});
    if (length && *length != 0 && *length < length_of_unit("s"))
      return refuse(cause,
                    {"'", text, "' is under a second: write min for minutes, or mo for months"});
    // A dot before three digits groups thousands in much of the world.
    if (const std::size_t dot = text.find('.'); length && dot != 0 && dot < text.size() &&
                                                text[0] != '0' &&
                                                leading_digits(text.substr(dot + 1)) == 3) {
      return refuse(cause, {"'", text, "' is unclear: write the number without a dot"});
    }
    return store(to_milliseconds(length), text, "an age with a unit, such as 12h, 7d or 2w", value,
                 cause);
  }
};

// Reads the mode of log files.
struct permissions_rule : number_rule {
  permissions_rule() noexcept : number_rule(0200, 0777, "an octal mode from 0200 to 0777") {}

  // 0640, 640, 0o640 or rw-r-----.
  SOTTO_DETAIL_COLD bool read(std::string_view text, std::int64_t& value,
                              std::string& cause) const {
    const bool has_letters = text.size() >= 9 && !is_digit(text[0]);
    std::string_view rest = text;
    if (rest.starts_with("0o")) rest.remove_prefix(2);
    if (rest.size() == 10 && rest.starts_with('-')) rest.remove_prefix(1);
    for (std::size_t i = 0; i < rest.size(); ++i) {
      const char c = rest[i];
      const bool is_valid = has_letters ? rest.size() == 9 && (c == '-' || c == "rwx"[i % 3])
                                        : c >= '0' && c <= '7' && value <= highest;
      if (!is_valid) return refuse(cause, {"'", text, "' is not ", description});
      value = has_letters ? value * 2 + (c != '-' ? 1 : 0) : value * 8 + (c - '0');
    }
    return true;
  }
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
