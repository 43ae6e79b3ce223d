// The C library's syslog(), without <syslog.h> and its macros such as LOG_INFO.
#pragma once

#include "../base/compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline constexpr int user_facility = 1 << 3;

// A program that calls it does not link on Windows.
void c_syslog(int priority, const char* format,
              ...) __asm__(SOTTO_DETAIL_TEXT_OF(__USER_LABEL_PREFIX__) "syslog");

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
