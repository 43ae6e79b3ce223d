// What the readers of recordings and of compact logs have in common.
#pragma once

#include <cstdint>
#include <functional>
#include <sotto/detail/render/resolved_record.hpp>
#include <string>
#include <string_view>

namespace sotto_tool {

namespace detail = sotto::detail;

// What a reader can tell without rendering a record.
struct selection {
  std::function<bool(const detail::site&)> wants_site = [](const detail::site&) { return true; };
  std::int64_t since = INT64_MIN;
  std::int64_t until = INT64_MAX;

  bool wants_time(std::int64_t time) const noexcept { return since <= time && time <= until; }
};

struct known_site {
  known_site(const detail::site& origin, const selection& chosen)
      : prepared(origin), wanted(chosen.wants_site(origin)) {
    for (std::size_t at = 0; at + 1 < origin.format.size(); ++at) {
      if (origin.format[at] == '{' && origin.format[++at] != '{') ++fields;
    }
  }

  // A format can repeat and pad its arguments, so a few damaged bytes could ask for gigabytes.
  bool could_explode(std::string_view items) const noexcept {
    return fields > detail::argument_limit &&
           fields * (items.size() + detail::format_width_limit) > std::uint64_t{64} << 20;
  }
  static constexpr const char* explosion = "a record's format could make it larger than 64 MiB";

  detail::prepared_site prepared;
  std::uint64_t fields = 0;
  bool wanted;
};

// A record that has been read. It lasts until its reader's next call.
struct entry {
  const detail::prepared_site* origin = nullptr;
  const detail::thread_label* thread = nullptr;
  std::int64_t time = 0;
  std::string_view items;

  detail::resolved_record resolved() const noexcept { return {*origin, *thread, time, items}; }
};

// A file of records, which may be growing.
class source {
 public:
  virtual ~source() = default;

  // Takes in what has been written since the last round. Returns whether more may follow.
  virtual bool start_round() = 0;
  // False at the end of the round.
  virtual bool next(entry& out) = 0;
  // What has been found wrong since the last call, or empty.
  virtual std::string take_problem() = 0;
};

}  // namespace sotto_tool
