// Arithmetic that the language lacks.
#pragma once

#include <cstdint>

#include "compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

constexpr std::int64_t floor_divide(std::int64_t a, std::int64_t b) {
  return a / b - (a % b < 0 ? 1 : 0);
}

// The low 64 bits of the whole product, once it is shifted right by 1 to 63.
SOTTO_DETAIL_INLINE std::uint64_t shifted_product(std::uint64_t a, std::uint64_t b,
                                                  int shift) noexcept {
#ifdef __SIZEOF_INT128__
  return static_cast<std::uint64_t>(static_cast<__uint128_t>(a) * b >> (shift & 63));
#else
  constexpr std::uint64_t half = 0xffffffff;
  const std::uint64_t first = (a >> 32) * (b & half) + ((a & half) * (b & half) >> 32);
  const std::uint64_t second = (a & half) * (b >> 32) + (first & half);
  const std::uint64_t high = (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
  return high << (64 - shift) | a * b >> shift;
#endif
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
