// Telling fmt's own formatters from the user's.
//
// The language cannot say which specialisation of fmt::formatter was chosen. So these go by what a
// formatter offers in public: the specifications that it accepts, and its member functions.
#pragma once

#include <type_traits>
#include <utility>

#include "../port/port.hpp"

// An Eigen matrix has a begin() that returns void. Before fmt 11, <fmt/ranges.h> takes it for a
// range, and then fails to compile the very question whether it has a formatter.
#if FMT_VERSION < 110000
FMT_BEGIN_NAMESPACE
template <typename T, typename Char>
struct is_range;

template <typename T, typename Char>
requires std::is_void_v<decltype(std::declval<const T&>().begin())>
struct is_range<T, Char> : std::false_type {
};
FMT_END_NAMESPACE
#endif

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

template <class T>
concept has_any_formatter = std::is_default_constructible_v<fmt::formatter<T>>;

template <class T, char... Spec>
constexpr bool parses_whole() {
  const char text[]{Spec..., '}'};
  fmt::format_parse_context context(fmt::string_view(text, sizeof text));
  auto formatter = fmt::formatter<T>();
  return formatter.parse(context) == text + sizeof...(Spec);
}

// Whether the formatter of `T` takes this specification at compile time. One that refuses it
// throws, which is no constant expression and so gives false.
template <class T, char... Spec>
concept accepts_spec = has_any_formatter<T> && requires {
  requires std::bool_constant < parses_whole<T, Spec...>()
  > ::value;
};

// A user's formatter that derives from fmt::range_formatter has this function, and fmt's own do
// not.
template <class T>
concept extends_range_formatter = requires(fmt::formatter<T>& formatter) {
  formatter.underlying();
};

// fmt's formatter of ranges takes `n`, for no brackets, and refuses nonsense. It may pass its work
// to the elements' formatter, so where that cannot be tried at compile time, it cannot either.
template <class T, class Element>
concept has_fmt_range_formatter =
    has_any_formatter<T> && !extends_range_formatter<T> &&
    ((accepts_spec<T, 'n'> && !accepts_spec<T, '~'>) ||
     (!accepts_spec<T> && has_any_formatter<Element> && !accepts_spec<Element>));

template <class T>
concept has_fmt_tuple_formatter =
    !extends_range_formatter<T> && requires(fmt::formatter<T> & formatter, fmt::string_view text) {
  formatter.set_separator(text);
  formatter.set_brackets(text, text);
};

template <class T>
concept has_fmt_time_formatter = accepts_spec<T, '%', 'F'> && !accepts_spec<T, '%', '~'>;

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
