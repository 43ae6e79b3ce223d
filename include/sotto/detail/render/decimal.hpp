// Writes integers in decimal, eight digits at a time. Numbers are most of the work of printing a
// record. Each function returns the end of what it wrote.
#pragma once

#include <bit>
#include <cstdint>

#include "../base/buffer.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A caller must have this much room. The functions may write past the end that they return.
inline constexpr std::size_t number_size_limit = 32;

inline constexpr std::uint64_t eight_digits = 100'000'000;

// Returns the digits of a number below 10^8, one in each byte, the first in the lowest. It halves
// the number three times, dividing all the parts with one multiplication.
SOTTO_DETAIL_INLINE constexpr std::uint64_t spread_digits(std::uint32_t number) noexcept {
  const std::uint64_t fours = number / 10'000 | std::uint64_t{number % 10'000} << 32;
  const std::uint64_t hundreds = fours * 10'486 >> 20 & 0x0000007f0000007f;
  const std::uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const std::uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;
  return tens | (twos - 10 * tens) << 8;
}

// Writes the first `count` of the spread digits.
SOTTO_DETAIL_INLINE char* write_spread(char* to, std::uint64_t digits, int count) noexcept {
  digits |= 0x3030303030303030;
  store(to, std::endian::native == std::endian::little ? digits : __builtin_bswap64(digits));
  return to + count;
}

// Writes exactly `count` digits, from 1 to 8, of a number below 10^8.
SOTTO_DETAIL_INLINE char* write_padded(char* to, std::uint32_t number, int count) noexcept {
  return write_spread(to, spread_digits(number) >> (8 - count) * 8, count);
}

// Writes a number below 10^8, with no leading zeros.
SOTTO_DETAIL_INLINE char* write_short(char* to, std::uint32_t number) noexcept {
  const std::uint64_t digits = spread_digits(number);
  const int zeros = std::countr_zero(digits | std::uint64_t{1} << 56) / 8;
  return write_spread(to, digits >> zeros * 8, 8 - zeros);
}

// Does what write_short() does, in half the time if the number is below 10^4.
SOTTO_DETAIL_INLINE char* write_mostly_small(char* to, std::uint32_t number) noexcept {
  if (SOTTO_DETAIL_UNLIKELY(number >= 10'000)) return write_short(to, number);
  const std::uint32_t hundreds = number * 10'486 >> 20;
  const std::uint32_t twos = hundreds | (number - 100 * hundreds) << 16;
  const std::uint32_t tens = twos * 103 >> 10 & 0x000f000f;
  const std::uint32_t digits = tens | (twos - 10 * tens) << 8;
  const int zeros = std::countr_zero(digits | 1U << 24) / 8;
  return write_spread(to, digits >> zeros * 8, 4 - zeros);
}

// Writes exactly `count` digits, of a number that has no more than that.
SOTTO_DETAIL_OUTLINE char* write_digits(char* to, std::uint64_t number, int count) noexcept {
  if (count > 8) {
    to = write_digits(to, number / eight_digits, count - 8);
    number %= eight_digits;
    count = 8;
  }
  return write_padded(to, static_cast<std::uint32_t>(number), count);
}

SOTTO_DETAIL_OUTLINE char* write_unsigned(char* to, std::uint64_t number) noexcept {
  if (number < eight_digits) return write_short(to, static_cast<std::uint32_t>(number));
  return write_padded(write_unsigned(to, number / eight_digits),
                      static_cast<std::uint32_t>(number % eight_digits), 8);
}

// Does what write_unsigned() does, and makes no call for a number below 10^8.
SOTTO_DETAIL_INLINE char* write_integer(char* to, std::uint64_t number) noexcept {
  return number < eight_digits ? write_short(to, static_cast<std::uint32_t>(number))
                               : write_unsigned(to, number);
}

// `ten` is the digit for ten, 'a' or 'A'.
SOTTO_DETAIL_OUTLINE char* write_hex(char* to, std::uint64_t number, char ten) noexcept {
  char* const end = to + (67 - std::countl_zero(number | 1)) / 4;
  const char* const digits = ten == 'a' ? "0123456789abcdef" : "0123456789ABCDEF";
  for (char* at = end; at != to; number >>= 4) *--at = digits[number & 15];
  return end;
}

constexpr std::uint64_t absolute(std::int64_t number) noexcept {
  return number < 0 ? 0 - static_cast<std::uint64_t>(number) : static_cast<std::uint64_t>(number);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
