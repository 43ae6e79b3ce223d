// Writes everyday floating-point numbers in decimal. It uses only integer arithmetic, so the host's
// traps, rounding and flags play no part. A function that returns null leaves the number to a
// library.
#pragma once

#include <bit>
#include <cstdint>

#include "../base/arithmetic.hpp"
#include "decimal.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// The bits of an IEEE 754 double.
struct double_bits {
  static constexpr std::uint64_t leading_one = std::uint64_t{1} << 52;

  std::uint64_t all;

  bool is_negative() const noexcept { return all >> 63 != 0; }
  bool is_finite() const noexcept { return magnitude() >> 52 != 0x7ff; }
  std::uint64_t magnitude() const noexcept { return all << 1 >> 1; }  // ordered as the numbers are

  // A normal number is mantissa() / 2^shift().
  std::uint64_t mantissa() const noexcept { return (all & (leading_one - 1)) | leading_one; }
  int shift() const noexcept { return 1075 - static_cast<int>(magnitude() >> 52); }

  char* write_sign(char* to) const noexcept {
    *to = '-';
    return to + (all >> 63);
  }
};

// Returns the double that equals the float with these bits.
inline double_bits widen(std::uint32_t bits) noexcept {
  const std::uint64_t sign = std::uint64_t{bits >> 31} << 63;
  const std::uint32_t magnitude = bits << 1 >> 1;
  if (magnitude == 0) return {sign};
  const int subnormal_shift = magnitude >> 23 == 0 ? std::countl_zero(magnitude) - 8 : 0;
  const int bias = magnitude >> 23 == 0xff ? 0x7ff - 0xff : 1023 - 127 - subnormal_shift;
  return {sign | ((std::uint64_t{magnitude} << (29 + subnormal_shift)) +
                  (static_cast<std::uint64_t>(bias) << 52))};
}

// fmt and "%g" write a smaller number with an exponent.
inline constexpr auto smallest_plain_decimal = __builtin_bit_cast(std::uint64_t, 1e-4);

// Writes zero, or a number from 0.0001 up to a million that has at most six decimals, as
// measurements and prices tend to. No two decimals of up to 15 digits give one double, so one that
// reads back as the number is the shortest that does.
SOTTO_DETAIL_INLINE char* write_short_decimal(char* to, double_bits number) noexcept {
  constexpr std::uint64_t scale = 1'000'000;
  constexpr std::uint64_t odd_scale = scale >> 6;
  to = number.write_sign(to);
  if (number.magnitude() - smallest_plain_decimal >=
      __builtin_bit_cast(std::uint64_t, 1e6) - smallest_plain_decimal)
    return number.magnitude() == 0 ? store(to, '0') : nullptr;
  const int shift = number.shift() - 6;
  const std::uint64_t scaled = (((number.mantissa() >> 3) * odd_scale >> (shift - 4)) + 1) / 2;
  // It reads back if it is off by less than half of the last bit. Both products wrap alike.
  if (number.mantissa() * odd_scale - (scaled << shift) + odd_scale / 2 >= odd_scale)
    return nullptr;

  to = write_mostly_small(to, static_cast<std::uint32_t>(scaled / scale));
  const std::uint64_t decimals = spread_digits(static_cast<std::uint32_t>(scaled % scale)) >> 16;
  if (decimals == 0) return to;
  return write_spread(store(to, '.'), decimals, 8 - (std::countl_zero(decimals) >> 3));
}

// Writes the shortest decimal that reads back as the number, and of those the nearest. The lowest
// `unused_bits` of the mantissa are not part of the number: 29 for one that was a float.
SOTTO_DETAIL_OUTLINE char* write_shortest_decimal(char* to, double_bits number,
                                                  int unused_bits) noexcept {
  const std::uint64_t mantissa = number.mantissa() >> unused_bits;
  const int shift = number.shift() - unused_bits;
  // A small power of two has many digits, and a nearer neighbour below than above.
  if (number.magnitude() < smallest_plain_decimal || shift < 2 ||
      (number.mantissa() == double_bits::leading_one && number.shift() > 58))
    return nullptr;

  // With this many decimals, the last bit is worth from 1 to 10 in the last digit. So the nearest
  // such decimal reads back, and at most one that ends in a zero does.
  const int decimals = (shift * 1233 >> 12) + 1;
  constexpr std::uint64_t low_powers[] = {1, 5, 25, 125};
  constexpr std::uint64_t high_powers[] = {
      1, 625, 390'625, 244'140'625, 152'587'890'625, 95'367'431'640'625};
  // These three are in units of which `one` make a step of the last digit.
  const std::uint64_t last_bit = low_powers[decimals & 3] * high_powers[decimals >> 2];
  const std::uint64_t one = std::uint64_t{1} << (shift - decimals);
  const std::uint64_t rest = mantissa * last_bit & (one - 1);

  std::uint64_t digits = shifted_product(mantissa, last_bit, shift - decimals);
  const std::uint64_t above_ten = digits % 10 * one + rest;
  if (2 * above_ten < last_bit) {
    digits -= digits % 10;
  } else if (2 * (10 * one - above_ten) < last_bit) {
    digits += 10 - digits % 10;
  } else if (2 * rest + digits % 2 > one) {
    ++digits;
  }

  const std::uint64_t whole = shift < 64 ? mantissa >> shift : 0;
  to = store(write_unsigned(number.write_sign(to), whole), '.');
  to = write_digits(to, digits - whole * (last_bit << decimals), decimals);
  while (to[-1] == '0') --to;
  return to[-1] == '.' ? to - 1 : to;
}

inline constexpr int fixed_decimals_limit = 8;

// Writes what "%.*f" does, without the sign. A tie goes to the even digit.
inline char* write_fixed(char* to, double_bits number, int decimals) noexcept {
  const bool is_zero = number.magnitude() == 0;
  int shift = is_zero ? 63 : number.shift();
  if (shift <= fixed_decimals_limit || shift > 63) return nullptr;
  std::uint64_t rest = is_zero ? 0 : number.mantissa();
  const auto take_whole = [&] {
    const std::uint64_t taken = rest >> shift;
    rest -= taken << shift;
    return taken;
  };
  std::uint64_t whole = take_whole();
  std::uint64_t fraction = 0;
  std::uint64_t scale = 1;
  for (int i = 0; i < decimals; ++i, scale *= 10) {
    rest *= 5;
    --shift;
    fraction = fraction * 10 + take_whole();
  }
  if (rest + (decimals == 0 ? whole : fraction) % 2 > std::uint64_t{1} << (shift - 1) &&
      ++fraction == scale) {
    fraction = 0;
    ++whole;
  }
  to = write_unsigned(to, whole);
  return decimals == 0 ? to : write_digits(store(to, '.'), fraction, decimals);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
