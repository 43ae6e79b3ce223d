// Reading the SOTTO_ variables.
#pragma once

#include <string>
#include <type_traits>

#include "../output/warning.hpp"
#include "../platform/process.hpp"
#include "../settings/settings.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// An empty or bad variable counts as unset, except that the keys to redact keep their good entries.
template <class Rule, class Value>
SOTTO_DETAIL_COLD void read_variable(const char* name, const Rule& rule, setting<Value>& found) {
  const std::string_view text = trim(environment_value(name));
  if (text.empty()) return;
  Value value{};
  std::string cause;
  if ((rule.read(text, value, cause) && rule.accept(value, cause)) ||
      std::is_same_v<Rule, keys_rule>) {
    found.set(value);
  }
  if (!cause.empty()) warn({name, ": ", cause});
}

// A spec keeps its good entries too.
SOTTO_DETAIL_COLD void read_variable(const char* name, const spec_rule&,
                                     setting<std::string>& found) {
  const std::string_view text = trim(environment_value(name));
  const spec parsed(text);
  for (std::size_t i = 0; i < parsed.error_count(); ++i) warn({name, ": ", parsed.error(i)});
  if (!parsed.entries().empty()) found.set(concat({text}));
}

SOTTO_DETAIL_COLD void read_environment(setting_values& found) {
#define SOTTO_DETAIL_ROW(field, type, initial, variable, rule) \
  read_variable(variable, rule, found.field);
  SOTTO_DETAIL_SETTINGS(SOTTO_DETAIL_ROW)
#undef SOTTO_DETAIL_ROW
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
