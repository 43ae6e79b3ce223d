// A hash of text, for tables.
#pragma once

#include <cstdint>
#include <string_view>

#include "buffer.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Every bit is well mixed. A table whose keys come from outside passes a seed that they cannot
// know.
SOTTO_DETAIL_OUTLINE std::uint64_t hash_text(std::string_view text,
                                             std::uint64_t seed = 0) noexcept {
  std::uint64_t hash = seed;
  const auto mix = [&hash](std::uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
    hash ^= hash >> 32;
  };
  mix(text.size());
  for (; text.size() >= 8; text.remove_prefix(8)) mix(load<std::uint64_t>(text.data()));
  std::uint64_t last = 0;
  for (const char byte : text) last = last << 8 | static_cast<unsigned char>(byte);
  mix(last);
  return hash;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
