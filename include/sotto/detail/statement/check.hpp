// Compares the operands of a check, and writes the text of one that fails.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "ending.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

enum class relation { eq, ne, lt, le, gt, ge };

template <relation Relation, class A, class B>
SOTTO_DETAIL_INLINE constexpr bool apply(const A& a, const B& b) {
  // clang-format off
  if constexpr (Relation == relation::eq) return static_cast<bool>(a == b);
  if constexpr (Relation == relation::ne) return static_cast<bool>(a != b);
  if constexpr (Relation == relation::lt) return static_cast<bool>(a < b);
  if constexpr (Relation == relation::le) return static_cast<bool>(a <= b);
  if constexpr (Relation == relation::gt) return static_cast<bool>(a > b);
  if constexpr (Relation == relation::ge) return static_cast<bool>(a >= b);
  // clang-format on
}

template <class T>
concept number_like = std::is_arithmetic_v<T> || plain_enum<T>;

// Numbers compare by value, whatever their signs. Two of one enum keep their own operators.
template <relation Relation, class A, class B>
SOTTO_DETAIL_INLINE constexpr bool holds(const A& a, const B& b) {
  if constexpr (number_like<A> && number_like<B> && !std::is_same_v<A, B>) {
    using common = decltype(+a + +b);
    if constexpr (std::is_unsigned_v<common> && std::is_signed_v<decltype(+a)>) {
      if (+a < 0) return apply<Relation>(0, 1);
    }
    if constexpr (std::is_unsigned_v<common> && std::is_signed_v<decltype(+b)>) {
      if (+b < 0) return apply<Relation>(1, 0);
    }
    return apply<Relation>(static_cast<common>(+a), static_cast<common>(+b));
  } else if constexpr (std::is_array_v<A> && std::is_array_v<B>) {
    return apply<Relation>(+a, +b);
  } else {
    return apply<Relation>(a, b);
  }
}

// Takes an operand of a check. A number goes by value, so that a `static const` member needs no
// definition.
template <copied_operand T>
SOTTO_DETAIL_INLINE constexpr T check_operand(T value) noexcept {
  return value;
}
template <class T>
SOTTO_DETAIL_INLINE constexpr const T& check_operand(const T& value) noexcept
    requires(!copied_operand<T>) {
  return value;
}

// An atomic is read once, so that a failure prints the value that was compared.
template <class T>
SOTTO_DETAIL_INLINE T check_operand(const std::atomic<T>& value) noexcept {
  return value.load();
}

// Marks the end of the check's own text, where a blank goes if the statement adds a message.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_COLD draft* end_lead(draft* record) noexcept {
  record->lead_size = message_of(*record).size();
  return record;
}

inline draft* open_check(const file_slot& slot, int line, const char* function, const char* text) {
  constexpr std::string_view lead = "Check failed: ";
  make_room_for_failure({level::fatal, line, slot.file}, lead, text);
  draft* record = open_fatal(slot, line, function);
  record->add(item_role::operand, lead);
  record->add(item_role::operand, std::string_view(text));
  return record;
}

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_COLD draft* condition_failed(const file_slot& slot, int line,
                                                             const char* function,
                                                             const char* text) {
  return end_lead(open_check(slot, line, function, text));
}

// This matches std::string and its like, but not a class that stands for a pointer.
template <class T>
concept text_class = std::is_class_v<T> &&
    (std::is_convertible_v<const T&, std::string_view> || std::is_constructible_v<T, std::string>);

// Prints an operand that was compared with an `Other`. It reads a C string only if the comparison
// did, since a pointer that was compared as a pointer may point to no string.
template <class Other, class T>
void add_compared(draft& record, const T& value) {
  if constexpr (c_string<T> && text_class<Other>) {
    record.add(item_role::operand, encodable(hold(value)));
  } else if constexpr (wide_c_string<T> && wide_string<Other>) {
    add_value(record, item_role::operand, value);
  } else if constexpr ((char_array<T> && !text_class<Other>) || wide_c_string<T>) {
    add_unfollowed(record, item_role::operand, +value);
  } else if constexpr (std::is_arithmetic_v<T> && std::is_floating_point_v<Other>) {
    // As a float, 0.1F would print as the double 0.1 does, which it does not equal.
    add_value(record, item_role::operand, static_cast<std::common_type_t<T, Other>>(value));
  } else {
    add_unfollowed(record, item_role::operand, value);
  }
}

// Scalars go by value, so that a check that passes need not keep them in memory.
template <class T>
using compared = std::conditional_t<std::is_scalar_v<T>, std::remove_cv_t<T>, const T&>;

template <class A, class B>
SOTTO_DETAIL_COLD __attribute__((returns_nonnull)) draft* comparison_failed(
    compared<A> a, compared<B> b, const file_slot& slot, int line, const char* function,
    const char* text) {
  // If anything leaves this function, the owner still reports the failure.
  fatal_statement owner(open_check(slot, line, function, text));
  draft* const record = owner.record();
  record->add(item_role::operand, std::string_view(" ("));
  add_compared<B>(*record, a);
  record->add(item_role::operand, std::string_view(" vs. "));
  add_compared<A>(*record, b);
  record->add(item_role::operand, ')');
  end_lead(record);
  return std::exchange(owner.record(), nullptr);
}

// A check that yields its operand takes these by const reference, the only kind that binds to a
// member of a packed struct.
template <class T>
concept pointer_lvalue =
    std::is_lvalue_reference_v<T> && std::is_pointer_v<std::remove_reference_t<T>>;

// Yields the operand of a check for null. An lvalue comes back as itself, and an rvalue by value,
// so the result never dangles. Without the check, as under NDEBUG, a macro calls this itself.
template <class T>
SOTTO_DETAIL_FRAMELESS constexpr T unchecked(T&& pointer) requires(!pointer_lvalue<T>) {
  return std::forward<T>(pointer);
}
template <class T>
SOTTO_DETAIL_FRAMELESS constexpr T& unchecked(const T& pointer) requires pointer_lvalue<T&> {
  return const_cast<T&>(pointer);
}

// Holds the place and the text of a check. Each comparison returns null if it holds, and otherwise
// the draft of the failure, with both values in it.
struct check_site {
  const file_slot& slot;
  int line;
  const char* function;
  const char* text;

  template <class A, class B>
  SOTTO_DETAIL_INLINE draft* failed(const A& a, const B& b) const {
    return comparison_failed<A, B>(a, b, slot, line, function, text);
  }

  template <relation Relation, class A, class B>
  SOTTO_DETAIL_INLINE constexpr draft* compare(const A& a, const B& b) const {
    return SOTTO_DETAIL_LIKELY(holds<Relation>(a, b)) ? nullptr : failed(a, b);
  }

  // This fails on NaN. The smaller is taken from the larger, so unsigned values do not wrap.
  template <class A, class B, class Tolerance>
  SOTTO_DETAIL_INLINE constexpr draft* close(const A& a, const B& b,
                                             const Tolerance& tolerance) const {
    return SOTTO_DETAIL_LIKELY(are_close(a, b, tolerance)) ? nullptr : failed(a, b);
  }

  // A null pointer equals only another.
  template <relation Relation>
  SOTTO_DETAIL_INLINE constexpr draft* compare_text(const char* a, const char* b) const {
    const bool equal = a && b ? std::string_view(a) == std::string_view(b) : a == b;
    if (SOTTO_DETAIL_LIKELY(equal == (Relation == relation::eq))) return nullptr;
    return failed(encodable(a), encodable(b));
  }

  // These yield what unchecked() does.
  template <class T>
  SOTTO_DETAIL_FRAMELESS constexpr T not_null(T&& pointer) const requires(!pointer_lvalue<T>) {
    if (SOTTO_DETAIL_UNLIKELY(pointer == nullptr)) stop_for_null();
    return std::forward<T>(pointer);
  }
  template <class T>
  SOTTO_DETAIL_FRAMELESS constexpr T& not_null(const T& pointer) const requires pointer_lvalue<T&> {
    if (SOTTO_DETAIL_UNLIKELY(pointer == nullptr)) stop_for_null();
    return const_cast<T&>(pointer);
  }

 private:
  [[noreturn]] SOTTO_DETAIL_FRAMELESS void stop_for_null() const {
    stop(condition_failed(slot, line, function, text), true, std::nullopt);
  }

  template <class A, class B, class Tolerance>
  SOTTO_DETAIL_INLINE static constexpr bool are_close(const A& a, const B& b,
                                                      const Tolerance& tolerance) {
    if (holds<relation::eq>(a, b)) return true;  // equal infinities have no difference
    const auto within = [&](const auto& larger, const auto& smaller) {
      if constexpr (std::is_integral_v<A> && std::is_integral_v<B>) {
        using wide = std::make_unsigned_t<std::common_type_t<A, B, std::uint64_t>>;
        const wide gap = static_cast<wide>(larger) - static_cast<wide>(smaller);
        const bool has_wrapped =
            holds<relation::lt>(smaller, 0) && holds<relation::lt>(gap, larger);
        return !has_wrapped && holds<relation::le>(gap, tolerance);
      } else {
        using common = std::common_type_t<A, B>;
        return holds<relation::le>(static_cast<common>(larger) - static_cast<common>(smaller),
                                   tolerance);
      }
    };
    return holds<relation::lt>(a, b) ? within(b, a) : within(a, b);
  }
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
