// Counts, sizes and durations as people type them. The variables and the sotto command's options
// both use these parsers. Each returns nothing for a text that it cannot read, or that overflows.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "../filter/words.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A number and the letters that follow it, such as "1.5 GiB".
struct measure {
  static constexpr std::int64_t billion = 1'000'000'000;

  // The product is rounded up, so that a small amount never becomes 0, which means no limit.
  SOTTO_DETAIL_COLD std::optional<std::int64_t> times(std::int64_t factor) const noexcept {
    if (whole >= INT64_MAX / factor) return std::nullopt;
    return whole * factor + billionths * (factor / billion) +
           (billionths * (factor % billion) + billion - 1) / billion;
  }

  std::int64_t whole = 0;
  std::int64_t billionths = 0;
  bool has_fraction = false;
  std::string_view unit;
};

constexpr std::size_t leading_digits(std::string_view text) {
  std::size_t count = 0;
  while (count < text.size() && is_digit(text[count])) ++count;
  return count;
}

// Removes one measure, and the blanks after it, from the front of `text`. A comma before exactly
// three digits groups thousands, and any other comma is a decimal point.
SOTTO_DETAIL_COLD std::optional<measure> take_measure(std::string_view& text) noexcept {
  measure taken;
  bool has_digit = false;
  std::int64_t place = measure::billion;
  for (; !text.empty(); text.remove_prefix(1)) {
    const char c = text.front();
    if (is_digit(c)) {
      has_digit = true;
      if (taken.has_fraction) {
        taken.billionths += (c - '0') * (place /= 10);
      } else if (taken.whole < INT64_MAX / 10) {
        taken.whole = taken.whole * 10 + (c - '0');
      } else {
        return std::nullopt;
      }
    } else if (taken.has_fraction) {
      break;
    } else if (taken.whole == 0 || last_of(",_' ", {&c, 1}) == std::string_view::npos ||
               leading_digits(text.substr(1)) != 3) {
      if (c != '.' && c != ',') break;
      taken.has_fraction = true;
    }
  }
  text = trim(text);
  std::size_t letters = 0;
  while (letters < text.size() && is_letter(text[letters])) ++letters;
  taken.unit = text.substr(0, letters);
  text = trim(text.substr(letters));
  return has_digit ? std::optional(taken) : std::nullopt;
}

// The whole text as one measure.
SOTTO_DETAIL_COLD std::optional<measure> parse_measure(std::string_view text) noexcept {
  text = trim(text);
  const std::optional<measure> taken = take_measure(text);
  return text.empty() ? taken : std::nullopt;
}

// A fraction is refused even if it is 0, because 1.000 is a thousand in much of the world.
SOTTO_DETAIL_COLD std::optional<std::int64_t> parse_count(std::string_view text) noexcept {
  const std::optional<measure> count = parse_measure(text);
  if (!count || count->has_fraction || !count->unit.empty()) return std::nullopt;
  return count->whole;
}

// In bytes. Every spelling of a unit stands for a power of 1024.
SOTTO_DETAIL_COLD std::optional<std::int64_t> parse_size(std::string_view text) noexcept {
  const std::optional<measure> size = parse_measure(text);
  if (!size) return std::nullopt;
  const int power = find_word(
      "|b|byte|bytes, k|kb|ki|kib|kilobyte|kilobytes, m|mb|mi|mib|megabyte|megabytes, "
      "g|gb|gi|gib|gigabyte|gigabytes, t|tb|ti|tib|terabyte|terabytes",
      size->unit);
  return power < 0 ? std::nullopt : size->times(std::int64_t{1} << (10 * power));
}

// The length of a unit in nanoseconds, or 0 if it is none. A month and a year have their mean
// lengths, as in systemd.
SOTTO_DETAIL_COLD std::int64_t length_of_unit(std::string_view unit) noexcept {
  constexpr std::int64_t second = measure::billion;
  constexpr std::int64_t day = 86'400 * second;
  constexpr std::int64_t year = 365 * day + day / 4;
  constexpr std::int64_t lengths[] = {
      0, 1, 1000, 1'000'000, second, 60 * second, 3600 * second, day, 7 * day, year / 12, year};
  if (unit.size() > 2 && to_lower(unit.back()) == 's') unit.remove_suffix(1);
  return lengths[1 + find_word("ns|nsec|nanosecond, us|usec|microsecond, ms|msec|millisecond, "
                               "s|sec|second, m|min|minute, h|hr|hour, d|day, w|wk|week, "
                               "mo|mon|month, y|yr|year",
                               unit)];
}

// What a parser does with the unit "m", which is minutes, where its writer may have meant months.
enum class lone_m { is_minutes, is_refused };

// "10m", "1h30m" or "1.5 hours", in nanoseconds. Each number needs a unit. An "m" is plainly
// minutes only after weeks, days or hours, or before a smaller unit.
SOTTO_DETAIL_COLD std::optional<std::int64_t> parse_duration(
    std::string_view text, lone_m rule = lone_m::is_minutes) noexcept {
  std::int64_t total = 0;
  bool follows_days_or_hours = false;
  bool is_unclear = false;
  text = trim(text);
  do {
    const std::optional<measure> part = take_measure(text);
    const std::int64_t unit = part ? length_of_unit(part->unit) : 0;
    const std::optional<std::int64_t> length = unit != 0 ? part->times(unit) : std::nullopt;
    if (!length || __builtin_add_overflow(total, *length, &total)) return std::nullopt;
    if (same_word(part->unit, "m") && !follows_days_or_hours) is_unclear = true;
    if (unit < length_of_unit("min")) is_unclear = false;
    follows_days_or_hours = unit >= length_of_unit("h") && unit <= length_of_unit("w");
  } while (!text.empty());
  if (is_unclear && rule == lone_m::is_refused) return std::nullopt;
  return total;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
