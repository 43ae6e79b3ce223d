// Asks the processor to fetch the cache line that is `Distance` bytes past a place. These are only
// hints, so that address need not be mapped.
#pragma once

#include <cstdint>

#include "compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

template <int Distance>
SOTTO_DETAIL_INLINE const void* ahead_of(const char* place) noexcept {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(place) + Distance);
}

template <int Distance>
SOTTO_DETAIL_INLINE void prefetch_for_reading(const char* place) noexcept {
  __builtin_prefetch(ahead_of<Distance>(place));
}

template <int Distance>
SOTTO_DETAIL_INLINE void prefetch_for_writing(const char* place) noexcept {
#ifdef __x86_64__
  // Without -mprfchw the builtin would only fetch the line for reading.
  asm("prefetchw %c1(%0)" : : "r"(place), "i"(Distance));
#else
  __builtin_prefetch(ahead_of<Distance>(place), 1);
#endif
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
