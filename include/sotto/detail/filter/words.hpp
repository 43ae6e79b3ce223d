// Helpers for reading text that people type. They are constexpr, since the floor is parsed by the
// compiler, and they ignore the locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "../base/compiler.hpp"
#include "../base/hash.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr bool is_letter(char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// Compares without regard to the case of ASCII letters.
constexpr bool same_word(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (to_lower(a[i]) != to_lower(b[i])) return false;
  }
  return true;
}

// The place of `text` among `choices`, in any letter case, or -1. In "off|no, on|yes" there are two
// choices, each with two spellings.
SOTTO_DETAIL_COLD constexpr int find_word(std::string_view choices, std::string_view text) {
  int index = 0;
  for (std::size_t start = 0, end = 0; end <= choices.size(); ++end) {
    const char c = end < choices.size() ? choices[end] : ',';
    if (c != ',' && c != '|') continue;
    if (end - start == text.size() && same_word(choices.substr(start, end - start), text))
      return index;
    index += c == ',' ? 1 : 0;
    start = end + (c == ',' ? 2 : 1);
  }
  return -1;
}

constexpr bool is_one_of(std::string_view spellings, std::string_view text) {
  return find_word(spellings, text) >= 0;
}

// Takes off one pair of quotes that encloses the whole text, so "a","b" keeps its own. The quotes
// may be straight, escaped or typographic.
SOTTO_DETAIL_COLD constexpr std::string_view unquoted(std::string_view text) {
  constexpr std::string_view pairs[][2] = {{"\"", "\""},
                                           {"'", "'"},
                                           {"\\\"", "\\\""},
                                           {"\xe2\x80\x9c", "\xe2\x80\x9d"},
                                           {"\xe2\x80\x98", "\xe2\x80\x99"}};
  for (const auto& pair : pairs) {
    const std::size_t size = pair[0].size();
    if (text.size() < 2 * size || !same_word(text.substr(0, size), pair[0])) continue;
    std::size_t end = size;
    while (end < text.size() && !same_word(text.substr(end, size), pair[1])) ++end;
    if (end + size == text.size()) return text.substr(size, end - size);
  }
  return text;
}

// Returns at most `limit` bytes, and never part of a UTF-8 character. `limit` must be 4 or more.
constexpr std::string_view cut_to(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return text;
  std::size_t size = limit;
  while (size > limit - 3 && (text[size] & 0xc0) == 0x80) --size;
  return text.substr(0, size);
}

// These hash a text one byte at a time, which also works at compile time.
inline constexpr std::uint64_t empty_hash = 0xcbf29ce484222325;
constexpr std::uint64_t hash_with(std::uint64_t hash, char c) {
  return hash_step(hash, static_cast<unsigned char>(c));
}

// Reads a text of nothing but decimal digits. Returns nothing if the number is above `limit`.
constexpr std::optional<std::uint64_t> parse_number(std::string_view text, std::uint64_t limit) {
  if (text.empty()) return std::nullopt;
  std::uint64_t value = 0;
  for (const char c : text) {
    const auto digit = static_cast<std::uint64_t>(c - '0');
    if (!is_digit(c) || digit > limit || value > (limit - digit) / 10) return std::nullopt;
    value = value * 10 + digit;
  }
  return value;
}

// The last index of any of `wanted`, or npos. string_view's own searches compare pointers, which
// g++ cannot do at compile time under -fsanitize=undefined.
constexpr std::size_t last_of(std::string_view text, std::string_view wanted) {
  for (std::size_t i = text.size(); i-- > 0;) {
    for (const char c : wanted) {
      if (text[i] == c) return i;
    }
  }
  return std::string_view::npos;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
