// Parses a site's format once, and applies it to the arguments of each record.
#pragma once

#include <string_view>

#include "../base/array.hpp"
#include "nested.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// It does not change after assign(), so any number of threads may apply it with no lock.
class format_plan {
 public:
  // The plan points into `format`, after which buffer::padding more bytes must be readable.
  SOTTO_DETAIL_COLD void assign(std::string_view format) {
    format_ = format;
    steps_.truncate(0);
    in_order_ = true;
    std::size_t fields = 0;
    format_parser parser(format);
    for (format_step step; parser.read(step); steps_.push_back(step)) {
      if (step.index == format_step::no_argument) continue;
      in_order_ &= step.index == fields++ && step.spec.find('{') == std::string_view::npos;
    }
  }

  // Appends the formatted text, and removes its arguments from the front of `items`.
  SOTTO_DETAIL_INLINE void apply(buffer& out, item_reader& items) const {
    if (SOTTO_DETAIL_UNLIKELY(!in_order_)) {
      items = item_reader(apply_in_any_order(out, items));
      return;
    }
    for (const format_step& step : steps_) {
      out.append_padded(step.literal);
      if (step.index == format_step::no_argument) continue;
      if (SOTTO_DETAIL_LIKELY(step.spec.empty() &&
                              append_next_if_common<item_role::argument>(out, items)))
        continue;
      items = item_reader(append_next(out, step, items));
    }
  }

 private:
  // These two functions return the items that come after the arguments that they took.
  SOTTO_DETAIL_OUTLINE static std::string_view append_next(buffer& out, const format_step& step,
                                                           item_reader items) {
    if (item value{}; !items.next_is(item_role::argument) || !items.read(value)) {
      append_text(out, missing_argument);
    } else if (step.spec.empty() || has_kind(value, nested_kind::mark)) {
      append_argument(out, value);
    } else if (value.type == item_type::nested) {
      buffer text;
      append_as_text_item(text, value);
      item_reader(text.view()).read(value);
      append_with_spec(out, step, value);
    } else {
      append_with_spec(out, step, value);
    }
    return items.rest();
  }

  SOTTO_DETAIL_OUTLINE std::string_view apply_in_any_order(buffer& out, item_reader items) const {
    item arguments[argument_limit];
    std::size_t count = 0;
    while (count < argument_limit && items.next_is(item_role::argument) &&
           items.read(arguments[count]))
      ++count;
    append_formatted(out, format_, arguments, count, 0, SIZE_MAX);
    return items.rest();
  }

  array<format_step> steps_;
  std::string_view format_;
  bool in_order_ = true;  // each field takes the next argument, and no other
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
