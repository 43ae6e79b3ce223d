// Abseil has no file output of its own, so it gets the least that a sink can do: one buffered
// write.
#include <absl/log/globals.h>
#include <absl/log/initialize.h>
#include <absl/log/log.h>
#include <absl/log/log_sink.h>
#include <absl/log/log_sink_registry.h>
#include <absl/time/clock.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "harness/harness.hpp"

namespace bench {
namespace {

class file_sink final : public absl::LogSink {
 public:
  explicit file_sink(const setup& wanted)
      : file_(std::fopen((wanted.folder + "/app.log").c_str(), "w")),
        flushes_(wanted.mode == "flushed") {
    if (file_ == nullptr) throw std::system_error(errno, std::generic_category(), wanted.folder);
    std::setvbuf(file_, buffer_.data(), _IOFBF, buffer_.size());
  }

  void Send(const absl::LogEntry& entry) override {
    const auto after_letter = entry.text_message_with_prefix_and_newline().substr(1);
    flockfile(file_);
    std::fwrite(letter_and_year_.data(), 1, letter_and_year_.size(), file_);
    std::fwrite(after_letter.data(), 1, after_letter.size(), file_);
    if (flushes_) std::fflush(file_);
    funlockfile(file_);
  }

  void Flush() override { std::fflush(file_); }

 private:
  std::FILE* file_;
  bool flushes_;
  std::vector<char> buffer_ = std::vector<char>(write_buffer_bytes);
  // Abseil's prefix is glog's without the year.
  std::string letter_and_year_ = absl::FormatTime("I%Y", absl::Now(), absl::LocalTimeZone());
};

void start(const setup& wanted) {
  static file_sink sink(wanted);
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kError);
  absl::AddLogSink(&sink);
}

void finish() { absl::FlushLogSinks(); }

}  // namespace
}  // namespace bench

#define BENCH_STREAM LOG(INFO)
#define BENCH_VERBOSE(id, millis, path) \
  VLOG(1) << "request " << (id) << " took " << (millis) << " ms for " << (path)

#include "loggers/statements.hpp"
