// Files and descriptors. Functions that return an int give 0 or an errno value.
#pragma once

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace sotto::inline v1::detail {

inline constexpr int standard_output = 1;
inline constexpr int standard_error = 2;

inline std::string error_text(int error) { return std::generic_category().message(error); }
inline int error_unless(bool succeeded) noexcept { return succeeded ? 0 : errno; }

struct file_identity {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  bool operator==(const file_identity&) const = default;
};

struct file_status {
  file_identity identity;
  std::uint64_t size = 0;
  std::int64_t modified = 0;  // seconds since the epoch
  bool deleted = false;
  bool regular = false;
  bool folder = false;
  bool owned = false;   // by the effective user
  bool shared = false;  // others have some access
};

inline std::optional<file_status> to_status(int result, const struct stat& raw) noexcept {
  if (result != 0) return std::nullopt;
  return file_status{.identity = {static_cast<std::uint64_t>(raw.st_dev), raw.st_ino},
                     .size = static_cast<std::uint64_t>(raw.st_size),
                     .modified = raw.st_mtime,
                     .deleted = raw.st_nlink == 0,
                     .regular = S_ISREG(raw.st_mode),
                     .folder = S_ISDIR(raw.st_mode),
                     .owned = raw.st_uid == ::geteuid(),
                     .shared = (raw.st_mode & (S_IRWXG | S_IRWXO)) != 0};
}

inline std::optional<file_status> status_of(const std::string& path) noexcept {
  struct stat raw {};
  return to_status(::stat(path.c_str(), &raw), raw);
}

// Of a symbolic link itself, not of its target.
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

// Whether a write past some size would raise SIGXFSZ.
inline bool file_size_is_limited() noexcept {
  rlimit limit{};
  return ::getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
}

struct write_result {
  std::size_t written = 0;
  int error = 0;
};

inline bool wait_until_writable(int descriptor, int timeout_ms) noexcept {
  pollfd wanted{descriptor, POLLOUT, 0};
  return ::poll(&wanted, 1, timeout_ms) != 0;
}

// Carries on after short writes and signals, and waits on a non-blocking descriptor.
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

// As write_all, but gives up on a pipe or terminal that has stopped taking bytes.
inline write_result write_impatiently(int descriptor, std::string_view bytes) noexcept {
  constexpr int patience_ms = 200;
  constexpr std::size_t never_blocks = 512;  // POSIX's least PIPE_BUF
  write_result total;
  while (total.written < bytes.size() && total.error == 0) {
    if (!wait_until_writable(descriptor, patience_ms)) return {total.written, ETIMEDOUT};
    const write_result part = write_all(descriptor, bytes.substr(total.written, never_blocks));
    total = {total.written + part.written, part.error};
  }
  return total;
}

// An open file. It is closed on exec, and never takes the number of a standard stream.
class file {
 public:
  enum class mode {
    read,
    append,          // creates the file
    create_private,  // mode 0600; fails on anything that exists, a symbolic link included
  };

  file() = default;
  file(const std::string& path, mode how) noexcept : file(open(path, how)) {}
  // Adopts the result of a system call that returns a descriptor or sets errno.
  explicit file(int descriptor) noexcept : descriptor_(descriptor) {
    if (descriptor >= 0 && descriptor <= standard_error) {
      descriptor_ = ::fcntl(descriptor, F_DUPFD_CLOEXEC, standard_error + 1);
      ::close(descriptor);
    }
    error_ = error_unless(descriptor_ >= 0);
  }
  file(file&& other) noexcept { *this = std::move(other); }
  file& operator=(file&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    std::swap(error_, other.error_);
    return *this;
  }
  ~file() {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  explicit operator bool() const noexcept { return descriptor_ >= 0; }
  int descriptor() const noexcept { return descriptor_; }
  int error() const noexcept { return error_; }

  // For a descriptor that the host has closed, and whose number may be in other use by now.
  void forget() noexcept { descriptor_ = -1; }

  std::optional<file_status> status() const noexcept {
    struct stat raw {};
    return to_status(::fstat(descriptor_, &raw), raw);
  }

  // An advisory lock that lasts while the file is open or mapped. False if another holds it; a
  // file system without locks grants it.
  bool try_lock() const noexcept {
    return ::flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
  }
  void unlock() const noexcept { ::flock(descriptor_, LOCK_UN); }

  // Whether another holds the lock. Callers that only ask do not shut each other out.
  bool is_locked() const noexcept {
    if (::flock(descriptor_, LOCK_SH | LOCK_NB) != 0) return errno == EWOULDBLOCK;
    unlock();
    return false;
  }

  // Appends up to `limit` bytes to `content`.
  int read(std::size_t limit, std::string& content) const {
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

 private:
  static int open(const std::string& path, mode how) noexcept {
    // O_NONBLOCK: opening a named pipe must not wait for its other end.
    constexpr int always = O_CLOEXEC | O_NOCTTY | O_NONBLOCK;
    if (how == mode::read) return ::open(path.c_str(), always | O_RDONLY);
    if (how == mode::append) {
      return ::open(path.c_str(), always | O_WRONLY | O_CREAT | O_APPEND, 0666);
    }
    return ::open(path.c_str(), always | O_RDWR | O_CREAT | O_EXCL | O_NOFOLLOW, 0600);
  }

  int descriptor_ = -1;
  int error_ = 0;
};

inline int read_file(const std::string& path, std::size_t limit, std::string& content) {
  const file source(path, file::mode::read);
  return source ? source.read(limit, content) : source.error();
}

}  // namespace sotto::inline v1::detail
