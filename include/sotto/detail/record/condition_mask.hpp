// A set of conditions, as sites and threads hold it.
#pragma once

#include <cstdint>

#include "../base/compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// The low half has a bit for each condition. The high half is the version of the routing in which
// the bits have that meaning, so one load gives both. No version is 0.
using condition_mask = std::uint64_t;

constexpr condition_mask mask_of(std::uint32_t version, std::uint32_t bits) {
  return condition_mask{version} << 32 | bits;
}
constexpr std::uint32_t version_of(condition_mask mask) {
  return static_cast<std::uint32_t>(mask >> 32);
}
constexpr std::uint32_t bits_in(condition_mask mask) { return static_cast<std::uint32_t>(mask); }

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
