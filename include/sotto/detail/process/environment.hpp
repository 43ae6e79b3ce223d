// The SOTTO_ variables.
#pragma once

#include <string>

#include "../output/warning.hpp"
#include "../platform/process.hpp"
#include "../settings/setting_text.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// An empty or bad variable counts as unset, except that a spec and the keys to redact keep their
// good entries.
SOTTO_DETAIL_COLD void read_variable(const setting_rule& rule, setting_values& found) {
  const std::string_view text = trim(environment_value(rule.variable));
  if (text.empty()) return;
  if (rule.kind == setting_kind::spec) {
    const spec parsed(text);
    for (std::size_t i = 0; i < parsed.error_count(); ++i)
      warn({rule.variable, ": ", parsed.error(i)});
    if (!parsed.entries().empty()) store_setting(found, rule, 0, text);
    return;
  }
  std::uint64_t number = 0;
  const std::string expected = parse_setting(rule, text, number);
  if (!expected.empty()) return warn({rule.variable, ": '", text, "' is not ", expected});
  const std::string problem = check_setting(rule, number, text);
  if (!problem.empty()) warn({rule.variable, ": ", problem});
  if (!problem.empty() && rule.kind != setting_kind::keys) return;
  const bool is_text = rule.kind == setting_kind::path || rule.kind == setting_kind::format ||
                       rule.kind == setting_kind::fields || rule.kind == setting_kind::keys;
  store_setting(found, rule, number, is_text ? text : std::string_view());
}

SOTTO_DETAIL_COLD void read_environment(setting_values& found) {
  for (const setting_rule& rule : setting_rules) {
    if (rule.variable) read_variable(rule, found);
  }
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
