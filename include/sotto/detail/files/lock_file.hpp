// A lock between processes, on a file that exists only while the lock is held.
#pragma once

#include <cerrno>
#include <string>
#include <utility>

#include "../platform/file.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// The system releases the lock of a process that is killed, and the next holder then removes its
// file. One thread at a time may use this object.
class lock_file {
 public:
  explicit lock_file(std::string path) noexcept : path_(std::move(path)) {}
  lock_file(const lock_file&) = delete;
  lock_file& operator=(const lock_file&) = delete;
  ~lock_file() { unlock(); }

  const std::string& path() const noexcept { return path_; }

  // Never waits. Returns 0, EBUSY if a later try may work, or EACCES if the file is closed to this
  // user, who then cannot tell whether it is held. Where the file cannot be made, as on a full
  // disk, nobody holds the lock, and this succeeds so that old files can still be deleted.
  SOTTO_DETAIL_COLD int try_lock(int permissions) noexcept {
    file opened = file::for_appending(path_, permissions);
    if (!opened && !link_status_of(path_)) return 0;
    // Another user may have left the file. To lock it, reading is enough.
    if (opened.error() == EACCES) opened = file(path_, file::mode::read);
    if (!opened) return opened.error() == EACCES ? EACCES : EBUSY;
    identity_ = opened.status().value_or(file_status{}).identity;
    file_ = std::move(opened);
    // The last holder may have removed the file since it was opened here.
    if (file_.try_lock() && link_status_of(path_).value_or(file_status{}).identity == identity_)
      return 0;
    close();
    return EBUSY;
  }

  SOTTO_DETAIL_COLD void unlock() noexcept {
    file_.forget_unless(identity_);
    if (file_) remove_file(path_);
    close();
  }

  // The child of a fork calls this, or its descriptor would keep the lock if its parent is killed.
  SOTTO_DETAIL_COLD void close() noexcept {
    file_.forget_unless(identity_);
    file_ = {};
  }

 private:
  std::string path_;
  file file_;
  file_identity identity_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
