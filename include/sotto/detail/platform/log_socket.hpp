// The client's socket to a syslog daemon or to the journal. Windows has none, so there every call
// fails.
#pragma once

#include <cstring>
#include <string>
#include <string_view>

#include "file.hpp"
#include "quiet_write.hpp"

#ifndef _WIN32
#include <sys/mman.h>

#include "posix/local_socket.hpp"
#endif

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

#if defined(__linux__)
inline constexpr const char* system_log_socket = "/dev/log";
#elif defined(__APPLE__)
inline constexpr const char* system_log_socket = "/var/run/syslog";
#elif defined(_WIN32)
inline constexpr const char* system_log_socket = "the system log";  // it has no socket
#else
inline constexpr const char* system_log_socket = "/var/run/log";
#endif

#ifdef _WIN32
// Windows has no syslog or journal, so this one never connects. It has no state to lock.
class log_socket {
 public:
  int connect(const std::string&) noexcept { return ENOSYS; }
  bool is_stream() const noexcept { return false; }
  int descriptor() const noexcept { return -1; }
  write_result send(std::string_view) const noexcept { return {0, ENOSYS}; }
  int send_as_file(std::string_view) const noexcept { return ENOSYS; }
};
#else
// It sends datagrams, or a stream if that is what the daemon listens for. It has no lock, so one
// thread at a time may use it. Functions that return an int give 0 or an errno value.
class log_socket : public local_socket {
 public:
  int connect(const std::string& path) noexcept {
    int error = open(SOCK_DGRAM, path);
    is_stream_ = error == EPROTOTYPE;
    if (is_stream_) error = open(SOCK_STREAM, path);
    return error == EAGAIN ? ECONNREFUSED : error;  // it accepts no more connections
  }

  bool is_stream() const noexcept { return is_stream_; }

  // Gives EAGAIN if the receiver has no room.
  write_result send(std::string_view message) noexcept {
    if (!is_open()) return {0, ENOTCONN};
    return without_write_signals([&] { return send_all(message); });
  }

  // Sends a message that send() has found too large, in the journal's way: an empty datagram
  // carries the descriptor of a sealed file in memory, which holds the message.
  int send_as_file([[maybe_unused]] std::string_view message) const noexcept {
#if defined(__linux__) && defined(MFD_ALLOW_SEALING)
    if (!wait_until_writable(descriptor(), 0)) return EAGAIN;
    const file memory(::memfd_create("sotto", MFD_CLOEXEC | MFD_ALLOW_SEALING));
    if (!memory) return memory.error();
    const int sealed = memory.descriptor();
    if (const int error = write_quietly(sealed, message).error) return error;
    ::fcntl(sealed, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE | F_SEAL_SEAL);

    alignas(cmsghdr) char control[CMSG_SPACE(sizeof sealed)]{};
    cmsghdr rights{};
    rights.cmsg_len = CMSG_LEN(sizeof sealed);
    rights.cmsg_level = SOL_SOCKET;
    rights.cmsg_type = SCM_RIGHTS;
    std::memcpy(control, &rights, sizeof rights);
    std::memcpy(control + CMSG_LEN(0), &sealed, sizeof sealed);
    iovec nothing{};  // qemu-user 7 reports success but sends no datagram that has no parts
    msghdr datagram{};
    datagram.msg_iov = &nothing;
    datagram.msg_iovlen = 1;
    datagram.msg_control = control;
    datagram.msg_controllen = sizeof control;
    return error_unless(::sendmsg(descriptor(), &datagram, MSG_NOSIGNAL) >= 0);
#else
    return EMSGSIZE;
#endif
  }

 private:
  write_result send_all(std::string_view message) const noexcept {
    std::size_t sent = 0;
    while (sent < message.size()) {
      const ssize_t count = ::send(descriptor(), message.data() + sent, message.size() - sent, 0);
      const int error = error_unless(count >= 0);
      if (count >= 0) sent += static_cast<std::size_t>(count);
      if (error != 0 && error != EINTR) return {sent, error};
    }
    return {sent, 0};
  }

  bool is_stream_ = false;
};
#endif

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
