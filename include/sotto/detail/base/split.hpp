// Taking a list apart at its separators.
#pragma once

#include <string_view>

#include "compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Returns what is before the first `separator`, or else the whole text. Removes that part and the
// separator from `text`.
SOTTO_DETAIL_OUTLINE std::string_view take_until(std::string_view& text, char separator) noexcept {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(taken.size() < text.size() ? taken.size() + 1 : taken.size());
  return taken;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
