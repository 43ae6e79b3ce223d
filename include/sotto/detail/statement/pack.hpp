// Holds a few values of any types, such as a format's arguments. It stands in for std::tuple, since
// it takes a small part of the compile time, and each list of argument types needs one.
#pragma once

#include <cstddef>
#include <utility>

#include "../base/compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

template <std::size_t Index, class T>
struct packed {
  // Clang's analyser would take the member of an aggregate base for uninitialised.
  template <class Source>
  SOTTO_DETAIL_INLINE packed(std::in_place_t, Source&& source)
      : value(static_cast<Source&&>(source)) {}

  T value;
};

template <class Indices, class... Types>
class indexed_pack;

// Holds one value of each type, which apply() passes to a function in order. It has no lock.
template <std::size_t... Index, class... Types>
class indexed_pack<std::index_sequence<Index...>, Types...> : packed<Index, Types>... {
 public:
  template <class... Sources>
  SOTTO_DETAIL_INLINE explicit indexed_pack(Sources&&... sources)
      : packed<Index, Types>(std::in_place, static_cast<Sources&&>(sources))... {}

  template <class Function>
  SOTTO_DETAIL_INLINE decltype(auto) apply(Function&& function) const {
    return function(packed<Index, Types>::value...);
  }
};

template <class... Types>
using pack = indexed_pack<std::index_sequence_for<Types...>, Types...>;

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
