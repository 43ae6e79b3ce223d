// The build-time floor: statements louder than it are compiled out.
#pragma once

#include <string_view>
#include <type_traits>

#include "spec_entry.hpp"

// Each statement expands this, so it has the floor that is defined at that place. The text is
// "SOTTO_FLOOR" where there is none.
#define SOTTO_DETAIL_FLOOR SOTTO_DETAIL_TEXT_OF(SOTTO_FLOOR)

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// SOTTO_FLOOR is a bare word or a string literal. Either way it arrives as its spelling.
constexpr std::string_view entries_of_floor(std::string_view floor) {
  return floor == "SOTTO_FLOOR" ? std::string_view() : unquoted(floor);
}

constexpr bool is_valid_floor(std::string_view floor) {
  bool valid = true;
  for_each_entry(entries_of_floor(floor), [&valid](const spec_entry& entry) {
    valid = valid && entry.error.empty() && !entry.rank.has_line && !entry.has_condition();
  });
  return valid;
}

constexpr level floor_of(std::string_view floor, std::string_view file, std::string_view channel) {
  spec_entry best;
  best.threshold = level::all;
  for_each_entry(entries_of_floor(floor), [&](const spec_entry& entry) {
    if (entry.covers(file, channel) && !entry.rank.is_below(best.rank)) best = entry;
  });
  return best.threshold;
}

static_assert(is_valid_floor(SOTTO_DETAIL_FLOOR),
              "SOTTO_FLOOR must be a level, or a quoted spec without lines or "
              "conditions: " SOTTO_DETAIL_FLOOR);

// The level that SOTTO_FLOOR names here, with the user's macros of the levels' names out of sight.
// It is a type, since g++ -O0 would put a constant in the object file.
#pragma push_macro("FATAL")
#pragma push_macro("ERROR")
#pragma push_macro("WARNING")
#pragma push_macro("INFO")
#pragma push_macro("DEBUG")
#pragma push_macro("TRACE")
#undef FATAL
#undef ERROR
#undef WARNING
#undef INFO
#undef DEBUG
#undef TRACE
using floor_as_written = std::integral_constant<level, floor_of(SOTTO_DETAIL_FLOOR, {}, {})>;
#pragma pop_macro("FATAL")
#pragma pop_macro("ERROR")
#pragma pop_macro("WARNING")
#pragma pop_macro("INFO")
#pragma pop_macro("DEBUG")
#pragma pop_macro("TRACE")

// Under -DTRACE, the floor TRACE arrives as 1. So a bare number, or nothing at all, counts only if
// it means what was written.
constexpr bool is_floor_as_written(std::string_view floor, level written) {
  return floor.find_first_not_of("0123456789") != std::string_view::npos ||
         floor_of(floor, {}, {}) == written;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
