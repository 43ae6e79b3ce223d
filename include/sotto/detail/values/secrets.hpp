// Redaction of values that become text on the calling thread. The back end hides secrets in typed
// items, and cannot find one in a text, so these ask it before the text is made.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "../port/draft_pool.hpp"
#include "value_writer.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Whether sotto can look for keys in a format's argument. It cannot if the user's formatter prints
// the argument.
template <class T>
concept keyed_argument = holds_keys<T>() && shape_of<T, printed_by::fmt>()
>= shape::description;

template <class T>
concept redactable_argument = named_argument<T> || keyed_argument<T>;

// Adds one item. If the user's code fails, the item is a mark that says why, so that fmt is not
// asked to print a value that has not been looked at.
template <class T>
void add_for_inspection(draft& record, item_role role, const T& value) {
  const std::size_t start = record.items().size();
  run_user_code([&] { basic_value_writer<printed_by::fmt>(record).add(role, value); },
                [&](const char* what) {
                  record.truncate(start);
                  const std::size_t mark = record.begin_nested(role, nested_kind::mark);
                  record.begin_text(item_role::value);
                  add_failure_note(record, what);
                  record.end_nested(mark);
                });
}

// Adds a key and a value, as rewrite_format() takes them.
template <class T>
void add_format_argument(draft& record, std::string_view name, [[maybe_unused]] const T& value) {
  if constexpr (named_argument<T>) {
    add_format_argument(record, encodable(hold(value.name)), value.value);
  } else {
    record.add(item_role::key, name);
    if constexpr (keyed_argument<T>) {
      add_for_inspection(record, item_role::value, value);
    } else {
      record.add(item_role::value, false);  // Only its name can make it a secret.
    }
  }
}

// Returns the format that fmt must be given in place of `format`, with the same arguments, so that
// it prints no secret. Returns nothing if `format` is safe as it is.
template <class... Args>
SOTTO_DETAIL_INLINE std::optional<std::string> redacted_format(
    [[maybe_unused]] std::string_view format, [[maybe_unused]] const Args&... args) {
  if constexpr ((redactable_argument<Args> || ...)) {
    if (has_keys_to_redact(this_producer())) {
      const draft_holder scratch{take_blank_draft()};
      (add_format_argument(*scratch.record, "", args), ...);
      return rewrite_format(format, scratch.record->items());
    }
  }
  return std::nullopt;
}

// Whether the settings hide the value of this key, which may be of any type.
template <class T>
bool is_secret_key(const T& key) {
  if (!has_keys_to_redact(this_producer())) return false;
  const draft_holder scratch{take_blank_draft()};
  add_for_inspection(*scratch.record, item_role::key, key);
  return is_secret_item(this_producer(), scratch.record->items());
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
