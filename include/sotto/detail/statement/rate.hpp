// Counts the calls of the rate-limited statements.
//
// A counter sees only the calls that have passed the gate. Its admit() returns whether this one is
// to log, and is exact across threads with no lock.
#pragma once

#include <atomic>
#include <cstdint>

#include "ending.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

template <class Count>
constexpr std::uint64_t at_least_zero(Count n) noexcept {
  return n > 0 ? static_cast<std::uint64_t>(n) : 0;
}

// Admits calls 1, n + 1, 2n + 1 and so on, or none if n is 0 or less.
class every_n {
 public:
  template <class Count>
  bool admit(plain_ticket&, Count n) noexcept {
    const std::uint64_t period = at_least_zero(n);
    return period != 0 && calls_.fetch_add(1, std::memory_order_relaxed) % period == 0;
  }

 private:
  std::atomic<std::uint64_t> calls_{0};
};

// Admits the first n calls.
class first_n {
 public:
  template <class Count>
  bool admit(plain_ticket&, Count n) noexcept {
    const std::uint64_t limit = at_least_zero(n);
    // The load keeps a spent statement from bouncing its cache line between threads.
    return calls_.load(std::memory_order_relaxed) < limit &&
           calls_.fetch_add(1, std::memory_order_relaxed) < limit;
  }

 private:
  std::atomic<std::uint64_t> calls_{0};
};

// Admits at most one call in each period, and tells its ticket how many were skipped before it.
class every_t {
 public:
  // Takes any std::chrono::duration without naming it, since <chrono> is slow to compile.
  template <class Duration, class Unit = typename Duration::period>
  bool admit(period_ticket& ticket, Duration period) noexcept {
    const double period_ns = static_cast<double>(period.count()) * 1e9 * Unit::num / Unit::den;
    std::int64_t last = last_.load(std::memory_order_relaxed);
    const std::int64_t now = steady_nanoseconds();
    do {
      if (last != never && period_ns > 0 && static_cast<double>(now - last) < period_ns) {
        suppressed_.fetch_add(1, std::memory_order_relaxed);
        return false;
      }
    } while (!last_.compare_exchange_weak(last, now, std::memory_order_relaxed));
    ticket.suppressed = suppressed_.exchange(0, std::memory_order_relaxed);
    return true;
  }

 private:
  static constexpr std::int64_t never = 0;

  std::atomic<std::int64_t> last_{never};
  std::atomic<std::uint64_t> suppressed_{0};
};

// Whether only the recorder or a tail wants a statement. Such calls are counted apart from those
// that are printed, so that watching a process does not change what it prints. A FATAL has no call
// site.
SOTTO_DETAIL_INLINE bool is_only_watched(const call_site* call) noexcept {
  return call && !is_delivered(call->destination.load(std::memory_order_relaxed) & ~client_bits);
}

// Each statement has its own counters, since the type of its lambda tells it from every other. One
// that is compiled out has none, and `inline` keeps g++ from emitting its empty function at -O0.
template <class Counter, bool CompiledOut, class Ticket, class Limit, class Statement>
inline bool within_rate([[maybe_unused]] Ticket& ticket, [[maybe_unused]] Limit limit,
                        Statement) noexcept {
  if constexpr (CompiledOut) {
    return false;
  } else {
    static constinit Counter printed;
    static constinit Counter watched;
    return (is_only_watched(ticket.call) ? watched : printed).admit(ticket, limit);
  }
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
