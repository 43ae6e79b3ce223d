// The two lists among the settings, as people type them: the keys to redact, and the process's
// fields. Each is rewritten in the plain form that record_editor takes.
#pragma once

#include <string>
#include <string_view>

#include "../base/concat.hpp"
#include "../filter/words.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Replaces what word processors put in for quotes, blanks and commas, and turns the wildcards of
// regular expressions and SQL into '*'.
SOTTO_DETAIL_COLD std::string with_plain_punctuation(std::string_view text) {
  static constexpr const char* replacements[][2] = {{"\xe2\x80\x9c", "\""},
                                                    {"\xe2\x80\x9d", "\""},
                                                    {"\xe2\x80\x9e", "\""},
                                                    {"\xe2\x80\x98", "'"},
                                                    {"\xe2\x80\x99", "'"},
                                                    {"\xc2\xab", "\""},
                                                    {"\xc2\xbb", "\""},
                                                    {"\xc2\xa0", " "},
                                                    {"\xe2\x80\x8b", " "},
                                                    {"\xe3\x80\x80", " "},
                                                    {"\xef\xbb\xbf", " "},
                                                    {"\xef\xbc\x8c", ","},
                                                    {"\xef\xbc\x9b", ","},
                                                    {"\xe3\x80\x81", ","},
                                                    {"\\n", ","},
                                                    {"\\t", ","},
                                                    {"\\b", "*"},
                                                    {"\\w", "*"},
                                                    {"\\d", "*"},
                                                    {"*+", "*"},
                                                    {"]+", "]"},
                                                    {".*", "*"},
                                                    {".+", "*"},
                                                    {".?", "*"},
                                                    {"?", "*"},
                                                    {"%", "*"}};
  std::string plain = concat({text});
  for (const auto& [from, to] : replacements) {
    for (std::size_t at = 0; (at = plain.find(from, at)) != std::string::npos;)
      plain.replace(at, std::string_view(from).size(), to);
  }
  return plain;
}

// Takes off the start of a path that leads to any key, as in $..password, *.password, or the
// fields.password that JSON shows.
SOTTO_DETAIL_COLD std::string_view without_path_start(std::string_view key) noexcept {
  const std::size_t dot = key.substr(0, key.find_first_not_of("*.")).rfind('.');
  if (dot != std::string_view::npos) key.remove_prefix(dot + 1);
  return key.starts_with("fields.") ? key.substr(7) : key;
}

// Puts a '*' between a word and a bracket that touches it, as in pass(word|wd) or
// {access,refresh}_token. The word then matches whatever the group stands for.
SOTTO_DETAIL_COLD std::string with_stars_at_groups(std::string_view text) {
  const auto is_in_word = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
  std::string starred;
  char last = ' ';
  for (const char c : text) {
    if ((is_in_word(last) && (c == '(' || c == '[' || c == '{')) ||
        (is_in_word(c) && (last == ')' || last == ']' || last == '}'))) {
      starred += '*';
    }
    starred += last = c;
  }
  return starred;
}

// Appends each piece of `text` between the separators of `stage`, and then splits that piece at the
// next stage's. So a piece that could be one key or several, such as `api key`, is listed both
// ways.
SOTTO_DETAIL_COLD void append_keys(std::string& keys, std::string_view text, int stage = 0) {
  static constexpr const char* separators[] = {",;\r\n\"'`", "|", " \t", "[](){}<>",
                                               "=:/\\&+^$#@!~"};
  constexpr int stage_count = sizeof separators / sizeof *separators;
  if (stage == stage_count) return;
  const bool is_listed = stage != 0 && text.find_first_of(separators[stage]) >= text.size();
  if (is_listed) return append_keys(keys, text, stage + 1);
  while (!text.empty()) {
    const std::size_t end = text.find_first_of(separators[stage]);
    const std::string_view piece = trim(text.substr(0, end));
    text.remove_prefix(end < text.size() ? end + 1 : text.size());
    if (piece.find_first_not_of("[]{}|-_. ") == std::string_view::npos) continue;
    append_all(keys, {keys.empty() ? "" : ",", piece});
    const std::string_view key = without_path_start(piece);
    if (key.size() != piece.size()) append_all(keys, {",", key.empty() ? "*" : key});
    append_keys(keys, piece, stage + 1);
  }
}

// The keys to redact, with commas between them. No text is refused, since that would expose
// secrets: what is unclear is listed in each way that it might be meant.
SOTTO_DETAIL_COLD std::string parse_keys(std::string_view text) {
  std::string keys;
  append_keys(keys, with_stars_at_groups(with_plain_punctuation(text)));
  // A backslash may separate keys, and not begin an escape.
  if (text.find('\\') != std::string_view::npos) append_keys(keys, text);
  return keys;
}

// Whether `text` starts with a word and '=', as the next field does after a blank.
SOTTO_DETAIL_COLD bool starts_field(std::string_view text) noexcept {
  if (text.empty() || !(is_letter(text.front()) || text.front() == '_')) return false;
  const std::size_t end = text.find_first_of("= \t,;\"'/?:");
  return end < text.size() && trim(text.substr(end)).starts_with('=');
}

// Removes one field from the front of `text`. It ends at a comma, a semicolon or a line end, or at
// a blank before the next field, but not inside quotes that open the field or its value.
SOTTO_DETAIL_COLD std::string_view take_field(std::string_view& text) noexcept {
  std::size_t end = 0;
  bool has_equals = false;
  char last = '=';  // the last character that was not a blank
  for (; end < text.size(); ++end) {
    const char c = text[end];
    if (c == ',' || c == ';' || c == '\n') break;
    if (is_blank(c)) {
      const std::string_view rest = text.substr(end + 1);
      const bool is_quoted = rest.starts_with('"') || rest.starts_with('\'');
      if (has_equals && starts_field(rest.substr(is_quoted && last != '=' ? 1 : 0))) break;
      continue;
    }
    if ((c == '"' || c == '\'') && last == '=') {
      const std::size_t closing = text.substr(0, text.find('\n', end)).find(c, end + 1);
      if (closing != std::string_view::npos) end = closing;
      has_equals = true;
    }
    has_equals = has_equals || c == '=';
    last = c;
  }
  const std::string_view field = trim(text.substr(0, end));
  text.remove_prefix(end < text.size() ? end + 1 : text.size());
  return field;
}

// Writes each field as key=value on a line of its own. Returns 0, or the number of the first entry
// that is not a field. The caller must not print that entry, which may hold a secret.
SOTTO_DETAIL_COLD int parse_fields(std::string_view text, std::string& fields) {
  for (int number = 1; !text.empty();) {
    const std::string_view field = unquoted(take_field(text));
    if (field.empty()) continue;
    const std::size_t equals = field.find('=');
    const std::string_view key = trim(field.substr(0, equals));
    if (equals > field.size() || key.empty() || key.find_first_of(" \t\"'") < key.size())
      return number;
    append_all(fields,
               {fields.empty() ? "" : "\n", key, "=", unquoted(trim(field.substr(equals + 1)))});
    ++number;
  }
  return 0;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
