#include "terminal.hpp"

#include <sys/ioctl.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <sotto/detail/output/warning.hpp>
#include <sotto/detail/platform/clock.hpp>
#include <sotto/detail/waiting/worker.hpp>
#include <utility>

#include "table.hpp"
#include "verb.hpp"

namespace sotto_tool {
namespace {

using namespace sotto::detail;

class progress_line {
 public:
  void expect(std::uint64_t count) { expected_ += count; }

  void advance(std::uint64_t count) {
    read_ += count;
    if (!is_wanted_ || steady_time() < due_) return;
    due_ = steady_time() + 200 * ns_per_ms;
    const std::string text =
        expected_ != 0 && read_ / 2 <= expected_
            ? concat({"sotto: read ", std::min<std::uint64_t>(100 * read_ / expected_, 100),
                      "% of ", size_text(expected_)})
            : concat({"sotto: read ", size_text(read_)});
    erase();
    write_all(standard_error, text);
    shown_ = text.size();
  }

  void erase() {
    if (shown_ != 0) write_all(standard_error, concat({"\r", std::string(shown_, ' '), "\r"}));
    shown_ = 0;
  }

  // Output to a file disturbs nothing. Output to a pipe may go to a pager, which has the screen.
  void before_output() {
    if (!is_wanted_ || output_is_file_) return;
    erase();
    due_ = steady_time() + delay;
    is_wanted_ = is_terminal(standard_output);
  }

  void end() {
    erase();
    is_wanted_ = false;
  }

 private:
  static constexpr std::int64_t delay = 500 * ns_per_ms;

  bool is_wanted_ = is_terminal(standard_error);
  bool output_is_file_ = status_of(standard_output).value_or(file_status{}).regular;
  std::int64_t due_ = steady_time() + delay;
  std::uint64_t expected_ = 0;
  std::uint64_t read_ = 0;
  std::size_t shown_ = 0;  // the length of what is on the screen
};

progress_line progress;

void write_or_exit(std::string_view text) {
  const int error = write_all(standard_output, text).error;
  if (error == 0) return;
  progress.erase();
  if (error != EPIPE) warn({"cannot write the output: ", error_text(error)});
  std::exit(error == EPIPE ? success : failure);
}

// Writes one text at a time to standard output, on a thread of its own. The main thread writes
// whatever that thread has left. So it does not wait for a thread that has no core, and it is the
// one that meets any error or SIGPIPE.
class background_writer final : job {
 public:
  ~background_writer() { thread_.stop(true); }

  // Takes the text, and leaves an empty buffer in its place. finish() must have been called.
  void start(buffer& text) {
    std::unique_lock lock(mutex_);
    text_.swap(text);
    lock.unlock();
    text.clear();
    thread_.wake();
  }

  // Returns once the text is written.
  void finish() {
    std::unique_lock lock(mutex_);
    const std::string_view rest = text_.view();
    text_.truncate(0);
    lock.unlock();  // An exit waits for the thread, which may be waiting for the lock.
    write_or_exit(rest);
  }

 private:
  int step() override {
    const std::lock_guard lock(mutex_);
    text_.erase(0, write_all(standard_output, text_.view()).written);
    return deadline::never_ms;
  }

  std::mutex mutex_;  // guards text_
  buffer text_;
  worker thread_{"sotto-output", *this};
};

background_writer background;

}  // namespace

void print(std::string_view text) {
  background.finish();
  if (text.empty()) return;
  progress.before_output();
  write_or_exit(text);
}

void print(buffer& text) {
  print(text.view());
  text.clear();
}

void print_in_background(buffer& text) {
  background.finish();  // first, since the wait may use up the progress line's delay
  progress.before_output();
  background.start(text);
}

void print_lines(std::string_view text) {
  buffer out;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    append_escaped<escaping::one_line>(out, line);
    out.append('\n');
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  print(out);
}

void notice(text_pieces message) {
  background.finish();
  progress.erase();
  warn(message);
}

void expect_bytes(std::uint64_t count) { progress.expect(count); }
void count_bytes_read(std::uint64_t count) { progress.advance(count); }
void end_progress() { progress.end(); }

std::size_t output_width() {
  winsize size{};
  return ::ioctl(standard_output, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : 80;
}

}  // namespace sotto_tool
