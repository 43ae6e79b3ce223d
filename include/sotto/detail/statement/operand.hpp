// Adds to a draft a `<<` operand that can be formatted later, such as a number or a string.
//
// Each function returns the draft, so a call site need not keep it anywhere between operands.
#pragma once

#include <ostream>
#include <string_view>
#include <type_traits>

#include "../values/deferred.hpp"
#include "../values/print.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Prints the operand now, since the draft's stream may hold the state of a manipulator.
template <class Value>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE draft* stream_operand(draft* record, Value value) noexcept {
  std::ostream& stream = operand_stream(*record);
  contain([&] { stream << value; }, [](const char*) {});  // an operand may have set exceptions()
  return record;
}

template <class Value>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_COLD draft* defer_growing(draft* record, Value value) noexcept {
  record->add(item_role::operand, value);
  return record;
}

template <class Value>
SOTTO_DETAIL_INLINE draft* defer_operand(draft* record, Value value) noexcept {
  return SOTTO_DETAIL_LIKELY(record->try_add(item_role::operand, value))
             ? record
             : defer_growing(record, value);
}

// This is the type in which an operand is passed. A short or an int is not widened yet, since after
// std::hex a negative one prints differently from a 64-bit number.
template <class T, bool IsInt = one_of<T, int> || (one_of<T, long> && sizeof(long) == sizeof(int))>
using operand_for = std::conditional_t<
    one_of<T, signed char, unsigned char>, char,
    std::conditional_t<one_of<T, short>, short, std::conditional_t<IsInt, int, held<T>>>>;

template <class Operand>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE draft* add_operand(draft* record,
                                                           Operand operand) noexcept {
  if constexpr (std::is_same_v<Operand, address>) {
    // Standard libraries disagree on how a null pointer prints.
    if (!record->streaming && operand.bits != 0) return defer_operand(record, operand);
    return stream_operand(record,
                          reinterpret_cast<const void*>(operand.bits));  // NOLINT(*-int-to-ptr)
  } else {
    const auto plain = encodable(operand);
    if (SOTTO_DETAIL_UNLIKELY(record->streaming)) return stream_operand(record, plain);
    return defer_operand(record, hold(plain));
  }
}

// Adds a short literal. With its size known, copying it is a move or two, and the call site passes
// one argument less.
template <std::size_t Size>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE draft* add_sized_text(draft* record,
                                                              const char* text) noexcept {
  const std::string_view operand(text, Size);
  if (SOTTO_DETAIL_LIKELY(!record->streaming && record->try_add(item_role::operand, operand)))
    return record;
  return add_operand(record, operand);
}

template <deferrable T>
SOTTO_DETAIL_INLINE draft* add_deferred(draft* record, const T& value) noexcept {
  const auto operand = static_cast<operand_for<T>>(hold(value));
  if constexpr (char_array<T> && std::extent_v < T >> 1 && std::extent_v<T> <= 33) {
    const bool is_full = operand.size() == sizeof value - 1;
    if (__builtin_constant_p(is_full) && is_full)
      return add_sized_text<sizeof value - 1>(record, value);
  }
  return add_operand(record, operand);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
