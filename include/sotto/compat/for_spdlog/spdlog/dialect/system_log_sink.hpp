// Holds what the sinks for syslog and the journal have in common.
#pragma once

#include <syslog.h>
#include <array>
#include <string>
#include <utility>

#include "../sinks/base_sink.h"

namespace spdlog::dialect {

// It supplies a record's text and priority, under base_sink's lock. A derived class sends them.
template <class Mutex>
class system_log_sink : public sinks::base_sink<Mutex> {
 protected:
  system_log_sink(std::string identity, bool is_formatted)
      : identity_(std::move(identity)), is_formatted_(is_formatted) {
    this->owns_its_output_ = true;  // The program cannot read it back, so records may be queued.
  }

  // The message alone, or the formatted record, which is kept in `line`.
  string_view_t text_of(const details::log_msg& record, memory_buf_t& line) {
    if (!is_formatted_) return record.payload;
    this->formatter_->format(record, line);
    return {line.data(), line.size()};
  }

  void flush_() override {}

  std::array<int, spdlog::level::n_levels> syslog_levels_{
      LOG_DEBUG, LOG_DEBUG, LOG_INFO, LOG_WARNING, LOG_ERR, LOG_CRIT, LOG_INFO};
  const std::string identity_;

 private:
  bool is_formatted_;
};

}  // namespace spdlog::dialect
