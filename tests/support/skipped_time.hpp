// Letting the deadlines for stalled outputs pass without sleeping.
#pragma once

#include <chrono>
#include <sotto/detail/waiting/stall_timer.hpp>
#include <thread>

namespace support {

inline void skip_time(std::chrono::nanoseconds time) {
  sotto::detail::skipped_time += time.count();
}

// While it lives, a second passes each millisecond for whoever waits for an output.
class flying_time {
 public:
  explicit flying_time(bool is_on = true) {
    if (!is_on) return;
    clock_ = std::jthread([](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(1)))
        skip_time(std::chrono::seconds(1));
    });
  }

 private:
  std::jthread clock_;
};

}  // namespace support
