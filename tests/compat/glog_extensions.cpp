// The parts of glog_program.cpp that build on glog as large projects do: with severities, checks,
// loggers and prefixes of their own.
#include <glog/logging.h>
#include <sys/stat.h>
#include <utime.h>

#include <cctype>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

DEFINE_int32(retries, 3, "a flag of the program's own");

#define COMPACT_GOOGLE_LOG_THROWN throwing_message(__FILE__, __LINE__)

namespace {

// As a base, LogMessage is given a string that has not been constructed yet.
class throwing_message : public google::LogMessage {
 public:
  throwing_message(const char* file, int line) : LogMessage(file, line, google::ERROR, &text_) {}
  throwing_message(const char* file, int line, const google::CheckOpString& result)
      : throwing_message(file, line) {
    stream() << *result.str_ << ' ';
    delete result.str_;
  }
  ~throwing_message() noexcept(false) {
    Flush();
    stream() << " too late";
    throw std::invalid_argument(text_);
  }

 private:
  std::string text_;
};

template <class Work>
void print_thrown(Work work) {
  try {
    work();
  } catch (const std::invalid_argument& error) {
    std::cout << "thrown: " << error.what() << std::endl;
  }
}

struct printing_sink : google::LogSink {
  using LogSink::send;
  void send(google::LogSeverity severity, const char*, const char*, int line,
            const google::LogMessageTime&, const char* message, std::size_t size) override {
    std::cout << "sink: " << severity << ' ' << line << ' ' << std::string(message, size) << '\n';
  }
  void WaitTillSent() override { std::cout << "waited" << std::endl; }
};

// Reads its count from the stream, and prints it only if there is one.
enum suppressed_count { suppressed };
std::ostream& operator<<(std::ostream& out, suppressed_count) {
  auto* const own = dynamic_cast<google::LogMessage::LogStream*>(&out);
  CHECK(own && own == own->self());
  return own->ctr() > 0 ? out << " [" << own->ctr() << " suppressed]" : out;
}

void own_macros() {
  int calls = 0;
  print_thrown([] { LOG(THROWN) << "a severity " << 1; });
  print_thrown([] { LOG_IF(THROWN, GOOGLE_PREDICT_BRANCH_NOT_TAKEN(FLAGS_retries == 3)) << "if"; });
  print_thrown([&] { CHECK_OP_LOG(_EQ, ==, ++calls, 1, throwing_message) << "holds"; });
  print_thrown([&] { CHECK_OP_LOG(_LT, <, ++calls, 1, throwing_message) << "fails"; });
  print_thrown([] { CHECK_OP_LOG(_NE, !=, std::string("a"), "a", throwing_message); });
  CHECK_OP(_GE, >=, calls, 2);
  CHECK(GOOGLE_PREDICT_TRUE(calls) && !GOOGLE_PREDICT_FALSE(calls == 0));
  CHECK_ERR(calls);
  COMPACT_GOOGLE_LOG_WARNING.stream() << "compact";
  google::NullStream().stream() << "dropped " << ++calls << std::endl;
  google::LogMessage("a.cc", google::LogMessage::kNoLogPrefix).stream() << "no prefix";
  google::LogMessage("a.cc", 1, google::INFO, 4, &google::LogMessage::SendToLog).stream()
      << google::COUNTER << suppressed;
  errno = ENOENT;
  google::ErrnoLogMessage("a.cc", 2, google::WARNING, 0, &google::LogMessage::SendToLog).stream()
      << "open" << suppressed;
  google::LogAtLevel(google::INFO, "at a level");
  for (const int severity : {0, 1, 2, 3}) std::cout << google::LogMessage::num_messages(severity);
  std::cout << ' ' << calls << std::endl;
}

struct sizes {
  static const int undefined = 4;
};

void check_parts() {
  const int four = google::GetReferenceableValue(sizes::undefined);
  const std::string word = "a";
  for (std::string* text :
       {google::Check_EQImpl(four, 4, "holds"), google::Check_NEImpl(four, 4, "ne"),
        google::Check_LTImpl(four, 4, "lt"), google::Check_LEImpl(four, 3, "le"),
        google::Check_GTImpl(google::GetReferenceableValue(word), "b", "gt"),
        google::Check_GEImpl(0.5, 1.5, "ge"), google::MakeCheckOpString('x', four, "made")}) {
    std::cout << (text ? *text : "null") << std::endl;
    delete text;
  }
  std::cout << *google::CheckNotNull("a.cc", 1, "there", &four) << std::endl;
  google::CheckNotNull("a.cc", 2, "missing", static_cast<const int*>(nullptr));
}

void copies() {
  std::string text = "replaced";
  std::vector<std::string> lines;
  printing_sink sink;
  LOG_TO_STRING(WARNING, &text) << "stored " << 1 << std::endl;
  LOG_TO_STRING(INFO, nullptr) << "only logged";
  LOG_STRING(INFO, &lines) << "only stored";
  LOG_STRING(ERROR, nullptr) << "logged for want of a vector";
  LOG_TO_SINK(&sink, WARNING) << "sent and logged";
  LOG_TO_SINK_BUT_NOT_TO_LOGFILE(&sink, ERROR) << "only sent";
  LOG_TO_SINK(nullptr, INFO) << "logged for want of a sink";
  std::cout << text << '|' << lines.size() << lines.at(0) << std::endl;
}

// Passes each line on, in upper case.
struct shouting_logger : google::base::Logger {
  explicit shouting_logger(Logger* wrapped) : next(wrapped) {}
  ~shouting_logger() override { std::cout << last_words << std::flush; }

  using Logger::Write;
  void Write(bool force_flush, std::time_t time, const char* message, std::size_t size) override {
    std::string line(message, size);
    for (char& c : line) c = static_cast<char>(std::toupper(c));
    if (size != 0) std::cout << force_flush << line.substr(line.find(']')) << std::flush;
    next->Write(force_flush, time, line.data(), line.size());
  }
  void Flush() override { next->Flush(); }
  google::uint32 LogSize() override { return next->LogSize(); }

  Logger* next;
  const char* last_words = "deleted\n";
};

void loggers() {
  google::base::Logger* const file = google::base::GetLogger(google::INFO);
  LOG(INFO) << "before";
  auto* const replaced = new shouting_logger(file);
  replaced->last_words = "";  // sotto deletes it as glog 0.7 does, and 0.6 does not
  google::base::SetLogger(google::INFO, replaced);
  LOG(INFO) << "quiet";
  LOG(ERROR) << "loud";
  CHECK_GT(google::base::GetLogger(google::INFO)->LogSize(), 0U);
  google::base::SetLogger(google::INFO, file);
  LOG(INFO) << "after";
  google::base::SetLogger(google::WARNING,
                          new shouting_logger(google::base::GetLogger(google::WARNING)));
  LOG(FATAL) << "the logger hears of it";
}

void write_prefix(std::ostream& out, const google::LogMessageInfo& info, void* data) {
  out << static_cast<const char*>(data) << info.severity << ' ' << info.filename << ' '
      << std::setw(5) << info.line_number << ' ' << (info.time.year() > 100) << '>';
}

void prefixes() {
  static char name[] = "mine ";
  google::ShutdownGoogleLogging();
  google::InitGoogleLogging("app", write_prefix, name);
  printing_sink sink;
  google::AddLogSink(&sink);
  LOG(INFO) << "first";
  LOG(ERROR) << "second";
  CHECK_EQ(1, 2) << "third";
}

void cleaner() {
  const std::string stem = FLAGS_log_dir + "/kept.";
  const auto make = [&](const char* end, int days_old) {
    std::ofstream(stem + end) << end;
    const std::time_t time = std::time(nullptr) - days_old * std::time_t{86'400};
    const utimbuf times{time, time};
    CHECK_ERR(utime((stem + end).c_str(), &times));
  };
  make("20200101-000000.1.old", 3);
  make("20200101-000000.2.log", 3);
  make("notes.log", 3);
  google::SetLogDestination(google::INFO, stem.c_str());
  google::SetLogFilenameExtension(".log");
  google::EnableLogCleaner(2);
  LOG(INFO) << "cleans";
  google::FlushLogFiles(google::INFO);
  struct stat unused {};
  std::cout << stat((stem + "20200101-000000.2.log").c_str(), &unused) << std::endl;
}

void times() {
  const google::LogMessageTime exact(86'400, 86'400.25);
  const google::LogMessageTime whole(exact.tm());
  std::cout << exact.day() << ' ' << exact.usec() << ' ' << whole.timestamp() << std::endl;
}

void folders() {
  std::cout << google::GetLoggingDirectories().at(0).substr(0, 4) << std::endl;
  std::vector<std::string> found{"replaced"};
  google::GetExistingTempDirectories(&found);
  for (const std::string& each : found) std::cout << each << std::endl;
}

}  // namespace

// False if there is no such part.
bool run_extension(const std::string& part, const char* program) {
  if (!part.starts_with("own_")) return false;
  google::InitGoogleLogging(program);
  const int three[3]{};
  errno = EACCES;
  if (part == "own_macros") own_macros();
  if (part == "own_parts") check_parts();
  if (part == "own_copies") copies();
  if (part == "own_loggers") loggers();
  if (part == "own_shutdown") {
    google::base::SetLogger(google::INFO,
                            new shouting_logger(google::base::GetLogger(google::INFO)));
    google::ShutdownGoogleLogging();
  }
  if (part == "own_prefixes") prefixes();
  if (part == "own_cleaner") cleaner();
  if (part == "own_times") times();
  if (part == "own_folders") folders();
  if (part == "own_call") CHECK_ERR(three[0] - 1) << " with a message";
  if (part == "own_index") CHECK_INDEX(3U, three);
  if (part == "own_bound") CHECK_BOUND(4U, three);
  if (part == "own_operator") CHECK_OP(_GT, >, three[0], 1) << "with a message";
  if (part == "own_class") CHECK_OP_LOG(_LE, <=, 'b', 'a', google::LogMessageFatal) << "with more";
  return true;
}
