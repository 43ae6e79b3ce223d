// Lists the types whose formatting is deferred: numbers, addresses and strings. Anything
// else may refer to memory that is gone by then, and is formatted on the calling thread.
//
// hold() reduces a value to one of a few small types, so that call sites share the code behind
// them. That code calls encodable(), which measures strings.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "../record/item.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

template <class T, class... Choices>
concept one_of = (std::is_same_v<std::remove_cv_t<T>, Choices> || ...);

template <class T>
concept signed_number = one_of<T, signed char, short, int, long, long long>;

template <class T>
concept unsigned_number =
    one_of<T, unsigned char, unsigned short, unsigned, unsigned long, unsigned long long>;

template <class T>
concept wide_character = one_of<T, wchar_t, char16_t, char32_t>
#ifdef __cpp_char8_t
    || one_of<T, char8_t>
#endif
    ;

template <class T>
concept c_string = one_of<T, char*, const char*>;

template <class T>
concept char_array = std::is_array_v<T> && one_of < std::remove_extent_t<T>,
char > ;

template <class T>
concept text_like = c_string<T> || char_array<T> || one_of<T, std::string, std::string_view>;

template <class T>
concept deferrable = one_of<T, bool, char, float, double, void*, const void*> || signed_number<T> ||
    unsigned_number<T> || text_like<T>;

template <deferrable T>
SOTTO_DETAIL_INLINE auto hold(const T& value) noexcept {
  if constexpr (signed_number<T>) {
    return static_cast<std::int64_t>(value);  // NOLINT(bugprone-signed-char-misuse)
  } else if constexpr (unsigned_number<T>) {
    return static_cast<std::uint64_t>(value);
  } else if constexpr (one_of<T, void*, const void*>) {
    return address{reinterpret_cast<std::uintptr_t>(value)};
  } else if constexpr (one_of<T, std::string>) {
    return &value;
  } else if constexpr (char_array<T> && std::extent_v<T> != 0) {
    // This folds to a constant for a literal, and stays inside an array that has no terminator.
    const auto* end = static_cast<const char*>(__builtin_memchr(value, '\0', sizeof value));
    return std::string_view(value, end ? static_cast<std::size_t>(end - value) : sizeof value);
  } else if constexpr (char_array<T> || c_string<T>) {
    return static_cast<const char*>(value);
  } else {
    return value;
  }
}

template <class T>
using held = decltype(hold(std::declval<const T&>()));

template <class Held>
SOTTO_DETAIL_INLINE auto encodable(Held value) noexcept {
  if constexpr (std::is_same_v<Held, const std::string*>) {
    return std::string_view(*value);
  } else if constexpr (std::is_same_v<Held, const char*>) {
    return std::string_view(value ? value : "(null)");
  } else {
    return value;
  }
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
