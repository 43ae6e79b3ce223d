// Items as text.
#pragma once

#include <fmt/compile.h>

#include <charconv>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "../record/item.hpp"
#include "decimal.hpp"
#include "escape.hpp"

namespace sotto::inline v1::detail {

SOTTO_DETAIL_OUTLINE void append_number(buffer& out, std::int64_t number) {
  out.commit(write_integer(out.reserve(number_size_limit), number));
}

// These print alike through fmt's `{}` and through a std::ostream in its default state.
SOTTO_DETAIL_INLINE bool append_if_common(buffer& out, const item& value) {
  if (value.type == item_type::text) {
    out.append(value.text());
  } else if (value.type == item_type::signed_integer) {
    out.commit(write_integer(out.reserve(number_size_limit), load<std::int64_t>(value.data)));
  } else if (value.type == item_type::unsigned_integer) {
    out.commit(write_integer(out.reserve(number_size_limit), load<std::uint64_t>(value.data)));
  } else {
    return false;
  }
  return true;
}

SOTTO_DETAIL_OUTLINE void append_uncommon_argument(buffer& out, item value) {
  char* const at = out.reserve(number_size_limit);
  out.commit(value.visit([at]<class T>([[maybe_unused]] T plain) {
    if constexpr (std::is_same_v<T, bool>) {
      return plain ? copy_bytes(at, "true") : copy_bytes(at, "false");
    } else if constexpr (std::is_same_v<T, char>) {
      return store(at, plain);
    } else if constexpr (std::is_same_v<T, address>) {
      return std::to_chars(copy_bytes(at, "0x"), at + number_size_limit, plain.bits, 16).ptr;
    } else if constexpr (std::is_floating_point_v<T>) {
      if (char* end = std::is_same_v<T, double> ? write_short_decimal(at, plain) : nullptr)
        return end;
      return fmt::format_to(at, FMT_COMPILE("{}"), plain);
    } else {
      return at;
    }
  }));
}

// As fmt prints it for `{}`.
SOTTO_DETAIL_INLINE void append_argument_inline(buffer& out, const item& value) {
  if (!append_if_common(out, value)) append_uncommon_argument(out, value);
}
SOTTO_DETAIL_OUTLINE void append_argument(buffer& out, item value) {
  append_argument_inline(out, value);
}

// As "%g" prints it.
SOTTO_DETAIL_OUTLINE void append_six_digits(buffer& out, double number) {
  char* const at = out.reserve(number_size_limit);
  char* end = write_short_decimal(at, number);
  // Below a million, seven characters hold at most six digits.
  if (!end || end - at > 7) {
    end = std::to_chars(at, at + number_size_limit, number, std::chars_format::general, 6).ptr;
  }
  out.commit(end);
}

// As a std::ostream in its default state prints it.
SOTTO_DETAIL_INLINE void append_operand(buffer& out, const item& value) {
  if (append_if_common(out, value)) return;
  switch (value.type) {
    case item_type::float32:
      return append_six_digits(out, static_cast<double>(load<float>(value.data)));
    case item_type::float64: return append_six_digits(out, load<double>(value.data));
    case item_type::boolean: return out.append(*value.data != 0 ? '1' : '0');
    default: return append_uncommon_argument(out, value);
  }
}

}  // namespace sotto::inline v1::detail
