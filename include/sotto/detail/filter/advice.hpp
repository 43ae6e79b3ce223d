// What to tell the writer of an entry that is valid but matches no file, when it is plain what they
// meant. Selectors keep their meaning: `db=debug` is always a file, even if a channel has the name.
#pragma once

#include <string>
#include <string_view>

#include "../base/concat.hpp"
#include "spec_entry.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// As in `v=2`, `all=debug`, `root=debug` and `level=debug`, which other loggers take.
SOTTO_DETAIL_COLD bool is_word_for_everything(std::string_view path) noexcept {
  return is_one_of(
      "v|-v|--v|verbose|verbosity|all|level|loglevel|log_level|log-level|log.level|--log-level|"
      "logging.level|root|root.level|rootLogger|rootLogger.level|log4j.rootLogger|"
      "logging.level.root",
      path);
}

// Whether the pattern matches a folder above the file, and so lacks a `/*`. One that ends in `*`
// lacks nothing, since it already reaches into the folders that it matches.
SOTTO_DETAIL_OUTLINE bool names_folder_of(std::string_view pattern,
                                          std::string_view file) noexcept {
  if (pattern.ends_with('*')) return false;
  const reversed_path wanted(pattern);
  for (std::size_t end = 1; end < file.size(); ++end) {
    if ((file[end] == '/' || file[end] == '\\') &&
        matches_tail(wanted, reversed_path(file.substr(0, end)), letter_case::exact)) {
      return true;
    }
  }
  return false;
}

// Says what to write if the entry's path is really the channel of this file, one of its folders, or
// another logger's word for everything. Returns an empty string if it is none of those.
SOTTO_DETAIL_COLD std::string advice_on(const spec_entry& entry, std::string_view file,
                                        std::string_view channel) {
  if (entry.path.empty()) return {};
  const std::string_view threshold = trim(entry.text.substr(entry.text.rfind('=') + 1));
  const auto advise = [&](const char* subject, text_pieces selector) {
    std::string advice =
        concat({"the entry '", entry.text, "' matches no file so far; for ", subject, ", write '"});
    append_all(advice, selector);
    const bool is_bare = selector.size() == 0 && !entry.has_condition();
    append_all(advice, {entry.condition.text, is_bare ? "" : "=", threshold, "'"});
    return advice;
  };
  if (name_matches(entry.path, channel, letter_case::ignored)) {
    const bool is_exact = name_matches(entry.path, channel, letter_case::exact);
    return advise("the channel", {"@", is_exact ? entry.path : channel});
  }
  if (channel.starts_with(entry.path) && channel[entry.path.size()] == '.')
    return advise("the channels", {"@", entry.path, "*"});
  if (names_folder_of(entry.path, file)) return advise("the folder", {entry.path, "/*"});
  const bool means_all = entry.rank.has_no_wildcard && is_word_for_everything(entry.path);
  return means_all ? advise("every statement", {}) : std::string();
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
