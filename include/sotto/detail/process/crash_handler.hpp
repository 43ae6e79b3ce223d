// What happens between a crash signal and the end of the process: first what is held is written,
// and then, if it is asked for, a report. The steps go from the safest to the least safe.
#pragma once

#include <atomic>
#include <optional>

#include "crash_report.hpp"
#include "ending_hooks.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// It has no lock. The first thread to crash does all the work, and any other waits for the end.
class SOTTO_DETAIL_LOCAL crash_handler {
 public:
  SOTTO_DETAIL_COLD crash_handler(engine& source, symbolizer& symbols, const ending_hooks& hooks)
      : engine_(source), hooks_(hooks), report_(source, symbols) {}

  // It reports only where its reach is all the signals. Returns whether threads need a stack for it
  // to run on. Calls must not overlap.
  SOTTO_DETAIL_COLD bool configure(signal_reach reach, std::size_t frames) {
    frame_limit_.store(frames, std::memory_order_relaxed);
    const bool reports = reach == signal_reach::all;
    const void* unused[2];
    if (reports) capture_stack(unused);  // the unwinder's first call loads and allocates
    reports_.store(reports);
    process_.store(process_id());
    installed_.store(this);
    signals_.install<on_signal>(reach);
    return reports || signals_.is_installed(SIGSEGV);
  }

  // The most frames in any backtrace.
  std::size_t frame_limit() const noexcept { return frame_limit_.load(std::memory_order_relaxed); }

  // The abort that follows a failed check needs no second report.
  void expect_abort() noexcept { abort_expected_.store(true); }

 private:
  enum : int {
    drain_step,
    second_drain_step,  // only if the first has failed
    signal_step,
    frames_step,
    relays_step,
    hooks_step,
    exception_step,
    symbols_step,
    history_step,
    chaining_step,
    steps
  };

  static void on_signal(const crash_signal& signal) { installed_.load()->handle(signal); }

  // A step that faults or meets its deadline is abandoned: that signal comes here too, and goes on
  // with the next step.
  SOTTO_DETAIL_COLD void handle(const crash_signal& signal) noexcept {
    if (signals_.would_be_ignored(signal)) return;
    if (process_.load() != process_id()) {  // a child of vfork, which shares its parent's memory
      signals_.call_previous(signal);
      die_by(signal.number);
    }
    rank_check::stop_checking();
    std::uint32_t first = 0;
    const bool is_first = crashed_thread_.compare_exchange_strong(first, thread_id());
    if (is_first) {
      signal_ = signal;
      if (signal.is_abort() && abort_expected_.load()) next_step_.store(chaining_step);
    } else if (first != thread_id()) {
      await_the_end(signal.number);
    } else if (signals_.is_installed(signal.number) && signal.is_from_timer() && is_draining()) {
      return start_timer();
    }
    for (int step = 0; (step = next_step_.fetch_add(1)) < steps;) {
      start_timer();
      contain([&] { take_step(step); }, [](const char*) {});
    }
    // The last timer stays set, in case a fault does not happen again.
    if (!is_first || !signals_.die_on_return(signal)) die_by(signal_.number);
  }

  // The thread that crashed first ends the process, unless it is gone, as in a forked child.
  [[noreturn]] SOTTO_DETAIL_COLD void await_the_end(int number) noexcept {
    stall_timer timer;
    while (!timer.has_stalled(engine_.records().progress(), deadline::crash_step_ms * (steps + 1)))
      sleep_ms(deadline::poll_ms);
    die_by(number);
  }

  // Whether the outputs have taken records since the timer was set. A long queue is worth the wait.
  bool is_draining() noexcept {
    return next_step_.load() <= second_drain_step + 1 && engine_.records().progress() != progress_;
  }

  SOTTO_DETAIL_COLD void start_timer() noexcept {
    progress_ = engine_.records().progress();
    timer_.emplace(deadline::crash_step_ms / 1000, signal_.number);
  }

  SOTTO_DETAIL_COLD void take_step(int step) {
    if (step <= second_drain_step && !outputs_) outputs_ = &engine_.records().drain_for_crash();
    if (step == relays_step && engine_.records().relays().has_work())
      engine_.records().relays().run_in_crash();
    if (step == hooks_step) hooks_.call();
    if (step == chaining_step) signals_.call_previous(signal_);
    if (!reports_.load() || !outputs_) return;
    if (step == signal_step) report_.write_signal(*outputs_, signal_, frame_limit());
    if (step == frames_step) report_.write_frames();
    if (step == exception_step && signal_.is_abort()) report_.write_exception();
    if (step == symbols_step) report_.write_symbols();
    if (step == history_step) report_.write_history();
  }

  static inline constinit std::atomic<crash_handler*> installed_{nullptr};

  engine& engine_;
  const ending_hooks& hooks_;
  crash_signals signals_;
  std::atomic<std::uint32_t> process_{0};
  std::atomic<bool> reports_{false};
  std::atomic<std::size_t> frame_limit_{0};
  std::atomic<bool> abort_expected_{false};
  std::atomic<std::uint32_t> crashed_thread_{0};

  // Only the thread that crashed first touches the rest.
  crash_signal signal_;
  std::atomic<int> next_step_{drain_step};
  std::optional<abort_deadline> timer_;  // not a local, since a step may never return
  std::uint64_t progress_ = 0;
  dispatcher* outputs_ = nullptr;  // null until the drain has worked
  crash_report report_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
