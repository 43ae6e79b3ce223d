// A program written for glog 0.7. glog_hooks_test.cpp runs it.
#define SOTTO_GLOG_SEVERITY_ENUM 1

#include <glog/export.h>
#include <glog/flags.h>
#include <glog/logging.h>
#include <glog/platform.h>
#include <glog/raw_logging.h>
#include <glog/types.h>

#include <chrono>
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <stdexcept>
#include <string>
#include <thread>
#include <type_traits>

#if defined(__linux__) != defined(GLOG_OS_LINUX)
#error "glog/platform.h names another system"
#endif
static_assert(std::is_enum_v<google::LogSeverity> && google::LogSeverity::GLOG_ERROR == 2);

namespace {

#line 100 "src/app.cc"
void write_prefix(std::ostream& out, const google::LogMessage& message, void* data) {
  const auto age = std::chrono::system_clock::now() - message.time().when();
  out << google::GetLogSeverityName(message.severity()) << ' ' << message.fullname() << ' '
      << message.basename() << ' ' << std::setw(4) << message.line() << ' '
      << (message.thread_id() == std::this_thread::get_id()) << (age < std::chrono::hours(1))
      << ++*static_cast<int*>(data);
}

struct printing_logger : google::base::Logger {
  using Logger::Write;
  void Write(bool, const std::chrono::system_clock::time_point&, const char* message,
             std::size_t size) override {
    std::cout << "logger: " << std::string(message, size);
  }
  void Flush() override {}
  google::uint32 LogSize() override { return 0; }
};

struct printing_message {
  printing_message(const char*, int, const google::logging::internal::CheckOpString& result) {
    throw std::logic_error(*result.str_);
  }
  static std::ostream& stream() { return std::cout; }
};

__attribute__((noreturn)) void throw_failure() { throw std::logic_error("from the function"); }

void prefixes() {
  static int calls = 0;
  google::InstallPrefixFormatter(write_prefix, &calls);
  google::base::SetLogger(google::GLOG_INFO, new printing_logger);
  LOG(INFO) << "first";
  LOG(ERROR) << "second";
  google::InstallPrefixFormatter(nullptr);
  FLAGS_log_prefix = false;
  LOG(INFO) << "third";
}

void failures() {
  std::cout << (google::InstallFailureFunction(throw_failure) == nullptr) << '\n';
  std::cout << *google::logging::internal::Check_LTImpl(2, 1, "less") << '\n';
  FLAGS_log_prefix = false;
  for (const bool own : {true, false}) {
    try {
      CHECK_OP_LOG(_EQ, ==, own, false, printing_message);
      CHECK(own) << "caught";
    } catch (const std::logic_error& error) {
      std::cout << error.what() << '\n';
    }
  }
  google::ReprintFatalMessage();
}

void restored() {
  google::SetApplicationFingerprint("build 7");
  google::InstallFailureFunction(google::InstallFailureFunction(throw_failure));
  LOG(FATAL) << "stops";
}

void files() {
  FLAGS_log_file_header = false;
  FLAGS_log_prefix = false;
  google::SetLogDestination(google::GLOG_INFO, "app.");
  google::EnableLogCleaner(std::chrono::hours(2));
  LOG(INFO) << "alone";
}

void crash() {
  std::cout << google::IsFailureSignalHandlerInstalled();
  google::InstallFailureSignalHandler();
  std::cout << google::IsFailureSignalHandlerInstalled() << std::flush;
  google::InstallFailureWriter([](const char* line, std::size_t size) {
    LOG(WARNING) << "writer: " << std::string(line, size);
    google::FlushLogFiles(google::GLOG_INFO);
  });
  std::raise(SIGSEGV);
}

void levels() {
  FLAGS_logtostderr = true;
  FLAGS_log_prefix = false;
  int conditions = 0;
  for (const int loudest : {-2, -1, 0}) {
    FLAGS_v = loudest;
    for (const int n : {-2, -1, 0}) VLOG(n) << loudest << ' ' << n;
    VLOG_IF_EVERY_N(9, ++conditions > 0, 2) << "off";
  }
  IF_DEBUG_MODE(++conditions;)
  std::cout << conditions - static_cast<int>(google::DEBUG_MODE);
}

bool traces_allocations = false;
int allocations = 0;

void raw() {
  FLAGS_logtostderr = true;
  FLAGS_vmodule = "other=9,a*=1";
  traces_allocations = true;
  ::operator delete(::operator new(1));
  RAW_VLOG(1, "by vmodule");
  traces_allocations = false;
  google::SetVLOGLevel("app", 2);
  traces_allocations = true;
  ::operator delete(::operator new(1));
  traces_allocations = false;
  std::cout << allocations << std::flush;
  google::InstallFailureFunction([] { std::_Exit(7); });
  RAW_CHECK(allocations == 0, "raw");
}

bool forbids_allocations = false;
std::jmp_buf after_failure;

void forbidden_allocation() {
  FLAGS_logtostderr = true;
  google::InstallFailureFunction([] { std::longjmp(after_failure, 1); });
  forbids_allocations = true;
  if (setjmp(after_failure) == 0) ::operator delete(::operator new(1));
  forbids_allocations = false;
  google::InstallFailureFunction([] { std::_Exit(7); });
  LOG(FATAL) << "in full";
}

void allocating_function() {
  google::InstallFailureFunction([] { ::operator delete(::operator new(1)); });
  forbids_allocations = true;
  ::operator delete(::operator new(1));
}

void ownership() {
  struct mortal_logger : printing_logger {
    ~mortal_logger() override { std::cout << "deleted "; }
  };
  google::base::Logger* const file = google::base::GetLogger(google::GLOG_INFO);
  auto* const own = new mortal_logger;
  for (const auto severity : {google::GLOG_INFO, google::GLOG_INFO, google::GLOG_ERROR})
    google::base::SetLogger(severity, own);
  google::base::SetLogger(google::GLOG_ERROR, nullptr);
  std::cout << "in use ";
  google::base::SetLogger(google::GLOG_INFO, file);
  std::cout << "replaced";
}

void sinks() {
  struct peeking_sink : google::LogSink {
    using LogSink::send;
    void send(google::LogSeverity severity, const char*, const char* file, int line,
              const google::LogMessageTime& time, const char* message, std::size_t size) override {
      std::cout << std::string(message, size + 1) << time.gmtoffset().count() << ' '
                << ToString(severity, file, line, time, message, size).find(' ') << '\n';
    }
  } sink;
  LOG_TO_SINK_BUT_NOT_TO_LOGFILE(&sink, INFO) << "local";
  FLAGS_log_utc_time = true;
  FLAGS_log_year_in_prefix = false;
  LOG_TO_SINK_BUT_NOT_TO_LOGFILE(&sink, INFO) << "utc\n";
}

void no_files() {
  google::SetLogDestination(google::GLOG_INFO, "app.");
  google::EnableLogCleaner(std::chrono::minutes(0));
  LOG(INFO) << "not kept";
}

void truncation() {
  FLAGS_logtostderr = true;
  for (const char* path : {"long", "short", "link"}) google::TruncateLogFile(path, 10'000, 9'000);
}

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size) {
  CHECK(!forbids_allocations);
  if (traces_allocations) {
    ++allocations;
    RAW_VLOG(2, "new %zu", size);
  }
  return std::malloc(size);
}
void* operator new(std::size_t size, const std::nothrow_t&) noexcept { return operator new(size); }
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t) noexcept { std::free(block); }

int main(int, char** argv) {
  const std::string part = argv[1];
  if (part == "early_function") google::InstallFailureFunction(throw_failure);
  FLAGS_log_dir = ".";
  google::InitGoogleLogging("app");
  LOG_IF(FATAL, part == "early_function") << "stops";
  if (part == "levels") levels();
  if (part == "raw") raw();
  if (part == "forbidden_allocation") forbidden_allocation();
  if (part == "allocating_function") allocating_function();
  if (part == "ownership") ownership();
  if (part == "sinks") sinks();
  if (part == "no_files") no_files();
  if (part == "truncation") truncation();
  if (part == "prefixes") prefixes();
  if (part == "failures") failures();
  if (part == "restored") restored();
  if (part == "files") files();
  if (part == "crash") crash();
}
