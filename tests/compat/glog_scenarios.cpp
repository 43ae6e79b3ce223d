// The glog side of dialects_test.cpp, whose CHECK is Catch2's.
#include <dlfcn.h>
#include <glog/logging.h>
#include <glog/raw_logging.h>
#include <sys/wait.h>
#include <unistd.h>
#include <chrono>

#include <atomic>
#include <csignal>
#include <iostream>
#include <sotto/capture.hpp>
#include <thread>

#include "support/process.hpp"

void log_through_tvm(const char* text);

namespace {

struct counting_sink : google::LogSink {
  using LogSink::send;
  void send(google::LogSeverity, const char*, const char*, int, const std::tm*, const char*,
            std::size_t) override {
    ++sent;
    if (logs) LOG(INFO) << "from the sink";
  }
  void WaitTillSent() override { ++waited; }

  bool logs = false;
  int sent = 0;
  std::atomic<int> waited{0};
};

void wait_for_input() {
  std::cout << "waiting" << std::endl;
  std::cin.get();
}

}  // namespace

CHILD_SCENARIO(glog_levels) {
  if (!args.empty()) google::InitGoogleLogging("app");
  LOG(INFO) << "info";
  LOG(WARNING) << "warning";
  for (int level = 0; level < 3; ++level) VLOG(level) << "v" << level;
}

CHILD_SCENARIO(glog_follows_changes) {
  const auto probe = [](const char* when) { VLOG(1) << when; };
  probe("at first");
  FLAGS_v = 1;
  probe("v raised");
  sotto::set_spec("glog_scenarios=0");
  probe("spec set");
  sotto::set_spec("other=5");
  probe("spec elsewhere");
  FLAGS_minloglevel = 1;
  probe("minloglevel raised");
  FLAGS_minloglevel = 0;
  probe("minloglevel lowered");
}

CHILD_SCENARIO(glog_limits_verbose_rates) {
  for (int i = 0; i < 10; ++i) {
    if (i == 5) FLAGS_v = 1;
    VLOG_FIRST_N(1, 2) << "first " << i;
    VLOG_EVERY_N(1, 3) << "every " << i << " counter " << google::COUNTER;
    VLOG_EVERY_T(1, 3600) << "hourly " << i;
  }
}

CHILD_SCENARIO(glog_records_history) {
  VLOG(2) << "quiet detail";
  FLAGS_v = 1;
  VLOG(1) << "printed detail";
  CHECK_EQ(args.size(), 9) << "too few";
}

CHILD_SCENARIO(glog_buffers) {
  google::InitGoogleLogging("app");
  FLAGS_log_dir = args[0];
  LOG(INFO) << "first";
  LOG(INFO) << "second";
  if (args[1] == "warning") LOG(WARNING) << "third";
  if (args[1] == "much") LOG(INFO) << std::string(4096, 'x');
  if (args[1] == "flush") google::FlushLogFiles(google::INFO);
  if (args[1] == "crash" || args[1] == "term") {
    google::InstallFailureSignalHandler();
    LOG(INFO) << "third";
    std::raise(args[1] == "crash" ? SIGSEGV : SIGTERM);
  }
  wait_for_input();
}

CHILD_SCENARIO(glog_forks) {
  google::InitGoogleLogging("app");
  LOG(INFO) << "parent 1";
  LOG(INFO) << "parent 2";
  if (fork() == 0) {
    LOG(INFO) << "child";
    _exit(0);
  }
  wait(nullptr);
  LOG(INFO) << "parent 3";
}

CHILD_SCENARIO(glog_fills_a_file) {
  google::InitGoogleLogging("app");
  LOG(INFO) << std::string(1 << 20, 'x');
  std::this_thread::sleep_for(std::chrono::milliseconds(1100));
  LOG(INFO) << "next file";
}

CHILD_SCENARIO(glog_sinks_come_and_go) {
  google::InitGoogleLogging("app");
  counting_sink steady;
  google::AddLogSink(&steady);
  std::vector<std::thread> threads;
  threads.reserve(3);
  for (int i = 0; i < 3; ++i) {
    threads.emplace_back([] {
      for (int n = 0; n < 300; ++n) LOG(INFO) << n;
    });
  }
  for (int i = 0; i < 100; ++i) {
    const auto brief = std::make_unique<counting_sink>();
    google::AddLogSink(brief.get());
    google::RemoveLogSink(brief.get());
  }
  for (std::thread& each : threads) each.join();
  steady.logs = true;
  LOG(INFO) << "last";
  google::RemoveLogSink(&steady);
  std::cout << "sent=" << steady.sent << " waited=" << steady.waited;
}

CHILD_SCENARIO(glog_sends_to_a_sink_that_logs) {
  counting_sink talker;
  talker.logs = true;
  google::AddLogSink(&talker);
  LOG_TO_SINK_BUT_NOT_TO_LOGFILE(&talker, INFO) << "only sent";
  google::RemoveLogSink(&talker);
  std::cout << talker.sent;
}

CHILD_SCENARIO(glog_sink_removes_itself) {
  struct leaving_sink : counting_sink {
    using counting_sink::send;
    void send(google::LogSeverity, const char*, const char*, int, const std::tm*, const char*,
              std::size_t) override {
      if (++sent == 2) google::RemoveLogSink(this);
    }
    void WaitTillSent() override {
      ++waited;
      while (!may_go) std::this_thread::yield();
    }
    std::atomic<bool> may_go{false};
  } sink;
  google::AddLogSink(&sink);
  std::thread other([] { LOG(INFO) << "first"; });
  while (sink.waited == 0) std::this_thread::yield();
  LOG(INFO) << "second";
  sink.may_go = true;
  other.join();
  LOG(INFO) << "heard " << sink.sent;
}

namespace {
struct throws_when_printed {
  bool operator==(const throws_when_printed&) const = default;
};
std::ostream& operator<<(std::ostream&, throws_when_printed) { throw std::runtime_error("no"); }
}  // namespace

CHILD_SCENARIO(glog_operand_throws) {
  try {
    CHECK_NE(throws_when_printed(), throws_when_printed());
  } catch (const std::runtime_error&) {
    std::cout << "the check was cancelled";
  }
}

CHILD_SCENARIO(glog_throws) {
  try {
    CHECK_LT(2, 1) << "thrown";
  } catch (const sotto::fatal_error& error) {
    std::cout << error.what();
  }
}

CHILD_SCENARIO(glog_odd_text) {
  LOG(INFO) << static_cast<const char*>(nullptr) << "\nI20260101 forged\x1b";
  RAW_LOG(INFO, "%s", "\x1b[31m\nI20260101 forged\n");
  RAW_LOG(INFO, "%s", std::string(3000, 'x').c_str());
  RAW_LOG(INFO, "%s", std::string(2999, 'x').c_str());
}

CHILD_SCENARIO(glog_plugin) {
  FLAGS_logtostderr = true;
  google::InitGoogleLogging("app");
  counting_sink sink;
  google::AddLogSink(&sink);
  void* plugin = dlopen(args[0].c_str(), RTLD_NOW | RTLD_LOCAL);
  const auto visit = reinterpret_cast<void (*)(int)>(CHECK_NOTNULL(dlsym(plugin, "visit")));
  visit(1);
  FLAGS_v = 1;
  visit(2);
  dlclose(plugin);
  FLAGS_v = 2;
  VLOG(2) << "host";
  google::RemoveLogSink(&sink);
  std::cout << sink.sent;
}

CHILD_SCENARIO(three_voices) {
  if (!args.empty()) google::InitGoogleLogging("app");
  const sotto::capture heard;
  for (int i = 0; i < 2; ++i) {
    SOTTO_INFO("native");
    SOTTO_VLOG(1, "native verbose");
    LOG(INFO) << "glog";
    VLOG(1) << "glog verbose";
    log_through_tvm("tvm");
  }
  std::cout << heard.messages().size();
}

#undef GOOGLE_STRIP_LOG
#define GOOGLE_STRIP_LOG 1

CHILD_SCENARIO(glog_stripped) {
  int calls = 0;
  LOG(INFO) << "stripped " << ++calls << std::hex << 255;
  VLOG(0) << ++calls;
  (calls == 1 ? LOG(WARNING) : LOG(INFO)) << "kept " << calls + 10;
}
