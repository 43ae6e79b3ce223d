// The POSIX side of ../folder.hpp, which states the contracts.
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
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

inline void touch_file(const std::string& path) noexcept {
  // UTIME_NOW would take the coarse clock, which cannot order files that are touched close
  // together.
  timespec times[2]{};
  times[0].tv_nsec = UTIME_OMIT;
  ::clock_gettime(CLOCK_REALTIME, &times[1]);
  ::utimensat(AT_FDCWD, path.c_str(), times, 0);
}

inline std::uint64_t free_space(const std::string& folder) noexcept {
  struct statvfs raw {};
  // A tmpfs with no limit has no blocks.
  if (::statvfs(folder.c_str(), &raw) != 0 || raw.f_blocks == 0) return UINT64_MAX;
  const std::uint64_t blocks = raw.f_bavail;
  return blocks * raw.f_frsize;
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
