// The folders that hold glog's files, and the cleaner that deletes old files from them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "../../../detail/filter/path.hpp"
#include "../../../detail/platform/file.hpp"
#include "../../../detail/platform/folder.hpp"
#include "../../../detail/platform/process.hpp"
#include "state.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline bool is_folder(const std::string& path) {
  const auto status = status_of(path);
  return status && status->folder;
}

SOTTO_DETAIL_DIALECT_END_BODY std::string glog_temporary_folder() {
  for (const char* variable : {"TEST_TMPDIR", "TMPDIR", "TMP"}) {
    std::string folder(environment_value(variable));
    if (is_folder(folder)) return folder.ends_with('/') ? folder : folder + '/';
  }
  return "/tmp/";
}

// With a slash at its end.
inline std::string glog_folder(const std::string& log_dir) {
  const std::string named =
      log_dir.empty() ? std::string(environment_value("GOOGLE_LOG_DIR")) : log_dir;
  if (log_dir.empty() && !is_folder(named)) return glog_temporary_folder();
  return named.ends_with('/') ? named : named + '/';
}

// As in 20261226-212000.4711: the time and the process id.
inline bool is_file_stamp(std::string_view text) {
  constexpr std::string_view shape = "00000000-000000.0";
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char wanted = i < shape.size() ? shape[i] : '0';
    if (wanted == '0' ? !is_digit(text[i]) : text[i] != wanted) return false;
  }
  return text.size() >= shape.size();
}

// Deletes this user's files that are named by `stem`, a stamp and `extension`, and were last
// written before the given second. The file at `in_use` stays.
SOTTO_DETAIL_COLD void delete_old_logs(const std::string& stem, std::string_view extension,
                                       std::int64_t before, const std::string& in_use) {
  const std::string_view start = base_name(stem);
  const std::string folder = stem.substr(0, stem.size() - start.size());
  for (folder_listing names(folder.empty() ? "." : folder); names.next();) {
    std::string_view rest = names.name();
    if (!rest.starts_with(start)) continue;
    rest.remove_prefix(start.size());
    if (!rest.ends_with(extension)) continue;
    rest.remove_suffix(extension.size());
    const std::string path = folder + names.name();
    if (!is_file_stamp(rest) || path == in_use) continue;
    const auto status = link_status_of(path);
    if (status && status->regular && status->owned && status->modified < before) remove_file(path);
  }
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
