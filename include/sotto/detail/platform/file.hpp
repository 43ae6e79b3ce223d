// Files and descriptors, with one interface for POSIX and Windows. Nothing here has a lock or
// shared state. Functions that return an int give 0 or an errno value.
#pragma once

#include <cerrno>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "../base/compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline constexpr int standard_output = 1;
inline constexpr int standard_error = 2;

inline std::string error_text(int error) { return std::generic_category().message(error); }

// Tells one file from another, whatever their names are.
struct file_identity {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  bool operator==(const file_identity&) const = default;
};

struct file_status {
  file_identity identity;
  std::uint64_t size = 0;
  std::int64_t modified = 0;  // seconds since the epoch
  std::int64_t changed = 0;   // the same, but a rename counts too; 0 on Windows
  int permissions = 0;
  bool deleted = false;
  bool regular = false;
  bool folder = false;
  bool device = false;  // a terminal, for example
  bool owned = false;   // by the effective user
  bool shared = false;  // others have some access
};

// Follows symbolic links. On failure it returns nothing, and sets errno.
inline std::optional<file_status> status_of(const std::string& path) noexcept;

// Like status_of(), but describes a symbolic link itself and not its target.
__attribute__((cold)) inline std::optional<file_status> link_status_of(
    const std::string& path) noexcept;

// A rename replaces whatever is at `to`.
inline int rename_file(const std::string& from, const std::string& to) noexcept;
inline int remove_file(const std::string& path) noexcept;
inline int make_private_folder(const std::string& path) noexcept;

// Returns whether the descriptor leads to a terminal that understands escape sequences.
inline bool is_terminal(int descriptor) noexcept;

// Returns whether the process has a limit on file sizes, past which a write raises SIGXFSZ.
inline bool file_size_is_limited() noexcept;

struct write_result {
  std::size_t written = 0;
  int error = 0;
};

// Returns false if the time runs out, which a `timeout_ms` of -1 never does. A signal does not cut
// the wait short.
inline bool wait_until_writable(int descriptor, int timeout_ms) noexcept;

inline std::optional<file_status> status_of(int descriptor) noexcept;

// Writes everything, unless there is an error. It carries on after short writes and signals, and
// waits even on a non-blocking descriptor.
inline write_result write_all(int descriptor, std::string_view bytes) noexcept;

// Writes what the descriptor takes without waiting, and gives EAGAIN if that is not all. A pipe
// gets whole lines in each write, so that other processes' lines do not come between their parts.
inline write_result write_available(int descriptor, std::string_view lines) noexcept;

// Writes everything, but gives ETIMEDOUT once the descriptor has taken nothing for `patience_ms`.
inline write_result write_impatiently(int descriptor, std::string_view lines,
                                      int patience_ms) noexcept {
  write_result total;
  do {
    const write_result part = write_available(descriptor, lines.substr(total.written));
    total = {total.written + part.written, part.error};
  } while (total.error == EAGAIN && wait_until_writable(descriptor, patience_ms));
  return {total.written, total.error == EAGAIN ? ETIMEDOUT : total.error};
}

// Owns an open file. Programs that the host starts do not inherit its descriptor, which never has
// the number of a standard stream. If opening fails, the object is false and error() says why.
class file {
 public:
  enum class mode {
    read,
    create_private,  // mode 0600; fails on anything that exists, a symbolic link included
  };

  file() = default;
  file(const std::string& path, mode how) noexcept : file(open(path, how)) {}

  // Opens a log to append to. A file that this creates gets `permissions`, or with
  // usual_permissions 0666 less the umask.
  static constexpr int usual_permissions = -1;
  enum class if_present { open, fail };  // `fail` gives EEXIST
  static inline file for_appending(const std::string& path, int permissions,
                                   if_present existing = if_present::open) noexcept;

  // Duplicates the program's own descriptor for what is at `path`, or gives no file if there is
  // none. It considers standard output and error, under any name, and the descriptor that /dev/fd/N
  // names.
  __attribute__((cold)) static inline file for_own_stream(const std::string& path) noexcept;

  // Adopts the result of a system call that returns a descriptor or sets errno.
  inline explicit file(int descriptor) noexcept;
  file(file&& other) noexcept { *this = std::move(other); }
  file& operator=(file&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    std::swap(error_, other.error_);
    return *this;
  }
  inline ~file();

  explicit operator bool() const noexcept { return descriptor_ >= 0; }
  int descriptor() const noexcept { return descriptor_; }
  int error() const noexcept { return error_; }

  std::optional<file_status> status() const noexcept { return status_of(descriptor_); }

  // Lets go of the descriptor, without closing it, unless it still leads to `expected`. Daemons
  // close descriptors that they did not open, and the number may then be given to a file of the
  // host's.
  void forget_unless(file_identity expected) noexcept {
    if (descriptor_ < 0) return;
    if (const auto now = status(); !now || now->identity != expected) descriptor_ = -1;
  }

  // Takes an advisory lock between processes, which lasts while the file is open or mapped. Returns
  // false if another holds it. A file system without locks always grants it.
  inline bool try_lock() const noexcept;
  inline void unlock() const noexcept;

  // Returns whether another holds the lock. Callers that only ask do not shut each other out.
  inline bool is_locked() const noexcept;

  // Returns once the writes that other processes have begun are complete, on file systems that let
  // a reader see part of one.
  inline void await_writes() const noexcept;

  // Returns zero if the byte cannot be read.
  inline char byte_at(std::uint64_t offset) const noexcept;

  // Appends up to `limit` bytes to `content`.
  inline int read(std::size_t limit, std::string& content) const;

 private:
  static inline int open(const std::string& path, mode how) noexcept;

  int descriptor_ = -1;
  int error_ = 0;
};

inline int read_file(const std::string& path, std::size_t limit, std::string& content) {
  const file source(path, file::mode::read);
  return source ? source.read(limit, content) : source.error();
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

#ifdef _WIN32
#include "windows/file.hpp"
#else
#include "posix/file.hpp"
#endif
