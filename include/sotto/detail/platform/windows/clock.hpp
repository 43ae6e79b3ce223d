// The Windows side of ../clock.hpp, which states the contracts.
#pragma once

#include <chrono>
#include <ctime>

#include "../clock.hpp"
#include "api.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline std::int64_t wall_time() noexcept {
  win32::file_time now;
  win32::get_precise_system_time(&now);
  return now.unix_ns();
}

inline std::int64_t steady_time() noexcept {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline std::int64_t coarse_wall_time() noexcept {
  win32::file_time now;
  win32::get_system_time(&now);
  return now.unix_ns();
}

inline std::int64_t coarse_steady_time() noexcept {
  return static_cast<std::int64_t>(win32::get_tick_count()) * ns_per_ms;
}

inline void sleep_ms(int milliseconds) noexcept {
  win32::sleep(static_cast<win32::dword>(milliseconds));
}

inline std::tm local_time(std::int64_t second) noexcept {
  std::tm local{};
  ::_localtime64_s(&local, &second);
  return local;
}

inline std::int64_t utc_offset(std::int64_t second) noexcept {
  std::tm local{};
  return ::_localtime64_s(&local, &second) == 0 ? ::_mkgmtime64(&local) - second : 0;
}

inline void prepare_zone_for_fork() noexcept {}
inline void zone_after_fork() noexcept {}
inline time_zone_rules* own_zone() noexcept { return nullptr; }
inline void use_zone(time_zone_rules*) noexcept {}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
