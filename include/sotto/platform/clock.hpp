// The system's clocks, in nanoseconds, and its time zone.
#pragma once

#include <cstdint>
#include <ctime>
#include <string>

#include "file.hpp"

namespace sotto::inline v1::detail {

inline constexpr std::int64_t ns_per_ms = 1'000'000;
inline constexpr std::int64_t ns_per_second = 1'000'000'000;

inline std::int64_t read_clock(clockid_t clock) noexcept {
  timespec now;
  ::clock_gettime(clock, &now);
  return now.tv_sec * ns_per_second + now.tv_nsec;
}

inline std::int64_t wall_time() noexcept { return read_clock(CLOCK_REALTIME); }
inline std::int64_t steady_time() noexcept { return read_clock(CLOCK_MONOTONIC); }

// The coarse clocks advance once per scheduler tick and cost a few nanoseconds.
#ifdef CLOCK_REALTIME_COARSE
inline std::int64_t coarse_wall_time() noexcept { return read_clock(CLOCK_REALTIME_COARSE); }
inline std::int64_t coarse_steady_time() noexcept { return read_clock(CLOCK_MONOTONIC_COARSE); }
#else
inline std::int64_t coarse_wall_time() noexcept { return wall_time(); }
inline std::int64_t coarse_steady_time() noexcept { return steady_time(); }
#endif

// Safe in a signal handler.
inline void sleep_ms(int milliseconds) noexcept { ::poll(nullptr, 0, milliseconds); }

// Seconds east of UTC at the given second since the epoch. Takes a lock in the C library.
inline std::int64_t utc_offset(std::int64_t second) noexcept {
  const auto time = static_cast<std::time_t>(second);
  std::tm local{};
  return ::localtime_r(&time, &local) ? local.tm_gmtoff : 0;
}

// Whether the cycle counter runs at one rate, and in step, on every core.
inline bool cycles_are_sound() {
#if defined(__x86_64__) && defined(__linux__)
  // The kernel tests the counter, and strikes it from this list when it fails.
  std::string sources;
  read_file("/sys/devices/system/clocksource/clocksource0/available_clocksource", 4096, sources);
  return (' ' + sources).find(" tsc ") != std::string::npos;
#elif defined(__aarch64__)
  return true;
#else
  return false;
#endif
}

}  // namespace sotto::inline v1::detail
