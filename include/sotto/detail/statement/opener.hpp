// Takes the format and the arguments that a macro was given, for every kind of statement and check.
#pragma once

#include "arguments.hpp"
#include "format.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Each macro ends in `.format(...)` on an opener. The opener checks the format at compile time,
// decides whether the arguments can be formatted later, and returns the statement to which fields
// and operands are then applied. `Self` makes that statement, and has these members:
//
//   start()                          for a macro that was given no format
//   start_formatted(text, args...)   formats the arguments now, on the calling thread
//   start_deferred(format, args...)  copies the arguments, which are all plain or described data
//   can_defer                        is false if there is no start_deferred()
//
// They are always inlined, so that an unoptimised build has one function for each use of format().
// `Self` may keep its members in `Data`, since there g++ -O0 would otherwise clear an empty base.
template <class Self, class... Data>
struct opener : Data... {
  SOTTO_DETAIL_INLINE decltype(auto) format() && { return static_cast<Self&>(*this).start(); }

  template <class... Args>
  SOTTO_DETAIL_INLINE decltype(auto) format(format_for<Args...> format, const Args&... args) && {
    if constexpr (Self::can_defer && deferrable_arguments<Args...>) {
      return static_cast<Self&>(*this).start_deferred(format, args...);
    } else {
      return static_cast<Self&>(*this).start_formatted(format.text(), args...);
    }
  }

  template <class... Args>
  SOTTO_DETAIL_INLINE decltype(auto) format(const runtime_format& format, const Args&... args) && {
    return static_cast<Self&>(*this).start_formatted(text_of(format), args...);
  }
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
