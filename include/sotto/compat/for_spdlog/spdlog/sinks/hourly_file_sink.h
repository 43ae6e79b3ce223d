// Lines to a new file each hour, such as app_2026-12-26_21.log.
#pragma once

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

struct hourly_filename_calculator {
  static filename_t calc_filename(const filename_t& path, const std::tm& time) {
    return dialect::with_time(path, "_%Y-%m-%d_%H", time);
  }
};

// It begins a new file on each hour of local time. base_sink's lock guards it.
template <class Mutex, class Names = hourly_filename_calculator>
class hourly_file_sink final : public dialect::dated_file_sink<Mutex, Names> {
 public:
  explicit hourly_file_sink(filename_t path, bool truncates = false, std::uint16_t max_files = 0,
                            const file_event_handlers& handlers = {})
      : dialect::dated_file_sink<Mutex, Names>(std::move(path), {0, 0, false}, truncates, max_files,
                                               handlers) {}
};

using hourly_file_sink_mt = hourly_file_sink<std::mutex>;
using hourly_file_sink_st = hourly_file_sink<details::null_mutex>;

}  // namespace sinks

template <class Factory = synchronous_factory>
std::shared_ptr<logger> hourly_logger_mt(const std::string& name, const filename_t& path,
                                         bool truncates = false, std::uint16_t max_files = 0,
                                         const file_event_handlers& handlers = {}) {
  return Factory::template create<sinks::hourly_file_sink_mt>(name, path, truncates, max_files,
                                                              handlers);
}

template <class Factory = synchronous_factory>
std::shared_ptr<logger> hourly_logger_st(const std::string& name, const filename_t& path,
                                         bool truncates = false, std::uint16_t max_files = 0,
                                         const file_event_handlers& handlers = {}) {
  return Factory::template create<sinks::hourly_file_sink_st>(name, path, truncates, max_files,
                                                              handlers);
}

}  // namespace spdlog
