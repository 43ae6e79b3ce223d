// The way from a thread to the outputs, directly or through its queue, and all waiting for them.
#pragma once

#include <atomic>
#include <cstdint>

#include "delivery_mutex.hpp"
#include "merger.hpp"
#include "threads.hpp"
#include "writer.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

SOTTO_DETAIL_COLD void count_lost_for_memory(record_counts& counts) noexcept {
  counts.add(tally::lost);
  warn("a record was lost for want of memory");
}

// Any thread that holds the delivery lock can drain the queues, so flushing, exiting and crashing
// never depend on the writer thread. Nobody waits for an output while holding that lock, so one
// that is stalled keeps no record from the others. Thread-safe.
class delivery final : writer_thread::work {
 public:
  // Holds the delivery lock, and has drained the queues. The outputs may be changed meanwhile.
  class drained_lock {
   public:
    SOTTO_DETAIL_COLD explicit drained_lock(delivery& owner) SOTTO_DETAIL_UNCHECKED
        : owner_(owner),
          lock_(owner.mutex_) {
      owner.write_round(merger::extent::everything);
    }
    dispatcher& outputs() const noexcept SOTTO_DETAIL_UNCHECKED { return owner_.outputs_; }

   private:
    delivery& owner_;
    lock_holder<delivery_mutex> lock_;
  };

  SOTTO_DETAIL_COLD delivery(const site_table& sites, const std::atomic<std::uint32_t>& generation,
                             delivery_host& host)
      : host_(host), sites_(sites), outputs_(sites, generation, host, sinks_, relays_) {}

  delivery_mutex& mutex() noexcept { return mutex_; }
  sink_runner& sinks() noexcept { return sinks_; }
  sink_runner& relays() noexcept { return relays_; }
  writer_thread& writer() noexcept { return writer_; }
  standard_streams& streams() noexcept { return outputs_.streams(); }

  // These three take no lock, and are safe in a signal handler.

  bool is_inside_sink(const producer& self) const noexcept {
    return sinks_.is_calling(self) || relays_.is_calling(self);
  }
  std::uint64_t count(tally which) noexcept {
    return streams().waiting.counts.get(which) + sinks_.count(which) + relays_.count(which);
  }
  // A count that grows while any output takes records.
  std::uint64_t progress() noexcept {
    return count(tally::written) + sinks_.progress() + relays_.progress();
  }

  // It has no effect after finish().
  SOTTO_DETAIL_COLD void set_policy(const drained_lock&,
                                    const delivery_policy& policy) SOTTO_DETAIL_UNCHECKED {
    if (is_finished_) return;
    is_async_.store(policy.is_async, std::memory_order_relaxed);
    queues_relays_.store(policy.queues_relays, std::memory_order_relaxed);
    drops_.store(policy.backlogs.drops, std::memory_order_relaxed);
    may_buffer_ = policy.may_buffer;
    streams().waiting.rules = policy.backlogs;
    streams().waiting.stream_stall_ms =
        policy.backlogs.drops ? policy.backlogs.stall_ms : deadline::never_ms;
    for (sink_runner* each : runners_) each->set_rules(policy.backlogs);
  }

  SOTTO_DETAIL_INLINE void submit(thread_state& self, route destination, site_id site,
                                  std::string_view items) {
    const bool is_queued = is_async_.load(std::memory_order_relaxed) ||
                           (SOTTO_DETAIL_UNLIKELY(destination & to_relay) &&
                            queues_relays_.load(std::memory_order_relaxed));
    if (is_queued && !self.forking && !is_inside_sink(self) &&
        enqueue(self, destination, site, items)) {
      return;
    }
    write_now(self, destination, {site, self.now(), items}, is_queued || self.forking);
  }

  // Writes every earlier record, and then this one if it has a route. The process is about to end
  // if `is_last`, and then does so even if this thread is the one that an output holds up.
  SOTTO_DETAIL_COLD void write_failure(thread_state& self, route destination,
                                       std::string_view items, bool is_last) {
    const host_guard guard;
    const bool is_async = is_async_.load(std::memory_order_relaxed);
    const stored_record stored{self_described, self.now(), items};
    const routed_record record = outputs_.resolve(stored, self.label, destination, self.own_site);
    sink_runner::errand errand = 0;
    {
      const abort_deadline timer(is_last ? deadline::stall_ms / 1000 : 0);
      const drained_lock drained(*this);
      outputs_.write(record);
      outputs_.flush();
      const bool is_for_sinks = sinks_.wants(record) && !is_inside_sink(self);
      if (is_for_sinks && is_async) sinks_.post(record);
      if (is_for_sinks && !is_async) errand = sinks_.announce();
    }
    await_streams({}, deadline::failure_ms);
    relays_.settle(self, false, deadline::failure_ms);
    const abort_deadline timer(is_last && !is_async ? 2 * deadline::failure_ms / 1000 : 0);
    if (errand != 0) sinks_.deliver(self, errand, record, true, deadline::failure_ms);
    sinks_.settle(self, !is_async, deadline::failure_ms);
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

  // Writes all that is held, for good. Later records are written and flushed one by one.
  SOTTO_DETAIL_COLD void finish(thread_state& self, patience limits) {
    {
      const lock_holder lock(mutex_);
      is_async_.store(false, std::memory_order_relaxed);
      queues_relays_.store(false, std::memory_order_relaxed);
      may_buffer_ = false;
      is_finished_ = true;
    }
    flush(self, limits, false);  // the writer feeds the streams while this waits for the sinks
    // A signal handler of the host's may call exit while its thread is writing a record.
    writer_.stop(!mutex_.is_held_by_this_thread());
    flush(self, limits, false);
    for (sink_runner* each : runners_) each->finish(self, limits.for_sinks_ms);
    drained_lock(*this).outputs().finish(self.label, limits.for_streams_ms);
  }

  // Writes what it can before a fork, so that a parent that then calls _exit loses nothing.
  SOTTO_DETAIL_COLD void prepare_fork(thread_state& self) {
    flush(self, {deadline::brief_ms, deadline::brief_ms});
    for (sink_runner* each : runners_) each->before_fork(self, deadline::brief_ms);
  }

  // Call it after prepare_fork(). The delivery lock stays held until after_fork().
  SOTTO_DETAIL_COLD void before_fork() SOTTO_DETAIL_UNCHECKED {
    mutex_.lock();
    write_round(merger::extent::everything);
  }

  SOTTO_DETAIL_COLD void after_fork() SOTTO_DETAIL_UNCHECKED {
    mutex_.unlock();
    for (sink_runner* each : runners_) each->after_fork();
  }

  // Call it before after_fork().
  SOTTO_DETAIL_COLD void renew_in_child() SOTTO_DETAIL_UNCHECKED {
    mutex_.renew_in_child();
    outputs_.after_fork();
    for (sink_runner* each : runners_) each->renew_in_child();
    queues_.after_fork();
    writer_.renew_in_child();
    flush_due_ = 0;
  }

  // Safe in a signal handler. Writes all that is held to sotto's own outputs, and returns those for
  // the report. If another thread keeps the lock it is taken to be stuck, and the drain goes on
  // without. The lock is not given back. A second call goes on where a first has failed.
  SOTTO_DETAIL_COLD dispatcher& drain_for_crash() noexcept SOTTO_DETAIL_UNCHECKED {
    queues_.interrupt();
    keep_trying(deadline::brief_ms, [this]() SOTTO_DETAIL_UNCHECKED { return mutex_.try_lock(); });
    may_buffer_ = false;
    outputs_.begin_crash();
    contain([this]() SOTTO_DETAIL_UNCHECKED { queues_.drain(merger::extent::crash); },
            [](const char*) {});
    outputs_.report_drops(true);
    outputs_.flush();
    return outputs_;
  }

 private:
  // It is inline, because every frame above a system call costs a mispredicted return. sotto's own
  // outputs come first, so a record precedes whatever a sink logs on seeing it.
  SOTTO_DETAIL_INLINE void write_now(thread_state& self, route destination,
                                     const stored_record& stored, bool must_flush) {
    const host_guard guard;
    routed_record record = outputs_.resolve(stored, self.label, destination, self.own_site);
    lock_holder lock(mutex_);
    // What this thread has queued, for a relay or before a change of mode, comes first.
    if (SOTTO_DETAIL_UNLIKELY(self.pending.backlog() != 0)) write_round(merger::extent::everything);
    outputs_.renew_route(record);
    // Take a ticket before and after writing. This thread then waits only for the streams that
    // still hold this record.
    const wait_ticket earlier =
        SOTTO_DETAIL_UNLIKELY(outputs_.has_backlog()) ? outputs_.take_ticket() : 0;
    const bool is_for_sinks = SOTTO_DETAIL_UNLIKELY(sinks_.wants(record));
    must_flush = must_flush || !may_buffer_;
    const bool is_buffered = !must_flush && !outputs_.is_urgent(record) && plan_flush();
    if (outputs_.write(record) || must_flush || (is_for_sinks && !is_buffered)) outputs_.flush();
    const wait_ticket mine =
        SOTTO_DETAIL_UNLIKELY(outputs_.has_backlog()) ? outputs_.take_ticket() : 0;
    const sink_runner::errand errand = is_for_sinks ? announce_to_sinks(self) : 0;
    lock.unlock();

    if (errand != 0)
      sinks_.deliver(self, errand, record, !is_buffered, self.forking ? 0 : deadline::never_ms);
    if (SOTTO_DETAIL_UNLIKELY(destination & to_relay)) post_to_relays(self, record);
    if (mine != 0 && !self.forking && await_streams({earlier + 1, mine}, deadline::never_ms))
      self.counts.add(tally::blocked);
  }

  // Returns 0 if the record does not go to the sinks, because one of them has logged it.
  SOTTO_DETAIL_OUTLINE sink_runner::errand announce_to_sinks(const thread_state& self) {
    if (!sinks_.is_calling(self)) return relays_.is_calling(self) ? 0 : sinks_.announce();
    sinks_.note_record_from_inside();
    return 0;
  }

  // For a record that a relay wanted queued, when that could not be done.
  SOTTO_DETAIL_COLD void post_to_relays(thread_state& self, const routed_record& record) {
    relays_.post(record);
    relays_.settle(self, false, self.forking ? 0 : deadline::never_ms);
  }

  // Sees to it that the writer flushes the buffers in time. False if there can be no writer.
  SOTTO_DETAIL_INLINE bool plan_flush() noexcept SOTTO_DETAIL_REQUIRES(mutex_) {
    if (SOTTO_DETAIL_LIKELY(flush_due_ != 0)) return true;
    may_buffer_ = writer_.wake();
    if (may_buffer_) flush_due_ = deadline::after(deadline::flush_ms);
    return may_buffer_;
  }

  // With `here`, the user's sinks are called on this thread.
  SOTTO_DETAIL_COLD void flush(thread_state& self, patience limits, bool here) {
    const host_guard guard;
    if (self.forking) limits = {0, 0};
    lock_holder lock(mutex_);
    write_round(merger::extent::everything, !here);
    const bool has_backlog = outputs_.has_backlog();
    lock.unlock();
    relays_.settle(self, false, limits.for_sinks_ms);
    sinks_.settle(self, here, limits.for_sinks_ms);
    if (has_backlog) await_streams({}, limits.for_streams_ms);
  }

  // Waits while `find()` gives the descriptor of a stream. Returns whether it had to.
  template <class Find>
  bool await_stream(Find find) SOTTO_DETAIL_REQUIRES(mutex_) {
    bool has_waited = false;
    for (int stream = 0; (stream = find()) >= 0; has_waited = true) {
      {
        const lock_released outside(mutex_);
        wait_until_writable(stream, deadline::poll_ms);
      }
      outputs_.flush_backlogs();
    }
    return has_waited;
  }

  // Waits until the streams have taken those of the records so far that bear such a ticket.
  SOTTO_DETAIL_COLD bool await_streams(ticket_range wanted, int patience_ms) {
    const lock_holder lock(mutex_);
    wanted.last = (std::min)(wanted.last, outputs_.take_ticket());
    const bool has_waited =
        await_stream([&] { return outputs_.find_backlog(wanted, patience_ms); });
    // The writer sends what a stalled stream still holds, as soon as that takes it.
    if (outputs_.holds(wanted) && writer_.asleep().load()) writer_.wake();
    return has_waited;
  }

  // Returns about the bytes that the queues held.
  SOTTO_DETAIL_OUTLINE std::uint64_t write_round(merger::extent how_far, bool wakes_sinks = true)
      SOTTO_DETAIL_REQUIRES(mutex_) {
    const bool is_settled = how_far == merger::extent::settled;
    const std::uint64_t drained = queues_.drain(how_far);
    const bool has_reported = outputs_.report_drops(!is_settled);
    if (drained != 0 || has_reported || !is_settled || outputs_.has_backlog()) outputs_.flush();
    outputs_.pass_on_missed();
    if (wakes_sinks && (drained != 0 || has_reported)) sinks_.wake();
    relays_.wake();
    return drained;
  }

  // A thread that queues its records never looks at the time, so the writer tells it when to read
  // its name again.
  bool take_turn_for_names() noexcept SOTTO_DETAIL_REQUIRES(mutex_) {
    if (!deadline::has_passed(names_due_)) return false;
    names_due_ = deadline::after(deadline::look_ms);
    return true;
  }

  writer_thread::batch write_batch() noexcept override {
    mutex_.give_way();
    lock_holder lock(mutex_);
    const std::uint64_t written_before = streams().waiting.counts.get(tally::written);
    std::uint64_t drained = 0;
    contain([&]() SOTTO_DETAIL_UNCHECKED { drained = write_round(merger::extent::settled); },
            [this](const char*) { count_lost_for_memory(streams().waiting.counts); });
    if (flush_due_ != 0 && deadline::has_passed(flush_due_)) {
      outputs_.flush();
      if (sinks_.flush_later()) flush_due_ = 0;
    }
    const int stream = outputs_.has_backlog() ? outputs_.find_backlog({}, deadline::never_ms) : -1;
    const bool has_work_later = stream >= 0 || flush_due_ != 0;
    const bool has_written = streams().waiting.counts.get(tally::written) != written_before;
    const bool cycles_failed = queues_.cycles_failed();
    const bool are_names_due = take_turn_for_names() && outputs_.shows_thread_names();
    lock.unlock();

    if (cycles_failed) host_.give_up_cycles();
    if (are_names_due) host_.renew_thread_names();
    // A stream that is taking its backlog gets more as soon as it has room, in place of a nap.
    if (stream >= 0 && has_written && drained < writer_thread::busy_bytes) {
      wait_until_writable(stream, deadline::nap_ms);
      drained = writer_thread::busy_bytes;
    }
    return {drained, has_work_later};
  }

  // False if the record must be written directly, for want of memory.
  SOTTO_DETAIL_OUTLINE bool enqueue(thread_state& self, route destination, site_id site,
                                    std::string_view items) {
    const std::int64_t time = self.read_time();
    if (!self.announced && self.pending.open()) queues_.add(self.pending);
    const bool drops = drops_.load(std::memory_order_relaxed) || (destination & may_drop) != 0;
    // What only `sotto tail` wants must not take the room of what the process prints.
    const bool is_spare = !is_delivered(destination & ~client_bits);
    if (is_spare && drops && self.pending.sheds(self.queue)) {
      outputs_.count_missed(destination);
      return true;
    }
    const bool is_throttled = !drops_.load(std::memory_order_relaxed) &&
                              has_full_output(destination | self.pending.routes_used());
    self.pending.throttle(self.queue, is_throttled);
    bool has_waited =
        is_throttled && !drops && await_outputs(self, destination, severity_of(site, items));
    if (has_waited) self.counts.add(tally::blocked);

    for (bool is_urgent = false;;) {
      const bool is_label = !self.announced;
      const auto outcome =
          is_label ? self.pending.push_label(self.queue, self.label, is_urgent)
                   : self.pending.push(self.queue, destination, {site, time, items}, is_urgent);
      if (outcome == thread_queue::outcome::no_memory) return false;
      if (outcome == thread_queue::outcome::queued) {
        self.announced = true;
        if (!is_label) break;
      } else if (!drops) {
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

  bool has_full_output(route destination) noexcept {
    return streams().waiting.full.takes_at_any_level(destination) ||
           sinks_.is_full_for(destination) || relays_.is_full_for(destination);
  }

  // Waits for those outputs on the route whose backlogs are full. Returns whether it had to.
  SOTTO_DETAIL_OUTLINE bool await_outputs(thread_state& self, route destination, level severity) {
    bool has_waited = false;
    for (sink_runner* each : runners_) {
      if (!each->wants(destination, severity) || !each->is_full_for(destination)) continue;
      const host_guard guard;
      has_waited = each->await_room(self) || has_waited;
    }
    if (!streams().waiting.full.takes(destination, severity)) return has_waited;
    const host_guard guard;
    const lock_holder lock(mutex_);
    return await_stream([&] { return outputs_.find_full(destination, severity); }) || has_waited;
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

  delivery_host& host_;
  const site_table& sites_;
  std::atomic<bool> is_async_{false};
  std::atomic<bool> queues_relays_{false};
  std::atomic<bool> drops_{false};
  sink_runner sinks_{host_, "sotto-sinks"};
  sink_runner relays_{host_, "sotto-relays"};
  sink_runner* const runners_[2]{&relays_, &sinks_};

  delivery_mutex mutex_;
  // The lock guards these two as well, but for the few functions that say otherwise.
  dispatcher outputs_;
  merger queues_{outputs_};
  bool may_buffer_ SOTTO_DETAIL_GUARDED_BY(mutex_) = false;
  bool is_finished_ SOTTO_DETAIL_GUARDED_BY(mutex_) = false;
  std::int64_t flush_due_ SOTTO_DETAIL_GUARDED_BY(mutex_) = 0;  // 0 if nothing is buffered
  std::int64_t names_due_ SOTTO_DETAIL_GUARDED_BY(mutex_) = 0;

  writer_thread writer_{*this};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
