// Lets the library catch and throw in code that also compiles with -fno-exceptions.
#pragma once

#include <cstdlib>
#include <exception>

#include "compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Runs `work`, and hands the text of anything that it throws to `on_error`. An exception of type
// `Passed` is let through, as is the unwinding of a cancelled thread.
template <class Passed = struct nothing_passes, class Work, class OnError>
SOTTO_DETAIL_INLINE void contain(Work&& work, [[maybe_unused]] OnError&& on_error) {
#if SOTTO_DETAIL_EXCEPTIONS
  try {
    work();
  } catch (const Passed&) {
    throw;
  } catch (const std::exception& error) {
    on_error(error.what());
  } catch (...) {
    if (!std::current_exception()) throw;
    on_error("unknown exception");
  }
#else
  work();
#endif
}

struct nothing_passes {};

// Throws `error`, or aborts in a build without exceptions.
template <class Error>
[[noreturn]] void throw_or_abort([[maybe_unused]] const Error& error) {
#if SOTTO_DETAIL_EXCEPTIONS
  throw error;
#else
  std::abort();
#endif
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
