// What glog's dialect needs of the system: the names of the machine and the user, and a safe way to
// make log files in a folder that everyone can write to.
#pragma once

#include <string>

#include "../base/compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline std::string host_name();
inline std::string user_name();  // empty if it is not known

// Returns whether a variable is set, even to nothing. It is always false in a set-uid or set-gid
// program.
inline bool is_in_environment(const char* name) noexcept;

// Returns a descriptor that appends to the file, or -1 with errno set. Anyone may have put
// something at that path, so it refuses a symbolic link and another user's file.
inline int open_own_log(const std::string& path, int permissions) noexcept;

// Makes `path` a symbolic link to `target`, where the system has them.
inline void replace_link(const std::string& path, const std::string& target) noexcept;

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

#ifdef _WIN32
#include "windows/host.hpp"
#else
#include "posix/host.hpp"
#endif
