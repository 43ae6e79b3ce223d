// Who calls the user's sinks, and how long others wait for them.
//
// A sink may block for ever, log, fork or end its thread, so it runs under no lock. Records reach
// it through a hand_off, and whoever has the turn reads that: in sync mode the thread that logs,
// and otherwise a thread of sotto's own, which lives while there is work.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "../output/hand_off.hpp"
#include "../platform/callers.hpp"
#include "../waiting/stall_timer.hpp"
#include "../waiting/worker.hpp"
#include "policy.hpp"
#include "sink_list.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Some sinks whose calls never overlap, and so are one output with one backlog. Thread-safe.
// `patience_ms` is how long a caller waits while they make no progress.
class sink_runner final : job {
 public:
  // Stands for a record that a thread is about to deliver(), so that remove() can wait for it.
  using errand = std::uint64_t;

  SOTTO_DETAIL_COLD sink_runner(delivery_host& host, const char* thread_name) noexcept
      : host_(host), thread_(thread_name, *this) {}

  // The functions from here to set_rules() take no lock, and are safe in a signal handler.

  bool wants(route destination, level severity) const noexcept {
    return sinks_.routes().takes(destination, severity);
  }
  bool wants(const routed_record& record) const noexcept {
    return wants(record.destination, record.origin.severity);
  }

  // Whether the backlog is full, and the route leads there at some level.
  bool is_full_for(route destination) const noexcept {
    return sinks_.routes().takes_at_any_level(destination) &&
           records_.size() >= full_size_.load(std::memory_order_relaxed);
  }

  // Whether the thread is inside a sink.
  bool is_calling(const producer& self) const noexcept {
    return caller_.load(std::memory_order_relaxed) == &self;
  }

  bool has_work() const noexcept { return done_.load() != asked_.load(); }
  std::uint64_t progress() const noexcept { return sinks_.steps(); }
  std::uint64_t count(tally which) const noexcept {
    return sinks_.counts().get(which) + counts_.get(which);
  }

  SOTTO_DETAIL_COLD void set_rules(const backlog_rules& rules) {
    const lock_holder lock(records_.mutex);
    rules_ = rules;
    full_size_.store(rules.size, std::memory_order_relaxed);
  }

  SOTTO_DETAIL_COLD void add(std::unique_ptr<output> target, const output_filter& filter) {
    const lock_holder lock(records_.mutex);
    sinks_.add(std::move(target), filter);
  }

  // Waits for the statements that are on their way to the sink, and then destroys it. If it may
  // still be running, whoever has the turn does that instead.
  SOTTO_DETAIL_COLD void remove(const producer& self, const output* target, int patience_ms) {
    const lock_holder lock(records_.mutex);
    const errand last = last_errand_;
    while (!is_calling(self) && !errands_.empty() && errands_[0] <= last && wait(patience_ms)) {
    }
    if (!await_turn(self, patience_ms) && !is_calling(self))
      warn("a sink was removed while the sinks were stalled, and may have missed records");
    sinks_.mark_removed(target);
    pass_work_on();
    destroy_removed();
  }

  // Leaves the record for wake() or settle().
  SOTTO_DETAIL_OUTLINE void post(const routed_record& record) {
    const lock_holder lock(records_.mutex);
    put(record);
  }

  // Call it under the delivery lock, where the record's route is known to be current.
  SOTTO_DETAIL_OUTLINE errand announce() {
    const lock_holder lock(records_.mutex);
    return errands_.push_back(++last_errand_);
  }

  // Calls the sinks on this thread, unless they are stalled.
  SOTTO_DETAIL_OUTLINE void deliver(producer& self, errand mine, const routed_record& record,
                                    bool then_flush, int patience_ms) {
    const lock_holder lock(records_.mutex);
    const bool has_turn = !was_cut_by_fork_ && await_turn(self, patience_ms);
    const errand* const end = std::remove(errands_.begin(), errands_.end(), mine);
    errands_.truncate(static_cast<std::size_t>(end - errands_.begin()));
    put(record);
    if (has_turn) {
      run(self, then_flush);
    } else if (was_cut_by_fork_) {
      await_thread(self, patience_ms);
    }
  }

  // Has sotto's thread deliver what has been posted.
  void wake() noexcept {
    if (has_work()) thread_.wake();
  }

  // Has sotto's thread flush the sinks that hold records in buffers of their own. False if that
  // leaves out a record which is on its way to them.
  SOTTO_DETAIL_COLD bool flush_later() {
    const lock_holder lock(records_.mutex);
    if (std::exchange(is_unflushed_, false)) ++asked_;
    wake();
    return errands_.empty();
  }

  // Returns once the sinks have had and flushed every record so far. With `here` it calls them on
  // this thread.
  SOTTO_DETAIL_COLD void settle(producer& self, bool here, int patience_ms) {
    const lock_holder lock(records_.mutex);
    if (is_calling(self)) return;
    if (is_unflushed_) ++asked_;
    if (!has_work()) return;
    if ((!here || was_cut_by_fork_) && !records_.is_reader())
      return await_thread(self, patience_ms);
    if (await_turn(self, patience_ms)) run(self, true);
  }

  // Waits while the backlog is full. Returns whether it had to.
  SOTTO_DETAIL_COLD bool await_room(producer& self) {
    const lock_holder lock(records_.mutex);
    bool has_waited = false;
    while (records_.size() >= rules_.size && wait_for_thread(self, deadline::never_ms))
      has_waited = true;
    return has_waited;
  }

  // Returns the records dropped in gaps that have ended, or with `all` in any, since the last call.
  std::uint64_t take_drops(bool all) noexcept {
    if (SOTTO_DETAIL_LIKELY(untold_drops_.load(std::memory_order_relaxed) == 0)) return 0;
    return all || !is_dropping_.load() ? untold_drops_.exchange(0) : 0;
  }

  // What a sink logs does not come back to the sinks, or there would be no end to it. But a sink
  // that has switched to another fiber did not log this record, which the sinks then miss.
  SOTTO_DETAIL_COLD void note_record_from_inside() noexcept {
    if (has_told_of_fibers_ || is_called_from(calling_frame_)) return;
    has_told_of_fibers_ = true;
    warn(
        "records that are logged while a sink runs on their thread, as on another fiber, do not "
        "reach the sinks; use sotto::subscription");
  }

  // Call it at exit, after settle(). Sinks that are stalled get nothing more.
  SOTTO_DETAIL_COLD void finish(const producer& self, int patience_ms) {
    lock_holder lock(records_.mutex);
    rules_.stall_ms = patience_ms;
    if (has_work() && !is_calling(self) && has_stalled(patience_ms)) {
      sinks_.mark_removed(nullptr);
      warn({"lost ", lost_ + records_.count(),
            " records: a sink was stalled at exit (SOTTO_EXIT_TIMEOUT)"});
    }
    lock.unlock();
    stop_thread();
  }

  // Ends sotto's thread for good. Callers run the sinks themselves from here on.
  SOTTO_DETAIL_COLD void stop_thread() noexcept {
    lock_holder lock(records_.mutex);
    is_stopped_ = true;
    const bool is_idle = !records_.has_reader();
    lock.unlock();
    thread_.stop(is_idle);
  }

  // Takes the turn, so that the child inherits no sink in the middle of a call.
  SOTTO_DETAIL_COLD void before_fork(producer& self, int patience_ms) {
    const lock_holder lock(records_.mutex);
    if (await_turn(self, patience_ms) || records_.is_reader()) begin_turn();
  }

  SOTTO_DETAIL_COLD void after_fork() {
    const lock_holder lock(records_.mutex);
    if (records_.is_reader()) records_.end_turn();
    pass_work_on();
  }

  // Call it before after_fork(). The child has no other thread, so it needs no lock.
  SOTTO_DETAIL_COLD void renew_in_child() SOTTO_DETAIL_UNCHECKED {
    if (records_.renew_in_child()) {
      was_cut_by_fork_ = true;
      caller_.store(nullptr);
      sinks_.after_fork();
    }
    thread_.renew_in_child();
    errands_.truncate(0);
    waiters_ = 0;
    untold_drops_.store(lost_ = 0);
    is_dropping_.store(false);
    done_.store(asked_.load());
  }

  // Makes the reader stop after its record, and calls the sinks with the rest on the thread that
  // has crashed. They must be sinks that can be called from a signal handler. Whoever has the lock
  // or the turn may never give it up, so it waits for each only briefly.
  SOTTO_DETAIL_COLD void run_in_crash() SOTTO_DETAIL_UNCHECKED {
    is_crashing_.store(true);
    sinks_.begin_crash();
    keep_trying(deadline::brief_ms, [this]() SOTTO_DETAIL_UNCHECKED {
      if (!records_.mutex.try_lock()) return false;
      const bool has_turn = !records_.has_reader() || records_.is_reader();
      if (!has_turn) records_.mutex.unlock();
      return has_turn;
    });
    for (records_.take_batch(); records_.has_next(); records_.take_batch()) {
      sinks_.write(records_.next());
      records_.pop();
    }
    sinks_.flush();
  }

 private:
  bool has_stalled(int patience_ms) noexcept SOTTO_DETAIL_REQUIRES(records_.mutex) {
    return stall_.has_stalled(sinks_.steps(), (std::min)(patience_ms, rules_.stall_ms));
  }

  SOTTO_DETAIL_OUTLINE void put(const routed_record& record) SOTTO_DETAIL_REQUIRES(records_.mutex) {
    ++asked_;
    const std::size_t held = records_.size();
    const bool is_dropping = is_dropping_.load(std::memory_order_relaxed);
    const tally fate =
        SOTTO_DETAIL_LIKELY(held < rules_.size && !is_dropping)
            ? tally::written
            : rules_.fate_of(record, held, is_dropping, has_stalled(deadline::never_ms));
    if (fate == tally::written) return records_.post(record);
    if (record.destination == notice_route) return;
    counts_.add(fate, sinks_.takers(record));
    if (fate == tally::dropped) {
      is_dropping_.store(true);
      ++untold_drops_;
    } else if (lost_++ == 0) {
      warn("a sink is stalled, so the sinks are losing records");
      first_lost_from_ = record.thread;
    }
  }

  // Waits a little for a turn to end. False, at once, if the sinks have stalled.
  SOTTO_DETAIL_COLD bool wait(int patience_ms) SOTTO_DETAIL_REQUIRES(records_.mutex) {
    if (patience_ms == 0 || has_stalled(patience_ms)) return false;
    records_.changed.wait_for(records_.mutex, deadline::poll_ms);
    return true;
  }

  // The same, with sotto's thread at work meanwhile. Where there is none, this thread does the
  // work.
  SOTTO_DETAIL_COLD bool wait_for_thread(producer& self, int patience_ms)
      SOTTO_DETAIL_REQUIRES(records_.mutex) {
    if (thread_.wake() || records_.has_reader()) return wait(patience_ms);
    run(self, true);
    return true;
  }

  void await_thread(producer& self, int patience_ms) SOTTO_DETAIL_REQUIRES(records_.mutex) {
    const std::uint64_t wanted = asked_.load();
    while (done_.load() < wanted && wait_for_thread(self, patience_ms)) {
    }
  }

  // Returns whether this thread may now call the sinks.
  SOTTO_DETAIL_OUTLINE bool await_turn(const producer& self, int patience_ms)
      SOTTO_DETAIL_REQUIRES(records_.mutex) {
    if (!records_.has_reader() || records_.is_reader()) return !is_calling(self);
    ++waiters_;
    while (records_.has_reader() && wait(patience_ms)) {
    }
    --waiters_;
    return !records_.has_reader();
  }

  void begin_turn() noexcept SOTTO_DETAIL_REQUIRES(records_.mutex) {
    records_.begin_turn();
    sinks_.count_step();
  }

  // Leaves any work to whoever has the turn or waits for it, or else to sotto's thread. False if
  // there is nobody to do it.
  bool pass_work_on() noexcept SOTTO_DETAIL_REQUIRES(records_.mutex) {
    return !has_work() || records_.has_reader() || waiters_ != 0 || thread_.wake();
  }

  SOTTO_DETAIL_OUTLINE void run(producer& self, bool then_flush)
      SOTTO_DETAIL_REQUIRES(records_.mutex) {
    do {
      begin_turn();
      const scope_exit turn([this]() SOTTO_DETAIL_UNCHECKED {
        caller_.store(nullptr, std::memory_order_relaxed);
        records_.end_turn();
        if (sinks_.blame_for_ended_thread()) thread_.wake();
      });
      self.queue.close();  // so that what a sink logs goes to the back end, which sees where it is
      caller_.store(&self, std::memory_order_relaxed);
      calling_frame_ = __builtin_frame_address(0);
      run_batch(then_flush);
    } while (!pass_work_on());
    destroy_removed();
  }

  void run_batch(bool then_flush) SOTTO_DETAIL_REQUIRES(records_.mutex) {
    // What is left of an earlier batch comes first, and is a batch by itself.
    const bool is_new = !records_.has_next();
    if (is_new && lost_ != 0) report_losses();
    if (is_new && is_dropping_.load(std::memory_order_relaxed)) is_dropping_.store(false);
    const std::uint64_t asked = is_new ? asked_.load() : done_.load();
    records_.take_batch();
    is_unflushed_ = !then_flush;
    {
      const lock_released outside(records_.mutex);
      for (; records_.has_next() && !is_crashing_.load(std::memory_order_relaxed); records_.pop())
        sinks_.write(records_.next());
      if (then_flush) sinks_.flush();
    }
    if (asked > done_.load()) done_.store(asked);
  }

  SOTTO_DETAIL_COLD void report_losses() SOTTO_DETAIL_REQUIRES(records_.mutex) {
    const std::string text =
        concat({"sotto lost ", std::exchange(lost_, 0), " records: a sink was stalled"});
    records_.post(notice().make(text, first_lost_from_, wall_time()));
  }

  // A sink's destructor may log, or wait for a thread that does.
  SOTTO_DETAIL_OUTLINE void destroy_removed() SOTTO_DETAIL_REQUIRES(records_.mutex) {
    sink_list::entry* const removed = records_.has_reader() ? nullptr : sinks_.take_removed();
    if (!removed) return;
    const lock_released outside(records_.mutex);
    sink_list::destroy(removed);
  }

  SOTTO_DETAIL_COLD int step() override {
    producer& self = host_.this_producer();
    const lock_holder lock(records_.mutex);
    if (is_stopped_ || is_crashing_.load()) return done;
    if (has_work() && !records_.has_reader() && waiters_ == 0) {
      contain([&]() SOTTO_DETAIL_UNCHECKED { run(self, true); },
              [](const char* what) {
                warn({"sinks: ", what});
              });
      lingers_until_ = deadline::after(deadline::look_ms);
    }
    if (has_work()) return deadline::poll_ms;
    // It stays for more work, or a steady flow of records would start a thread for each batch.
    return deadline::has_passed(lingers_until_) ? done : deadline::look_ms;
  }

  delivery_host& host_;
  sink_list sinks_;
  std::atomic<const producer*> caller_{nullptr};  // the thread that is inside a sink
  std::atomic<std::size_t> full_size_{backlog_rules().size};
  std::atomic<bool> is_crashing_{false};

  // Only the thread that has the turn touches these two.
  const void* calling_frame_ = nullptr;
  bool has_told_of_fibers_ = false;

  // The rest changes only under the hand-off's lock. The atomics may be read without it.
  hand_off records_;
  std::atomic<std::uint64_t> asked_{0};  // counts records and flushes
  std::atomic<std::uint64_t> done_{0};   // of those
  std::atomic<std::uint64_t> untold_drops_{0};
  std::atomic<bool> is_dropping_{false};
  record_counts counts_;  // of the records that the backlog refused
  backlog_rules rules_ SOTTO_DETAIL_GUARDED_BY(records_.mutex);
  array<errand> errands_ SOTTO_DETAIL_GUARDED_BY(records_.mutex);  // the oldest first
  errand last_errand_ SOTTO_DETAIL_GUARDED_BY(records_.mutex) = 0;
  int waiters_ SOTTO_DETAIL_GUARDED_BY(records_.mutex) = 0;  // for the turn
  stall_timer stall_ SOTTO_DETAIL_GUARDED_BY(records_.mutex);
  std::uint64_t lost_ SOTTO_DETAIL_GUARDED_BY(records_.mutex) = 0;
  thread_label first_lost_from_ SOTTO_DETAIL_GUARDED_BY(records_.mutex);
  std::int64_t lingers_until_ SOTTO_DETAIL_GUARDED_BY(records_.mutex) = 0;
  bool is_unflushed_ SOTTO_DETAIL_GUARDED_BY(records_.mutex) = false;
  bool is_stopped_ SOTTO_DETAIL_GUARDED_BY(records_.mutex) = false;
  // A fork has cut a call of a sink short, perhaps with a lock of the sink's held. It may never
  // return again, so no thread of the host's calls it.
  bool was_cut_by_fork_ SOTTO_DETAIL_GUARDED_BY(records_.mutex) = false;
  worker thread_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
