// The machine and the user, and log files that are named after them in a shared folder.
#pragma once

#include <string>

#include "../base/compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline std::string host_name();
inline std::string user_name();  // empty if it is not known

// Whether a variable is set, even to nothing. False in a set-uid or set-gid program.
inline bool is_in_environment(const char* name) noexcept;

// A descriptor that appends, or -1 and errno. The folder may be open to everyone, so it refuses a
// symbolic link, and a file that is another user's.
inline int open_own_log(const std::string& path, int permissions) noexcept;

// Makes `path` a symbolic link to `target`, where the system has them.
inline void replace_link(const std::string& path, const std::string& target) noexcept;

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

#ifdef _WIN32
#include "windows/host.hpp"
#else
#include "posix/host.hpp"
#endif
