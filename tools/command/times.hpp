// Points in time, as people type them and as sotto prints them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sotto_tool {

// In nanoseconds since the epoch. A day, or a time that ends in a fraction of a second, stands for
// all the times that print as it, so it has a first and a last.
struct moment {
  std::int64_t first = INT64_MIN;
  std::int64_t last = INT64_MAX;
  bool lacks_date = false;
};

// Reads a date, a time of today, or both, in local time unless a zone follows; or a duration before
// `now`; or a count since 1970.
std::optional<moment> parse_moment(std::string_view text, std::int64_t now);

// Reads --since and --until. A time of day for --since that has not yet come is yesterday's. A time
// of day for --until is on the day of --since or, if that is too early, on the next day if that has
// begun. Throws usage_error if either is no time, or if they are in the wrong order.
moment parse_period(const std::optional<std::string>& since,
                    const std::optional<std::string>& until, std::int64_t now);

}  // namespace sotto_tool
