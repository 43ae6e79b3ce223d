// The system's clocks, which count nanoseconds, and its time zone. Any thread may read them.
#pragma once

#include <chrono>
#include <cstdint>
#include <ctime>
#include <string>

#include "../base/arithmetic.hpp"
#include "../base/concat.hpp"
#include "file.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline constexpr std::int64_t ns_per_ms = 1'000'000;
inline constexpr std::int64_t ns_per_second = 1'000'000'000;
inline constexpr std::int64_t seconds_per_day = 86'400;

inline std::int64_t wall_time() noexcept;
inline std::int64_t steady_time() noexcept;

// The coarse clocks advance once per scheduler tick and cost a few nanoseconds.
inline std::int64_t coarse_wall_time() noexcept;
inline std::int64_t coarse_steady_time() noexcept;

// A signal does not cut the sleep short, and a signal handler may call this.
inline void sleep_ms(int milliseconds) noexcept;

// These give the local time, and its seconds east of UTC, at a second since the epoch. They take a
// lock in the C library, except in a child that has called zone_after_fork().
inline std::tm local_time(std::int64_t second) noexcept;
inline std::int64_t utc_offset(std::int64_t second) noexcept;

// The parent of a fork calls the first, from one thread at a time, and the child calls the second.
// The child then knows the zone's changes for the next nine years or more.
inline void prepare_zone_for_fork() noexcept;
inline void zone_after_fork() noexcept;

// Only the module that made the process's state runs those fork handlers. Every other module passes
// that module's own_zone() to use_zone(), and so shares its table.
class time_zone_rules;
inline time_zone_rules* own_zone() noexcept;
inline void use_zone(time_zone_rules*) noexcept;

// Sets the date and the time of day, as gmtime does but with no lock. The year must be within
// 32,767 of year 0.
SOTTO_DETAIL_COLD void break_down(std::int64_t second, std::tm& parts) noexcept {
  namespace chrono = std::chrono;
  const std::int64_t days = floor_divide(second, seconds_per_day);
  const auto of_day = static_cast<int>(second - days * seconds_per_day);
  parts.tm_hour = of_day / 3600;
  parts.tm_min = of_day / 60 % 60;
  parts.tm_sec = of_day % 60;

  const chrono::sys_days day{chrono::days(static_cast<chrono::days::rep>(days))};
  const chrono::year_month_day date(day);
  parts.tm_year = static_cast<int>(date.year()) - 1900;
  parts.tm_mon = static_cast<int>(static_cast<unsigned>(date.month())) - 1;
  parts.tm_mday = static_cast<int>(static_cast<unsigned>(date.day()));
  parts.tm_wday = static_cast<int>(chrono::weekday(day).c_encoding());
  parts.tm_yday = static_cast<int>((day - chrono::sys_days(date.year() / 1 / 1)).count());
}

// Returns whether the cycle counter runs at a constant rate, and in step on every core.
SOTTO_DETAIL_COLD bool cycles_are_sound() {
#if defined(__x86_64__) && defined(__linux__)
  // The kernel tests the counter, and strikes it from this list when it fails.
  std::string sources;
  read_file("/sys/devices/system/clocksource/clocksource0/available_clocksource", 4096, sources);
  return concat({" ", sources}).find(" tsc ") != std::string::npos;
#elif defined(__aarch64__)
  return true;
#else
  return false;
#endif
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

#ifdef _WIN32
#include "windows/clock.hpp"
#else
#include "posix/clock.hpp"
#include "posix/zone.hpp"
#endif
