// glog's interface, on sotto. Put include/sotto/compat on the include path and keep the source.
//
//   google::InitGoogleLogging(argv[0]);
//   LOG(INFO) << "listening on " << port;
//   CHECK_EQ(shape.size(), 3) << "bad shape";
//
// GLOG_ variables and FLAGS_ work as before, and SOTTO_ variables win over them.
// docs/migration.md lists the differences.
#pragma once

#ifdef SOTTO_DETAIL_HAS_TVM_MACROS
#error "<glog/logging.h> and <sotto/compat/tvm.hpp> both define LOG: use one in a source file"
#endif
#define SOTTO_DETAIL_HAS_GLOG_MACROS

// Programs rely on glog for these.
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cinttypes>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <iomanip>
#include <memory>
#include <optional>
#include <ostream>
#include <sstream>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "../sotto_detail/glog/check_parts.hpp"
#include "export.h"
#include "log_severity.h"
#include "platform.h"

// Each is an object whose stream() takes the operands. A project adds a severity by defining one
// more.
#define COMPACT_GOOGLE_LOG_INFO SOTTO_DETAIL_GLOG_AT(info, 0)
#define COMPACT_GOOGLE_LOG_WARNING SOTTO_DETAIL_GLOG_AT(warning, 1)
#define COMPACT_GOOGLE_LOG_ERROR SOTTO_DETAIL_GLOG_AT(error, 2)
#define COMPACT_GOOGLE_LOG_0 COMPACT_GOOGLE_LOG_ERROR  // <windows.h> defines ERROR as 0
#define COMPACT_GOOGLE_LOG_FATAL SOTTO_DETAIL_DIALECT_FATAL_STATEMENT(glog_front)
#ifdef NDEBUG
#define COMPACT_GOOGLE_LOG_DFATAL COMPACT_GOOGLE_LOG_ERROR
#else
#define COMPACT_GOOGLE_LOG_DFATAL COMPACT_GOOGLE_LOG_FATAL
#endif

// A severity is INFO, WARNING, ERROR, FATAL or DFATAL. LOG is a std::ostream, and always evaluates
// its operands.
#define LOG(severity) COMPACT_GOOGLE_LOG_##severity.stream()
#define LOG_IF(severity, condition) SOTTO_DETAIL_STREAM_IF((condition), LOG(severity))
#define LOG_EVERY_N(severity, n) LOG_IF_EVERY_N(severity, true, n)
#define LOG_IF_EVERY_N(severity, condition, n) \
  SOTTO_DETAIL_GLOG_RATE(SOTTO_DETAIL_GLOG_NTH(condition, n), LOG(severity))
#define LOG_FIRST_N(severity, n) SOTTO_DETAIL_GLOG_RATE(SOTTO_DETAIL_GLOG_FIRST(n), LOG(severity))
#define LOG_EVERY_T(severity, seconds) \
  SOTTO_DETAIL_GLOG_RATE(SOTTO_DETAIL_GLOG_DUE(seconds), LOG(severity))
#define LOG_AT_LEVEL(severity) ::google::LogMessage(__FILE__, __LINE__, severity).stream()
#define LOG_ASSERT(condition) LOG_IF(FATAL, !(condition)) << "Assert failed: " #condition

// These log, and also store their text in a std::string* or hand it to a google::LogSink*.
#define LOG_TO_STRING(severity, message) \
  LOG_TO_STRING_##severity(static_cast<::std::string*>(message)).stream()
#define LOG_TO_STRING_INFO(message) SOTTO_DETAIL_GLOG_MESSAGE(GLOG_INFO, message)
#define LOG_TO_STRING_WARNING(message) SOTTO_DETAIL_GLOG_MESSAGE(GLOG_WARNING, message)
#define LOG_TO_STRING_ERROR(message) SOTTO_DETAIL_GLOG_MESSAGE(GLOG_ERROR, message)
#define LOG_TO_STRING_FATAL(message) SOTTO_DETAIL_GLOG_MESSAGE(GLOG_FATAL, message)
#define LOG_TO_SINK(sink, severity) \
  SOTTO_DETAIL_GLOG_MESSAGE(GLOG_##severity, static_cast<::google::LogSink*>(sink), true).stream()

// These give their text to a std::vector<std::string>* or a sink in place of logging it.
#define LOG_STRING(severity, lines) \
  LOG_TO_STRING_##severity(static_cast<::std::vector<::std::string>*>(lines)).stream()
#define LOG_TO_SINK_BUT_NOT_TO_LOGFILE(sink, severity) \
  SOTTO_DETAIL_GLOG_MESSAGE(GLOG_##severity, static_cast<::google::LogSink*>(sink), false).stream()

// These log, and also call the C library's syslog().
#define SYSLOG(severity) \
  SOTTO_DETAIL_GLOG_MESSAGE(GLOG_##severity, 0, &::google::LogMessage::SendToSyslogAndLog).stream()
#define SYSLOG_IF(severity, condition) SOTTO_DETAIL_STREAM_IF((condition), SYSLOG(severity))
#define SYSLOG_EVERY_N(severity, n) \
  SOTTO_DETAIL_GLOG_RATE(SOTTO_DETAIL_GLOG_NTH(true, n), SYSLOG(severity))
#define SYSLOG_ASSERT(condition) SYSLOG_IF(FATAL, !(condition)) << "Assert failed: " #condition

// These append the text of errno.
#define PLOG(severity) ::sotto::detail::with_errno(COMPACT_GOOGLE_LOG_##severity.stream())
#define PLOG_IF(severity, condition) SOTTO_DETAIL_STREAM_IF((condition), PLOG(severity))
#define PLOG_EVERY_N(severity, n) PLOG_IF_EVERY_N(severity, true, n)
#define PLOG_IF_EVERY_N(severity, condition, n) \
  SOTTO_DETAIL_GLOG_RATE(SOTTO_DETAIL_GLOG_NTH(condition, n), PLOG(severity))
#define PLOG_FIRST_N(severity, n) SOTTO_DETAIL_GLOG_RATE(SOTTO_DETAIL_GLOG_FIRST(n), PLOG(severity))
#define PLOG_EVERY_T(severity, seconds) \
  SOTTO_DETAIL_GLOG_RATE(SOTTO_DETAIL_GLOG_DUE(seconds), PLOG(severity))
#define PCHECK(condition)                                                          \
  SOTTO_DETAIL_STREAM_IF(!static_cast<bool>(condition),                            \
                         ::sotto::detail::with_errno(SOTTO_DETAIL_DIALECT_FAILURE( \
                             glog_front, "Check failed: " #condition " ")))
#define CHECK_ERR(call) PLOG_IF(FATAL, (call) == -1) << #call

#define VLOG_IS_ON(level) SOTTO_DETAIL_DIALECT_VLOG_IS_ON(glog_front, "glog", level)
#define VLOG(level) VLOG_IF(level, true)
#define VLOG_IF(level, condition) SOTTO_DETAIL_GLOG_VLOG(level, condition, true)
#define VLOG_EVERY_N(level, n) VLOG_IF_EVERY_N(level, true, n)
#define VLOG_IF_EVERY_N(level, condition, n) \
  SOTTO_DETAIL_GLOG_VERBOSE_RATE(level, condition, is_nth(n, [] {}))
#define VLOG_FIRST_N(level, n) \
  SOTTO_DETAIL_GLOG_VERBOSE_RATE(level, true, SOTTO_DETAIL_GLOG_FIRST(n))
#define VLOG_EVERY_T(level, seconds) \
  SOTTO_DETAIL_GLOG_VERBOSE_RATE(level, true, SOTTO_DETAIL_GLOG_DUE(seconds))

#define CHECK(condition) \
  SOTTO_DETAIL_DIALECT_CHECK(glog_front, (condition), "Check failed: " #condition " ")
#define CHECK_EQ(a, b) SOTTO_DETAIL_GLOG_CHECK_OP(eq, a, "==", b)
#define CHECK_NE(a, b) SOTTO_DETAIL_GLOG_CHECK_OP(ne, a, "!=", b)
#define CHECK_LT(a, b) SOTTO_DETAIL_GLOG_CHECK_OP(lt, a, "<", b)
#define CHECK_LE(a, b) SOTTO_DETAIL_GLOG_CHECK_OP(le, a, "<=", b)
#define CHECK_GT(a, b) SOTTO_DETAIL_GLOG_CHECK_OP(gt, a, ">", b)
#define CHECK_GE(a, b) SOTTO_DETAIL_GLOG_CHECK_OP(ge, a, ">=", b)
#define CHECK_STREQ(a, b) SOTTO_DETAIL_GLOG_CHECK_TEXT("STREQ", a, "==", b, true, exact)
#define CHECK_STRNE(a, b) SOTTO_DETAIL_GLOG_CHECK_TEXT("STRNE", a, "!=", b, false, exact)
#define CHECK_STRCASEEQ(a, b) SOTTO_DETAIL_GLOG_CHECK_TEXT("STRCASEEQ", a, "==", b, true, ignored)
#define CHECK_STRCASENE(a, b) SOTTO_DETAIL_GLOG_CHECK_TEXT("STRCASENE", a, "!=", b, false, ignored)
#define CHECK_NOTNULL(pointer)                                                            \
  SOTTO_DETAIL_DIALECT_SITE(glog_front, "Check failed: '" #pointer "' Must be non NULL ") \
      .not_null(pointer)
#define CHECK_DOUBLE_EQ(a, b) SOTTO_DETAIL_GLOG_CHECK_NEAR(a, b, 1e-15L, "0.000000000000001L")
#define CHECK_NEAR(a, b, margin) \
  SOTTO_DETAIL_GLOG_CHECK_NEAR(a, b, margin, SOTTO_DETAIL_EXPANDED((margin)))
// clang-format off
#define CHECK_INDEX(index, array) CHECK(index < (sizeof(array)/sizeof(array[0])))
#define CHECK_BOUND(bound, array) CHECK(bound <= (sizeof(array)/sizeof(array[0])))
// clang-format on

// For a project's own macros. `name` is _EQ or its like, and `message_class` is made from a file, a
// line and a CheckOpString.
#define CHECK_OP(name, op, a, b) \
  SOTTO_DETAIL_GLOG_CHECK_OP(SOTTO_DETAIL_GLOG_RELATION##name, a, #op, b)
#define CHECK_OP_LOG(name, op, a, b, message_class)                                           \
  SOTTO_DETAIL_GLOG_CHECK_INTO(SOTTO_DETAIL_VARIABLE, SOTTO_DETAIL_GLOG_RELATION##name, a, b, \
                               #a " " #op " " #b, message_class)
#define LOG_EVERY_N_VARNAME(base, line) SOTTO_DETAIL_JOIN(base, line)
#define LOG_OCCURRENCES LOG_EVERY_N_VARNAME(occurrences_, __LINE__)
#define LOG_OCCURRENCES_MOD_N LOG_EVERY_N_VARNAME(occurrences_mod_n_, __LINE__)
#ifndef GOOGLE_PREDICT_BRANCH_NOT_TAKEN
#define GOOGLE_PREDICT_BRANCH_NOT_TAKEN(x) (SOTTO_DETAIL_UNLIKELY(x))
#endif
#ifndef GOOGLE_PREDICT_FALSE
#define GOOGLE_PREDICT_FALSE(x) (SOTTO_DETAIL_UNLIKELY(x))
#endif
#ifndef GOOGLE_PREDICT_TRUE
#define GOOGLE_PREDICT_TRUE(x) (SOTTO_DETAIL_LIKELY(x))
#endif

// Under NDEBUG, unless DCHECK_ALWAYS_ON is defined, these are compiled but never run.
#define DLOG_IF(severity, condition) LOG_IF(severity, DCHECK_IS_ON() && (condition))
#define DLOG_EVERY_N(severity, n) SOTTO_DETAIL_IF_DCHECK LOG_EVERY_N(severity, n)
#define DLOG_IF_EVERY_N(severity, condition, n) \
  SOTTO_DETAIL_IF_DCHECK LOG_IF_EVERY_N(severity, condition, n)
#define DLOG_FIRST_N(severity, n) SOTTO_DETAIL_IF_DCHECK LOG_FIRST_N(severity, n)
#define DLOG_EVERY_T(severity, seconds) SOTTO_DETAIL_IF_DCHECK LOG_EVERY_T(severity, seconds)
#define DLOG_ASSERT(condition) DLOG_IF(FATAL, !(condition)) << "Assert failed: " #condition
#define DVLOG(level) SOTTO_DETAIL_IF_DCHECK VLOG(level)
#define DVLOG_IF(level, condition) SOTTO_DETAIL_IF_DCHECK VLOG_IF(level, condition)
#define DVLOG_EVERY_N(level, n) SOTTO_DETAIL_IF_DCHECK VLOG_EVERY_N(level, n)
#define DVLOG_IF_EVERY_N(level, condition, n) \
  SOTTO_DETAIL_IF_DCHECK VLOG_IF_EVERY_N(level, condition, n)
#define DVLOG_FIRST_N(level, n) SOTTO_DETAIL_IF_DCHECK VLOG_FIRST_N(level, n)
#define DVLOG_EVERY_T(level, seconds) SOTTO_DETAIL_IF_DCHECK VLOG_EVERY_T(level, seconds)
#define DCHECK(condition) SOTTO_DETAIL_IF_DCHECK CHECK(condition)
#define DCHECK_EQ(a, b) SOTTO_DETAIL_IF_DCHECK CHECK_EQ(a, b)
#define DCHECK_NE(a, b) SOTTO_DETAIL_IF_DCHECK CHECK_NE(a, b)
#define DCHECK_LT(a, b) SOTTO_DETAIL_IF_DCHECK CHECK_LT(a, b)
#define DCHECK_LE(a, b) SOTTO_DETAIL_IF_DCHECK CHECK_LE(a, b)
#define DCHECK_GT(a, b) SOTTO_DETAIL_IF_DCHECK CHECK_GT(a, b)
#define DCHECK_GE(a, b) SOTTO_DETAIL_IF_DCHECK CHECK_GE(a, b)
#define DCHECK_STREQ(a, b) SOTTO_DETAIL_IF_DCHECK CHECK_STREQ(a, b)
#define DCHECK_STRNE(a, b) SOTTO_DETAIL_IF_DCHECK CHECK_STRNE(a, b)
#define DCHECK_STRCASEEQ(a, b) SOTTO_DETAIL_IF_DCHECK CHECK_STRCASEEQ(a, b)
#define DCHECK_STRCASENE(a, b) SOTTO_DETAIL_IF_DCHECK CHECK_STRCASENE(a, b)
#define DCHECK_DOUBLE_EQ(a, b) SOTTO_DETAIL_IF_DCHECK CHECK_DOUBLE_EQ(a, b)
#define DCHECK_NEAR(a, b, margin) SOTTO_DETAIL_IF_DCHECK CHECK_NEAR(a, b, margin)
#if DCHECK_IS_ON()
#define DLOG(severity) LOG(severity)
#define DCHECK_NOTNULL(pointer) CHECK_NOTNULL(pointer)
#else
#define DLOG(severity) LOG_IF(severity, false)
#define DCHECK_NOTNULL(pointer) ::sotto::detail::unchecked(pointer)
#endif

namespace google {
inline namespace SOTTO_DETAIL_GLOG_ABI {

// As an operand of a rate-limited statement: how often that statement has been reached.
enum PRIVATE_Counter { COUNTER };

SOTTO_DETAIL_LOCAL inline std::ostream& operator<<(std::ostream& stream, PRIVATE_Counter) {
  return stream << ::sotto::detail::occurrence_in(stream);
}

inline void LogAtLevel(LogSeverity severity, const std::string& message) {
  LOG_AT_LEVEL(severity) << message;
}

// From here on records go to files, and the calling module's FLAGS_ are the ones that count. As in
// glog, any failure function is forgotten. A second call only renames the files that are not open
// yet.
SOTTO_DETAIL_LOCAL inline void InitGoogleLogging(const char* argv0) {
  ::sotto::detail::initialize_glog(argv0 ? argv0 : "UNKNOWN");
}

// `formatter` writes each line's prefix, on the thread that logs. Null brings glog's own back.
using PrefixFormatterCallback = void (*)(std::ostream&, const LogMessage&, void* data);
inline void InstallPrefixFormatter(PrefixFormatterCallback formatter, void* data = nullptr) {
  ::sotto::detail::the_glog().set_formatter(
      {formatter ? ::sotto::detail::format_from_message : nullptr,
       reinterpret_cast<void (*)()>(formatter), data});
}

// The same, as glog 0.6 has it.
using CustomPrefixCallback = void (*)(std::ostream&, const LogMessageInfo&, void* data);
SOTTO_DETAIL_LOCAL inline void InitGoogleLogging(const char* argv0, CustomPrefixCallback formatter,
                                                 void* data = nullptr) {
  ::sotto::detail::the_glog().set_formatter(
      {formatter ? ::sotto::detail::format_from_info : nullptr,
       reinterpret_cast<void (*)()>(formatter), data});
  InitGoogleLogging(argv0);
}

inline bool IsGoogleLoggingInitialized() { return ::sotto::detail::the_glog().is_initialized(); }

inline void ShutdownGoogleLogging() { ::sotto::detail::the_glog().shut_down(); }

// A severity's file is named by `stem`, the time and the process id. "" asks for no file.
inline void SetLogDestination(LogSeverity severity, const char* stem) {
  ::sotto::detail::the_glog().rename_file(severity, ::sotto::detail::glog_state::name_part::stem,
                                          stem);
}

// The link to a severity's file is `name`.SEVERITY. "" asks for no link.
inline void SetLogSymlink(LogSeverity severity, const char* name) {
  ::sotto::detail::the_glog().rename_file(severity, ::sotto::detail::glog_state::name_part::link,
                                          name);
}

inline void SetLogFilenameExtension(const char* extension) {
  for (int severity = 0; severity < NUM_SEVERITIES; ++severity) {
    ::sotto::detail::the_glog().rename_file(
        severity, ::sotto::detail::glog_state::name_part::extension, extension);
  }
}

// Goes in the heading of each file that is begun from now on.
inline void SetApplicationFingerprint(const std::string& fingerprint) {
  ::sotto::detail::the_glog().set_fingerprint(fingerprint);
}

inline void SetStderrLogging(LogSeverity lowest) { FLAGS_stderrthreshold = lowest; }

inline void LogToStderr() {
  SetStderrLogging(GLOG_INFO);
  for (int severity = 0; severity < NUM_SEVERITIES; ++severity)
    SetLogDestination(::sotto::detail::as_severity(severity), "");
}

// Both flush every severity. Unlike in glog, the second takes the same locks as the first.
inline void FlushLogFiles(LogSeverity) { ::sotto::detail::the_glog().flush_files(); }
inline void FlushLogFilesUnsafe(LogSeverity lowest) { FlushLogFiles(lowest); }

// Log files are made in the first of these folders.
inline const std::vector<std::string>& GetLoggingDirectories() {
  ::sotto::detail::glog_front::prepare(true);
  return ::sotto::detail::the_glog().folders();
}

template <class Texts = std::vector<std::string>>
void GetExistingTempDirectories(Texts* folders) {
  folders->assign(1, ::sotto::detail::glog_temporary_folder());
}

// While a severity's file is being written, its earlier files are deleted once they are this old.
inline void EnableLogCleaner(const std::chrono::minutes& age) {
  ::sotto::detail::the_glog().clean_files_after(std::int64_t{age.count()} * 60);
}
inline void EnableLogCleaner(unsigned days) {
  ::sotto::detail::the_glog().clean_files_after(std::int64_t{days} * 86'400);
}
inline void DisableLogCleaner() { ::sotto::detail::the_glog().clean_files_after(-1); }

// If the file is larger than `limit`, only its last `keep` bytes stay.
inline void TruncateLogFile(const char* path, uint64 limit, uint64 keep) {
  const std::optional<int> error = ::sotto::detail::truncate_glog_file(path, limit, keep);
  if (!error) return;
  if (*error == 0) {
    LOG_AT_LEVEL(GLOG_INFO) << "Truncating " << path << " to " << keep << " bytes";
  } else {
    LOG_AT_LEVEL(GLOG_ERROR) << "Unable to truncate " << path
                             << ::sotto::detail::errno_suffix(*error);
  }
}

// Keeps the last MiB of each, if it is a file that has outgrown max_log_size.
inline void TruncateStdoutStderr() {
  for (const char* path : {"/proc/self/fd/1", "/proc/self/fd/2"})
    TruncateLogFile(path, uint64{FLAGS_max_log_size} << 20, uint64{1} << 20);
}

// Returns the level that the pattern had.
inline int SetVLOGLevel(const char* module_pattern, int level) {
  return ::sotto::detail::the_glog().set_module_level(module_pattern, level);
}

// Turns on sotto's crash report, and has the buffered records written on SIGTERM, SIGINT and
// SIGHUP.
inline void InstallFailureSignalHandler() { ::sotto::detail::handle_signals_for_glog(); }
inline bool IsFailureSignalHandlerInstalled() {
  return ::sotto::detail::the_glog().handles_signals.load();
}

// `writer` gets each line of that handler's report too, inside the handler. It may log through
// glog.
inline void InstallFailureWriter(void (*writer)(const char* line, std::size_t size)) {
  ::sotto::detail::the_glog().set_failure_writer(writer);
}

// Writes the first failure's line to stderr again.
inline void ReprintFatalMessage() { ::sotto::detail::the_glog().reprint_failure(); }

SOTTO_DETAIL_FRAMELESS std::string GetStackTrace() { return ::sotto::backtrace(); }

// `function` runs after a failure's message, in place of the backtrace. If it returns, the program
// aborts. Returns the function before it, which at first is null.
using logging_fail_func_t = void (*)();
inline logging_fail_func_t InstallFailureFunction(logging_fail_func_t function) {
  return ::sotto::detail::the_glog().failure_function.exchange(function);
}

// Both are thread-safe, and the caller owns the sink. RemoveLogSink waits until no thread is in the
// sink, unless it is called from a sink.
inline void AddLogSink(LogSink* sink) { ::sotto::detail::the_glog().add_sink(sink); }
inline void RemoveLogSink(LogSink* sink) { ::sotto::detail::the_glog().remove_sink(sink); }

}  // namespace SOTTO_DETAIL_GLOG_ABI

namespace base {
inline namespace SOTTO_DETAIL_GLOG_ABI {

// Returns the logger that SetLogger was given. Without one, it returns a logger that writes to the
// severity's file, and that any thread may use.
inline Logger* GetLogger(LogSeverity severity) {
  return ::sotto::detail::the_glog().logger(severity);
}

// `logger` is deleted when it is replaced, or by ShutdownGoogleLogging.
inline void SetLogger(LogSeverity severity, Logger* logger) {
  ::sotto::detail::the_glog().set_logger(severity, logger);
}

}  // namespace SOTTO_DETAIL_GLOG_ABI
}  // namespace base
}  // namespace google
