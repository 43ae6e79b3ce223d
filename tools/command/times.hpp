// Points in time, as people type them and as sotto prints them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace sotto_tool {

// In nanoseconds since the epoch. A time that ends in a fraction of a second stands for all that
// print as it, so it has a first and a last.
struct moment {
  std::int64_t first;
  std::int64_t last;
};

// A date, a time of today, or both, in local time unless a zone follows; or a duration before
// `now`.
std::optional<moment> parse_moment(std::string_view text, std::int64_t now);

}  // namespace sotto_tool
