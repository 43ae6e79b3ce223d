// Holds what the plain and the coloured console sinks have in common.
#pragma once

#include <cstdio>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "../details/console_globals.h"
#include "../pattern_formatter.h"
#include "../sinks/sink.h"

namespace spdlog::dialect {

// It writes through stdio, so its lines stay in order with the program's own. It is silent while
// sotto's settings name a file or a console, which then has the records. Its lock is the one that
// `ConsoleMutex` gives, which all console sinks of that kind share.
template <class ConsoleMutex>
class console_sink : public sinks::sink {
 public:
  using mutex_t = typename ConsoleMutex::mutex_t;

  explicit console_sink(std::FILE* file) : file_(file) { owns_its_output_ = is_standard(); }
  console_sink(const console_sink&) = delete;
  console_sink& operator=(const console_sink&) = delete;

  void log(const details::log_msg& record) override {
    if (is_standard() && !sotto::relay::has_console()) return;
    const std::lock_guard lock(mutex_);
    memory_buf_t line;
    record.color_range_start = record.color_range_end = 0;
    formatter_->format(record, line);
    write(record, {line.data(), line.size()});
    std::fflush(file_);
  }

  void flush() override {
    settle();
    const std::lock_guard lock(mutex_);
    std::fflush(file_);
  }

  void set_pattern(const std::string& pattern) override {
    set_formatter(std::make_unique<pattern_formatter>(pattern));
  }

  void set_formatter(std::unique_ptr<formatter> format) override {
    settle();
    const std::lock_guard lock(mutex_);
    formatter_ = std::move(format);
  }

 protected:
  bool is_standard() const { return file_ == stdout || file_ == stderr; }
  virtual void write(const details::log_msg&, std::string_view line) { put(line); }
  void put(std::string_view text) const { std::fwrite(text.data(), 1, text.size(), file_); }

  std::FILE* file_;
  mutex_t& mutex_ = ConsoleMutex::mutex();
  std::unique_ptr<formatter> formatter_ = std::make_unique<pattern_formatter>();

 private:
  bool is_unlocked() noexcept final { return comes_free(mutex_); }
};

}  // namespace spdlog::dialect
