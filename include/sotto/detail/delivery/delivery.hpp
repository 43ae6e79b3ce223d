// The way from a thread to the outputs, directly or through its queue, and all waiting for them.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

#include "delivery_mutex.hpp"
#include "merger.hpp"
#include "threads.hpp"
#include "writer.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

SOTTO_DETAIL_COLD void count_lost_for_memory(record_counts& counts) noexcept {
  counts.add(tally::lost);
  warn("a record was lost for want of memory");
}

// How long to wait for an output that makes no progress.
struct patience {
  int for_streams_ms = unlimited_ms;  // pipes and terminals
  int for_sinks_ms = unlimited_ms;    // the user's; sink_runner has a limit of its own
};

struct delivery_policy {
  bool is_async = false;
  bool drops = false;
  bool flushes_always = false;  // whatever the level
  // After so long without progress a pipe or a terminal holds up nothing else, and loses records.
  int stream_patience_ms = unlimited_ms;
};

// Any thread that holds the delivery lock can drain the queues, so flushing, exiting and crashing
// never depend on the writer thread. Nobody waits for an output while holding that lock, so one
// that is stalled keeps no record from the others.
class delivery final : writer_thread::work {
 public:
  // The delivery lock, held, with the queues empty.
  class quiet_moment {
   public:
    SOTTO_DETAIL_COLD explicit quiet_moment(delivery& owner) : owner_(owner), lock_(owner.mutex_) {
      owner.write_round(merger::extent::everything);
    }
    dispatcher& outputs() const noexcept { return owner_.outputs_; }

   private:
    delivery& owner_;
    std::lock_guard<delivery_mutex> lock_;
  };

  // `on_bad_clock` is called, with `host`, once the cycle counter has been seen to misbehave.
  SOTTO_DETAIL_COLD delivery(const site_table& sites, port& host, void (*on_bad_clock)(port&))
      : host_(host),
        on_bad_clock_(on_bad_clock),
        sites_(sites),
        sinks_(host),
        outputs_(sites, sinks_) {}

  delivery_mutex& mutex() noexcept { return mutex_; }
  sink_runner& sinks() noexcept { return sinks_; }
  writer_thread& writer() noexcept { return writer_; }
  standard_streams& streams() noexcept { return outputs_.streams(); }

  void set_policy(const quiet_moment&, const delivery_policy& policy) noexcept {
    is_async_.store(policy.is_async, std::memory_order_relaxed);
    drops_.store(policy.drops, std::memory_order_relaxed);
    flushes_always_ = policy.flushes_always;
    if (!is_finished_) streams().waiting.patience_ms = policy.stream_patience_ms;
  }

  SOTTO_DETAIL_INLINE void submit(thread_state& self, route destination, site_id site,
                                  std::string_view items) {
    const bool is_direct =
        SOTTO_DETAIL_UNLIKELY(direct_records_left_.load(std::memory_order_relaxed) > 0) &&
        direct_records_left_.fetch_sub(1, std::memory_order_relaxed) > 0;
    const bool is_async = is_async_.load(std::memory_order_relaxed);
    if (is_async && !is_direct && !self.forking && !sinks_.is_calling(self) &&
        enqueue(self, destination, site, items)) {
      return;
    }
    write_now(self, destination, {site, self.now(), items}, is_direct || is_async || self.forking);
  }

  // Every earlier record, then this one if it has a route. The process is about to end if
  // `is_last`, and then does so even if this thread is the one that an output holds up.
  SOTTO_DETAIL_COLD void write_failure(thread_state& self, route destination,
                                       std::string_view items, bool is_last) {
    const host_guard guard;
    constexpr int patience_ms = 2000;
    const bool is_async = is_async_.load(std::memory_order_relaxed);
    const stored_record stored{self_described, self.now(), items};
    const routed_record record = outputs_.resolve(stored, self.label, destination, self.own_site);
    const bool for_sinks = sinks_.wants(record) && !sinks_.is_calling(self);
    {
      const abort_deadline deadline(is_last ? 10 : 0);
      const quiet_moment moment(*this);
      outputs_.write(record);
      outputs_.flush();
      if (for_sinks && is_async) sinks_.post(record);
    }
    await_streams({}, patience_ms);
    const abort_deadline deadline(is_last && !is_async ? 4 : 0);
    if (for_sinks && !is_async) sinks_.deliver(self, record, true, patience_ms);
    sinks_.settle(self, !is_async, patience_ms);
  }

  // Returns once every record so far is with the system and with the user's sinks.
  SOTTO_DETAIL_COLD void flush(thread_state& self, patience limits = {}) {
    flush(self, limits, !is_async_.load(std::memory_order_relaxed));
  }

  // Without a writer, as after exit has begun, producers drain the queues themselves.
  SOTTO_DETAIL_COLD void wake_writer(thread_state& self) {
    const host_guard guard;
    if (!writer_.wake()) flush(self);
  }

  // Later records are written and flushed one by one.
  SOTTO_DETAIL_COLD void finish(thread_state& self, patience limits) {
    writer_.stop();
    set_policy(quiet_moment(*this), {.flushes_always = true});
    flush(self, limits, false);
    sinks_.finish(self, limits.for_sinks_ms);
    const quiet_moment moment(*this);
    outputs_.finish(self.label, limits.for_streams_ms);
    is_finished_ = true;
    release_queues();
  }

  // What can be is written before a fork, so a parent that then calls _exit loses nothing.
  SOTTO_DETAIL_COLD void prepare_fork(thread_state& self) {
    constexpr int patience_ms = 1000;
    flush(self, {patience_ms, patience_ms});
    sinks_.before_fork(self, patience_ms);
  }

  // After prepare_fork(). The delivery lock stays held until after_fork().
  SOTTO_DETAIL_COLD void before_fork() {
    mutex_.lock();
    write_round(merger::extent::everything);
  }

  SOTTO_DETAIL_COLD void after_fork(const thread_state& self) {
    mutex_.unlock();
    sinks_.after_fork(self);
  }

  // Before after_fork().
  SOTTO_DETAIL_COLD void renew_in_child(const thread_state& self) noexcept {
    mutex_.after_fork();
    outputs_.after_fork();
    sinks_.renew_in_child(self);
    queues_.after_fork();
    writer_.after_fork();
    direct_records_left_.store(child_direct_records, std::memory_order_relaxed);
  }

  // Safe in a signal handler. Drains the queues to sotto's own outputs, and returns those for the
  // report. If another thread keeps the lock it is taken to be stuck, and the drain goes on
  // without. The lock is not given back.
  SOTTO_DETAIL_COLD dispatcher& drain_for_crash() noexcept {
    queues_.interrupt();
    const std::int64_t give_up = steady_time() + 500 * ns_per_ms;
    while (!mutex_.try_lock() && steady_time() < give_up) sleep_ms(1);
    flushes_always_ = true;
    outputs_.begin_crash();
    contain([this] { queues_.drain(merger::extent::crash); }, [](const char*) {});
    return outputs_;
  }

 private:
  // A child often ends in exec or _exit, which would lose what is queued or buffered. So this many
  // of its first records are written at once.
  static constexpr int child_direct_records = 100;

  // Inline, because every frame above a system call costs a mispredicted return. sotto's own
  // outputs come first, so a record precedes whatever a sink logs on seeing it.
  SOTTO_DETAIL_INLINE void write_now(thread_state& self, route destination,
                                     const stored_record& stored, bool must_flush) {
    const host_guard guard;
    const routed_record record = outputs_.resolve(stored, self.label, destination, self.own_site);
    std::unique_lock lock(mutex_);
    // What this thread queued before a change of mode comes first.
    if (SOTTO_DETAIL_UNLIKELY(self.pending.backlog() != 0)) write_round(merger::extent::everything);
    must_flush = must_flush || flushes_always_;
    // So that it waits for no backlog but one that holds this record.
    const wait_ticket earlier =
        SOTTO_DETAIL_UNLIKELY(outputs_.has_backlog()) ? outputs_.take_ticket() : 0;
    const bool for_sinks = SOTTO_DETAIL_UNLIKELY(sinks_.wants(record));
    const bool flushes_sinks = must_flush || outputs_.is_urgent(record);
    if (outputs_.write(record) || must_flush || (for_sinks && flushes_sinks)) outputs_.flush();
    const wait_ticket mine =
        SOTTO_DETAIL_UNLIKELY(outputs_.has_backlog()) ? outputs_.take_ticket() : 0;
    lock.unlock();

    if (for_sinks) call_sinks(self, record, flushes_sinks);
    if (mine != 0 && !self.forking && await_streams({earlier + 1, mine}, unlimited_ms))
      self.counts.add(tally::blocked);
  }

  SOTTO_DETAIL_OUTLINE void call_sinks(thread_state& self, const routed_record& record,
                                       bool then_flush) {
    if (sinks_.is_calling(self)) return sinks_.note_record_from_inside();
    sinks_.deliver(self, record, then_flush, self.forking ? 0 : unlimited_ms);
  }

  // With `here`, the user's sinks are called on this thread.
  SOTTO_DETAIL_COLD void flush(thread_state& self, patience limits, bool here) {
    const host_guard guard;
    if (self.forking) limits = {0, 0};
    std::unique_lock lock(mutex_);
    write_round(merger::extent::everything, !here);
    const bool was_behind = outputs_.is_behind();
    lock.unlock();
    sinks_.settle(self, here, limits.for_sinks_ms);
    if (!was_behind) return;
    await_streams({}, limits.for_streams_ms);
    lock.lock();
    release_queues();
  }

  // Until pipes and terminals have taken those of the records so far that bear such a ticket.
  // Returns whether it had to wait.
  SOTTO_DETAIL_COLD bool await_streams(ticket_range wanted, int patience_ms) {
    std::unique_lock lock(mutex_);
    wanted.last = (std::min)(wanted.last, outputs_.take_ticket());
    bool has_waited = false;
    for (int stream = 0; (stream = outputs_.find_backlog(wanted, patience_ms)) >= 0;) {
      has_waited = true;
      lock.unlock();
      wait_until_writable(stream, 20);
      lock.lock();
      outputs_.flush_backlogs();
    }
    return has_waited;
  }

  // Under the lock. Returns the bytes that the queues held.
  SOTTO_DETAIL_OUTLINE std::uint64_t write_round(merger::extent how_far, bool wakes_sinks = true) {
    const std::uint64_t drained = queues_.drain(how_far);
    if (drained != 0 || how_far != merger::extent::settled || outputs_.has_backlog())
      outputs_.flush();
    release_queues();
    outputs_.pass_on_missed();
    if (wakes_sinks && (drained != 0 || how_far == merger::extent::settled)) sinks_.wake();
    return drained;
  }

  void release_queues() {
    if (queues_.release()) outputs_.flush();
  }

  std::uint64_t write_batch() noexcept override {
    mutex_.give_way();
    std::unique_lock lock(mutex_);
    std::uint64_t drained = 0;
    contain([&] { drained = write_round(merger::extent::settled); },
            [this](const char*) { count_lost_for_memory(streams().waiting.counts); });
    const int stream = outputs_.has_backlog() ? outputs_.find_backlog({}, unlimited_ms) : -1;
    const bool is_behind = outputs_.is_behind() || queues_.holds_back();
    const bool cycles_failed = queues_.cycles_failed();
    lock.unlock();

    if (cycles_failed) on_bad_clock_(host_);
    if (stream < 0) return drained != 0 ? drained : is_behind ? 1 : 0;
    wait_until_writable(stream, 10);
    return UINT64_MAX;  // the writer has waited, and need not nap too
  }

  // False if the record must be written directly, for want of memory.
  SOTTO_DETAIL_OUTLINE bool enqueue(thread_state& self, route destination, site_id site,
                                    std::string_view items) {
    const std::int64_t time = self.read_clock ? self.read_clock(self) : cycle_stamp(read_cycles());
    if (!self.announced && self.pending.open()) queues_.add(self.pending);
    // What only `sotto tail` wants must not take the room of what the process prints.
    const bool is_spare = !is_delivered(destination & ~client_bits);
    if (is_spare && drops_.load(std::memory_order_relaxed) && self.pending.sheds(self.queue)) {
      outputs_.count_missed(destination);
      return true;
    }
    for (bool is_urgent = false, has_waited = false;;) {
      const bool is_label = !self.announced;
      const auto outcome =
          is_label ? self.pending.push_label(self.queue, self.label, is_urgent)
                   : self.pending.push(self.queue, destination, {site, time, items}, is_urgent);
      if (outcome == thread_queue::outcome::no_memory) return false;
      if (outcome == thread_queue::outcome::queued) {
        self.announced = true;
        if (!is_label) break;
      } else if (!drops_.load(std::memory_order_relaxed)) {
        if (!std::exchange(has_waited, true)) self.counts.add(tally::blocked);
        wait_for_room(self);
      } else if (std::exchange(is_urgent, true) || severity_of(site, items) > level::warning) {
        self.pending.count_drop();
        self.counts.add(tally::dropped);
        break;
      }
    }
    std::atomic_signal_fence(std::memory_order_seq_cst);  // as in publish_queued
    const bool filling = self.pending.is_quarter_full() && writer_.is_napping();
    if (filling || writer_.asleep().load(std::memory_order_relaxed)) wake_writer(self);
    return true;
  }

  SOTTO_DETAIL_OUTLINE level severity_of(site_id id, std::string_view items) const {
    item_reader description(items);
    return id != self_described ? sites_[id].severity
                                : read_site(description).value_or(site{}).severity;
  }

  SOTTO_DETAIL_COLD void wait_for_room(thread_state& self) {
    const host_guard guard;
    writer_.wake() ? self.pending.wait_for_room() : flush(self);
  }

  port& host_;
  void (*on_bad_clock_)(port&);
  const site_table& sites_;
  std::atomic<bool> is_async_{false};
  std::atomic<bool> drops_{false};
  std::atomic<int> direct_records_left_{0};
  sink_runner sinks_;

  delivery_mutex mutex_;  // guards the rest, but for writer_
  dispatcher outputs_;
  merger queues_{outputs_};
  bool flushes_always_ = false;
  bool is_finished_ = false;

  writer_thread writer_{*this};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
