// The one set of rules for every output that can fall behind: pipes, terminals, daemons and sinks.
//
//   0              size                  8 x size     9 x size
//   | takes records | its statements wait | only warnings and errors | no record
//
// Each output has a backlog of its own, so only the statements that go to it wait. They do not wait
// if their records may be dropped, or if the output has stalled. Only then does a backlog refuse
// any.
#pragma once

#include <atomic>
#include <cstddef>

#include "../waiting/deadlines.hpp"
#include "output.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// This is a plain value with no lock. Whoever holds a copy guards it.
struct backlog_rules {
  std::size_t size = std::size_t{512} << 10;  // SOTTO_QUEUE_SIZE
  bool drops = false;                         // SOTTO_OVERFLOW
  int stall_ms = deadline::stall_ms;

  bool may_be_dropped(route destination) const noexcept {
    return drops || (destination & may_drop) != 0;
  }

  // What becomes of a record for an output that holds `held` bytes: it is written, dropped or lost.
  // Once an output `is_dropping` it goes on until it has caught up, so that a flood leaves a few
  // long gaps and not many short ones, each with its notice.
  SOTTO_DETAIL_COLD tally fate_of(const routed_record& record, std::size_t held, bool is_dropping,
                                  bool has_stalled) const noexcept {
    const bool is_urgent = record.origin.severity <= level::warning;
    const bool fits = held / (is_urgent ? 9 : 8) < size;
    if (record.destination != notice_route && may_be_dropped(record.destination))
      return fits && (is_urgent || !is_dropping) ? tally::written : tally::dropped;
    return fits || !has_stalled ? tally::written : tally::lost;
  }
};

// The routes that some outputs take, at each level. One thread at a time may assign it, and any may
// read it meanwhile.
class route_summary {
 public:
  bool takes(route destination, level severity) const noexcept {
    return (destination & bits_[index_of(severity)].load(std::memory_order_relaxed)) != 0;
  }
  bool takes_at_any_level(route destination) const noexcept {
    return takes(destination, level::fatal);
  }

  // `bits_at(level)` gives the bits of the outputs that take records of that level.
  template <class BitsAt>
  void assign(BitsAt bits_at) noexcept {
    int number = static_cast<int>(level::fatal);
    for (std::atomic<route>& each : bits_)
      each.store(bits_at(static_cast<level>(number++)), std::memory_order_relaxed);
  }

 private:
  static constexpr int index_of(level severity) {
    return static_cast<int>(severity) - static_cast<int>(level::fatal);
  }

  std::atomic<route> bits_[static_cast<int>(level::all) - static_cast<int>(level::fatal) + 1]{};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
