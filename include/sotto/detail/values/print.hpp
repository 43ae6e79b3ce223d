// Runs the user's formatters and operator<< on the calling thread, for values that cannot be
// deferred, and keeps what they throw from leaving the statement.
#pragma once

#include <exception>
#include <ostream>
#include <string_view>
#include <type_traits>

#include "../../fatal_error.hpp"
#include "../base/exceptions.hpp"
#include "../port/link.hpp"
#include "deferred.hpp"
#include "formatters.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Marks a stack frame as running the user's code, so that formatters which log can nest only so
// deep. That code may suspend a fiber, which may resume on another thread. So the thread is looked
// up only in functions that are not inlined, where no cached address can be stale. It needs no
// lock.
class user_code_frame {
 public:
  SOTTO_DETAIL_OUTLINE explicit user_code_frame(const void* frame) noexcept
      : thread_(this_producer()),
        entry_(thread_.formatter_frames),
        frame_(frame),
        earlier_failures_(thread_.failures) {
    if (entry_->load(std::memory_order_relaxed)) entry_ = find_formatter_entry(thread_, frame);
    if (entry_) entry_->store(frame, std::memory_order_relaxed);
  }
  user_code_frame(const user_code_frame&) = delete;
  user_code_frame& operator=(const user_code_frame&) = delete;
  SOTTO_DETAIL_INLINE ~user_code_frame() {
    if (entry_ && entry_->load(std::memory_order_relaxed) == frame_)
      entry_->store(nullptr, std::memory_order_relaxed);
  }

  bool is_too_deep() const noexcept { return !entry_; }

  // Whether a check has failed in the user's code.
  SOTTO_DETAIL_COLD bool has_failed() const noexcept {
    const producer& now = this_producer();
    return (&now != &thread_ || now.failures != earlier_failures_) && failed_on_this_stack(now);
  }

 private:
  producer& thread_;
  std::atomic<const void*>* entry_;
  const void* frame_;
  unsigned earlier_failures_;
};

// Runs `work`, which calls the user's code. That code may throw, or log the very object that it is
// printing: then `on_failure` gets the exception's text, or null for nesting that is too deep, and
// the result is false. If a check fails in it, whatever the fatal handler throws goes through.
template <class Work, class OnFailure>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE bool run_user_code(const Work& work,
                                                          const OnFailure& on_failure) {
  const user_code_frame frame(__builtin_frame_address(0));
  if (SOTTO_DETAIL_UNLIKELY(frame.is_too_deep())) return on_failure(nullptr), false;
  bool succeeded = true;
  contain<fatal_error>(work, [&](const char* what) {
    if (frame.has_failed()) std::rethrow_exception(std::current_exception());
    succeeded = false;
    on_failure(what);
  });
  return succeeded;
}

// Extends the draft's text with why a value is missing. `what` is as run_user_code() gives it.
SOTTO_DETAIL_COLD void add_failure_note(draft& record, const char* what) noexcept {
  if (!what) return record.extend_text("[left out: nested too deeply]");
  for (const char* part : {"[exception: ", what, "]"}) record.extend_text(part);
}

// Runs `print`, which extends the draft's text with the help of the user's code.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE void run_printer(draft& record, const void* value,
                                                         void (*print)(draft&, const void*)) {
  run_user_code([&] { print(record, value); },
                [&](const char* what) { add_failure_note(record, what); });
}

// printable() adapts an argument so that fmt treats it as deferred formatting would. fmt by itself
// refuses a null C string, and reads past an array that has no terminator.
template <class T>
SOTTO_DETAIL_INLINE const T& printable(const T& value) noexcept {
  return value;
}
template <c_string T>
SOTTO_DETAIL_INLINE const char* printable(const T& value) noexcept {
  return value ? value : "(null)";
}
template <std::size_t Size>
SOTTO_DETAIL_INLINE const char* printable(const char (&value)[Size], std::string&& copy = {}) {
  return hold(value).size() < Size ? value : copy.assign(value, Size).c_str();
}

// Operands arrive as const references, which bind to bit-fields too. Some types, such as a view
// that filters, print only when they are not const: those get a copy, or failing that the object
// itself.
template <class T>
SOTTO_DETAIL_INLINE decltype(auto) as_mutable(const T& value) {
  if constexpr (std::is_copy_constructible_v<T> && requires(T & view) { view.base(); }) {
    return T(value);
  } else {
    return const_cast<T&>(value);
  }
}

template <class T>
concept formats_only_if_mutable =
    std::is_class_v<T> && !fmt::is_formattable<const T&>::value && fmt::is_formattable<T&>::value;

template <formats_only_if_mutable T>
SOTTO_DETAIL_INLINE decltype(auto) printable(const T& value) {
  return as_mutable(value);
}

// Recognises the result of fmt::arg. From fmt 11 on it loses its name if it is const, so it is
// copied.
template <class T>
concept named_argument = std::is_trivially_copy_constructible_v<T> &&
    std::is_reference_v<decltype(T::value)> && c_string<decltype(T::name)> && !has_any_formatter<T>;

template <named_argument T>
SOTTO_DETAIL_INLINE auto printable(const T& argument) noexcept {
  using value_type = std::remove_cvref_t<decltype(T::value)>;
  if constexpr (c_string<value_type>) {
    // The result refers to one of these two, so they must be of one type.
    static constexpr value_type null_text = const_cast<char*>("(null)");
    return fmt::arg(argument.name, argument.value ? argument.value : null_text);
  } else {
    return argument;
  }
}

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE void add_printed_text(draft& record, item_role role,
                                                              const void* value,
                                                              void (*print)(draft&, const void*)) {
  record.begin_text(role);
  run_printer(record, value, print);
  record.end_text();
}

// Applies a format at once, and adds its text as one item. It does not redact. Even making fmt's
// list of arguments may run the user's code: a conversion, a copy or a format_as.
template <class... Args>
SOTTO_DETAIL_INLINE void add_formatted_now(draft& record, item_role role, std::string_view format,
                                           const Args&... args) {
  const auto print = [&](draft& target) {
    [&](auto&&... values) {
      extend_formatted(target, {format.data(), format.size()}, fmt::make_format_args(values...));
    }(detail::printable(args)...);
  };
  add_printed_text(record, role, &print, [](draft& target, const void* function) {
    (*static_cast<decltype(&print)>(function))(target);
  });
}

template <class T>
concept streamable = requires(std::ostream& stream, T&& value) {
  stream << static_cast<T&&>(value);
};

// Returns the draft's stream, through which every later operand then goes. An operand that made it
// fail, as an empty streambuf does, must not silence the rest.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE std::ostream& operand_stream(draft& record) {
  if (!record.stream) the_port().make_stream(record);
  if (!record.streaming) reset_stream(record);
  record.streaming = true;
  if (!record.stream->good()) record.stream->clear();
  return *record.stream;
}

// A std::ostream that is given a null C string prints nothing, and goes bad. It then drops whatever
// follows, and sets its failbit too. This shows both in the text.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE void note_null_operand(draft& record) noexcept {
  if (!record.stream->bad()) return;
  record.extend_text("(null)");
  if ((record.stream->rdstate() & std::ios::failbit) != 0) record.extend_text(cut_text);
}

template <class T>
SOTTO_DETAIL_OUTLINE void add_streamed(draft& record, T&& value) {
  const auto forward = [&value](std::ostream& stream) { stream << static_cast<T&&>(value); };
  run_printer(record, &forward, [](draft& target, const void* print) {
    (*static_cast<decltype(&forward)>(print))(operand_stream(target));
    note_null_operand(target);
  });
}

namespace inserter_probe {

// This operator loses to a type's own operator<<, and wins over one that needs a conversion, as to
// an integer. So the type of the result shows whether the type has its own.
struct none {};
template <class T>
none operator<<(std::ostream&, const T&);

template <class T>
concept finds_none = requires(std::ostream& stream, T&& value) {
  requires std::is_same_v<decltype(stream << static_cast<T&&>(value)), none>;
};

}  // namespace inserter_probe

namespace conversion_probe {

// This operator loses to that of a type or of its base, and ties with one that takes another class
// to which the type converts.
struct anything {
  anything(const auto&);  // NOLINT(*-explicit-constructor)
};
void operator<<(std::ostream&, anything);

template <class T>
concept ties = !requires(std::ostream & stream, T& value) {
  stream << value;
};

}  // namespace conversion_probe

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
