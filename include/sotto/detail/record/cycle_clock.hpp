// Turns readings of the processor's cycle counter into wall-clock time.
//
// A statement reads that counter because it is much cheaper than asking the system for the time.
#pragma once

#include <cstdint>

#include "../base/arithmetic.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A stamp is a cycle count with the top bit set. So a queued record's time is negative while it is
// still a count, and positive if it is in nanoseconds.
constexpr std::int64_t cycle_stamp(std::uint64_t cycles) {
  return static_cast<std::int64_t>(cycles | std::uint64_t{1} << 63);
}
constexpr bool is_cycle_stamp(std::int64_t time) { return time < 0; }

// Holds the readings of three clocks that were taken at one moment.
struct clock_sample {
  std::int64_t stamp = 0;  // a cycle_stamp
  std::int64_t wall = 0;
  std::int64_t steady = 0;
};

// Learns the counter's rate from the samples that it is shown, so nothing sleeps to calibrate. The
// rate comes from the steady clock and the anchor from the latest wall time, so it follows a step
// of the wall clock at the next sample. Its arithmetic is in integers, to leave the host's
// floating-point flags alone. It has no lock: a thread has its own, and the writer's is used under
// the delivery lock.
class cycle_clock {
 public:
  cycle_clock() = default;
  explicit cycle_clock(const clock_sample& first) noexcept : base_(first), anchor_(first) {}

  // Takes a new sample. Returns false if the counter has stalled, jumped or changed its rate.
  SOTTO_DETAIL_OUTLINE bool observe(const clock_sample& now) noexcept {
    const std::int64_t elapsed = now.steady - anchor_.steady;
    const std::int64_t counted = to_ns(now.stamp - anchor_.stamp);
    const std::int64_t tolerance = one_ms / 2 + elapsed / 100;
    const bool steady_rate =
        fresh_for_ == 0 || (elapsed - tolerance < counted && counted < elapsed + tolerance);
    anchor_ = now;

    std::int64_t cycles = now.stamp - base_.stamp;
    std::int64_t baseline = now.steady - base_.steady;
    const bool is_long_enough = baseline >= one_ms;
    for (; baseline > INT32_MAX; baseline /= 2) cycles /= 2;
    if (!steady_rate || cycles <= 0 || baseline <= 0) return steady_rate && !is_long_enough;
    rate_ = static_cast<std::uint64_t>((baseline << 32) / cycles);
    if (is_long_enough) fresh_for_ = (std::uint64_t{one_ms} << 32) / (rate_ | 1);
    return true;
  }

  // Whether the rate is known and `stamp` is within a millisecond after the latest sample.
  bool is_fresh(std::int64_t stamp) const noexcept {
    return static_cast<std::uint64_t>(stamp - anchor_.stamp) < fresh_for_;
  }

  std::int64_t to_wall(std::int64_t stamp) const noexcept {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(anchor_.wall) +
                                     static_cast<std::uint64_t>(to_ns(stamp - anchor_.stamp)));
  }

  // A span needs both times of one stamp, which must be fresh.
  std::int64_t to_steady(std::int64_t stamp) const noexcept {
    const auto cycles = static_cast<std::uint64_t>(stamp - anchor_.stamp);
    return anchor_.steady + static_cast<std::int64_t>(cycles * rate_ >> 32);
  }
  std::int64_t wall_at(std::int64_t steady) const noexcept {
    return anchor_.wall + (steady - anchor_.steady);
  }

 private:
  static constexpr std::int64_t one_ms = 1'000'000;

  // As an unsigned number, a negative count is 2^64 too large.
  std::int64_t to_ns(std::int64_t cycles) const noexcept {
    return static_cast<std::int64_t>(
        shifted_product(static_cast<std::uint64_t>(cycles), rate_, 32) -
        (cycles < 0 ? rate_ << 32 : 0));
  }

  clock_sample base_;            // the first sample, from which the rate is measured
  clock_sample anchor_;          // the latest sample
  std::uint64_t rate_ = 0;       // nanoseconds in 2^32 cycles
  std::uint64_t fresh_for_ = 0;  // cycles in a millisecond, or 0 while the rate is not known
};

// Keeps one thread's times from jittering backwards between samples. A real step of the wall
// clock goes through.
constexpr std::int64_t not_before(std::int64_t previous, std::int64_t time) {
  constexpr std::uint64_t jitter = 200'000;
  const auto behind = static_cast<std::uint64_t>(previous) - static_cast<std::uint64_t>(time);
  return behind < jitter ? previous : time;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
