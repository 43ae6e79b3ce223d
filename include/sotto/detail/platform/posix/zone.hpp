// The POSIX side of the time zone in ../clock.hpp.
//
// The C library's conversions take a lock, which stays taken for good in the child of a fork if
// another thread held it. So a child reads a table that its parent made.
#pragma once

#include <atomic>
#include <cstring>
#include <ctime>

#include "../clock.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Converts to local time through the C library, or in a forked child through a table of the periods
// between the zone's changes. Any thread may call local_time(). It needs no lock, since the table
// is written only by the fork handlers of a process that is not reading it.
class time_zone_rules {
 public:
  SOTTO_DETAIL_COLD std::tm local_time(std::int64_t second) const noexcept {
    return must_use_table() ? from_table(second) : from_library(second);
  }

  SOTTO_DETAIL_COLD void prepare_for_fork(std::int64_t now) noexcept {
    if (must_use_table() || is_current(now)) return;
    std::int64_t known = now - year;
    periods_[0] = {known, from_library(known)};
    count_ = 1;
    while (known < now + 10 * year && count_ < period_limit) {
      // Goes a week ahead, or else halves its way to the last second before a change.
      const std::tm& rules = periods_[count_ - 1].sample;
      std::int64_t step = week;
      while (step > 0 && !agree(from_library(known + step), rules)) step /= 2;
      known += step == 0 ? 1 : step;
      if (step == 0) periods_[count_++] = {known, from_library(known)};
    }
  }

  // Two zones may have one name, as Sydney and Brisbane do. So tzname is made to point to a copy of
  // its text, and the library then changes that pointer whichever zone it reads.
  void after_fork() noexcept {
    if (const char* const name = ::tzname[0]; name && std::strlen(name) < sizeof name_copy_) {
      std::memmove(name_copy_, name, std::strlen(name) + 1);
      ::tzname[0] = name_copy_;
    }
    name_at_fork_ = ::tzname[0];
    forked_.store(count_ != 0, std::memory_order_relaxed);
  }

 private:
  static constexpr std::int64_t week = 7 * seconds_per_day;
  static constexpr std::int64_t year = 365 * seconds_per_day;
  static constexpr int period_limit = 48;

  struct period {
    std::int64_t start;
    std::tm sample;
  };

  // tzname changes only under the library's lock. If it has changed in the child, as when that sets
  // another zone, the lock is free and the table may be out of date.
  bool must_use_table() const noexcept {
    if (!forked_.load(std::memory_order_relaxed)) return false;
    if (name_at_fork_ == ::tzname[0]) return true;
    forked_.store(false, std::memory_order_relaxed);
    return false;
  }

  static bool agree(const std::tm& a, const std::tm& b) noexcept {
    return a.tm_gmtoff == b.tm_gmtoff && a.tm_isdst == b.tm_isdst;
  }

  // Compares the last fork's table with the library at a few times, to see whether it will still
  // do.
  bool is_current(std::int64_t now) const noexcept {
    if (count_ == 0 || now < periods_[0].start || now > periods_[0].start + 2 * year) return false;
    const auto holds = [this](std::int64_t at) { return agree(from_library(at), from_table(at)); };
    for (int i = 0; i < 4; ++i) {
      const std::int64_t change = periods_[(i + 1) % count_].start;
      if (!holds(now + i * year / 4) || !holds(change) || (i + 1 < count_ && !holds(change - 1)))
        return false;
    }
    return true;
  }

  SOTTO_DETAIL_COLD static std::tm from_library(std::int64_t second) noexcept {
    const auto time = static_cast<std::time_t>(static_cast<long long>(second));
    std::tm local{};
    ::localtime_r(&time, &local);
    return local;
  }

  SOTTO_DETAIL_COLD std::tm from_table(std::int64_t second) const noexcept {
    int index = count_ - 1;
    while (index > 0 && periods_[index].start > second) --index;
    std::tm local = periods_[index].sample;
    break_down(second + local.tm_gmtoff, local);
    return local;
  }

  period periods_[period_limit]{};
  int count_ = 0;
  mutable std::atomic<bool> forked_{false};
  const char* name_at_fork_ = nullptr;
  char name_copy_[32]{};
};

SOTTO_DETAIL_LOCAL inline constinit time_zone_rules local_zone;
SOTTO_DETAIL_LOCAL inline constinit std::atomic<time_zone_rules*> zone_in_use{&local_zone};

inline time_zone_rules* own_zone() noexcept { return &local_zone; }
inline void use_zone(time_zone_rules* zone) noexcept {
  zone_in_use.store(zone, std::memory_order_relaxed);
}

inline std::tm local_time(std::int64_t second) noexcept {
  return zone_in_use.load(std::memory_order_relaxed)->local_time(second);
}
inline std::int64_t utc_offset(std::int64_t second) noexcept {
  return local_time(second).tm_gmtoff;
}

inline void prepare_zone_for_fork() noexcept {
  local_zone.prepare_for_fork(wall_time() / ns_per_second);
}
inline void zone_after_fork() noexcept { local_zone.after_fork(); }

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
