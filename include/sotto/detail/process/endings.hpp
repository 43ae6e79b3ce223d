// Which of the ways for a process to end sotto steps into, by the settings in force.
#pragma once

#include "crash_handler.hpp"
#include "stop_handler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// While the engine holds records, the signals that would end the process, and quick_exit, first
// write them. The configuration's lock guards configure() and refresh().
class SOTTO_DETAIL_LOCAL endings {
 public:
  // It has no effect outside the engine, since threads that race to start sotto each make a state,
  // and all but one are thrown away.
  SOTTO_DETAIL_COLD endings(engine& target, symbolizer& symbols)
      : engine_(target), crashes_(target, symbols, hooks_) {
    target.call_when_a_thread_attaches([]() noexcept { instance_->stops_.ensure_thread(); });
  }

  ending_hooks& hooks() noexcept { return hooks_; }
  crash_handler& crashes() noexcept { return crashes_; }
  stop_handler& stops() noexcept { return stops_; }

  // Call it once, when this has become part of the process's state.
  void adopt() noexcept { instance_ = this; }

  SOTTO_DETAIL_COLD void configure(const setting_values& now) {
    is_always_on_ = now.flush_on_term.is_set && now.flush_on_term.value;
    is_off_ = now.flush_on_term.is_set && !now.flush_on_term.value;
    reports_crashes_ = now.crash_handler.value;
    frames_ = static_cast<std::size_t>(now.backtrace_frames.value);
    patience_ms_ = now.exit_timeout.is_set ? exit_timeout_ms(now) : deadline::stop_ms;
    refresh();
  }

  // Call it whenever engine::holds_records() may have changed.
  SOTTO_DETAIL_COLD void refresh() {
    const bool guards_records = !is_off_ && engine_.holds_records();
    const signal_reach reach = reports_crashes_ ? signal_reach::all
                               : guards_records ? signal_reach::unhandled
                                                : signal_reach::none;
    const bool needs_stacks = crashes_.configure(reach, frames_);
    const bool is_on = guards_records || is_always_on_;
    stops_.configure(is_on, is_always_on_ || (is_on && !ignores_unhandled_signals()), patience_ms_);
    engine_.give_signal_stacks(needs_stacks);
    if (is_on && !std::exchange(has_quick_exit_hook_, true))
      call_at_quick_exit([] { instance_->stops_.write_all_at_quick_exit(); });
  }

  // Writes all that is held, as exit begins.
  SOTTO_DETAIL_COLD void write_all_for_good() {
    stops_.hold_exit();
    engine_.write_all_for_good(engine_.exit_patience());
    hooks_.call();
    stops_.stop_thread();
  }

 private:
  static inline constinit endings* instance_ = nullptr;

  engine& engine_;
  ending_hooks hooks_;
  crash_handler crashes_;
  stop_handler stops_{engine_, hooks_};
  bool has_quick_exit_hook_ = false;  // one cannot be taken back

  // From the settings.
  bool is_always_on_ = false;
  bool is_off_ = false;
  bool reports_crashes_ = false;
  std::size_t frames_ = 0;
  int patience_ms_ = 0;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
