// Defines google::LogMessage and its kin, from which projects build macros of their own. sotto's
// own LOG does not use them. Each object belongs to the statement that made it, and has no lock.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <ostream>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "../../../detail/filter/path.hpp"
#include "../../../detail/platform/c_syslog.hpp"
#include "front.hpp"

namespace google {

namespace logging::internal {
inline namespace SOTTO_DETAIL_GLOG_ABI {

// The text of a comparison that failed, such as "a == b (1 vs. 2)". False if it held.
struct CheckOpString {
  CheckOpString(std::unique_ptr<std::string> text) noexcept  // NOLINT(*-explicit-*)
      : str_(std::move(text)) {}
  explicit operator bool() const noexcept { return static_cast<bool>(str_); }

  std::unique_ptr<std::string> str_;
};

using LogMessageVoidify = ::sotto::detail::stream_end;

}  // namespace SOTTO_DETAIL_GLOG_ABI
}  // namespace logging::internal

inline namespace SOTTO_DETAIL_GLOG_ABI {

using LogMessageVoidify = ::sotto::detail::stream_end;

// glog 0.6's form of the same result. Whoever takes it deletes `str_`.
struct CheckOpString {
  CheckOpString(std::string* text) noexcept : str_(text) {}      // NOLINT(*-explicit-*)
  CheckOpString(const logging::internal::CheckOpString& result)  // NOLINT(*-explicit-*)
      : str_(result ? new std::string(*result.str_) : nullptr) {}
  explicit operator bool() const noexcept { return str_ != nullptr; }

  std::string* str_;
};

// A statement whose file, line and severity are known only at run time. It sends its text at
// Flush(), or else when it is destroyed, and at FATAL then stops the program.
class LogMessage {
 public:
  // This is a statement's stream. It starts in the classic locale, and has no lock, since only the
  // statement's thread uses it.
  class LogStream : public std::ostream {
   public:
    explicit LogStream(std::streambuf* target) : std::ostream(target) {
      if (getloc() != std::locale::classic()) imbue(std::locale::classic());
    }

    // What google::COUNTER prints.
    int64 ctr() { return ::sotto::detail::occurrence_in(*this); }
    void set_ctr(long long count) {
      ::sotto::detail::occurrence_in(*this) = static_cast<long>(count);
    }
    LogStream* self() noexcept { return this; }
  };

  using SendMethod = void (LogMessage::*)();

  // A record that is given this as its line has no prefix.
  static constexpr int kNoLogPrefix = ::sotto::detail::glog_no_prefix;
  // Where glog cuts a message. Programs size their buffers by it.
  static constexpr std::size_t kMaxLogMessageLen = 30000;

  LogMessage(const char* file, int line, LogSeverity severity = GLOG_INFO)
      : request_{file ? file : "", line, severity} {}

  // Also stores its text in `message`, unless that is null.
  LogMessage(const char* file, int line, LogSeverity severity, std::string* message)
      : LogMessage(file, line, severity) {
    request_.text = message;
  }

  // Appends its text to `lines` in place of logging it, unless that is null.
  LogMessage(const char* file, int line, LogSeverity severity, std::vector<std::string>* lines)
      : LogMessage(file, line, severity) {
    request_.lines = lines;
    request_.logs = lines == nullptr;
  }

  LogMessage(const char* file, int line, LogSeverity severity, LogSink* sink, bool also_logs)
      : LogMessage(file, line, severity) {
    request_.sink = sink;
    request_.logs = also_logs;
  }

  LogMessage(const char* file, int line, LogSeverity severity, int64 counter, SendMethod method)
      : LogMessage(file, line, severity) {
    stream_.set_ctr(counter);
    method_ = method;
  }

  LogMessage(const char* file, int line, const logging::internal::CheckOpString& result)
      : LogMessage(file, line, GLOG_FATAL) {
    stream_ << "Check failed: " << *result.str_ << ' ';
  }
  LogMessage(const char* file, int line, const CheckOpString& result)
      : LogMessage(file, line,
                   logging::internal::CheckOpString{std::unique_ptr<std::string>(result.str_)}) {}

  // Only describes a record, to a prefix formatter.
  LogMessage(const ::sotto::detail::glog_request& described, const LogMessageTime& when)
      : request_(described), time_(when), is_sent_(true) {}

  LogMessage(const LogMessage&) = delete;
  LogMessage& operator=(const LogMessage&) = delete;
  SOTTO_DETAIL_FRAMELESS ~LogMessage() noexcept(false) { Flush(); }

  std::ostream& stream() noexcept { return stream_; }

  SOTTO_DETAIL_FRAMELESS void Flush() {
    if (::sotto::detail::draft_stream* const failure = send())
      ::sotto::detail::stop_in<front>(*failure);
  }

  // The values of a SendMethod.
  void SendToLog() {}
  void SendToSyslogAndLog() {
    constexpr int priorities[NUM_SEVERITIES] = {6, 4, 3, 0};
    const int index = ::sotto::detail::glog_severity_of(level());
    ::sotto::detail::c_syslog(::sotto::detail::user_facility | priorities[index], "%s",
                              ::sotto::detail::as_one_line(*text_.record).c_str());
  }

  // Runs the failure function, or else aborts.
  [[noreturn]] static void Fail() {
    ::sotto::detail::the_glog().flush_files();
    if (const auto instead = ::sotto::detail::the_glog().failure_function.load()) instead();
    std::abort();
  }

  // How many records of exactly this severity have gone to glog's files or console.
  static int64 num_messages(int severity) { return ::sotto::detail::the_glog().count(severity); }

  LogSeverity severity() const noexcept { return ::sotto::detail::as_severity(request_.severity); }
  int line() const noexcept { return request_.line; }
  const char* fullname() const noexcept { return request_.file; }
  const char* basename() const noexcept { return ::sotto::detail::base_name(request_.file).data(); }
  const std::thread::id& thread_id() const noexcept { return thread_; }
  int preserved_errno() const noexcept { return error_; }

  // Reading the time zone is slow, so outside a prefix formatter it is the time of the first call.
  const LogMessageTime& time() const {
    if (time_.timestamp() == 0) time_ = LogMessageTime(std::chrono::system_clock::now());
    return time_;
  }

 protected:
  void end_with_errno() noexcept { text_.record->error = error_; }

 private:
  using front = ::sotto::detail::glog_front;

  ::sotto::level level() const noexcept {
    return ::sotto::detail::level_of_glog(request_.severity);
  }

  // Sends the text, the first time. For a FATAL it returns the failure's stream instead, and
  // Flush() stops the program, so that the backtrace begins in the user's function.
  SOTTO_DETAIL_OUTLINE ::sotto::detail::draft_stream* send() {
    namespace detail = ::sotto::detail;
    if (std::exchange(is_sent_, true)) return nullptr;
    const std::string text = detail::message_of(
        *detail::finished_draft(static_cast<detail::draft_stream&>(*text_.record->stream)));
    detail::draft_stream& opened =
        detail::open_described<front>(request_.file, request_.line, level(), "") << text;
    detail::draft_holder holder{&opened.record()};
    const bool is_on = detail::is_in_main_spec(opened.record().destination);
    if (request_.text || request_.lines || request_.sink)
      detail::the_glog().give_copies(request_, text, is_on);
    if (is_on && method_) (this->*method_)();
    const bool is_fatal = request_.severity >= GLOG_FATAL;
    if (is_fatal || request_.logs) holder.record = nullptr;
    if (is_fatal) return &opened;
    if (request_.logs) front::post(opened);
    return nullptr;
  }

  int error_ = errno;
  ::sotto::detail::glog_request request_;
  ::sotto::detail::draft_holder text_{&::sotto::detail::take_scratch_stream().record()};
  LogStream stream_{text_.record->stream->rdbuf()};
  SendMethod method_ = nullptr;
  std::thread::id thread_ = std::this_thread::get_id();
  mutable LogMessageTime time_;
  bool is_sent_ = false;
};

// This is a LogMessage at FATAL whose destructor the compiler knows never to return. Only the
// statement's thread uses it.
class LogMessageFatal : public LogMessage {
 public:
  LogMessageFatal(const char* file, int line) : LogMessage(file, line, GLOG_FATAL) {}
  LogMessageFatal(const char* file, int line, const logging::internal::CheckOpString& result)
      : LogMessage(file, line, result) {}
  LogMessageFatal(const char* file, int line, const CheckOpString& result)
      : LogMessage(file, line, result) {}
  [[noreturn]] SOTTO_DETAIL_FRAMELESS ~LogMessageFatal() noexcept(false) {
    Flush();
    Fail();
  }
};

// Ends with the text of errno.
class ErrnoLogMessage : public LogMessage {
 public:
  ErrnoLogMessage(const char* file, int line, LogSeverity severity, int64 counter,
                  SendMethod method)
      : LogMessage(file, line, severity, counter, method) {
    end_with_errno();
  }
};

// Takes any operand, and drops it.
class NullStream : public std::ostream {
 public:
  NullStream() : std::ostream(nullptr) {}
  NullStream(const char*, int, const logging::internal::CheckOpString&) : NullStream() {}

  NullStream& stream() noexcept { return *this; }

  template <class T>
  friend NullStream& operator<<(NullStream& stream, const T&) noexcept {
    return stream;
  }
};

// It drops its operands, and then calls LogMessage::Fail(). Only the statement's thread uses it.
class NullStreamFatal : public NullStream {
 public:
  using NullStream::NullStream;
  [[noreturn]] ~NullStreamFatal() override { LogMessage::Fail(); }
};

// What glog 0.6 gives to a prefix callback.
struct LogMessageInfo {
  const char* severity;
  const char* filename;
  int line_number;
  int thread_id;
  const LogMessageTime& time;
};

}  // namespace SOTTO_DETAIL_GLOG_ABI
}  // namespace google

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// glog_formatter::call is one of these two, for a formatter written for glog 0.7 or for 0.6.

inline void format_from_message(const glog_formatter& formatter, std::ostream& out,
                                const glog_request& place, const google::LogMessageTime& time,
                                int /*thread*/) {
  reinterpret_cast<void (*)(std::ostream&, const google::LogMessage&, void*)>(formatter.function)(
      out, google::LogMessage(place, time), formatter.data);
}

inline void format_from_info(const glog_formatter& formatter, std::ostream& out,
                             const glog_request& place, const google::LogMessageTime& time,
                             int thread) {
  const google::LogMessageInfo info{google::GetLogSeverityName(as_severity(place.severity)),
                                    base_name(place.file).data(), place.line, thread, time};
  reinterpret_cast<void (*)(std::ostream&, const google::LogMessageInfo&, void*)>(
      formatter.function)(out, info, formatter.data);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

#define SOTTO_DETAIL_GLOG_MESSAGE(severity, ...) \
  ::google::LogMessage(__FILE__, __LINE__, ::google::severity, __VA_ARGS__)
