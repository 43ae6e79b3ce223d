// Counters for a health check or a metrics page.
//
//   const auto counts = sotto::stats();
//   if (counts.dropped + counts.lost != 0) raise_alert();
#pragma once

#include <cstdint>

#include "log.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI {

// Counts since the process started or was forked, which never go down. With one output, after
// flush(), written + dropped + lost is the number of records that were logged for it, less any that
// wait for a stalled sink. The flight recorder and sotto's own notices of losses are left out. New
// fields are only appended.
struct statistics {
  std::uint64_t written = 0;  // records that an output took, counted once for each output
  std::uint64_t dropped = 0;  // found their thread's queue, or a subscription, full
  std::uint64_t lost = 0;     // an output failed, threw or stalled; counted once for each output
  std::uint64_t blocked = 0;  // statements that waited for their queue, a pipe or a terminal
};

// Waits for no output, and may be called from any thread, inside a sink too.
inline statistics stats() {
  detail::controls& source = detail::the_controls();
  return {.written = source.count(detail::tally::written),
          .dropped = source.count(detail::tally::dropped),
          .lost = source.count(detail::tally::lost),
          .blocked = source.count(detail::tally::blocked)};
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI
