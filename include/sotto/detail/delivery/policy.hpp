// What delivery is told by the engine that owns it, and what it may ask of that.
#pragma once

#include "../output/backlog_rules.hpp"
#include "../port/producer.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// How long a caller waits for an output that makes no progress. An output that counts as stalled by
// backlog_rules is not waited for in any case.
struct patience {
  int for_streams_ms = deadline::never_ms;  // pipes, terminals and daemons
  int for_sinks_ms = deadline::never_ms;    // the user's, and those of relays
};

// When records are written. The default is at once, and flushed whatever their level.
struct delivery_policy {
  bool is_async = false;
  bool queues_relays = false;  // a relay's record that asks to be queued is, in sync mode too
  bool may_buffer = false;     // a record below the flush level need not be flushed
  backlog_rules backlogs{};
};

// What delivery needs of the engine that owns it.
class delivery_host {
 public:
  virtual producer& this_producer() noexcept = 0;
  // Gives the route that a statement has now, for one that was under way while the sinks changed.
  virtual route renew_route(route stale, const site& origin) = 0;
  // The cycle counter has been seen to misbehave.
  virtual void give_up_cycles() = 0;
  // Has each thread read its name again before its next record.
  virtual void renew_thread_names() = 0;

 protected:
  ~delivery_host() = default;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
