// Comparing, naming and parsing levels.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "../../level.hpp"
#include "../base/compiler.hpp"
#include "words.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

constexpr level louder(level a, level b) { return a < b ? b : a; }
constexpr level quieter(level a, level b) { return a < b ? a : b; }

// The nearest level on the scale.
constexpr level to_level(std::int64_t number) {
  return static_cast<level>(number < -4 ? -4 : number > 99 ? 99 : number);
}

constexpr std::string_view level_name(level severity) {
  return severity == level::fatal     ? "fatal"
         : severity == level::error   ? "error"
         : severity == level::warning ? "warning"
         : severity == level::info    ? "info"
                                      : "verbose";
}

constexpr char level_letter(level severity) {
  return severity >= level::info ? 'I' : "FEW"[static_cast<int>(severity) + 4];
}

SOTTO_DETAIL_COLD constexpr std::optional<level> parse_level(std::string_view text) {
  if (same_word(text, "off") || same_word(text, "fatal")) return level::fatal;
  if (same_word(text, "error")) return level::error;
  if (same_word(text, "warning") || same_word(text, "warn")) return level::warning;
  if (same_word(text, "info") || same_word(text, "-1")) return level::info;
  if (same_word(text, "debug")) return level::debug;
  if (same_word(text, "trace")) return level::trace;
  if (const auto number = parse_number(text, 99)) return static_cast<level>(*number);
  return std::nullopt;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
