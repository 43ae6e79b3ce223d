// What the system says of this process: its id, its name and its environment. It also registers the
// handlers of a fork.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "../base/concat.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline std::uint32_t process_id() noexcept;
inline std::string_view program_name() noexcept;

// Returns an empty text if the variable is unset. It always does in a set-uid or set-gid program,
// whose environment is chosen by someone with fewer rights.
inline std::string_view environment_value(const char* name) noexcept;

// Every "NAME=value", up to a null pointer. It is null itself if there is no environment to trust.
inline const char* const* environment_entries() noexcept;

// Replaces each "%p" with the process's id.
SOTTO_DETAIL_COLD std::string with_process_id(std::string_view path) {
  std::string result;
  for (std::size_t at = 0; (at = path.find("%p")) != std::string_view::npos;) {
    append_all(result, {path.substr(0, at), process_id()});
    path.remove_prefix(at + 2);
  }
  append_all(result, {path});
  return result;
}

inline bool colour_is_welcome() noexcept {
  return environment_value("NO_COLOR").empty() && environment_value("TERM") != "dumb";
}

// Names a folder for this user's short-lived files, on a memory file system where there is one. It
// may not exist yet.
__attribute__((cold)) inline std::string memory_folder();

inline void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) noexcept;

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

#ifdef _WIN32
#include "windows/process.hpp"
#else
#include "posix/process.hpp"
#endif
