// sotto's locks. Each has a rank, and Clang checks the members that it guards:
//
//   ranked_mutex mutex_{lock_rank::queue};
//   int count_ SOTTO_DETAIL_GUARDED_BY(mutex_) = 0;
//
//   const lock_holder lock(mutex_);
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <new>

#include "../base/lock_marks.hpp"
#include "../base/scope_exit.hpp"
#include "../platform/thread.hpp"
#include "lock_rank.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A mutex that debug builds check against the order of lock_rank. Its owner must not take it again.
class SOTTO_DETAIL_LOCK_MARK(capability("mutex")) ranked_mutex {
 public:
  explicit ranked_mutex(lock_rank rank) noexcept : rank_(rank) {}

  SOTTO_DETAIL_OUTLINE void lock() noexcept SOTTO_DETAIL_ACQUIRES() SOTTO_DETAIL_UNCHECKED {
    rank_.check_order();
    mutex_.lock();
    rank_.note_taken();
  }

  // It never waits, so it may come in any order.
  bool try_lock() noexcept
      SOTTO_DETAIL_LOCK_MARK(try_acquire_capability(true)) SOTTO_DETAIL_UNCHECKED {
    if (!mutex_.try_lock()) return false;
    rank_.note_taken();
    return true;
  }

  SOTTO_DETAIL_OUTLINE void unlock() noexcept SOTTO_DETAIL_RELEASES() SOTTO_DETAIL_UNCHECKED {
    rank_.note_released();
    mutex_.unlock();
  }

  // Makes the lock free in the child of a fork. Returns whether a thread that has stayed behind was
  // holding it, in which case what it guards may be half changed.
  SOTTO_DETAIL_COLD bool renew_in_child() noexcept SOTTO_DETAIL_UNCHECKED {
    const bool was_free = mutex_.try_lock();
    if (was_free) mutex_.unlock();  // or ThreadSanitizer would take the new one to be held
    new (&mutex_) std::mutex;
    return !was_free;
  }

 private:
  friend class condition;
  friend class reentrant_mutex;

  std::mutex mutex_;
  rank_check rank_;
};

// A lock that is held across fork, so that the child inherits nothing half changed. Its owner may
// take it again, because fork handlers that the host registered before sotto's run inside them, and
// may log. std::recursive_mutex would not know its owner in the child.
class SOTTO_DETAIL_LOCK_MARK(capability("mutex")) reentrant_mutex {
 public:
  explicit reentrant_mutex(lock_rank rank) noexcept : mutex_(rank) {}

  SOTTO_DETAIL_OUTLINE void lock() noexcept SOTTO_DETAIL_ACQUIRES() SOTTO_DETAIL_UNCHECKED {
    const std::uintptr_t self = thread_token();
    if (owner_.load(std::memory_order_relaxed) != self) mutex_.lock();
    own(self);
  }

  SOTTO_DETAIL_OUTLINE bool try_lock() noexcept
      SOTTO_DETAIL_LOCK_MARK(try_acquire_capability(true)) SOTTO_DETAIL_UNCHECKED {
    const std::uintptr_t self = thread_token();
    if (owner_.load(std::memory_order_relaxed) != self && !mutex_.try_lock()) return false;
    own(self);
    return true;
  }

  SOTTO_DETAIL_OUTLINE void unlock() noexcept SOTTO_DETAIL_RELEASES() SOTTO_DETAIL_UNCHECKED {
    if (--depth_ != 0) return;
    owner_.store(0, std::memory_order_relaxed);
    mutex_.unlock();
  }

  // Safe in a signal handler.
  bool is_held_by_this_thread() const noexcept {
    return owner_.load(std::memory_order_relaxed) == thread_token();
  }

  // For a caller that will wait for the lock if try_lock() fails.
  void check_order() const noexcept {
    if (SOTTO_DETAIL_UNLIKELY(mutex_.rank_.is_on()) && !is_held_by_this_thread())
      mutex_.rank_.check_order();
  }

 private:
  void own(std::uintptr_t self) noexcept {
    owner_.store(self, std::memory_order_relaxed);
    ++depth_;
  }

  ranked_mutex mutex_;
  std::atomic<std::uintptr_t> owner_{0};
  int depth_ = 0;
};

// Holds a lock until its scope ends. It is std::unique_lock with the marks that Clang needs, which
// libstdc++ lacks.
template <class Mutex>
class SOTTO_DETAIL_LOCK_MARK(scoped_lockable) lock_holder {
 public:
  explicit lock_holder(Mutex& mutex) noexcept SOTTO_DETAIL_ACQUIRES(mutex) : mutex_(mutex) {
    mutex.lock();
  }
  lock_holder(const lock_holder&) = delete;
  lock_holder& operator=(const lock_holder&) = delete;
  ~lock_holder() SOTTO_DETAIL_RELEASES() {
    if (is_held_) unlock();
  }

  void lock() noexcept SOTTO_DETAIL_ACQUIRES() SOTTO_DETAIL_UNCHECKED {
    mutex_.lock();
    is_held_ = true;
  }

  void unlock() noexcept SOTTO_DETAIL_RELEASES() SOTTO_DETAIL_UNCHECKED {
    is_held_ = false;
    mutex_.unlock();
  }

 private:
  Mutex& mutex_;
  bool is_held_ = true;
};

// Releases a lock until its scope ends, for a call of code that is not sotto's. It takes the lock
// again even if that code throws or ends the thread. Clang still takes the lock to be held.
template <class Mutex>
class lock_released {
 public:
  explicit lock_released(Mutex& mutex) noexcept SOTTO_DETAIL_UNCHECKED : mutex_(mutex) {
    mutex.unlock();
  }
  lock_released(const lock_released&) = delete;
  lock_released& operator=(const lock_released&) = delete;
  ~lock_released() SOTTO_DETAIL_UNCHECKED { mutex_.lock(); }

 private:
  Mutex& mutex_;
};

// A condition variable for a ranked_mutex. Every wait has a limit, and may end early, so callers
// look again in a loop.
class condition {
 public:
  SOTTO_DETAIL_OUTLINE void wait_for(ranked_mutex& mutex, int milliseconds)
      SOTTO_DETAIL_REQUIRES(mutex) SOTTO_DETAIL_UNCHECKED {
    std::unique_lock lock(mutex.mutex_, std::adopt_lock);
    mutex.rank_.note_released();
    const scope_exit even_if_cancelled([&] {
      lock.release();
      mutex.rank_.note_taken();
    });
    variable_.wait_for(lock, std::chrono::milliseconds(milliseconds));
  }

  void notify_all() noexcept { variable_.notify_all(); }

  // Forgets the waiters, which have stayed behind in the parent.
  void renew_in_child() noexcept { new (&variable_) std::condition_variable; }

 private:
  std::condition_variable variable_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
