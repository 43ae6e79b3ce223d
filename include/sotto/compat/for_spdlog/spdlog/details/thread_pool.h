// Stands for sotto's queues and threads, which serve every async logger.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>

#include "../common.h"
#include "os.h"

namespace spdlog {
class async_logger;
}

namespace spdlog::details {

// It only remembers the size that was asked for, and counts dropped records. It is thread-safe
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

  // These count the records that its loggers have dropped under each of the two policies.
  std::size_t overrun_counter() const { return *overruns_; }
  std::size_t discard_counter() const { return *discards_; }
  void reset_overrun_counter() { *overruns_ = 0; }
  void reset_discard_counter() { *discards_ = 0; }

  // The queues cannot be measured, so this empties them.
  std::size_t queue_size() const {
    sotto::flush();
    return 0;
  }

 private:
  friend class spdlog::async_logger;

  using counter = std::atomic<std::size_t>;

  std::size_t records_;
  // A logger may outlive its pool.
  std::shared_ptr<counter> overruns_ = std::make_shared<counter>(std::size_t{0});
  std::shared_ptr<counter> discards_ = std::make_shared<counter>(std::size_t{0});
};

}  // namespace spdlog::details
