// Telling an output that is stalled from one that is only slow, and waiting no longer for it.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "deadline_clock.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Measures how long an output has made no progress. All who wait for that output share one, so that
// a stall is waited out once. Not thread-safe.
class stall_timer {
 public:
  // Whether `progress`, which is any count of the output's work, has stood still for so long.
  SOTTO_DETAIL_OUTLINE bool has_stalled(std::uint64_t progress, std::int64_t patience_ms) noexcept {
    // A longer gap between looks means that nobody was waiting, or that the process was stopped.
    constexpr std::int64_t longest_gap = deadline::look_ms * ns_per_ms;
    const std::int64_t now = steady_time();
    const std::int64_t skipped = deadline::skipped_time.load(std::memory_order_relaxed);
    still_for_ += (std::min)(now - std::exchange(last_look_, now), longest_gap) + skipped -
                  std::exchange(last_skipped_, skipped);
    if (progress != std::exchange(last_progress_, progress)) still_for_ = 0;
    return patience_ms != deadline::never_ms && still_for_ > patience_ms * ns_per_ms;
  }

 private:
  std::uint64_t last_progress_ = UINT64_MAX;
  std::int64_t last_look_ = 0;
  std::int64_t last_skipped_ = 0;
  std::int64_t still_for_ = 0;
};

// Calls `succeeds` after each nap until it returns true, for what nobody will tell the caller of.
// Returns false if `patience_ms` passes first. Safe in a signal handler.
template <class Try>
bool keep_trying(int patience_ms, Try succeeds) {
  for (stall_timer timer; !succeeds(); sleep_ms(deadline::nap_ms)) {
    if (timer.has_stalled(0, patience_ms)) return false;
  }
  return true;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
