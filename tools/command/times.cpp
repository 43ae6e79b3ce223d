#include "times.hpp"

#include <algorithm>
#include <cctype>
#include <chrono>
#include <ctime>
#include <sotto/detail/base/concat.hpp>
#include <sotto/detail/settings/quantities.hpp>
#include <string>

#include "verb.hpp"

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
  bool has_only_digits() const { return rest_.find_first_not_of("0123456789. ") == rest_.npos; }

  bool take(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  bool take_one_of(std::string_view letters) {
    return span_of(letters) != 0 && take(rest_.substr(0, 1));
  }

  // Takes the letters that come next, if there are any.
  std::string_view take_word() {
    const std::string_view word = rest_.substr(0, span_of("abcdefghijklmnopqrstuvwxyz"));
    rest_.remove_prefix(word.size());
    return word;
  }

  // Takes a word that is one of `names`, or its first three letters or more, and what separates it
  // from the next. Returns its place among them, or -1.
  int take_name(std::initializer_list<std::string_view> names) {
    const std::string_view before = rest_;
    const std::string_view word = take_word();
    const auto* const found = std::find_if(names.begin(), names.end(), [word](auto name) {
      return word.size() >= 3 && name.starts_with(word);
    });
    rest_ = found == names.end() ? before : rest_.substr(span_of(" ,"));
    return found == names.end() ? -1 : static_cast<int>(found - names.begin());
  }

  // Whether a time of day without a date comes next: 16:09, or 4pm.
  bool at_time_of_day() const {
    const std::string_view after = sotto::detail::trim(rest_.substr(digit_count()));
    return digit_count() != 0 &&
           (after.starts_with(':') || after.starts_with("am") || after.starts_with("pm"));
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
  moment take_fraction() { return take_one_of(".,") ? take_decimals() : moment{0, 0}; }

  moment take_decimals() {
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

moment at(std::int64_t seconds, moment fraction) {
  const std::int64_t start = std::clamp(seconds, -latest_second, latest_second) * second;
  return {start + fraction.first, start + fraction.last};
}

// Reads a count since 1970. Its length says whether it is of seconds, or of their thousandths,
// millionths or billionths.
std::optional<moment> take_count(scanner& text) {
  const std::size_t digits = text.digit_count();
  const std::size_t decimals = digits < 12 ? 0 : (digits - 9) / 3 * 3;
  const std::int64_t seconds = decimals <= 9 ? text.take_number(digits - decimals) : -1;
  const moment fraction = decimals != 0 ? text.take_decimals() : text.take_fraction();
  return seconds >= 0 && text.at_end() ? std::optional(at(seconds, fraction)) : std::nullopt;
}

// Reads a date and a time of day, in the orders in which people and programs write them.
class calendar_reader {
 public:
  calendar_reader(scanner& text, std::int64_t now) : text_(text), now_(now / second) {
    ::localtime_r(&now_, &parts_);
    parts_.tm_hour = parts_.tm_min = parts_.tm_sec = 0;
    parts_.tm_isdst = -1;
  }

  std::optional<moment> read() {
    const bool lacks_date = text_.at_time_of_day();
    const bool is_yesterday = text_.take("yesterday");
    const bool is_relative = lacks_date || is_yesterday || text_.take("today");
    if (!is_relative && !take_date()) return std::nullopt;
    text_.skip_blanks();
    const bool has_time = text_.digit_count() != 0;
    if ((has_time && !take_time_of_day()) || !take_zone()) return std::nullopt;
    if (is_relative && offset_) take_today_in_zone();
    text_.skip_blanks();
    if (lacks_year_ && text_.digit_count() == 4) take_year();  // where `date` prints it
    // A day without a year is the last such day that has begun.
    if (lacks_year_ && seconds_at(0) > now_ + 86'400) --parts_.tm_year;
    const std::chrono::year_month_day date =
        std::chrono::year(parts_.tm_year + 1900) / (parts_.tm_mon + 1) / parts_.tm_mday;
    if (!text_.at_end() || parts_.tm_year < -900 || !date.ok()) return std::nullopt;

    const int days = is_yesterday ? -1 : 0;
    moment found = at(seconds_at(days), fraction_);
    if (!has_time) found.last = at(seconds_at(days + 1), {0, -1}).last;
    found.lacks_date = lacks_date;
    return found;
  }

 private:
  int take_number(std::size_t digits) { return static_cast<int>(text_.take_number(digits)); }

  void take_today_in_zone() {
    const std::time_t shifted = now_ + *offset_;
    std::tm today{};
    ::gmtime_r(&shifted, &today);
    parts_.tm_year = today.tm_year;
    parts_.tm_mon = today.tm_mon;
    parts_.tm_mday = today.tm_mday;
  }

  void take_year() {
    parts_.tm_year = take_number(4) - 1900;
    lacks_year_ = false;
  }

  int take_month_name() {
    return text_.take_name({"january", "february", "march", "april", "may", "june", "july",
                            "august", "september", "october", "november", "december"});
  }

  bool take_date() {
    text_.take_name({"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"});
    parts_.tm_mon = take_month_name();
    const bool is_day_first = text_.digit_count() == 1 || text_.digit_count() == 2;
    if (parts_.tm_mon < 0 && !is_day_first) return take_numeric_date();

    // Dec 30, or 30 December 2026.
    parts_.tm_mday = take_number(2);
    text_.take(",");
    text_.skip_blanks();
    if (parts_.tm_mon < 0) parts_.tm_mon = take_month_name();
    lacks_year_ = true;
    if (text_.digit_count() == 4) take_year();
    return parts_.tm_mon >= 0 && parts_.tm_mday > 0;
  }

  // 20261225, 2026-12-25 or 2026/12/25.
  bool take_numeric_date() {
    text_.take_one_of("fewivdt");  // the level, where a line's start was copied
    const bool is_packed = text_.digit_count() >= 8;
    take_year();
    if (!is_packed && !text_.take_one_of("-/.")) return false;
    parts_.tm_mon = take_number(2) - 1;
    if (!is_packed && !text_.take_one_of("-/.")) return false;
    parts_.tm_mday = take_number(2);
    text_.take_one_of("t_");
    return parts_.tm_mon >= 0 && parts_.tm_mday > 0;
  }

  // 16:09 or 16:09:14.123, the same without colons, or 4pm or 4:09 PM.
  bool take_time_of_day() {
    const bool is_packed = text_.digit_count() >= 4;
    parts_.tm_hour = take_number(2);
    const bool has_minutes = is_packed || text_.take(":");
    if (has_minutes) parts_.tm_min = take_number(2);
    if (is_packed ? text_.digit_count() != 0 : text_.take(":")) parts_.tm_sec = take_number(2);
    fraction_ = text_.take_fraction();
    text_.skip_blanks();
    if (const bool is_pm = text_.take("pm"); is_pm || text_.take("am")) {
      if (parts_.tm_hour < 1 || parts_.tm_hour > 12) return false;
      parts_.tm_hour = parts_.tm_hour % 12 + (is_pm ? 12 : 0);
    } else if (!has_minutes) {
      return false;
    }
    return std::min(parts_.tm_min, parts_.tm_sec) >= 0 && parts_.tm_hour < 24 &&
           parts_.tm_min < 60 && parts_.tm_sec <= 60;
  }

  // Z, UTC, +01, +0100, +01:00, or a name of the local zone. Other names are ambiguous.
  bool take_zone() {
    text_.skip_blanks();
    const std::string_view name = text_.take_word();
    if (sotto::detail::is_one_of("z|utc|gmt", name)) {
      offset_ = 0;
    } else if (!name.empty()) {
      ::tzset();
      parts_.tm_isdst = sotto::detail::same_word(name, ::tzname[0]) ? 0 : 1;
      return sotto::detail::same_word(name, ::tzname[parts_.tm_isdst]);
    }
    const int sign = text_.take("+") ? 1 : text_.take("-") ? -1 : 0;
    if (sign == 0) return true;
    const int hours = take_number(2);
    const int minutes = text_.take(":") || text_.digit_count() != 0 ? take_number(2) : 0;
    offset_ = sign * (hours * 3600 + minutes * 60);
    return hours >= 0 && hours < 24 && minutes >= 0 && minutes < 60;
  }

  std::int64_t seconds_at(int days_later) const {
    std::tm parts = parts_;
    parts.tm_mday += days_later;
    return offset_ ? ::timegm(&parts) - *offset_ : std::mktime(&parts);
  }

  scanner& text_;
  std::time_t now_;
  std::tm parts_{};
  moment fraction_{0, 0};
  bool lacks_year_ = false;
  std::optional<int> offset_;  // in seconds east of UTC, if a zone was given
};

moment checked_moment(const char* option, const std::string& text, std::int64_t now) {
  if (const auto parsed = parse_moment(text, now)) return *parsed;
  throw usage_error(sotto::detail::concat(
      {option, ": '", text,
       "' is not a time, such as '2026-12-25 16:09:14', 16:09, or 10m for that long ago"}));
}

}  // namespace

std::optional<moment> parse_moment(std::string_view text, std::int64_t now) {
  if (const auto length = parse_time_ago(text)) return moment{now - *length, now - *length};
  scanner words(text);
  // Dates that are written without separators have 8, 12 or 14 digits.
  const std::size_t digits = words.digit_count();
  const bool is_count = digits >= 9 && digits != 12 && digits != 14 && words.has_only_digits();
  if (is_count || words.take("@")) return take_count(words);
  return calendar_reader(words, now).read();
}

moment parse_period(const std::optional<std::string>& since,
                    const std::optional<std::string>& until, std::int64_t now) {
  moment start = since ? checked_moment("--since", *since, now) : moment{};
  moment end = until ? checked_moment("--until", *until, now) : moment{};
  if (start.lacks_date && start.first > now)
    start = checked_moment("--since", "yesterday " + *since, now);
  if (since && end.lacks_date) {
    // Steps of half a day skip no day, even where the clocks change.
    for (std::int64_t day = start.first;; day = std::min(day + second * 12 * 3600, now)) {
      end = checked_moment("--until", *until, day);
      if (end.last >= start.first || day >= now) break;
    }
  }
  if (start.first > end.last) throw usage_error("--since is later than --until");
  return {start.first, end.last};
}

}  // namespace sotto_tool
