// The POSIX side of ../clock.hpp, which states the contracts.
#pragma once

#include <ctime>

#include "../clock.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline std::int64_t read_clock(clockid_t clock) noexcept {
  timespec now;
  ::clock_gettime(clock, &now);
  return now.tv_sec * ns_per_second + now.tv_nsec;
}

inline std::int64_t wall_time() noexcept { return read_clock(CLOCK_REALTIME); }
inline std::int64_t steady_time() noexcept { return read_clock(CLOCK_MONOTONIC); }

#ifdef CLOCK_REALTIME_COARSE
inline std::int64_t coarse_wall_time() noexcept { return read_clock(CLOCK_REALTIME_COARSE); }
inline std::int64_t coarse_steady_time() noexcept { return read_clock(CLOCK_MONOTONIC_COARSE); }
#else
inline std::int64_t coarse_wall_time() noexcept { return wall_time(); }
inline std::int64_t coarse_steady_time() noexcept { return steady_time(); }
#endif

inline void sleep_ms(int milliseconds) noexcept { wait_for(-1, 0, milliseconds); }

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
