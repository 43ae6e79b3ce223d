// Numbers the texts that a compact log refers to, and tracks which of them its file holds.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "../base/array.hpp"
#include "../render/escape.hpp"
#include "format.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail::compact {

// Weaker than hash_text, but cheap enough for every string of every record.
SOTTO_DETAIL_INLINE std::uint32_t quick_hash(std::string_view text) noexcept {
  const char* const at = text.data();
  const std::size_t size = text.size();
  std::uint64_t state = size;
  if (size >= 8) {
    for (std::size_t done = 0; done + 8 < size; done += 8)
      state = mix(state, load<std::uint64_t>(at + done));
    state ^= load<std::uint64_t>(at + size - 8);
  } else if (size >= 4) {
    state ^= std::uint64_t{load<std::uint32_t>(at)} << 32 | load<std::uint32_t>(at + size - 4);
  } else {
    for (const char c : text) state = state << 8 | static_cast<unsigned char>(c);
  }
  return static_cast<std::uint32_t>((state ^ state >> 32) * 0x9e3779b97f4a7c15 >> 32);
}

// memcmp without a call, for short texts.
SOTTO_DETAIL_INLINE bool same_bytes(const char* other, std::string_view text) noexcept {
  const std::size_t size = text.size();
  const auto differences = [&](std::size_t at) {
    return load<std::uint64_t>(other + at) ^ load<std::uint64_t>(text.data() + at);
  };
  std::uint64_t found = size < 8 ? 0 : differences(size - 8);
  for (std::size_t at = 0; at + 8 < size; at += 8) found |= differences(at);
  for (std::size_t at = 0; size < 8 && at < size; ++at) found |= other[at] != text[at] ? 1U : 0U;
  return found == 0;
}

// Entries are only ever added, until it is cleared. It allocates at the start, so that a crash
// report needs no heap.
class table {
 public:
  static constexpr std::uint32_t none = UINT32_MAX;

  struct entry {
    std::uint32_t offset;
    std::uint32_t size;
    std::uint8_t copies;  // how many of the file's blocks define it
    bool is_used;         // by the open block
  };

  SOTTO_DETAIL_COLD table() {
    entries_.reserve(entry_limit);
    used_.reserve(entry_limit);
  }

  // Leaves room for what one more record must add.
  bool is_full() const noexcept {
    return entries_.size() + 4 > entry_limit || bytes_.size() > bytes_wanted;
  }

  entry& operator[](std::uint32_t index) const noexcept { return entries_[index]; }
  std::string_view text_of(std::uint32_t index) const noexcept {
    return {bytes_.data() + entries_[index].offset, entries_[index].size};
  }

  // It may miss an entry whose hash is crowded, which costs only a second copy.
  SOTTO_DETAIL_INLINE std::uint32_t find(std::string_view text, std::uint32_t hash) const noexcept {
    for (std::uint32_t probe = 0; probe < probe_limit; ++probe) {
      const std::uint32_t place = places_[(hash + probe) % place_count];
      if (place == 0) break;
      const std::uint32_t index = (place & 0xffff) - 1;
      if ((place ^ hash) >> 16 == 0 && entries_[index].size == text.size() &&
          same_bytes(bytes_.data() + entries_[index].offset, text))
        return index;
    }
    return none;
  }

  SOTTO_DETAIL_COLD std::uint32_t add(std::string_view text, std::uint32_t hash) {
    const auto index = static_cast<std::uint32_t>(entries_.size());
    const auto offset = static_cast<std::uint32_t>(bytes_.size());
    append_text(bytes_, text);
    entries_.push_back({offset, static_cast<std::uint32_t>(text.size()), 0, false});
    std::uint32_t probe = 0;
    while (probe + 1 < probe_limit && places_[(hash + probe) % place_count] != 0) ++probe;
    places_[(hash + probe) % place_count] = (hash & 0xffff0000) | (index + 1);
    return index;
  }

  // The open block refers to the entry.
  SOTTO_DETAIL_INLINE void use(std::uint32_t index) {
    if (SOTTO_DETAIL_UNLIKELY(!entries_[index].is_used)) use_first(index);
  }

  // No less than the bytes that append_definitions will add.
  std::size_t definitions_size() const noexcept { return definitions_size_; }

  // An entry is defined in the first two blocks that use it, so that no block depends on any one
  // other.
  SOTTO_DETAIL_OUTLINE void append_definitions(buffer& out, std::uint64_t table_number) {
    for (const std::uint32_t index : used_) {
      entry& each = entries_[index];
      each.is_used = false;
      if (each.copies == 2) continue;
      ++each.copies;
      char* const at =
          write_varint(out.reserve(2 * varint_size_limit), 1 + 2 * index + table_number);
      out.commit(write_varint(at, each.size));
      append_text(out, text_of(index));
    }
    used_.truncate(0);
    definitions_size_ = 0;
  }

  SOTTO_DETAIL_COLD void forget_definitions() noexcept {
    definitions_size_ = 0;
    for (entry& each : entries_) {
      each.copies = 0;
      if (each.is_used) definitions_size_ += each.size + definition_overhead;
    }
  }

  SOTTO_DETAIL_COLD void clear() {
    if (bytes_.size() > 2 * bytes_wanted) bytes_ = buffer(2 * bytes_wanted);
    bytes_.truncate(0);
    entries_.truncate(0);
    used_.truncate(0);
    definitions_size_ = 0;
    std::memset(places_, 0, sizeof places_);
  }

 private:
  static constexpr std::size_t bytes_wanted = std::size_t{256} << 10;
  static constexpr std::size_t definition_overhead = 8;
  static constexpr std::uint32_t place_count = 2 * entry_limit;
  static constexpr std::uint32_t probe_limit = 16;

  SOTTO_DETAIL_OUTLINE void use_first(std::uint32_t index) {
    used_.push_back(index);
    entry& each = entries_[index];
    each.is_used = true;
    if (each.copies < 2) definitions_size_ += each.size + definition_overhead;
  }

  buffer bytes_{2 * bytes_wanted};
  array<entry> entries_;
  array<std::uint32_t> used_;
  std::size_t definitions_size_ = 0;
  std::uint32_t places_[place_count]{};  // half of an entry's hash, and its index plus 1
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail::compact
