// Lines to one file. Missing folders are created.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "../details/file_helper.h"
#include "../details/synchronous_factory.h"
#include "base_sink.h"

namespace spdlog {

namespace sinks {

// It appends to the file, unless `truncates`, and throws if it cannot open it. base_sink's lock
// guards the file.
template <class Mutex>
class basic_file_sink final : public base_sink<Mutex> {
 public:
  explicit basic_file_sink(const filename_t& path, bool truncates = false,
                           const file_event_handlers& handlers = {})
      : file_(handlers) {
    this->owns_its_output_ = true;
    file_.open(path, truncates);
  }

  const filename_t& filename() const { return file_.filename(); }

  void truncate() {
    const auto lock = this->settled_lock();
    file_.reopen(true);
  }

 protected:
  void sink_it_(const details::log_msg& record) override {
    memory_buf_t line;
    this->formatter_->format(record, line);
    file_.write(line);
  }

  void flush_() override { file_.flush(); }

 private:
  details::file_helper file_;
};

using basic_file_sink_mt = basic_file_sink<std::mutex>;
using basic_file_sink_st = basic_file_sink<details::null_mutex>;

}  // namespace sinks

template <class Factory = synchronous_factory>
std::shared_ptr<logger> basic_logger_mt(const std::string& name, const filename_t& path,
                                        bool truncates = false,
                                        const file_event_handlers& handlers = {}) {
  return Factory::template create<sinks::basic_file_sink_mt>(name, path, truncates, handlers);
}

template <class Factory = synchronous_factory>
std::shared_ptr<logger> basic_logger_st(const std::string& name, const filename_t& path,
                                        bool truncates = false,
                                        const file_event_handlers& handlers = {}) {
  return Factory::template create<sinks::basic_file_sink_st>(name, path, truncates, handlers);
}

}  // namespace spdlog
