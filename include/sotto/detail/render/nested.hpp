// Prints ranges, tuples and described objects as text. It is safe on any bytes, since a recording
// may be damaged.
#pragma once

#include <string_view>

#include "format_field.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Prints any item as fmt would for `{}`. `depth` counts the values that this one is inside.
inline void append_argument(buffer& out, item value, int depth = 0);

inline bool has_kind(const item& value, nested_kind kind) noexcept {
  return value.type == item_type::nested && value.nested().kind() == kind;
}

// Appends a text item that has the role and the text of `value`.
SOTTO_DETAIL_OUTLINE void append_as_text_item(buffer& items, item value, int depth = 0) {
  const std::size_t start = items.size();
  items.commit(encode(items.reserve(text_item_overhead), value.role, std::string_view("")));
  append_argument(items, value, depth);
  end_nested(items, start);  // a text's size is kept in the same way
}

// Applies a format that has not been parsed, in which a nested value counts as a string. Its text
// is cut once it is `growth_limit` longer than the format and the values together.
SOTTO_DETAIL_OUTLINE void append_formatted(buffer& out, std::string_view format, item* values,
                                           std::size_t count, int depth, std::size_t growth_limit) {
  static_assert(argument_limit <= 32);
  std::uint32_t marks = 0;
  buffer texts;
  for (std::size_t i = 0; i < count; ++i) {
    if (has_kind(values[i], nested_kind::mark)) marks |= std::uint32_t{1} << i;
    if (values[i].type == item_type::nested) append_as_text_item(texts, values[i], depth);
  }
  item_reader next_text(texts.view());
  std::size_t expected_end = out.size() + format.size();
  for (std::size_t i = 0; i < count; ++i) {
    if (values[i].type == item_type::nested) next_text.read(values[i]);
    expected_end += values[i].size;
  }

  format_parser parser(format);
  for (format_step step; parser.read(step);) {
    append_text(out, step.literal);
    if (step.index == format_step::no_argument) continue;
    if (step.index >= count) {
      append_text(out, missing_argument);
    } else if (step.spec.empty() || (marks >> step.index & 1) != 0) {
      append_scalar(out, values[step.index]);
    } else {
      append_with_spec(out, step, values[step.index], {values, count});
    }
    if (out.size() > expected_end && out.size() - expected_end > growth_limit) {
      out.truncate(expected_end + growth_limit);
      return append_text(out, cut_text);
    }
  }
}

// In a range or a tuple, fmt quotes and escapes strings and characters.
inline void append_element(buffer& out, item element, int depth) {
  if (element.type == item_type::text && is_plain_text(element.text())) {
    for (const std::string_view part : {{"\""}, element.text(), {"\""}}) append_text(out, part);
  } else if (element.type == item_type::text || element.type == item_type::character) {
    format_with_fmt(out, out.size(), "{:?}", element);
  } else {
    append_argument(out, element, depth);
  }
}

// Whether a member's text needs no quotes to show where it ends.
inline bool is_self_delimiting(const item& member) noexcept {
  if (member.type != item_type::nested) return !is_textual(member);
  item_reader inner(member.nested().items());
  if (std::string_view name; has_kind(member, nested_kind::object))
    return inner.read(item_role::origin, name) && !inner.next_is(item_role::origin);
  return member.nested().kind() < nested_kind::joined;
}

// Prints an object that has a format of its own. Its growth is limited, since a format that repeats
// a field would multiply the text at each depth.
SOTTO_DETAIL_OUTLINE void append_formatted_object(buffer& out, std::string_view format,
                                                  item_reader members, int depth) {
  item values[argument_limit];
  std::size_t count = 0;
  while (count < argument_limit && members.read(values[count])) {
    if (values[count].role == item_role::value) ++count;
  }
  append_formatted(out, format, values, count, depth, format_width_limit);
}

SOTTO_DETAIL_OUTLINE void append_nested(buffer& out, nested_value value, int depth) {
  const nested_kind kind = value.kind();
  if (kind > nested_kind::mark || depth >= nesting_limit + (kind == nested_kind::mark ? 1 : 0))
    return append_text(out, cut_text);
  item_reader inner(value.items());
  if (kind >= nested_kind::joined) {
    for (item part{}; inner.read(part);) append_argument(out, part, depth + 1);
    return;
  }

  std::string_view name;
  inner.read(item_role::origin, name);
  if (std::string_view format; inner.read(item_role::origin, format))
    return append_formatted_object(out, format, inner, depth + 1);
  const auto index = static_cast<std::size_t>(kind);
  const bool is_object = kind == nested_kind::object;
  append_text(out, name);
  out.append("[{{(({"[index]);
  const char* separator = "";
  for (item next{}; inner.read(next);) {
    append_text(out, separator);
    const std::size_t start = out.size();
    is_object ? append_argument(out, next, depth + 1) : append_element(out, next, depth + 1);
    if (is_object && !is_self_delimiting(next)) quote_field_from(out, start);
    separator = next.role != item_role::key ? ", " : is_object ? "=" : ": ";
  }
  out.append("]}}))}"[index]);
}

inline void append_argument(buffer& out, item value, int depth) {
  if (SOTTO_DETAIL_UNLIKELY(value.type == item_type::nested))
    return append_nested(out, value.nested(), depth);
  append_scalar(out, value);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
