// Estimates percentiles without keeping the values. This is DDSketch (Masson, Rim and Lee, VLDB
// 2019) with its dense store, and with the buckets of HdrHistogram: each power of two is cut into
// 64 equal parts, so a value's bucket is just the top bits of its double. Debian packages neither
// for C++.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

namespace sotto_tool {

// A percentile is within 0.8% of the true one, and is exact for whole numbers below 128. The count,
// the minimum and the maximum are exact. It takes 512 bytes for each power of two between its least
// and its greatest magnitude.
class sketch {
 public:
  // `value` must be finite.
  void add(double value) {
    minimum_ = std::min(minimum_, value);
    maximum_ = std::max(maximum_, value);
    ++count_;
    if (value == 0) return;
    const double size = std::abs(value);
    are_whole_ = are_whole_ &&
                 (size >= 0x1p52 || static_cast<double>(static_cast<std::int64_t>(size)) == size);
    (value > 0 ? above_ : below_).add(std::bit_cast<std::uint64_t>(size) >> dropped_bits);
  }

  std::uint64_t count() const noexcept { return count_; }
  std::size_t memory() const noexcept {
    return (above_.counts.capacity() + below_.counts.capacity()) * sizeof(std::uint64_t);
  }

  // These three need at least one value.
  double minimum() const noexcept { return minimum_; }
  double maximum() const noexcept { return maximum_; }

  // Estimates the least value that `percent` in a hundred of all values do not exceed.
  double percentile(unsigned percent) const noexcept {
    const std::uint64_t rank = (count_ * percent + 99) / 100;
    if (rank <= 1) return minimum_;
    if (rank >= count_) return maximum_;
    const std::uint64_t not_positive = count_ - above_.total;
    const double estimate = rank <= below_.total   ? -size_at(below_, below_.total + 1 - rank)
                            : rank <= not_positive ? 0
                                                   : size_at(above_, rank - not_positive);
    return std::clamp(estimate, minimum_, maximum_);
  }

 private:
  static constexpr int dropped_bits = 52 - 6;

  // Counts the magnitudes on one side of zero, in the buckets from `first` on.
  struct store {
    void add(std::uint64_t bucket) {
      if (bucket - first >= counts.size()) extend_to(bucket);
      ++counts[bucket - first];
      ++total;
    }

    void extend_to(std::uint64_t bucket) {
      if (counts.empty()) first = bucket;
      const std::uint64_t start = std::min(first, bucket);
      std::vector<std::uint64_t> larger(std::max(first + counts.size(), bucket + 1) - start);
      std::copy(counts.begin(), counts.end(), &larger[first - start]);
      counts = std::move(larger);
      first = start;
    }

    std::vector<std::uint64_t> counts;
    std::uint64_t first = 0;
    std::uint64_t total = 0;
  };

  // Returns the middle of the bucket that holds the magnitude of this rank.
  double size_at(const store& side, std::uint64_t rank) const noexcept {
    std::size_t index = 0;
    for (; rank > side.counts[index]; ++index) rank -= side.counts[index];
    const std::uint64_t low = (side.first + index) << dropped_bits;
    const auto middle = std::bit_cast<double>(low | std::uint64_t{1} << (dropped_bits - 1));
    return are_whole_ ? std::floor(middle) : middle;
  }

  store above_;
  store below_;
  std::uint64_t count_ = 0;
  double minimum_ = HUGE_VAL;
  double maximum_ = -HUGE_VAL;
  bool are_whole_ = true;
};

}  // namespace sotto_tool
