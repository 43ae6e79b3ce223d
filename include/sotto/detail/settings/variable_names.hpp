// The names of the SOTTO_ variables, and which of them the writer of another name had in mind.
#pragma once

#include <cstddef>
#include <string_view>

#include "../filter/words.hpp"
#include "../port/setting_table.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline constexpr std::string_view variable_prefix = "SOTTO_";

struct setting_name {
  const char* field;
  const char* variable;  // empty if only code can set it
};

SOTTO_DETAIL_LOCAL inline constexpr setting_name setting_names[] = {
#define SOTTO_DETAIL_ROW(field, type, initial, variable, rule) {#field, variable},
    SOTTO_DETAIL_SETTINGS(SOTTO_DETAIL_ROW)
#undef SOTTO_DETAIL_ROW
};

// These functions take a name without its prefix, in any letter case, and return a whole variable's
// name or null.

// The variable that the name can only stand for: as it is, after "LOG_", or by the name of its
// field.
SOTTO_DETAIL_COLD const char* variable_meant_by(std::string_view name) noexcept {
  if (same_word(name.substr(0, 4), "LOG_")) name.remove_prefix(4);
  if (is_one_of("level|loglevel", name)) return "SOTTO_LOG";
  if (same_word(name, "logfile")) return "SOTTO_FILE";
  for (const auto& [field, variable] : setting_names) {
    if (*variable == '\0') continue;
    if (same_word(name, field) || same_word(name, variable + variable_prefix.size()))
      return variable;
  }
  return nullptr;
}

// Whether one letter is wrong, missing or extra, or two are swapped, after the first.
SOTTO_DETAIL_COLD bool is_slip_for(std::string_view typed, std::string_view meant) noexcept {
  std::size_t at = 0;
  while (at < typed.size() && at < meant.size() && to_lower(typed[at]) == to_lower(meant[at])) ++at;
  if (at == 0) return false;
  const auto rest = [at](std::string_view text, std::size_t skipped) {
    return text.substr(at + skipped < text.size() ? at + skipped : text.size());
  };
  return same_word(rest(typed, 1), rest(meant, 1)) || same_word(rest(typed, 1), rest(meant, 0)) ||
         same_word(rest(typed, 0), rest(meant, 1)) ||
         (same_word(rest(typed, 2), rest(meant, 2)) && at + 1 < typed.size() &&
          to_lower(typed[at + 1]) == to_lower(rest(meant, 0).empty() ? '\0' : meant[at]));
}

// A variable that the name probably stands for. Most other names get none, since build systems and
// Kubernetes make variables such as SOTTO_ROOT and SOTTO_PORT.
SOTTO_DETAIL_COLD const char* variable_like(std::string_view name) noexcept {
  static constexpr const char* synonyms[][2] = {
      {"v|verbose|verbosity|debug|trace|filter|vmodule", "SOTTO_LOG"},
      {"async|sync", "SOTTO_MODE"},
      {"json|pattern", "SOTTO_FORMAT"},
      {"log_dir|log_path|output", "SOTTO_FILE"},
      {"max_size|max_file_size|file_max_size|size", "SOTTO_FILE_SIZE"},
      {"max_files|file_max_count|backups|backup_count|keep", "SOTTO_FILE_COUNT"},
      {"max_age|file_max_age|retention|file_retention", "SOTTO_FILE_AGE"},
      {"rotate|rotation|file_rotate|file_rotation", "SOTTO_FILE_PERIOD"},
      {"file_mode|file_perms|permissions", "SOTTO_FILE_PERMISSIONS"},
      {"stdout|stderr", "SOTTO_CONSOLE"},
      {"console_level", "SOTTO_CONSOLE_LOG"},
      {"mask|secrets", "SOTTO_REDACT"}};
  for (const auto& [names, variable] : synonyms) {
    if (is_one_of(names, name)) return variable;
  }
  if (same_word(name.substr(0, 4), "LOG_")) {
    if (const char* const variable = variable_like(name.substr(4))) return variable;
  }
  const char* longest_start = nullptr;
  for (const auto& [field, variable] : setting_names) {
    if (*variable == '\0') continue;
    const std::string_view known = variable + variable_prefix.size();
    if (is_slip_for(name, known)) return variable;
    // The table lists FILE before FILE_SIZE, and so on, so the last to match is the longest.
    if (same_word(name.substr(0, known.size()), known)) longest_start = variable;
  }
  return longest_start;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
