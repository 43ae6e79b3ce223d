// Every site that the process has used, by id.
#pragma once

#include <atomic>
#include <bit>

#include "../base/array.hpp"
#include "resolved_record.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// One thread at a time may add. Any may look up an id that it has been given, with no lock and in
// a signal handler, because nothing ever moves.
class site_table {
 public:
  site_table() = default;
  site_table(const site_table&) = delete;
  site_table& operator=(const site_table&) = delete;

  SOTTO_DETAIL_COLD ~site_table() {
    for (site_id id = last(); id > 0; --id) delete &(*this)[id];
  }

  // Equal sites share an id, so a plugin that is loaded again adds nothing.
  SOTTO_DETAIL_COLD site_id add(const site& origin) {
    const site_id next = last() + 1;
    if (std::size_t{2} * next > index_.size()) grow_index();
    prepared_site prepared(origin);
    site_id& place = place_of(prepared);
    if (place != 0) return place;
    array<const prepared_site*>& block = blocks_[block_of(next)];
    if (block.empty()) block.reserve(first_in_block(next));
    block.push_back(new prepared_site(std::move(prepared)));
    last_.store(next, std::memory_order_release);  // pairs with last()
    return place = next;
  }

  site_id last() const noexcept { return last_.load(std::memory_order_acquire); }

  const prepared_site& operator[](site_id id) const noexcept {
    return *blocks_[block_of(id)][id - first_in_block(id)];
  }

 private:
  // Block n holds the ids from 2^n up to twice that.
  static std::size_t block_of(site_id id) noexcept {
    return static_cast<std::size_t>(31 - std::countl_zero(id | 1));
  }
  static site_id first_in_block(site_id id) noexcept { return site_id{1} << block_of(id); }

  // Where the index has the site's id, or else the empty place for it.
  SOTTO_DETAIL_COLD site_id& place_of(const prepared_site& wanted) noexcept {
    for (std::uint64_t at = wanted.hash();; ++at) {
      site_id& place = index_[at & (index_.size() - 1)];
      if (place == 0 || (*this)[place].description() == wanted.description()) return place;
    }
  }

  void grow_index() {
    const std::size_t size = index_.empty() ? 64 : 2 * index_.size();
    index_.reserve(size - index_.size());
    index_.truncate(0);
    while (index_.size() < size) index_.push_back(0);
    for (site_id id = last(); id > 0; --id) place_of((*this)[id]) = id;
  }

  array<const prepared_site*> blocks_[32];
  array<site_id> index_;  // a hash table, at most half full
  std::atomic<site_id> last_{0};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
