// The POSIX side of ../process.hpp, which states the contracts.
#pragma once

#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "../../base/compiler.hpp"

#ifdef __linux__
#include <sys/auxv.h>
#else
extern "C" char** environ;  // only Linux's <unistd.h> declares it
#endif

#include "../../base/concat.hpp"
#include "../file.hpp"
#include "../process.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline std::uint32_t process_id() noexcept { return static_cast<std::uint32_t>(::getpid()); }

inline std::string_view program_name() noexcept {
#ifdef __linux__
  return program_invocation_short_name;
#else
  return ::getprogname();
#endif
}

// Returns whether the process has rights that whoever started it lacks, as a set-uid program does.
inline bool is_privileged() noexcept {
#ifdef __linux__
  return ::getauxval(AT_SECURE) != 0;
#else
  return ::issetugid() != 0;
#endif
}

inline std::string_view environment_value(const char* name) noexcept {
  const char* value = is_privileged() ? nullptr : std::getenv(name);
  return value ? value : "";
}

inline const char* const* environment_entries() noexcept {
  return is_privileged() ? nullptr : ::environ;
}

inline std::string memory_folder() {
  const std::string session(environment_value("XDG_RUNTIME_DIR"));
  // After su the variable still names the other user's folder, which root could write to.
  const file_status status = status_of(session).value_or(file_status{});
  if (session.starts_with('/') && status.folder && status.owned &&
      ::access(session.c_str(), W_OK) == 0)
    return concat({session, "/sotto"});
  const bool has_shm = ::access("/dev/shm", W_OK) == 0;
  return concat({has_shm ? "/dev/shm/sotto-" : "/tmp/sotto-", ::geteuid()});
}

inline void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) noexcept {
  ::pthread_atfork(before, in_parent, in_child);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
