// What may follow a statement's macro: `.with(key, value)` fields and `<<` operands.
//
// An operand must print as it would on std::cerr, and find the same operator<<. The concepts here
// sort operands by how std::ostream would take them.
#pragma once

#include <ostream>
#include <string_view>
#include <utility>

#include "../record/draft_stream.hpp"
#include "../values/outer_inserter.hpp"
#include "../values/text_or_null.hpp"
#include "../values/value.hpp"
#include "operand.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Whether std::ostream takes a T only by a conversion, as it takes a plain enum or a pointer. If
// the call site can see an operator<< for such a type, that operator must win.
//
// This is not a concept, since Clang 14 would look for its operators beside the function that it
// constrains.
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

// These are taken by value, as std::ostream takes them, so that a `static const` member needs no
// definition.
template <class T>
concept copied_operand = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <class T>
concept value_operand = copied_operand<T> && printable_operand<T&>;

// These are taken by const reference, which a packed member binds to and an array does not decay
// to: pointers, and structs as C has them.
template <class T>
concept packable_operand = ((std::is_scalar_v<T> && !copied_operand<T>) ||
                            (std::is_class_v<T> && requires { sizeof(T); } &&
                             std::is_aggregate_v<T> && std::is_trivially_copyable_v<T>)) &&
                           printable_operand<const T&>;

template <class T>
concept object_operand =
    !std::is_scalar_v<std::remove_reference_t<T>> && printable_operand<T> &&
    !(std::is_lvalue_reference_v<T> && packable_operand<std::remove_cvref_t<T>>);

// The statement calls an operator<< at file scope itself, so that it also takes the later operands.
template <class T>
concept outer_operand =
    !printable_operand<T&> && !printable_operand<const T&> && outer_inserter::exists<T>;

// Deriving from this brings the operators at the end of this file into argument-dependent lookup.
// They have a namespace of their own, since in `detail` they would hide the global ones.
namespace last_resort {
struct operators {};
}  // namespace last_resort

// Gives a statement its `.with` and `<<`. `Self::record()` returns the draft to which they add, and
// may open it at the first call.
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

  template <packable_operand T>
  SOTTO_DETAIL_INLINE Self&& operator<<(const T& value) && {
    return add(value);
  }

  template <object_operand T>
  SOTTO_DETAIL_INLINE Self&& operator<<(T&& value) && {
    return add(std::forward<T>(value));
  }

  template <outer_operand T>
      SOTTO_DETAIL_INLINE Self&& operator<<(T value) && requires copied_operand<T> {
    return add(outer_inserter::operand<T>{value});
  }

  template <outer_operand T>
      SOTTO_DETAIL_INLINE Self&& operator<<(const T& value) && requires(!copied_operand<T>) {
    return add(outer_inserter::operand<T>{value});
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

// Returns the draft of a statement that has been converted to its stream. An operator<< returns the
// stream that it was given, and that one came from operand_stream().
inline draft& draft_behind(std::ostream& stream) noexcept {
  return static_cast<draft_stream&>(stream).record();
}

// Carries on a statement that was converted to its stream, once it is clear that the call site had
// no operator<< of its own for the operand. The first statement still owns the draft.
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

// Each of these takes one operand. Since it takes it as a pack, it loses to any other operator<<
// that takes the operand as it is, even a template, and wins over one that needs a conversion. So
// the operator that is chosen is the one that std::ostream would get.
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

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
