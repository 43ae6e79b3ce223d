// Runs the thread behind flush_every().
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "../details/os.h"

namespace spdlog::dialect {

// Calls `flush` once in each period until it is destroyed. Its mutex guards only the request to
// stop, and is not held during the call.
class periodic_flush {
 public:
  periodic_flush(std::chrono::nanoseconds period, void (*flush)()) {
    state_->thread = std::thread([&shared = *state_, period, flush] {
      std::unique_lock lock(shared.mutex);
      while (!shared.stopping.wait_for(lock, period, [&] { return shared.is_stopped; })) {
        lock.unlock();
        flush();
        lock.lock();
      }
    });
  }
  periodic_flush(const periodic_flush&) = delete;
  periodic_flush& operator=(const periodic_flush&) = delete;

  ~periodic_flush() {
    // The child of a fork has no such thread, and would wait for it for ever.
    if (process_ != details::os::pid()) return;
    {
      const std::lock_guard lock(state_->mutex);
      state_->is_stopped = true;
    }
    state_->stopping.notify_one();
    if (state_->thread.get_id() == std::this_thread::get_id()) return;  // a sink has called exit
    state_->thread.join();
    delete state_;
  }

 private:
  struct state {
    std::mutex mutex;
    std::condition_variable stopping;
    bool is_stopped = false;
    std::thread thread;
  };

  state* state_ = new state;
  int process_ = details::os::pid();
};

}  // namespace spdlog::dialect
