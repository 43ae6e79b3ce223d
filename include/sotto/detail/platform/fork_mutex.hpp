// A mutex that is held across fork, so that the child inherits nothing half changed.
#pragma once

#include <pthread.h>

#include <atomic>
#include <mutex>

#include "../base/compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Its owner may lock it again, in the child too: fork handlers that the host registered before
// sotto's run inside them, and may log. std::recursive_mutex would not know its owner there.
class fork_mutex {
 public:
  SOTTO_DETAIL_OUTLINE void lock() noexcept {
    if (!is_mine()) mutex_.lock();
    own();
  }

  SOTTO_DETAIL_OUTLINE bool try_lock() noexcept {
    if (!is_mine() && !mutex_.try_lock()) return false;
    own();
    return true;
  }

  SOTTO_DETAIL_OUTLINE void unlock() noexcept {
    if (--depth_ != 0) return;
    owner_.store({}, std::memory_order_relaxed);
    mutex_.unlock();
  }

 private:
  bool is_mine() const noexcept {
    return owner_.load(std::memory_order_relaxed) == ::pthread_self();
  }
  void own() noexcept {
    owner_.store(::pthread_self(), std::memory_order_relaxed);
    ++depth_;
  }

  std::mutex mutex_;
  std::atomic<pthread_t> owner_{};
  int depth_ = 0;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
