// Classes that convert to a string. fmt 9 prints those by the conversion and later versions do not,
// so sotto makes the conversion itself.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>

#include "deferred.hpp"
#include "formatters.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

template <class T, class... Targets>
concept converts_to = std::is_class_v<T> &&(std::is_convertible_v<const T&, Targets> || ...);

template <class T>
concept has_format_as = requires(const T& value) {
  format_as(value);
};

// Whether fmt could print `T` only by converting it to a string.
template <class T>
concept text_by_conversion =
    converts_to<T, std::string_view, fmt::string_view, const char*> && !has_any_formatter<T> &&
    !has_format_as<T>;

// Returns a view or a string. The conversion is the user's code, and may throw.
template <class T>
auto converted_text(const T& value) {
  if constexpr (converts_to<T, std::string_view>) {
    const std::string_view text = value;
    return text;
  } else if constexpr (converts_to<T, fmt::string_view>) {
    const fmt::string_view text = value;
    return std::string_view(text.data(), text.size());
  } else if constexpr (converts_to<T, const char*>) {
    const char* const text = value;
    return encodable(text);
  } else {
    std::string text = value;
    return text;
  }
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
