// Gives a number to each text that a compact log repeats, and tracks which of those texts the file
// already holds.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "../base/array.hpp"
#include "../base/hash.hpp"
#include "../render/escape.hpp"
#include "format.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail::compact {

// Compares as memcmp does, but without a call, which would cost more than comparing a short text.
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

// Entries are only ever added, until the table is cleared. It allocates at the start, so that a
// crash report needs no heap. It has no lock: it belongs to one block_encoder.
class text_table {
 public:
  static constexpr std::uint32_t none = UINT32_MAX;

  struct stored_text {
    std::uint32_t offset;
    std::uint32_t size;
    std::uint8_t copies;  // How many of the file's blocks define it.
    bool is_used;         // Whether the open block refers to it.
  };

  SOTTO_DETAIL_COLD text_table() {
    entries_.reserve(entry_limit);
    used_.reserve(entry_limit);
  }

  SOTTO_DETAIL_INLINE static std::uint32_t hash_of(std::string_view text) noexcept {
    return static_cast<std::uint32_t>(hash_text(text));
  }

  // The table counts as full while it still has room for what one more record must add.
  bool is_full() const noexcept {
    return entries_.size() + 4 > entry_limit || bytes_.size() > bytes_wanted;
  }

  stored_text& operator[](std::uint32_t index) const noexcept { return entries_[index]; }
  std::string_view text_of(std::uint32_t index) const noexcept {
    return {bytes_.data() + entries_[index].offset, entries_[index].size};
  }

  // Returns the text's index, or `none`. It may miss an entry whose hash is crowded, which costs
  // only a second copy.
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

  // Notes that the open block refers to the entry.
  SOTTO_DETAIL_INLINE void use(std::uint32_t index) {
    if (SOTTO_DETAIL_UNLIKELY(!entries_[index].is_used)) use_first(index);
  }

  // Returns at least the number of bytes that append_definitions() will add.
  std::size_t definitions_size() const noexcept { return definitions_size_; }

  // Appends the definitions that the open block needs. An entry is defined in the first two blocks
  // that use it, so that losing any one block loses no other.
  SOTTO_DETAIL_OUTLINE void append_definitions(buffer& out, std::uint64_t table_number) {
    for (const std::uint32_t index : used_) {
      stored_text& each = entries_[index];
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
    for (stored_text& each : entries_) {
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
    stored_text& each = entries_[index];
    each.is_used = true;
    if (each.copies < 2) definitions_size_ += each.size + definition_overhead;
  }

  buffer bytes_{2 * bytes_wanted};
  array<stored_text> entries_;
  array<std::uint32_t> used_;
  std::size_t definitions_size_ = 0;
  // A hash table. Each place holds the top half of an entry's hash and its index plus 1, or else 0.
  std::uint32_t places_[place_count]{};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail::compact
