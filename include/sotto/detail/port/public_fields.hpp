// Copying the fields of the public structs into the rows of the table of settings.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>

#include "setting_table.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A number that is too large for its row comes out negative, and the row's rule refuses it.
template <class Value, class Field>
void copy_field(setting<Value>& row, const Field& field) {
  row.set(static_cast<Value>(field));
}

template <class Count, class Period>
void copy_field(setting<milliseconds_count>& row,
                const std::chrono::duration<Count, Period>& field) {
  constexpr std::int64_t unit_ms = 1000 * Period::num / Period::den;
  std::int64_t product = 0;
  row.set(__builtin_mul_overflow(field.count(), unit_ms, &product) ? INT64_MAX : product);
}

inline void copy_field(setting<rotation_callback>& row,
                       const std::function<void(const std::string&)>& field) {
  row.set(make_callback<std::string>(field));
}

template <class Handler>
void copy_field(setting<fatal_policy>& row, const std::variant<fatal_action, Handler>& field) {
  const fatal_action* const action = std::get_if<fatal_action>(&field);
  const Handler* const handler = std::get_if<Handler>(&field);
  row.set({action && *action == fatal_action::throw_error,
           handler ? make_callback<fatal_error>(*handler) : nullptr});
}

// A field that is not set leaves its row unset.
template <class Value, class Field>
void copy_field(setting<Value>& row, const std::optional<Field>& field) {
  if (field) copy_field(row, *field);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
