// Draining all the queues in the order of time.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>

#include "../platform/clock.hpp"
#include "../platform/cycles.hpp"
#include "dispatcher.hpp"
#include "queue.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Reads the three clocks, and does so again if the thread was interrupted between them.
SOTTO_DETAIL_OUTLINE clock_sample sample_clocks() noexcept {
  for (int attempts = 1;; ++attempts) {
    const std::int64_t before = steady_time();
    const std::int64_t wall = wall_time();
    const clock_sample sample{cycle_stamp(read_cycles()), wall, steady_time()};
    if (sample.steady - before < 2000 || attempts == 8) return sample;
  }
}

// The consumer of every queue. All but add() and interrupt() needs the delivery lock.
class merger {
 public:
  enum class extent {
    settled,     // may leave the newest records for the next round, to keep threads in order
    everything,  // all that was published before the call
    crash,       // the same, from a signal handler
  };

  SOTTO_DETAIL_COLD explicit merger(dispatcher& outputs) : outputs_(outputs) { heap_.reserve(256); }

  // Lists a queue that has been opened. Any thread may call it.
  void add(thread_queue& queue) noexcept {
    queue.next_listed = arrivals_.load(std::memory_order_relaxed);
    while (!arrivals_.compare_exchange_weak(queue.next_listed, &queue)) {
    }
  }

  // Hands the records to the outputs and gives their room back. Returns about the bytes that the
  // queues held, which is 0 only if the outputs have been given nothing.
  SOTTO_DETAIL_OUTLINE std::uint64_t drain(extent how_far) {
    // If a record is older than this, all that happened before it are in the snapshots.
    const std::int64_t cutoff = how_far == extent::settled ? wall_time() : INT64_MAX;
    for (thread_queue* arrived = arrivals_.exchange(nullptr); arrived;) {
      thread_queue* const queue = std::exchange(arrived, arrived->next_listed);
      queue->next_listed = std::exchange(first_, queue);
    }
    std::uint64_t backlog = 0;
    for (thread_queue* queue = first_; queue; queue = queue->next_listed)
      backlog += queue->take_snapshot();
    if (backlog != 0) merge(cutoff, how_far == extent::crash);
    if (report_drops()) ++backlog;
    if (how_far != extent::crash) release();
    return backlog;
  }

  // Whether the cycle counter has been seen to misbehave.
  bool cycles_failed() const noexcept { return cycles_failed_; }

  // Makes a drain on another thread stop, for a signal handler that wants the lock.
  void interrupt() noexcept { interrupted_.store(true, std::memory_order_relaxed); }

  void after_fork() noexcept { arrivals_.store(first_ = nullptr); }

 private:
  void release() {
    for (thread_queue** link = &first_; thread_queue* const queue = *link;) {
      queue->release();
      thread_queue* const next = queue->next_listed;
      if (queue->retire_if_closed()) {
        *link = next;
      } else {
        link = &queue->next_listed;
      }
    }
  }

  void merge(std::int64_t cutoff, bool crashing) {
    if (!clock_.observe(sample_clocks())) cycles_failed_ = true;
    const auto is_later = [](const thread_queue* a, const thread_queue* b) {
      return a->next_time() > b->next_time();
    };
    heap_.truncate(0);
    for (thread_queue* queue = first_; queue; queue = queue->next_listed) {
      if (!queue->peek(clock_)) continue;
      heap_.push_back(queue);
      std::push_heap(heap_.begin(), heap_.end(), is_later);
    }
    while (!heap_.empty()) {
      std::pop_heap(heap_.begin(), heap_.end(), is_later);
      const std::int64_t rival = heap_.size() > 1 ? heap_[0]->next_time() : INT64_MAX;
      if (run(*heap_.back(), rival, cutoff, crashing)) {
        std::push_heap(heap_.begin(), heap_.end(), is_later);
      } else {
        heap_.pop_back();
      }
    }
  }

  // Delivers the queue's records up to the time `rival`. False if it has no more for this round.
  bool run(thread_queue& queue, std::int64_t rival, std::int64_t cutoff, bool crashing) {
    const std::uint64_t step = std::bit_floor(queue.capacity() / 8);
    std::uint64_t release_at = (queue.unreleased() | (step - 1)) + 1;
    do {
      if (queue.next_time() > cutoff && queue.next_is_new()) return false;
      if (SOTTO_DETAIL_UNLIKELY(interrupted_.load(std::memory_order_relaxed)) && !crashing)
        return false;
      const bool was_large = queue.consume(
          [&](const stored_record& record, route destination) __attribute__((always_inline)) {
            outputs_.write_queued(record, queue.label(), destination);
          },
          !crashing);
      // Give room back now and then, so that the producer need not wait for the end of the round.
      if (SOTTO_DETAIL_UNLIKELY(was_large || queue.unreleased() >= release_at) && !crashing) {
        queue.release();
        release_at = queue.unreleased() + step;
      }
      if (!queue.peek(clock_)) return false;
    } while (queue.next_time() <= rival);
    return true;
  }

  SOTTO_DETAIL_OUTLINE bool report_drops() {
    bool reported = false;
    for (thread_queue* queue = first_; queue; queue = queue->next_listed) {
      const std::uint64_t count = queue->take_drops();
      if (count == 0) continue;
      outputs_.write_drops(count, "the queue was full", queue->label());
      reported = true;
    }
    return reported;
  }

  dispatcher& outputs_;
  std::atomic<thread_queue*> arrivals_{nullptr};
  thread_queue* first_ = nullptr;  // those of live threads, and those that still hold records
  array<thread_queue*> heap_;      // the one with the earliest record is the first
  cycle_clock clock_{sample_clocks()};
  bool cycles_failed_ = false;
  std::atomic<bool> interrupted_{false};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
