// Prints the items that hold no others: numbers, characters, addresses and strings.
#pragma once

#include <fmt/format.h>

#include <charconv>
#include <cstdint>
#include <string_view>

#include "../platform/float_environment.hpp"
#include "../record/item.hpp"
#include "escape.hpp"
#include "float_digits.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Whether the item's text may hold any bytes, and so may need escaping.
inline bool is_textual(const item& value) noexcept {
  return value.type >= item_type::text || value.type == item_type::character;
}

inline bool is_integer(const item& value) noexcept {
  return value.type == item_type::signed_integer || value.type == item_type::unsigned_integer;
}

inline bool is_floating(const item& value) noexcept {
  return value.type == item_type::float32 || value.type == item_type::float64;
}

// The item must be a float or a double.
SOTTO_DETAIL_OUTLINE double_bits bits_of(item value) noexcept {
  return value.type == item_type::float32 ? widen(load<std::uint32_t>(value.data))
                                          : load<double_bits>(value.data);
}

// Unlike a cast, this does not trap on a signalling NaN.
inline double to_double(item value) noexcept { return __builtin_bit_cast(double, bits_of(value)); }

// Replaces everything in `out` from `start` on with the formatted value. `format` has one field,
// and may itself lie in the part that is replaced.
SOTTO_DETAIL_OUTLINE void format_with_fmt(buffer& out, std::size_t start, std::string_view format,
                                          item value) {
  fmt::memory_buffer text;
  const default_float_environment defaults;
  const auto print = [&](const auto& plain) {
    fmt::vformat_to(fmt::appender(text), {format.data(), format.size()},
                    fmt::make_format_args(plain));
  };
  const char* const data = value.data;
  switch (value.type) {
    case item_type::boolean: print(*data != 0); break;
    case item_type::character: print(*data); break;
    case item_type::signed_integer: print(load<std::int64_t>(data)); break;
    case item_type::unsigned_integer: print(load<std::uint64_t>(data)); break;
    case item_type::float32: print(load<float>(data)); break;
    case item_type::float64: print(load<double>(data)); break;
    // NOLINTNEXTLINE(*-int-to-ptr)
    case item_type::address: print(reinterpret_cast<const void*>(load<std::uint64_t>(data))); break;
    case item_type::text: print(fmt::string_view(data, value.size)); break;
    case item_type::nested: break;
  }
  out.truncate(start);
  append_text(out, {text.data(), text.size()});
}

SOTTO_DETAIL_OUTLINE void append_number(buffer& out, std::int64_t number) {
  char* const at = out.reserve(number_size_limit);
  *at = '-';
  out.commit(write_unsigned(at + (number < 0 ? 1 : 0), absolute(number)));
}

// Prints the numbers that the fast way of append_double() does not take.
SOTTO_DETAIL_OUTLINE void append_unusual_double(buffer& out, double_bits number, item_role role) {
  char* const at = out.reserve(number_size_limit);
  if (role == item_role::operand) {
    const default_float_environment defaults;
    const auto real = __builtin_bit_cast(double, number);
    out.commit(std::to_chars(at, at + number_size_limit, real, std::chars_format::general, 6).ptr);
  } else if (char* const end = write_shortest_decimal(at, number, 0)) {
    out.commit(end);
  } else {
    const auto* const bytes = reinterpret_cast<const char*>(&number);
    format_with_fmt(out, out.size(), "{}", {role, item_type::float64, sizeof number, bytes});
  }
}

// Prints an operand as "%g" does, and an argument as fmt does for `{}`. Its only call is its last
// step, so it need not save any register.
template <item_role Role>
SOTTO_DETAIL_OUTLINE void append_double(buffer& out, double_bits number) {
  char* const at = out.end();
  char* const end = out.room() >= number_size_limit ? write_short_decimal(at, number) : nullptr;
  // Below a million, seven characters hold at most six digits.
  if (!end || (Role == item_role::operand && end - at > 7))
    return append_unusual_double(out, number, Role);
  out.commit(end);
}

// Prints the value as fmt does for `{}`. It prints nothing for a nested one: see append_argument().
SOTTO_DETAIL_OUTLINE void append_scalar(buffer& out, item value) {
  char* const at = out.reserve(number_size_limit);
  switch (value.type) {
    case item_type::boolean: return append_text(out, *value.data != 0 ? "true" : "false");
    case item_type::character:
    case item_type::text: return append_text(out, value.text());
    case item_type::signed_integer: return append_number(out, load<std::int64_t>(value.data));
    case item_type::unsigned_integer:
      return out.commit(write_unsigned(at, load<std::uint64_t>(value.data)));
    case item_type::float32:  // A float's mantissa is 29 bits shorter than a double's.
      if (char* const end = write_shortest_decimal(at, bits_of(value), 29)) return out.commit(end);
      return format_with_fmt(out, out.size(), "{}", value);
    case item_type::float64:
      return append_double<item_role::argument>(out, load<double_bits>(value.data));
    case item_type::address:
      return out.commit(write_hex(copy_bytes(at, "0x"), load<std::uint64_t>(value.data), 'a'));
    case item_type::nested: return;
  }
}

// Prints the next item quickly if it is a string, an integer or a double, and has the role `Role`,
// which is argument or operand. Otherwise it reads nothing and returns false.
template <item_role Role>
SOTTO_DETAIL_INLINE bool append_next_if_common(buffer& out, item_reader& items) {
  if (std::string_view text; items.read(Role, text)) {
    out.append(text);
  } else if (std::int64_t integer = 0; items.read(Role, integer)) {
    char* const at = out.reserve(number_size_limit);
    *at = '-';
    out.commit(write_integer(at + (integer < 0 ? 1 : 0), absolute(integer)));
  } else if (std::uint64_t natural = 0; items.read(Role, natural)) {
    out.commit(write_unsigned(out.reserve(number_size_limit), natural));
  } else if (double real = 0; items.read(Role, real)) {
    append_double<Role>(out, __builtin_bit_cast(double_bits, real));
  } else {
    return false;
  }
  return true;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
