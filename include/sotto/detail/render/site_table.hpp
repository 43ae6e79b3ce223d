// Keeps every site that the process has used, prepared for printing, and finds each by its id.
#pragma once

#include <atomic>
#include <bit>
#include <memory>
#include <utility>

#include "../base/array.hpp"
#include "resolved_record.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// It has no lock, so its owner must serialise the calls of add(). Any thread may look up an id that
// it has been given, even in a signal handler, because no site ever moves.
class site_table {
 public:
  // Equal sites share an id, so a plugin that is loaded again adds nothing.
  SOTTO_DETAIL_COLD site_id add(const site& origin) {
    const site_id next = last() + 1;
    if (std::size_t{2} * next > index_.size()) grow_index();
    prepared_site prepared(origin);
    site_id& place = place_of(prepared);
    if (place != 0) return place;
    std::unique_ptr<prepared_site[]>& block = blocks_[block_of(next)];
    if (!block) block = std::make_unique<prepared_site[]>(first_in_block(next));
    block[next - first_in_block(next)] = std::move(prepared);
    last_.store(next, std::memory_order_release);  // pairs with last()
    return place = next;
  }

  site_id last() const noexcept { return last_.load(std::memory_order_acquire); }

  const prepared_site& operator[](site_id id) const noexcept {
    return blocks_[block_of(id)][id - first_in_block(id)];
  }

 private:
  // Block n holds the ids from 2^n up to twice that.
  static std::size_t block_of(site_id id) noexcept {
    return static_cast<std::size_t>(31 - std::countl_zero(id | 1));
  }
  static site_id first_in_block(site_id id) noexcept { return site_id{1} << block_of(id); }

  // Returns the place in the index that holds the site's id, or else the empty place for it.
  SOTTO_DETAIL_COLD site_id& place_of(const prepared_site& wanted) noexcept {
    for (std::uint64_t at = wanted.hash();; ++at) {
      site_id& place = index_[at & (index_.size() - 1)];
      if (place == 0 || (*this)[place].description() == wanted.description()) return place;
    }
  }

  SOTTO_DETAIL_COLD void grow_index() {
    const std::size_t size = index_.empty() ? 64 : 2 * index_.size();
    index_.reserve(size - index_.size());
    index_.truncate(0);
    while (index_.size() < size) index_.push_back(0);
    for (site_id id = last(); id > 0; --id) place_of((*this)[id]) = id;
  }

  std::unique_ptr<prepared_site[]> blocks_[32];
  array<site_id> index_;  // a hash table, at most half full
  std::atomic<site_id> last_{0};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
