// Paths as people type them. A unit file, an env-file or a container's settings pass on what a
// shell would have expanded, so sotto expands that itself.
#pragma once

#include <string>
#include <string_view>

#include "../base/concat.hpp"
#include "../filter/path.hpp"
#include "../platform/process.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Appends `text` to `path` with "~/", $NAME and ${NAME} replaced, and with "%p" for $$. Any other
// dollar sign stands for itself. Returns why that cannot be done, or an empty string.
SOTTO_DETAIL_COLD std::string expand_path(std::string_view text, std::string& path) {
  if (text.starts_with("file:///")) text.remove_prefix(7);
  const bool is_in_home = text.starts_with("~/");
  if (text.find("$(") < text.size() || text.find('`') < text.size() ||
      (text.starts_with('~') && !is_in_home && text.find('/') < text.size())) {
    return concat({"only a shell can expand '", text,
                   "'; give the full path, with %Y%m%d for the date and %p for the process id"});
  }
  const std::string whole = concat({is_in_home ? "$HOME" : "", text.substr(is_in_home ? 1 : 0)});
  text = whole;
  for (std::size_t at = 0; (at = text.find('$')) != std::string_view::npos;) {
    append_all(path, {text.substr(0, at)});
    text.remove_prefix(at + 1);
    const bool has_braces = text.starts_with('{');
    std::size_t size = has_braces ? text.find('}') : 0;
    while (!has_braces && size < text.size() &&
           (is_letter(text[size]) || text[size] == '_' || (size != 0 && is_digit(text[size])))) {
      ++size;
    }
    if (size == 0 || size > text.size()) {
      const bool is_process_id = text.starts_with('$');
      append_all(path, {is_process_id ? "%p" : "$"});
      text.remove_prefix(is_process_id ? 1 : 0);
      continue;
    }
    const std::string name = concat({text.substr(0, size).substr(has_braces ? 1 : 0)});
    const std::string_view value = environment_value(name.c_str());
    if (value.empty()) return concat({"the variable ", name, " is not set; give the full path"});
    append_all(path, {value});
    text.remove_prefix(size + (has_braces ? 1 : 0));
  }
  append_all(path, {text});
  return {};
}

// Spells out strftime's %F in the file's name.
SOTTO_DETAIL_COLD void expand_date(std::string& path) {
  const std::size_t name = path.size() - base_name(path).size();
  for (std::size_t at = name; (at = path.find("%F", at)) != std::string::npos;)
    path.replace(at, 2, "%Y-%m-%d");
}

// Whether the text holds one of strftime's usual codes for a part of a date or a time.
SOTTO_DETAIL_COLD bool has_date_code(std::string_view text) noexcept {
  for (std::size_t at = 0; (at = text.find('%', at) + 1) != 0;) {
    if (text.find_first_of("YFymdHMSTDjsbaV", at) == at) return true;
  }
  return false;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
