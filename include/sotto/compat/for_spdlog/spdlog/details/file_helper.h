// An open log file, for the file sinks and for programs' own. A failure throws spdlog_ex.
#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <string>
#include <tuple>
#include <utility>

#include "../common.h"
#include "../dialect/open_files.hpp"
#include "os.h"

namespace spdlog::details {

// It has no lock: the sink that owns it has. While its file is open, dialect::open_files lists it.
class file_helper {
 public:
  file_helper() = default;
  explicit file_helper(file_event_handlers handlers) : handlers_(std::move(handlers)) {}
  file_helper(const file_helper&) = delete;
  file_helper& operator=(const file_helper&) = delete;
  ~file_helper() { close(); }

  // Creates missing folders. Even after truncating it appends, so other programs may write too.
  void open(const filename_t& path, bool truncates = false) {
    close();
    path_ = path;
    if (handlers_.before_open) handlers_.before_open(path_);
    os::create_dir(os::dir_name(path_));
    if (std::FILE* const emptied = truncates ? std::fopen(path_.c_str(), "wb") : nullptr)
      std::fclose(emptied);
    file_ = std::fopen(path_.c_str(), "ab");
    if (!file_) fail("Failed opening file ", " for writing");
    dialect::open_files::get().add(file_);
    if (handlers_.after_open) handlers_.after_open(path_, file_);
  }

  void reopen(bool truncates) {
    if (path_.empty()) throw_spdlog_ex("Failed re opening file - was not opened before");
    open(path_, truncates);
  }

  void close() {
    if (!file_) return;
    if (handlers_.before_close) handlers_.before_close(path_, file_);
    std::fflush(file_);  // From the next line on, an ending would not flush it.
    dialect::open_files::get().remove(file_);
    std::fclose(std::exchange(file_, nullptr));
    if (handlers_.after_close) handlers_.after_close(path_);
  }

  // A file that could not be opened is tried again.
  void write(const memory_buf_t& text) {
    if (!file_) reopen(false);
    if (!os::fwrite_bytes(text.data(), text.size(), file_)) fail("Failed writing to file ");
  }

  void flush() {
    if (file_ && std::fflush(file_) != 0) fail("Failed flush to file ");
  }

  void sync() {
    if (file_ && !os::fsync(file_)) fail("Failed to fsync file ");
  }

  std::size_t size() const { return file_ ? os::filesize(file_) : 0; }
  const filename_t& filename() const { return path_; }

  // "logs/app.txt" gives "logs/app" and ".txt". A dot that starts or ends a name does not count.
  static std::tuple<filename_t, filename_t> split_by_extension(const filename_t& path) {
    const std::size_t name = path.find_last_of(os::folder_seps) + 1;
    const std::size_t dot = path.rfind('.');
    if (dot == filename_t::npos || dot <= name || dot + 1 == path.size()) return {path, {}};
    return {path.substr(0, dot), path.substr(dot)};
  }

 private:
  [[noreturn]] void fail(const char* before, const char* after = "") const {
    const int error = errno;
    throw_spdlog_ex(std::string(before).append(path_).append(after), error);
  }

  file_event_handlers handlers_;
  filename_t path_;
  std::FILE* file_ = nullptr;
};

}  // namespace spdlog::details
