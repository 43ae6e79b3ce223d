// The objects that a statement's format, `.with` fields and `<<` operands are applied to.
//
// They hold a pointer or a few values, and never have their address taken, so an optimiser keeps
// them in registers. The work is in functions that all call sites share.
#pragma once

#include <ostream>
#include <string_view>
#include <utility>

#include "../record/draft_stream.hpp"
#include "../values/text_or_null.hpp"
#include "arguments.hpp"
#include "failure.hpp"
#include "format.hpp"
#include "operand.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// std::ostream takes it only by a conversion, as it takes a plain enum or a pointer. So an
// operator<< that only the call site can see, if there is one, must have it.
//
// Not a concept: Clang 14 would look for its operators beside the function that it constrains.
template <class T>
inline constexpr bool streams_by_conversion =
    streamable<const T&>&& inserter_probe::finds_none<const T&>&& inserter_probe::finds_none<T&>&&
        inserter_probe::finds_none<T>;

template <class T>
concept converted_operand = !deferrable<T> && !described<T> && streams_by_conversion<T>;

template <class T>
concept printable_operand = deferrable<std::remove_reference_t<T>> ||
    described<std::remove_cvref_t<T>> ||
    (streamable<T> && !converted_operand<std::remove_cvref_t<T>>);

// Taken by value, as std::ostream takes them: a `static const` member needs no definition then.
template <class T>
concept copied_operand = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <class T>
concept value_operand = copied_operand<T> && printable_operand<T&>;

// Taken by const reference, which a packed member binds to and an array does not decay to.
template <class T>
concept pointer_operand = std::is_scalar_v<T> && !copied_operand<T> && printable_operand<const T&>;

template <class T>
concept object_operand = !std::is_scalar_v<std::remove_reference_t<T>> && printable_operand<T>;

// Brings the operators below into argument-dependent lookup. In `detail` they would hide the global
// ones.
namespace last_resort {
struct operators {};
}  // namespace last_resort

// The syntax after a statement's macro. `Self::record()` gives the open draft.
template <class Self>
class statement_syntax : public last_resort::operators {
 public:
  template <copied_operand T>
  SOTTO_DETAIL_INLINE Self&& with(text_or_null key, T value) && {
    add_field(*self().record(), key.view, value);
    return std::move(self());
  }

  template <class T>
      SOTTO_DETAIL_INLINE Self&& with(text_or_null key, const T& value) &&
      requires(!copied_operand<T>) {
    add_field(*self().record(), key.view, value);
    return std::move(self());
  }

  template <value_operand T>
  SOTTO_DETAIL_INLINE Self&& operator<<(T value) && {
    return add(value);
  }

  template <pointer_operand T>
  SOTTO_DETAIL_INLINE Self&& operator<<(const T& value) && {
    return add(value);
  }

  template <object_operand T>
  SOTTO_DETAIL_INLINE Self&& operator<<(T&& value) && {
    return add(std::forward<T>(value));
  }

  // std::endl and its kind are templates, so their type cannot be deduced.
  SOTTO_DETAIL_INLINE Self&& operator<<(std::ostream& (*manipulator)(std::ostream&)) && {
    return add(manipulator);
  }

  // Lets an operator<< that only the call site can see take over the rest of the statement.
  // NOLINTNEXTLINE(google-explicit-constructor)
  SOTTO_DETAIL_INLINE operator std::ostream&() && { return operand_stream(*self().record()); }

 private:
  template <class T>
  SOTTO_DETAIL_INLINE Self&& add(T&& value) {
    draft*& record = self().record();
    if constexpr (deferrable<std::remove_reference_t<T>>) {
      record = add_deferred(record, value);
    } else if constexpr (described<std::remove_cvref_t<T>>) {
      add_described_operand(*record, value);
    } else {
      add_streamed(*record, std::forward<T>(value));
    }
    return std::move(self());
  }

  SOTTO_DETAIL_INLINE Self& self() noexcept { return static_cast<Self&>(*this); }
};

// An operator<< returns the stream that it was given, and that one came from operand_stream().
inline draft& draft_behind(std::ostream& stream) noexcept {
  return static_cast<draft_stream&>(stream).record();
}

// The rest of a statement that was converted to its stream. It does not own the draft.
class resumed_statement : public statement_syntax<resumed_statement> {
 public:
  template <class T>
  SOTTO_DETAIL_INLINE resumed_statement(std::ostream& stream, const T& operand)
      : record_(&draft_behind(stream)) {
    add_streamed(*record_, operand);
  }

  SOTTO_DETAIL_INLINE draft*& record() noexcept { return record_; }

 private:
  draft* record_;
};

// Each takes one operand. As a pack, it loses to any other operator<< that takes the operand as it
// is, even a template, and wins over one that needs a conversion. So std::ostream would choose.
namespace last_resort {

template <class... T>
SOTTO_DETAIL_INLINE resumed_statement operator<<(std::ostream& stream, T... operand) requires(
    sizeof...(T) == 1 && ((copied_operand<T> && converted_operand<T>)&&...)) {
  return {stream, operand...};
}

template <class... T>
SOTTO_DETAIL_INLINE resumed_statement
operator<<(std::ostream& stream,
           const T&... operand) requires(sizeof...(T) == 1 &&
                                         ((!copied_operand<T> && converted_operand<T>)&&...)) {
  return {stream, operand...};
}

}  // namespace last_resort

// Posts its draft at the end of the full expression, even if an operand throws. Destructors here
// are not noexcept, since a sink may end its thread with pthread_exit.
class statement : public statement_syntax<statement> {
 public:
  SOTTO_DETAIL_INLINE explicit statement(draft* record) noexcept : record_(record) {}
  statement(const statement&) = delete;
  statement& operator=(const statement&) = delete;
  SOTTO_DETAIL_INLINE ~statement() noexcept(false) { post_draft(record_); }

  SOTTO_DETAIL_INLINE draft*& record() noexcept { return record_; }

 private:
  draft* record_;
};

// A format with deferred arguments. If nothing follows, it goes to the ring in one call.
template <class... Held>
class deferred_statement : public statement_syntax<deferred_statement<Held...>> {
 public:
  // With a `record`, the format has been applied already.
  SOTTO_DETAIL_INLINE deferred_statement(const call_site& call, std::string_view format,
                                         draft* record, Held... values) noexcept
      : call_(&call),
        format_(format.data()),
        format_size_(format.size()),
        record_(record),
        values_(values...) {}
  deferred_statement(const deferred_statement&) = delete;
  deferred_statement& operator=(const deferred_statement&) = delete;

  SOTTO_DETAIL_INLINE ~deferred_statement() noexcept(false) {
    if (record_) {
      post_draft(record_);
    } else if (call_) {
      values_.apply([this](Held... values) __attribute__((always_inline)) {
        post_deferred(*call_, format(), values...);
      });
    }
  }

  SOTTO_DETAIL_INLINE draft*& record() {
    if (record_) return record_;
    values_.apply([this](Held... values) __attribute__((always_inline)) {
      open_deferred(record_, *std::exchange(call_, nullptr), format(), values...);
    });
    return record_;
  }

 private:
  SOTTO_DETAIL_INLINE std::string_view format() const noexcept { return {format_, format_size_}; }

  const call_site* call_;  // null once opened, so that a scope that throws is not tried again
  const char* format_;     // as a string_view, g++ would leave dead stores at each call site
  std::size_t format_size_;
  draft* record_;
  pack<Held...> values_;
};

template <class... Args>
SOTTO_DETAIL_OUTLINE draft* open_formatted(const call_site& call, std::string_view format,
                                           const Args&... args) {
  draft_poster guard{open_draft(call)};
  add_formatted_values(*guard.record, item_role::operand, format, args...);
  return std::exchange(guard.record, nullptr);
}

// Starts a statement that is on.
struct opening {
  const call_site* call;

  SOTTO_DETAIL_INLINE statement format() const { return statement(open_draft(*call)); }

  template <class... Args>
  SOTTO_DETAIL_INLINE auto format(format_for<Args...> format, const Args&... args) const {
    if constexpr (deferrable_arguments<Args...>) {
      draft* record = nullptr;
      if constexpr (any_c_string<Args...>) {
        if (format.may_print_address()) record = open_formatted(*call, format.text(), args...);
      }
      return deferred_statement<held_argument<Args>...>(*call, format.text(), record,
                                                        detail::hold_argument(args)...);
    } else {
      return statement(open_formatted(*call, format.text(), args...));
    }
  }

  template <class... Args>
  SOTTO_DETAIL_INLINE statement format(const runtime_format& format, const Args&... args) const {
    return statement(open_formatted(*call, text_of(format), args...));
  }
};

// A FATAL or a failed check. Its ending takes the draft; the destructor has one only if an
// exception is on its way.
class fatal_statement : public statement_syntax<fatal_statement> {
 public:
  SOTTO_DETAIL_INLINE explicit fatal_statement(draft* record) noexcept : record_(record) {}
  fatal_statement(const fatal_statement&) = delete;
  fatal_statement& operator=(const fatal_statement&) = delete;
  SOTTO_DETAIL_FRAMELESS ~fatal_statement() noexcept(false) {
    if (record_) stop_while_unwinding(record_);
  }

  SOTTO_DETAIL_INLINE draft*& record() noexcept { return record_; }

  SOTTO_DETAIL_INLINE fatal_statement&& format() && noexcept { return std::move(*this); }

  template <class... Args>
  SOTTO_DETAIL_INLINE fatal_statement&& format(format_for<Args...> format, const Args&... args) && {
    add_formatted_values(*record_, item_role::operand, format.text(), args...);
    return std::move(*this);
  }

  template <class... Args>
  SOTTO_DETAIL_INLINE fatal_statement&& format(const runtime_format& format,
                                               const Args&... args) && {
    add_formatted_values(*record_, item_role::operand, text_of(format), args...);
    return std::move(*this);
  }

 private:
  draft* record_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
