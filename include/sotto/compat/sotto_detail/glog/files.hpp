// glog's log files: one for each severity, made when its first record comes.
#pragma once

#include <cstdint>
#include <ctime>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "../../../detail/files/log_file.hpp"
#include "../../../detail/files/series.hpp"
#include "../../../detail/filter/path.hpp"
#include "../../../detail/platform/clock.hpp"
#include "../../../detail/platform/file.hpp"
#include "../../../detail/platform/host.hpp"
#include "../../glog/log_severity.h"
#include "flag_source.hpp"
#include "folders.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// What all the files have in common.
struct glog_setup {
  glog_numbers numbers;
  glog_texts texts;
  std::string program;
  std::string extension;
  std::string fingerprint;
  bool has_headings = true;
  std::int64_t started = wall_time();
  std::int64_t oldest_age = -1;  // in seconds; negative while the cleaner is off
};

SOTTO_DETAIL_DIALECT_END_BODY std::tm glog_calendar_time(std::time_t second, bool is_utc) noexcept {
  if (!is_utc) return local_time(second);
  std::tm parts{};
  break_down(second, parts);
  return parts;
}

SOTTO_DETAIL_DIALECT_END_BODY int glog_utc_offset(std::time_t second) noexcept {
  return static_cast<int>(utc_offset(second));
}

inline std::string format_time(const char* format, const std::tm& time) {
  char text[32];
  return {text, std::strftime(text, sizeof text, format, &time)};
}

// The folder may be open to everyone, so it is never opened through a link.
class glog_log final : public log_file {
 public:
  glog_log(std::string path, int permissions, backlogs& list)
      : log_file(path, list, nullptr), path_(std::move(path)), permissions_(permissions) {
    open();
  }

  const std::string& path() const noexcept { return path_; }
  int error() const noexcept { return file_.error(); }

 private:
  void open() noexcept {
    file_.forget_unless(status_.identity);
    file_ = file(open_own_log(path_, permissions_));
    look_at_file();
  }
  void recover() override { open(); }

  std::string path_;
  int permissions_;
};

// One severity's succession of files.
class glog_file {
 public:
  explicit glog_file(int severity) : severity_name_(google::LogSeverityNames[severity]) {}

  // An empty stem means no file, and an empty name no link.
  void set_stem(std::string stem) { stem_ = std::move(stem); }
  void set_link_name(std::string name) { link_name_ = std::move(name); }
  void forget_names() noexcept {
    stem_.reset();
    link_name_.reset();
    failed_ = false;
  }

  // False if the file cannot be had. Sets `line_size` if it writes.
  bool write(const resolved_record& record, encoder& format, const glog_setup& setup,
             backlogs& list, std::size_t& line_size) {
    if (stem_ && stem_->empty()) return true;
    prepare(record.time, record.thread.process, format, setup, list);
    if (log_) size_ += line_size = log_->write(record, format);
    return log_ != nullptr;
  }

  bool write_text(std::string_view text, encoder& format, const glog_setup& setup, backlogs& list) {
    if (stem_ && stem_->empty()) return true;
    prepare(wall_time(), process_id(), format, setup, list);
    if (!log_) return false;
    log_->write_text(text);
    size_ += text.size();
    return true;
  }

  std::uint64_t size() const noexcept { return size_; }
  void clean_soon() noexcept { next_cleaning_ = 0; }

  template <class Use>
  void with_log(Use use) {
    if (log_) use(*log_);
  }

  SOTTO_DETAIL_COLD void close(encoder& format) {
    if (log_) log_->close(format);
    log_.reset();
    process_ = 0;
  }

 private:
  void prepare(std::int64_t time, std::uint32_t process, encoder& format, const glog_setup& setup,
               backlogs& list) {
    const std::uint32_t limit = setup.numbers.max_log_size != 0 ? setup.numbers.max_log_size : 1;
    // A name tells the time to the second, so there is at most one new file in each.
    const bool wants_new = !log_ || size_ >> 20 >= limit;
    if (process != process_ || (wants_new && time / ns_per_second != second_)) {
      close(format);
      open(time, process, setup, list);
    }
    if (SOTTO_DETAIL_UNLIKELY(setup.oldest_age >= 0) && log_ && time >= next_cleaning_) {
      next_cleaning_ = time + setup.numbers.logcleansecs * ns_per_second;
      delete_old_files(time / ns_per_second - setup.oldest_age, setup);
    }
  }

  SOTTO_DETAIL_COLD std::string stem(const glog_setup& setup) const {
    if (stem_) return *stem_;
    const std::string user = user_name();
    return concat({glog_folder(setup.texts.log_dir), setup.program, ".", host_name(), ".",
                   user.empty() ? "invalid-user" : user, ".log.", severity_name_, "."});
  }

  // A name holds the time and the process id, as in app.INFO.20261226-212000.4711.
  file_series series(const glog_setup& setup) const {
    return {stem(setup), "%Y%m%d-%H%M%S.%n", setup.extension};
  }

  std::string path_for(const std::tm& time, const glog_setup& setup) const {
    if (!setup.numbers.timestamp_in_logfile_name) return stem(setup) + setup.extension;
    const file_series names = series(setup);
    return names.path_of({{names.date_of(time), process_}});
  }

  // glog's cleaner. It spares the files of other users in a shared folder. It spares the open file
  // too, unless the age is 0, which asks for no file to be kept.
  SOTTO_DETAIL_COLD void delete_old_files(std::int64_t expiry, const glog_setup& setup) const {
    const file_series names = series(setup);
    array<series_file> finished;
    for (const series_listing found = names.list(); const series_file& each : found.files) {
      if (setup.oldest_age == 0 || names.path_of(each) != log_->path()) finished.push_back(each);
    }
    names.prune(finished, 0, expiry + 1, file_series::owner::this_user);
  }

  SOTTO_DETAIL_COLD void open(std::int64_t now, std::uint32_t process, const glog_setup& setup,
                              backlogs& list) {
    process_ = process;
    second_ = now / ns_per_second;
    size_ = 0;
    const std::tm time = glog_calendar_time(second_, setup.numbers.log_utc_time);
    const std::string path = path_for(time, setup);
    log_ = std::make_unique<glog_log>(path, setup.numbers.logfile_mode, list);
    const bool failed_before = std::exchange(failed_, !log_->is_open());
    if (failed_) {
      if (!failed_before)
        warn({"cannot open ", path, ": ", error_text(log_->error()), "; logging to stderr"});
      return log_.reset();
    }
    if (setup.has_headings && setup.numbers.log_file_header)
      log_->write_text(heading(now, time, setup));
    link_to(path, setup);
  }

  static std::string heading(std::int64_t now, const std::tm& time, const glog_setup& setup) {
    const std::int64_t seconds = (now - setup.started) / ns_per_second;
    std::tm running{};
    running.tm_min = static_cast<int>(seconds / 60 % 60);
    running.tm_sec = static_cast<int>(seconds % 60);
    return "Log file created at: " + format_time("%Y/%m/%d %H:%M:%S", time) +
           (setup.numbers.log_utc_time ? " UTC" : "") + "\nRunning on machine: " + host_name() +
           (setup.fingerprint.empty() ? "" : "\nApplication fingerprint: " + setup.fingerprint) +
           "\nRunning duration (h:mm:ss): " + std::to_string(seconds / 3600) +
           format_time(":%M:%S", running) + "\nLog line format: [IWEF]" +
           (setup.numbers.log_year_in_prefix ? "yyyy" : "") +
           "mmdd hh:mm:ss.uuuuuu threadid file:line] msg\n";
  }

  void link_to(const std::string& path, const glog_setup& setup) const {
    const std::string name = link_name_.value_or(setup.program);
    if (name.empty()) return;
    const std::string target(base_name(path));
    const std::string link = name + '.' + severity_name_;
    if (link != target) replace_link(path.substr(0, path.size() - target.size()) + link, target);
    if (!setup.texts.log_link.empty()) replace_link(setup.texts.log_link + '/' + link, path);
  }

  const char* severity_name_;
  std::optional<std::string> stem_;
  std::optional<std::string> link_name_;
  std::unique_ptr<glog_log> log_;
  std::uint32_t process_ = 0;  // that opened it, or tried to
  std::int64_t second_ = 0;    // when
  std::uint64_t size_ = 0;
  std::int64_t next_cleaning_ = 0;
  bool failed_ = false;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
