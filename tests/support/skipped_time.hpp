// Letting sotto's deadlines pass without sleeping. A thread that is asleep sees the new time only
// when it wakes, and the system's timers, as for the steps of a crash report, do not see it.
#pragma once

#include <chrono>
#include <sotto/detail/waiting/deadline_clock.hpp>
#include <thread>

namespace support {

inline void skip_time(std::chrono::nanoseconds time) {
  sotto::detail::deadline::skipped_time += time.count();
}

// While the result lives, a second passes each millisecond. Detach it for the waits at exit. A sink
// that only waits for a core then counts as stalled, so a healthy one must have had its records.
[[nodiscard]] inline std::jthread flying_time() {
  return std::jthread([](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(1)))
      skip_time(std::chrono::seconds(1));
  });
}

}  // namespace support
