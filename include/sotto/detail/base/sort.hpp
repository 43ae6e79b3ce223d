// Sorts what the back end seldom has to sort.
#pragma once

#include <algorithm>

#include "compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// This is the library's heap sort. Each use of std::sort would add about 4 KB more code to what
// every header-only source file compiles.
template <class Range, class Less>
SOTTO_DETAIL_COLD void sort_by(Range& range, Less less) {
  std::partial_sort(range.begin(), range.end(), range.end(), less);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
