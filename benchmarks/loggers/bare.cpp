// The limit of throughput: one thread formats the same line with a format parsed at compile time,
// and writes in large batches. Like a writer thread, it renders a time for each line but does not
// read the clock for it.
#include <fcntl.h>
#include <fmt/compile.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <ctime>
#include <system_error>

#include "harness/harness.hpp"
#include "loggers/order_formatter.hpp"

namespace bench {
namespace {

class batch {
 public:
  void open(const std::string& path) {
    file_ = ::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    if (file_ < 0) throw std::system_error(errno, std::generic_category(), path);
    refresh_time();
  }

  // Writes the prefix, and returns where the message goes.
  char* begin_line() {
    char* out = std::copy(second_.begin(), second_.end() - 1, end_);
    out = add_microseconds(out);
    return std::copy(place_.begin(), place_.end(), out);
  }

  void end_line(char* out) {
    *out++ = '\n';
    end_ = out;
    if (end_ >= buffer_.data() + write_buffer_bytes) write();
  }

  void write() {
    const auto size = end_ - buffer_.data();
    if (::write(file_, buffer_.data(), static_cast<std::size_t>(size)) != size) {
      throw std::system_error(errno, std::generic_category(), "write");
    }
    end_ = buffer_.data();
    refresh_time();
  }

 private:
  static constexpr std::size_t longest_line = 2048;

  void refresh_time() {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    std::strftime(second_.data(), second_.size(), "I%Y%m%d %T.", localtime_r(&now, &local));
  }

  char* add_microseconds(char* out) {
    // Formats seven digits, for the leading zeros, and puts the point back over the first.
    char* end = fmt::format_to(out - 1, FMT_COMPILE("{}"), 1'000'000 + lines_++ % 1'000'000);
    out[-1] = '.';
    return end;
  }

  int file_ = -1;
  unsigned lines_ = 0;
  std::array<char, sizeof "I20001231 23:59:59."> second_{};
  std::string place_ = fmt::format(" {} statements.hpp:{}] ", getpid(), __LINE__);
  std::vector<char> buffer_ = std::vector<char>(write_buffer_bytes + longest_line);
  char* end_ = buffer_.data();
};

batch output;

void start(const setup& wanted) { output.open(wanted.folder + "/app.log"); }

void finish() { output.write(); }

}  // namespace
}  // namespace bench

#define BENCH_FORMAT(format, ...) \
  output.end_line(                \
      fmt::format_to(output.begin_line(), FMT_COMPILE(format) __VA_OPT__(, ) __VA_ARGS__))

#include "loggers/statements.hpp"
