// What the destinations of one engine share, so that the engine can wait for those that are behind.
#pragma once

#include <cstdint>

#include "backlog_rules.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

class destination;

// Numbers the moments at which someone began to wait. A record bears the ticket that is given out
// next, so those of tickets up to a waiter's are the ones that came before it.
using wait_ticket = std::uint64_t;

struct ticket_range {
  wait_ticket first = 0;
  wait_ticket last = UINT64_MAX;
};

// It needs the delivery lock, except where it says not.
struct backlogs {
  // The record that an output is being given, and the filter of that output.
  struct offer {
    const routed_record* record = nullptr;
    const output_filter* filter = nullptr;
  };

  destination* first = nullptr;  // of those that have a backlog
  wait_ticket next_ticket = 1;
  offer offered;  // set only while there is a backlog
  backlog_rules rules;
  // A pipe or a terminal counts as stalled after so long. A pager must lose nothing, so by default
  // it never does.
  int stream_stall_ms = deadline::never_ms;
  bool is_exiting = false;  // a stalled destination no longer keeps anything for later

  route_summary full;    // the routes to those whose backlog is full; needs no lock
  record_counts counts;  // of all the engine's outputs; may be read without the lock
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
