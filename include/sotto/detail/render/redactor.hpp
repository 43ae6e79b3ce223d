// Redaction: which keys are secret, and copying items with the values of those keys hidden.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "../base/array.hpp"
#include "../base/hash.hpp"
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
      std::string_view pattern = trim(take_until(patterns, ','));
      add_pattern(patterns_, pattern);
      // The members of `user` are hidden with it, or the last part of `user.*` would hide any key.
      if (pattern.ends_with(".*"))
        add_pattern(patterns_, pattern = pattern.substr(0, pattern.size() - 2));
      if (const std::size_t dot = pattern.rfind('.'); dot != std::string_view::npos)
        add_pattern(last_parts_, pattern.substr(dot + 1));
    }
    if (!empty()) make_cache();
  }

  // Assignment copies the patterns, and empties the cache.
  redactor(const redactor&) = delete;
  SOTTO_DETAIL_COLD redactor& operator=(const redactor& other) {
    if (!other.empty()) make_cache();
    patterns_ = other.patterns_;
    last_parts_ = other.last_parts_;
    return *this;
  }

  bool empty() const noexcept { return patterns_.empty(); }

  // A key may be of any type, such as a wide string or a described enum. One that was cut short
  // cannot be read, and so counts as secret. One that `is_inner`, as a member's is, need match only
  // the last part of a dotted pattern.
  SOTTO_DETAIL_OUTLINE bool is_secret(const item& key, bool is_inner) const {
    if (has_kind(key, nested_kind::mark)) return true;
    buffer printed;
    if (key.type != item_type::text) append_argument(printed, key);
    fmt::memory_buffer storage;
    const std::string_view whole =
        without_separators(key.type == item_type::text ? key.text() : printed.view(), storage);
    const std::size_t dot = whole.rfind('.');
    const std::string_view last = dot == std::string_view::npos ? whole : whole.substr(dot + 1);
    return matches(patterns_, whole) ||
           (dot != std::string_view::npos && matches(patterns_, last)) ||
           (is_inner && matches(last_parts_, last));
  }

  // Returns false only if append_redacted() would change nothing. It allocates nothing, and is
  // quick for keys that it has seen before, so that a statement can ask it about every record.
  SOTTO_DETAIL_INLINE bool may_hold_secret(std::string_view items) const noexcept {
    return !empty() && search(items, 0);
  }

  // Appends the items, with a mark in place of each value that has a secret key.
  void append_redacted(buffer& out, std::string_view items) const {
    may_hold_secret(items) ? append_inner(out, items, false, 0) : append_text(out, items);
  }

 private:
  struct harmless_key {
    std::uint8_t size;
    char text[31];
  };
  static constexpr std::size_t harmless_count = 128;

  SOTTO_DETAIL_COLD void make_cache() {
    harmless_.truncate(0);
    harmless_.reserve(harmless_count);
    while (harmless_.size() < harmless_count) harmless_.push_back({});
  }

  SOTTO_DETAIL_OUTLINE bool search(std::string_view items, int depth) const noexcept {
    item_reader reader(items);
    while (!reader.rest().empty()) {
      std::string_view text;
      if (reader.read(item_role::key, text) && may_be_secret(text)) return true;
      // Most values are of these two kinds, which are quick to step over.
      if (std::int64_t number = 0;
          reader.read(item_role::value, number) || reader.read(item_role::value, text))
        continue;
      item next{};
      if (!reader.read(next)) break;
      // Only printing it would tell whether a key that is no text is secret.
      if (next.role == item_role::key) return true;
      if (next.type == item_type::nested && search(next.nested(), depth)) return true;
    }
    return false;
  }

  SOTTO_DETAIL_OUTLINE bool search(nested_value value, int depth) const noexcept {
    item first{};
    const bool has_key =
        value.kind() == nested_kind::tuple && item_reader(value.items()).read(first);
    return depth > nesting_limit ||
           (has_key && (first.type != item_type::text || may_be_secret(first.text()))) ||
           search(value.items(), depth + 1);
  }

  // A key's size and its two ends choose its place in the cache, in half the time of hash_text().
  SOTTO_DETAIL_INLINE bool may_be_secret(std::string_view key) const noexcept {
    if (SOTTO_DETAIL_UNLIKELY(key.empty())) return true;
    const std::size_t first = static_cast<unsigned char>(key.front());
    const std::size_t last = static_cast<unsigned char>(key.back());
    harmless_key& known = harmless_[(9 * first + 4 * last + key.size()) % harmless_count];
    return SOTTO_DETAIL_UNLIKELY(known.size != key.size() || !same_bytes(known.text, key)) &&
           may_be_new_secret(key, known);
  }

  SOTTO_DETAIL_OUTLINE bool may_be_new_secret(std::string_view key,
                                              harmless_key& place) const noexcept {
    // is_secret() would allocate for a longer key.
    if (key.size() > fmt::inline_buffer_size) return true;
    const auto size = static_cast<std::uint32_t>(key.size());
    if (is_secret({item_role::key, item_type::text, size, key.data()}, true)) return true;
    if (size <= sizeof place.text)
      place.size = static_cast<std::uint8_t>(key.copy(place.text, size));
    return false;
  }

  // Leaves out `_`, `-` and blanks, unless the name has nothing else. The result may lie in
  // `storage`.
  SOTTO_DETAIL_OUTLINE static std::string_view without_separators(std::string_view name,
                                                                  fmt::memory_buffer& storage) {
    for (const char c : name) {
      if (c != '_' && c != '-' && !is_blank(c)) storage.push_back(c);
    }
    return storage.size() == 0 ? name : std::string_view(storage.data(), storage.size());
  }

  SOTTO_DETAIL_COLD static void add_pattern(std::string& patterns, std::string_view pattern) {
    fmt::memory_buffer storage;
    patterns.append(without_separators(pattern, storage)).append(",");
  }

  static bool matches(std::string_view patterns, std::string_view name) noexcept {
    for (std::string_view rest = patterns; !rest.empty();) {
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
      follows_secret = is_key && is_secret(next, depth > 0);
    }
  }

  std::string patterns_;    // Each has been through without_separators(), and ends with a comma.
  std::string last_parts_;  // The same for the part after the last dot, of those that have one.
  // This cache is empty while there are no patterns, since every thread's state holds redactors.
  array<harmless_key> harmless_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
