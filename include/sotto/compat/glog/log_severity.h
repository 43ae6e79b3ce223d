// glog's severities.
#pragma once

#include "../../detail/base/abi.hpp"
#include "types.h"

#define SOTTO_DETAIL_GLOG_ABI SOTTO_DETAIL_JOIN(sotto_glog_, SOTTO_DETAIL_ABI)

namespace google {
// Keeps these symbols apart from those of a real glog in the same process.
inline namespace SOTTO_DETAIL_GLOG_ABI {

// An enum as in glog 0.7, if the program asks for that, and otherwise an int as in 0.6. Both are
// passed alike, so the compiled library serves both.
#if defined(SOTTO_GLOG_SEVERITY_ENUM) && SOTTO_GLOG_SEVERITY_ENUM

enum LogSeverity : int {
  GLOG_INFO,
  GLOG_WARNING,
  GLOG_ERROR,
  GLOG_FATAL,
#ifndef GLOG_NO_ABBREVIATED_SEVERITIES
  INFO = GLOG_INFO,
  WARNING = GLOG_WARNING,
#ifndef ERROR
  ERROR = GLOG_ERROR,
#endif
  FATAL = GLOG_FATAL,
#endif
};

#else

using LogSeverity = int;

inline constexpr LogSeverity GLOG_INFO = 0;
inline constexpr LogSeverity GLOG_WARNING = 1;
inline constexpr LogSeverity GLOG_ERROR = 2;
inline constexpr LogSeverity GLOG_FATAL = 3;

#ifndef GLOG_NO_ABBREVIATED_SEVERITIES
inline constexpr LogSeverity INFO = GLOG_INFO;
inline constexpr LogSeverity WARNING = GLOG_WARNING;
#ifndef ERROR  // a macro of <windows.h>
inline constexpr LogSeverity ERROR = GLOG_ERROR;
#endif
inline constexpr LogSeverity FATAL = GLOG_FATAL;
#endif

#endif

inline constexpr int NUM_SEVERITIES = 4;

#ifdef NDEBUG
enum { DEBUG_MODE = 0 };
#else
enum { DEBUG_MODE = 1 };
#endif

inline constexpr const char* LogSeverityNames[NUM_SEVERITIES] = {"INFO", "WARNING", "ERROR",
                                                                 "FATAL"};

constexpr const char* GetLogSeverityName(LogSeverity severity) {
  return severity >= 0 && severity < NUM_SEVERITIES ? LogSeverityNames[severity] : "UNKNOWN";
}

}  // namespace SOTTO_DETAIL_GLOG_ABI
}  // namespace google

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

template <class Severity = google::LogSeverity>
constexpr Severity as_severity(int number) {
  return static_cast<Severity>(number);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

#ifdef NDEBUG
#define DFATAL_LEVEL ERROR
#define IF_DEBUG_MODE(code)
#else
#define DFATAL_LEVEL FATAL
#define IF_DEBUG_MODE(code) code
#endif
