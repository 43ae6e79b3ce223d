// The one hash that sotto's tables use. It is not std::hash, which cannot run at compile time,
// takes no seed, and is a call that the writer of a compact log would make for every string.
//
// No file stores a hash, so this may change between versions.
#pragma once

#include <cstdint>
#include <string_view>

#include "arithmetic.hpp"
#include "buffer.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Adds a word, or a single byte, to a hash. Each half of the product covers the other's weak bits.
SOTTO_DETAIL_INLINE constexpr std::uint64_t hash_step(std::uint64_t hash,
                                                      std::uint64_t word) noexcept {
  const wide_product product = multiply(hash ^ word, 0x9e3779b97f4a7c15);
  return product.high ^ product.low;
}

// A table whose keys come from outside passes a seed that their author cannot know.
SOTTO_DETAIL_INLINE std::uint64_t hash_text(std::string_view text,
                                            std::uint64_t seed = 0) noexcept {
  const char* const at = text.data();
  const std::size_t size = text.size();
  std::uint64_t hash = seed + size * std::uint64_t{0xd6e8feb86659fd93};
  std::uint64_t last = 0;  // It may overlap the word before it.
  if (size >= 8) {
    for (std::size_t done = 0; done + 8 < size; done += 8)
      hash = hash_step(hash, load<std::uint64_t>(at + done));
    last = load<std::uint64_t>(at + size - 8);
  } else if (size >= 4) {
    last = std::uint64_t{load<std::uint32_t>(at)} << 32 | load<std::uint32_t>(at + size - 4);
  } else {
    for (const char c : text) last = last << 8 | static_cast<unsigned char>(c);
  }
  return hash_step(hash, last);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
