// What the writer and the reader of compact logs agree on. docs/internals/compact-format.md is the
// specification: a released version never changes.
//
//   +--------+---------+----------+------+--------+-------------+---------+
//   | marker | version | checksum | size | header | definitions | records |
//   +--------+---------+----------+------+--------+-------------+---------+
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "../base/buffer.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail::compact {

// Every block starts with this. Anywhere else a zero follows it, so no logged text can pass for a
// block.
inline constexpr std::string_view marker = "\xf5\x9e";
inline constexpr char version = std::endian::native == std::endian::little ? '\x01' : '\x81';

// Whether a file with these first bytes is a compact log, even if one of them is damaged. Text that
// sotto writes is valid UTF-8 with no raw control byte, so it never passes.
constexpr bool starts_log(std::string_view bytes) {
  return bytes.starts_with(marker[0]) ||
         (bytes.size() > 2 && bytes[1] == marker[1] && bytes[2] == version);
}

inline constexpr std::size_t block_size_limit = std::size_t{256} << 20;
inline constexpr std::size_t entry_limit = 8192;     // in each of a writer's two tables
inline constexpr std::size_t text_size_limit = 256;  // of an entry in the table of texts
inline constexpr int depth_limit = 32;

// What an entry in the table of descriptions holds, as its first byte says.
enum class description : char { site = 0, shape = 1, thread = 2 };

// In a shape, one of these follows the tag of a text or a nested value, and says where its bytes
// are.
inline constexpr char in_record = 0;
inline constexpr char in_shape = 1;
// In a shape, the tag of a binary64 is followed by a number of decimals, or else by this.
inline constexpr char all_bits = '\x7f';
inline constexpr int decimals_limit = 9;
// In a shape, this ends the items of a nested value.
inline constexpr char end_of_nested = '\xff';

inline constexpr std::size_t varint_size_limit = 10;

// Stores the bytes of a varint, of which the first is the lowest.
SOTTO_DETAIL_INLINE void store_varint_bytes(char* to, std::uint32_t bytes) noexcept {
  store(to, std::endian::native == std::endian::little ? bytes : __builtin_bswap32(bytes));
}

// For these two, `to` must have room for varint_size_limit bytes, however small the number is. They
// have no branch on a small number's length, which would often be mispredicted.

// Writes a number below 2^14.
SOTTO_DETAIL_INLINE char* write_short_varint(char* to, std::uint32_t number) noexcept {
  const std::uint32_t more = number > 127 ? 1 : 0;
  store_varint_bytes(to, number + (number & ~127U) + (more << 7));
  return to + 1 + more;
}

SOTTO_DETAIL_OUTLINE char* write_long_varint(char* to, std::uint64_t number) noexcept {
  for (; number >= 128; number >>= 7) *to++ = static_cast<char>(number | 128);
  return store(to, static_cast<char>(number));
}

SOTTO_DETAIL_INLINE char* write_varint(char* to, std::uint64_t number) noexcept {
  if (SOTTO_DETAIL_UNLIKELY(number >= 1 << 21)) return write_long_varint(to, number);
  static constexpr std::uint32_t marks_of_more[] = {0, 0x80, 0x8080};
  const auto low = static_cast<std::uint32_t>(number);
  const std::uint32_t twice = low + (low & ~127U);
  const std::uint32_t spread = twice + (twice & ~32767U);
  const std::size_t more = static_cast<std::uint32_t>(31 ^ __builtin_clz(spread | 1)) / 8;
  store_varint_bytes(to, spread | marks_of_more[more]);
  return to + 1 + more;
}

constexpr std::uint64_t zigzag(std::uint64_t bits) { return bits << 1 ^ (0 - (bits >> 63)); }
constexpr std::uint64_t unzigzag(std::uint64_t code) { return code >> 1 ^ (0 - (code & 1)); }

// One step of the checksum. Files store the result, so unlike hash_step() it can never change.
constexpr std::uint64_t mix(std::uint64_t state, std::uint64_t word) {
  return std::rotl((state ^ word) * 0x9e3779b97f4a7c15, 29);
}

inline std::uint32_t checksum(std::string_view bytes) noexcept {
  std::uint64_t state = mix(1, bytes.size());
  for (; bytes.size() >= 8; bytes.remove_prefix(8))
    state = mix(state, load<std::uint64_t>(bytes.data()));
  char rest[8]{};
  bytes.copy(rest, sizeof rest);
  state = mix(mix(state, load<std::uint64_t>(rest)), 0);
  return static_cast<std::uint32_t>(state ^ state >> 32);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail::compact
