// Prints a record in the text format, whose prefix is glog's:
//
//   I20261225 16:09:14.123470 4711 conn.cc:57] accept: peer ok user=ann ms=12
//
// It is the default format, so it is straight code and not a list of steps: the time, the thread's
// id and the site are each one copy of a text that is ready.
#pragma once

#include <string_view>

#include "calendar.hpp"
#include "leading_fields.hpp"
#include "message.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Prints a field's key or value, in quotes if it needs them.
SOTTO_DETAIL_OUTLINE void append_field_part(buffer& out, const item& part) {
  const std::size_t start = out.size();
  append_argument(out, part);
  if (is_textual(part)) quote_field_from(out, start);
}

// Prints the fields as key=value. A blank goes before each, unless nothing has been appended since
// `start`.
SOTTO_DETAIL_OUTLINE void append_text_fields(buffer& out, std::size_t start,
                                             std::string_view items) {
  for_each_field(items, [&](const item& key, const item& value) {
    if (out.size() > start) out.append(' ');
    append_field_part(out, key);
    out.append('=');
    append_field_part(out, value);
  });
}

// `known` may be null, and only saves time.
SOTTO_DETAIL_OUTLINE void render_text(buffer& out, const resolved_record& record, calendar& local,
                                      leading_fields* known = nullptr) {
  char* at = store(out.reserve(64), level_letter(record.origin.severity));
  at = store(local.write_stamp(at, record.time), ' ');
  out.commit(record.thread.write_id(at));
  out.append_padded(record.origin.text_part());

  const std::size_t start = out.size();
  std::string_view items = record.items;
  if (SOTTO_DETAIL_UNLIKELY(starts_with_scopes(items))) {
    const auto print = [&out](std::string_view fields) { append_text_fields(out, 0, fields); };
    if (known && item_reader(items).next_is(item_role::key))
      items.remove_prefix(known->match(items, out, print));
    if (starts_with_scopes(items)) append_contexts(out, items);
    if (out.size() > start) out.append(": ");
  }
  const std::size_t message_start = out.size();
  const bool has_fields = append_message(out, record.origin.plan(), items);
  drop_final_newline(out, message_start);
  const bool has_message = out.size() > message_start;
  escape_from<escaping::message>(out, start);
  const std::size_t fields_start = has_message ? start : out.size();
  if (SOTTO_DETAIL_UNLIKELY(known && items.size() != record.items.size())) {
    std::string_view text = known->text();
    if (!has_message) text.remove_prefix(1);  // the blank
    out.append_padded(text);
  }
  if (has_fields) append_text_fields(out, fields_start, items);
  out.append('\n');
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
