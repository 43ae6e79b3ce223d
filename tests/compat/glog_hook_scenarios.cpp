// The scenarios of glog_hooks_test.cpp, whose CHECK is Catch2's.
#include <glog/logging.h>
#include <glog/stl_logging.h>

#include <cstdarg>
#include <cstdio>
#include <iostream>
#include <sotto/capture.hpp>

#include "support/process.hpp"

// Takes the place of the C library's, so that nothing reaches the system's log.
extern "C" [[gnu::format(printf, 2, 3)]] void syslog(int priority, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  std::printf("<%d>", priority);
  std::vprintf(format, arguments);
  va_end(arguments);
}

CHILD_SCENARIO(glog_syslog) {
  SYSLOG(ERROR) << "100%s\nsure";
  SYSLOG_IF(WARNING, args.empty()) << "if";
  for (int i = 0; i < 3; ++i) SYSLOG_EVERY_N(INFO, 2) << google::COUNTER;
}

CHILD_SCENARIO(glog_logs_containers) {
  const std::map<std::string, std::string> login{{"password", "hunter2"}, {"user", "ada"}};
  std::cout << login << std::endl;
  LOG(INFO) << std::vector{login};
  SOTTO_INFO("{}", "native ").with("field", login) << login;
  CHECK_NE(login, login);
}

CHILD_SCENARIO(glog_unruly_hooks) {
  struct logging_logger : google::base::Logger {
    using Logger::Write;
    void Write(bool, std::time_t, const char*, std::size_t) override {
      LOG(INFO) << "from the logger";
      google::FlushLogFiles(google::INFO);
      throw std::runtime_error("full");
    }
    void Flush() override {}
    google::uint32 LogSize() override { return 0; }
  };
  google::InitGoogleLogging("app");
  google::base::SetLogger(google::INFO, new logging_logger);
  LOG(WARNING) << "to the logger";
  google::base::SetLogger(google::INFO, nullptr);
  google::InstallPrefixFormatter([](std::ostream& out, const google::LogMessage&, void*) {
    LOG(INFO) << "from the formatter";
    out << "mine";
  });
  const sotto::capture heard;
  LOG(INFO) << "formatted";
  std::cout << heard.messages().back();
}

CHILD_SCENARIO(glog_string_when_off) {
  FLAGS_minloglevel = google::FATAL;
  std::string text;
  LOG_TO_STRING(ERROR, &text) << "kept " << 1;
  std::cout << text;
}

#line 10 "src/app.cc"
CHILD_SCENARIO(glog_two_places) {
  LOG(INFO) << "first";
  LOG(INFO) << "second";
  if (args.empty()) return;
  FLAGS_log_backtrace_at = args[0];
  LOG(INFO) << "third";
}
