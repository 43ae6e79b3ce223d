// Uses a type's std::formatter without including <format>, which is slow to compile.
//
// A source file that has such a formatter has included that header, so argument-dependent lookup
// finds its functions. In any other file, and with a library that has none, no type has one.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "../base/compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail::std_format {

// These hide fmt's functions, which a using-directive of the user's could bring into sight.
void make_format_args();
void vformat();

// A type of namespace std that is looked up only once `T` is known.
template <class T>
using from_std = std::conditional_t<sizeof(T*) != 0, const std::string_view, void>;

// The first argument of the type that make_format_args returns is std::format_context.
template <template <class, class...> class Store, class Context, class... Rest>
Context* context_of(const Store<Context, Rest...>&);

template <class T>
using context = std::remove_pointer_t<decltype(std_format::context_of(
    make_format_args(std::declval<from_std<T>&>())))>;

template <class T, class Formatted = T>
using formatter = typename context<T>::template formatter_type<Formatted>;

template <class T>
concept has_formatter = std::is_default_constructible_v<formatter<T>>;

// From C++23 on, the library itself formats ranges and tuples. Its formatters of sequences and of
// tuples have this member, and those of maps and sets have none to tell them by.
template <class T>
concept has_generic_formatter = requires(formatter<T>& found) {
  found.set_separator("");
}
|| requires {
  typename T::key_type;
  requires std::is_default_constructible_v<formatter<T, std::pair<int, int>>>;
};

template <class T>
std::string text_of(const T& value) {
  from_std<T> format = "{}";
  return vformat(format, make_format_args(value, format));
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail::std_format
