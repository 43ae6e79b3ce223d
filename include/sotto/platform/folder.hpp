// Paths and folders, as strings and without exceptions.
#pragma once

#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

namespace sotto::inline v1::detail {

// Pins a path to the present working folder.
inline std::string absolute_path(const std::string& path) {
  std::error_code error;
  const std::filesystem::path absolute = std::filesystem::absolute(path, error);
  return error ? path : absolute.string();
}

// A failure shows when the file is opened.
inline void make_parent_folders(const std::string& path) {
  std::error_code ignored;
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
}

inline std::vector<std::string> list_folder(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator next(folder, error), end; !error && next != end;
       next.increment(error)) {
    paths.push_back(next->path().string());
  }
  return paths;
}

}  // namespace sotto::inline v1::detail
