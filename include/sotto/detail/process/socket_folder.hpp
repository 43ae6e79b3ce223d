// The names of control sockets in the folder that a user's processes share, and the removal of
// those that nobody listens on any more.
//
// Containers may share that folder, and each has its own process ids. So the id in a name is only a
// hint, and the system says who listens there.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "../base/hash.hpp"
#include "../filter/words.hpp"
#include "../platform/control_socket.hpp"
#include "../platform/folder.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail::control {

// A socket is named PROGRAM.PID.socket, or PROGRAM.PID-NUMBER.socket if another process has that.
struct socket_name {
  static constexpr std::string_view extension = ".socket";
  static constexpr std::size_t program_limit = 32;

  // The id is 0 if `name` is not that of a control socket.
  SOTTO_DETAIL_COLD explicit socket_name(std::string_view name) noexcept {
    if (!name.ends_with(extension)) return;
    name.remove_suffix(extension.size());
    const std::size_t dot = name.rfind('.');
    if (dot == std::string_view::npos) return;
    const std::size_t dash = name.find('-', dot);
    program = name.substr(0, dot);
    id = static_cast<std::uint32_t>(
        parse_number(name.substr(0, dash).substr(dot + 1), INT32_MAX).value_or(0));
    has_number = dash != std::string_view::npos;
  }

  std::string_view program;
  std::uint32_t id = 0;  // the one that the process sees as its own
  bool has_number = false;
};

// Returns a number from 1 to 65536 that differs from one call, and one process, to the next.
inline std::uint32_t draw_number() noexcept {
  return 1 + (hash_step(process_id(), static_cast<std::uint64_t>(steady_time())) & 0xffff);
}

SOTTO_DETAIL_COLD bool remove_if_stale(const std::string& path) noexcept {
  return control_socket().connect(path) == ECONNREFUSED && remove_file(path) == 0;
}

// A process that is killed, or calls _exit, leaves its socket behind. If each new one looked at all
// the others, starting N workers would take N * N steps. So it always gets past 16 that stay, and
// past N with a chance of 16 in N, which still leaves few stale ones beside the live ones.
SOTTO_DETAIL_COLD void remove_stale_sockets(const std::string& folder) {
  std::uint32_t left = 16 * 65536 / draw_number();
  for (folder_listing names(folder); left != 0 && names.next();) {
    const socket_name name(names.name());
    // Connecting wakes the listener, so a socket whose id is in use is taken to be live.
    const bool stays = name.id == 0 || (!name.has_number && process_exists(name.id)) ||
                       !remove_if_stale(concat({folder, "/", names.name()}));
    if (stays) --left;
  }
}

// Makes `listener` listen under a free name, which it leaves in `path`. Returns 0 or an errno
// value.
SOTTO_DETAIL_COLD int listen_in(const std::string& folder, control_socket& listener,
                                std::string& path) {
  remove_stale_sockets(folder);
  const std::string stem = concat(
      {folder, "/", program_name().substr(0, socket_name::program_limit), ".", process_id()});
  path = concat({stem, socket_name::extension});
  remove_if_stale(path);
  int error = listener.listen(path);
  for (int tries = 0; error == EADDRINUSE && tries < 8; ++tries) {
    path = concat({stem, "-", draw_number(), socket_name::extension});
    error = listener.listen(path);
  }
  return error;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail::control
