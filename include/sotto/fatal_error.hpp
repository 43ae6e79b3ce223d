// What a FATAL or a failed check throws, or hands to a handler.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "detail/base/compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI {

// what() is the message, without a prefix or a backtrace.
class SOTTO_DETAIL_EXPORT fatal_error : public std::runtime_error {
 public:
  fatal_error(const std::string& message, std::string file, int line, std::string backtrace)
      : std::runtime_error(message),
        file_(std::move(file)),
        backtrace_(std::move(backtrace)),
        line_(line) {}

  const std::string& file() const noexcept { return file_; }
  int line() const noexcept { return line_; }
  const std::string& backtrace() const noexcept { return backtrace_; }

 private:
  std::string file_;
  std::string backtrace_;
  int line_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI
