// Provides the integer arithmetic that the language lacks, for converting times.
#pragma once

#include <cstdint>

#include "compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Divides and rounds down, where `/` would round a negative quotient up. `b` is positive.
constexpr std::int64_t floor_divide(std::int64_t a, std::int64_t b) {
  return a / b - (a % b < 0 ? 1 : 0);
}

struct wide_product {
  std::uint64_t high;
  std::uint64_t low;
};

// Returns all 128 bits of the product.
SOTTO_DETAIL_INLINE constexpr wide_product multiply(std::uint64_t a, std::uint64_t b) noexcept {
#ifdef __SIZEOF_INT128__
  const __uint128_t whole = static_cast<__uint128_t>(a) * b;
  return {static_cast<std::uint64_t>(whole >> 64), static_cast<std::uint64_t>(whole)};
#else
  constexpr std::uint64_t half = 0xffffffff;
  const std::uint64_t first = (a >> 32) * (b & half) + ((a & half) * (b & half) >> 32);
  const std::uint64_t second = (a & half) * (b >> 32) + (first & half);
  return {(a >> 32) * (b >> 32) + (first >> 32) + (second >> 32), a * b};
#endif
}

// Returns the low 64 bits of the whole product, once that is shifted right by 1 to 63.
SOTTO_DETAIL_INLINE std::uint64_t shifted_product(std::uint64_t a, std::uint64_t b,
                                                  int shift) noexcept {
#ifdef __SIZEOF_INT128__
  return static_cast<std::uint64_t>(static_cast<__uint128_t>(a) * b >> (shift & 63));
#else
  const wide_product product = multiply(a, b);
  return product.high << (64 - shift) | product.low >> shift;
#endif
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
