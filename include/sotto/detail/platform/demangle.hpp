// Turns a mangled C++ name into a readable one, for backtraces and crash reports.
#pragma once

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <string>

#include "../base/concat.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Returns `name` itself if it is not mangled. Pass only the name of a type or of a C++ function:
// that of a C function such as "f" would be read as a type, here float.
SOTTO_DETAIL_COLD std::string demangle(const char* name) {
  const std::unique_ptr<char, void (*)(void*)> readable(
      abi::__cxa_demangle(name, nullptr, nullptr, nullptr), std::free);
  return concat({readable ? readable.get() : name});
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
