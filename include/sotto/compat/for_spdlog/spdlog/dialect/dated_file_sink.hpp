// What the daily and the hourly file sinks have in common.
#pragma once

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstddef>
#include <ctime>
#include <deque>
#include <iomanip>
#include <sstream>
#include <string>
#include <utility>

#include "../details/file_helper.h"
#include "../sinks/base_sink.h"

namespace spdlog::dialect {

inline std::string time_text(const std::string& format, const std::tm& time) {
  std::ostringstream text;
  text << std::put_time(&time, format.c_str());
  return text.str();
}

// With the time before its extension.
inline filename_t with_time(const filename_t& path, const char* format, const std::tm& time) {
  auto [stem, extension] = details::file_helper::split_by_extension(path);
  return stem.append(time_text(format, time)).append(extension);
}

// The local time at which a new file begins.
struct file_schedule {
  int hour;
  int minute;
  bool is_daily;  // or else hourly

  std::chrono::hours period() const { return std::chrono::hours(is_daily ? 24 : 1); }

  log_clock::time_point next_after(log_clock::time_point now) const {
    std::tm time = details::os::localtime(log_clock::to_time_t(now));
    if (!is_daily) {
      return std::chrono::floor<std::chrono::seconds>(now) + period() -
             std::chrono::seconds(time.tm_min * 60 + time.tm_sec);
    }
    for (;; ++time.tm_mday) {
      std::tm candidate = time;
      candidate.tm_hour = hour;
      candidate.tm_min = minute;
      candidate.tm_sec = 0;
      candidate.tm_isdst = -1;
      const log_clock::time_point next = log_clock::from_time_t(std::mktime(&candidate));
      if (next > now || time.tm_mday > 32) return next;
    }
  }
};

// It opens the next file at the first record whose time is due, and then deletes the oldest if
// there are more than `max_files`. `Names` names the files. base_sink's lock guards it.
template <class Mutex, class Names>
class dated_file_sink : public sinks::base_sink<Mutex> {
 public:
  filename_t filename() {
    const auto lock = this->settled_lock();
    return file_.filename();
  }

 protected:
  // With a `max_files` of 0, none is deleted.
  dated_file_sink(filename_t path, file_schedule schedule, bool truncates, std::size_t max_files,
                  const file_event_handlers& handlers)
      : path_(std::move(path)),
        schedule_(schedule),
        truncates_(truncates),
        max_files_(max_files),
        file_(handlers) {
    if (schedule.hour < 0 || schedule.hour > 23 || schedule.minute < 0 || schedule.minute > 59)
      throw_spdlog_ex("daily_file_sink: Invalid rotation time in ctor");
    this->owns_its_output_ = true;
    const log_clock::time_point now = log_clock::now();
    file_.open(name_at(now), truncates_);
    next_ = schedule_.next_after(now);
    // The files of earlier runs count, as far back as they follow one another.
    for (auto time = now; kept_.size() < max_files_ && details::os::path_exists(name_at(time));
         time -= schedule_.period()) {
      if (!kept_.empty() && kept_.front() == name_at(time)) break;
      kept_.push_front(name_at(time));
    }
  }

  void sink_it_(const details::log_msg& record) override {
    const bool is_new = record.time >= next_;
    if (is_new) {
      file_.open(name_at(record.time), truncates_);
      next_ =
          schedule_.next_after((std::min)(record.time, log_clock::now()));  // it may have waited
    }
    memory_buf_t line;
    this->formatter_->format(record, line);
    file_.write(line);
    if (is_new && max_files_ != 0) delete_oldest();
  }

  void flush_() override { file_.flush(); }

 private:
  filename_t name_at(log_clock::time_point time) const {
    return Names::calc_filename(path_, details::os::localtime(log_clock::to_time_t(time)));
  }

  void delete_oldest() {
    std::erase(kept_, file_.filename());
    kept_.push_back(file_.filename());
    if (kept_.size() <= max_files_) return;
    const filename_t oldest = std::move(kept_.front());
    kept_.pop_front();
    if (details::os::remove_if_exists(oldest) == 0) return;
    const int error = errno;
    throw_spdlog_ex(fmt::format("Failed removing old file {}", oldest), error);
  }

  filename_t path_;
  file_schedule schedule_;
  bool truncates_;
  std::size_t max_files_;
  details::file_helper file_;
  log_clock::time_point next_;
  std::deque<filename_t> kept_;  // the oldest first
};

}  // namespace spdlog::dialect
