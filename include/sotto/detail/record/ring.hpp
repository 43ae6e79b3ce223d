// Writes and reads records in a ring of bytes that has one writer. The async queues and the flight
// recorder both use it. A record is laid out like this:
//
//   0      4      8      16            size     next multiple of 8
//   +------+------+------+-------------+--------+
//   | size | site | time | items ...   | unused |
//   +------+------+------+-------------+--------+
//
// A record never wraps: where it would, the first 8 bytes of a header mark the rest of the lap as
// padding. Positions count bytes from the start of the first lap.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "../base/buffer.hpp"
#include "../base/prefetch.hpp"
#include "site.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

struct record_header {
  std::uint32_t size;  // of the header and the items
  site_id site;
  std::int64_t time;  // nanoseconds since the epoch; in a queue, may be a cycle_stamp
};

// A header with this site is no record, but marks the rest of the lap as unused.
inline constexpr site_id lap_padding = UINT32_MAX;

// Returns the bytes that a record takes in a ring, given the size of its items.
constexpr std::size_t footprint(std::size_t items_size) {
  return (sizeof(record_header) + items_size + 7) & ~std::size_t{7};
}

struct ring_storage {
  char* data = nullptr;
  std::size_t capacity = 0;  // a multiple of 8
};

// Appends records to a ring. It writes only into a window that its owner has found to be free and
// has passed to open(), so a record costs one comparison. One thread at a time may use it. It takes
// no lock, and a reader sees a record once publish() has moved the ring's head past it.
class ring_writer {
 public:
  ring_writer() = default;
  explicit ring_writer(std::atomic<std::uint64_t>& head) noexcept
      : origin_(head.load(std::memory_order_relaxed)), head_(&head) {}

  std::uint64_t position() const noexcept {
    return origin_ + reinterpret_cast<std::uintptr_t>(at_);
  }
  bool fits(std::size_t items_size) const noexcept {
    return footprint(items_size) <= static_cast<std::size_t>(limit_ - at_);
  }

  // Starts a record that fits, and returns where its items go. publish() ends it.
  SOTTO_DETAIL_INLINE char* begin(site_id site, std::size_t items_size) noexcept {
    char* const header = at_;
    at_ += footprint(items_size);
    // The reader has had these lines since the last lap. Asking for them this far ahead keeps the
    // stores of a burst from waiting on another core.
    prefetch_for_writing<2048>(header);
    prefetch_for_writing<2048 + 64>(header);
    store(header, static_cast<std::uint32_t>(sizeof(record_header) + items_size));
    store(header + offsetof(record_header, site), site);
    return header + sizeof(record_header);
  }

  SOTTO_DETAIL_INLINE void publish(char* items, std::int64_t time) noexcept {
    store(items - sizeof time, time);
    // Pairs with the acquire with which a reader loads the head.
    head_->store(position(), std::memory_order_release);
  }

  void write(site_id site, std::string_view content, std::int64_t time) noexcept {
    char* const items = begin(site, content.size());
    copy_bytes(items, content);
    publish(items, time);
  }

  // Closes the window, so that nothing fits until the next open().
  void close() noexcept { limit_ = at_; }

  // Returns the position at which a record would end, counting any padding before it.
  std::uint64_t end_of(ring_storage ring, std::size_t items_size) const noexcept {
    const std::size_t to_end = rest_of_lap(ring, position());
    return position() + footprint(items_size) + (footprint(items_size) > to_end ? to_end : 0);
  }

  // Opens the window up to the position `bound`, which is at least end_of(ring, items_size).
  void open(ring_storage ring, std::size_t items_size, std::uint64_t bound) noexcept {
    std::uint64_t start = position();
    std::size_t room = rest_of_lap(ring, start);
    if (footprint(items_size) > room) {
      store(store(ring.data + ring.capacity - room, static_cast<std::uint32_t>(room)), lap_padding);
      start += room;
      room = ring.capacity;
    }
    at_ = ring.data + ring.capacity - room;
    limit_ = at_ + (bound - start < room ? bound - start : room);
    origin_ = start - reinterpret_cast<std::uintptr_t>(at_);
  }

 private:
  static std::size_t rest_of_lap(ring_storage ring, std::uint64_t position) noexcept {
    return ring.capacity - static_cast<std::uint32_t>(position % ring.capacity);
  }

  char* at_ = nullptr;
  char* limit_ = nullptr;
  std::uint64_t origin_ = 0;  // the position that address 0 would have in this lap
  std::atomic<std::uint64_t>* head_ = nullptr;
};

// A record that has been read. Its items point into the ring.
struct stored_record {
  site_id site = self_described;
  std::int64_t time = 0;
  std::string_view items;
};

// Reads the records between two positions. It stays within the ring whatever the bytes are, so it
// may be given a damaged file. It has no lock: the caller keeps the writer out of that range.
class ring_reader {
 public:
  ring_reader() = default;
  ring_reader(std::string_view ring, std::uint64_t from, std::uint64_t to) noexcept
      : ring_(ring), end_(to) {
    begin_lap(from, ring.empty() ? 0 : from % ring.size());
  }

  std::uint64_t position() const noexcept {
    return origin_ + reinterpret_cast<std::uintptr_t>(at_);
  }

  // Returns false at the end of the range. It does so at damage too, and position() is then short
  // of the end.
  SOTTO_DETAIL_INLINE bool read(stored_record& out) noexcept {
    for (;;) {
      const char* const at = at_;
      const auto left = static_cast<std::size_t>(limit_ - at);
      // A prefetch past the end would take cache lines from the thread that is about to fill them.
      if (SOTTO_DETAIL_LIKELY(left > 1024 + 128)) {
        prefetch_for_reading<1024>(at);
        prefetch_for_reading<1024 + 64>(at);
      } else if (left < 8) {
        if (left != 0 || position() >= end_ || ring_.empty()) return false;
        begin_lap(position(), 0);
        continue;
      }
      const std::size_t size = load<std::uint32_t>(at);
      const site_id site = load<site_id>(at + 4);
      const std::size_t taken = (size + 7) & ~std::size_t{7};
      if (SOTTO_DETAIL_UNLIKELY(taken > left)) return false;
      if (SOTTO_DETAIL_UNLIKELY(site == lap_padding)) {
        if (size < 8) return false;
        at_ = at + taken;
        continue;
      }
      if (SOTTO_DETAIL_UNLIKELY(size < sizeof(record_header))) return false;
      at_ = at + taken;
      out = {site,
             load<std::int64_t>(at + 8),
             {at + sizeof(record_header), size - sizeof(record_header)}};
      return true;
    }
  }

 private:
  void begin_lap(std::uint64_t from, std::size_t offset) noexcept {
    const std::uint64_t wanted = from < end_ ? end_ - from : 0;
    at_ = ring_.data() + offset;
    limit_ = at_ + (wanted < ring_.size() - offset ? wanted : ring_.size() - offset);
    origin_ = from - reinterpret_cast<std::uintptr_t>(at_);
  }

  const char* at_ = nullptr;
  const char* limit_ = nullptr;  // the end of the range, or of this lap if that comes first
  std::uint64_t origin_ = 0;     // the position that address 0 would have in this lap
  std::string_view ring_;
  std::uint64_t end_ = 0;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
