// The newest records, in memory.
#pragma once

#include <cstddef>
#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include "../details/log_msg_buffer.h"
#include "base_sink.h"

namespace spdlog::sinks {

// It keeps copies of the last `capacity` records, and formats them only when asked. base_sink's
// lock guards them.
template <class Mutex>
class ringbuffer_sink final : public base_sink<Mutex> {
 public:
  explicit ringbuffer_sink(std::size_t capacity) : capacity_(capacity) {}

  // The oldest comes first. A `limit` of 0 asks for all.
  std::vector<details::log_msg_buffer> last_raw(std::size_t limit = 0) {
    const std::lock_guard lock(this->mutex_);
    return {first_of_last(limit), records_.end()};
  }

  std::vector<std::string> last_formatted(std::size_t limit = 0) {
    const std::lock_guard lock(this->mutex_);
    std::vector<std::string> lines;
    for (auto each = first_of_last(limit); each != records_.end(); ++each) {
      memory_buf_t line;
      this->formatter_->format(*each, line);
      lines.emplace_back(line.data(), line.size());
    }
    return lines;
  }

 protected:
  void sink_it_(const details::log_msg& record) override {
    records_.emplace_back(record);
    if (records_.size() > capacity_) records_.pop_front();
  }

  void flush_() override {}

 private:
  std::deque<details::log_msg_buffer>::iterator first_of_last(std::size_t limit) {
    const bool takes_all = limit == 0 || limit > records_.size();
    return takes_all ? records_.begin() : records_.end() - static_cast<std::ptrdiff_t>(limit);
  }

  std::size_t capacity_;
  std::deque<details::log_msg_buffer> records_;
};

using ringbuffer_sink_mt = ringbuffer_sink<std::mutex>;
using ringbuffer_sink_st = ringbuffer_sink<details::null_mutex>;

}  // namespace spdlog::sinks
