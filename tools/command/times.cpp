#include "times.hpp"

#include <algorithm>
#include <cctype>
#include <chrono>
#include <ctime>
#include <sotto/detail/settings/quantities.hpp>
#include <string>

namespace sotto_tool {
namespace {

constexpr std::int64_t second = 1'000'000'000;
constexpr std::int64_t latest_second = INT64_MAX / second - 1;

// Takes words and numbers from the front of a text, in any letter case.
class scanner {
 public:
  explicit scanner(std::string_view text) : text_(text) {
    for (char& c : text_) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    rest_ = text_;
    skip_blanks();
  }
  scanner(const scanner&) = delete;
  scanner& operator=(const scanner&) = delete;

  void skip_blanks() { rest_.remove_prefix(span_of(" \t")); }
  bool at_end() const { return span_of(" \t") == rest_.size(); }
  std::size_t digit_count() const { return span_of("0123456789"); }
  char after_digits() const { return digit_count() < rest_.size() ? rest_[digit_count()] : '\0'; }

  bool take(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  bool take_one_of(std::string_view letters) {
    return span_of(letters) != 0 && take(rest_.substr(0, 1));
  }

  // Of at most so many digits; -1 if there is none.
  std::int64_t take_number(std::size_t limit) {
    const std::size_t count = std::min(digit_count(), limit);
    std::int64_t number = count == 0 ? -1 : 0;
    for (const char c : rest_.substr(0, count)) number = number * 10 + (c - '0');
    rest_.remove_prefix(count);
    return number;
  }

  // In billionths: the fraction that follows, if any, and the last that has the same digits.
  moment take_fraction() {
    if (!take_one_of(".,")) return {0, 0};
    std::int64_t unit = second;
    for (std::size_t count = std::min<std::size_t>(digit_count(), 9); count > 0; --count)
      unit /= 10;
    const std::int64_t first = std::max<std::int64_t>(take_number(9), 0) * unit;
    rest_.remove_prefix(digit_count());
    return {first, first + unit - 1};
  }

 private:
  std::size_t span_of(std::string_view letters) const {
    return std::min(rest_.find_first_not_of(letters), rest_.size());
  }

  std::string text_;
  std::string_view rest_;
};

// "now", "10m", "-1h30m" or "2 days ago", in nanoseconds.
std::optional<std::int64_t> parse_time_ago(std::string_view text) {
  using sotto::detail::same_word;
  text = sotto::detail::trim(text);
  if (same_word(text, "now")) return 0;
  if (text.starts_with('-')) text.remove_prefix(1);
  if (text.size() > 3 && same_word(text.substr(text.size() - 3), "ago")) text.remove_suffix(3);
  return sotto::detail::parse_duration(text);
}

// 20261225, 2026-12-25 or 2026/12/25.
bool take_date(scanner& text, std::tm& parts) {
  const bool is_packed = text.digit_count() >= 8;
  const auto year = static_cast<int>(text.take_number(4));
  if (!is_packed && !text.take_one_of("-/.")) return false;
  const auto month = static_cast<int>(text.take_number(2));
  if (!is_packed && !text.take_one_of("-/.")) return false;
  const auto day = static_cast<int>(text.take_number(2));
  parts.tm_year = year - 1900;
  parts.tm_mon = month - 1;
  parts.tm_mday = day;
  return year >= 1000 && month > 0 && day > 0 && (std::chrono::year(year) / month / day).ok();
}

// 16:09 or 16:09:14, and the same without colons.
bool take_time_of_day(scanner& text, std::tm& parts) {
  const bool is_packed = text.digit_count() >= 4;
  parts.tm_hour = static_cast<int>(text.take_number(2));
  if (!is_packed && !text.take(":")) return false;
  parts.tm_min = static_cast<int>(text.take_number(2));
  if (is_packed ? text.digit_count() != 0 : text.take(":"))
    parts.tm_sec = static_cast<int>(text.take_number(2));
  return std::min({parts.tm_hour, parts.tm_min, parts.tm_sec}) >= 0 && parts.tm_hour < 24 &&
         parts.tm_min < 60 && parts.tm_sec <= 60;
}

// Reads any zone: Z, UTC, +01, +0100 or +01:00.
std::optional<std::int64_t> to_seconds(scanner& text, std::tm& parts) {
  text.skip_blanks();
  if (text.at_end()) {
    parts.tm_isdst = -1;
    return std::mktime(&parts);
  }
  const bool is_named = text.take("z") || text.take("utc") || text.take("gmt");
  const int sign = text.take("+") ? 1 : text.take("-") ? -1 : 0;
  if (sign == 0) return is_named ? std::optional<std::int64_t>(::timegm(&parts)) : std::nullopt;
  const std::int64_t hours = text.take_number(2);
  const std::int64_t minutes = text.take(":") || !text.at_end() ? text.take_number(2) : 0;
  if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59) return std::nullopt;
  return ::timegm(&parts) - sign * (hours * 3600 + minutes * 60);
}

moment at(std::int64_t seconds, moment fraction) {
  const std::int64_t start = std::clamp(seconds, -latest_second, latest_second) * second;
  return {start + fraction.first, start + fraction.last};
}

}  // namespace

std::optional<moment> parse_moment(std::string_view text, std::int64_t now) {
  if (const auto length = parse_time_ago(text)) return moment{now - *length, now - *length};

  scanner words(text);
  if (words.take("@")) {
    const std::int64_t seconds = words.take_number(18);
    const moment fraction = words.take_fraction();
    return seconds >= 0 && words.at_end() ? std::optional(at(seconds, fraction)) : std::nullopt;
  }
  std::tm parts{};
  const std::time_t today = now / second;
  ::localtime_r(&today, &parts);
  parts.tm_hour = parts.tm_min = parts.tm_sec = 0;
  if (words.take("yesterday")) {
    --parts.tm_mday;
  } else if (!words.take("today") && words.after_digits() != ':') {
    words.take_one_of("fewivdt");  // the level, where a line's start was copied
    if (!take_date(words, parts)) return std::nullopt;
    words.take_one_of("t_");
  }
  words.skip_blanks();
  if (words.digit_count() != 0 && !take_time_of_day(words, parts)) return std::nullopt;
  const moment fraction = words.take_fraction();
  const auto seconds = to_seconds(words, parts);
  return seconds && words.at_end() ? std::optional(at(*seconds, fraction)) : std::nullopt;
}

}  // namespace sotto_tool
