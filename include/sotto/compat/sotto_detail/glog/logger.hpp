// Defines google::base::Logger, with which a program replaces a severity's log file.
#pragma once

#include <chrono>
#include <cstddef>
#include <ctime>

#include "../../glog/export.h"
#include "../../glog/log_severity.h"

namespace google::base {
inline namespace SOTTO_DETAIL_GLOG_ABI {

// Override either Write(). It gets whole lines, on the thread that logs, and calls never overlap.
class SOTTO_DETAIL_EXPORT Logger {
 public:
  virtual ~Logger() = default;

  virtual void Write(bool force_flush, const std::chrono::system_clock::time_point& timestamp,
                     const char* message, std::size_t message_len) {
    Write(force_flush, std::chrono::system_clock::to_time_t(timestamp), message, message_len);
  }
  virtual void Write(bool, std::time_t, const char*, std::size_t) {}

  virtual void Flush() = 0;
  virtual uint32 LogSize() = 0;
};

}  // namespace SOTTO_DETAIL_GLOG_ABI
}  // namespace google::base
