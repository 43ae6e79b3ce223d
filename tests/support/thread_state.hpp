// Tells a thread that sleeps from one that spins.
#pragma once

#include <pthread.h>

#include <chrono>
#include <ctime>
#include <thread>

namespace support {

inline std::chrono::nanoseconds processor_time_of(std::thread& thread) {
  clockid_t clock{};
  timespec time{};
  pthread_getcpuclockid(thread.native_handle(), &clock);
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace support
