// Records to syslog, through the C library. They are the message alone, unless `is_formatted`.
#pragma once

#include <syslog.h>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "../details/synchronous_factory.h"
#include "../dialect/system_log_sink.hpp"

namespace spdlog {

namespace sinks {

// It sends under base_sink's lock. openlog and closelog act on the whole process, so the newest of
// these sinks sets the identity for all.
template <class Mutex>
class syslog_sink : public dialect::system_log_sink<Mutex> {
 public:
  syslog_sink(std::string identity, int options, int facility, bool is_formatted)
      : dialect::system_log_sink<Mutex>(std::move(identity), is_formatted) {
    // openlog keeps the pointer, so it is given the member.
    ::openlog(this->identity_.empty() ? nullptr : this->identity_.c_str(), options, facility);
  }
  ~syslog_sink() override { ::closelog(); }

 protected:
  void sink_it_(const details::log_msg& record) override {
    memory_buf_t line;
    const string_view_t text = this->text_of(record, line);
    ::syslog(syslog_prio_from_level(record), "%.*s", static_cast<int>(text.size()), text.data());
  }

  virtual int syslog_prio_from_level(const details::log_msg& record) const {
    return this->syslog_levels_.at(static_cast<std::size_t>(record.level));
  }
};

using syslog_sink_mt = syslog_sink<std::mutex>;
using syslog_sink_st = syslog_sink<details::null_mutex>;

}  // namespace sinks

template <class Factory = synchronous_factory>
std::shared_ptr<logger> syslog_logger_mt(const std::string& name, const std::string& identity = "",
                                         int options = 0, int facility = LOG_USER,
                                         bool is_formatted = false) {
  return Factory::template create<sinks::syslog_sink_mt>(name, identity, options, facility,
                                                         is_formatted);
}

template <class Factory = synchronous_factory>
std::shared_ptr<logger> syslog_logger_st(const std::string& name, const std::string& identity = "",
                                         int options = 0, int facility = LOG_USER,
                                         bool is_formatted = false) {
  return Factory::template create<sinks::syslog_sink_st>(name, identity, options, facility,
                                                         is_formatted);
}

}  // namespace spdlog
