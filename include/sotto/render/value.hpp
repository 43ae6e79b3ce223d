// Items as text.
#pragma once

#include <fmt/compile.h>
#include <fmt/format.h>

#include <charconv>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "../record/item.hpp"
#include "escape.hpp"

namespace sotto::inline v1::detail {

// No number prints longer.
inline constexpr std::size_t number_size_limit = 32;

template <class Number>
SOTTO_DETAIL_OUTLINE void append_number(buffer& out, Number number) {
  out.commit(fmt::format_to(out.reserve(number_size_limit), FMT_COMPILE("{}"), number));
}

// As fmt prints it for `{}`.
SOTTO_DETAIL_INLINE void append_argument(buffer& out, const item& value) {
  if (value.type == item_type::text) return out.append(value.text());
  value.visit([&out]<class T>(T plain) {
    if constexpr (std::is_same_v<T, bool>) {
      append_text(out, plain ? "true" : "false");
    } else if constexpr (std::is_same_v<T, char>) {
      out.append(plain);
    } else if constexpr (std::is_same_v<T, address>) {
      char* digits = copy_bytes(out.reserve(number_size_limit), "0x");
      out.commit(std::to_chars(digits, digits + 16, plain.bits, 16).ptr);
    } else if constexpr (std::is_arithmetic_v<T>) {
      append_number(out, plain);
    }
  });
}

// As a std::ostream in its default state prints it.
SOTTO_DETAIL_INLINE void append_operand(buffer& out, const item& value) {
  if (value.type == item_type::float32 || value.type == item_type::float64) {
    const double number = value.type == item_type::float32
                              ? static_cast<double>(load<float>(value.data))
                              : load<double>(value.data);
    char* at = out.reserve(number_size_limit);
    out.commit(
        std::to_chars(at, at + number_size_limit, number, std::chars_format::general, 6).ptr);
  } else if (value.type == item_type::boolean) {
    out.append(*value.data != 0 ? '1' : '0');
  } else {
    append_argument(out, value);
  }
}

}  // namespace sotto::inline v1::detail
