// The base of the control socket and of the sockets to syslog and the journal.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <string>

#include "../file.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A Unix-domain socket that never blocks, and that notices if the host closes its descriptor. It
// has no lock, so one thread at a time may use it.
class local_socket {
 public:
  ~local_socket() { close(); }

  // Returns false also once the host has closed the descriptor, whose number may be in other use by
  // now.
  SOTTO_DETAIL_COLD bool is_open() noexcept {
    socket_.forget_unless(identity_);
    return static_cast<bool>(socket_);
  }

  SOTTO_DETAIL_COLD void close() noexcept {
    if (is_open()) socket_ = file();
  }

  // This does not check that the host program has left the descriptor open, as is_open() does.
  int descriptor() const noexcept { return socket_.descriptor(); }

 protected:
  // Takes over `opened`, the result of socket() or accept(). Returns 0 or an errno value.
  SOTTO_DETAIL_COLD int adopt(int opened) noexcept {
    if (opened < 0) return errno;
    socket_ = file(to_high_descriptor(opened));
    ::fcntl(descriptor(), F_SETFD, FD_CLOEXEC);
    ::fcntl(descriptor(), F_SETFL, O_NONBLOCK);
    identity_ = socket_.status().value_or(file_status{}).identity;
    return socket_.error();
  }

  // Connects to `path`, or listens there. `type` is SOCK_STREAM or SOCK_DGRAM. Returns 0 or an
  // errno value.
  SOTTO_DETAIL_COLD int open(int type, const std::string& path, bool listens = false) noexcept {
    close();
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    if (path.size() >= sizeof address.sun_path) return ENAMETOOLONG;
    path.copy(address.sun_path, path.size());
#ifdef SOCK_CLOEXEC
    if (const int error = adopt(::socket(AF_UNIX, type | SOCK_CLOEXEC, 0))) return error;
#else
    if (const int error = adopt(::socket(AF_UNIX, type, 0))) return error;
#endif
    const auto* const place = reinterpret_cast<const sockaddr*>(&address);
    const int error = error_unless(listens ? ::bind(descriptor(), place, sizeof address) == 0 &&
                                                 ::listen(descriptor(), SOMAXCONN) == 0
                                           : ::connect(descriptor(), place, sizeof address) == 0);
    if (error != 0) close();
    return error;
  }

 private:
  file socket_;
  file_identity identity_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
