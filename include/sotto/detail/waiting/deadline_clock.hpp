// The clock by which deadlines pass. It is the coarse steady clock, which tests can put forward.
// Any thread may read it, even in a signal handler.
#pragma once

#include <atomic>
#include <cstdint>

#include "../platform/clock.hpp"
#include "deadlines.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail::deadline {

// Tests add to this to let a deadline pass without sleeping. Nothing else changes it.
SOTTO_DETAIL_LOCAL inline constinit std::atomic<std::int64_t> skipped_time{0};

// The moment that is so long from now. One of 0 has always passed, and one of INT64_MAX never does.
inline std::int64_t after(int milliseconds) noexcept {
  return coarse_steady_time() + skipped_time.load(std::memory_order_relaxed) +
         milliseconds * ns_per_ms;
}

inline bool has_passed(std::int64_t moment) noexcept { return after(0) >= moment; }

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail::deadline
