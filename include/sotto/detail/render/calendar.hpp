// Prints dates and times of day. The text is worked out once a second, and copied for each record.
#pragma once

#include <cstdint>
#include <cstring>

#include "../platform/clock.hpp"
#include "decimal.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

enum class time_zone { local, utc };

// Holds the text of the second that it was last moved to. It has no lock: its owner serialises the
// calls. Moving a local calendar to another second may take the C library's lock on the zone.
class calendar {
 public:
  explicit calendar(time_zone zone) noexcept
      : follows_zone_(zone == time_zone::local), zone_(zone) {
    // Read the zone now, so that there is an offset to use after freeze_zone().
    load_second(wall_time());
  }

  // Makes `time` the current one, and returns its nanoseconds within the second.
  SOTTO_DETAIL_INLINE std::uint32_t move_to(std::int64_t time) noexcept {
    const auto within = [&] { return static_cast<std::uint64_t>(time) - second_start_; };
    if (SOTTO_DETAIL_UNLIKELY(within() >= ns_per_second)) load_second(time);
    return static_cast<std::uint32_t>(within());
  }

  // Writes "20261225 16:09:14.123456" in local time and "2026-12-25T16:09:14.123456" in UTC. Needs
  // room for 32 bytes.
  SOTTO_DETAIL_INLINE char* write_stamp(char* to, std::int64_t time) noexcept {
    const std::uint32_t nanoseconds = move_to(time);
    std::memcpy(to, stamp_, sizeof stamp_);
    return write_padded(to + stamp_size_, nanoseconds / 1000, 6);
  }

  // Writes what strftime does for one of Y, m, d, H, M, S, F and T, at the time last moved to.
  SOTTO_DETAIL_OUTLINE char* write_part(char* to, char letter) const noexcept {
    switch (letter) {
      case 'F': return copy<10>(to, 0);
      case 'Y': return copy<4>(to, 0);
      case 'm': return copy<2>(to, 5);
      case 'd': return copy<2>(to, 8);
      case 'T': return copy<8>(to, 11);
      case 'H': return copy<2>(to, 11);
      case 'M': return copy<2>(to, 14);
      default: return copy<2>(to, 17);
    }
  }

  std::int64_t offset() const noexcept { return offset_; }  // seconds east of UTC
  std::int64_t day() const noexcept { return floor_divide(local_second(), seconds_per_day); }
  // Returns the second since the epoch at which the hour began. So the hour that the end of summer
  // time repeats counts as a new one.
  std::int64_t hour() const noexcept { return floor_divide(local_second(), 3600) * 3600 - offset_; }

  // Keeps the present offset from now on. A signal handler calls this, since it must not take the C
  // library's lock.
  void freeze_zone() noexcept { follows_zone_ = false; }

 private:
  std::int64_t local_second() const noexcept { return second_ + offset_; }

  template <std::size_t Size>
  char* copy(char* to, std::size_t from) const noexcept {
    std::memcpy(to, parts_ + from, Size);
    return to + Size;
  }

  SOTTO_DETAIL_COLD void load_second(std::int64_t time) noexcept {
    second_ = floor_divide(time, ns_per_second);
    second_start_ = static_cast<std::uint64_t>(second_) * ns_per_second;
    if (follows_zone_) offset_ = utc_offset(second_);
    std::tm date{};
    break_down(local_second(), date);
    char* at = parts_;
    const char* separator = "--T::.";
    for (const int part : {date.tm_year + 1900, date.tm_mon + 1, date.tm_mday, date.tm_hour,
                           date.tm_min, date.tm_sec}) {
      at = store(write_digits(at, static_cast<unsigned>(part), at == parts_ ? 4 : 2), *separator++);
    }
    stamp_size_ = 0;
    for (const char* part = parts_; part != at; ++part) {
      if (zone_ == time_zone::local && *part == '-') continue;
      stamp_[stamp_size_++] = zone_ == time_zone::local && *part == 'T' ? ' ' : *part;
    }
  }

  bool follows_zone_;
  time_zone zone_;
  std::int64_t second_ = 0;
  std::uint64_t second_start_ = 0;
  std::int64_t offset_ = 0;
  char parts_[number_size_limit]{};  // 2026-12-25T16:09:14.
  char stamp_[24]{};
  std::size_t stamp_size_ = 0;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
