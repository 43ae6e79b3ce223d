// What the settings do to a record as it is made: add the process's fields, and hide secrets.
#pragma once

#include <string>
#include <string_view>

#include "../base/concat.hpp"
#include "../render/distinct_fields.hpp"
#include "../render/redactor.hpp"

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

// Edits records as the settings `fields` and `redact` say. It has no lock, since each thread has
// its own copy.
class record_editor {
 public:
  bool is_active() const noexcept { return is_active_; }
  std::string_view fields() const noexcept { return fields_; }  // as items, already redacted
  const redactor& secrets() const noexcept { return secrets_; }

  // Commas separate the entries of both lists. Of the fields that share a key, the last counts.
  SOTTO_DETAIL_COLD void assign(std::string_view fields, std::string_view secrets) {
    std::string keys;
    for (std::string_view key; !(key = take_entry(secrets)).empty();) append_all(keys, {key, ","});
    secrets_ = redactor(keys);
    buffer items;
    for (std::string_view entry; !(entry = take_entry(fields)).empty();) {
      append_item(items, item_role::key, trim(take_until(entry, '=')));
      append_item(items, item_role::value, trim(entry));
    }
    buffer distinct;
    for (const auto& [key, value] : distinct_fields(items.view())) {
      append_item(distinct, item_role::key, key.text());
      append_item(distinct, item_role::value, value.text());
    }
    items.truncate(0);
    append_redacted(items, distinct.view());
    fields_ = items.view();
    is_active_ = !fields_.empty() || !secrets_.empty();
  }

  SOTTO_DETAIL_COLD void assign(const record_editor& other) { *this = other; }

  // Appends the record as the outputs and the recorder are to have it.
  SOTTO_DETAIL_COLD void edit(buffer& out, std::string_view items) const {
    item_reader content(items);
    for (item part{}; content.next_is(item_role::origin) && content.read(part);) {
    }
    append_text(out, items.substr(0, items.size() - content.rest().size()));
    append_text(out, fields());
    append_redacted(out, content.rest());
  }

  void append_redacted(buffer& out, std::string_view items) const {
    secrets_.append_redacted(out, items);
  }

 private:
  bool is_active_ = false;
  std::string fields_;
  redactor secrets_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
