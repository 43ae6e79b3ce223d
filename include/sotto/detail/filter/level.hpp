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

// Reads a level by sotto's name for it, by another logger's, or by its number. `critical` is an
// error, as it is in the spdlog dialect, and `on` asks for more than the default.
SOTTO_DETAIL_COLD constexpr std::optional<level> parse_level(std::string_view text) {
  const bool has_v = !text.empty() && to_lower(text.front()) == 'v';
  if (const auto number = parse_number(text.substr(has_v ? 1 : 0), 99))
    return static_cast<level>(*number);
  constexpr level levels[] = {level::info,  level::debug, level::warning, level::error,
                              level::fatal, level::trace, level::all};
  const int index = find_word(
      "info|-1|information|notice, debug|dbg|on|true|yes, warning|warn|warnings, "
      "error|err|errors|critical|crit|severe, off|fatal|none|false|no|never|silent|disabled, "
      "trace|verbose, all",
      text);
  if (index < 0) return std::nullopt;
  return levels[index];
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
