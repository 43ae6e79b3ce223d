// Threads: who they are, when they end, and sotto's own.
#pragma once

#include <pthread.h>
#include <sched.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <span>

#include "../base/compiler.hpp"

#ifndef _WIN32
#include "posix/thread_pointer.hpp"
#endif

#if defined(__linux__)
#include <sys/syscall.h>
#include <unistd.h>
#elif defined(_WIN32)
#include "windows/thread_pointer.hpp"
#elif defined(__NetBSD__)
#include <lwp.h>
#elif !defined(__APPLE__)
#include <pthread_np.h>
#endif

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline std::uint32_t thread_id() noexcept {
#if defined(__linux__)
  return static_cast<std::uint32_t>(::syscall(SYS_gettid));
#elif defined(_WIN32)
  return win32::get_current_thread_id();
#elif defined(__NetBSD__)
  return static_cast<std::uint32_t>(::_lwp_self());
#elif defined(__APPLE__)
  std::uint64_t id = 0;
  ::pthread_threadid_np(nullptr, &id);
  return static_cast<std::uint32_t>(id);
#else
  return static_cast<std::uint32_t>(::pthread_getthreadid_np());
#endif
}

// Fills `name`, of at least 16 bytes, with a C string.
inline void read_thread_name(std::span<char> name) noexcept {
  if (::pthread_getname_np(::pthread_self(), name.data(), name.size()) != 0) name[0] = '\0';
}

inline void set_thread_name(const char* name) noexcept {
#if defined(__APPLE__)
  ::pthread_setname_np(name);
#elif defined(__NetBSD__)
  ::pthread_setname_np(::pthread_self(), "%s", const_cast<char*>(name));
#else
  ::pthread_setname_np(::pthread_self(), name);
#endif
}

// Identifies the calling thread. Unlike thread_id(), it stays the same in the child of a fork.
inline std::uintptr_t thread_token() noexcept {
  return __builtin_bit_cast(std::uintptr_t, ::pthread_self());
}

inline void yield_thread() noexcept { ::sched_yield(); }

// Hides sotto's system calls from the calling thread: errno is kept, and a pending cancellation
// waits for the host's next cancellation point.
class host_guard {
 public:
  host_guard() noexcept { ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_); }
  host_guard(const host_guard&) = delete;
  host_guard& operator=(const host_guard&) = delete;
  ~host_guard() {
    ::pthread_setcancelstate(cancel_state_, nullptr);
    errno = error_;
#ifdef _WIN32
    win32::set_last_error(last_error_);
#endif
  }

 private:
#ifdef _WIN32
  win32::dword last_error_ = win32::get_last_error();
#endif
  int error_ = errno;
  int cancel_state_ = 0;
};

// A thread that takes none of the host's signals. Unlike std::thread, it fails to start without
// throwing, and may be forgotten in a forked child.
class background_thread {
 public:
  template <auto Run, class Owner>
  bool start(Owner& owner) noexcept {
    const auto run = [](void* argument) -> void* {
      (static_cast<Owner*>(argument)->*Run)();
      return nullptr;
    };
    return start(run, &owner);
  }

  SOTTO_DETAIL_COLD bool start(void* (*run)(void*), void* argument) noexcept {
#ifdef _WIN32
    // Exit kills threads, locks held or not, before it runs a DLL's destructors.
    return win32::is_in_executable() && ::pthread_create(&handle_, nullptr, run, argument) == 0;
#else
    sigset_t blocked;
    sigset_t previous;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) sigdelset(&blocked, fault);
    ::pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    const bool started = ::pthread_create(&handle_, nullptr, run, argument) == 0;
    ::pthread_sigmask(SIG_SETMASK, &previous, nullptr);
    return started;
#endif
  }

  bool is_current() const noexcept { return ::pthread_equal(handle_, ::pthread_self()) != 0; }
  void join() const noexcept { ::pthread_join(handle_, nullptr); }
  void detach() const noexcept { ::pthread_detach(handle_); }

 private:
  pthread_t handle_{};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
