// The functions that port/ declares for the back end to define.
#pragma once

#include "../port/link.hpp"

SOTTO_DETAIL_IGNORE_FALSE_WARNINGS
#include <fmt/format.h>  // g++ 16 guesses wrongly about fmt 12 writing a double to a pointer

#include "../platform/callers.hpp"
#include "process.hpp"
#include "value_texts.hpp"
SOTTO_DETAIL_RESTORE_WARNINGS

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

SOTTO_DETAIL_BACK_END_BODY const back_end& find_back_end() noexcept {
  const host_guard guard;
  const auto& found = process::find_or_create();
  use_zone(found.zone);
  found.start();
  return found;
}

SOTTO_DETAIL_BACK_END_BODY void make_room_for_failure(const site& origin, std::string_view lead,
                                                      std::string_view condition,
                                                      void (*before_abort)()) noexcept {
  const host_guard guard;
  if (const process::entrance* const found = process::find()) found->reserve->release_if_needed();
  if (!failure_reserve::can_allocate())
    abort_with_last_words(origin, lead, condition, before_abort);
}

SOTTO_DETAIL_BACK_END_BODY draft* start_draft(producer& self, const call_site* call, site_id id,
                                              const site* origin, route destination) {
  draft& record = self.take_draft(call, id, destination);
  if (origin) record.add_site(*origin);
  if (!self.scopes.version) return &record;
  // Not given back to `self`, since a formatter may have moved to another thread.
  struct holder {
    draft* held;
    ~holder() {
      if (held) free_draft(held);
    }
  } started{&record};
  const auto add_scopes = [&] { static_cast<thread_state&>(self).open_scopes.add_to(record); };
  // An exception that is on its way stands in for that of a check which fails here.
  std::uncaught_exceptions() == 0 ? add_scopes() : contain(add_scopes, [](const char*) {});
  return std::exchange(started.held, nullptr);
}

SOTTO_DETAIL_BACK_END_BODY void open_scope(producer& self, scope& added) noexcept {
  if (!self.is_stand_in) static_cast<thread_state&>(self).open_scopes.open(added);
}

SOTTO_DETAIL_BACK_END_BODY void close_scope(producer& self, scope& ended) noexcept {
  if (!self.is_stand_in) static_cast<thread_state&>(self).open_scopes.close(ended);
}

SOTTO_DETAIL_BACK_END_BODY scope_list* make_task(std::string_view first_items) {
  return new scope_list(first_items);
}

SOTTO_DETAIL_BACK_END_BODY scope_list* hold_current_task(producer& self) noexcept {
  if (self.is_stand_in) return nullptr;
  return static_cast<thread_state&>(self).open_scopes.task_in_force().release();
}

SOTTO_DETAIL_BACK_END_BODY void hold_task(scope_list& task) noexcept { task.hold(); }
SOTTO_DETAIL_BACK_END_BODY void release_task(scope_list& task) noexcept { task.release(); }

SOTTO_DETAIL_BACK_END_BODY std::atomic<const void*>* find_formatter_entry(
    producer& self, const void* frame) noexcept {
  for (std::atomic<const void*>& entry : self.formatter_frames) {
    const void* const known = entry.load(std::memory_order_relaxed);
    if (!known || known == frame) return &entry;
  }
  for (std::atomic<const void*>& entry : self.formatter_frames) {
    if (!may_be_called_from(entry.load(std::memory_order_relaxed), frame)) return &entry;
  }
  return nullptr;
}

SOTTO_DETAIL_BACK_END_BODY bool failed_on_this_stack(const producer& self) noexcept {
  return static_cast<const thread_state&>(self).failed_stack == stack_identity();
}

SOTTO_DETAIL_BACK_END_BODY void free_draft(draft* record) noexcept {
  delete record->stream;
  delete record;
}

SOTTO_DETAIL_BACK_END_BODY std::ostream& reset_stream(draft& record) {
  static_cast<draft_stream*>(record.stream)->reset_for_use();
  return *record.stream;
}

SOTTO_DETAIL_BACK_END_BODY void extend_formatted(draft& record, fmt::string_view format,
                                                 fmt::format_args arguments) {
  struct pending {
    draft& record;
    fmt::memory_buffer text;
    ~pending() { record.extend_text({text.data(), text.size()}); }
  } result{record, fmt::memory_buffer()};
  fmt::vformat_to(fmt::appender(result.text), format, arguments);
}

SOTTO_DETAIL_BACK_END_BODY std::string message_of(const draft& record) {
  const buffer safe = redacted(record.items());
  item_reader items(safe.view());
  if (record.site == self_described) read_site(items);
  buffer text;
  append_message(text, format_plan(), items.rest());
  return concat({text.view()});
}

SOTTO_DETAIL_BACK_END_BODY fatal_error report_failure(producer& self, draft& record,
                                                      std::optional<int> error, const void* caller,
                                                      bool unwinding,
                                                      void (*after_message)(const failure&)) {
  ++self.failures;
  record.must_stop = false;
  std::string message = message_of(record);
  if (record.lead_size != 0 && message.size() > record.lead_size)
    message.insert(record.lead_size, 1, ' ');
  if (error) message += errno_suffix(*error);
  std::string trace =
      the_controls().fail(self, {record, message, caller, unwinding, after_message});
  item_reader items(record.items());
  const site origin = read_site(items).value_or(site{});
  return {message, std::string(origin.file), origin.line, std::move(trace)};
}

SOTTO_DETAIL_BACK_END_BODY std::string errno_suffix(int error) {
  const host_guard guard;
  return concat({": ", error_text(error), " [", error, "]"});
}

SOTTO_DETAIL_BACK_END_BODY void print_warning(std::string_view message) noexcept {
  const host_guard guard;
  warn(message);
}

SOTTO_DETAIL_BACK_END_BODY void notice_named_verbose(const char* file, int line) noexcept {
  static constinit std::atomic<bool> noticed{false};
  if (noticed.load(std::memory_order_relaxed) || noticed.exchange(true)) return;
  const host_guard guard;
  warn({base_name(file), ":", line,
        ": V(n) takes a verbose level, and reads info, warning, error and fatal as V(0); "
        "write AT(severity) for those"});
}

SOTTO_DETAIL_BACK_END_BODY std::int64_t steady_nanoseconds() noexcept { return steady_time(); }

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
