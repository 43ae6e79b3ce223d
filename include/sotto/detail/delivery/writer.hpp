// The writer thread: when it works, naps, sleeps and ends.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <new>
#include <utility>

#include "../platform/clock.hpp"
#include "../platform/thread.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// It polls, so producers make no system call, and its naps grow while no record comes. After
// `polling_ms` of that it raises a flag and sleeps, and the next producer wakes it.
class writer_thread {
 public:
  class work {
   public:
    // Drains the queues once. Returns about the bytes that they held: 0 only if nothing is left to
    // do.
    virtual std::uint64_t write_batch() noexcept = 0;

   protected:
    ~work() = default;
  };

  explicit writer_thread(work& job, int polling_ms = 10'000) noexcept
      : job_(job), polling_ms_(polling_ms) {}

  const std::atomic<bool>& asleep() const noexcept { return asleep_; }

  // Whether wake() would do any good, for a producer whose queue is filling.
  bool is_napping() const noexcept { return napping_.load(std::memory_order_relaxed); }

  // The coarse wall time. During the shortest naps that is the time at which the nap began, which
  // is cheaper to read than the system's clock.
  std::int64_t coarse_time() const noexcept {
    const std::int64_t left = nap_time_.load(std::memory_order_relaxed);
    return SOTTO_DETAIL_LIKELY(left != 0) ? left : coarse_wall_time();
  }

  // Starts the thread if need be. False if there is none, and the caller must drain the queues.
  SOTTO_DETAIL_COLD bool wake() {
    {
      const std::lock_guard lock(mutex_);
      if (stopped_) return false;
      if (!running_) running_ = thread_.start<&writer_thread::run>(*this);
      if (!running_) return false;
      asleep_.store(false, std::memory_order_relaxed);
      napping_.store(false, std::memory_order_relaxed);
      woken_ = true;
    }
    signal_.notify_one();
    return true;
  }

  // With no producer left the thread ends in place of sleeping, or it would keep alive a process
  // whose own threads have all ended.
  SOTTO_DETAIL_COLD void set_producers(int count) {
    const std::lock_guard lock(mutex_);
    producers_ = count;
    if (producers_ == 0 && asleep_.load(std::memory_order_relaxed)) signal_.notify_one();
  }

  // For good. Not under the delivery lock.
  SOTTO_DETAIL_COLD void stop() {
    std::unique_lock lock(mutex_);
    stopped_ = true;
    asleep_.store(true, std::memory_order_relaxed);
    const bool was_running = std::exchange(running_, false);
    lock.unlock();
    signal_.notify_one();
    if (was_running) thread_.join();
  }

  void after_fork() noexcept {
    new (&mutex_) std::mutex;
    new (&signal_) std::condition_variable;
    running_ = false;
    nap_time_.store(0, std::memory_order_relaxed);
    asleep_.store(true, std::memory_order_relaxed);
  }

 private:
  static constexpr std::uint64_t busy_backlog = std::uint64_t{32} << 10;
  static constexpr int shortest_nap_ms = 1;
  static constexpr int longest_nap_ms = 45;  // the longest that a record waits
  static constexpr int polling_without_producers_ms = 200;

  SOTTO_DETAIL_COLD void run() {
    set_thread_name("sotto-writer");
    for (int quiet_ms = 0;;) {
      const std::uint64_t backlog = job_.write_batch();
      std::unique_lock lock(mutex_);
      if (stopped_) return;
      if (std::exchange(woken_, false) || backlog != 0) {
        quiet_ms = 0;
        if (asleep_.load(std::memory_order_relaxed))
          asleep_.store(false, std::memory_order_relaxed);
      }
      if (backlog >= busy_backlog) continue;

      if (quiet_ms < (producers_ != 0 ? polling_ms_ : polling_without_producers_ms)) {
        const int nap_ms = (std::min)((std::max)(quiet_ms, shortest_nap_ms), longest_nap_ms);
        napping_.store(true, std::memory_order_relaxed);
        if (nap_ms == shortest_nap_ms)
          nap_time_.store(coarse_wall_time(), std::memory_order_relaxed);
        wait_for_ms(signal_, lock, nap_ms);
        nap_time_.store(0, std::memory_order_relaxed);
        napping_.store(false, std::memory_order_relaxed);
        quiet_ms += nap_ms;
      } else if (!asleep_.exchange(true)) {
        // Producers have no fence between publishing and reading the flag. One that missed the flag
        // has published long before this nap ends, and one more batch follows it.
        while (!woken_ && !stopped_ && wait_for_ms(signal_, lock, shortest_nap_ms)) {
        }
      } else {
        while (!woken_ && !stopped_ && producers_ != 0) signal_.wait(lock);
        if (woken_ || stopped_) continue;
        running_ = false;
        return thread_.detach();
      }
    }
  }

  alignas(128) std::atomic<bool> asleep_{true};  // every producer reads it, so it has its own line
  alignas(128) std::atomic<std::int64_t> nap_time_{0};
  alignas(128) work& job_;
  int polling_ms_;
  std::atomic<bool> napping_{false};
  std::mutex mutex_;
  std::condition_variable signal_;
  background_thread thread_;
  int producers_ = 0;
  bool running_ = false;
  bool woken_ = false;
  bool stopped_ = false;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
