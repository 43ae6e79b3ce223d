// Makes the exception that TVM's failures throw from TVM 0.21 on, which is tvm-ffi's. Its backtrace
// is tvm-ffi's too, since TVM's Python side parses that.
#pragma once

#include <tvm/ffi/error.h>

#include <string>
#include <utility>

#include "../../../log.hpp"
#include "version.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

SOTTO_DETAIL_INLINE const TVMFFIByteArray* tvm_ffi_backtrace(const std::string& file, int line) {
#ifdef TVM_FFI_VERSION_MAJOR
  return TVMFFIBacktrace(file.c_str(), line, "", 0);
#else
  return TVMFFITraceback(file.c_str(), line, "");  // as TVM 0.21 names it
#endif
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

#if SOTTO_DETAIL_TVM_ERRORS == SOTTO_DETAIL_TVM_KIND_IN_MESSAGE

namespace tvm::runtime {

using ffi::EnvErrorAlreadySet;
using ffi::Error;

// The first word of the message that ends in "Error:" is taken out of it, and names the kind.
class SOTTO_DETAIL_EXPORT InternalError : public Error {
 public:
  InternalError(const std::string& file, int lineno, std::string message)
      : Error(split(std::move(message), ::sotto::detail::tvm_ffi_backtrace(file, lineno))) {}

 private:
  static Error split(std::string text, const TVMFFIByteArray* frames) {
    const std::size_t found = text.find("Error:");
    if (found == std::string::npos) return {"InternalError", std::move(text), frames};
    const std::size_t start = text.rfind(' ', found) + 1;
    const std::size_t colon = text.find(':', found);
    std::string name = text.substr(start, colon - start);
    text.erase(start, name.size() + (text[colon + 1] == ' ' ? 2 : 1));
    return {std::move(name), std::move(text), frames};
  }
};

}  // namespace tvm::runtime

namespace tvm {
using runtime::Error;
using runtime::InternalError;
}  // namespace tvm

#endif

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

SOTTO_DETAIL_LOCAL inline auto tvm_failure(const std::string& file, int line, std::string message,
                                           const void* /*caller*/) {
#if SOTTO_DETAIL_TVM_ERRORS == SOTTO_DETAIL_TVM_KIND_IN_MESSAGE
  return ::tvm::runtime::InternalError(file, line, std::move(message));
#else
  return ::tvm::ffi::Error("InternalError", std::move(message), tvm_ffi_backtrace(file, line));
#endif
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
