// A parameter type for text that may come from C, and so may be a null pointer.
#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>

#include "../base/compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Takes what std::string_view takes, and a null C string as empty: getenv gives those, and so do
// other loggers for a file that they do not know.
struct text_or_null {
  // NOLINTBEGIN(google-explicit-constructor)
  text_or_null() = default;
  // The builtin makes a literal's size a constant early enough for copy_bytes() to see it.
  SOTTO_DETAIL_INLINE text_or_null(const char* text) noexcept
      : view(text ? text : "", text ? __builtin_strlen(text) : 0) {}
  text_or_null(const char* text, std::size_t size) noexcept : view(text, size) {}

  template <class Text>
  requires(std::is_convertible_v<const Text&, std::string_view> &&
           !std::is_convertible_v<const Text&, const char*>) text_or_null(const Text& text)
      : view(text) {}
  // NOLINTEND(google-explicit-constructor)

  std::string_view view{""};  // NOLINT(readability-redundant-string-init): never a null pointer
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
