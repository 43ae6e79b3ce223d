// File systems of a test's own, in a mount namespace that ends with the child.
#pragma once

#include <filesystem>
#include <string>

#include "support/support.hpp"

namespace life {

#ifdef __GLIBC__
inline constexpr bool exit_status_is_known = true;
#else
inline constexpr bool exit_status_is_known = false;
#endif

inline constexpr const char* cannot_mount =
    "this system does not let a test mount a file system of its own";

// What to put before a command to run `script` first, with the folder as $0. It is empty if the
// system forbids that.
inline support::command after_mounting(const std::string& folder, const std::string& script) {
  std::filesystem::create_directory(folder);
  const support::command prefix{"unshare", "-rm", "sh", "-c", script + R"( && exec "$@")", folder};
  const bool works = !support::is_emulated() && support::is_installed("unshare") &&
                     support::run(prefix, {.args = {"true"}}).status == 0;
  return works ? prefix : support::command();
}

// Gives the command a tmpfs at `folder`.
inline support::command on_a_small_disk(const std::string& folder, const std::string& size) {
  return after_mounting(folder, "mount -t tmpfs -o size=" + size + R"( none "$0")");
}

// Gives the command an overlayfs at FOLDER/merged, as a container has for its root.
inline support::command on_an_overlay(const std::string& folder) {
  return after_mounting(
      folder, R"(mount -t tmpfs none "$0" && cd "$0" && mkdir lower upper work merged && )"
              "mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work none merged");
}

}  // namespace life
