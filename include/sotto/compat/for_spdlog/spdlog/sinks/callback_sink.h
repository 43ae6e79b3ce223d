// Records to a function.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "../details/synchronous_factory.h"
#include "base_sink.h"

namespace spdlog {

using custom_log_callback = std::function<void(const details::log_msg& record)>;

namespace sinks {

// It calls the function under base_sink's lock, so the function must not log to this sink.
template <class Mutex>
class callback_sink final : public base_sink<Mutex> {
 public:
  explicit callback_sink(custom_log_callback callback) : callback_(std::move(callback)) {}

 protected:
  void sink_it_(const details::log_msg& record) override { callback_(record); }
  void flush_() override {}

 private:
  custom_log_callback callback_;
};

using callback_sink_mt = callback_sink<std::mutex>;
using callback_sink_st = callback_sink<details::null_mutex>;

}  // namespace sinks

template <class Factory = synchronous_factory>
std::shared_ptr<logger> callback_logger_mt(const std::string& name,
                                           const custom_log_callback& callback) {
  return Factory::template create<sinks::callback_sink_mt>(name, callback);
}

template <class Factory = synchronous_factory>
std::shared_ptr<logger> callback_logger_st(const std::string& name,
                                           const custom_log_callback& callback) {
  return Factory::template create<sinks::callback_sink_st>(name, callback);
}

}  // namespace spdlog
