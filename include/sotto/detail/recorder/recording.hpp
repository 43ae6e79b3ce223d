// The layout of a flight recording. docs/internals/recording-format.md is its specification: a
// released version never changes.
//
//   +--------+-------+-----------+--------+--------+-----+------------+
//   | header | sites | directory | page 0 | page 1 | ... | span slots |
//   +--------+-------+-----------+--------+--------+-----+------------+
//
// A chunk is a run of pages that holds one thread's records. The directory has an entry for each
// page, which describes the chunk that starts there, if any. A thread's chunks form its stream.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "../base/buffer.hpp"
#include "../platform/mapping.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline constexpr std::string_view recording_magic{"SOTTOREC", 8};
inline constexpr std::uint32_t recording_version = 2;

// How the process ended. It stays unknown unless the process saw its own exit status.
enum class run_ending : std::uint8_t { unknown, clean, failed };

// How far a later process has come in giving back the space that the recording does not use.
enum class trim_stage : std::uint8_t { none, begun, done };

// This is the start of a recording. Other processes read it with no lock, so the members that
// change after `version` is set are atomic.
struct recording_header {
  char magic[8];
  std::atomic<std::uint32_t> version;  // 0 until the rest is set
  std::uint32_t process;
  std::int64_t start_time;  // nanoseconds since the epoch
  std::uint64_t sites_capacity;
  std::uint64_t page_size;
  std::uint64_t page_count;
  // The sites are records too, with ids from 1 up, whose items are the description.
  std::atomic<std::uint64_t> sites_size;
  char program[56];                        // padded with zeros
  std::atomic<std::uint64_t> last_serial;  // of the chunk that was opened last
  std::atomic<run_ending> ending;
  std::atomic<trim_stage> trimming;
  std::atomic<std::uint16_t> span_slots;    // how many have been used; see record/span_slot.hpp
  std::atomic<std::uint32_t> unkept_spans;  // open spans that have no slot
};

inline constexpr std::uint32_t no_page = UINT32_MAX;

// The part of a directory entry that does not change while its chunk lasts.
struct chunk_facts {
  std::uint64_t stream;    // the serial of the stream's first chunk
  std::uint64_t start;     // how many bytes the stream's earlier chunks held
  std::uint32_t previous;  // the page of the chunk before, or no_page
  std::uint32_t thread;    // 0 in the stream that threads share: each record there has its own
  char thread_name[32];    // padded with zeros
};

// The first `size` bytes of a chunk are whole records at every instant: the serial is cleared
// before they are overwritten, and the size grows after they are written.
struct chunk_entry {
  std::atomic<std::uint64_t> serial;  // counts chunks from 1; 0 if none starts here
  std::atomic<std::uint64_t> size;
  chunk_facts facts;
  char reserved[56];

  // Whether all that was read since `serial` was loaded belongs to that chunk.
  bool still_is(std::uint64_t loaded) const noexcept {
    order_loads();  // pairs with the fence in chunk_pool::open
    return loaded != 0 && serial.load(std::memory_order_relaxed) == loaded;
  }
};

// A copy of an entry that the writer may be changing. Its serial is 0 if the copy is torn.
struct chunk_view {
  explicit chunk_view(const chunk_entry& entry) noexcept
      // These pair with the releases in chunk_pool::open and ring_writer::publish.
      : serial(entry.serial.load(std::memory_order_acquire)),
        size(entry.size.load(std::memory_order_acquire)) {
    copy_live(&facts, {reinterpret_cast<const char*>(&entry.facts), sizeof facts});
    if (!entry.still_is(serial)) serial = 0;
  }

  std::uint64_t serial;
  std::uint64_t size;
  chunk_facts facts{};
};

// The text in a field that is padded with zeros.
constexpr std::string_view unpadded(std::string_view name) {
  return name.substr(0, name.find('\0'));
}

static_assert(sizeof(recording_header) == 128 && sizeof(chunk_entry) == 128);
static_assert(std::atomic<std::uint64_t>::is_always_lock_free);

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
