// Gives a number to each text that a compact log repeats, and tracks which of those texts the file
// already holds.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "../base/array.hpp"
#include "../base/exceptions.hpp"
#include "../base/hash.hpp"
#include "../render/escape.hpp"
#include "format.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail::compact {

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
      if (places_[(hash + probe) % place_count] == 0) break;
      if (const std::uint32_t index = find_at(hash + probe, text, hash); index != none)
        return index;
    }
    return none;
  }

  // Does the same, but looks in one place only. Most texts are in the place that their hash names.
  SOTTO_DETAIL_INLINE std::uint32_t find_at(std::uint32_t number, std::string_view text,
                                            std::uint32_t hash) const noexcept {
    const std::uint32_t place = places_[number % place_count];
    const std::uint32_t index = (place & 0xffff) - 1;
    const bool is_there = (place ^ hash) >> 16 == 0 && index != none &&
                          entries_[index].size == text.size() &&
                          same_bytes(bytes_.data() + entries_[index].offset, text);
    return is_there ? index : none;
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

  SOTTO_DETAIL_COLD void clear() noexcept {
    if (bytes_.size() > 2 * bytes_wanted)
      contain([&] { bytes_ = buffer(2 * bytes_wanted); }, [](const char*) {});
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

  SOTTO_DETAIL_INLINE void use_first(std::uint32_t index) {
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
