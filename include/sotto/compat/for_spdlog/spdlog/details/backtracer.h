// Keeps a logger's newest records, for dump_backtrace().
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <list>
#include <mutex>
#include <utility>

#include "log_msg_buffer.h"

namespace spdlog::details {

// A new record pushes the oldest one out. It is thread-safe, under a mutex of its own.
class backtracer {
 public:
  backtracer() = default;
  backtracer(const backtracer& other) { *this = other; }

  backtracer& operator=(const backtracer& other) {
    if (this == &other) return *this;
    const std::scoped_lock lock(mutex_, other.mutex_);
    is_enabled_ = other.enabled();
    capacity_ = other.capacity_;
    records_ = other.records_;
    return *this;
  }

  void enable(std::size_t capacity) {
    const std::lock_guard lock(mutex_);
    is_enabled_ = true;
    capacity_ = capacity;
    records_.clear();
  }
  void disable() { is_enabled_ = false; }
  bool enabled() const { return is_enabled_.load(std::memory_order_relaxed); }

  bool empty() const {
    const std::lock_guard lock(mutex_);
    return records_.empty();
  }

  void push_back(const log_msg& record) {
    const std::lock_guard lock(mutex_);
    records_.emplace_back(record);
    if (records_.size() > capacity_) records_.pop_front();
  }

  // Takes the records out, and then calls `use` with each, the oldest first and under no lock.
  void foreach_pop(const std::function<void(const log_msg&)>& use) {
    std::unique_lock lock(mutex_);
    const std::list<log_msg_buffer> taken = std::exchange(records_, {});
    lock.unlock();
    for (const log_msg& each : taken) use(each);
  }

 private:
  std::atomic<bool> is_enabled_{false};
  mutable std::mutex mutex_;  // guards the rest
  std::size_t capacity_ = 0;
  std::list<log_msg_buffer> records_;
};

}  // namespace spdlog::details
