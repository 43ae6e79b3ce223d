// What the settings do to a record as it is made: add the process's fields, and hide secrets.
#pragma once

#include <string>
#include <string_view>

#include "../base/split.hpp"
#include "../render/distinct_fields.hpp"
#include "../render/redactor.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// So that a crash report has room for them.
inline constexpr std::size_t process_fields_limit = 4096;

// Edits records as the settings `fields` and `redact` say. It has no lock, since each thread has
// its own copy.
class record_editor {
 public:
  bool is_active() const noexcept { return is_active_; }
  std::string_view fields() const noexcept { return fields_; }  // as items, already redacted
  const redactor& secrets() const noexcept { return secrets_; }

  // It takes the plain forms of settings/lists.hpp: a key=value on each line, and keys between
  // commas. Of the fields that share a key, the last counts.
  SOTTO_DETAIL_COLD void assign(std::string_view fields, std::string_view secrets) {
    secrets_ = redactor(secrets);
    buffer items;
    while (!fields.empty()) {
      std::string_view field = take_until(fields, '\n');
      append_item(items, item_role::key, take_until(field, '='));
      append_item(items, item_role::value, field);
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
  SOTTO_DETAIL_OUTLINE void edit(buffer& out, std::string_view items) const {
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
