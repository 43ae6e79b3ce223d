// The readable form of a mangled name.
#pragma once

#include <cxxabi.h>

#include <cstdlib>
#include <string>

#include "../base/concat.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// `name` is a type's, or a C++ function's. The name of a C function, such as "f", may pass for a
// type.
SOTTO_DETAIL_COLD std::string demangle(const char* name) {
  char* const readable = abi::__cxa_demangle(name, nullptr, nullptr, nullptr);
  std::string text = concat({readable ? readable : name});
  std::free(readable);
  return text;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
