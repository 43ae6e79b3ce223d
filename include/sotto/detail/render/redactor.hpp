// Redaction: which keys are secret, and copying items with the values of those keys hidden.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "../base/split.hpp"
#include "../filter/path.hpp"
#include "nested.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline constexpr std::string_view redacted_text = "[redacted]";

// Holds the patterns of the setting `redact`. It has no lock, since each thread has its own copy.
class redactor {
 public:
  redactor() = default;

  // Commas separate the patterns. In each, `*` stands for any text.
  SOTTO_DETAIL_COLD explicit redactor(std::string_view patterns) {
    while (!patterns.empty()) {
      fmt::memory_buffer storage;
      patterns_.append(without_separators(trim(take_until(patterns, ',')), storage)).append(",");
    }
  }

  bool empty() const noexcept { return patterns_.empty(); }

  // A key may be of any type, such as a wide string or a described enum. One that was cut short
  // cannot be read, and so counts as secret.
  SOTTO_DETAIL_OUTLINE bool is_secret(const item& key) const {
    if (has_kind(key, nested_kind::mark)) return true;
    buffer printed;
    if (key.type != item_type::text) append_argument(printed, key);
    fmt::memory_buffer storage;
    const std::string_view whole =
        without_separators(key.type == item_type::text ? key.text() : printed.view(), storage);
    const std::size_t dot = whole.rfind('.');
    return matches(whole) || (dot != std::string_view::npos && matches(whole.substr(dot + 1)));
  }

  // Appends the items, with a mark in place of each value that has a secret key.
  void append_redacted(buffer& out, std::string_view items) const {
    empty() ? append_text(out, items) : append_inner(out, items, false, 0);
  }

 private:
  // Leaves out `_` and `-`, unless the name has nothing else. The result may lie in `storage`.
  SOTTO_DETAIL_OUTLINE static std::string_view without_separators(std::string_view name,
                                                                  fmt::memory_buffer& storage) {
    for (const char c : name) {
      if (c != '_' && c != '-') storage.push_back(c);
    }
    return storage.size() == 0 ? name : std::string_view(storage.data(), storage.size());
  }

  bool matches(std::string_view name) const noexcept {
    for (std::string_view rest = patterns_; !rest.empty();) {
      if (name_matches(take_until(rest, ','), name, letter_case::ignored)) return true;
    }
    return false;
  }

  // The first element of a pair or a tuple counts as the key of the second.
  SOTTO_DETAIL_COLD void append_inner(buffer& out, std::string_view items, bool starts_with_key,
                                      int depth) const {
    item_reader reader(items);
    bool follows_secret = false;
    for (item next{}; reader.read(next); items = reader.rest()) {
      if (follows_secret && next.role == item_role::value) {
        append_mark(out, next.role, redacted_text);
      } else if (next.type != item_type::nested) {
        append_text(out, items.substr(0, items.size() - reader.rest().size()));
      } else if (depth > nesting_limit) {
        append_mark(out, next.role);
      } else {
        const nested_kind kind = next.nested().kind();
        const std::size_t start = begin_nested(out, next.role, kind);
        append_inner(out, next.nested().items(), kind == nested_kind::tuple, depth + 1);
        end_nested(out, start);
      }
      const bool is_key = std::exchange(starts_with_key, false) || next.role == item_role::key;
      follows_secret = is_key && is_secret(next);
    }
  }

  std::string patterns_;  // Each has been through without_separators(), and ends with a comma.
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
