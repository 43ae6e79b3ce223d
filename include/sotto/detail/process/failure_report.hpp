// What a FATAL or a failed check writes, and how it ends.
#pragma once

#include <string>

#include "../../fatal_error.hpp"
#include "../base/sanitizer.hpp"
#include "../platform/callers.hpp"
#include "configuration.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// The report of one failure. Only the thread that has failed uses it, so it has no lock.
class SOTTO_DETAIL_LOCAL failure_report {
 public:
  SOTTO_DETAIL_COLD failure_report(engine& target, thread_state& self, const failure& failed,
                                   const fatal_policy& policy)
      : engine_(target), self_(self), failed_(failed), policy_(policy) {
    item_reader description(failed.record.items());
    origin_ = read_site(description).value_or(site{});
    destination_ = target.route_of(origin_);
  }

  // The failure's site, contexts and fields, with the message in place of its operands.
  SOTTO_DETAIL_COLD void write_message() const {
    buffer items;
    item_reader source(failed_.record.items());
    std::string_view rest = source.rest();
    for (item next{}; source.read(next); rest = source.rest()) {
      if (next.role != item_role::operand)
        append_text(items, rest.substr(0, rest.size() - source.rest().size()));
    }
    add_text(items, failed_.message);
    engine_.submit(self_, destination_ & to_recorder, self_described, items.view());
    write(destination_, items);
  }

  SOTTO_DETAIL_COLD void write_section(std::string_view title, std::string_view text) const {
    write_section(destination_, title, text);
  }

  // Each exclusive sink that has the failure gets a history of its own, with the records that it
  // claims. The other outputs get one without any claimed record.
  SOTTO_DETAIL_COLD void write_history() const {
    const host_guard guard;
    const recording_handle source = engine_.recording();
    if (!source) return;
    const auto write_for = [&](route outputs, route reader) {
      write_section(outputs, "Open spans:\n", open_spans_text(*source, reader));
      write_section(outputs, "Recent history:\n", history_text(*source, reported_history, reader));
    };
    const route exclusive = destination_ & source->claims().sinks();
    write_for(destination_ & ~exclusive, 0);
    for (route rest = exclusive; rest != 0; rest &= rest - 1) {
      const route sink = rest & (0 - rest);
      write_for((destination_ & ~every_bit) | sink, sink);
    }
  }

  // Returns whether the handler threw an exception that could not be let through.
  SOTTO_DETAIL_COLD bool call_handler(const std::string& trace) const {
    const void* const outer = self_.fatal_handler_frame.load();
    if (!policy_.handler || (outer && may_be_called_from(outer, known_caller()))) return false;
    struct handling {
      std::atomic<const void*>& entry;
      const void* frame;
      ~handling() { entry.compare_exchange_strong(frame, nullptr); }
    } scope{self_.fatal_handler_frame, __builtin_frame_address(0)};
    scope.entry.store(scope.frame);
    const fatal_error error(concat({failed_.message}), concat({origin_.file}), origin_.line, trace);
    const auto call = [&] { policy_.handler->call(error); };
    bool threw = false;
    failed_.unwinding ? contain(call, [&threw](const char*) { threw = true; }) : call();
    return threw;
  }

  // Writes what a handler, a sink or another thread has logged since.
  void flush() const { engine_.records().write_failure(self_, 0, {}, is_last()); }

 private:
  // A place in the frame of the statement's own code, unless ASan has moved that off the stack.
  SOTTO_DETAIL_FRAMELESS const void* known_caller() const noexcept {
    return SOTTO_DETAIL_MOVES_LOCALS ? __builtin_frame_address(0)
                                     : static_cast<const void*>(&failed_);
  }

  SOTTO_DETAIL_COLD static void add_text(buffer& items, std::string_view text) {
    append_item(items, item_role::operand, text);
  }

  bool is_last() const noexcept { return !policy_.throws && !policy_.handler; }

  SOTTO_DETAIL_COLD void write_section(route destination, std::string_view title,
                                       std::string_view text) const {
    if (text.empty()) return;
    if (engine_.outputs().report_through_owner(destination, title, text)) return flush();
    buffer items;
    append_site(items, origin_);
    add_text(items, title);
    add_text(items, text);
    write(destination, items);
  }

  SOTTO_DETAIL_COLD void write(route destination, const buffer& items) const {
    const busy_mark busy(self_);
    buffer edited;
    const bool edits = self_.editor.is_active();
    if (edits) self_.editor.edit(edited, items.view());
    engine_.records().write_failure(self_, destination, (edits ? edited : items).view(), is_last());
  }

  engine& engine_;
  thread_state& self_;
  const failure& failed_;
  const fatal_policy& policy_;
  site origin_;
  route destination_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
