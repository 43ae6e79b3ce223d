// One thread's queue of records on their way to the outputs.
#pragma once

#include <atomic>
#include <cstdint>
#include <new>
#include <utility>

#include "../platform/mapping.hpp"
#include "../record/cycle_clock.hpp"
#include "../record/ring.hpp"
#include "../record/route.hpp"
#include "../render/resolved_record.hpp"
#include "../waiting/deadlines.hpp"
#include "../waiting/lock.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// One thread produces, and whichever holds the delivery lock consumes. When a thread ends, the next
// to start carries on in the same queue. The queue's own lock is taken only to open or close it,
// and to wait for room.
//
//          tail            consumed            head
//   free    |  being written  |     waiting     |   free
class thread_queue {
 public:
  enum class outcome { queued, full, no_memory };

  thread_queue* next_listed = nullptr;  // the merger's

  // The producer's side.

  ring_writer make_writer() noexcept { return ring_writer(head_); }

  // Call it only while the ring_writer's window is closed. The size changes when the queue is next
  // found empty. With `keeps_reserve`, an eighth of the queue is only for urgent records.
  void set_limits(std::size_t size, bool keeps_reserve) noexcept {
    wanted_capacity_ = size & ~std::size_t{7};
    keeps_reserve_ = keeps_reserve;
  }

  std::size_t capacity() const noexcept { return capacity_.load(std::memory_order_relaxed); }

  // Before a thread's first record. Returns whether the queue must be added to the merger.
  SOTTO_DETAIL_COLD bool open() noexcept {
    const lock_holder lock(mutex_);
    closed_.store(false, std::memory_order_relaxed);
    return !std::exchange(listed_, true);
  }

  // The thread is ending. Its memory goes back now, or once its records are written.
  SOTTO_DETAIL_COLD void close() noexcept {
    const lock_holder lock(mutex_);
    closed_.store(true, std::memory_order_relaxed);
    if (backlog() == 0) memory_ = {};
  }

  outcome push_label(ring_writer& writer, const thread_label& thread, bool is_urgent) noexcept {
    return push(writer, 0, {new_thread, 0, {reinterpret_cast<const char*>(&thread), sizeof thread}},
                is_urgent);
  }

  SOTTO_DETAIL_OUTLINE outcome push(ring_writer& writer, route destination,
                                    const stored_record& record, bool is_urgent) noexcept {
    if (SOTTO_DETAIL_UNLIKELY(wanted_capacity_ != capacity()) && backlog() == 0) {
      writer.close();
      memory_ = {};
      capacity_.store(wanted_capacity_, std::memory_order_relaxed);
    }
    const std::size_t eighth = capacity() / 8;
    if (record.items.size() > eighth) return push_large(writer, destination, record, is_urgent);
    const std::size_t size = sizeof destination + record.items.size();
    if (!writer.fits(size)) {
      if (!memory_ && !(memory_ = mapping::anonymous(capacity()))) return outcome::no_memory;
      const ring_storage ring{memory_.data(), capacity()};
      // Pairs with the store in release().
      const std::uint64_t ring_end = tail_.load(std::memory_order_acquire) + ring.capacity;
      const std::uint64_t limit = ring_end - (keeps_reserve_ ? eighth : 0);
      const std::uint64_t end = writer.end_of(ring, size);
      if (end > (is_urgent ? ring_end : limit)) return outcome::full;
      // The window brings the producer back here in time to notice that the ring is filling, but
      // only twice a lap while the writer thread keeps up. It never reaches into the reserve for
      // more than this record.
      const std::uint64_t bound = (std::max)(ring_end - eighth * 3, end + eighth);
      is_shedding_ = is_shedding_ && holds_more_than_one_in(2);
      const bool takes_one = is_shedding_ || is_throttled_;
      writer.open(ring, size, takes_one ? end : (std::max)(end, (std::min)(bound, limit)));
    }
    char* const content = writer.begin(record.site, size);
    copy_bytes(store(content, destination), record.items);
    writer.publish(content, record.time);
    return outcome::queued;
  }

  // Whether the queue is so full that a record which can be spared should be left out. Until it has
  // room again, no record takes the fast path.
  bool sheds(ring_writer& writer) noexcept {
    if (!holds_more_than_one_in(2)) return false;
    writer.close();
    return is_shedding_ = true;
  }

  // While it is throttled no record takes the fast path, so each can be asked whether it must wait.
  void throttle(ring_writer& writer, bool is_on) noexcept {
    is_throttled_ = is_on;
    if (is_on) writer.close();
  }

  // The bits of every output that the thread's records have gone to, as of the last release().
  route routes_used() const noexcept { return routes_used_.load(); }

  // Whether a quarter of the ring, or of the room for large records, is in use.
  bool is_quarter_full() const noexcept { return holds_more_than_one_in(4); }

  std::uint64_t backlog() const noexcept {
    return head_.load(std::memory_order_relaxed) - tail_.load();
  }

  // Sleeps until half the ring is free, so that it sleeps rarely.
  SOTTO_DETAIL_COLD void wait_for_room() {
    const lock_holder lock(mutex_);
    waiting_.store(true);
    while (!has_room()) room_.wait_for(mutex_, deadline::idle_ms);
    waiting_.store(false);
  }

  void count_drop() noexcept { dropped_.fetch_add(1, std::memory_order_release); }

  // The consumer's side.

  // Fixes the records that peek() will see, and the drops that take_drops() will count. Returns the
  // bytes of those records.
  std::uint64_t take_snapshot() noexcept {
    // Pairs with count_drop(), so a drop is reported after the records that came before it.
    if (dropped_.load(std::memory_order_relaxed) != 0)
      drops_to_report_ += dropped_.exchange(0, std::memory_order_acquire);
    earlier_snapshot_ = snapshot_;
    snapshot_ = head_.load(std::memory_order_acquire);  // pairs with ring_writer::publish
    reader_ = {};
    if (snapshot_ != consumed_.ring)
      reader_ = ring_reader({memory_.data(), capacity()}, consumed_.ring, snapshot_);
    return snapshot_ - consumed_.ring;
  }

  // Loads the next record. False if the snapshot is used up.
  SOTTO_DETAIL_INLINE bool peek(const cycle_clock& clock) noexcept {
    while (reader_.read(next_)) {
      if (SOTTO_DETAIL_UNLIKELY(next_.site == new_thread)) {
        label_ = load<thread_label>(next_.items.data() + sizeof(route));
        continue;
      }
      if (is_cycle_stamp(next_.time))
        next_.time = not_before(last_time_, clock.to_wall(next_.time));
      return true;
    }
    consumed_.ring = snapshot_;
    return false;
  }

  std::int64_t next_time() const noexcept { return next_.time; }
  bool next_is_new() const noexcept { return reader_.position() > earlier_snapshot_; }
  const thread_label& label() const noexcept { return label_; }

  // Calls `deliver(record, route)` with the next record. It counts as consumed first, so a crash
  // does not repeat it. Returns whether it was on the heap.
  template <class Deliver>
  SOTTO_DETAIL_INLINE bool consume(Deliver deliver, bool may_free) {
    consumed_.ring = reader_.position();
    last_time_ = next_.time;
    // Read as 32 bits, or g++ would copy the view in one load, which stalls on peek()'s two stores.
    const auto size = static_cast<std::uint32_t>(next_.items.size());
    const char* const content = next_.items.data();
    const auto destination = load<route>(content);
    consumed_.routes |= destination;
    const stored_record record{
        next_.site, next_.time, {content + sizeof(route), size - sizeof(route)}};
    if (SOTTO_DETAIL_UNLIKELY(record.site == on_heap)) {
      consume_large(deliver, record.time, record.items.data(), destination, may_free);
      return true;
    }
    deliver(record, destination);
    return false;
  }

  std::uint64_t unreleased() const noexcept {
    return consumed_.ring - tail_.load(std::memory_order_relaxed);
  }

  // Gives the producer the room of all that has been consumed.
  SOTTO_DETAIL_OUTLINE void release() {
    if (unreleased() == 0) return;
    routes_used_.store(consumed_.routes, std::memory_order_relaxed);
    heap_returned_.store(consumed_.heap);
    // Sequentially consistent, as is wait_for_room: one of the two sees the other's store.
    tail_.store(consumed_.ring);
    if (!waiting_.load() || !has_room()) return;
    { const lock_holder lock(mutex_); }
    room_.notify_all();
  }

  // Returns the drops of the snapshot, and any since if no record has come between.
  std::uint64_t take_drops() noexcept {
    const std::uint64_t since = dropped_.load(std::memory_order_acquire);
    if (since != 0 && head_.load() == consumed_.ring) {
      dropped_.fetch_sub(since);
      drops_to_report_ += since;
    }
    return std::exchange(drops_to_report_, 0);
  }

  // Whether the queue is done with until a thread opens it again. Its next_listed is then not to be
  // touched.
  bool retire_if_closed() noexcept {
    if (SOTTO_DETAIL_LIKELY(!closed_.load(std::memory_order_relaxed))) return false;
    const lock_holder lock(mutex_);
    if (!closed_.load(std::memory_order_relaxed) || backlog() != 0 || dropped_.load() != 0)
      return false;
    memory_ = {};
    listed_ = false;
    return true;
  }

  // In the child, where the records are the parent's to write and no queue is listed.
  SOTTO_DETAIL_COLD void after_fork() noexcept SOTTO_DETAIL_UNCHECKED {
    consumed_ = {snapshot_ = head_.load(), heap_taken_.load()};
    reader_ = {};
    tail_.store(consumed_.ring);
    heap_returned_.store(consumed_.heap);
    dropped_.store(drops_to_report_ = 0);
    waiting_.store(listed_ = false);
    mutex_.renew_in_child();
    room_.renew_in_child();
  }

 private:
  static constexpr std::size_t cache_line = 128;  // some processors fetch lines in pairs
  static constexpr std::size_t heap_limit = std::size_t{4} << 20;

  // In place of a site: the items are the thread_label of the records that follow.
  static constexpr site_id new_thread = lap_padding - 1;
  // In place of a site: the items are a large_record.
  static constexpr site_id on_heap = lap_padding - 2;

  // A record that would take too much of the ring waits on the heap.
  struct large_record {
    char* items;
    std::size_t size;
    site_id site;
  };

  // What has been consumed since the queue was made: its bytes, and the bits of its routes.
  struct totals {
    std::uint64_t ring = 0;
    std::uint64_t heap = 0;
    route routes = 0;
  };

  template <class Deliver>
  SOTTO_DETAIL_COLD void consume_large(Deliver deliver, std::int64_t time, const char* place,
                                       route destination, bool may_free) {
    const auto large = load<large_record>(place);
    consumed_.heap += large.size;
    deliver(stored_record{large.site, time, {large.items, large.size}}, destination);
    if (may_free) delete[] large.items;
  }

  std::uint64_t heap_backlog() const noexcept { return heap_taken_.load() - heap_returned_.load(); }
  bool holds_more_than_one_in(std::size_t parts) const noexcept {
    return backlog() > capacity() / parts || heap_backlog() > heap_limit / parts;
  }
  bool heap_is_full(bool is_urgent = false) const noexcept {
    return heap_backlog() >= heap_limit * (is_urgent ? 2 : 1);
  }
  bool has_room() const noexcept { return backlog() <= capacity() / 2 && !heap_is_full(); }

  SOTTO_DETAIL_COLD outcome push_large(ring_writer& writer, route destination,
                                       const stored_record& record, bool is_urgent) noexcept {
    if (heap_is_full(is_urgent)) return outcome::full;
    const large_record large{new (std::nothrow) char[record.items.size()], record.items.size(),
                             record.site};
    if (!large.items) return outcome::no_memory;
    std::memcpy(large.items, record.items.data(), large.size);
    heap_taken_.fetch_add(large.size);
    const outcome result = push(
        writer, destination,
        {on_heap, record.time, {reinterpret_cast<const char*>(&large), sizeof large}}, is_urgent);
    if (result != outcome::queued) {
      heap_taken_.fetch_sub(large.size);
      delete[] large.items;
    }
    return result;
  }

  alignas(cache_line) std::atomic<std::uint64_t> head_{0};

  alignas(cache_line) std::atomic<std::uint64_t> tail_{0};
  std::atomic<std::uint64_t> heap_taken_{0};
  std::atomic<std::uint64_t> heap_returned_{0};
  std::atomic<std::uint64_t> dropped_{0};
  std::atomic<route> routes_used_{0};
  std::atomic<bool> waiting_{false};
  std::atomic<bool> closed_{false};
  bool listed_ SOTTO_DETAIL_GUARDED_BY(mutex_) = false;
  bool keeps_reserve_ = false;
  bool is_shedding_ = false;
  bool is_throttled_ = false;
  std::size_t wanted_capacity_ = 0;
  std::atomic<std::size_t> capacity_{0};  // changes only while there is no record
  ranked_mutex mutex_{lock_rank::queue};
  condition room_;
  mapping memory_;  // made before a record is published, and given back only while there is none

  alignas(cache_line) ring_reader reader_;
  stored_record next_;
  totals consumed_;
  std::uint64_t snapshot_ = 0;
  std::uint64_t earlier_snapshot_ = 0;
  std::uint64_t drops_to_report_ = 0;
  std::int64_t last_time_ = 0;
  thread_label label_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
