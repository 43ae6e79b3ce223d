// Reads the condition that may end a selector, as in `fuse.cc[model=bert]=3`.
#pragma once

#include <cstddef>
#include <string_view>

#include "words.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// All the specs of a process together may have this many different conditions.
inline constexpr std::size_t condition_limit = 32;

// Its views point into the text of the spec.
struct field_condition {
  std::string_view text;  // with its brackets; empty if the entry has no condition
  std::string_view key;
  std::string_view value;  // without its quotes
};

constexpr bool is_quote(char c) { return c == '"' || c == '\''; }

// Is shown the characters of one line in turn, and tells which are in a condition's quoted value.
// There, a separator or a '#' is only text.
class quote_tracker {
 public:
  constexpr bool is_quoted(char c) {
    if (quote_ != 0) {
      if (c == quote_) quote_ = 0;
    } else if (is_quote(c) && is_in_brackets_ && previous_ == '=') {
      quote_ = c;
    } else if (c == '[' || c == ']' || c == ',' || c == ';') {
      is_in_brackets_ = c == '[';
    }
    if (!is_blank(c)) previous_ = c;
    return quote_ != 0;
  }

 private:
  bool is_in_brackets_ = false;
  char quote_ = 0;     // that has opened the value
  char previous_ = 0;  // the last character that was not a blank
};

// Returns the index of the '[' that opens the entry's condition, or npos. A bracket that closes
// before the first '=' is part of a path or a channel.
constexpr std::size_t start_of_condition(std::string_view entry) {
  std::size_t open = std::string_view::npos;
  for (std::size_t i = 0; i < entry.size(); ++i) {
    if (entry[i] == '=') return open;
    if (entry[i] == '[' || entry[i] == ']') open = entry[i] == '[' ? i : std::string_view::npos;
  }
  return std::string_view::npos;
}

// Reads the condition with which `text` begins. Returns the cause of an error, or nothing.
SOTTO_DETAIL_COLD constexpr std::string_view parse_condition(std::string_view text,
                                                             field_condition& out) {
  std::size_t at = 0;
  const auto skip_to = [&](char wanted) {
    const std::size_t start = ++at;
    while (at < text.size() && text[at] != wanted) ++at;
    return text.substr(start, at - start);
  };
  out.key = trim(skip_to('='));
  if (out.key.empty()) return "the condition has no key; write [key=value]";
  if (last_of(out.key, "\"'") != std::string_view::npos) return "write the key without quotes";
  if (last_of(out.key, "!<>~") == out.key.size() - 1) return "a condition can only test with '='";

  while (at + 1 < text.size() && is_blank(text[at + 1])) ++at;
  const bool is_quoted = at + 1 < text.size() && is_quote(text[at + 1]);
  if (is_quoted) {
    out.value = skip_to(text[++at]);
    if (at == text.size()) return "the quote before the condition's value is not closed";
  }
  const std::string_view rest = trim(skip_to(']'));
  if (at == text.size()) return "the condition has no ']'; quote a value that holds ',' or ';'";
  out.text = text.substr(0, at + 1);
  if (is_quoted) return rest.empty() ? "" : "']' must follow the condition's quoted value";
  out.value = rest;
  if (rest.empty()) return "the condition has no value; write \"\" for an empty one";
  return last_of(rest, "=[") == std::string_view::npos
             ? ""
             : "a condition is one key=value; quote a value that holds '=' or '['";
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
