// A sink that discards its records.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "../details/synchronous_factory.h"
#include "base_sink.h"

namespace spdlog {

namespace sinks {

// Logging to it changes nothing, so null_sink_mt has no lock either.
template <class Mutex>
class null_sink final : public base_sink<Mutex> {
 public:
  null_sink() { this->owns_its_output_ = true; }

 protected:
  void sink_it_(const details::log_msg&) override {}
  void flush_() override {}
};

using null_sink_mt = null_sink<details::null_mutex>;
using null_sink_st = null_sink<details::null_mutex>;

}  // namespace sinks

// Its level is `off`.
template <class Factory = synchronous_factory>
std::shared_ptr<logger> null_logger_mt(const std::string& name) {
  std::shared_ptr<logger> made = Factory::template create<sinks::null_sink_mt>(name);
  made->set_level(level::off);
  return made;
}

// Its level is `off`.
template <class Factory = synchronous_factory>
std::shared_ptr<logger> null_logger_st(const std::string& name) {
  std::shared_ptr<logger> made = Factory::template create<sinks::null_sink_st>(name);
  made->set_level(level::off);
  return made;
}

}  // namespace spdlog
