// Tests quickly whether a text needs no escaping, as most logged text does not.
#pragma once

#include <cstddef>
#include <cstring>
#include <string_view>

#include "compiler.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Returns whether every byte is printable ASCII and, with `Quoted`, not a quote or a backslash.
template <bool Quoted>
SOTTO_DETAIL_INLINE bool is_plain(std::string_view text) noexcept {
#ifdef __SSE2__
  // NOLINTBEGIN(portability-simd-intrinsics)
  constexpr std::size_t width = sizeof(__m128i);
  // This gives each byte's distance above ' ', which wraps around for the control bytes.
  const auto distances = [](__m128i bytes) {
    const __m128i above = _mm_sub_epi8(bytes, _mm_set1_epi8(' '));
    if constexpr (!Quoted) return above;
    return _mm_or_si128(above, _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                            _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'))));
  };
  const auto load = [&text]<class Word>(std::size_t offset, Word word) {
    std::memcpy(&word, text.data() + offset, sizeof word);
    return word;
  };
  // Two loads that may overlap cover any size from one width to two.
  const std::size_t size = text.size();
  __m128i most;
  if (size >= width) {
    most = distances(load(size - width, __m128i{}));
    for (std::size_t at = 0; at < size - width; at += width)
      most = _mm_max_epu8(most, distances(load(at, __m128i{})));
  } else if (size >= 8) {
    most = distances(_mm_set_epi64x(load(0, 0LL), load(size - 8, 0LL)));
  } else if (size != 0) {
    const auto byte = [&text](std::size_t at) -> int {
      return static_cast<unsigned char>(text[at]);
    };
    const int first =
        size >= 4 ? load(0, 0) : ' ' << 24 | byte(0) << 16 | byte(size / 2) << 8 | byte(size - 1);
    const int last = size >= 4 ? load(size - 4, 0) : first;
    most = distances(_mm_set_epi32(first, last, first, last));
  } else {
    return true;
  }
  // Any distance past that of '~' gets its top bit set.
  return _mm_movemask_epi8(_mm_adds_epu8(most, _mm_set1_epi8(0x7f - ('~' - ' ')))) == 0;
  // NOLINTEND(portability-simd-intrinsics)
#else
  // The loop has no early exit, so that compilers can vectorise it.
  bool plain = true;
  for (const char each : text) {
    const auto byte = static_cast<unsigned char>(each);
    plain &= byte >= ' ' && byte < 0x7f && !(Quoted && (byte == '"' || byte == '\\'));
  }
  return plain;
#endif
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
