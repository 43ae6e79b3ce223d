// Keeps the host's floating-point traps, rounding mode and flags apart from sotto's formatting.
#pragma once

#include "../base/compiler.hpp"

#ifdef __SSE2_MATH__
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// While this object lives, the calling thread traps on nothing and rounds to the nearest. Its
// destructor restores the former state, flags included. Compilers move arithmetic across it, so it
// protects only calls into libraries.
class default_float_environment {
 public:
  default_float_environment(const default_float_environment&) = delete;
  default_float_environment& operator=(const default_float_environment&) = delete;

#ifdef __SSE2_MATH__
  // <cfenv> would also save the x87 unit, which is slow and which doubles do not use.
  default_float_environment() noexcept { _mm_setcsr(_MM_MASK_MASK); }
  ~default_float_environment() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#else
  default_float_environment() noexcept {
    std::feholdexcept(&saved_);
    std::fesetround(FE_TONEAREST);
  }
  ~default_float_environment() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_;
#endif
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
