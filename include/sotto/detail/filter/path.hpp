// Matching a spec's path against a source file's name, and its channel against a statement's.
#pragma once

#include <string_view>

#include "words.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

constexpr std::string_view base_name(std::string_view path) {
  std::size_t start = path.size();
  while (start > 0 && path[start - 1] != '/' && path[start - 1] != '\\') --start;
  path.remove_prefix(start);
  return path;
}

// Yields a path's characters from last to first, with `\` read as `/`, and with empty, `.` and
// `..` steps folded. Reading backwards lets it fold without a buffer.
class reversed_path {
 public:
  constexpr explicit reversed_path(std::string_view path) : rest_(path) { load_component(); }

  constexpr bool done() const { return component_.empty(); }
  constexpr char peek() const { return at_slash_ ? '/' : component_.back(); }
  constexpr bool at_boundary() const { return done() || at_slash_; }
  // Returns the part of the current component that has not been yielded yet.
  constexpr std::string_view component() const { return component_; }

  constexpr void advance() {
    if (at_slash_) {
      at_slash_ = false;
      return;
    }
    component_.remove_suffix(1);
    if (component_.empty()) {
      load_component();
      at_slash_ = true;
    }
  }

 private:
  constexpr void load_component() {
    for (std::size_t skips = 0; !rest_.empty();) {
      const std::string_view step = base_name(rest_);
      rest_.remove_suffix(step.size() < rest_.size() ? step.size() + 1 : step.size());
      if (step.empty() || (step.size() == 1 && step[0] == '.')) continue;
      if (step.size() == 2 && step[0] == '.' && step[1] == '.') {
        ++skips;
      } else if (skips > 0) {
        --skips;
      } else {
        component_ = step;
        return;
      }
    }
  }

  std::string_view rest_;
  std::string_view component_;
  bool at_slash_ = false;
};

enum class letter_case { exact, ignored };

constexpr bool same_letter(char a, char b, letter_case letters) {
  return letters == letter_case::exact ? a == b : to_lower(a) == to_lower(b);
}

// Whether the pattern matches the last whole components of the path. Only the latest `*` is ever
// retried, so the time is bounded by the product of the lengths.
constexpr bool matches_tail(reversed_path pattern, reversed_path path, letter_case letters) {
  bool has_star = false;
  reversed_path after_star = pattern;
  reversed_path star_end = path;
  while (!pattern.done() || !path.at_boundary()) {
    if (!pattern.done() && pattern.peek() == '*') {
      pattern.advance();
      has_star = true;
      after_star = pattern;
      star_end = path;
    } else if (!pattern.done() && !path.done() &&
               (pattern.peek() == '?' ? path.peek() != '/'
                                      : same_letter(pattern.peek(), path.peek(), letters))) {
      pattern.advance();
      path.advance();
    } else if (has_star && !star_end.done()) {
      star_end.advance();
      pattern = after_star;
      path = star_end;
    } else {
      return false;
    }
  }
  return true;
}

constexpr std::string_view without_extension(std::string_view path) {
  const std::string_view name = base_name(path);
  const std::size_t dot = last_of(name, ".");
  if (dot != std::string_view::npos && dot != 0) path.remove_suffix(name.size() - dot);
  return path;
}

// Whether `pattern` matches the trailing whole components of `path`, with or without its extension.
constexpr bool path_matches(std::string_view pattern, std::string_view path,
                            letter_case letters = letter_case::exact) {
  const reversed_path wanted(pattern);
  if (matches_tail(wanted, reversed_path(path), letters)) return true;
  // A `*` at the end has had its chance to take the extension.
  if (!wanted.done() && wanted.peek() == '*') return false;
  return matches_tail(wanted, reversed_path(without_extension(path)), letters);
}

// Whether `pattern`, in which `*` is any text, matches the whole name. None matches an empty name.
constexpr bool name_matches(std::string_view pattern, std::string_view name, letter_case letters) {
  std::size_t at = 0;
  std::size_t after_star = 0;
  std::size_t star_end = 0;
  for (std::size_t i = 0; i < name.size();) {
    if (at < pattern.size() && pattern[at] == '*') {
      after_star = ++at;
      star_end = i;
    } else if (at < pattern.size() && same_letter(pattern[at], name[i], letters)) {
      ++at;
      ++i;
    } else if (after_star != 0) {
      at = after_star;
      i = ++star_end;
    } else {
      return false;
    }
  }
  while (at < pattern.size() && pattern[at] == '*') ++at;
  return at == pattern.size() && !name.empty();
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
