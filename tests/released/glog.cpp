// The glog dialect.
#include <glog/log_severity.h>
#include <glog/logging.h>
#include <glog/raw_logging.h>
#include <glog/stl_logging.h>
#include <glog/vlog_is_on.h>

#include "own_names.hpp"
#include "steps.hpp"

using released::noisy;
using released::say;

static_assert(google::GLOG_INFO == 0 && google::GLOG_WARNING == 1 && google::GLOG_ERROR == 2 &&
              google::GLOG_FATAL == 3 && google::NUM_SEVERITIES == 4);
static_assert(google::INFO == 0 && google::WARNING == 1 && google::ERROR == 2 &&
              google::FATAL == 3);
static_assert(google::DFATAL_LEVEL == 3 && DCHECK_IS_ON());
static_assert(std::is_same_v<google::LogSeverity, int>);
static_assert(std::is_same_v<decltype(FLAGS_v), google::int32> &&
              std::is_same_v<decltype(FLAGS_max_log_size), google::uint32> &&
              sizeof(google::int64) == 8 && sizeof(google::uint64) == 8);

STEP(glog_levels) {
  LOG(ERROR) << "error";
  LOG(WARNING) << "warning";
  LOG(INFO) << "info";
  VLOG(1) << "v1";
  VLOG(2) << "v2";
}

STEP(glog_macros) {
  using google::COUNTER;
  LOG(INFO) << std::hex << 255;
  LOG(INFO) << 255 << ' ' << static_cast<const char*>(nullptr) << " two\nlines";
  LOG_IF(INFO, true) << "LOG_IF";
  LOG_IF(INFO, false) << noisy(0);
  LOG_AT_LEVEL(google::GLOG_WARNING) << "LOG_AT_LEVEL";
  VLOG_IF(1, true) << "VLOG_IF";
  VLOG(2) << noisy(0);
  DLOG(INFO) << "DLOG";
  DLOG_IF(INFO, true) << "DLOG_IF";
  DVLOG(1) << "DVLOG";
  DVLOG_IF(1, true) << "DVLOG_IF";
  errno = ENOENT;
  PLOG(INFO) << "PLOG";
  PLOG_IF(INFO, true) << "PLOG_IF";
  for (int i = 1; i <= 3; ++i) {
    LOG_EVERY_N(INFO, 2) << "LOG_EVERY_N " << COUNTER;
    LOG_IF_EVERY_N(INFO, i > 1, 2) << "LOG_IF_EVERY_N " << COUNTER;
    LOG_FIRST_N(INFO, 2) << "LOG_FIRST_N " << COUNTER;
    LOG_EVERY_T(INFO, 3600) << "LOG_EVERY_T " << COUNTER;
    PLOG_EVERY_N(INFO, 2) << "PLOG_EVERY_N " << i;
    PLOG_IF_EVERY_N(INFO, i > 1, 2) << "PLOG_IF_EVERY_N " << i;
    PLOG_FIRST_N(INFO, 2) << "PLOG_FIRST_N " << i;
    PLOG_EVERY_T(INFO, 3600) << "PLOG_EVERY_T " << i;
    VLOG_EVERY_N(1, 2) << "VLOG_EVERY_N " << COUNTER;
    VLOG_IF_EVERY_N(1, i > 1, 2) << "VLOG_IF_EVERY_N " << i;
    VLOG_FIRST_N(1, 2) << "VLOG_FIRST_N " << i;
    VLOG_EVERY_T(1, 3600) << "VLOG_EVERY_T " << i;
    DLOG_EVERY_N(INFO, 2) << "DLOG_EVERY_N " << i;
    DLOG_IF_EVERY_N(INFO, i > 1, 2) << "DLOG_IF_EVERY_N " << i;
    DLOG_FIRST_N(INFO, 2) << "DLOG_FIRST_N " << i;
    DLOG_EVERY_T(INFO, 3600) << "DLOG_EVERY_T " << i;
    DVLOG_EVERY_N(1, 2) << "DVLOG_EVERY_N " << i;
    DVLOG_IF_EVERY_N(1, i > 1, 2) << "DVLOG_IF_EVERY_N " << i;
    DVLOG_FIRST_N(1, 2) << "DVLOG_FIRST_N " << i;
    DVLOG_EVERY_T(1, 3600) << "DVLOG_EVERY_T " << i;
  }
  google::LogMessage("lib/a.cc", 1).stream() << "LogMessage";
  google::LogMessageVoidify() & google::LogMessage("b.cc", 2, google::ERROR).stream() << "Voidify";
  const std::vector<int> numbers{1, 2};
  LOG(INFO) << numbers << ", " << std::map<int, char>{{1, 'a'}} << ", " << std::pair(1, 2);
  say(VLOG_IS_ON(1), VLOG_IS_ON(2), google::GetLogSeverityName(1), google::LogSeverityNames[2]);
  google::PrintSequence(std::cout, numbers.begin(), numbers.end());
  std::cout << std::endl;
  RAW_LOG(WARNING, "RAW_LOG %d", 1);
  RAW_VLOG(1, "RAW_VLOG");
  RAW_DLOG(INFO, "RAW_DLOG");
  RAW_DCHECK(!numbers.empty(), "passes");
}

STEP(glog_checks) {
  int one = 1;
  const int* const null = nullptr;
  CHECK(one == 1) << noisy(0);
  CHECK_STRCASEEQ("a", "A");
  say("forwarded", *CHECK_NOTNULL(&one), *DCHECK_NOTNULL(&one));
  FAILING(LOG(FATAL) << "FATAL");
  FAILING(LOG(DFATAL) << "DFATAL");
  FAILING(google::LogMessageFatal("a.cc", 1).stream() << "LogMessageFatal");
  FAILING(LOG_ASSERT(one == 2));
  FAILING(DLOG_ASSERT(one == 2));
  FAILING(CHECK(one == 2) << "operand");
  errno = ENOENT;
  FAILING(PCHECK(one == 2) << "open");
  FAILING(CHECK_EQ(noisy(1), 2) << "operand");
  FAILING(CHECK_NE(one, 1));
  FAILING(CHECK_LT(one, 1));
  FAILING(CHECK_LE(one, 0));
  FAILING(CHECK_GT(one, 1));
  FAILING(CHECK_GE(one, 2));
  FAILING(CHECK_STREQ("a", "A"));
  FAILING(CHECK_STRNE("a", "a"));
  FAILING(CHECK_STRCASEEQ("a", "b"));
  FAILING(CHECK_STRCASENE("a", "A"));
  FAILING(CHECK_DOUBLE_EQ(1.5, 2.5));
  FAILING(CHECK_NEAR(2.5, 1.5, 0.25));
  FAILING(CHECK_NOTNULL(null));
  FAILING(DCHECK(one == 2));
  FAILING(DCHECK_EQ(one, 2));
  FAILING(DCHECK_NE(one, 1));
  FAILING(DCHECK_LT(one, 1));
  FAILING(DCHECK_LE(one, 0));
  FAILING(DCHECK_GT(one, 1));
  FAILING(DCHECK_GE(one, 2));
  FAILING(DCHECK_STREQ("a", "A"));
  FAILING(DCHECK_STRNE("a", "a"));
  FAILING(DCHECK_STRCASEEQ("a", "b"));
  FAILING(DCHECK_STRCASENE("a", "A"));
  FAILING(DCHECK_DOUBLE_EQ(1.5, 2.5));
  FAILING(DCHECK_NEAR(2.5, 1.5, 0.25));
  FAILING(DCHECK_NOTNULL(null));
}

STEP(glog_flags) {
  say(FLAGS_v, FLAGS_minloglevel, FLAGS_stderrthreshold, FLAGS_logbuflevel, FLAGS_logbufsecs,
      FLAGS_logfile_mode, FLAGS_max_log_size);
  say(FLAGS_logtostderr, FLAGS_logtostdout, FLAGS_alsologtostderr, FLAGS_colorlogtostderr,
      FLAGS_colorlogtostdout, FLAGS_log_prefix, FLAGS_log_year_in_prefix,
      FLAGS_timestamp_in_logfile_name, FLAGS_stop_logging_if_full_disk);
  say("texts:", FLAGS_vmodule, FLAGS_log_dir, FLAGS_log_link);
}

STEP(glog_sinks) {
  struct with_time final : google::LogSink {
    using LogSink::send;
    void send(google::LogSeverity severity, const char* path, const char* name, int line,
              const google::LogMessageTime& time, const char* text, std::size_t size) override {
      std::cout << path << ' ' << ToString(severity, name, line, time, text, size) << std::endl;
    }
    void WaitTillSent() override { std::cout << "WaitTillSent" << std::endl; }
  } first;
  struct with_tm final : google::LogSink {
    using LogSink::send;
    void send(google::LogSeverity severity, const char*, const char*, int, const std::tm*,
              const char* text, std::size_t size) override {
      std::cout << severity << ' ' << std::string_view(text, size) << std::endl;
    }
  } second;
  google::AddLogSink(&first);
  LOG(WARNING) << "one";
  google::RemoveLogSink(&first);
  google::AddLogSink(&second);
  LOG(ERROR) << "two";
  SOTTO_ERROR("native");
  google::RemoveLogSink(&second);

  const auto when = std::chrono::system_clock::from_time_t(1798214954);
  const google::LogMessageTime time(when + std::chrono::microseconds(7));
  say(time.year(), time.month(), time.day(), time.hour(), time.min(), time.sec(), time.usec());
  say(time.dayOfWeek(), time.dayInYear(), time.dst(), time.gmtoff(), time.gmtoffset().count());
  say(time.timestamp(), time.tm().tm_hour, time.when() > when, google::LogMessageTime().usec());
}

STEP(glog_init) { google::InitGoogleLogging("bin/prog"); }
STEP(glog_is_initialized) { say(google::IsGoogleLoggingInitialized()); }
STEP(glog_shutdown) { google::ShutdownGoogleLogging(); }
STEP(glog_flush) { google::FlushLogFiles(google::GLOG_INFO); }
STEP(glog_to_stderr) { google::LogToStderr(); }
STEP(glog_copy_warnings) { google::SetStderrLogging(google::GLOG_WARNING); }
STEP(glog_set_vlog_level) { say("was", google::SetVLOGLevel("glog", 2)); }
STEP(glog_store_flags) { FLAGS_v = 1; }
STEP(glog_signal_handler) { google::InstallFailureSignalHandler(); }
STEP(glog_fatal) { LOG(FATAL) << "stop"; }
STEP(glog_raw_check) { RAW_CHECK(noisy(1) == 2, "raw"); }

// What 0.2.0 added, for a project's own macros, prefix and files.
STEP(glog_own_parts) {
  struct own_file final : google::base::Logger {
    using Logger::Write;
    void Write(bool, std::time_t, const char* line, std::size_t size) override {
      std::cout << "own file: " << std::string_view(line, size) << std::flush;
    }
    void Flush() override {}
    google::uint32 LogSize() override { return 0; }
  };
  google::InitGoogleLogging("app");
  google::base::SetLogger(google::GLOG_INFO, new own_file);
  google::InstallPrefixFormatter([](std::ostream& prefix, const google::LogMessage& message,
                                    void*) { prefix << message.basename() << '>'; });
  COMPACT_GOOGLE_LOG_INFO.stream() << "compact";
  google::ShutdownGoogleLogging();
  google::InstallFailureWriter([](const char*, std::size_t) {});
  google::EnableLogCleaner(std::chrono::minutes(5));
  google::DisableLogCleaner();
  CHECK_OP_LOG(_EQ, ==, 1, 2, google::LogMessageFatal) << "own check";
}

STEP(glog_name_files) {
  google::SetLogDestination(google::GLOG_INFO, "named/all");
  google::SetLogDestination(google::GLOG_WARNING, "");
  google::SetLogDestination(google::GLOG_ERROR, "");
  google::SetLogSymlink(google::GLOG_INFO, "link");
  google::SetLogFilenameExtension(".txt");
}

STEP(glog_failure_function) {
  const google::logging_fail_func_t leave = [] { std::_Exit(7); };
  say("the first:", google::InstallFailureFunction(leave) == nullptr);
}
