// The Unix-domain stream sockets through which the sotto command talks to a running process.
// Windows has none, so there every call fails.
#pragma once

#include <csignal>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "clock.hpp"
#include "file.hpp"
#include "process.hpp"
#include "quiet_write.hpp"

#ifndef _WIN32
#include "posix/local_socket.hpp"
#endif

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

#ifdef _WIN32
inline const char* why_no_control() noexcept { return "this platform has no control socket"; }
inline bool process_exists(std::uint32_t) noexcept { return false; }

// Windows has no control socket, so this one never opens. It has no state to lock.
class control_socket {
 public:
  bool is_open() noexcept { return false; }
  void close() noexcept {}
  int listen(const std::string&) noexcept { return ENOSYS; }
  int connect(const std::string&) noexcept { return ENOSYS; }
  int accept(control_socket&) noexcept { return ENOSYS; }
  bool peer_is_trusted() const noexcept { return false; }
  int receive(char*, std::size_t) noexcept { return -1; }
  write_result send(std::string_view) noexcept { return {0, ENOSYS}; }
  template <class Send>
  void with_extra_room(Send) noexcept {}
};

// With no sockets to wait for, this only sleeps. It has no state to lock.
class socket_waiter {
 public:
  static constexpr std::size_t limit = 16;
  void add(const control_socket&, bool) noexcept {}
  void wait(int timeout_ms) noexcept { sleep_ms(timeout_ms); }
};
#else
// Returns why this process must not listen, or null if it may.
inline const char* why_no_control() noexcept {
  return is_privileged() ? "a set-uid or set-gid program never listens" : nullptr;
}

// Returns whether this user has a process with that id.
inline bool process_exists(std::uint32_t id) noexcept {
  return ::kill(static_cast<pid_t>(id), 0) == 0;
}

// One end of a connection, or a listener. No call waits, and those that open it return 0 or an
// errno value. It has no lock, so one thread at a time may use it.
class control_socket : public local_socket {
 public:
  int listen(const std::string& path) noexcept { return open(SOCK_STREAM, path, true); }
  int connect(const std::string& path) noexcept { return open(SOCK_STREAM, path); }

  // Returns EAGAIN if no client is waiting.
  int accept(control_socket& listener) noexcept {
#ifdef __linux__
    return adopt(::accept4(listener.descriptor(), nullptr, nullptr, SOCK_CLOEXEC));
#else
    return adopt(::accept(listener.descriptor(), nullptr, nullptr));
#endif
  }

  // Returns whether the other end runs as this process's user, or as root.
  bool peer_is_trusted() const noexcept {
#ifdef __linux__
    ucred peer{};
    socklen_t size = sizeof peer;
    if (::getsockopt(descriptor(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return false;
    const uid_t user = peer.uid;
#else
    uid_t user = 0;
    gid_t group = 0;
    if (::getpeereid(descriptor(), &user, &group) != 0) return false;
#endif
    return user == 0 || user == ::geteuid();
  }

  // Returns the id by which this process knows the other end. That is 0 for a process of another
  // container, and nothing where the system does not say.
  std::optional<std::uint32_t> peer_process() const noexcept {
#ifdef __linux__
    ucred peer{};
    socklen_t size = sizeof peer;
    if (::getsockopt(descriptor(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0)
      return static_cast<std::uint32_t>(peer.pid);
#endif
    return std::nullopt;
  }

  // Returns the number of bytes that were read, which may be 0, or -1 once the other end has gone.
  SOTTO_DETAIL_COLD int receive(char* to, std::size_t limit) noexcept {
    const auto count = is_open() ? ::recv(descriptor(), to, limit, 0) : 0;
    if (count > 0) return static_cast<int>(count);
    return count < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : -1;
  }

  // Sends as much as the socket has room for. A lack of room is not an error.
  SOTTO_DETAIL_COLD write_result send(std::string_view bytes) noexcept {
    if (!is_open()) return {0, EBADF};
    return without_write_signals([&]() -> write_result {
      const ssize_t count = ::send(descriptor(), bytes.data(), bytes.size(), 0);
      if (count >= 0) return {static_cast<std::size_t>(count), 0};
      return {0, error_unless(errno == EAGAIN || errno == EINTR)};
    });
  }

  // Doubles the socket's buffer while `send_more` runs, so that a full one takes some last bytes.
  template <class Send>
  void with_extra_room(Send send_more) noexcept {
#ifdef __linux__
    constexpr int reported_factor = 2;  // Linux reports twice the size that was set
#else
    constexpr int reported_factor = 1;
#endif
    int usual = 0;
    socklen_t size = sizeof usual;
    if (!is_open() || ::getsockopt(descriptor(), SOL_SOCKET, SO_SNDBUF, &usual, &size) != 0) return;
    usual /= reported_factor;
    const int doubled = 2 * usual;
    ::setsockopt(descriptor(), SOL_SOCKET, SO_SNDBUF, &doubled, size);
    send_more();
    ::setsockopt(descriptor(), SOL_SOCKET, SO_SNDBUF, &usual, size);
  }
};

// Sleeps until one of up to `limit` sockets may be ready. It copies their descriptors, so its user
// can wait without a lock while other threads close the sockets.
class socket_waiter {
 public:
  static constexpr std::size_t limit = 16;

  void add(const control_socket& socket, bool has_more_to_send) noexcept {
    if (count_ == limit) return;
    wanted_[count_].fd = socket.descriptor();
    wanted_[count_++].events = has_more_to_send ? POLLIN | POLLOUT : POLLIN;
  }

  void wait(int timeout_ms) noexcept {
    if (::poll(wanted_, count_, timeout_ms) < 0) sleep_ms(1);  // or a lasting error would spin
  }

 private:
  pollfd wanted_[limit]{};
  nfds_t count_ = 0;
};
#endif

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
