// Adding one `<<` operand of a deferred type to a draft. Each function returns the draft, so a call
// site need not keep it anywhere between operands.
#pragma once

#include <ostream>
#include <string_view>
#include <type_traits>

#include "../values/deferred.hpp"
#include "../values/print.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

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

// These print differently as what they are held as, once a manipulator such as std::hex is at work.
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

// With its size known, a short literal is a move or two, and one argument less at the call site.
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
