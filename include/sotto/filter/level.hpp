// The one scale of levels.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

#include "words.hpp"

namespace sotto::inline v1 {

// From quiet to loud. Every value from 0 to 99 is a verbose level; see verbose().
enum class level : std::int8_t {
  fatal = -4,
  error = -3,
  warning = -2,
  info = -1,
  debug = 1,
  trace = 2,
  all = 99,
};

// Verbose level `n`, an integer or an enumerator, clamped to 0..99.
template <class Number>
constexpr level verbose(Number n) noexcept {
  if constexpr (std::is_enum_v<Number>) {
    return verbose(static_cast<std::underlying_type_t<Number>>(n));
  } else {
    static_assert(std::is_integral_v<Number>, "a verbose level is an integer");
    return static_cast<level>(+n > 99 ? 99 : +n > 0 ? +n : 0);
  }
}

namespace detail {

constexpr level louder(level a, level b) { return a < b ? b : a; }
constexpr level quieter(level a, level b) { return a < b ? a : b; }

// The nearest level on the scale.
constexpr level to_level(std::int64_t number) {
  return static_cast<level>(number < -4 ? -4 : number > 99 ? 99 : number);
}

constexpr std::string_view level_name(level severity) {
  switch (severity) {
    case level::fatal: return "fatal";
    case level::error: return "error";
    case level::warning: return "warning";
    case level::info: return "info";
    default: return "verbose";
  }
}

constexpr char level_letter(level severity) {
  return severity >= level::info ? 'I' : "FEW"[static_cast<int>(severity) + 4];
}

constexpr std::optional<level> parse_level(std::string_view text) {
  if (same_word(text, "off") || same_word(text, "fatal")) return level::fatal;
  if (same_word(text, "error")) return level::error;
  if (same_word(text, "warning") || same_word(text, "warn")) return level::warning;
  if (same_word(text, "info") || same_word(text, "-1")) return level::info;
  if (same_word(text, "debug")) return level::debug;
  if (same_word(text, "trace")) return level::trace;
  if (const auto number = parse_number(text, 99)) return static_cast<level>(*number);
  return std::nullopt;
}

}  // namespace detail
}  // namespace sotto::inline v1
