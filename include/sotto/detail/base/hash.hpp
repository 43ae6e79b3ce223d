// The one hash that sotto's tables use, and their comparison of keys. The hash is not std::hash,
// which cannot run at compile time, takes no seed, and is a call that the writer of a compact log
// would make for every string.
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
  } else if (size != 0) {
    last = std::uint64_t{load<std::uint8_t>(at)} << 16 |
           std::uint64_t{load<std::uint8_t>(at + size / 2)} << 8 |
           load<std::uint8_t>(at + size - 1);
  }
  return hash_step(hash, last);
}

// Whether `other` begins with the text. It makes no call to memcmp, which would cost more than
// comparing a short text does.
SOTTO_DETAIL_INLINE bool same_bytes(const char* other, std::string_view text) noexcept {
  const std::size_t size = text.size();
  const auto agree = [&]<class Word>(Word, std::size_t at) __attribute__((always_inline)) {
    return load<Word>(other + at) == load<Word>(text.data() + at);
  };
  if (size >= 8) {
    for (std::size_t at = 0; at + 8 < size; at += 8) {
      if (!agree(std::uint64_t{}, at)) return false;
    }
    return agree(std::uint64_t{}, size - 8);
  }
  if (size >= 4) return agree(std::uint32_t{}, 0) && agree(std::uint32_t{}, size - 4);
  return size == 0 || (agree(char{}, 0) && agree(char{}, size / 2) && agree(char{}, size - 1));
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
