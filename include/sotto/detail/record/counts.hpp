// Counts what has become of the records, for sotto::stats().
#pragma once

#include <atomic>
#include <cstdint>

#include "../base/compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// These are the members of sotto::statistics, which says what each counts.
enum class tally { written, dropped, lost, blocked };
inline constexpr int tally_count = 4;

// Holds one count for each tally. Its owner lets only one thread add at a time, so adding needs no
// atomic read-modify-write. Any thread may read, with no lock.
class record_counts {
 public:
  void add(tally which, std::uint64_t more = 1) noexcept {
    counts_[static_cast<int>(which)].store(get(which) + more, std::memory_order_relaxed);
  }
  std::uint64_t get(tally which) const noexcept {
    return counts_[static_cast<int>(which)].load(std::memory_order_relaxed);
  }

 private:
  std::atomic<std::uint64_t> counts_[tally_count]{};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
