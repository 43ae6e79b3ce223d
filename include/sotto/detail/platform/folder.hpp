// Paths and folders. These take strings and throw only for lack of memory; <filesystem> is slow to
// compile, and every header-only source file would compile it.
#pragma once

#include <cstdint>
#include <string>

#include "../base/compiler.hpp"
#include "../base/concat.hpp"
#include "file.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Joins a relative path to the present working folder, so that a later chdir does not change its
// meaning.
__attribute__((cold)) inline std::string absolute_path(const std::string& path);

// Creates the folders that lead to a file. It reports no failure, since opening the file will.
__attribute__((cold)) inline void make_parent_folders(const std::string& path);

// Creates `folder` if it is missing. Returns why it cannot be trusted to be this user's alone, or
// an empty string.
SOTTO_DETAIL_COLD std::string prepare_private_folder(const std::string& folder) {
  if (const int cause = make_private_folder(folder))
    return concat({"cannot create the folder ", folder, ": ", error_text(cause)});
  const auto status = link_status_of(folder);
  if (status && status->folder && status->owned && !status->shared) return {};
  return concat({folder, " is not a folder private to this user"});
}

// Returns nanoseconds since the epoch, or 0 if the file is gone.
inline std::int64_t modification_time(const std::string& path) noexcept;

// Reads the names in a folder, in no order and without "." and "..". A name that is added or
// removed meanwhile may or may not appear. One thread at a time may use it.
//
//   for (folder_listing names(folder); names.next();) use(names.name());
class folder_listing {
 public:
  inline explicit folder_listing(const std::string& folder);
  folder_listing(const folder_listing&) = delete;
  folder_listing& operator=(const folder_listing&) = delete;
  inline ~folder_listing();

  int error() const noexcept { return error_; }  // why the folder could not be opened, or 0
  const std::string& name() const noexcept { return name_; }

  SOTTO_DETAIL_COLD bool next() {
    while (read_name()) {
      if (name_ != "." && name_ != "..") return true;
    }
    return false;
  }

 private:
  inline bool read_name();

  void* stream_ = nullptr;
  int error_ = 0;
  std::string name_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

#ifdef _WIN32
#include "windows/folder.hpp"
#else
#include "posix/folder.hpp"
#endif
