// A fast test for text that needs no escaping.
#pragma once

#include <cstddef>
#include <string_view>

#include "compiler.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace sotto::inline v1::detail {

// Whether every byte is printable ASCII, and with `Quoted` neither a quote nor a backslash.
template <bool Quoted>
SOTTO_DETAIL_INLINE bool is_plain(std::string_view text) noexcept {
#ifdef __SSE2__
  // NOLINTBEGIN(portability-simd-intrinsics)
  constexpr std::size_t width = sizeof(__m128i);
  if (text.size() >= width) {
    const auto special = [&](std::size_t offset) {
      const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(text.data() + offset));
      // The comparison is signed, so it also finds the bytes from 0x80 up.
      const __m128i found = _mm_or_si128(_mm_cmplt_epi8(bytes, _mm_set1_epi8(' ')),
                                         _mm_cmpeq_epi8(bytes, _mm_set1_epi8(0x7f)));
      if constexpr (!Quoted) return found;
      return _mm_or_si128(found, _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                              _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'))));
    };
    const std::size_t last = text.size() - width;
    __m128i found = special(last);
    for (std::size_t at = 0; at < last; at += width) found = _mm_or_si128(found, special(at));
    return _mm_movemask_epi8(found) == 0;
  }
  // NOLINTEND(portability-simd-intrinsics)
#endif
  // No early exit, so that compilers can vectorise it.
  bool plain = true;
  for (const char each : text) {
    const auto byte = static_cast<unsigned char>(each);
    plain &= byte >= ' ' && byte < 0x7f && !(Quoted && (byte == '"' || byte == '\\'));
  }
  return plain;
}

}  // namespace sotto::inline v1::detail
