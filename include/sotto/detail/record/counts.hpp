// What has become of the records, for sotto::stats().
#pragma once

#include <atomic>
#include <cstdint>

#include "../base/compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

enum class tally { written, dropped, lost, blocked };
inline constexpr int tally_count = 4;

// One thread at a time may add, so that needs no read-modify-write. Any thread may read.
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
