// The delivery lock, which guards the outputs and the reading side of every queue.
#pragma once

#include <atomic>

#include "../platform/clock.hpp"
#include "../waiting/deadlines.hpp"
#include "../waiting/lock.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A mutex that the writer thread, which takes it again and again, can leave to others.
class SOTTO_DETAIL_LOCK_MARK(capability("mutex")) delivery_mutex {
 public:
  void lock() noexcept SOTTO_DETAIL_ACQUIRES() SOTTO_DETAIL_UNCHECKED {
    mutex_.check_order();
    if (SOTTO_DETAIL_UNLIKELY(!mutex_.try_lock())) wait();
  }
  bool try_lock() noexcept
      SOTTO_DETAIL_LOCK_MARK(try_acquire_capability(true)) SOTTO_DETAIL_UNCHECKED {
    return mutex_.try_lock();
  }
  void unlock() noexcept SOTTO_DETAIL_RELEASES() SOTTO_DETAIL_UNCHECKED { mutex_.unlock(); }

  // Safe in a signal handler.
  bool is_held_by_this_thread() const noexcept { return mutex_.is_held_by_this_thread(); }

  // Returns once a thread that is waiting has had its turn. It sleeps if yielding is not enough, as
  // for a thread of a lower priority. It gives up on one that a signal handler has interrupted.
  void give_way() const noexcept {
    constexpr int yields = 100;
    const unsigned turn = turns_.load(std::memory_order_relaxed);
    for (int tries = 0; tries < yields + deadline::look_ms / deadline::nap_ms &&
                        waiting_.load(std::memory_order_relaxed) != 0 &&
                        turns_.load(std::memory_order_relaxed) == turn;
         ++tries) {
      tries < yields ? yield_thread() : sleep_ms(deadline::nap_ms);
    }
  }

  void renew_in_child() noexcept { waiting_.store(0, std::memory_order_relaxed); }

 private:
  SOTTO_DETAIL_OUTLINE void wait() noexcept SOTTO_DETAIL_UNCHECKED {
    waiting_.fetch_add(1, std::memory_order_relaxed);
    mutex_.lock();
    turns_.fetch_add(1, std::memory_order_relaxed);
    waiting_.fetch_sub(1, std::memory_order_relaxed);
  }

  reentrant_mutex mutex_{lock_rank::delivery};
  std::atomic<int> waiting_{0};
  std::atomic<unsigned> turns_{0};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
