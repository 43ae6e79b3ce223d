// Bytes in hexadecimal: spdlog::info("got {:a}", spdlog::to_hex(packet)).
//
//   X  upper case          p  no offset at the start of each line     a  the text beside them too
//   s  no blanks between   n  all on one line
#pragma once

#include <cstddef>
#include <iterator>
#include <string>
#include <type_traits>

#include "fmt.h"

namespace spdlog {

namespace details {

template <class Iterator>
struct dump_info {
  Iterator first;
  Iterator last;
  std::size_t bytes_per_line;
};

}  // namespace details

template <class Iterator>
details::dump_info<Iterator> to_hex(
    Iterator begin, Iterator end,
    std::size_t bytes_per_line = 32) requires(!std::is_integral_v<Iterator>) {
  return {begin, end, bytes_per_line == 0 ? 1 : bytes_per_line};
}

template <class Bytes>
auto to_hex(const Bytes& bytes, std::size_t bytes_per_line = 32)
    -> details::dump_info<decltype(std::begin(bytes))> {
  static_assert(sizeof(*std::begin(bytes)) == 1, "to_hex takes a range of bytes");
  return spdlog::to_hex(std::begin(bytes), std::end(bytes), bytes_per_line);
}

}  // namespace spdlog

// Prints what to_hex returns. fmt makes one for each use, so it needs no lock.
template <class Iterator>
struct fmt::formatter<spdlog::details::dump_info<Iterator>> {
  constexpr auto parse(fmt::format_parse_context& context) {
    auto at = context.begin();
    for (; at != context.end() && *at != '}'; ++at) {
      if (*at == 'X') digits_ = "0123456789ABCDEF";
      has_blanks_ = has_blanks_ && *at != 's';
      has_offsets_ = has_offsets_ && *at != 'p';
      has_lines_ = has_lines_ && *at != 'n';
      has_text_ = has_lines_ && (has_text_ || *at == 'a');
    }
    return at;
  }

  template <class Context>
  auto format(const spdlog::details::dump_info<Iterator>& dump, Context& context) const {
    auto out = context.out();
    std::string text;  // of the bytes on this line
    std::size_t offset = 0;
    for (Iterator each = dump.first; each != dump.last; ++each, ++offset) {
      if (has_lines_ && offset % dump.bytes_per_line == 0) {
        if (!text.empty()) out = fmt::format_to(out, "  {}", text);
        text.clear();
        *out++ = '\n';
        if (has_offsets_) out = fmt::format_to(out, "{:04X}: ", offset);
      } else if (has_blanks_ && offset != 0) {
        *out++ = ' ';
      }
      const auto byte = static_cast<unsigned char>(*each);
      *out++ = digits_[byte >> 4];
      *out++ = digits_[byte & 15];
      if (has_text_) text += byte >= ' ' && byte <= '~' ? static_cast<char>(byte) : '.';
    }
    if (!has_text_) return out;
    // The last line's text goes under that of the others.
    const std::size_t missing =
        offset > dump.bytes_per_line ? dump.bytes_per_line - text.size() : 0;
    return fmt::format_to(out, "{:{}}{}", "", 2 + missing * (has_blanks_ ? 3 : 2), text);
  }

 private:
  const char* digits_ = "0123456789abcdef";
  bool has_blanks_ = true;
  bool has_offsets_ = true;
  bool has_lines_ = true;
  bool has_text_ = false;
};
