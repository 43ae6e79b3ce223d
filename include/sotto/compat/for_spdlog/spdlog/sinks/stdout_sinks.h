// Standard output and standard error, without colour.
#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "../details/synchronous_factory.h"
#include "../dialect/console_sink.hpp"

namespace spdlog {

namespace sinks {

// It writes and flushes each line under console_sink's lock. The caller keeps `file` open.
template <class ConsoleMutex>
class stdout_sink_base : public dialect::console_sink<ConsoleMutex> {
 public:
  explicit stdout_sink_base(std::FILE* file) : dialect::console_sink<ConsoleMutex>(file) {}
};

// It writes to stdout, under console_sink's lock.
template <class ConsoleMutex>
class stdout_sink : public stdout_sink_base<ConsoleMutex> {
 public:
  stdout_sink() : stdout_sink_base<ConsoleMutex>(stdout) {}
};

using stdout_sink_mt = stdout_sink<details::console_mutex>;
using stdout_sink_st = stdout_sink<details::console_nullmutex>;

// It writes to stderr, under console_sink's lock.
template <class ConsoleMutex>
class stderr_sink : public stdout_sink_base<ConsoleMutex> {
 public:
  stderr_sink() : stdout_sink_base<ConsoleMutex>(stderr) {}
};

using stderr_sink_mt = stderr_sink<details::console_mutex>;
using stderr_sink_st = stderr_sink<details::console_nullmutex>;

}  // namespace sinks

template <class Factory = synchronous_factory>
std::shared_ptr<logger> stdout_logger_mt(const std::string& name) {
  return Factory::template create<sinks::stdout_sink_mt>(name);
}

template <class Factory = synchronous_factory>
std::shared_ptr<logger> stdout_logger_st(const std::string& name) {
  return Factory::template create<sinks::stdout_sink_st>(name);
}

template <class Factory = synchronous_factory>
std::shared_ptr<logger> stderr_logger_mt(const std::string& name) {
  return Factory::template create<sinks::stderr_sink_mt>(name);
}

template <class Factory = synchronous_factory>
std::shared_ptr<logger> stderr_logger_st(const std::string& name) {
  return Factory::template create<sinks::stderr_sink_st>(name);
}

}  // namespace spdlog
