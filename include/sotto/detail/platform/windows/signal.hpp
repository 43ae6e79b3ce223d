// The signals of a crash, as the C library makes them out of Windows' exceptions. It tells no
// address, and a stack overflow leaves no room for a handler.
#pragma once

#include <array>
#include <csignal>
#include <string_view>
#include <utility>

#include "api.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Describes a crash to the handler. Here only the signal's number is known.
struct crash_signal {
  int number = 0;

  std::string_view name() const noexcept {
    switch (number) {
      case SIGSEGV: return "SIGSEGV";
      case SIGFPE: return "SIGFPE";
      case SIGILL: return "SIGILL";
      default: return "SIGABRT";
    }
  }

  bool is_abort() const noexcept { return number == SIGABRT; }
  bool has_address() const noexcept { return false; }
  const void* address() const noexcept { return nullptr; }
  bool is_from_timer() const noexcept { return false; }

  template <class Walk>
  void with_interrupted_state(Walk walk) const {
    walk(nullptr);
  }
};

struct code_module {
  std::string_view path;
  const void* base = nullptr;
};

// Learning a module's name here would allocate.
inline code_module module_holding(const void*) noexcept { return {}; }

// With the status that the C library gives for any signal.
[[noreturn]] inline void die_by(int) noexcept {
  for (;;) win32::terminate_process(win32::get_current_process(), 3);
}

// Ends the process if it still exists after some seconds. With 0 seconds it does nothing.
class abort_deadline {
 public:
  explicit abort_deadline(unsigned seconds, int = SIGABRT) noexcept {
    if (seconds == 0) return;
    win32::create_timer(
        &timer_, 0, [](void*, unsigned char) { die_by(SIGABRT); }, nullptr, seconds * 1000, 0, 0);
  }
  abort_deadline(const abort_deadline&) = delete;
  abort_deadline& operator=(const abort_deadline&) = delete;
  ~abort_deadline() {
    if (timer_ != 0) win32::delete_timer(0, timer_, 0);
  }

 private:
  win32::handle timer_ = 0;
};

enum class signal_reach { none, unhandled, all };

// The handlers of SEGV, FPE, ILL and ABRT, and those that they replaced. ../signal.hpp says what
// each function does.
class crash_signals {
 public:
  template <void (*Handle)(const crash_signal&)>
  void install(signal_reach reach) noexcept {
    if (std::exchange(reach_, reach) == reach) return;
    void (*const handler)(int) = [](int number) { Handle({number}); };
    for (auto& [number, previous] : handled_) {
      // Only setting a handler tells which one there was.
      const auto current = std::signal(number, SIG_DFL);
      if (current != handler) previous = current;
      const bool takes =
          reach == signal_reach::all || (reach == signal_reach::unhandled && previous == SIG_DFL);
      std::signal(number, takes ? handler : std::exchange(previous, SIG_DFL));
    }
  }

  bool is_installed(int) const noexcept { return false; }
  bool would_be_ignored(const crash_signal&) const noexcept { return false; }

  // The C library has put the default action back, and runs the instruction that faulted again.
  bool die_on_return(const crash_signal& signal) const noexcept {
    return reach_ == signal_reach::unhandled && !signal.is_abort();
  }

  void call_previous(const crash_signal& signal) const {
    for (const auto& [number, previous] : handled_) {
      if (number == signal.number && previous != SIG_DFL && previous != SIG_IGN) previous(number);
    }
  }

 private:
  struct handled {
    int number;
    void (*previous)(int);
  };
  std::array<handled, 4> handled_{{{SIGSEGV, {}}, {SIGFPE, {}}, {SIGILL, {}}, {SIGABRT, {}}}};
  signal_reach reach_ = signal_reach::none;
};

// Handlers run on the thread's own stack.
class signal_stack {
 public:
  void give_to_this_thread() const noexcept {}
  void take_from_this_thread() const noexcept {}
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
