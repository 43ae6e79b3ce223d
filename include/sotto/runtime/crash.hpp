// What the crash handler writes, from the safest part to the least safe.
#pragma once

#include <algorithm>
#include <array>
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
      // The deadline, or a fault in the report.
      if (first == thread) die_by(first_signal_);
      // Another thread is reporting, and has this long. It ends the process unless it is gone, as
      // in a forked child.
      for (unsigned waits = 0; waits < 4 * deadline_seconds; ++waits) sleep_ms(1000);
      die_by(signal.number);
    }
    first_signal_ = signal.number;
    const auto under_deadline = [&signal](auto step) {
      const crash_deadline deadline(signal.number, deadline_seconds);
      contain(step, [](const char*) {});
    };
    if (!signal.is_abort() || !abort_expected_.load()) {
      std::span<const void*> frames;
      under_deadline([&] { frames = report_plainly(signal, self, frame_limit); });
      under_deadline([&] { report_in_full(frames, frame_limit, history); });
    }
    under_deadline([&] { signals_.call_previous(signal); });
    die_by(signal.number);
  }

 private:
  static constexpr unsigned deadline_seconds = 3;

  using text = std::string_view;
  static address address_of(const void* pointer) noexcept {
    return {reinterpret_cast<std::uintptr_t>(pointer)};
  }

  void add(auto... parts) { (append_item(items_, item_role::operand, parts), ...); }

  void send() {
    outputs_->deliver({origin_, thread_, wall_time(), items_.view()});
    outputs_->flush();
    items_.truncate(0);
  }

  // Needs no heap. Returns the frames.
  std::span<const void*> report_plainly(const crash_signal& signal, thread_state* self,
                                        std::size_t frame_limit) {
    thread_ = self ? self->label : thread_label(process_id(), thread_id(), {});
    outputs_ = &pipeline_.drain_for_crash(self);

    // The signal goes out before the stack is walked, which may fault if the stack is what broke.
    add(text("Crashed: "), signal.name());
    if (signal.has_address()) add(text(" at address "), address_of(signal.address()));
    send();

    std::span<const void*> frames = std::span(frames_).first(frame_limit + own_frame_allowance);
    signal.with_interrupted_state(
        [&frames](const void* first) { frames = frames_from(capture_stack(frames), first); });
    frames = frames.first((std::min)(frames.size(), frame_limit));
    if (frames.empty()) return frames;
    add(text("Frames:"));
    for (const void* frame : frames) add(' ', address_of(frame));
    send();
    report_modules(frames);
    return frames;
  }

  // Raw frames can be looked up only with the addresses at which their modules were loaded.
  void report_modules(std::span<const void*> frames) {
    std::array<const void*, 16> bases{};
    auto next = bases.begin();
    for (const void* frame : frames) {
      const code_module holder = module_holding(frame);
      if (!holder.base || std::find(bases.begin(), next, holder.base) != next) continue;
      if (next == bases.end() || items_.room() < holder.path.size() + 32) break;
      if (next == bases.begin()) add(text("Modules:"));
      *next++ = holder.base;
      add(' ', holder.path, '@', address_of(holder.base));
    }
    if (!items_.empty()) send();
  }

  // Allocates and locks, and so relies on the deadline.
  void report_in_full(std::span<const void*> frames, std::size_t frame_limit,
                      const recorder* history) {
    if (!frames.empty()) {
      add(text("Backtrace:\n"), text(symbols_.describe(frames, frame_limit, true)));
      send();
    }
    if (const std::string lines = history ? history_text(*history, reported_history) : "";
        !lines.empty()) {
      add(text("Recent history:\n"), text(lines));
      send();
    }
  }

  pipeline& pipeline_;
  symbolizer& symbols_;
  crash_signals signals_;
  std::atomic<bool> abort_expected_{false};
  std::atomic<std::uint32_t> crashed_thread_{0};
  int first_signal_ = 0;
  dispatcher* outputs_ = nullptr;
  thread_label thread_;

  prepared_site origin_{site{.severity = level::fatal, .file = "sotto"}};
  const void* frames_[backtrace_frame_limit + own_frame_allowance]{};
  buffer items_{16 * std::size(frames_)};
};

}  // namespace sotto::inline v1::detail
