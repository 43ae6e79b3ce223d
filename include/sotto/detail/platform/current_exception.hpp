// Describes the exception that the calling thread is handling, so that a crash report can name an
// uncaught one.
#pragma once

#include <cxxabi.h>

#include <exception>
#include <typeinfo>

#include "../base/compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Returns the mangled name of its type, or null if there is no exception.
inline const char* current_exception_type() noexcept {
  const std::type_info* const type = abi::__cxa_current_exception_type();
  return type ? type->name() : nullptr;
}

// Returns what() of a std::exception, or null for any other type. Call it only if
// current_exception_type() has found an exception.
SOTTO_DETAIL_COLD const char* current_exception_text() noexcept {
#if SOTTO_DETAIL_EXCEPTIONS
  try {
    throw;
  } catch (const std::exception& error) {
    return error.what();  // the handler that was running keeps it alive
  } catch (...) {
  }
#endif
  return nullptr;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
