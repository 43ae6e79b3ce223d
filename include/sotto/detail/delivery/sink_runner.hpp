// Who calls the user's sinks, and how long others wait for them.
//
// A sink may block for ever, log, fork or end its thread, so it runs under no lock. Records reach
// it through a mailbox, and whoever has the turn empties that: in sync mode the thread that logs,
// and otherwise a thread of sotto's own, which lives while there is work.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <new>

#include "../output/mailbox.hpp"
#include "../output/stall_timer.hpp"
#include "../platform/callers.hpp"
#include "../platform/thread.hpp"
#include "../port/port.hpp"
#include "sink_list.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Thread-safe. `patience_ms` is how long a caller waits while the sinks make no progress.
class sink_runner {
 public:
  SOTTO_DETAIL_COLD explicit sink_runner(port& host) noexcept : host_(host) {}

  bool wants(const routed_record& record) const noexcept { return sinks_.wants(record); }

  std::uint64_t count(tally which) const noexcept {
    return sinks_.counts().get(which) + counts_.get(which);
  }

  // Whether this thread is inside a sink.
  bool is_calling(const producer& self) const noexcept {
    return caller_.load(std::memory_order_relaxed) == &self;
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

  // After this long without progress the sinks hold up nothing else, and may lose records.
  SOTTO_DETAIL_COLD void set_patience(int milliseconds) {
    const std::lock_guard lock(mutex_);
    patience_ms_ = milliseconds;
  }

  // Takes the output over.
  SOTTO_DETAIL_COLD void add(output* target, const output_filter& filter) {
    const std::lock_guard lock(mutex_);
    sinks_.add(target, filter);
  }

  // Destroys it, unless it may still be running: then whoever has the turn does that.
  SOTTO_DETAIL_COLD void remove(const producer& self, const output* target, int patience_ms) {
    state_lock lock(mutex_);
    if (!await_turn(lock, self, patience_ms) && !is_calling(self))
      warn("a sink was removed while the sinks were stalled, and may have missed records");
    sinks_.mark_removed(target);
    destroy_removed(lock);
  }

  // Leaves the record for wake() or settle().
  SOTTO_DETAIL_OUTLINE void post(const routed_record& record) {
    const std::lock_guard lock(mutex_);
    put(record);
  }

  // Calls the sinks on this thread, unless they are stalled.
  SOTTO_DETAIL_OUTLINE void deliver(producer& self, const routed_record& record, bool then_flush,
                                    int patience_ms) {
    state_lock lock(mutex_);
    const bool has_turn = !was_cut_by_fork_ && await_turn(lock, self, patience_ms);
    put(record);
    if (has_turn) {
      run(lock, self, then_flush);
    } else if (was_cut_by_fork_) {
      await_thread(lock, self, patience_ms);
    }
  }

  SOTTO_DETAIL_OUTLINE void wake() {
    if (done_.load() == mark()) return;
    const std::lock_guard lock(mutex_);
    start_thread();
  }

  // Returns once the sinks have had and flushed every record so far. With `here` it calls them on
  // this thread.
  SOTTO_DETAIL_COLD void settle(producer& self, bool here, int patience_ms) {
    state_lock lock(mutex_);
    if (is_calling(self)) return;
    if (unflushed_) ++asked_;
    if (done_.load() == mark()) return;
    if ((!here || was_cut_by_fork_) && turn_ != &self) return await_thread(lock, self, patience_ms);
    if (await_turn(lock, self, patience_ms)) run(lock, self, true);
  }

  std::uint64_t mark() const noexcept { return asked_.load(); }

  // Whether the sinks have had all that came before the mark, or are stalled.
  SOTTO_DETAIL_OUTLINE bool has_passed(std::uint64_t moment) {
    if (done_.load() >= moment) return true;
    const std::lock_guard lock(mutex_);
    return has_stalled(patience_ms_);
  }

  // At exit, after settle(). Sinks that are stalled get nothing more.
  SOTTO_DETAIL_COLD void finish(const producer& self, int patience_ms) {
    state_lock lock(mutex_);
    patience_ms_ = patience_ms;
    if (done_.load() != mark() && !is_calling(self) && has_stalled(patience_ms)) {
      sinks_.mark_removed(nullptr);
      warn({"lost ", lost_ + posted_.count() + unfinished_.load(),
            " records: a sink was stalled at exit (SOTTO_EXIT_TIMEOUT)"});
    }
    lock.unlock();
    stop_thread();
  }

  // For good. Callers run the sinks themselves from here on.
  SOTTO_DETAIL_COLD void stop_thread() noexcept {
    state_lock lock(mutex_);
    const bool was_running = thread_runs_ && !stopped_;
    const bool is_idle = !turn_ && !thread_.is_current();
    stopped_ = true;
    thread_runs_ = false;
    changed_.notify_all();
    lock.unlock();
    if (was_running) is_idle ? thread_.join() : thread_.detach();
  }

  // Takes the turn, so that the child inherits no sink in the middle of a call.
  SOTTO_DETAIL_COLD void before_fork(producer& self, int patience_ms) {
    state_lock lock(mutex_);
    if (await_turn(lock, self, patience_ms) || turn_ == &self) begin_turn(self);
  }

  SOTTO_DETAIL_COLD void after_fork(const producer& self) {
    const std::lock_guard lock(mutex_);
    if (turn_ == &self) end_turn();
    if (!turn_ && done_.load() != mark()) start_thread();
  }

  // Before after_fork(). The records are the parent's to deliver.
  SOTTO_DETAIL_COLD void renew_in_child(const producer& self) noexcept {
    if (mutex_.try_lock()) {
      mutex_.unlock();  // or ThreadSanitizer would take the new one to be held
    } else {            // another thread was changing them
      new (&posted_) mailbox;
      if (turn_ != &self) new (&batch_) mailbox;
    }
    new (&mutex_) std::mutex;
    new (&changed_) std::condition_variable;
    if (turn_ != &self) {
      // The thread that had the turn is gone, and may have held a lock of the sink's.
      was_cut_by_fork_ = true;
      turn_ = nullptr;
      turn_depth_ = 0;
      caller_.store(nullptr);
      sinks_.after_fork();
    }
    posted_.discard();
    batch_.discard();
    thread_runs_ = thread_runs_ && thread_.is_current();
    waiters_ = 0;
    lost_ = 0;
    done_.store(mark());
  }

 private:
  using state_lock = std::unique_lock<std::mutex>;

  // At least this many bytes may wait for stalled sinks before records are lost.
  static constexpr std::size_t stalled_capacity = std::size_t{4} << 20;

  bool has_stalled(int patience_ms) noexcept {
    return stall_.has_stalled(sinks_.steps(), (std::min)(patience_ms, patience_ms_));
  }

  SOTTO_DETAIL_OUTLINE void put(const routed_record& record) {
    ++asked_;
    if (posted_.size() < stalled_capacity || !has_stalled(patience_ms_))
      return posted_.post(record);
    if (lost_++ == 0) warn("a sink is stalled, so the sinks are losing records");
    if (record.destination != notice_route) counts_.add(tally::lost, sinks_.takers(record));
    last_lost_from_ = record.thread;
  }

  // False, at once, if the sinks have stalled.
  SOTTO_DETAIL_COLD bool wait_a_little(state_lock& lock, int patience_ms) {
    if (patience_ms == 0 || has_stalled(patience_ms)) return false;
    wait_for_ms(changed_, lock, 20);
    return true;
  }

  // Whether this thread may now call the sinks.
  SOTTO_DETAIL_OUTLINE bool await_turn(state_lock& lock, const producer& self, int patience_ms) {
    if (!turn_ || turn_ == &self) return !is_calling(self);
    ++waiters_;
    while (turn_ && wait_a_little(lock, patience_ms)) {
    }
    --waiters_;
    if (thread_runs_) changed_.notify_all();
    return !turn_;
  }

  SOTTO_DETAIL_COLD void await_thread(state_lock& lock, producer& self, int patience_ms) {
    for (const std::uint64_t moment = mark(); done_.load() < moment;) {
      if (!start_thread() && !turn_) return run(lock, self, true);
      if (!wait_a_little(lock, patience_ms)) return;
    }
  }

  void begin_turn(const producer& self) noexcept {
    turn_ = &self;
    ++turn_depth_;
    sinks_.count_step();
  }

  void end_turn() noexcept {
    if (--turn_depth_ == 0) turn_ = nullptr;
    changed_.notify_all();
  }

  SOTTO_DETAIL_OUTLINE void run(state_lock& lock, producer& self, bool then_flush) {
    struct turn {
      sink_runner& runner;
      state_lock& lock;
      ~turn() {
        const bool is_unwinding = !lock.owns_lock();
        if (is_unwinding) lock.lock();
        runner.caller_.store(nullptr, std::memory_order_relaxed);
        runner.end_turn();
        if (is_unwinding && runner.sinks_.blame_for_ended_thread()) runner.start_thread();
      }
    };
    {
      begin_turn(self);
      const turn mine{*this, lock};
      self.queue.close();  // so that what a sink logs goes to the back end, which sees where it is
      caller_.store(&self, std::memory_order_relaxed);
      calling_frame_ = __builtin_frame_address(0);
      // Without a thread of its own, nobody else would deliver what was posted during a stall.
      do {
        run_batch(lock, then_flush);
      } while (done_.load() != mark() && !thread_runs_);
    }
    destroy_removed(lock);
  }

  void run_batch(state_lock& lock, bool then_flush) {
    const bool is_new = batch_.empty();
    if (is_new && lost_ != 0) report_losses();
    if (is_new) batch_.take_from(posted_);
    const std::uint64_t moment = is_new ? mark() : done_.load();
    unflushed_ = !then_flush;
    lock.unlock();
    for (; unfinished_.store(batch_.count(), std::memory_order_relaxed), !batch_.empty();
         batch_.pop())
      sinks_.write(batch_.front());
    if (then_flush) sinks_.flush();
    lock.lock();
    if (moment > done_.load()) done_.store(moment);
  }

  SOTTO_DETAIL_COLD void report_losses() {
    const std::string text =
        concat({"sotto lost ", std::exchange(lost_, 0), " records: a sink was stalled"});
    posted_.post(notice().make(text, last_lost_from_, wall_time()));
  }

  // A sink's destructor may log, or wait for a thread that does.
  SOTTO_DETAIL_OUTLINE void destroy_removed(state_lock& lock) {
    sink_list::entry* const removed = turn_ ? nullptr : sinks_.take_removed();
    if (!removed) return;
    lock.unlock();
    sink_list::destroy(removed);
    lock.lock();
  }

  // False if there can be none.
  SOTTO_DETAIL_COLD bool start_thread() noexcept {
    if (stopped_) return false;
    if (!thread_runs_) thread_runs_ = thread_.start<&sink_runner::serve>(*this);
    changed_.notify_all();
    return thread_runs_;
  }

  SOTTO_DETAIL_COLD void serve() {
    set_thread_name("sotto-sinks");
    producer& self = *host_.attach_thread().state;
    state_lock lock(mutex_);
    struct leaving {
      sink_runner& runner;
      ~leaving() {
        if (runner.stopped_) return;
        runner.thread_runs_ = false;
        runner.thread_.detach();
        if (runner.done_.load() != runner.mark())
          runner.start_thread();  // a sink has ended this one
      }
    } const guard{*this};
    for (std::int64_t last_work = steady_time(); !stopped_;) {
      const bool has_work = done_.load() != mark();
      if (has_work && !turn_ && waiters_ == 0) {
        contain([&] { run(lock, self, true); }, [](const char* what) { warn({"sinks: ", what}); });
        last_work = steady_time();
      } else if (has_work || steady_time() - last_work < 200 * ns_per_ms) {
        wait_for_ms(changed_, lock, 200);
      } else {
        return;
      }
    }
  }

  port& host_;
  sink_list sinks_;
  std::atomic<const producer*> caller_{nullptr};  // the thread that is inside a sink
  std::atomic<std::size_t> unfinished_{0};        // records of batch_

  // For the thread that has the turn.
  mailbox batch_;
  const void* calling_frame_ = nullptr;
  bool has_told_of_fibers_ = false;

  alignas(128) std::mutex mutex_;  // guards the rest, of which the atomics may be read without it
  std::condition_variable changed_;
  mailbox posted_;
  std::atomic<std::uint64_t> asked_{0};  // counts records and flushes
  std::atomic<std::uint64_t> done_{0};
  bool unflushed_ = false;
  const producer* turn_ = nullptr;
  int turn_depth_ = 0;  // a fork handler may log, and a sink may fork
  int waiters_ = 0;     // for the turn
  stall_timer stall_;
  int patience_ms_ = unlimited_ms;
  std::uint64_t lost_ = 0;
  record_counts counts_;  // of what never reached the mailbox
  thread_label last_lost_from_;
  bool was_cut_by_fork_ = false;  // the sinks may never return, so no thread of the host calls them
  background_thread thread_;
  bool thread_runs_ = false;
  bool stopped_ = false;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
