// The exception that this thread is handling, for a crash report.
#pragma once

#include <cxxabi.h>

#include <exception>
#include <typeinfo>

#include "../base/compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Mangled. Null if there is none.
inline const char* current_exception_type() noexcept {
  const std::type_info* const type = abi::__cxa_current_exception_type();
  return type ? type->name() : nullptr;
}

// Null unless it is a std::exception. There must be one.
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
