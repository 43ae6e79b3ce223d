// The POSIX side of ../host.hpp, which states the contracts.
#pragma once

#include <fcntl.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "../host.hpp"
#include "../process.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline std::string host_name() {
  char name[256]{};
  return ::gethostname(name, sizeof name - 1) == 0 ? name : "(unknown)";
}

inline std::string user_name() {
  if (const std::string_view name = environment_value("USER"); !name.empty())
    return std::string(name);
  passwd account{};
  passwd* found = nullptr;
  char room[4096];
  ::getpwuid_r(::geteuid(), &account, room, sizeof room, &found);
  return found ? found->pw_name : "";
}

inline bool is_in_environment(const char* name) noexcept {
  return !is_privileged() && std::getenv(name) != nullptr;
}

inline int open_own_log(const std::string& path, int permissions) noexcept {
  constexpr int flags = O_WRONLY | O_APPEND | O_NOFOLLOW;
  int opened = open_descriptor(path.c_str(), flags | O_CREAT | O_EXCL, permissions);
  if (opened < 0 && errno == EEXIST) {
    opened = open_descriptor(path.c_str(), flags);
    if (opened >= 0 && !status_of(opened).value_or(file_status{}).owned) {
      ::close(std::exchange(opened, -1));
      errno = EEXIST;
    }
  }
  return to_high_descriptor(opened);
}

inline void replace_link(const std::string& path, const std::string& target) noexcept {
  ::unlink(path.c_str());
  [[maybe_unused]] const int failed = ::symlink(target.c_str(), path.c_str());
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
