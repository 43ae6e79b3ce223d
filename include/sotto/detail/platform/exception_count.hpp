// Counts the exceptions that are in flight on this thread.
#pragma once

#include <exception>

#ifdef __GLIBCXX__
#include <cxxabi.h>
#endif

#include "../base/buffer.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

#ifdef __GLIBCXX__
SOTTO_DETAIL_LOCAL inline constinit thread_local const void* exception_globals = nullptr;
#endif

// It gives what std::uncaught_exceptions() does. That call takes 6 ns, and a span needs two. The
// Itanium C++ ABI puts the count in each thread's __cxa_eh_globals, after one pointer.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE int exceptions_in_flight() noexcept {
#ifdef __GLIBCXX__
  if (SOTTO_DETAIL_UNLIKELY(!exception_globals)) exception_globals = ::abi::__cxa_get_globals();
  return load<int>(static_cast<const char*>(exception_globals) + sizeof(void*));
#else
  return std::uncaught_exceptions();
#endif
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
