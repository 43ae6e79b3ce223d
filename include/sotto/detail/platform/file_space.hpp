// Reading and changing a file in place, and the space that files take on their file system.
//
// Only the flight recorder needs these. It does not run on Windows, so there they do nothing.
#pragma once

#ifndef _WIN32
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#endif

#include <cstddef>
#include <cstdint>
#include <ctime>
#include <string>
#include <utility>

#include "file.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Opens an existing file for writing. A symbolic link is refused.
inline file open_for_update(const std::string& path) noexcept;

// Opens the same file again, with the same lock, under a number that the host is unlikely to use.
inline file duplicate_out_of_the_way(const file& original) noexcept;

// Returns how many bytes were read.
inline std::size_t read_at(const file& source, std::uint64_t offset, void* to,
                           std::size_t size) noexcept;
inline bool write_byte_at(const file& target, std::uint64_t offset, std::uint8_t byte) noexcept;

// Gives the whole blocks between two offsets back to the file system, if that can punch holes. They
// then read as zeros. The file keeps its size, so a mapping of it stays valid.
inline void release_blocks(const file& target, std::uint64_t begin, std::uint64_t end) noexcept;

// The bytes in the file's blocks, which leaves out its holes.
inline std::uint64_t space_taken(const file& target) noexcept;

// The bytes of a file system. Both are UINT64_MAX if it has no known limit.
struct file_system_space {
  std::uint64_t total = UINT64_MAX;
  std::uint64_t available = UINT64_MAX;  // to this user
};
inline file_system_space space_in(const std::string& folder) noexcept;

// `time` is in nanoseconds since the epoch.
inline void set_modification_time(const file& target, std::int64_t time) noexcept;

// Sets the time of the file's last change to now.
inline void touch_file(const std::string& path) noexcept;

#ifdef _WIN32

inline file open_for_update(const std::string&) noexcept { return {}; }
inline file duplicate_out_of_the_way(const file&) noexcept { return {}; }
inline std::size_t read_at(const file&, std::uint64_t, void*, std::size_t) noexcept { return 0; }
inline bool write_byte_at(const file&, std::uint64_t, std::uint8_t) noexcept { return false; }
inline void release_blocks(const file&, std::uint64_t, std::uint64_t) noexcept {}
inline std::uint64_t space_taken(const file&) noexcept { return 0; }
inline file_system_space space_in(const std::string&) noexcept { return {}; }
inline void set_modification_time(const file&, std::int64_t) noexcept {}
inline void touch_file(const std::string&) noexcept {}

#else

inline file open_for_update(const std::string& path) noexcept {
  return file(open_descriptor(path.c_str(), O_WRONLY | O_NOFOLLOW));
}

inline file duplicate_out_of_the_way(const file& original) noexcept {
  return file(to_high_descriptor(::fcntl(original.descriptor(), F_DUPFD_CLOEXEC, 0)));
}

inline std::size_t read_at(const file& source, std::uint64_t offset, void* to,
                           std::size_t size) noexcept {
  const ssize_t count = ::pread(source.descriptor(), to, size, static_cast<off_t>(offset));
  return count < 0 ? 0 : static_cast<std::size_t>(count);
}

inline bool write_byte_at(const file& target, std::uint64_t offset, std::uint8_t byte) noexcept {
  // A write beyond the limit on file sizes would raise SIGXFSZ, even inside the file.
  rlimit limit{};
  if (::getrlimit(RLIMIT_FSIZE, &limit) == 0 && std::cmp_less_equal(limit.rlim_cur, offset))
    return false;
  return ::pwrite(target.descriptor(), &byte, 1, static_cast<off_t>(offset)) == 1;
}

inline void release_blocks([[maybe_unused]] const file& target, std::uint64_t begin,
                           std::uint64_t end) noexcept {
  constexpr std::uint64_t block = 4096;
  begin = (begin + block - 1) / block * block;
  end = end / block * block;
  if (begin >= end) return;
#ifdef FALLOC_FL_PUNCH_HOLE
  while (::fallocate(target.descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                     static_cast<off_t>(begin), static_cast<off_t>(end - begin)) != 0 &&
         errno == EINTR) {
  }
#endif
}

inline std::uint64_t space_taken(const file& target) noexcept {
  struct stat raw {};
  if (::fstat(target.descriptor(), &raw) != 0) return 0;
  return static_cast<std::uint64_t>(raw.st_blocks) * 512;
}

inline file_system_space space_in(const std::string& folder) noexcept {
  struct statvfs raw {};
  // A tmpfs with no limit has no blocks.
  if (::statvfs(folder.c_str(), &raw) != 0 || raw.f_blocks == 0) return {};
  const std::uint64_t block = raw.f_frsize;
  return {raw.f_blocks * block, raw.f_bavail * block};
}

inline void set_modification_time(const file& target, std::int64_t time) noexcept {
  // As a long long, the quotient needs a cast that -Wuseless-cast does not report.
  constexpr long long second = 1'000'000'000;
  timespec times[2]{};
  times[0].tv_nsec = UTIME_OMIT;
  times[1].tv_sec = static_cast<decltype(timespec::tv_sec)>(time / second);
  times[1].tv_nsec = static_cast<int>(time % second);
  ::futimens(target.descriptor(), times);
}

inline void touch_file(const std::string& path) noexcept {
  // UTIME_NOW would take the coarse clock, which cannot order files that are touched close
  // together.
  timespec times[2]{};
  times[0].tv_nsec = UTIME_OMIT;
  ::clock_gettime(CLOCK_REALTIME, &times[1]);
  ::utimensat(AT_FDCWD, path.c_str(), times, 0);
}

#endif

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
