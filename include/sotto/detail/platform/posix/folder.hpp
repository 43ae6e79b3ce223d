// The POSIX side of ../folder.hpp, which states the contracts.
#pragma once

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <memory>

#include "../../base/concat.hpp"
#include "../folder.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline std::string absolute_path(const std::string& path) {
  if (path.empty() || path[0] == '/') return path;
  const std::unique_ptr<char, void (*)(void*)> working(::getcwd(nullptr, 0), std::free);
  if (!working) return path;
  return concat({working.get(), working.get()[1] == '\0' ? "" : "/", path});
}

inline void make_parent_folders(const std::string& path) {
  std::string parent = path;
  for (std::size_t end = 1; end < parent.size(); ++end) {
    if (parent[end] != '/') continue;
    parent[end] = '\0';
    if (::access(parent.c_str(), F_OK) != 0) ::mkdir(parent.c_str(), 0777);
    parent[end] = '/';
  }
}

inline std::int64_t modification_time(const std::string& path) noexcept {
  struct stat raw {};
  if (::stat(path.c_str(), &raw) != 0) return 0;
#ifdef __APPLE__
  const timespec time = raw.st_mtimespec;
#else
  const timespec time = raw.st_mtim;
#endif
  constexpr std::int64_t second = 1'000'000'000;
  return time.tv_sec * second + time.tv_nsec;
}

inline folder_listing::folder_listing(const std::string& folder)
    : stream_(::opendir(folder.c_str())), error_(stream_ ? 0 : errno) {}

inline folder_listing::~folder_listing() {
  if (stream_) ::closedir(static_cast<DIR*>(stream_));
}

inline bool folder_listing::read_name() {
  const dirent* const entry = stream_ ? ::readdir(static_cast<DIR*>(stream_)) : nullptr;
  if (entry) name_ = entry->d_name;
  return entry != nullptr;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
