// A logger whose sinks are called on another thread, unless sotto's mode has been set to sync.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "logger.h"

namespace spdlog {

namespace details {
class thread_pool;
}

// Under the last two, a logger holds as many records as its pool was given, and then drops its
// oldest or the new one.
enum class async_overflow_policy { block, overrun_oldest, discard_new };

// It is as thread-safe as a logger. Its records wait in sotto's queues, or in a dropping_queue if
// its policy drops. The pool only gives that queue its size and its counters.
class async_logger final : public std::enable_shared_from_this<async_logger>, public logger {
 public:
  template <class Iterator>
  async_logger(std::string name, Iterator begin, Iterator end,
               const std::weak_ptr<details::thread_pool>& pool,
               async_overflow_policy policy = async_overflow_policy::block)
      : logger(std::move(name), begin, end) {
    start(pool, policy);
  }

  async_logger(std::string name, sinks_init_list list,
               const std::weak_ptr<details::thread_pool>& pool,
               async_overflow_policy policy = async_overflow_policy::block)
      : async_logger(std::move(name), list.begin(), list.end(), pool, policy) {}

  async_logger(std::string name, sink_ptr sink, const std::weak_ptr<details::thread_pool>& pool,
               async_overflow_policy policy = async_overflow_policy::block)
      : async_logger(std::move(name), {std::move(sink)}, pool, policy) {}

  async_logger(const async_logger& other) : async_logger(other.name_, other) {}
  async_logger& operator=(const async_logger&) = delete;

  std::shared_ptr<logger> clone(std::string name) override {
    return std::shared_ptr<async_logger>(new async_logger(std::move(name), *this));
  }

 private:
  async_logger(std::string name, const async_logger& model) : logger(std::move(name)) {
    copy_settings(model);
    overflow_ = model.overflow_;
    make_async();
  }

  void start(const std::weak_ptr<details::thread_pool>& pool, async_overflow_policy policy);
};

}  // namespace spdlog

#if !SOTTO_IS_PACKAGED
#include "dialect/async_body.hpp"
#endif
