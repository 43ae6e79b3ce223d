// Defines a site: the level, place, channel and format that are the same in every record of a
// statement. They are kept once, and a record holds only their number.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "../filter/level.hpp"
#include "item.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Sites are numbered from 1, in the order in which the process first uses them.
using site_id = std::uint32_t;

// A record that has this in place of an id begins its items with a description of its site.
inline constexpr site_id self_described = 0;

// A format takes at most this many deferred arguments.
inline constexpr std::size_t argument_limit = 32;

// It only refers to its texts.
struct site {
  level severity = level::info;
  int line = 0;
  std::string_view file{};
  std::string_view function{};
  std::string_view channel{};
  std::string_view format{};
};

// Writes the description with which a self-described record begins.
inline void append_site(buffer& items, const site& origin) {
  for (const std::int64_t number : {static_cast<int>(origin.severity), origin.line}) {
    append_item(items, item_role::origin, number);
  }
  for (const std::string_view text :
       {origin.file, origin.function, origin.channel, origin.format}) {
    append_item(items, item_role::origin, text);
  }
}

// Reads what append_site() wrote. The result is empty if the items are anything else.
inline std::optional<site> read_site(item_reader& items) {
  std::int64_t severity = 0;
  std::int64_t line = 0;
  site origin;
  const auto read = [&items](auto&... parts) {
    return (items.read(item_role::origin, parts) && ...);
  };
  if (!read(severity, line, origin.file, origin.function, origin.channel, origin.format)) {
    return std::nullopt;
  }
  origin.severity = to_level(severity);
  origin.line = static_cast<int>(line);
  return origin;
}

// A self-described record may have a time of its own, as one more item after its site. Recordings
// never hold that item.
inline bool read_given_time(item_reader& items, std::int64_t& time) noexcept {
  return items.read(item_role::origin, time);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
