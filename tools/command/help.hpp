// Turns the descriptions of the verbs into help. `sotto help --as` makes the man page and the
// completions from them too.
#pragma once

#include <cstdint>
#include <sotto/detail/base/concat.hpp>
#include <string>
#include <vector>

#include "verb.hpp"

namespace sotto_tool {

// Returns the verb's own options and operands, and then the filters if it takes them.
std::vector<option> options_of(const verb& described);

// `number` is as in SOTTO_VERSION.
inline std::string version_text(std::uint64_t number) {
  return sotto::detail::concat({number / 10000, ".", number / 100 % 100, ".", number % 100});
}

std::string version_line();

// Both fit 80 columns.
std::string overview_text();
std::string help_text(const verb& described);

}  // namespace sotto_tool
