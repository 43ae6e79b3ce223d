// Shortens a file in place, for logs that other processes hold open and so cannot be renamed.
#pragma once

#ifndef _WIN32
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <optional>
#include <string_view>

#include "file.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// If a regular file is larger than `limit`, this moves its last `keep` bytes to its start, and cuts
// off the rest. It follows no symbolic link but those under /proc/self/fd. It returns 0 or an errno
// value, or nothing if the file needs no change.
#ifdef _WIN32
inline std::optional<int> keep_only_tail(const char*, std::uint64_t, std::uint64_t) noexcept {
  return ENOSYS;
}
#else
inline std::optional<int> keep_only_tail(const char* path, std::uint64_t limit,
                                         std::uint64_t keep) noexcept {
  struct stat status {};
  if (::stat(path, &status) == 0 && !S_ISREG(status.st_mode)) return std::nullopt;
  const int links = std::string_view(path).starts_with("/proc/self/fd/") ? 0 : O_NOFOLLOW;
  const file target(::open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK | links));
  if (!target) return target.error();
  if (::fstat(target.descriptor(), &status) != 0) return errno;
  if (static_cast<std::uint64_t>(status.st_size) <= std::max(limit, keep)) return std::nullopt;

  const off_t start = status.st_size - static_cast<off_t>(keep);
  char block[8192];
  for (off_t moved = 0;;) {
    const ssize_t size = ::pread(target.descriptor(), block, sizeof block, start + moved);
    if (size == 0) return ::ftruncate(target.descriptor(), moved) == 0 ? 0 : errno;
    const ssize_t written =
        size < 0 ? size
                 : ::pwrite(target.descriptor(), block, static_cast<std::size_t>(size), moved);
    if (written < 0) return errno;
    moved += written;
  }
}
#endif

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
