// What the crash handler writes, from the safest part to the least safe.
#pragma once

#include <atomic>
#include <span>

#include "backtrace.hpp"
#include "environment.hpp"
#include "flight.hpp"
#include "pipeline.hpp"

namespace sotto::inline v1::detail {

// Of the recorder's records, a report shows this many.
inline constexpr std::size_t reported_history = 100;

class SOTTO_DETAIL_LOCAL crash_reporter {
 public:
  crash_reporter(pipeline& delivery, symbolizer& symbols)
      : pipeline_(delivery), symbols_(symbols) {}

  template <void (*Handle)(const crash_signal&)>
  void install() {
    capture_stack(frames_);  // the unwinder's first call loads and allocates
    signals_.install<Handle>();
  }
  void uninstall() noexcept { signals_.uninstall(); }

  // The abort that follows a failed check needs no second report.
  void expect_abort() noexcept { abort_expected_.store(true); }

  // `self` is null on a thread that has never logged.
  [[noreturn]] SOTTO_DETAIL_COLD void handle(const crash_signal& signal, thread_state* self,
                                             const recorder* history,
                                             std::size_t frame_limit) noexcept {
    const std::uint32_t thread = thread_id();
    if (std::uint32_t first = 0; !crashed_thread_.compare_exchange_strong(first, thread)) {
      // The deadline, or a fault in the report. Any other thread waits for the end.
      if (first == thread) die_by(first_signal_);
      for (;;) sleep_ms(1000);
    }
    first_signal_ = signal.number;
    unblock_signal(signal.number);
    if (!signal.is_abort() || !abort_expected_.load()) {
      const crash_deadline deadline(signal.number, deadline_seconds);
      contain([&] { report(signal, self, history, frame_limit); }, [](const char*) {});
    }
    const crash_deadline deadline(signal.number, deadline_seconds);
    signals_.call_previous(signal);
    die_by(signal.number);
  }

 private:
  static constexpr unsigned deadline_seconds = 3;

  void report(const crash_signal& signal, thread_state* self, const recorder* history,
              std::size_t frame_limit) {
    const thread_label thread = self ? self->label : thread_label(process_id(), thread_id(), {});
    dispatcher& outputs = pipeline_.drain_for_crash(self);
    const auto send = [&] {
      outputs.deliver({origin_, thread, wall_time(), items_.view()});
      outputs.flush();
      items_.truncate(0);
    };
    const auto add = [this](auto... parts) {
      (append_item(items_, item_role::operand, parts), ...);
    };
    using text = std::string_view;

    // The signal goes out before the stack is walked, which may fault if the stack is what broke.
    add(text("Crashed: "), signal.name());
    if (signal.has_address())
      add(text(" at address "), address{reinterpret_cast<std::uintptr_t>(signal.address())});
    send();

    auto frames =
        frames_from(capture_stack(std::span(frames_).first(frame_limit + own_frame_allowance)),
                    signal.instruction());
    frames = frames.first((std::min)(frames.size(), frame_limit));
    if (!frames.empty()) {
      add(text("Frames:"));
      for (const void* frame : frames) add(' ', address{reinterpret_cast<std::uintptr_t>(frame)});
      send();

      // From here on it allocates and locks, and relies on the deadline.
      add(text("Backtrace:\n"), text(symbols_.describe(frames, frame_limit, true)));
      send();
    }
    if (history) {
      add(text("Recent history:\n"), text(history_text(*history, reported_history)));
      send();
    }
  }

  pipeline& pipeline_;
  symbolizer& symbols_;
  crash_signals signals_;
  std::atomic<bool> abort_expected_{false};
  std::atomic<std::uint32_t> crashed_thread_{0};
  int first_signal_ = 0;

  prepared_site origin_{site{.severity = level::fatal, .file = "sotto"}};
  const void* frames_[backtrace_frame_limit + own_frame_allowance]{};
  buffer items_{16 * std::size(frames_)};
};

}  // namespace sotto::inline v1::detail
