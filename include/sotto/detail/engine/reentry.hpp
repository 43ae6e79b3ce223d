// Noticing a statement that sotto's own work has set off.
//
// sotto allocates while it holds locks and while it delivers a record. A replaced operator new or a
// new_handler may log from inside such an allocation. To deliver that record would wait for a lock
// that its own thread holds, or use an output that is half changed, so it is counted as lost.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "../delivery/delivery.hpp"
#include "../platform/callers.hpp"
#include "../platform/quiet_write.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Thread-safe once its locks have been named. It takes no lock and allocates nothing.
class reentry_check {
 public:
  explicit reentry_check(delivery& records) noexcept : delivery_(records) {}

  // Names a lock that is held across allocations. The delivery lock is known already.
  void watch(const reentrant_mutex& lock) { locks_.push_back(&lock); }

  // Whether the calling thread is in the middle of sotto's own work. `self` is its state, or null.
  SOTTO_DETAIL_INLINE bool is_reentered(const thread_state* self) const noexcept {
    for (const reentrant_mutex* each : locks_) {
      if (SOTTO_DETAIL_UNLIKELY(each->is_held_by_this_thread())) return has_no_excuse(self, true);
    }
    const bool holds_lock = delivery_.mutex().is_held_by_this_thread();
    return SOTTO_DETAIL_UNLIKELY(holds_lock || (self && self->is_busy)) &&
           has_no_excuse(self, holds_lock);
  }

  SOTTO_DETAIL_COLD void count_lost() noexcept {
    if (lost_.fetch_add(1) != 0) return;
    const host_guard guard;
    warn_without_memory(
        {"a record that was logged from inside one of sotto's own allocations is lost; "
         "stats() counts any more"});
  }

  std::uint64_t lost() const noexcept { return lost_.load(); }

  // A producer for such a statement on a thread that has no state, since making one needs a lock.
  // It sends every record to port::submit, and keeps no draft.
  SOTTO_DETAIL_COLD static producer& stand_in() noexcept {
    static constinit thread_local producer self;
    self.is_stand_in = true;
    self.must_submit = ~route{0};
    self.spare_draft_count = producer::spare_draft_limit;
    return self;
  }

 private:
  // A sink and a fork handler of the host's may log. So may a signal handler, at its own risk: its
  // line is often the last word of the process.
  SOTTO_DETAIL_COLD bool has_no_excuse(const thread_state* self, bool holds_lock) const noexcept {
    const bool is_busy = self && self->is_busy && !delivery_.is_inside_sink(*self);
    return (is_busy || (holds_lock && !(self && self->forking))) && !is_in_signal_handler();
  }

  delivery& delivery_;
  array<const reentrant_mutex*> locks_;
  std::atomic<std::uint64_t> lost_{0};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
