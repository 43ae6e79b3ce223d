// Declares the C library's syslog() under another name. Including <syslog.h> would give the program
// macros such as LOG_INFO, which clash with glog's.
#pragma once

#include "../base/compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline constexpr int user_facility = 1 << 3;

// Windows has no syslog(), so a program that calls this does not link there.
void c_syslog(int priority, const char* format,
              ...) __asm__(SOTTO_DETAIL_TEXT_OF(__USER_LABEL_PREFIX__) "syslog");

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
