// The records by which a crash is reported.
#pragma once

#include <atomic>
#include <span>

#include "../engine/engine.hpp"
#include "../platform/current_exception.hpp"
#include "../platform/demangle.hpp"
#include "backtrace.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A report shows this many of the recorder's records.
inline constexpr std::size_t reported_history = 100;

// Each public function writes one part, and they are called in the order in which they stand. Any
// may fault or hang and be abandoned. Only the thread that has crashed uses it, under the delivery
// lock.
class SOTTO_DETAIL_LOCAL crash_report {
 public:
  SOTTO_DETAIL_COLD crash_report(engine& source, symbolizer& symbols)
      : engine_(source), symbols_(symbols) {}

  // These two need no heap.

  // The signal goes out before the stack is walked, which may fault if the stack is what broke.
  SOTTO_DETAIL_COLD void write_signal(dispatcher& outputs, const crash_signal& signal,
                                      std::size_t frame_limit) {
    const thread_state* const self = engine_.known_thread();
    thread_ = self ? self->label : thread_label(process_id(), thread_id(), {});
    outputs_ = &outputs;
    frame_limit_ = frame_limit;
    begin("Crashed: ");
    add(signal.name());
    if (signal.has_address()) add(" at address ", signal.address());
    send();
    outputs_work_.store(true);

    signal.with_interrupted_state([&](const void* instruction) {
      first_frame_ = instruction;
      capture_stack({frame_room_, frame_limit + own_frame_allowance});
    });
  }

  // Writes as many frames as the walk had stored when it ended or faulted.
  SOTTO_DETAIL_COLD void write_frames() {
    std::size_t stored = 0;
    while (stored < frame_room && frame_room_[stored]) ++stored;
    frames_ = frames_from({frame_room_, stored}, first_frame_);
    frames_ = frames_.first((std::min)(frames_.size(), frame_limit_));
    if (frames_.empty()) return;
    begin("Frames:");
    for (const void* frame : frames_) add(" ", frame);
    send();
    write_modules();
  }

  // The rest allocate and lock, and so rely on the handler's deadline.

  // std::terminate calls abort while the exception that caused it counts as being handled.
  SOTTO_DETAIL_COLD void write_exception() {
    const char* const type = current_exception_type();
    if (!type) return;
    begin("Exception: ");
    add(demangle(type));
    if (const char* const what = current_exception_text()) {
      add(": ");
      add(what);
    }
    send();
  }

  SOTTO_DETAIL_COLD void write_symbols() {
    if (frames_.empty()) return;
    begin("Backtrace:\n");
    add(symbols_.describe(frames_, frame_limit_, true));
    send();
  }

  SOTTO_DETAIL_COLD void write_history() {
    const recorder* const history = outputs_work_ ? engine_.recording_for_crash() : nullptr;
    if (!history) return;
    write_section("Open spans:\n", open_spans_text(*history));
    write_section("Recent history:\n", history_text(*history, reported_history));
  }

 private:
  SOTTO_DETAIL_COLD void write_section(std::string_view title, std::string_view lines) {
    if (lines.empty()) return;
    begin(title);
    add(lines);
    send();
  }

  // Starts a record, in place of any that an abandoned part has left.
  SOTTO_DETAIL_COLD void begin(std::string_view text) {
    items_.truncate(0);
    add(text);
  }

  SOTTO_DETAIL_COLD void add(std::string_view text) {
    append_item(items_, item_role::operand, text);
  }
  SOTTO_DETAIL_COLD void add(std::string_view text, const void* pointer) {
    add(text);
    append_item(items_, item_role::operand, address{reinterpret_cast<std::uintptr_t>(pointer)});
  }

  SOTTO_DETAIL_COLD void send() {
    append_text(items_, engine_.process_fields());
    outputs_->write({{origin_, thread_, wall_time(), items_.view()}, notice_route, false});
    outputs_->flush();
    items_.truncate(0);
  }

  // Raw frames can be looked up only with the addresses at which their modules were loaded.
  SOTTO_DETAIL_COLD void write_modules() {
    constexpr std::size_t limit = 16;
    const void* bases[limit]{};
    std::size_t count = 0;
    for (const void* frame : frames_) {
      const code_module holder = module_holding(frame);
      bool is_new = holder.base != nullptr;
      for (const void* base : bases) is_new = is_new && base != holder.base;
      if (!is_new) continue;
      if (count == limit || items_.room() < holder.path.size() + 64 + field_room) break;
      add(count == 0 ? "Modules: " : " ");
      bases[count++] = holder.base;
      add(holder.path);
      add("@", holder.base);
    }
    if (!items_.empty()) send();
  }

  static constexpr std::size_t frame_room = backtrace_frame_limit + own_frame_allowance;
  static constexpr std::size_t field_room = 8 * process_fields_limit;  // as items, of two lists

  engine& engine_;
  symbolizer& symbols_;
  std::size_t frame_limit_ = 0;
  dispatcher* outputs_ = nullptr;
  std::atomic<bool> outputs_work_{false};
  thread_label thread_;
  prepared_site origin_{site{.severity = level::fatal, .file = "sotto"}};
  const void* frame_room_[frame_room]{};
  const void* first_frame_ = nullptr;
  std::span<const void*> frames_;
  buffer items_{20 * frame_room + field_room};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
