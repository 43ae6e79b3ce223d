// Adds a value of any type to a draft: as a field, as an operand, or as an argument of a format.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "../port/draft_pool.hpp"
#include "secrets.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Runs `write`, which adds one item with the help of the user's code. If that fails, a text that
// says why takes the item's place.
template <class Write>
void add_or_explain(draft& record, item_role role, const Write& write) {
  struct attempt {
    draft& record;
    item_role role;
    std::size_t start;
    bool finished = false;
    ~attempt() {
      if (finished) return;
      record.truncate(start);
      record.begin_text(role);
    }
  };
  const auto run = [&, start = record.items().size()] {
    attempt current{record, role, start};
    record.truncate(start);
    write();
    current.finished = true;
  };
  record.begin_text(role);
  run_printer(record, &run, [](draft&, const void* it) { (*static_cast<decltype(&run)>(it))(); });
  record.end_text();
}

// Whether value_writer calls the user's code for a `T` other than through run_printer().
template <class T, shape Shape = shape_of<T>()>
inline constexpr bool may_throw_while_written =
    Shape >= shape::description || Shape == shape::std_formatted || Shape == shape::converted ||
    (Shape == shape::wide_text && std::is_class_v<T>) || enum_with_format_as<T>;

template <class T>
void add_value(draft& record, item_role role, const T& value) {
  if constexpr (!may_throw_while_written<T>) {
    value_writer(record).add(role, value);
  } else {
    add_or_explain(record, role, [&] { value_writer(record).add(role, value); });
  }
}

// Removes the last item, which begins at `start`, and returns its text.
inline std::string take_text(draft& record, std::size_t start) {
  std::string text = text_of_item(record.items().substr(start));
  record.truncate(start);
  return text;
}

// Adds an operand of a check or an argument of a traced call. It differs from add_value() in two
// ways. A pointer or an array gives its address and is never read, unless it is an array of
// characters. A path has quotes, as it does after `<<`.
template <class T>
void add_unfollowed(draft& record, item_role role, const T& value) {
  constexpr bool is_text = char_array<T> || (std::is_array_v<T> && wide_c_string<T>);
  if constexpr ((std::is_pointer_v<T> || std::is_array_v<T>)&&!is_text && !described<T>) {
    const std::decay_t<const T> pointer = value;
    record.add(role, address{reinterpret_cast<std::uintptr_t>(pointer)});
  } else if constexpr (shape_of<T>() == shape::path && streamable<const T&>) {
    record.begin_text(role);
    add_streamed(record, value);
    record.end_text();
    record.streaming = false;
  } else {
    add_value(record, role, value);
  }
}

template <class Held>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE void add_held_field(draft& record, std::string_view key,
                                                            Held value) noexcept {
  record.add(item_role::key, key);
  record.add(item_role::value, encodable(value));
}

template <class T>
SOTTO_DETAIL_OUTLINE void add_other_field(draft& record, std::string_view key, const T& value) {
  record.add(item_role::key, key);
  if constexpr (std::is_array_v<T>) {
    add_unfollowed(record, item_role::value, value);
  } else {
    add_value(record, item_role::value, value);
  }
}

template <class T>
SOTTO_DETAIL_INLINE void add_field(draft& record, std::string_view key, const T& value) {
  if constexpr (deferrable<T>) {
    add_held_field(record, key, hold(value));
  } else {
    add_other_field(record, key, value);
  }
}

// Adds a described `<<` operand. After a manipulator, its text goes through the stream as a string.
template <class T>
SOTTO_DETAIL_OUTLINE void add_described_operand(draft& record, const T& value) {
  if (!record.streaming) return add_value(record, item_role::operand, value);
  const draft_holder scratch{take_blank_draft()};  // so that its members see no manipulator
  add_value(*scratch.record, item_role::operand, value);
  add_streamed(record, text_of_item(scratch.record->items()));
}

// Whether a format's argument has no formatter for fmt, and so becomes the text that it would have
// as a field.
template <class T>
concept text_argument = (std::is_class_v<T> || std::is_enum_v<T>)&&!deferrable<T> &&
                        !named_argument<T> &&
                        (text_by_conversion<T> || !fmt::is_formattable<T&>::value) &&
                        (shape_of<T>() == shape::std_formatted ||
                         shape_of<T>() == shape::converted || shape_of<T>() == shape::streamed ||
                         borrows_inserter<T>);

template <text_argument T>
struct format_argument<T> {
  using type = std::string_view;
};

template <class T>
concept replaced_argument = described<T> || text_argument<T>;

template <class T>
using named_value = std::remove_cvref_t<decltype(T::value)>;

// Whether `T` is the result of fmt::arg for such a value.
template <class T>
concept replaced_named_argument = named_argument<T> && replaced_argument<named_value<T>>;

template <replaced_named_argument T>
struct format_argument<T> {
  using type =
      decltype(fmt::arg("", std::declval<typename format_argument<named_value<T>>::type>()));
};

// Returns what fmt is given for an argument. A described one becomes its number, or else its text.
template <class T>
SOTTO_DETAIL_INLINE const T& formattable(draft&, const T& value) noexcept
    requires(!replaced_argument<T> && !replaced_named_argument<T>) {
  return value;
}

template <text_argument T>
auto formattable([[maybe_unused]] draft& record, const T& value) {
  if constexpr (shape_of<T>() == shape::converted && requires { typename T::traits_type; }) {
    return detail::converted_text(value);  // A string class needs no copy.
  } else {
    const std::size_t start = record.items().size();
    add_value(record, item_role::value, value);
    return take_text(record, start);
  }
}

template <described T, class StandIn = typename format_argument<T>::type>
auto formattable(draft& record, const T& value) {
  if constexpr (std::is_same_v<StandIn, std::string_view>) {
    const std::size_t start = record.items().size();
    value_writer(record).add(item_role::value, value);
    return take_text(record, start);
  } else {
    const StandIn number = formattable(record, detail::describe(value));
    return number;
  }
}

// The result refers to `stand_in`, which lasts to the end of the caller's expression.
template <replaced_named_argument T,
          class StandIn = decltype(formattable(std::declval<draft&>(), std::declval<T>().value))>
auto formattable(draft& record, const T& argument, StandIn&& stand_in = {}) {
  stand_in = formattable(record, argument.value);
  return fmt::arg(argument.name, stand_in);
}

// Does what add_formatted_now() does, but hides the secrets among the arguments.
template <class... Args>
SOTTO_DETAIL_INLINE void add_formatted_safely(draft& record, item_role role,
                                              std::string_view format, const Args&... args) {
  if constexpr ((redactable_argument<Args> || ...)) {
    const std::optional<std::string> safe = redacted_format(format, args...);
    add_formatted_now(record, role, safe ? *safe : format, args...);
  } else {
    add_formatted_now(record, role, format, args...);
  }
}

// Applies a format on the calling thread, and adds its text as one item.
template <class... Args>
SOTTO_DETAIL_INLINE void add_formatted_values(draft& record, item_role role,
                                              std::string_view format, const Args&... args) {
  if constexpr (((replaced_argument<Args> || replaced_named_argument<Args>) || ...)) {
    add_or_explain(record, role, [&] {
      add_formatted_safely(record, role, format, detail::formattable(record, args)...);
    });
  } else {
    add_formatted_safely(record, role, format, args...);
  }
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
