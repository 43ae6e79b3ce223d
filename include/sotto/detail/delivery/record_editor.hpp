// What the settings do to a record as it is made: add the process's fields, and hide secrets.
#pragma once

#include <string>
#include <string_view>

#include "../base/concat.hpp"
#include "../filter/path.hpp"
#include "../render/nested.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// So that a crash report has room for them.
inline constexpr std::size_t process_fields_limit = 4096;

// Takes the next entry that is not blank off a list such as "a, b; c". Empty at its end.
SOTTO_DETAIL_COLD std::string_view take_entry(std::string_view& list) noexcept {
  std::string_view entry;
  while (entry.empty() && !list.empty()) {
    const std::size_t end = list.find_first_of(",;\n");
    entry = trim(list.substr(0, end));
    list.remove_prefix(end < list.size() ? end + 1 : list.size());
  }
  return entry;
}

// Why a list of fields, or else of keys to redact, is wrong; or an empty string.
SOTTO_DETAIL_COLD std::string check_key_list(std::string_view list, bool has_values) {
  if (has_values && list.size() > process_fields_limit)
    return concat({"the fields may take at most ", process_fields_limit, " bytes"});
  for (std::string_view entry; !(entry = take_entry(list)).empty();) {
    const std::size_t end = entry.find('=');
    const std::string_view key = trim(entry.substr(0, end));
    if (key.empty() || key.find_first_of(" \t\"'") < key.size() ||
        (end < entry.size()) != has_values) {
      return concat({"'", entry, "' is not ", has_values ? "key=value" : "a key",
                     "; a key has no blank, quote or '=', and commas go between entries"});
    }
  }
  return {};
}

// Each thread has a copy, so that it needs no lock.
class record_editor {
 public:
  bool is_active() const noexcept { return is_active_; }
  std::string_view fields() const noexcept { return fields_.view(); }  // as items

  // Of the fields that share a key, the last counts.
  SOTTO_DETAIL_COLD void assign(std::string_view fields, std::string_view secrets) {
    secrets_.truncate(0);
    for (std::string_view key; !(key = take_entry(secrets)).empty();)
      append_item(secrets_, item_role::key, key);
    buffer items;
    for (std::string_view entry; !(entry = take_entry(fields)).empty();) {
      const std::string_view key = key_in(entry);
      std::string_view rest = fields;
      std::string_view later;
      while (!(later = take_entry(rest)).empty() && key_in(later) != key) {
      }
      if (!later.empty()) continue;
      append_item(items, item_role::key, key);
      append_item(items, item_role::value, trim(entry.substr(entry.find('=') + 1)));
    }
    fields_.truncate(0);
    append_redacted(fields_, items.view());
    is_active_ = !fields_.empty() || !secrets_.empty();
  }

  SOTTO_DETAIL_COLD void assign(const record_editor& other) {
    fields_.truncate(0);
    append_text(fields_, other.fields());
    secrets_.truncate(0);
    append_text(secrets_, other.secrets_.view());
    is_active_ = other.is_active_;
  }

  // Appends the record as the outputs and the recorder are to have it.
  SOTTO_DETAIL_COLD void edit(buffer& out, std::string_view items) const {
    item_reader content(items);
    for (item part{}; content.next_is(item_role::origin) && content.read(part);) {
    }
    append_text(out, items.substr(0, items.size() - content.rest().size()));
    append_text(out, fields());
    append_redacted(out, content.rest());
  }

  SOTTO_DETAIL_COLD void append_redacted(buffer& out, std::string_view items, int depth = 0) const {
    if (secrets_.empty()) return append_text(out, items);
    item_reader reader(items);
    bool follows_secret = false;
    for (item next{}; reader.read(next); items = reader.rest()) {
      if (follows_secret && next.role == item_role::value) {
        append_mark(out, next.role, "[redacted]");
      } else if (next.type != item_type::nested) {
        append_text(out, items.substr(0, items.size() - reader.rest().size()));
      } else if (depth > nesting_limit) {
        append_mark(out, next.role);
      } else {
        const std::size_t start = begin_nested(out, next.role, next.nested().kind());
        append_redacted(out, next.nested().items(), depth + 1);
        end_nested(out, start);
      }
      follows_secret = next.role == item_role::key && is_secret(next);
    }
  }

 private:
  static std::string_view key_in(std::string_view entry) noexcept {
    return trim(entry.substr(0, entry.find('=')));
  }

  // A map's key may be of any type, such as a wide string or a described enum.
  bool is_secret(const item& key) const {
    buffer printed;
    if (key.type != item_type::text) append_argument(printed, key);
    const std::string_view name = key.type == item_type::text ? key.text() : printed.view();
    item_reader patterns(secrets_.view());
    for (item pattern{}; patterns.read(pattern);) {
      if (name_matches(pattern.text(), name, letter_case::ignored)) return true;
    }
    return false;
  }

  bool is_active_ = false;
  buffer fields_;
  buffer secrets_;  // a key item for each pattern
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
