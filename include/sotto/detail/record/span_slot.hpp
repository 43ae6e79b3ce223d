// Defines the fields that make a record one end of a span, and the slot in which a recording keeps
// the beginning of a span for as long as it is open.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "../platform/mapping.hpp"
#include "ring.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline constexpr std::string_view span_begin_key = "span_begin";
inline constexpr std::string_view span_end_key = "span_end";
inline constexpr std::string_view span_parent_key = "span_parent";
inline constexpr std::string_view time_taken_key = "us";
inline constexpr std::string_view unwound_key = "unwound";

// The part of a slot that does not change while its span is open.
struct kept_beginning {
  std::uint32_t thread;
  std::uint32_t is_text;  // if 1, the message is an operand, and the site's format does not apply
  record_header header;
  char room[224];

  // The size may be anything in a damaged file.
  std::string_view items() const noexcept {
    return std::string_view(room, sizeof room).substr(0, header.size - sizeof header);
  }
};

// It is part of the recording's format. Only the span that has it writes to it, and no two spans
// have one id, so any thread or process can read it with no lock.
struct span_slot {
  std::atomic<std::uint64_t> id;  // 0 while no span is open here
  kept_beginning beginning;

  // The slot must be empty. Returns where the record's items go.
  SOTTO_DETAIL_INLINE char* start_filling() noexcept {
    order_stores();  // pairs with the fence in read()
    return beginning.room;
  }

  SOTTO_DETAIL_INLINE void finish_filling(std::uint64_t span, std::uint32_t thread, site_id site,
                                          std::int64_t time, std::size_t items_size,
                                          bool is_text = false) noexcept {
    beginning.thread = thread;
    beginning.is_text = is_text;
    beginning.header = {static_cast<std::uint32_t>(sizeof(record_header) + items_size), site, time};
    id.store(span, std::memory_order_release);
  }

  // Returns the span's id, or 0 if there is none or it has ended meanwhile.
  std::uint64_t read(kept_beginning& copy) const noexcept {
    const std::uint64_t span = id.load(std::memory_order_acquire);  // pairs with finish_filling()
    if (span == 0) return 0;
    copy_live(&copy, {reinterpret_cast<const char*>(&beginning), sizeof copy});
    order_loads();
    return id.load(std::memory_order_relaxed) == span ? span : 0;
  }
};

static_assert(sizeof(span_slot) == 256);

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
