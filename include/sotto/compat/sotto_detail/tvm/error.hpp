// Defines the exceptions that TVM's failures throw up to TVM 0.20, and the backtrace that they
// carry.
#pragma once

#include <ctime>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "../../../detail/platform/clock.hpp"
#include "../../../detail/platform/process.hpp"
#include "../../../log.hpp"
#include "../level_list.hpp"

#ifdef DMLC_USE_LOGGING_LIBRARY
#include <dmlc/logging.h>
#endif

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

#ifdef DMLC_USE_LOGGING_LIBRARY
using tvm_error_base = ::dmlc::Error;
#else
using tvm_error_base = std::runtime_error;
#endif

// Reads TVM_BACKTRACE_LIMIT. A negative result leaves the number of frames to sotto's settings.
inline int tvm_frame_limit() {
  const std::string_view text = trim(environment_value("TVM_BACKTRACE_LIMIT"));
  if (text.empty() || !environment_value("SOTTO_BACKTRACE").empty()) return -1;
  if (const auto limit = parse_signed(text); limit && *limit >= 0) return *limit;
  [[maybe_unused]] static const bool warned =
      (warn("TVM_BACKTRACE_LIMIT: '" + std::string(text) + "' is not a number of frames"), true);
  return -1;
}

// sotto's "#0 name at file:line" becomes "  0: name", with the place on a line of its own.
SOTTO_DETAIL_COLD std::string tvm_backtrace(const void* caller) {
  const std::string frames = the_controls().backtrace(caller, tvm_frame_limit());
  std::string text = "Stack trace:\n";
  for (std::size_t start = 0, end = 0; (end = frames.find('\n', start)) != std::string::npos;
       start = end + 1) {
    std::string frame = frames.substr(start + 1, end - start);
    frame.insert(frame.find(' '), ":");
    if (const std::size_t place = frame.find(" at "); place != std::string::npos)
      frame.insert(place, "\n       ");
    text.append("  ").append(frame);
  }
  return text;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

namespace tvm::runtime {

// The caller's stack: "Stack trace:", then numbered frames.
SOTTO_DETAIL_OUTLINE std::string Backtrace() {
  return ::sotto::detail::tvm_backtrace(__builtin_return_address(0));
}

// This is the base of TVM's exceptions. Its message never changes, so it needs no lock.
class SOTTO_DETAIL_EXPORT Error : public ::sotto::detail::tvm_error_base {
 public:
  explicit Error(const std::string& message) : ::sotto::detail::tvm_error_base(message) {}
};

// what() is full_message(): "[HH:MM:SS] file:line: ", the message, a newline and the backtrace.
class SOTTO_DETAIL_EXPORT InternalError : public Error {
 public:
  InternalError(std::string file, int lineno, std::string message,
                std::time_t time = std::time(nullptr), std::string backtrace = Backtrace())
      : Error(""),
        file_(std::move(file)),
        message_(std::move(message)),
        backtrace_(std::move(backtrace)),
        time_(time),
        lineno_(lineno) {
    const std::tm local = ::sotto::detail::local_time(time_);
    char clock[16];
    full_message_.assign(clock, std::strftime(clock, sizeof clock, "[%H:%M:%S] ", &local));
    full_message_ += file_ + ':' + std::to_string(lineno_) + ": " + message_ + '\n' + backtrace_;
  }

  const std::string& file() const noexcept { return file_; }
  int lineno() const noexcept { return lineno_; }
  const std::string& message() const noexcept { return message_; }
  const std::time_t& time() const noexcept { return time_; }
  const std::string& backtrace() const noexcept { return backtrace_; }
  const std::string& full_message() const noexcept { return full_message_; }
  const char* what() const noexcept override { return full_message_.c_str(); }

 private:
  std::string file_;
  std::string message_;
  std::string backtrace_;
  std::string full_message_;
  std::time_t time_;
  int lineno_;
};

}  // namespace tvm::runtime

namespace tvm {
using runtime::Error;
using runtime::InternalError;
}  // namespace tvm

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

SOTTO_DETAIL_LOCAL inline auto tvm_failure(std::string file, int line, std::string message,
                                           const void* caller) {
  return ::tvm::runtime::InternalError(std::move(file), line, std::move(message),
                                       std::time(nullptr), tvm_backtrace(caller));
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
