// Applies the common format specifications, such as `.2f`, `>8`, `#x` and `08`, without a call to
// fmt.
#pragma once

#include <cstdint>
#include <string_view>

#include "../filter/words.hpp"
#include "value.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A parsed [[fill]align][+][#][0][width][.precision][type]. It takes on only the cases for which
// every version of fmt gives the same text. It is a plain value, and needs no lock.
class simple_spec {
 public:
  SOTTO_DETAIL_OUTLINE void parse(std::string_view spec) noexcept {
    const char* at = spec.data();
    const char* const end = at + spec.size();
    const auto take = [&](char wanted) { return at != end && *at == wanted && ++at; };
    const auto is_align = [](char c) { return c == '<' || c == '>' || c == '^'; };
    if (spec.size() >= 2 && is_align(at[1])) fill_ = *at++;
    if (at != end && is_align(*at)) align_ = *at++;
    plus_ = take('+');
    prefix_ = take('#');
    zeros_ = take('0');
    if (take('0')) return;
    for (; at != end && is_digit(*at) && width_ < 100; ++at)
      width_ = static_cast<std::uint16_t>(width_ * 10 + (*at - '0'));
    const bool has_precision = end - at == 3 && take('.');
    if (has_precision) decimals_ = static_cast<std::uint8_t>(*at++ - '0');
    if (at != end) type_ = *at++;
    is_simple_ = at == end && fill_ >= ' ' && fill_ <= 'z' && !(zeros_ && align_ != 0) &&
                 decimals_ <= fixed_decimals_limit && (!has_precision || type_ == 'f') &&
                 (!prefix_ || is_hex()) && (type_ != 0 || spec.empty() || spec.back() != 0);
  }

  // Returns false, having appended nothing, if the value is left to fmt.
  SOTTO_DETAIL_OUTLINE bool append(buffer& out, item value) const {
    if (!is_simple_) return false;
    const std::size_t start = out.size();
    std::size_t digits_start = start;
    if (value.type == item_type::text) {
      // Only in ASCII is a byte a column.
      if ((type_ != 0 && type_ != 's') || plus_ || zeros_ || !is_plain_text(value.text()))
        return false;
      append_text(out, value.text());
    } else if (!append_number(out, value, digits_start)) {
      return false;
    }

    const std::size_t size = out.size() - start;
    if (size >= width_) return true;
    const std::size_t missing = width_ - size;
    const bool to_left = align_ == '<' || (align_ == 0 && value.type == item_type::text);
    const std::size_t before = to_left ? 0 : align_ == '^' ? missing / 2 : missing;
    if (before != 0) insert_fill(out, zeros_ ? digits_start : start, before, zeros_ ? '0' : fill_);
    if (before != missing) insert_fill(out, out.size(), missing - before, fill_);
    return true;
  }

 private:
  bool is_hex() const noexcept { return type_ == 'x' || type_ == 'X'; }

  // Moves `digits_start` past the sign and the prefix.
  bool append_number(buffer& out, item value, std::size_t& digits_start) const {
    const bool is_fixed = type_ == 'f';
    if (is_fixed ? !is_floating(value)
                 : !is_integer(value) || (type_ != 0 && type_ != 'd' && !is_hex()))
      return false;
    if (plus_ && value.type == item_type::unsigned_integer) return false;
    std::uint64_t bits = is_fixed ? bits_of(value).all : load<std::uint64_t>(value.data);
    const bool is_negative = value.type != item_type::unsigned_integer && bits >> 63 != 0;
    char* const start = out.reserve(2 * number_size_limit);
    char* at = start;
    if (is_negative || plus_) *at++ = is_negative ? '-' : '+';
    if (prefix_) at = store(store(at, '0'), type_);
    digits_start += static_cast<std::size_t>(at - start);
    if (is_negative && !is_fixed) bits = 0 - bits;
    at = is_fixed   ? write_fixed(at, {bits}, decimals_)
         : is_hex() ? write_hex(at, bits, type_ == 'x' ? 'a' : 'A')
                    : write_unsigned(at, bits);
    if (at) out.commit(at);
    return at != nullptr;
  }

  bool is_simple_ = false;
  bool plus_ = false;
  bool prefix_ = false;
  bool zeros_ = false;
  char fill_ = ' ';
  char align_ = 0;
  char type_ = 0;
  std::uint8_t decimals_ = 6;
  std::uint16_t width_ = 0;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
