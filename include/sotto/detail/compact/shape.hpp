// Works out a record's shape, which is what the records of one statement share in a compact log:
// the tags and keys of their items, and the decimals to which their numbers are rounded.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "../render/format_field.hpp"
#include "format.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail::compact {

// Returns 4 bits for each of the first 8 arguments. They hold 1 more than the number of decimals
// that the format shows of it, or 0 if the format may show them all.
inline std::uint32_t shown_decimals(std::string_view format) noexcept {
  std::uint32_t decimals = 0;
  std::size_t next = 0;
  format_parser parser(format);
  for (format_step step; parser.read(step);) {
    if (step.index == format_step::no_argument) continue;
    const std::string_view spec = step.spec;
    if (step.index != next++ || spec.find('{') != std::string_view::npos) return 0;
    std::size_t at = 0;
    for (const std::string_view allowed : {"<>^", "+"}) {
      if (at < spec.size() && allowed.find(spec[at]) != std::string_view::npos) ++at;
    }
    while (at < spec.size() && is_digit(spec[at])) ++at;
    if (step.index >= 8 || spec.size() != at + 3 || spec[at] != '.' || spec.back() != 'f') continue;
    if (const auto shown = static_cast<std::uint32_t>(spec[at + 1] - '0'); shown <= 4)
      decimals |= (shown + 1) << 4 * step.index;
  }
  return decimals;
}

// Rounds a positive binary64 to a whole number of units of 10^-decimals, exactly, and with no
// floating-point operation that could trap. Returns false for a tie, and for a large or tiny
// number.
SOTTO_DETAIL_INLINE bool round_to(unsigned decimals, std::uint64_t bits,
                                  std::uint64_t& units) noexcept {
  constexpr std::uint64_t one = std::uint64_t{1} << 52;
  const std::uint64_t power_of_five = 0x271'07d'019'005'001 >> 12 * decimals & 0xfff;
  const std::uint64_t shift = 1075 - decimals - (bits >> 52);
  units = 0;
  if (shift < 24 || shift > 63) return bits == 0;
  const std::uint64_t scaled = ((bits & (one - 1)) | one) * power_of_five;
  units = (scaled >> shift) + (scaled >> (shift - 1) & 1);
  return scaled << (64 - shift) != std::uint64_t{1} << 63;
}

// Whether the bytes are items from end to end, with none cut short or unknown.
inline bool are_whole(std::string_view items) noexcept {
  item_reader reader(items);
  for (item next{}; reader.read(next);) {
  }
  return reader.rest().empty();
}

// Writes the shape of `items`, and returns its end. Sets `missed_rounding` if a number that the
// format rounds must keep all its bits. Keys go in the shape, except a map's, which vary between
// records.
SOTTO_DETAIL_OUTLINE char* write_shape(char* to, std::string_view items, std::uint32_t decimals,
                                       int depth, bool keys_are_fixed,
                                       bool& missed_rounding) noexcept {
  item_reader reader(items);
  for (item next{}; reader.read(next);) {
    to = store(to, tag_of(next.role, next.type));
    const unsigned shown = next.role == item_role::argument ? decimals & 15 : 0;
    if (next.role == item_role::argument) decimals >>= 4;
    if (std::uint64_t units = 0; next.type == item_type::float64) {
      const bool rounds = shown != 0 && round_to(shown - 1, load<std::uint64_t>(next.data), units);
      to = store(to, rounds ? static_cast<char>(shown - 1) : all_bits);
      missed_rounding = missed_rounding || (shown != 0 && !rounds);
    } else if (next.type == item_type::nested && next.size != 0 && depth < depth_limit &&
               are_whole(next.nested().items())) {
      to = write_shape(store(store(to, in_shape), *next.data), next.nested().items(), 0, depth + 1,
                       next.nested().kind() != nested_kind::map, missed_rounding);
      to = store(to, end_of_nested);
    } else if (next.type == item_type::text && next.size < 128 &&
               (next.role == item_role::origin ||
                (next.role == item_role::key && keys_are_fixed))) {
      to = store(store(to, in_shape), static_cast<char>(next.size));
      std::memcpy(to, next.data, next.size);
      to += next.size;
    } else if (next.type == item_type::text || next.type == item_type::nested) {
      to = store(to, in_record);
    }
  }
  return to;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail::compact
