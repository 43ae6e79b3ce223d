// A sink with a lock and a formatter. Derive from it, and define sink_it_ and flush_.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "../pattern_formatter.h"
#include "sink.h"

namespace spdlog::sinks {

// Its public functions hold `mutex_` while they call the derived class, which must therefore not
// log to this sink. The _mt sinks use std::mutex. The _st ones use null_mutex, and are for one
// thread at a time.
template <class Mutex>
class base_sink : public sink {
 public:
  base_sink() : formatter_(std::make_unique<pattern_formatter>()) {}
  explicit base_sink(std::unique_ptr<spdlog::formatter> format) : formatter_(std::move(format)) {}
  base_sink(const base_sink&) = delete;
  base_sink& operator=(const base_sink&) = delete;

  void log(const details::log_msg& record) final {
    const std::lock_guard lock(mutex_);
    sink_it_(record);
  }

  void flush() final {
    const auto lock = settled_lock();
    flush_();
  }

  void set_pattern(const std::string& pattern) final {
    const auto lock = settled_lock();
    set_pattern_(pattern);
  }

  void set_formatter(std::unique_ptr<spdlog::formatter> format) final {
    const auto lock = settled_lock();
    set_formatter_(std::move(format));
  }

 protected:
  // These are called under the lock.
  virtual void sink_it_(const details::log_msg& record) = 0;
  virtual void flush_() = 0;
  virtual void set_pattern_(const std::string& pattern) {
    set_formatter_(std::make_unique<pattern_formatter>(pattern));
  }
  virtual void set_formatter_(std::unique_ptr<spdlog::formatter> format) {
    formatter_ = std::move(format);
  }

  // The lock, once the records that are queued have been written. Not in spdlog.
  std::lock_guard<Mutex> settled_lock() {
    settle();
    return std::lock_guard<Mutex>(mutex_);
  }

  std::unique_ptr<spdlog::formatter> formatter_;
  Mutex mutex_;

 private:
  bool is_unlocked() noexcept final { return dialect::comes_free(mutex_); }
};

}  // namespace spdlog::sinks
