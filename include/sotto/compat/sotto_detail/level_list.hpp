// Parses lists such as "parser=2,net*=1", which glog's vmodule and TVM_LOG_DEBUG both take.
#pragma once

#include <climits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "../../detail/filter/level.hpp"
#include "../../detail/output/warning.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Decimal digits with an optional sign.
inline std::optional<int> parse_signed(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const auto number = parse_number(text, INT_MAX);
  if (!number) return std::nullopt;
  return negative ? -static_cast<int>(*number) : static_cast<int>(*number);
}

// Any negative verbosity leaves no verbose output.
constexpr level threshold_for(int verbosity) {
  return verbosity < 0 ? level::info : verbose(verbosity);
}

struct named_level {
  std::string name;
  int verbosity;
};

// Calls `good(name, verbosity)` or `bad(entry)` for each entry in turn. It allocates nothing.
template <class Good, class Bad>
void for_each_listed_level(std::string_view text, Good good, Bad bad) {
  while (!text.empty()) {
    const std::size_t end = text.find_first_of(",;\n");
    const std::string_view listed = trim(text.substr(0, end));
    text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
    if (listed.empty()) continue;
    const std::size_t equals = listed.find('=');
    const std::string_view name = trim(listed.substr(0, equals));
    const auto verbosity = parse_signed(trim(listed.substr(equals + 1)));
    if (equals != std::string_view::npos && !name.empty() && verbosity) {
      good(name, *verbosity);
    } else {
      bad(listed);
    }
  }
}

// Keeps the good entries, in order, and warns of each bad one in the name of `source`.
SOTTO_DETAIL_COLD std::vector<named_level> parse_level_list(const char* source,
                                                            std::string_view text) {
  std::vector<named_level> entries;
  for_each_listed_level(
      text,
      [&](std::string_view name, int verbosity) {
        entries.push_back({std::string(name), verbosity});
      },
      [source](std::string_view listed) {
        warn({source, ": bad entry '", listed, "': it must be a name, '=' and a whole number"});
      });
  return entries;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
