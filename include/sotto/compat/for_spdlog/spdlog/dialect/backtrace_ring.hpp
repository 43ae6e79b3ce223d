// Keeps a logger's newest records, for dump_backtrace().
#pragma once

#include <cstddef>
#include <deque>
#include <mutex>
#include <utility>

#include "../details/log_msg_buffer.h"

namespace spdlog::dialect {

// A new record pushes the oldest one out. It is thread-safe, under a mutex of its own.
class backtrace_ring {
 public:
  using records = std::deque<details::log_msg_buffer>;

  void assign(const backtrace_ring& other) {
    const std::scoped_lock lock(mutex_, other.mutex_);
    capacity_ = other.capacity_;
    records_ = other.records_;
  }

  void reset(std::size_t capacity) {
    const std::lock_guard lock(mutex_);
    capacity_ = capacity;
    records_.clear();
  }

  void add(const details::log_msg& record) {
    const std::lock_guard lock(mutex_);
    records_.emplace_back(record);
    if (records_.size() > capacity_) records_.pop_front();
  }

  records take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(records_, {});
  }

 private:
  mutable std::mutex mutex_;
  std::size_t capacity_ = 0;
  records records_;
};

}  // namespace spdlog::dialect
