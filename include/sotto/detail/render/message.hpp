// Prints the parts of a record's content: its contexts, its message and its fields. The caller
// escapes the text.
//
// Items come in this order: contexts and scoped fields, the format's arguments, then operands and
// fields in any order.
#pragma once

#include <string_view>

#include "resolved_record.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Appends the contexts, outermost first, with ": " between them.
SOTTO_DETAIL_OUTLINE void append_contexts(buffer& out, std::string_view items) {
  item_reader reader(items);
  const std::size_t start = out.size();
  // Contexts come before the message's own items, so stop at the first of those.
  for (item next{}; !reader.next_is(item_role::argument) && !reader.next_is(item_role::operand) &&
                    reader.read(next);) {
    if (next.role != item_role::context || next.size == 0) continue;
    if (out.size() != start) append_text(out, ": ");
    append_argument(out, next);
  }
}

inline bool starts_with_scopes(std::string_view items) noexcept {
  const item_reader reader(items);
  return reader.next_is(item_role::context) || reader.next_is(item_role::key);
}

// Prints the value as a std::ostream in its default state would.
inline void append_operand(buffer& out, item value) {
  if (is_floating(value)) {
    append_double<item_role::operand>(out, bits_of(value));
  } else if (value.type == item_type::boolean) {
    out.append(*value.data != 0 ? '1' : '0');
  } else {
    append_argument(out, value);
  }
}

// Appends the formatted arguments and then the operands. Returns whether the record has fields.
SOTTO_DETAIL_OUTLINE bool append_message(buffer& out, const format_plan& format,
                                         std::string_view items) {
  item_reader reader(items);
  item next{};
  bool has_fields = false;
  while ((starts_with_scopes(reader.rest()) || reader.next_is(item_role::value)) &&
         reader.read(next)) {
    has_fields = has_fields || next.role == item_role::key;
  }
  format.apply(out, reader);
  while (!reader.rest().empty()) {
    if (append_next_if_common<item_role::operand>(out, reader)) continue;
    if (std::string_view key; reader.read(item_role::key, key)) {
      has_fields = true;
      if (!reader.next_is(item_role::value)) continue;
    }
    if (!reader.read(next)) break;
    if (next.role == item_role::operand) append_operand(out, next);
  }
  return has_fields;
}

// Drops one newline from the end of the message at `start`, since the line will get its own.
SOTTO_DETAIL_INLINE void drop_final_newline(buffer& out, std::size_t start) noexcept {
  if (out.size() > start && out.end()[-1] == '\n') out.truncate(out.size() - 1);
}

// Calls `visit(key, value)` for each field, in order and with any repeats.
template <class Visit>
void for_each_field(std::string_view items, Visit visit) {
  item_reader reader(items);
  for (item key{}, value{}; reader.read(key);) {
    if (key.role == item_role::key && reader.next_is(item_role::value) && reader.read(value)) {
      visit(key, value);
    }
  }
}

// Finds the last field of that name. `order.price` may also be a member of the field `order`.
inline bool find_field(std::string_view items, std::string_view name, item& found) {
  bool is_found = false;
  for_each_field(items, [&](const item& key, const item& value) {
    if (key.type != item_type::text) return;
    if (name == key.text()) {
      found = value;
      is_found = true;
    } else if (value.type == item_type::nested && name.size() > key.size && name[key.size] == '.' &&
               name.starts_with(key.text())) {
      is_found = find_field(value.nested().items(), name.substr(key.size + 1), found) || is_found;
    }
  });
  return is_found;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
