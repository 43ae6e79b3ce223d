// Finds the other files of a log from the name of one. The library's file_series names and lists
// them. All that is left to do here is to work out its pattern, which a name does not state.
#pragma once

#include <sotto/detail/platform/file.hpp>
#include <string>
#include <vector>

namespace sotto_tool {

struct named_file {
  std::string path;
  sotto::detail::file_identity identity;

  bool operator==(const named_file&) const = default;
};

// The file at `live_path` and its rotated files, from the newest as far back as `oldest`. It lists
// them all if that is not among them.
std::vector<named_file> numbered_files_since(const std::string& live_path,
                                             const sotto::detail::file_identity& oldest);

// The next dated file of the same log that is in the folder now; or empty. A date is known by its
// form: the year first, then up to three parts of two digits, perhaps after one of `-_.T` each.
std::string next_dated_file(const std::string& path);

// Whether one of `files` is a later file of the same log.
bool has_later_file(const std::string& path, const std::vector<std::string>& files);

}  // namespace sotto_tool
