// Writing what is held before SIGTERM, SIGINT, SIGHUP or quick_exit ends the process.
//
// A handler can take no lock, so it wakes a thread that does the work and then raises the signal
// again. Meanwhile it holds the thread that was interrupted, which would otherwise see a sleep cut
// short and carry on. It lets go only if that thread seems to have a lock that the work needs.
#pragma once

#include <atomic>
#include <cerrno>

#include "../engine/engine.hpp"
#include "../platform/stop_signals.hpp"
#include "../waiting/worker.hpp"
#include "ending_hooks.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// It has no lock: all that its handler and its thread share is atomic.
class SOTTO_DETAIL_LOCAL stop_handler final : job {
 public:
  stop_handler(engine& target, const ending_hooks& hooks) noexcept
      : engine_(target), hooks_(hooks) {}

  // The outputs get `patience_ms` to take what is held. Calls must not overlap.
  SOTTO_DETAIL_COLD void configure(bool is_on, bool handles_signals, int patience_ms) {
    patience_ms_.store(patience_ms);
    installed_.store(this);
    if (std::exchange(handles_signals_, handles_signals) != handles_signals)
      handle_stop_signals(on_signal, handles_signals);
    is_on = is_on && has_stop_signals;
    if (is_on_.exchange(is_on) != is_on) event_.raise();
  }

  // The thread lives only while one that has logged does, so that it never keeps a process alive.
  // Call this whenever a thread attaches, which it does before it can make a record that is held.
  SOTTO_DETAIL_COLD void ensure_thread() noexcept {
    if (!is_on_.load() || served_process_.exchange(process_id()) == process_id()) return;
    if (!thread_.wake()) served_process_.store(0);
  }

  SOTTO_DETAIL_COLD void renew_in_child() noexcept {
    thread_.renew_in_child();
    served_process_.store(0);
    signal_.store(0);
    deadline_.store(INT64_MAX);
  }

  // Call it when exit begins. A process that has had the signal must end by it.
  SOTTO_DETAIL_COLD void hold_exit() const noexcept {
    while (signal_.load() != 0) nap();
  }

  // A signal handler of the host's may call quick_exit, so this too leaves the work to the thread.
  // If that needs a lock which the interrupted code has, what is held is written as after a crash.
  SOTTO_DETAIL_COLD void write_all_at_quick_exit() noexcept {
    hold_exit();
    if (!is_served()) return;
    delivery& records = engine_.records();
    if (!holds_what_the_thread_needs()) {
      is_ending_.store(true);
      const unsigned request = ++requests_;
      event_.raise();
      for (stall_timer timer; !timer.has_stalled(records.progress(), limit_seconds() * 1000);
           nap()) {
        if (served_requests_.load() >= request || !is_served()) return;
      }
    }
    rank_check::stop_checking();
    records.drain_for_crash();
    hooks_.call();
  }

  // Call it once exit has written what was held. Signals then end the process at once.
  SOTTO_DETAIL_COLD void stop_thread() noexcept {
    is_exiting_.store(true);
    event_.raise();
    thread_.stop(true);
    served_process_.store(0);
    if (const int number = signal_.load()) die_by(number);
  }

 private:
  static void on_signal(int number) {
    const int error = errno;
    installed_.load()->handle(number, is_handled_by(number, on_signal));
    errno = error;
  }

  // Unless it `is_last`, a handler that the program installed later has called this one, and
  // decides what becomes of the process. What is held is then written, and that is all.
  SOTTO_DETAIL_COLD void handle(int number, bool is_last) noexcept {
    const std::int64_t give_up = steady_time() + limit_seconds() * ns_per_second;
    const unsigned request = ++requests_;
    if (int none = 0; is_last && is_served() && signal_.compare_exchange_strong(none, number))
      deadline_.store(give_up);
    event_.raise();
    if (!is_served()) return is_last ? die_by(number) : void();

    if (holds_what_the_thread_needs()) return nap();
    delivery& records = engine_.records();
    for (stall_timer timer; !timer.has_stalled(records.progress(), deadline::brief_ms); nap()) {
      if (!is_last && (served_requests_.load() >= request || steady_time() >= give_up)) return;
    }
  }

  // The pid differs in a child of vfork, which shares this object.
  bool is_served() const noexcept { return served_process_.load() == process_id(); }

  SOTTO_DETAIL_COLD bool holds_what_the_thread_needs() const noexcept {
    const thread_state* const self = engine_.known_thread();
    return thread_id() == server_.load() || engine_.records().mutex().is_held_by_this_thread() ||
           (self && engine_.records().is_inside_sink(*self));
  }

  // The hooks come first too, since a slow sink may use up all the time.
  SOTTO_DETAIL_COLD void write_held(bool for_good) {
    const patience limits{patience_ms_.load(), patience_ms_.load()};
    hooks_.call();
    for_good ? engine_.write_all_for_good(limits)
             : engine_.records().flush(engine_.this_thread(), limits);
    hooks_.call();
  }

  // Ends the process if the thread has not done so in time.
  void nap() const noexcept {
    if (steady_time() < deadline_.load()) return sleep_ms(deadline::nap_ms);
    constexpr std::string_view notice =
        "sotto: records may be lost: the outputs were too slow for the signal "
        "(SOTTO_EXIT_TIMEOUT)\n";
    write_warning(notice, 0);
    die_by(signal_.load());
  }

  // A second more than the outputs get, in which to say what they have lost.
  int limit_seconds() const noexcept { return (patience_ms_.load() + 1999) / 1000; }

  SOTTO_DETAIL_COLD bool is_needed() noexcept {
    const int own_count = engine_.known_thread() ? 1 : 0;
    return is_on_.load() && engine_.thread_count() > own_count;
  }

  SOTTO_DETAIL_COLD int step() override {
    server_.store(thread_id());
    const unsigned requests = requests_.load();
    if (const int number = signal_.load()) {
      const abort_deadline timer(static_cast<unsigned>(limit_seconds()) + 1, number);
      write_held(true);
      die_by(number);
    }
    if (requests != served_requests_.load()) {
      write_held(is_ending_.load());
      served_requests_.store(requests);
    }
    if (is_exiting_.load()) return done;
    if (is_needed()) {
      event_.wait(deadline::idle_ms, deadline::poll_ms);
      return 0;
    }
    // The last threads may have left records behind. One that attaches from here on wakes this one
    // again, and a signal that has just come is still served.
    if (is_on_.load()) write_held(false);
    served_process_.store(0);
    if (is_needed()) served_process_.store(process_id());
    return served_process_.load() != 0 || signal_.load() != 0 ? 0 : done;
  }

  static inline constinit std::atomic<stop_handler*> installed_{nullptr};

  engine& engine_;
  const ending_hooks& hooks_;
  signal_event event_;
  std::atomic<bool> is_on_{false};
  bool handles_signals_ = false;         // only configure() touches it
  std::atomic<bool> is_ending_{false};   // by quick_exit
  std::atomic<bool> is_exiting_{false};  // by exit, which does the work itself
  std::atomic<int> patience_ms_{0};
  std::atomic<std::uint32_t> served_process_{0};  // the one in which the thread runs, or 0
  std::atomic<std::uint32_t> server_{0};          // that thread's id
  std::atomic<unsigned> requests_{0};             // counts the calls for its work
  std::atomic<unsigned> served_requests_{0};
  std::atomic<int> signal_{0};  // by which the process is to end
  std::atomic<std::int64_t> deadline_{INT64_MAX};
  worker thread_{"sotto-stop", *this};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
