// Lines to a file that rotates by size: app.log becomes app.1.log, that one app.2.log, and so on.
#pragma once

#include <cerrno>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "../details/file_helper.h"
#include "../details/synchronous_factory.h"
#include "base_sink.h"

namespace spdlog {

namespace sinks {

// It rotates before a line that would take the file past `max_size`, unless the file is empty, and
// keeps `max_files` old ones. base_sink's lock guards it, but not against other processes.
template <class Mutex>
class rotating_file_sink final : public base_sink<Mutex> {
 public:
  rotating_file_sink(filename_t path, std::size_t max_size, std::size_t max_files,
                     bool rotates_now = false, const file_event_handlers& handlers = {})
      : path_(std::move(path)), file_(handlers) {
    this->owns_its_output_ = true;
    set_max_size(max_size);
    set_max_files(max_files);
    file_.open(path_);
    size_ = file_.size();
    if (rotates_now && size_ != 0) rotate();
  }

  static filename_t calc_filename(const filename_t& path, std::size_t index) {
    const auto [stem, extension] = details::file_helper::split_by_extension(path);
    return index == 0 ? path : fmt::format("{}.{}{}", stem, index, extension);
  }

  filename_t filename() { return path_; }

  void rotate_now() {
    const auto lock = this->settled_lock();
    rotate();
  }

  void set_max_size(std::size_t bytes) {
    if (bytes == 0) throw_spdlog_ex("rotating sink constructor: max_size arg cannot be zero");
    const auto lock = this->settled_lock();
    max_size_ = bytes;
  }

  void set_max_files(std::size_t count) {
    if (count > 200'000)
      throw_spdlog_ex("rotating sink constructor: max_files arg cannot exceed MaxFiles");
    const auto lock = this->settled_lock();
    max_files_ = count;
  }

  std::size_t get_max_size() {
    const std::lock_guard lock(this->mutex_);
    return max_size_;
  }

  std::size_t get_max_files() {
    const std::lock_guard lock(this->mutex_);
    return max_files_;
  }

 protected:
  void sink_it_(const details::log_msg& record) override {
    memory_buf_t line;
    this->formatter_->format(record, line);
    if (size_ + line.size() > max_size_) {
      file_.flush();
      size_ = file_.size();  // another program may have emptied it
      if (size_ != 0 && size_ + line.size() > max_size_) rotate();
    }
    file_.write(line);
    size_ += line.size();
  }

  void flush_() override { file_.flush(); }

 private:
  // If a file cannot be renamed, the live one is kept and grows by another max_size.
  void rotate() {
    file_.close();
    size_ = 0;
    for (std::size_t index = max_files_; index > 0; --index) {
      const filename_t from = calc_filename(path_, index - 1);
      const filename_t to = calc_filename(path_, index);
      if (!details::os::path_exists(from)) continue;
      details::os::remove(to);
      if (details::os::rename(from, to) == 0) continue;
      const int error = errno;
      file_.reopen(false);
      throw_spdlog_ex(fmt::format("rotating_file_sink: failed renaming {} to {}", from, to), error);
    }
    file_.reopen(true);
  }

  filename_t path_;
  std::size_t max_size_ = 0;
  std::size_t max_files_ = 0;
  std::size_t size_ = 0;
  details::file_helper file_;
};

using rotating_file_sink_mt = rotating_file_sink<std::mutex>;
using rotating_file_sink_st = rotating_file_sink<details::null_mutex>;

}  // namespace sinks

template <class Factory = synchronous_factory>
std::shared_ptr<logger> rotating_logger_mt(const std::string& name, const filename_t& path,
                                           std::size_t max_size, std::size_t max_files,
                                           bool rotates_now = false,
                                           const file_event_handlers& handlers = {}) {
  return Factory::template create<sinks::rotating_file_sink_mt>(name, path, max_size, max_files,
                                                                rotates_now, handlers);
}

template <class Factory = synchronous_factory>
std::shared_ptr<logger> rotating_logger_st(const std::string& name, const filename_t& path,
                                           std::size_t max_size, std::size_t max_files,
                                           bool rotates_now = false,
                                           const file_event_handlers& handlers = {}) {
  return Factory::template create<sinks::rotating_file_sink_st>(name, path, max_size, max_files,
                                                                rotates_now, handlers);
}

}  // namespace spdlog
