// Reads the processor's cycle counter, which is the cheapest clock that a statement can use.
#pragma once

#include <cstdint>

#include "../base/compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// The count means something only where cycles_are_sound() in clock.hpp says so.
SOTTO_DETAIL_INLINE std::uint64_t read_cycles() noexcept {
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
  std::uint64_t count = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(count));
  return count;
#else
  return 0;
#endif
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
