// Lines to a new file each day, such as app_2026-12-26.log.
#pragma once

#include <chrono>
#include <cstdint>
#include <ctime>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "../details/synchronous_factory.h"
#include "../dialect/dated_file_sink.hpp"

namespace spdlog {

namespace sinks {

struct daily_filename_calculator {
  static filename_t calc_filename(const filename_t& path, const std::tm& time) {
    return dialect::with_time(path, "_%Y-%m-%d", time);
  }
};

// The path is a format of strftime's.
struct daily_filename_format_calculator {
  static filename_t calc_filename(const filename_t& path, const std::tm& time) {
    return dialect::time_text(path, time);
  }
};

// It begins a new file each day at `hour`:`minute`, local time. base_sink's lock guards it.
template <class Mutex, class Names = daily_filename_calculator>
class daily_file_sink final : public dialect::dated_file_sink<Mutex, Names> {
 public:
  daily_file_sink(filename_t path, int hour, int minute, bool truncates = false,
                  std::uint16_t max_files = 0, const file_event_handlers& handlers = {})
      : dialect::dated_file_sink<Mutex, Names>(std::move(path), {hour, minute, true}, truncates,
                                               max_files, handlers) {}
};

using daily_file_sink_mt = daily_file_sink<std::mutex>;
using daily_file_sink_st = daily_file_sink<details::null_mutex>;
using daily_file_format_sink_mt = daily_file_sink<std::mutex, daily_filename_format_calculator>;
using daily_file_format_sink_st =
    daily_file_sink<details::null_mutex, daily_filename_format_calculator>;

}  // namespace sinks

template <class Factory = synchronous_factory>
std::shared_ptr<logger> daily_logger_mt(const std::string& name, const filename_t& path,
                                        int hour = 0, int minute = 0, bool truncates = false,
                                        std::uint16_t max_files = 0,
                                        const file_event_handlers& handlers = {}) {
  return Factory::template create<sinks::daily_file_sink_mt>(name, path, hour, minute, truncates,
                                                             max_files, handlers);
}

template <class Factory = synchronous_factory>
std::shared_ptr<logger> daily_logger_st(const std::string& name, const filename_t& path,
                                        int hour = 0, int minute = 0, bool truncates = false,
                                        std::uint16_t max_files = 0,
                                        const file_event_handlers& handlers = {}) {
  return Factory::template create<sinks::daily_file_sink_st>(name, path, hour, minute, truncates,
                                                             max_files, handlers);
}

template <class Factory = synchronous_factory>
std::shared_ptr<logger> daily_logger_format_mt(const std::string& name, const filename_t& path,
                                               int hour = 0, int minute = 0, bool truncates = false,
                                               std::uint16_t max_files = 0,
                                               const file_event_handlers& handlers = {}) {
  return Factory::template create<sinks::daily_file_format_sink_mt>(name, path, hour, minute,
                                                                    truncates, max_files, handlers);
}

template <class Factory = synchronous_factory>
std::shared_ptr<logger> daily_logger_format_st(const std::string& name, const filename_t& path,
                                               int hour = 0, int minute = 0, bool truncates = false,
                                               std::uint16_t max_files = 0,
                                               const file_event_handlers& handlers = {}) {
  return Factory::template create<sinks::daily_file_format_sink_st>(name, path, hour, minute,
                                                                    truncates, max_files, handlers);
}

}  // namespace spdlog
