// Sorts what the back end seldom has to sort.
#pragma once

#include <cstdlib>

#include "array.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// This calls the C library's sort, which is compiled already. With g++ 12, std::sort in its four
// uses would add 8 kB of code and about 0.3 s to every header-only source file.
template <auto Less, class T>
SOTTO_DETAIL_COLD void sort_by(array<T>& values) {
  const auto compare = [](const void* first, const void* second) {
    const T& a = *static_cast<const T*>(first);
    const T& b = *static_cast<const T*>(second);
    return Less(a, b) ? -1 : static_cast<int>(Less(b, a));
  };
  // NOLINTNEXTLINE(bugprone-sizeof-expression)
  if (!values.empty()) std::qsort(values.begin(), values.size(), sizeof(T), compare);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
