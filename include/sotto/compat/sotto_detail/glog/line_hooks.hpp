// Keeps and calls the program's prefix formatter and base::Loggers. They are its own code, so like
// its sinks they run on the thread that logs, and never under the engine's locks.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <mutex>
#include <optional>
#include <sstream>
#include <string>
#include <utility>

#include "logger.hpp"
#include "sinks.hpp"
#include "state.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// The flags that the hooks need. They fit one word, so that a thread can read them without a lock.
struct alignas(8) glog_line_style {
  std::int32_t logbuflevel = 0;
  bool has_prefix = true;
  bool has_year = true;
  bool takes_formatter = true;  // the settings name no format
  bool goes_to_files = false;
};

SOTTO_DETAIL_DIALECT_END_BODY std::string glog_prefix(int severity, const char* file, int line,
                                                      const google::LogMessageTime& time,
                                                      bool has_year) {
  char year[16] = "";
  if (has_year) std::snprintf(year, sizeof year, "%04d", 1900 + time.year());
  char start[128];
  std::snprintf(start, sizeof start, "%c%s%02d%02d %02d:%02d:%02d.%06d %u ",
                *google::GetLogSeverityName(as_severity(severity)), year, 1 + time.month(),
                time.day(), time.hour(), (time.min)(), time.sec(), time.usec(), thread_id());
  return concat({start, file, ":", line, "] "});
}

// It is thread-safe, under the lock of glog_sinks.
class glog_line_hooks {
 public:
  // `files` are the four loggers that write to glog's own files.
  glog_line_hooks(glog_sinks& sinks, google::base::Logger* const* files) noexcept
      : sinks_(sinks), files_(files) {}

  std::atomic<glog_line_style> style{glog_line_style{}};

  void set_formatter(const glog_formatter& formatter) {
    const std::lock_guard lock(sinks_.mutex());
    formatter_ = formatter;
    has_formatter_.store(formatter.call != nullptr);
  }
  bool has_formatter() const noexcept { return has_formatter_.load(); }

  // Runs the formatter, if there is one to use. A record that the formatter logs gets glog's own
  // prefix.
  std::optional<std::string> custom_prefix(const glog_message& message) {
    const glog_line_style now = style.load();
    if (!has_formatter() || !now.has_prefix || !now.takes_formatter ||
        message.line == glog_no_prefix) {
      return std::nullopt;
    }
    const std::lock_guard lock(sinks_.mutex());
    if (!formatter_.call || is_formatting_) return std::nullopt;
    const raised_flag flag(is_formatting_);
    std::ostringstream text;
    text.fill('0');
    sinks_.run("a prefix formatter", [&] {
      formatter_.call(formatter_, text, {message.file.c_str(), message.line, message.severity},
                      message.time, static_cast<int>(thread_id()));
    });
    return text.str() + ' ';
  }

  // Returns null while the severity goes to glog's own file.
  google::base::Logger* logger(int severity) const noexcept { return loggers_[severity].load(); }
  bool has_loggers() const noexcept { return logger(0) || logger(1) || logger(2) || logger(3); }

  // Deletes the former logger, unless that still serves some severity.
  void set_logger(int severity, google::base::Logger* given) {
    std::unique_lock lock(sinks_.mutex());
    google::base::Logger* former =
        loggers_[severity].exchange(given == files_[severity] ? nullptr : given);
    for (int each = 0; each < google::NUM_SEVERITIES; ++each) {
      if (former == logger(each) || former == files_[each]) former = nullptr;
    }
    lock.unlock();  // its destructor may wait for a thread that logs
    delete former;
  }

  void delete_loggers() {
    for (int each = 0; each < google::NUM_SEVERITIES; ++each) set_logger(each, nullptr);
  }

  // Writes to the loggers of its severity and below. What one of them logs goes to glog's own
  // files.
  void write_to_loggers(const glog_message& message, const std::optional<std::string>& prefix) {
    const glog_line_style now = style.load();
    if (!has_loggers() || !now.goes_to_files) return;
    const std::string line = line_of(message, prefix);
    const std::lock_guard lock(sinks_.mutex());
    const bool is_nested = is_writing_;
    const raised_flag flag(is_writing_);
    for (int each = message.severity; each >= 0; --each) {
      if (!logger(each)) continue;
      sinks_.run("a logger", [&] {
        (is_nested ? files_[each] : logger(each))
            ->Write(each > now.logbuflevel, message.time.when(), line.data(), line.size());
      });
    }
  }

  void flush_loggers() {
    if (!has_loggers()) return;
    const std::lock_guard lock(sinks_.mutex());
    if (is_writing_) return;
    const raised_flag flag(is_writing_);
    for (int each = 0; each < google::NUM_SEVERITIES; ++each) {
      if (logger(each)) sinks_.run("a logger", [&] { logger(each)->Flush(); });
    }
  }

  // Gives the whole line, with its newline, and escaped as a file's lines are.
  std::string line_of(const glog_message& message, const std::optional<std::string>& prefix) const {
    const glog_line_style now = style.load();
    std::string text = prefix.value_or("");
    if (!prefix && now.has_prefix && message.line != glog_no_prefix) {
      text = glog_prefix(message.severity, base_name(message.file).data(), message.line,
                         message.time, now.has_year);
    }
    buffer line;
    append_escaped<escaping::message>(line, text.append(without_newline(message.text)));
    return concat({line.view(), "\n"});
  }

  void after_fork() noexcept { is_formatting_ = is_writing_ = false; }

 private:
  glog_sinks& sinks_;  // whose lock guards all that is not atomic
  google::base::Logger* const* files_;
  std::atomic<google::base::Logger*> loggers_[google::NUM_SEVERITIES]{};
  std::atomic<bool> has_formatter_{false};
  glog_formatter formatter_;
  bool is_formatting_ = false;
  bool is_writing_ = false;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
