// Defines google::LogSink, from which a program's sinks derive, and the time that they are given.
#pragma once

#include <chrono>
#include <cstddef>
#include <ctime>
#include <string>

#include "../../glog/log_severity.h"
#include "flags.hpp"

namespace google {
inline namespace SOTTO_DETAIL_GLOG_ABI {
class LogMessageTime;
}
}  // namespace google

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

SOTTO_DETAIL_DIALECT_END std::tm glog_calendar_time(std::time_t, bool is_utc) noexcept;
SOTTO_DETAIL_DIALECT_END int glog_utc_offset(std::time_t) noexcept;
// As in "I20261226 21:20:00.000000 4711 conn.cc:57] ", for the calling thread.
SOTTO_DETAIL_DIALECT_END std::string glog_prefix(int severity, const char* file, int line,
                                                 const google::LogMessageTime&, bool has_year);

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

namespace google {
inline namespace SOTTO_DETAIL_GLOG_ABI {

// A record's time, broken down in the local zone, or in UTC under log_utc_time. It is a plain
// value.
class LogMessageTime {
 public:
  LogMessageTime() = default;
  explicit LogMessageTime(std::chrono::system_clock::time_point time)
      : when_(time),
        is_utc_(FLAGS_log_utc_time),
        local_(::sotto::detail::glog_calendar_time(timestamp(), is_utc_)) {}
  explicit LogMessageTime(std::tm local)
      : LogMessageTime(std::chrono::system_clock::from_time_t(std::mktime(&local))) {}
  // `now` is the same time in seconds since the epoch, with its fraction.
  LogMessageTime(std::time_t time, double now)
      : LogMessageTime(
            std::chrono::system_clock::from_time_t(time) +
            std::chrono::microseconds(static_cast<long>((now - static_cast<double>(time)) * 1e6))) {
  }

  const std::chrono::system_clock::time_point& when() const noexcept { return when_; }
  std::time_t timestamp() const noexcept { return std::chrono::system_clock::to_time_t(when_); }
  const std::tm& tm() const noexcept { return local_; }

  int year() const noexcept { return local_.tm_year; }  // since 1900
  int month() const noexcept { return local_.tm_mon; }  // from 0
  int day() const noexcept { return local_.tm_mday; }
  int hour() const noexcept { return local_.tm_hour; }
  int(min)() const noexcept { return local_.tm_min; }
  int sec() const noexcept { return local_.tm_sec; }
  int usec() const noexcept {
    return static_cast<int>(when_.time_since_epoch() / std::chrono::microseconds(1) % 1'000'000);
  }
  int dayOfWeek() const noexcept { return local_.tm_wday; }
  int dayInYear() const noexcept { return local_.tm_yday; }
  int dst() const noexcept { return local_.tm_isdst; }
  long gmtoff() const noexcept {
    return is_utc_ ? 0 : ::sotto::detail::glog_utc_offset(timestamp());
  }
  std::chrono::seconds gmtoffset() const noexcept { return std::chrono::seconds(gmtoff()); }

 private:
  std::chrono::system_clock::time_point when_{};
  bool is_utc_ = false;
  std::tm local_{};
};

// Override either send(). Calls of it never overlap, and what it logs does not reach the sinks.
class SOTTO_DETAIL_EXPORT LogSink {
 public:
  virtual ~LogSink() = default;

  virtual void send(LogSeverity severity, const char* full_filename, const char* base_filename,
                    int line, const LogMessageTime& time, const char* message,
                    std::size_t message_len) {
    send(severity, full_filename, base_filename, line, &time.tm(), message, message_len);
  }
  virtual void send(LogSeverity, const char*, const char*, int, const std::tm*, const char*,
                    std::size_t) {}

  // Follows each send(), outside any lock, and may log.
  virtual void WaitTillSent() {}

  static std::string ToString(LogSeverity severity, const char* file, int line,
                              const LogMessageTime& time, const char* message,
                              std::size_t message_len) {
    return ::sotto::detail::glog_prefix(severity, file, line, time, FLAGS_log_year_in_prefix)
        .append(message, message_len);
  }
};

}  // namespace SOTTO_DETAIL_GLOG_ABI
}  // namespace google
