// Gives a number to each text that a compact log repeats, and tracks which of those texts the file
// already holds.
#pragma once

#include <cstdint>
#include <cstring>
#include <new>
#include <string_view>

#include "../base/exceptions.hpp"
#include "../base/hash.hpp"
#include "../render/escape.hpp"
#include "format.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail::compact {

// Entries are only ever added, until the table is cleared. It allocates at the start, so that a
// crash report needs no heap. It has no lock: it belongs to one block_encoder.
//
// A look-up spends most of its time waiting for memory. So each text lies right after its header,
// and the hash table points straight there.
class text_table {
 public:
  // Is the offset of an entry's text, so it stays valid when the table grows.
  enum handle : std::uint32_t { none };

  struct header {
    std::uint32_t size;
    std::uint16_t index;  // The file knows the entry by this number.
    std::uint8_t copies;  // How many of the file's blocks define it.
    bool is_used;         // Whether the open block refers to it.
  };

  SOTTO_DETAIL_INLINE static std::uint32_t hash_of(std::string_view text) noexcept {
    return static_cast<std::uint32_t>(hash_text(text));
  }

  // The table counts as full while it still has room for what one more record must add.
  bool is_full() const noexcept { return count_ + 4 > entry_limit || bytes_.size() > bytes_wanted; }

  header& operator[](handle entry) const noexcept {
    return *reinterpret_cast<header*>(bytes_.data() + entry - sizeof(header));
  }
  std::string_view text_of(handle entry) const noexcept {
    return {bytes_.data() + entry, (*this)[entry].size};
  }

  // It may miss an entry whose hash is crowded, which costs only a second copy.
  SOTTO_DETAIL_INLINE handle find(std::string_view text, std::uint32_t hash) const noexcept {
    for (std::uint32_t probe = 0; probe < probe_limit; ++probe) {
      const handle entry = places_[(hash + probe) % place_count];
      if (SOTTO_DETAIL_UNLIKELY(entry == none)) break;
      const std::string_view known = text_of(entry);
      if (SOTTO_DETAIL_LIKELY(known.size() == text.size() && same_bytes(known.data(), text)))
        return entry;
    }
    return none;
  }

  SOTTO_DETAIL_COLD handle add(std::string_view text, std::uint32_t hash) {
    const auto size = static_cast<std::uint32_t>(text.size());
    const auto entry = static_cast<handle>(bytes_.size() + sizeof(header));
    char* const start = bytes_.reserve(footprint_of(size));
    new (start) header{size, static_cast<std::uint16_t>(count_++), 0, false};
    text.copy(start + sizeof(header), size);
    bytes_.commit(start + footprint_of(size));
    std::uint32_t probe = 0;
    while (probe + 1 < probe_limit && places_[(hash + probe) % place_count] != none) ++probe;
    return places_[(hash + probe) % place_count] = entry;
  }

  // Notes that the open block refers to the entry, and returns its index. It has no branch, since
  // the processor cannot predict which use is a block's first.
  SOTTO_DETAIL_INLINE std::uint32_t use(handle entry) noexcept {
    header& each = (*this)[entry];
    const std::size_t is_first = each.is_used ? 0 : 1;
    const std::size_t is_due = each.copies < 2 ? is_first : 0;
    used_[used_count_] = entry;
    used_count_ += is_first;
    definitions_size_ += is_due * (each.size + definition_overhead);
    each.is_used = true;
    return each.index;
  }

  // Returns at least the number of bytes that append_definitions() will add.
  std::size_t definitions_size() const noexcept { return definitions_size_; }

  // Appends the definitions that the open block needs. An entry is defined in the first two blocks
  // that use it, so that losing any one block loses no other.
  SOTTO_DETAIL_OUTLINE void append_definitions(buffer& out, std::uint64_t table_number) {
    // If memory runs out, it must do so before any entry has changed.
    out.reserve(definitions_size_ + 2 * varint_size_limit);
    for (std::size_t i = 0; i < used_count_; ++i) {
      header& each = (*this)[used_[i]];
      each.is_used = false;
      if (each.copies == 2) continue;
      ++each.copies;
      const std::uint64_t code = 1 + 2 * std::uint64_t{each.index} + table_number;
      char* const at = write_long_varint(out.reserve(2 * varint_size_limit), code);
      out.commit(write_long_varint(at, each.size));
      append_text(out, text_of(used_[i]));
    }
    used_count_ = definitions_size_ = 0;
  }

  SOTTO_DETAIL_COLD void forget_definitions() noexcept {
    definitions_size_ = 0;
    for (std::size_t start = 0; start < bytes_.size();) {
      header& each = (*this)[static_cast<handle>(start + sizeof(header))];
      each.copies = 0;
      if (each.is_used) definitions_size_ += each.size + definition_overhead;
      start += footprint_of(each.size);
    }
  }

  SOTTO_DETAIL_COLD void clear() noexcept {
    if (bytes_.size() > 2 * bytes_wanted)
      contain([&] { bytes_ = buffer(2 * bytes_wanted); }, [](const char*) {});
    bytes_.truncate(0);
    count_ = used_count_ = definitions_size_ = 0;
    std::memset(places_, 0, sizeof places_);
  }

 private:
  static constexpr std::size_t bytes_wanted = std::size_t{320} << 10;
  static constexpr std::size_t definition_overhead = 8;
  static constexpr std::uint32_t place_count = 2 * entry_limit;
  static constexpr std::uint32_t probe_limit = 16;

  // Returns the bytes that an entry takes, with the padding that aligns the next one.
  static std::size_t footprint_of(std::size_t size) noexcept {
    return sizeof(header) + (size + alignof(header) - 1) / alignof(header) * alignof(header);
  }

  buffer bytes_{2 * bytes_wanted};
  std::size_t count_ = 0;
  std::size_t definitions_size_ = 0;
  std::size_t used_count_ = 0;
  handle used_[entry_limit + 1];  // use() writes one past those that count.
  handle places_[place_count]{};  // a hash table
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail::compact
