// Escapes logged text, so that it cannot forge a record, drive a terminal or break JSON.
#pragma once

#include <cstring>
#include <string_view>

#include "../base/buffer.hpp"
#include "../base/scan.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Every style spells a byte that is not valid UTF-8 as \xNN. Controls, those of the direction of
// text among them, and Unicode's separators of lines and paragraphs are \uNNNN in JSON, and
// elsewhere \xNN for each byte.
enum class escaping {
  message,   // further lines are indented
  one_line,  // a name in a record's prefix
  quoted,    // inside the quotes of a field in text
  json,
};

// Returns the length of the multi-byte UTF-8 sequence that `text` starts with, or 0 if it is not
// valid.
inline std::size_t utf8_length(std::string_view text) noexcept {
  const auto byte = [text](std::size_t i) { return static_cast<unsigned char>(text[i]); };
  const unsigned first = byte(0);
  const std::size_t length = first < 0xc2   ? 0
                             : first < 0xe0 ? 2
                             : first < 0xf0 ? 3
                             : first < 0xf5 ? 4
                                            : 0;
  if (length == 0 || length > text.size()) return 0;
  // The second byte rules out overlong forms, surrogates and what lies past U+10FFFF.
  const unsigned lowest = first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
  const unsigned highest = first == 0xed ? 0x9f : first == 0xf4 ? 0x8f : 0xbf;
  if (byte(1) < lowest || byte(1) > highest) return 0;
  for (std::size_t i = 2; i < length; ++i) {
    if ((byte(i) & 0xc0) != 0x80) return 0;
  }
  return length;
}

inline bool is_utf8(std::string_view text) noexcept {
  while (!text.empty()) {
    const std::size_t length = (text[0] & 0x80) == 0 ? 1 : utf8_length(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

// Returns the code point of a valid UTF-8 sequence if it must be escaped, and otherwise -1.
inline int control_code(const char* at, std::size_t length) noexcept {
  const auto byte = [at](int i) -> int { return static_cast<unsigned char>(at[i]); };
  if (length == 1) return byte(0) < ' ' || byte(0) == 0x7f ? byte(0) : -1;
  if (length == 4) return -1;
  const int lead = length == 2 ? byte(0) & 0x1f : (byte(0) & 0x0f) << 6 | (byte(1) & 0x3f);
  const int code = lead << 6 | (byte(length == 2 ? 1 : 2) & 0x3f);
  const bool is_control = code < 0xa0 || code == 0x61c || (code | 1) == 0x200f ||
                          (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return is_control ? code : -1;
}

inline constexpr std::size_t escape_size_limit = 12;

// Writes the first character of `text`, escaped, and removes it from `text`.
SOTTO_DETAIL_INLINE char* escape_first(char* to, std::string_view& text, escaping style) noexcept {
  const auto put_hex = [&to](int byte) {
    *to++ = "0123456789abcdef"[byte >> 4 & 15];
    *to++ = "0123456789abcdef"[byte & 15];
  };
  const bool json = style == escaping::json;
  const char* const at = text.data();
  const std::size_t valid = (*at & 0x80) == 0 ? 1 : utf8_length(text);
  const std::size_t length = valid == 0 ? 1 : valid;
  text.remove_prefix(length);
  const int code = valid == 0 ? 0 : control_code(at, length);
  if (code < 0 || (code == '\t' && !json)) {
    if (style >= escaping::quoted && (*at == '"' || *at == '\\')) *to++ = '\\';
    for (std::size_t i = 0; i < length; ++i) *to++ = at[i];
  } else if (code == '\n' && style == escaping::message) {
    to = copy_bytes(to, "\n    ");
  } else if (code == '\n' || code == '\t') {
    to = store(store(to, '\\'), code == '\n' ? 'n' : 't');
  } else if (json && valid != 0) {
    to = copy_bytes(to, "\\u");
    put_hex(code >> 8);
    put_hex(code);
  } else {
    if (json) *to++ = '\\';
    for (std::size_t i = 0; i < length; ++i) {
      to = copy_bytes(to, "\\x");
      put_hex(static_cast<unsigned char>(at[i]));
    }
  }
  return to;
}

// Writes the escaped text to `to`, or only measures it if that is null. Returns its size.
SOTTO_DETAIL_OUTLINE std::size_t escape(std::string_view text, escaping style, char* to) noexcept {
  char unused[escape_size_limit];
  std::size_t size = 0;
  while (!text.empty()) {
    char* const at = to ? to + size : unused;
    if (const char c = text.front(); c >= ' ' && c < 0x7f && c != '"' && c != '\\') {
      *at = c;
      ++size;
      text.remove_prefix(1);
      continue;
    }
    size += static_cast<std::size_t>(escape_first(at, text, style) - at);
  }
  return size;
}

SOTTO_DETAIL_OUTLINE void rewrite_escaped(buffer& out, std::size_t start, escaping style) {
  const std::size_t size = escape(out.view(start), style, nullptr);
  if (size == out.size() - start) return;  // every escape is longer than what it replaces
  char* scratch = out.reserve(size);
  escape(out.view(start), style, scratch);
  std::memmove(out.data() + start, scratch, size);
  out.truncate(start + size);
}

// Escapes what has been appended since `start`. Text is rendered first and checked afterwards,
// in one pass that nearly always finds nothing.
template <escaping Style>
SOTTO_DETAIL_INLINE void escape_from(buffer& out, std::size_t start) {
  if (SOTTO_DETAIL_UNLIKELY(!is_plain<(Style >= escaping::quoted)>(out.view(start))))
    rewrite_escaped(out, start, Style);
}

// The functions below are not inlined. They serve the parts of a line where small code matters more
// than speed.

// Whether every style leaves the text as it is.
SOTTO_DETAIL_OUTLINE bool is_plain_text(std::string_view text) noexcept {
  return is_plain<true>(text);
}

SOTTO_DETAIL_OUTLINE void escape_from(buffer& out, std::size_t start, escaping style) {
  if (!is_plain_text(out.view(start))) rewrite_escaped(out, start, style);
}

SOTTO_DETAIL_OUTLINE void append_text(buffer& out, std::string_view text) { out.append(text); }

template <escaping Style>
void append_escaped(buffer& out, std::string_view text) {
  const std::size_t start = out.size();
  append_text(out, text);
  escape_from(out, start, Style);
}

// Inserts `count` copies of `fill` at the offset `at`.
SOTTO_DETAIL_OUTLINE void insert_fill(buffer& out, std::size_t at, std::size_t count, char fill) {
  const std::size_t moved = out.size() - at;
  char* const place = out.reserve(count) - moved;
  std::memmove(place + count, place, moved);
  std::memset(place, fill, count);
  out.commit(place + count + moved);
}

// Escapes a field's key or value, which has been appended since `start`. It gets quotes if a reader
// could not otherwise tell where it ends, or if it needs JSON's escapes, which hold only in quotes.
SOTTO_DETAIL_OUTLINE void quote_field_from(buffer& out, std::size_t start,
                                           escaping style = escaping::quoted) {
  bool needs_quotes = out.size() == start;
  bool is_ascii = true;
  for (const char c : out.view(start)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte > '=' && byte < 0x7f) continue;
    needs_quotes |= byte <= ' ' || c == '=' || c == '"' || c == '\'';
    is_ascii &= byte < 0x7f;
  }
  if (!needs_quotes && is_ascii) return;
  if (!needs_quotes && style != escaping::json)
    return rewrite_escaped(out, start, escaping::one_line);
  escape_from(out, start, style);
  insert_fill(out, start, 1, '"');
  out.append('"');
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
