// The signals that ask a process to end, SIGTERM, SIGINT and SIGHUP, and quick_exit.
#pragma once

#include <atomic>
#include <cstdlib>

#include "clock.hpp"
#include "signal.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

#ifdef _WIN32
inline constexpr bool has_stop_signals = false;
inline bool is_handled_by(int, void (*)(int)) noexcept { return false; }
inline bool ignores_unhandled_signals() noexcept { return false; }
inline void handle_stop_signals(void (*)(int), bool) noexcept {}
#else
inline constexpr bool has_stop_signals = true;

// Safe in a signal handler.
inline bool is_handled_by(int number, void (*handler)(int)) noexcept {
  struct sigaction current {};
  return ::sigaction(number, nullptr, &current) == 0 && current.sa_handler == handler;
}

// The system drops the signals that process 1 of a container has no handler for.
inline bool ignores_unhandled_signals() noexcept { return ::getpid() == 1; }

// Python handles SIGINT only if that has its default action when the interpreter starts.
#ifdef __ELF__
SOTTO_DETAIL_EXPORT __attribute__((weak)) int python_has_started() __asm__("Py_IsInitialized");
inline bool python_has_yet_to_start() noexcept {
  return python_has_started != nullptr && python_has_started() == 0;
}
#else
inline bool python_has_yet_to_start() noexcept { return false; }
#endif

// Puts `handler` in place of the default action, or the reverse. Any other action stays.
SOTTO_DETAIL_COLD void handle_stop_signals(void (*handler)(int), bool is_on) noexcept {
  struct sigaction action {};
  action.sa_handler = is_on ? handler : SIG_DFL;
  action.sa_flags = is_on ? SA_RESTART | SA_ONSTACK : 0;
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) {
    if (is_on && number == SIGINT && python_has_yet_to_start()) continue;
    if (is_handled_by(number, is_on ? SIG_DFL : handler)) ::sigaction(number, &action, nullptr);
  }
}
#endif

// The C libraries of macOS and MinGW have no quick_exit.
inline void call_at_quick_exit([[maybe_unused]] void (*function)()) noexcept {
#if !defined(_WIN32) && !defined(__APPLE__)
  ::at_quick_exit(function);
#endif
}

// Lets a signal handler wake one thread. Only Linux has a way that a step of the wall clock does
// not disturb, so elsewhere that thread polls.
class signal_event {
 public:
  void raise() noexcept {
    is_raised_.store(1);
#ifdef __linux__
    ::syscall(SYS_futex, &is_raised_, futex_wake, 1);
#endif
  }

  // It may return early.
  void wait([[maybe_unused]] int milliseconds, [[maybe_unused]] int poll_ms) noexcept {
#ifdef __linux__
    const timespec limit{milliseconds / 1000, milliseconds % 1000 * 1'000'000L};
    ::syscall(SYS_futex, &is_raised_, futex_wait, 0, &limit);
#else
    if (is_raised_.load() == 0) sleep_ms(poll_ms);
#endif
    is_raised_.store(0);
  }

 private:
  // FUTEX_WAIT_PRIVATE and FUTEX_WAKE_PRIVATE, since musl does not come with <linux/futex.h>.
  static constexpr int futex_wait = 128;
  static constexpr int futex_wake = 129;

  std::atomic<int> is_raised_{0};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
