// Hands out the slots in which a recording keeps the beginnings of open spans.
#pragma once

#include <cstdint>
#include <span>

#include "../base/array.hpp"
#include "../record/span_slot.hpp"
#include "../waiting/lock.hpp"
#include "recording.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Threads may keep up to half of the slots between their spans, so the other half is always there
// for spans that are open. It is thread-safe, and its const functions take no lock.
class span_table {
 public:
  // A sixteenth of the file, up to 1 MiB.
  static std::size_t size_in(std::size_t file_size) noexcept {
    const std::size_t slot_count = file_size / 16 / sizeof(span_slot);
    return (slot_count < 4096 ? slot_count : 4096) * sizeof(span_slot);
  }

  // `area` must be all zeros.
  span_table(recording_header& header, char* area, std::size_t size)
      : header_(header), slots_(reinterpret_cast<span_slot*>(area), size / sizeof(span_slot)) {
    free_.reserve(slots_.size());
  }

  // The slots that have ever been handed out.
  std::span<const span_slot> used() const noexcept { return slots_.first(used_.load()); }
  // How many open spans have found no slot.
  std::uint32_t unkept() const noexcept { return header_.unkept_spans.load(); }

  // Returns an empty slot, or else null and counts the span as unkept. Clears `may_keep` if the
  // result must be given back as soon as the span ends.
  span_slot* take(bool& may_keep) noexcept {
    const lock_holder lock(mutex_);
    if (free_.empty() && used_.load() < slots_.size()) {
      free_.push_back(used_++);
      header_.span_slots.store(used_.load());
    }
    may_keep = may_keep && !free_.empty() && kept_ < slots_.size() / 2;
    kept_ += may_keep ? 1 : 0;
    if (free_.empty()) {
      ++header_.unkept_spans;
      return nullptr;
    }
    span_slot* const slot = &slots_[free_.back()];
    free_.pop_back();
    return slot;
  }

  // Takes what take() gave, even null.
  void give_back(const span_slot* slot, bool was_kept) noexcept {
    const lock_holder lock(mutex_);
    kept_ -= was_kept ? 1 : 0;
    if (slot) {
      free_.push_back(static_cast<std::uint16_t>(slot - slots_.data()));
    } else {
      --header_.unkept_spans;
    }
  }

 private:
  recording_header& header_;
  std::span<span_slot> slots_;
  std::atomic<std::uint16_t> used_{0};  // not read back from the file, which others could change

  ranked_mutex mutex_{lock_rank::recording};
  array<std::uint16_t> free_ SOTTO_DETAIL_GUARDED_BY(mutex_);
  std::size_t kept_ SOTTO_DETAIL_GUARDED_BY(mutex_) = 0;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
