// Decides at compile time how a value of any type is logged: its shape.
//
// The standard's types are recognised by their members, so that their headers need not be included.
// The shape must not depend on which of fmt's headers a source file has. If it did, the linker
// would pick one file's answer for all.
#pragma once

#include <cstddef>
#include <exception>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "conversions.hpp"
#include "described.hpp"
#include "formatters.hpp"
#include "print.hpp"
#include "std_format.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

namespace lookup {

using std::begin;
using std::end;

template <class T>
concept iterable = requires(T& range) {
  begin(range) != end(range);
  *begin(range);
};

template <class T>
SOTTO_DETAIL_INLINE auto first_element(T& range) -> std::remove_cvref_t<decltype(*begin(range))>;

// Whether `T` is, derives from or is made of a type of namespace std. Only argument-dependent
// lookup can find as_const here.
template <class T>
concept from_std = requires(T& value) {
  as_const(value);
};

}  // namespace lookup

template <class T>
concept range_like = lookup::iterable<const T> || lookup::iterable<T>;

template <range_like T>
using element_of = decltype(lookup::first_element(
    std::declval<std::conditional_t<lookup::iterable<const T>, const T, T>&>()));

template <class T>
concept has_key_type = requires {
  typename T::key_type;
};

template <class T>
concept map_like = has_key_type<T> && requires(const element_of<T>& element) {
  typename T::mapped_type;
  element.first;
  element.second;
};

template <class T>
concept tuple_like = requires {
  std::tuple_size<T>::value;
};

template <class T>
concept optional_like = !requires {
  typename T::error_type;
}
&&requires(const T& value) {
  typename T::value_type;
  value.has_value();
  *value;
};

template <class T>
concept variant_like = requires(const T& value) {
  value.valueless_by_exception();
};

template <class T>
concept monostate_like = std::is_empty_v<T> && lookup::from_std<T> && requires(const T& value) {
  std::hash<T>()(value);
};

template <class T>
concept reference_like = requires(const T& value) {
  requires std::is_same_v<decltype(value.get()), typename T::type&>;
};

// Whether `T` is std::reference_wrapper itself, and not a class that derives from it.
template <class T>
concept std_reference = lookup::from_std<T> && reference_like<T> &&
    std::is_same_v<decltype(&T::get), typename T::type& (T::*)() const noexcept>;

// Some versions of fmt can format this, which would make a text of a number.
template <class T>
concept reference_to_scalar = std_reference<T> && std::is_scalar_v<typename T::type>;

template <class T>
concept smart_pointer = requires(const T& value) {
  typename T::element_type;
  requires std::is_pointer_v<decltype(value.get())>;
};

template <class T>
concept duration_like = lookup::from_std<T> && requires(const T& value) {
  T::period::den;
  requires std::is_arithmetic_v<decltype(value.count())>;
};

template <class T>
concept system_time_like = lookup::from_std<T> && requires(const T& value) {
  T::clock::from_time_t(0);
  requires duration_like<decltype(value.time_since_epoch())>;
};

template <class T>
concept file_path = requires(const T& value) {
  value.parent_path();
  value.native().c_str();
};

// Whether `T` is an array of wide or UTF-8 characters, or a pointer to them.
template <class T>
concept wide_c_string =
    wide_character<std::remove_pointer_t<std::decay_t<T>>> && !wide_character<T>;

template <class T>
concept wide_string = wide_character<typename T::traits_type::char_type> &&
    requires(const T& text) {
  text.data() + text.size();
};

template <class T>
concept plain_enum = std::is_enum_v<T> && std::is_convertible_v<T, int>;

template <class T>
concept atomic_number = lookup::from_std<T> && requires(const T& value) {
  T::is_always_lock_free;
  requires signed_number<decltype(value.load())> || unsigned_number<decltype(value.load())> ||
      one_of<decltype(value.load()), float, double>;
};

// Whether `T` is an enum that gives fmt an integer to print.
template <class T>
concept enum_with_format_as = std::is_enum_v<T> && requires(T value) {
  requires signed_number<decltype(format_as(value))> || unsigned_number<decltype(format_as(value))>;
};

// Whether `T` is a number that is too wide for an item, and so is stored as its digits.
template <class T>
concept wide_number = !deferrable<T> && fmt::is_formattable<T&>::value &&
                      (std::is_floating_point_v<T>
#ifdef __SIZEOF_INT128__
                       || one_of<T, __int128_t, __uint128_t>
#endif
                      );

// Whether `T` is the result of fmt::join, which argument-dependent lookup finds through the
// separator.
template <class T>
concept joined_range = requires(const T& view) {
  requires std::is_same_v<decltype(join(view.begin, view.end, view.sep)), T>;
};

// Whether `T` is a pair or a tuple whose first element may name its second.
template <class T>
concept named_pair = tuple_like<T> &&(std::tuple_size<T>::value >= 2) &&
                     !std::is_arithmetic_v<std::remove_cvref_t<std::tuple_element_t<0, T>>>;

template <class T>
struct arguments_of {
  template <int Depth>
  static constexpr bool hold_keys = false;
};

// Whether a described type, a map or a named pair may be in `T`, so that redaction may have
// something to hide. A type that nests too deeply to tell counts as holding one.
template <class T, int Depth = 0>
consteval bool holds_keys() {
  if constexpr (deferrable<T> || file_path<T>) {
    return described<T>;
  } else if constexpr (Depth == description_lookahead || described<T>) {
    return true;
  } else if constexpr (joined_range<T>) {
    return holds_keys<std::remove_cvref_t<decltype(*std::declval<T&>().begin)>, Depth + 1>();
  } else if constexpr (range_like<T>) {
    return map_like<T> || holds_keys<element_of<T>, Depth + 1>();
  } else if constexpr (optional_like<T> || variant_like<T> || tuple_like<T> || reference_like<T>) {
    return named_pair<T> || arguments_of<T>::template hold_keys<Depth + 1>;
  } else {
    return false;
  }
}

template <template <class...> class Holder, class... Held>
struct arguments_of<Holder<Held...>> {
  template <int Depth>
  static constexpr bool hold_keys = (holds_keys<std::remove_cvref_t<Held>, Depth>() || ...);
};

// Whether `T` is a wrapper that <fmt/std.h> has a formatter for, and not a class that derives from
// one.
template <class T>
concept wrapper_of_fmt = lookup::from_std<T> &&
    ((FMT_VERSION >= 100000 && std::is_same_v<T, std::optional<typename T::value_type>>) ||
     (FMT_VERSION >= 110000 && std_reference<T>) ||
     (variant_like<T> && std::is_same_v<decltype(&T::index), std::size_t (T::*)() const noexcept>));

// Whether `T` has one of fmt's own formatters, which the built-in text is to replace. That of a
// wrapper is replaced only where its text could show a secret.
template <class T>
consteval bool has_generic_formatter() {
  if constexpr (!std::is_convertible_v<const T&, std::string_view>) {
    if constexpr (range_like<T>) {
      return has_fmt_range_formatter<T, element_of<T>>;
    } else if constexpr (tuple_like<T>) {
      return has_fmt_tuple_formatter<T>;
    } else if constexpr (system_time_like<T>) {
      return has_fmt_time_formatter<T>;  // fmt 9 would print local time.
    } else if constexpr (wrapper_of_fmt<T> || joined_range<T>) {
      return holds_keys<T>();
    }
  }
  return false;
}

template <class T>
concept generically_formatted = fmt::is_formattable<T&>::value && has_generic_formatter<T>();

// A plain enum converts to an integer, which fmt 9 and `<<` would print in place of its name.
template <class T>
concept has_formatter = !text_by_conversion<T> && fmt::is_formattable<T&>::value &&
                        !generically_formatted<T> && (!plain_enum<T> || has_any_formatter<T>);

template <class T>
concept has_std_formatter = std_format::has_formatter<T> && !std_format::has_generic_formatter<T>;

// A conversion gives way to a formatter and to the type's own operator<<, since it may not suit
// every value: that of a JSON document throws. The operator of a string class prints the same text.
template <class T>
concept prints_by_conversion = text_by_conversion<T> &&(requires {
  typename T::traits_type;
} || (!has_std_formatter<T> && (!streamable<const T&> || inserter_probe::finds_none<const T&>)));

// Whether `T` may hold secrets, and has `<<` only by becoming another class, as a map of JSON
// documents becomes one document. Redaction could not look into that text.
template <class T>
concept borrows_inserter = lookup::from_std<T> && streamable<T&> && conversion_probe::ties<T> &&
    holds_keys<T>();

template <class T>
concept has_inserter = (streamable<const T&> || streamable<T&>)&&!borrows_inserter<T> &&
                       (!plain_enum<T> || !inserter_probe::finds_none<const T&>);

// Who would print the value, were it not for redaction. fmt passes over a user's operator<< for a
// container, so the text that stands in for fmt's does too.
enum class printed_by { sotto, fmt };

template <class T, printed_by Printer>
concept uses_inserter =
    has_inserter<T> && !(Printer == printed_by::fmt && generically_formatted<T>);

// The shapes from `description` on may hold other values.
enum class shape {
  unprintable,
  plain,
  null,
  address,
  number,  // an enum or a wide character
  wide_number,
  atomic,
  wide_text,
  formatted,
  std_formatted,
  converted,  // to a string
  streamed,
  duration,
  system_time,
  nothing,  // std::nullopt
  monostate,
  description,
  object,
  path,
  smart_pointer,
  exception,
  reference,
  optional,
  variant,
  range,
  tuple,
  joined,
};

// The order is sotto_describe, the user's formatter for fmt, that for the standard library, the
// user's operator<<, then the built-in text.
// fmt's own formatters for durations, optional and variant print the same as the built-in text.
template <class T, printed_by Printer = printed_by::sotto>
consteval shape shape_of() {
  // clang-format off
  // NOLINTBEGIN(bugprone-branch-clone): the order matters
  if constexpr (deferrable<T>) return shape::plain;
  else if constexpr (object_value<T>) return shape::object;
  else if constexpr (described<T>) return shape::description;
  else if constexpr (std::is_null_pointer_v<T>) return shape::null;
  else if constexpr (wide_c_string<T>) return shape::wide_text;
  else if constexpr (std::is_pointer_v<T> || std::is_function_v<T>) return shape::address;
  else if constexpr (std::is_array_v<T>) return range_like<T> ? shape::range : shape::address;
  else if constexpr (wide_character<T> || one_of<T, std::byte> || enum_with_format_as<T>) return shape::number;
  else if constexpr (wide_number<T>) return shape::wide_number;
  else if constexpr (atomic_number<T>) return shape::atomic;
  else if constexpr (file_path<T>) return shape::path;
  else if constexpr (reference_to_scalar<T>) return shape::reference;
  else if constexpr (has_formatter<T>) return shape::formatted;
  else if constexpr (prints_by_conversion<T>) return shape::converted;
  else if constexpr (joined_range<T>) return shape::joined;
  else if constexpr (smart_pointer<T>) return shape::smart_pointer;
  else if constexpr (duration_like<T>) return shape::duration;  // std's own << varies
  else if constexpr (system_time_like<T>) return shape::system_time;
  else if constexpr (reference_like<T> && lookup::from_std<T>) return shape::reference;  // it converts
  else if constexpr (has_std_formatter<T> && !(Printer == printed_by::fmt && generically_formatted<T>)) return shape::std_formatted;
  else if constexpr (uses_inserter<T, Printer>) return shape::streamed;
  else if constexpr (std::is_enum_v<T>) return shape::number;
  else if constexpr (wide_string<T>) return shape::wide_text;
  else if constexpr (std::is_convertible_v<const T*, const std::exception*>) return shape::exception;
  else if constexpr (one_of<T, std::nullopt_t>) return shape::nothing;
  else if constexpr (optional_like<T>) return shape::optional;
  else if constexpr (variant_like<T>) return shape::variant;
  else if constexpr (range_like<T>) return shape::range;
  else if constexpr (tuple_like<T>) return shape::tuple;
  else if constexpr (reference_like<T>) return shape::reference;
  else if constexpr (monostate_like<T>) return shape::monostate;
  else if constexpr (converts_to<T, std::string>) return shape::converted;
  else return shape::unprintable;
  // NOLINTEND(bugprone-branch-clone)
  // clang-format on
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
