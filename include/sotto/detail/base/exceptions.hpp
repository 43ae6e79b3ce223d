// Lets the library catch and throw in code that also compiles with -fno-exceptions.
#pragma once

#include <cstdlib>
#include <exception>

#include "compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

#if SOTTO_DETAIL_EXCEPTIONS
// Returns the text of the exception that the caller is handling, or throws it on if contain() lets
// it through. With this out of line, each use of contain() compiles only one handler.
template <class Passed>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_COLD const char* text_of_caught() {
  if (!std::current_exception()) throw;
  try {
    throw;
  } catch (const Passed&) {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "unknown exception";
  }
}
#endif

// Runs `work`, and hands the text of anything that it throws to `on_error`. An exception of type
// `Passed` is let through, as is the unwinding of a cancelled thread.
template <class Passed = struct nothing_passes, class Work, class OnError>
SOTTO_DETAIL_INLINE void contain(Work&& work, [[maybe_unused]] OnError&& on_error) {
#if SOTTO_DETAIL_EXCEPTIONS
  try {
    work();
  } catch (...) {
    on_error(text_of_caught<Passed>());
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
