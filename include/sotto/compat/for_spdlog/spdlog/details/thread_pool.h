// Stands for sotto's queues and threads, which serve every async logger.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "../../../../stats.hpp"
#include "../common.h"
#include "os.h"

namespace spdlog {
class async_logger;
}

namespace spdlog::details {

// It only remembers the size that was asked for, and reads sotto's counts. It is thread-safe
// without a lock.
class thread_pool {
 public:
  // It starts no thread, so neither function is called.
  thread_pool(std::size_t records, std::size_t threads,
              const std::function<void()>& /*on_thread_start*/ = {},
              const std::function<void()>& /*on_thread_stop*/ = {})
      : records_(records) {
    if (threads == 0 || threads > 1000)
      throw_spdlog_ex("spdlog::thread_pool(): invalid threads_n param (valid range is 1-1000)");
  }
  thread_pool(const thread_pool&) = delete;
  thread_pool& operator=(const thread_pool&) = delete;
  ~thread_pool() { sotto::flush(); }

  // Both count the records of the process that have found their queue full.
  std::size_t overrun_counter() const {
    const bool is_forked = reset_in_ != os::pid();  // a child counts from 0
    return sotto::stats().dropped - (is_forked ? 0 : dropped_before_.load());
  }
  std::size_t discard_counter() const { return overrun_counter(); }
  void reset_overrun_counter() {
    dropped_before_ = sotto::stats().dropped;
    reset_in_ = os::pid();
  }
  void reset_discard_counter() { reset_overrun_counter(); }

  // The queues cannot be measured, so this empties them.
  std::size_t queue_size() const {
    sotto::flush();
    return 0;
  }

 private:
  friend class spdlog::async_logger;

  std::size_t records_;
  std::atomic<std::uint64_t> dropped_before_{sotto::stats().dropped};
  std::atomic<int> reset_in_{os::pid()};
};

}  // namespace spdlog::details
