// Records to the journal, through libsystemd, which the program links.
#pragma once

#include <systemd/sd-journal.h>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "../details/synchronous_factory.h"
#include "../dialect/system_log_sink.hpp"

namespace spdlog {

namespace sinks {

// It sends each record under base_sink's lock, and throws if that fails.
template <class Mutex>
class systemd_sink : public dialect::system_log_sink<Mutex> {
 public:
  // Without an identity, the logger's name is that. MESSAGE is the message alone, unless
  // `is_formatted`.
  explicit systemd_sink(std::string identity = "", bool is_formatted = false)
      : dialect::system_log_sink<Mutex>(std::move(identity), is_formatted) {}

 protected:
  void sink_it_(const details::log_msg& record) override {
    memory_buf_t line;
    const string_view_t text = this->text_of(record, line);
    const source_loc& place = record.source;
    std::string fields[] = {
        fmt::format("MESSAGE={}", text),
        fmt::format("PRIORITY={}", this->syslog_levels_.at(static_cast<std::size_t>(record.level))),
        fmt::format("TID={}", record.thread_id),
        fmt::format("SYSLOG_IDENTIFIER={}",
                    this->identity_.empty() ? record.logger_name : string_view_t(this->identity_)),
        fmt::format("CODE_FILE={}", place.filename ? place.filename : ""),
        fmt::format("CODE_LINE={}", place.line),
        fmt::format("CODE_FUNC={}", place.funcname ? place.funcname : "")};
    iovec parts[std::size(fields)];
    for (std::size_t i = 0; i < std::size(fields); ++i)
      parts[i] = {fields[i].data(), fields[i].size()};
    // In brackets, or a macro of that name would add the place of this call.
    const int result = (sd_journal_sendv)(parts, place.empty() ? 4 : 7);
    if (result < 0) throw_spdlog_ex("Failed writing to systemd", -result);
  }
};

using systemd_sink_mt = systemd_sink<std::mutex>;
using systemd_sink_st = systemd_sink<details::null_mutex>;

}  // namespace sinks

template <class Factory = synchronous_factory>
std::shared_ptr<logger> systemd_logger_mt(const std::string& name, const std::string& identity = "",
                                          bool is_formatted = false) {
  return Factory::template create<sinks::systemd_sink_mt>(name, identity, is_formatted);
}

template <class Factory = synchronous_factory>
std::shared_ptr<logger> systemd_logger_st(const std::string& name, const std::string& identity = "",
                                          bool is_formatted = false) {
  return Factory::template create<sinks::systemd_sink_st>(name, identity, is_formatted);
}

}  // namespace spdlog
