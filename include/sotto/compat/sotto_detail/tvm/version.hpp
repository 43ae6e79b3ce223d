// Finds out which TVM is on the include path, since its versions throw different errors.
//
// SOTTO_DETAIL_TVM_ERRORS is one of the three constants below.
#pragma once

#include <string_view>

#include "../../../detail/base/abi.hpp"

#define SOTTO_DETAIL_TVM_OWN_ERRORS 0  // up to TVM 0.20, and where there is no TVM
#define SOTTO_DETAIL_TVM_KIND_IN_MESSAGE \
  1                                  // 0.21 to 0.23: ffi::Error, of the kind that the text names
#define SOTTO_DETAIL_TVM_ONE_KIND 2  // from 0.24: ffi::Error, of the kind InternalError

#if __has_include(<tvm/runtime/c_runtime_api.h>)
#include <tvm/runtime/c_runtime_api.h>
#define SOTTO_DETAIL_TVM_ERRORS SOTTO_DETAIL_TVM_OWN_ERRORS
#elif __has_include(<tvm/runtime/base.h>)
#include <tvm/runtime/base.h>
#ifdef TVM_RUNTIME_DLL
#define SOTTO_DETAIL_TVM_ERRORS SOTTO_DETAIL_TVM_ONE_KIND
#else
#define SOTTO_DETAIL_TVM_ERRORS SOTTO_DETAIL_TVM_KIND_IN_MESSAGE
#endif
#elif __has_include(<tvm/runtime/device_api.h>)
#error "sotto does not support this TVM, which has neither runtime/base.h nor c_runtime_api.h"
#else
#define SOTTO_DETAIL_TVM_ERRORS SOTTO_DETAIL_TVM_OWN_ERRORS
#endif

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// `version` is as in "0.26.dev0".
constexpr bool is_tvm_up_to(std::string_view version, int last_minor) {
  if (!version.starts_with("0.")) return false;
  int minor = 0;
  for (const char digit : version.substr(2, version.find('.', 2) - 2))
    minor = 10 * minor + (digit - '0');
  return minor <= last_minor;
}

#ifdef TVM_VERSION
static_assert(is_tvm_up_to(TVM_VERSION,
                           SOTTO_DETAIL_TVM_ERRORS == SOTTO_DETAIL_TVM_OWN_ERRORS ? 20 : 27),
              "sotto does not support TVM " TVM_VERSION ": it knows the releases up to 0.27");
#endif

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
