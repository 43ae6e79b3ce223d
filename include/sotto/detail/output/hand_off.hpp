// Passing records to a reader that takes them later, outside the delivery lock. The user's sinks,
// the relays and each subscription have one.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "../base/array.hpp"
#include "../waiting/lock.hpp"
#include "mailbox.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Any thread may post. One thread at a time has the turn to read: it takes all that has been posted
// as a batch, and reads that under no lock, since it runs the user's code. The owner keeps size()
// within its bound, and guards its own state with `mutex` too.
class hand_off {
 public:
  ranked_mutex mutex{lock_rank::hand_off};
  condition changed;  // is notified when a turn ends

  // The bytes and the records that have not been read yet. These two need no lock.
  std::size_t size() const noexcept { return posted_.size.load() + batch_.size.load(); }
  std::size_t count() const noexcept { return posted_.count.load() + batch_.count.load(); }

  void post(const routed_record& record) SOTTO_DETAIL_REQUIRES(mutex) {
    posted_.records->post(record);
    posted_.measure();
  }

  bool has_reader() const noexcept SOTTO_DETAIL_REQUIRES(mutex) { return reader_ != 0; }
  bool is_reader() const noexcept SOTTO_DETAIL_REQUIRES(mutex) { return reader_ == thread_token(); }

  // No other thread may have the turn. Turns nest, since a reader may fork.
  void begin_turn() noexcept SOTTO_DETAIL_REQUIRES(mutex) {
    reader_ = thread_token();
    ++turn_depth_;
  }

  void end_turn() noexcept SOTTO_DETAIL_REQUIRES(mutex) {
    if (--turn_depth_ == 0) reader_ = 0;
    changed.notify_all();
  }

  // Makes what has been posted the batch, unless the last reader has left some of its own.
  void take_batch() noexcept SOTTO_DETAIL_REQUIRES(mutex) {
    if (has_next()) return;
    batch_.records.swap(posted_.records);
    batch_.measure();
    posted_.measure();
  }

  // The reader calls these three, and needs no lock for them. The record stays valid until pop().
  bool has_next() const noexcept { return !batch_.records->empty(); }
  routed_record next() const { return batch_.records->front(); }
  void pop() noexcept {
    batch_.records->pop();
    batch_.measure();
  }

  // Empties it in the child of a fork, where the records are the parent's to deliver. Returns
  // whether another thread had the turn, and so has left its work half done.
  SOTTO_DETAIL_COLD bool renew_in_child() SOTTO_DETAIL_UNCHECKED {
    const bool was_locked = mutex.renew_in_child();
    changed.renew_in_child();
    const bool was_cut = has_reader() && !is_reader();
    if (was_cut) {
      reader_ = 0;
      turn_depth_ = 0;
    }
    renew(posted_, was_locked);
    renew(batch_, was_cut || (was_locked && !is_reader()));
    return was_cut;
  }

  // Keeps what a fork has made unsafe to use or to free in sight of leak checkers.
  void abandon(const void* object) { abandoned_.push_back(object); }

 private:
  // A mailbox, with its measures for other threads to read.
  struct side {
    void measure() noexcept {
      size.store(records->size(), std::memory_order_relaxed);
      count.store(records->count(), std::memory_order_relaxed);
    }

    std::unique_ptr<mailbox> records = std::make_unique<mailbox>();
    std::atomic<std::size_t> size{0};
    std::atomic<std::size_t> count{0};
  };

  SOTTO_DETAIL_COLD void renew(side& each, bool may_be_half_changed) {
    if (may_be_half_changed)
      abandon(std::exchange(each.records, std::make_unique<mailbox>()).release());
    each.records->discard();
    each.measure();
  }

  side posted_;                                               // its records are guarded by `mutex`
  std::uintptr_t reader_ SOTTO_DETAIL_GUARDED_BY(mutex) = 0;  // its thread_token()
  int turn_depth_ SOTTO_DETAIL_GUARDED_BY(mutex) = 0;
  array<const void*> abandoned_;
  alignas(128) side batch_;  // its records are the reader's
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
