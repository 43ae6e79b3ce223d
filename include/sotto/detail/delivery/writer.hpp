// The writer thread: when it works, naps, sleeps and ends.
#pragma once

#include <atomic>
#include <cstdint>

#include "../platform/clock.hpp"
#include "../waiting/worker.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// It polls, so producers make no system call, and its naps grow while no record comes. After
// `polling_ms` of that it raises a flag and sleeps, and the next producer wakes it.
//
// Producers read that flag without a fence, so one may miss it. That costs only time, since even a
// sleeping writer looks at the queues every deadline::idle_ms. Thread-safe.
class writer_thread final : job {
 public:
  struct batch {
    std::uint64_t bytes = 0;      // about those that the queues held
    bool has_work_later = false;  // an output has a backlog, or a buffer is to be flushed
  };

  // What the thread does in each round.
  class work {
   public:
    virtual batch write_batch() noexcept = 0;

   protected:
    ~work() = default;
  };

  // After a batch of this size the next follows at once.
  static constexpr std::uint64_t busy_bytes = std::uint64_t{32} << 10;

  explicit writer_thread(work& rounds, int polling_ms = deadline::polling_ms) noexcept
      : rounds_(rounds), polling_ms_(polling_ms) {}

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
  SOTTO_DETAIL_COLD bool wake() noexcept {
    was_woken_.store(true);
    napping_.store(false, std::memory_order_relaxed);
    if (asleep_.load()) asleep_.store(false);
    if (thread_.wake()) return true;
    asleep_.store(true);
    return false;
  }

  // With no producer left the thread ends in place of sleeping, or it would keep alive a process
  // whose own threads have all ended.
  void set_producers(int count) noexcept { producers_.store(count); }

  // Ends the thread for good. A caller that `waits` for that must not hold the delivery lock.
  SOTTO_DETAIL_COLD void stop(bool waits = true) noexcept {
    thread_.stop(waits);
    note_absence();
  }

  void renew_in_child() noexcept {
    thread_.renew_in_child();
    note_absence();
  }

 private:
  void note_absence() noexcept {
    nap_time_.store(0, std::memory_order_relaxed);
    asleep_.store(true);
  }

  SOTTO_DETAIL_COLD int step() override {
    nap_time_.store(0, std::memory_order_relaxed);
    napping_.store(false, std::memory_order_relaxed);
    // Read first, so that the batch holds the last records of a thread that has just ended.
    const bool has_producers = producers_.load() != 0;
    const batch written = rounds_.write_batch();
    if (was_woken_.exchange(false) || written.bytes != 0) quiet_ms_ = 0;
    if (written.has_work_later) quiet_ms_ = (std::min)(quiet_ms_, deadline::poll_ms);

    if (quiet_ms_ >= (has_producers ? polling_ms_ : deadline::look_ms)) {
      if (!asleep_.exchange(true)) return deadline::nap_ms;
      return has_producers ? deadline::idle_ms : done;
    }
    if (asleep_.load(std::memory_order_relaxed)) asleep_.store(false);
    if (written.bytes >= busy_bytes) return 0;
    const int nap_ms = (std::min)((std::max)(quiet_ms_, deadline::nap_ms), deadline::long_nap_ms);
    quiet_ms_ += nap_ms;
    napping_.store(true, std::memory_order_relaxed);
    if (nap_ms == deadline::nap_ms) nap_time_.store(coarse_wall_time(), std::memory_order_relaxed);
    return nap_ms;
  }

  // Every producer reads the first two, so each has a cache line of its own.
  alignas(128) std::atomic<bool> asleep_{true};
  alignas(128) std::atomic<std::int64_t> nap_time_{0};

  alignas(128) work& rounds_;
  const int polling_ms_;
  int quiet_ms_ = 0;  // since the last record; only the thread itself touches it
  std::atomic<bool> napping_{false};
  std::atomic<bool> was_woken_{false};
  std::atomic<int> producers_{0};
  worker thread_{"sotto-writer", *this};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
