// The delivery lock.
#pragma once

#include <atomic>

#include "../platform/clock.hpp"
#include "../platform/fork_mutex.hpp"
#include "../platform/thread.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A mutex that the writer thread, which takes it again and again, can leave to others.
class delivery_mutex {
 public:
  void lock() noexcept {
    if (SOTTO_DETAIL_UNLIKELY(!mutex_.try_lock())) wait();
  }
  bool try_lock() noexcept { return mutex_.try_lock(); }
  void unlock() noexcept { mutex_.unlock(); }

  // Returns once a thread that is waiting has had its turn. That may take long: the thread may have
  // a lower priority, to which yielding gives no time.
  void give_way() const noexcept {
    const unsigned turn = turns_.load(std::memory_order_relaxed);
    for (int yields_left = 100; waiting_.load(std::memory_order_relaxed) != 0 &&
                                turns_.load(std::memory_order_relaxed) == turn;) {
      yields_left == 0 ? sleep_ms(1) : (--yields_left, yield_thread());
    }
  }

  void after_fork() noexcept { waiting_.store(0, std::memory_order_relaxed); }

 private:
  SOTTO_DETAIL_OUTLINE void wait() noexcept {
    waiting_.fetch_add(1, std::memory_order_relaxed);
    mutex_.lock();
    turns_.fetch_add(1, std::memory_order_relaxed);
    waiting_.fetch_sub(1, std::memory_order_relaxed);
  }

  fork_mutex mutex_;
  std::atomic<int> waiting_{0};
  std::atomic<unsigned> turns_{0};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
