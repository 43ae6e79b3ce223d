// Writes the values of a record in a compact log, as its shape says. This runs for every record, so
// all but the common cases are kept out of its way, in functions of their own.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

#include "shape.hpp"
#include "table.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail::compact {

// Owns the table of the texts that records repeat. It has no lock: it belongs to one block_encoder.
class value_encoder {
 public:
  text_table& texts() noexcept { return texts_; }
  const text_table& texts() const noexcept { return texts_; }

  // Writes the values and returns their end. Returns null if the items have another shape. `parts`
  // are what write_shape() wrote.
  SOTTO_DETAIL_INLINE char* encode(char* to, std::string_view parts, std::string_view items) {
    const char* const last_part = parts.data() + parts.size();
    const progress done = encode_items({to, parts.data()}, last_part, items);
    return done.part == last_part ? done.to : nullptr;
  }

 private:
  // Says where the next value goes, and which part of the shape it must fit. Both are null once an
  // item has not fitted.
  struct progress {
    char* to = nullptr;
    const char* part = nullptr;
  };

  SOTTO_DETAIL_INLINE progress encode_items(progress start, const char* last_part,
                                            std::string_view items) {
    auto [to, part] = start;
    const char* const end = items.data() + items.size();
    for (const char* at = items.data(); at != end;) {
      if (SOTTO_DETAIL_UNLIKELY(part == last_part || *at != *part)) return {};
      const auto type = static_cast<item_type>(*part & 15);
      const auto left = static_cast<std::size_t>(end - at);
      if (type == item_type::signed_integer && SOTTO_DETAIL_LIKELY(left > 8)) {
        to = write_varint(to, zigzag(load<std::uint64_t>(at + 1)));
        at += 9;
        part += 1;
      } else if (type == item_type::text || type == item_type::nested) {
        if (SOTTO_DETAIL_UNLIKELY(left < text_item_overhead)) return {};
        const std::string_view text(at + text_item_overhead, load<std::uint32_t>(at + 1));
        if (SOTTO_DETAIL_UNLIKELY(text.size() > left - text_item_overhead)) return {};
        at = text.data() + text.size();
        if (SOTTO_DETAIL_LIKELY(part[1] == in_record)) {
          to = encode_text(to, text);
          part += 2;
        } else {
          const progress done = type == item_type::text
                                    ? skip_fixed_text({to, part + 2}, text)
                                    : encode_nested({to, part + 2}, last_part, text);
          if (!done.to) return {};
          to = done.to;
          part = done.part;
        }
      } else if (type == item_type::float64 && left > 8 && part[1] != all_bits) {
        std::uint64_t units = 0;
        if (!round_to(static_cast<unsigned>(part[1]), load<std::uint64_t>(at + 1), units))
          return {};
        to = write_varint(to, units);
        at += 9;
        part += 2;
      } else {
        const std::size_t size = type <= item_type::character ? 1
                                 : type == item_type::float32 ? 4
                                                              : 8;
        if (SOTTO_DETAIL_UNLIKELY(left <= size || type > item_type::nested)) return {};
        to = type == item_type::unsigned_integer ? write_varint(to, load<std::uint64_t>(at + 1))
                                                 : copy_bytes(to, {at + 1, size});
        at += 1 + size;
        part += type == item_type::float64 ? 2 : 1;
      }
    }
    return {to, part};
  }

  SOTTO_DETAIL_OUTLINE static progress skip_fixed_text(progress start,
                                                       std::string_view text) noexcept {
    if (static_cast<std::size_t>(*start.part) != text.size() || !same_bytes(start.part + 1, text))
      return {};
    return {start.to, start.part + 1 + text.size()};
  }

  // The shape bounds the recursion, since write_shape() stops at depth_limit.
  SOTTO_DETAIL_OUTLINE progress encode_nested(progress start, const char* last_part,
                                              std::string_view bytes) {
    if (bytes.empty() || bytes.front() != *start.part) return {};
    bytes.remove_prefix(1);
    const progress done = encode_items({start.to, start.part + 1}, last_part, bytes);
    if (!done.to || *done.part != end_of_nested) return {};
    return {done.to, done.part + 1};
  }

  SOTTO_DETAIL_OUTLINE char* encode_text(char* to, std::string_view text) {
    if (SOTTO_DETAIL_UNLIKELY(text.size() < 2 || text.size() > text_size_limit))
      return write_whole(to, text);
    const std::uint32_t hash = text_table::hash_of(text);
    const text_table::handle entry = texts_.find(text, hash);
    if (SOTTO_DETAIL_UNLIKELY(entry == text_table::none)) return encode_new_text(to, text, hash);
    return write_short_varint(to, 2 * texts_.use(entry) + 1);
  }

  // A text enters the table when it is seen again, so those that never repeat take no place there.
  SOTTO_DETAIL_OUTLINE char* encode_new_text(char* to, std::string_view text, std::uint32_t hash) {
    const auto mark = static_cast<std::uint16_t>(hash >> 16);
    if (std::exchange(seen_[hash % entry_limit], mark) != mark || texts_.is_full())
      return write_whole(to, text);
    return write_long_varint(to, 2 * texts_.use(texts_.add(text, hash)) + 1);
  }

  SOTTO_DETAIL_OUTLINE static char* write_whole(char* to, std::string_view text) noexcept {
    return copy_bytes(write_varint(to, 2 * text.size()), text);
  }

  text_table texts_;
  // The top half of the hash of each text that has been seen once, and is not in the table yet.
  std::uint16_t seen_[entry_limit]{};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail::compact
