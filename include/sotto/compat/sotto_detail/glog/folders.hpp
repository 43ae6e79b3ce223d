// Chooses the folder that holds glog's files, as glog does.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "../../../detail/platform/file.hpp"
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

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
