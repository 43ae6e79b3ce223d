// Builds the record of a traced call, which begins with the arguments and ends with the outcome.
#pragma once

#include <fmt/format.h>

#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "handle_names.hpp"
#include "statement.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// The ticket of a call trace. A trace never stops the program, so AT(level::fatal) counts as an
// error.
struct trace_ticket {
  const call_site* call;

  static constexpr level quietest = level::error;
  static encoded_items fields() noexcept { return {}; }
};

// A call that has begun. One call_trace owns it, so it has no lock. It holds a copy of the draft's
// items and not the draft, since calls may begin on one thread and end on another, and drafts that
// went with them would pile up in the pool of the second. It holds the route and not the call
// site, which is freed if its plugin is loaded anew.
struct pending_call {
  route destination;
  site_id site;
  std::string items;  // the scopes in force when the call began, then "name(arguments) -> "
  int exceptions_in_flight = std::uncaught_exceptions();
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
};

inline void add_quoted(draft& record, std::string_view text, char quote) {
  std::string quoted(1, quote);
  for (const char c : text) {
    if (c == quote || c == '\\') quoted += '\\';
    quoted += c;
  }
  record.extend_text(quoted += quote);
}

SOTTO_DETAIL_LOCAL inline void add_handle(draft& record, std::uintptr_t handle) {
  if (handle == 0) return record.extend_text("nullptr");
  const std::string name = handle_name(handle);
  add_formatted_values(record, item_role::operand, name.empty() ? "{:#x}" : "{:#x} <{}>", handle,
                       name);
}

template <class T>
concept byte_array = requires(const T& value) {
  std::size(value);
  requires one_of < std::remove_pointer_t<decltype(std::data(value))>, std::byte,
  unsigned char, char > ;
};

// Writes a value so that its type shows: 1, 1.0, '1', "1", 0x1, <1 bytes>.
template <class T>
void add_typed(draft& record, const T& value) {
  if constexpr (std::is_volatile_v<T> && std::is_scalar_v<T>) {
    const std::remove_cv_t<T> copy = value;
    add_typed(record, copy);
  } else if constexpr (described<T>) {
    add_value(record, item_role::operand, value);
  } else if constexpr (one_of<T, const char*>) {
    value ? add_quoted(record, value, '"') : add_handle(record, 0);
  } else if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
    add_handle(record, reinterpret_cast<std::uintptr_t>(value));
  } else if constexpr (smart_pointer<T>) {
    add_handle(record, reinterpret_cast<std::uintptr_t>(value.get()));
  } else if constexpr (char_array<T>) {
    add_quoted(record, encodable(hold(value)), '"');
  } else if constexpr (one_of<T, std::string, std::string_view>) {
    add_quoted(record, value, '"');
  } else if constexpr (shape_of<T>() == shape::converted ||
                       (converts_to<T, std::string_view> && shape_of<T>() != shape::streamed)) {
    run_user_code([&] { add_quoted(record, detail::converted_text(value), '"'); },
                  [&](const char* what) { add_failure_note(record, what); });
  } else if constexpr (shape_of<T>() == shape::wide_text) {
    const std::size_t start = record.items().size();
    add_value(record, item_role::operand, value);
    add_quoted(record, take_text(record, start), '"');
  } else if constexpr (one_of<T, char>) {
    add_quoted(record, {&value, 1}, '\'');
  } else if constexpr (byte_array<T>) {
    add_formatted_values(record, item_role::operand, "<{} bytes>", std::size(value));
  } else if constexpr (std::is_floating_point_v<T>) {
    const std::size_t start = record.items().size() + text_item_overhead;
    add_formatted_values(record, item_role::operand, "{}", value);
    if (record.items().find_first_not_of("-0123456789", start) == std::string_view::npos)
      record.extend_text(".0");
  } else {
    add_unfollowed(record, item_role::operand, value);
  }
}

template <class... Values>
void add_typed_list(draft& record, const Values&... values) {
  [[maybe_unused]] const char* separator = "";
  ((record.extend_text(std::exchange(separator, ", ")), add_typed(record, values)), ...);
}

// Puts errno back, since the caller of a C API reads it after the trace has ended.
struct errno_restorer {
  int saved = errno;
  ~errno_restorer() { errno = saved; }
};

// Prints the name and the arguments now, since the call may change them. The caller owns the
// result.
template <class... Arguments>
SOTTO_DETAIL_OUTLINE pending_call* begin_call(const call_site& call, encoded_items fields,
                                              text_or_null name, const Arguments&... arguments) {
  const errno_restorer restorer;
  const draft_holder holder{open_with_arguments(call, {}, fields)};
  draft* const record = holder.record;
  record->extend_text(name.view);
  record->extend_text("(");
  add_typed_list(*record, arguments...);
  record->extend_text(") -> ");
  return new pending_call{record->destination, record->site, std::string(record->items())};
}

// Returns a draft of this thread's that holds the call so far, and the time that it has taken.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE draft* resume_draft(const pending_call& pending) noexcept {
  const auto taken = std::chrono::steady_clock::now() - pending.start;
  draft& record = this_producer().take_draft(nullptr, pending.site, pending.destination);
  item_reader items(pending.items);
  for (item each{}; items.read(each);)
    each.visit([&](auto value) { record.add(each.role, value); });
  add_field(record, "us", std::chrono::duration<double, std::micro>(taken).count());
  return &record;
}

// Logs the call and frees it. The outcome is given in `words`, or else is the results.
template <class... Results>
SOTTO_DETAIL_OUTLINE void end_call(pending_call* call, std::string_view words,
                                   const Results&... results) {
  const errno_restorer restorer;
  const std::unique_ptr<pending_call> owned(call);
  statement ending(resume_draft(*owned));
  ending.record()->extend_text(words.empty() && sizeof...(results) == 0 ? "void" : words);
  add_typed_list(*ending.record(), results...);
}

// The deleter of a call_trace, which logs a call that got no reply.
struct abandon_call {
  SOTTO_DETAIL_COLD void operator()(pending_call* call) const noexcept {
    end_call(call,
             std::uncaught_exceptions() > call->exceptions_in_flight ? "exception" : "no reply");
  }
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
