// The build-time floor: statements louder than it are compiled out.
#pragma once

#include <string_view>

#include "spec_entry.hpp"

#ifdef SOTTO_FLOOR
#define SOTTO_DETAIL_FLOOR SOTTO_DETAIL_TEXT_OF(SOTTO_FLOOR)
#else
#define SOTTO_DETAIL_FLOOR ""
#endif

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// SOTTO_FLOOR is a bare word or a string literal. Either way it arrives as its spelling, so these
// take the quotes off.
constexpr bool is_valid_floor(std::string_view floor) {
  bool valid = true;
  for_each_entry(unquoted(floor), [&valid](const spec_entry& entry) {
    valid = valid && entry.error.empty() && !entry.rank.has_line;
  });
  return valid;
}

constexpr level floor_of(std::string_view floor, std::string_view file, std::string_view channel) {
  spec_entry best;
  best.threshold = level::all;
  for_each_entry(unquoted(floor), [&](const spec_entry& entry) {
    if (entry.covers(file, channel) && !entry.rank.is_below(best.rank)) best = entry;
  });
  return best.threshold;
}

static_assert(is_valid_floor(SOTTO_DETAIL_FLOOR),
              "SOTTO_FLOOR must be a level, or a quoted spec without lines: " SOTTO_DETAIL_FLOOR);

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
