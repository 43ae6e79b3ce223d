// The one scale of levels. <sotto/log.hpp> includes this.
#pragma once

#include <cstdint>
#include <type_traits>

#include "detail/base/abi.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI {

// From quiet to loud. Every value from 0 to 99 is a verbose level; see verbose().
enum class level : std::int8_t {
  fatal = -4,
  error = -3,
  warning = -2,
  info = -1,
  debug = 1,
  trace = 2,
  all = 99,
};

// Verbose level `n`, an integer or an enumerator, clamped to 0..99.
template <class Number>
constexpr level verbose(Number n) noexcept {
  if constexpr (std::is_enum_v<Number>) {
    return verbose(static_cast<std::underlying_type_t<Number>>(n));
  } else {
    static_assert(std::is_integral_v<Number>, "a verbose level is an integer");
    return static_cast<level>(+n > 99 ? 99 : +n > 0 ? +n : 0);
  }
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI
