// Makes a write to a closed pipe, or past the limit on file sizes, fail with an error. A plain
// write would raise SIGPIPE or SIGXFSZ, and so end the host.
#pragma once

#include <pthread.h>

#include <cerrno>
#include <csignal>

#include "file.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

#ifdef _WIN32
template <class Write>
write_result without_write_signals(Write write) noexcept {
  return write();
}
#else
// Blocks SIGPIPE and SIGXFSZ until release(). Signal actions belong to the host, so only this
// thread's mask is touched.
class held_write_signals {
 public:
  SOTTO_DETAIL_OUTLINE held_write_signals() noexcept {
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    ::pthread_sigmask(SIG_BLOCK, &blocked, &previous_);
    had_pipe_ = sigismember(&previous_, SIGPIPE) == 1 && is_pending(SIGPIPE);
    had_size_ = sigismember(&previous_, SIGXFSZ) == 1 && is_pending(SIGXFSZ);
  }

  // Swallows the signal that comes with a write's error, unless the host had one pending.
  SOTTO_DETAIL_OUTLINE void release(int error) const noexcept {
    const bool raised_pipe = error == EPIPE && !had_pipe_;
    const bool raised_size = error == EFBIG && !had_size_;
    if (int raised = raised_pipe ? SIGPIPE : SIGXFSZ;
        (raised_pipe || raised_size) && is_pending(raised)) {
      sigset_t wanted;
      sigemptyset(&wanted);
      sigaddset(&wanted, raised);
      ::sigwait(&wanted, &raised);
    }
    ::pthread_sigmask(SIG_SETMASK, &previous_, nullptr);
  }

 private:
  SOTTO_DETAIL_COLD static bool is_pending(int signal) noexcept {
    sigset_t pending;
    return ::sigpending(&pending) == 0 && sigismember(&pending, signal) == 1;
  }

  sigset_t previous_;
  bool had_pipe_;
  bool had_size_;
};

// Runs `write`, which returns a write_result, and swallows the SIGPIPE or SIGXFSZ that it raises.
template <class Write>
write_result without_write_signals(Write write) noexcept {
  const held_write_signals held;
  const write_result result = write();
  held.release(result.error);
  return result;
}
#endif

inline write_result write_quietly(int descriptor, std::string_view bytes) noexcept {
  return without_write_signals([&] { return write_all(descriptor, bytes); });
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
