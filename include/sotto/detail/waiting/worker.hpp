// The one life cycle of sotto's threads.
#pragma once

#include "../platform/thread.hpp"
#include "deadlines.hpp"
#include "lock.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// What a worker's thread does.
class job {
 public:
  // The thread ends, unless it has been woken since the step began.
  static constexpr int done = -1;

  // Does what there is to do, under no lock of the worker's. Returns `done`, or the milliseconds to
  // sleep before the next step, which wake() cuts short.
  virtual int step() = 0;

 protected:
  ~job() = default;
};

// A thread that starts when it is woken and ends when its job is done, so that it never keeps a
// process alive. Every wake() is followed by a whole step. Thread-safe.
class worker {
 public:
  // `name` is a literal of up to 15 characters.
  worker(const char* name, job& work) noexcept : name_(name), job_(work) {}

  // Starts the thread, or cuts its sleep short. False if there is none, because the system has
  // refused or stop() has been called: the caller must then do the work itself.
  SOTTO_DETAIL_COLD bool wake() noexcept {
    {
      const lock_holder lock(mutex_);
      if (!start()) return false;
      is_woken_ = true;
    }
    changed_.notify_all();
    return true;
  }

  // Ends the thread for good. With `waits` it returns after the step that is under way, so the
  // caller must hold nothing that a step needs.
  SOTTO_DETAIL_COLD void stop(bool waits) noexcept {
    lock_holder lock(mutex_);
    const bool was_running = is_running_ && !is_stopped_;
    const background_thread thread = thread_;
    is_stopped_ = true;
    lock.unlock();
    changed_.notify_all();
    if (was_running) waits && !thread.is_current() ? thread.join() : thread.detach();
  }

  SOTTO_DETAIL_COLD bool is_this_thread() noexcept {
    const lock_holder lock(mutex_);
    return is_running_ && thread_.is_current();
  }

  // In the child of a fork, which has no other thread. The next wake() starts a new one, unless it
  // was a step that forked.
  SOTTO_DETAIL_COLD void renew_in_child() noexcept SOTTO_DETAIL_UNCHECKED {
    mutex_.renew_in_child();
    changed_.renew_in_child();
    is_running_ = is_running_ && thread_.is_current();
  }

 private:
  bool start() noexcept SOTTO_DETAIL_REQUIRES(mutex_) {
    if (!is_running_ && !is_stopped_) is_running_ = thread_.start<&worker::run>(*this);
    return is_running_ && !is_stopped_;
  }

  int take_step() SOTTO_DETAIL_REQUIRES(mutex_) {
    const lock_released outside(mutex_);
    return job_.step();
  }

  SOTTO_DETAIL_COLD void run() {
    set_thread_name(name_);
    const lock_holder lock(mutex_);
    bool is_done = false;
    const scope_exit leaving([&]() SOTTO_DETAIL_UNCHECKED {
      is_running_ = false;
      if (is_stopped_) return;  // stop() joins or detaches it
      thread_.detach();
      if (!is_done) start();  // code of the user's has ended the thread in a step
    });
    while (!is_stopped_ && !is_done) {
      is_woken_ = false;
      const int sleep_ms = take_step();
      if (is_woken_ || is_stopped_) continue;
      is_done = sleep_ms == job::done;
      if (sleep_ms > 0) changed_.wait_for(mutex_, sleep_ms);
    }
  }

  const char* name_;
  job& job_;
  ranked_mutex mutex_{lock_rank::worker};
  condition changed_;
  background_thread thread_ SOTTO_DETAIL_GUARDED_BY(mutex_);
  bool is_running_ SOTTO_DETAIL_GUARDED_BY(mutex_) = false;
  bool is_woken_ SOTTO_DETAIL_GUARDED_BY(mutex_) = false;
  bool is_stopped_ SOTTO_DETAIL_GUARDED_BY(mutex_) = false;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
