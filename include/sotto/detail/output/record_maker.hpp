// A record in the form that the program's own code is given.
#pragma once

#include <chrono>
#include <string_view>
#include <type_traits>

#include "../../record.hpp"
#include "../base/array.hpp"
#include "../render/encoder.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// With no context, fields or text.
inline record bare_record(const resolved_record& source, std::string_view message) noexcept {
  const prepared_site& origin = source.origin;
  return {.level = origin.severity,
          .time = decltype(record::time)(std::chrono::nanoseconds(source.time)),
          .file = origin.file,
          .line = origin.line,
          .function = origin.function,
          .channel = origin.channel,
          .thread = source.thread.id,
          .thread_name = source.thread.name(),
          .message = message};
}

// Makes whole records, and owns the text that they refer to. One thread at a time may use it.
class record_maker {
 public:
  explicit record_maker(std::string_view format) : format_(format) {}

  // Valid until the next call, and while `source` is.
  SOTTO_DETAIL_OUTLINE record make(const resolved_record& source) {
    text_.clear();
    append_contexts(text_, source.items);
    const std::size_t message_start = text_.size();
    append_message(text_, source.origin.plan(), source.items);
    drop_final_newline(text_, message_start);
    const std::size_t line_start = text_.size();
    format_.render(text_, source);
    collect_fields(source.items);

    record made =
        bare_record(source, text_.view(message_start).substr(0, line_start - message_start));
    made.context = text_.view().substr(0, message_start);
    made.fields = {fields_.begin(), fields_.size()};
    made.text = text_.view(line_start);
    return made;
  }

 private:
  // A nested value is given as its text.
  void collect_fields(std::string_view items) {
    nested_texts_.clear();
    for_each_field(items, [this](const item&, const item& value) {
      if (value.type == item_type::nested) append_as_text_item(nested_texts_, value);
    });
    item_reader texts(nested_texts_.view());
    fields_.truncate(0);
    for_each_field(items, [&](const item& key, item value) {
      if (value.type == item_type::nested) texts.read(value);
      fields_.push_back({key.text(), value_of(value)});
    });
  }

  static decltype(field::value) value_of(const item& value) {
    return value.visit([&value]<class T>([[maybe_unused]] T plain) -> decltype(field::value) {
      if constexpr (std::is_same_v<T, char> || std::is_same_v<T, nested_value>) {
        return value.text();
      } else if constexpr (std::is_same_v<T, address>) {
        return plain.bits;
      } else if constexpr (std::is_same_v<T, float>) {
        return to_double(value);
      } else {
        return plain;
      }
    });
  }

  encoder format_;
  buffer text_;
  buffer nested_texts_;
  array<field> fields_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
