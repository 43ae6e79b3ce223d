// The Windows side of ../host.hpp, which states the contracts.
#pragma once

#include <cstdlib>

#include "../file.hpp"
#include "../host.hpp"
#include "../process.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline std::string host_name() {
  const std::string_view name = environment_value("COMPUTERNAME");
  return std::string(name.empty() ? "(unknown)" : name);
}

inline std::string user_name() { return std::string(environment_value("USERNAME")); }

inline bool is_in_environment(const char* name) noexcept { return std::getenv(name) != nullptr; }

// The file takes its folder's permissions, and the temporary folder is the user's own.
inline int open_own_log(const std::string& path, int) noexcept {
  return win32::open(path, win32::generic_read | win32::append_data, win32::open_always,
                     win32::the_link_itself);
}

// Making a link takes a privilege.
inline void replace_link(const std::string&, const std::string&) noexcept {}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
