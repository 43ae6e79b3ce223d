// Stands in for TVM's header of this name. Put include/sotto/compat/for_tvm on the include path
// before TVM's own headers, and leave src/runtime/logging.cc out of the build.
//
// It adds to <sotto/compat/tvm.hpp> the names that the rest of TVM takes from here. Some of them
// are also macros of <syslog.h>. docs/migration.md lists the differences.
#pragma once

// TVM's own header is skipped, should a relative path reach it.
#define TVM_RUNTIME_LOGGING_H_

#include "../../../sotto_detail/tvm/version.hpp"

// Up to 0.23, TVM's sources rely on this header for these. A program that has only the statements
// lacks them.
#if defined(TVM_VERSION) && SOTTO_DETAIL_TVM_ERRORS != SOTTO_DETAIL_TVM_ONE_KIND && \
    __has_include(<dmlc/common.h>)
#include <dmlc/common.h>
#include <dmlc/thread_local.h>
#endif

#include "../../../tvm.hpp"

#define TVM_ALWAYS_INLINE inline __attribute__((always_inline))
#define TVM_NO_INLINE __attribute__((noinline))
#define TVM_THROW_EXCEPTION noexcept(false)

#define TVM_LOG_LEVEL_DEBUG 0
#define TVM_LOG_LEVEL_INFO 1
#define TVM_LOG_LEVEL_WARNING 2
#define TVM_LOG_LEVEL_ERROR 3
#define TVM_LOG_LEVEL_FATAL 4

#define LOG_DEBUG SOTTO_DETAIL_TVM_DEBUG
#define LOG_INFO SOTTO_DETAIL_TVM_INFO
#define LOG_WARNING SOTTO_DETAIL_TVM_WARNING
#define LOG_ERROR SOTTO_DETAIL_TVM_ERROR
#define LOG_FATAL SOTTO_DETAIL_TVM_FATAL
#define LOG_DFATAL SOTTO_DETAIL_TVM_DFATAL

#ifndef TVM_LOG_CUSTOMIZE
#define TVM_LOG_CUSTOMIZE 0
#endif

#if TVM_LOG_CUSTOMIZE
#include "../../../sotto_detail/tvm/custom_front.hpp"
#undef SOTTO_DETAIL_TVM_FRONT
#define SOTTO_DETAIL_TVM_FRONT tvm_custom_front
#endif

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

template <class Front>
draft_stream& open_tvm_message(const std::string& file, int line, int tvm_level) {
  const level severity = tvm_level >= TVM_LOG_LEVEL_ERROR     ? level::error
                         : tvm_level == TVM_LOG_LEVEL_WARNING ? level::warning
                                                              : level::info;
  return open_described<Front>(file.c_str(), line, severity, "")
         << (tvm_level == TVM_LOG_LEVEL_DEBUG ? "Debug: " : "");
}

// These two are statements whose place is known only at run time.

template <class Front>
struct tvm_message : open_statement<Front> {
  tvm_message(const std::string& file, int line, int tvm_level)
      : open_statement<Front>(open_tvm_message<Front>(file, line, tvm_level)) {}
};

template <class Front>
struct tvm_fatal : stopping_statement<Front> {
  tvm_fatal(const std::string& file, int line)
      : stopping_statement<Front>(open_described<Front>(file.c_str(), line, level::fatal, "")) {}
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

namespace tvm::runtime {

#if SOTTO_DETAIL_TVM_ERRORS == SOTTO_DETAIL_TVM_OWN_ERRORS
// Says that the caller's environment, such as Python, already holds the error to report.
class SOTTO_DETAIL_EXPORT EnvErrorAlreadySet : public Error {
 public:
  explicit EnvErrorAlreadySet(const std::string& message) : Error(message) {}
};
#endif

namespace detail {
using LogMessage = ::sotto::detail::tvm_message<::sotto::detail::SOTTO_DETAIL_TVM_FRONT>;
using LogFatal = ::sotto::detail::tvm_fatal<::sotto::detail::SOTTO_DETAIL_TVM_FRONT>;
}  // namespace detail

}  // namespace tvm::runtime
