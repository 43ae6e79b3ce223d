// The POSIX side of ../file.hpp, which states the contracts.
#pragma once

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "../file.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline int error_unless(bool succeeded) noexcept { return succeeded ? 0 : errno; }

inline std::optional<file_status> to_status(int result, const struct stat& raw) noexcept {
  if (result != 0) return std::nullopt;
  return file_status{.identity = {static_cast<std::uint64_t>(raw.st_dev), raw.st_ino},
                     .size = static_cast<std::uint64_t>(raw.st_size),
                     .modified = raw.st_mtime,
                     .changed = raw.st_ctime,
                     .permissions = static_cast<int>(raw.st_mode & 0777),
                     .deleted = raw.st_nlink == 0,
                     .regular = S_ISREG(raw.st_mode),
                     .folder = S_ISDIR(raw.st_mode),
                     .device = S_ISCHR(raw.st_mode),
                     .owned = raw.st_uid == ::geteuid(),
                     .shared = (raw.st_mode & (S_IRWXG | S_IRWXO)) != 0};
}

inline std::optional<file_status> status_of(const std::string& path) noexcept {
  struct stat raw {};
  return to_status(::stat(path.c_str(), &raw), raw);
}

inline std::optional<file_status> status_of(int descriptor) noexcept {
  struct stat raw {};
  return to_status(::fstat(descriptor, &raw), raw);
}

inline std::optional<file_status> link_status_of(const std::string& path) noexcept {
  struct stat raw {};
  return to_status(::lstat(path.c_str(), &raw), raw);
}

inline int rename_file(const std::string& from, const std::string& to) noexcept {
  return error_unless(std::rename(from.c_str(), to.c_str()) == 0);
}

inline int remove_file(const std::string& path) noexcept {
  return error_unless(::unlink(path.c_str()) == 0);
}

inline int make_private_folder(const std::string& path) noexcept {
  return error_unless(::mkdir(path.c_str(), 0700) == 0 || errno == EEXIST);
}

inline bool is_terminal(int descriptor) noexcept { return ::isatty(descriptor) != 0; }

inline bool file_size_is_limited() noexcept {
  rlimit limit{};
  return ::getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
}

// Works as poll() does on one descriptor, but a signal does not cut the wait short. With a
// descriptor of -1 it only sleeps.
SOTTO_DETAIL_OUTLINE bool wait_for(int descriptor, short events, int timeout_ms) noexcept {
  const auto now_ms = [] {
    timespec now{};
    ::clock_gettime(CLOCK_MONOTONIC, &now);
    return std::int64_t{now.tv_sec} * 1000 + now.tv_nsec / 1'000'000;
  };
  const std::int64_t end = timeout_ms > 0 ? now_ms() + timeout_ms : 0;
  for (pollfd wanted{descriptor, events, 0};;) {
    const int ready = ::poll(&wanted, 1, timeout_ms);
    if (ready >= 0 || errno != EINTR) return ready != 0;
    if (timeout_ms > 0 && (timeout_ms = static_cast<int>(end - now_ms())) <= 0) return false;
  }
}

inline bool wait_until_writable(int descriptor, int timeout_ms) noexcept {
  return wait_for(descriptor, POLLOUT, timeout_ms);
}

inline write_result write_all(int descriptor, std::string_view bytes) noexcept {
  std::size_t written = 0;
  while (written < bytes.size()) {
    const ssize_t count = ::write(descriptor, bytes.data() + written, bytes.size() - written);
    if (count > 0) {
      written += static_cast<std::size_t>(count);
    } else if (count < 0 && errno == EAGAIN) {
      wait_until_writable(descriptor, -1);
    } else if (count == 0 || errno != EINTR) {
      return {written, count == 0 ? EIO : errno};
    }
  }
  return {written, 0};
}

// It passes O_NONBLOCK, because opening a named pipe must not wait for its other end.
SOTTO_DETAIL_COLD int open_descriptor(const char* path, int flags, int permissions = 0) noexcept {
  for (;;) {
    const int opened = ::open(path, flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, permissions);
    if (opened >= 0 || errno != EINTR) return opened;
  }
}

// Returns the start of `lines` that a pipe takes in one piece. That ends with a whole record where
// it can; the further lines of a record begin with a blank.
inline std::string_view atomic_part(std::string_view lines) noexcept {
  if (lines.size() <= PIPE_BUF) return lines;
  std::size_t size = PIPE_BUF;
  while (size != 0 && (lines[size - 1] != '\n' || lines[size] == ' ')) --size;
  if (size == 0) size = lines.rfind('\n', PIPE_BUF - 1) + 1;
  return lines.substr(0, size != 0 ? size : PIPE_BUF);
}

inline write_result write_available(int descriptor, std::string_view lines) noexcept {
  const std::optional<file_status> status = status_of(descriptor);
  if (!status || status->regular) return write_all(descriptor, lines);
  // A terminal that poll() calls writable may still block. Its O_NONBLOCK is shared with other
  // programs, so it is opened once more. Opening "ptmx" would make a new terminal.
  char name[128];
  const bool reopens = status->device && ::ttyname_r(descriptor, name, sizeof name) == 0 &&
                       !std::string_view(name).ends_with("ptmx");
  const file terminal = reopens ? file(open_descriptor(name, O_WRONLY)) : file();
  if (terminal) descriptor = terminal.descriptor();

  std::size_t written = 0;
  while (written < lines.size()) {
    // A descriptor that is not open for writing never becomes writable. An empty write tells it
    // from one that is full.
    if (!wait_until_writable(descriptor, 0))
      return {written, ::write(descriptor, "", 0) < 0 && errno != EINTR ? errno : EAGAIN};
    const std::string_view part = atomic_part(lines.substr(written));
    const ssize_t count = ::write(descriptor, part.data(), part.size());
    if (count == 0 || (count < 0 && errno != EINTR)) return {written, count == 0 ? EIO : errno};
    if (count > 0) written += static_cast<std::size_t>(count);
  }
  return {written, 0};
}

// If the host closes a descriptor, its number goes to a file that the host opens later, and records
// would follow. Numbers are given out from the lowest, so a log takes a high one.
SOTTO_DETAIL_COLD int to_high_descriptor(int low) noexcept {
  rlimit limit{};
  if (low < 0 || ::getrlimit(RLIMIT_NOFILE, &limit) != 0) return low;
  const auto count = static_cast<int>(limit.rlim_cur < 1024 ? limit.rlim_cur : 1024);
  const int high = ::fcntl(low, F_DUPFD_CLOEXEC, count - count / 16);
  if (high < 0) return low;
  ::close(low);
  return high;
}

inline file file::for_appending(const std::string& path, int permissions,
                                if_present existing) noexcept {
  constexpr int flags = O_WRONLY | O_APPEND | O_CREAT;
  const bool is_exact = permissions != usual_permissions;
  const int mode_bits = is_exact ? permissions : 0666;
  int opened = open_descriptor(path.c_str(), flags | O_EXCL, mode_bits);
  if (opened >= 0 && is_exact) ::fchmod(opened, static_cast<mode_t>(mode_bits));  // despite umask
  if (opened < 0 && existing == if_present::open)
    opened = open_descriptor(path.c_str(), flags, mode_bits);
  return file(to_high_descriptor(opened));
}

inline file file::for_own_stream(const std::string& path) noexcept {
  const bool names_descriptor = path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/");
  const long named = names_descriptor ? std::strtol(&path[path.rfind('/') + 1], nullptr, 10) : -1;
  const auto wanted = status_of(path);
  for (const int number : {static_cast<int>(named), standard_output, standard_error}) {
    const auto status = status_of(number);
    if (wanted && status && status->identity == wanted->identity &&
        (::fcntl(number, F_GETFL) & O_ACCMODE) != O_RDONLY) {
      return file(to_high_descriptor(::fcntl(number, F_DUPFD_CLOEXEC, standard_error + 1)));
    }
  }
  return {};
}

inline int file::open(const std::string& path, mode how) noexcept {
  if (how == mode::read) return open_descriptor(path.c_str(), O_RDONLY);
  return open_descriptor(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_NOFOLLOW, 0600);
}

inline file::file(int descriptor) noexcept : descriptor_(descriptor) {
  if (descriptor >= 0 && descriptor <= standard_error) {
    descriptor_ = ::fcntl(descriptor, F_DUPFD_CLOEXEC, standard_error + 1);
    ::close(descriptor);
  }
  error_ = error_unless(descriptor_ >= 0);
}

inline file::~file() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

// Linux holds a file's own lock throughout a write, and takes that lock to look for data.
inline void file::await_writes() const noexcept {
#ifdef SEEK_DATA
  ::lseek(descriptor_, 0, SEEK_DATA);
#endif
}

inline char file::byte_at(std::uint64_t offset) const noexcept {
  char byte = 0;
  return ::pread(descriptor_, &byte, 1, static_cast<off_t>(offset)) == 1 ? byte : '\0';
}

inline bool file::try_lock() const noexcept {
  return ::flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

inline void file::unlock() const noexcept { ::flock(descriptor_, LOCK_UN); }

inline bool file::is_locked() const noexcept {
  if (::flock(descriptor_, LOCK_SH | LOCK_NB) != 0) return errno == EWOULDBLOCK;
  unlock();
  return false;
}

inline int file::read(std::size_t limit, std::string& content) const {
  char chunk[4096];
  while (limit > 0) {
    const ssize_t count = ::read(descriptor_, chunk, limit < sizeof chunk ? limit : sizeof chunk);
    if (count == 0) break;
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return errno;
    content.append(chunk, static_cast<std::size_t>(count));
    limit -= static_cast<std::size_t>(count);
  }
  return 0;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
