// Finds a type's sotto_describe, and works out at compile time what kind of value that leads to.
// <sotto/describe.hpp> has the contract.
#pragma once

#include <string_view>
#include <type_traits>

#include "deferred.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

namespace describe_probe {

// This fallback also needs a conversion. So a sotto_describe that could take the value only by
// converting it to another class is ambiguous with it, and does not count.
struct anything {
  template <class T>
  anything(const T&);  // NOLINT(google-explicit-constructor)
};
struct none {};
none sotto_describe(anything);

template <class T>
concept finds_one = requires(T& value) {
  requires !std::is_same_v<decltype(sotto_describe(value)), none>;
};

template <class T>
SOTTO_DETAIL_INLINE decltype(auto) describe(const T& value) {
  if constexpr (!finds_one<const T>) {
    static_assert(finds_one<const T>, "sotto_describe must take its argument by const reference");
    return 0;
  } else if constexpr (std::is_void_v<decltype(sotto_describe(value))>) {
    static_assert(!finds_one<const T>,
                  "sotto_describe must return a value, as sotto::object(name)");
    return 0;
  } else {
    return sotto_describe(value);
  }
}

}  // namespace describe_probe

using describe_probe::describe;

// Whether `T` is a sotto::object.
template <class T>
concept object_value = requires {
  typename T::sotto_members;
};

template <class T>
concept described = !deferrable<T> && (object_value<T> || describe_probe::finds_one<const T> ||
                                       describe_probe::finds_one<T>);

template <class T>
using description = decltype(detail::describe(std::declval<const T&>()));

// Descriptions may form a cycle, so code that follows them at compile time gives up at this depth.
inline constexpr int description_lookahead = 6;

// A format is checked against the number that `T` is described as, or else against a string.
template <class T, int Depth = 0>
consteval auto stand_in_for() {
  if constexpr (deferrable<T> && !text_like<T>) {
    return std::remove_cv_t<T>();
  } else if constexpr (described<T> && !object_value<T> && Depth < description_lookahead) {
    return stand_in_for<std::remove_cvref_t<description<T>>, Depth + 1>();
  } else {
    return std::string_view();
  }
}

template <class T>
struct format_argument {
  using type = T;
};
template <described T>
struct format_argument<T> {
  using type = decltype(stand_in_for<T>());
};

// Whether `Kept`, a value or a reference, is flat: it comes down to a fixed list of numbers and
// strings, and the strings outlive the description. A flat value is encoded straight into a ring.
template <class Kept, int Depth = 0, class T = std::remove_cvref_t<Kept>>
consteval bool is_flat() {
  constexpr bool may_own =
      std::is_class_v<Kept> && !object_value<T> && !one_of<T, std::string_view>;
  if constexpr (may_own || Depth == description_lookahead) {
    return false;
  } else if constexpr (object_value<T>) {
    return T::sotto_members::template are_flat<Depth + 1>();
  } else if constexpr (described<T>) {
    // A member's text may lie in a buffer that the next description uses again.
    constexpr bool is_at_risk =
        Depth > 0 && !std::is_enum_v<T> && text_like<std::remove_cvref_t<description<T>>>;
    return !is_at_risk && is_flat<description<T>, Depth + 1>();
  } else {
    return deferrable<T>;
  }
}

// Turns a flat value into one that encoded_size() and encode() take.
template <class T>
SOTTO_DETAIL_INLINE auto flatten(const T& value) {
  if constexpr (object_value<T>) {
    return value.parts().flat();
  } else if constexpr (described<T>) {
    return detail::flatten(detail::describe(value));
  } else {
    return encodable(hold(value));
  }
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
