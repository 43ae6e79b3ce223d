// The signals of a crash. Apart from installing handlers and stacks, all of this is safe in one.
#pragma once

#include "../base/compiler.hpp"

#ifdef _WIN32
#include "windows/signal.hpp"
#else

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <string_view>
#include <utility>

#include "mapping.hpp"
#include "thread.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// What a handler is told.
struct crash_signal {
  int number = 0;
  siginfo_t* info = nullptr;
  void* context = nullptr;

  std::string_view name() const noexcept {
    switch (number) {
      case SIGSEGV: return "SIGSEGV";
      case SIGBUS: return "SIGBUS";
      case SIGFPE: return "SIGFPE";
      case SIGILL: return "SIGILL";
      default: return "SIGABRT";
    }
  }

  bool is_abort() const noexcept { return number == SIGABRT; }
  // Whether the processor raised it for a fault, and nobody sent it.
  bool has_address() const noexcept { return info->si_code > 0 && !is_abort(); }
  const void* address() const noexcept { return info->si_addr; }
  bool is_from_timer() const noexcept { return info->si_code == SI_TIMER; }

  // Calls `walk` with the interrupted instruction, or with null where that is not known. After a
  // call through a bad pointer there is no code to unwind from, so for the while the interrupted
  // state is that of the call.
  template <class Walk>
  void with_interrupted_state(Walk walk) const {
#if defined(__linux__) && (defined(__x86_64__) || defined(__aarch64__))
    auto& registers = static_cast<ucontext_t*>(context)->uc_mcontext;
#ifdef __x86_64__
    auto& counter = registers.gregs[REG_RIP];
    auto& stack = registers.gregs[REG_RSP];
    const auto undo_call = [&] {
      counter = *reinterpret_cast<const greg_t*>(stack) - 1;
      stack += 8;
    };
#else
    auto& counter = registers.pc;
    auto& stack = registers.sp;
    const auto undo_call = [&] { counter = registers.regs[30] - 4; };
#endif
    const auto saved = std::pair(counter, stack);
    const auto instruction = [&counter] { return reinterpret_cast<const void*>(counter); };
    if (number == SIGSEGV && has_address() && address() == instruction()) undo_call();
    walk(instruction());
    counter = saved.first;
    stack = saved.second;
#else
    walk(nullptr);
#endif
  }
};

struct code_module {
  std::string_view path;
  const void* base = nullptr;  // null if no module holds the address
};

// Allocates nothing, but takes the loader's lock.
inline code_module module_holding(const void* address) noexcept {
  Dl_info info{};
  if (::dladdr(address, &info) == 0 || !info.dli_fname) return {};
  return {info.dli_fname, info.dli_fbase};
}

inline void unblock_signal(int number) noexcept {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  ::pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
}

// Ends the process by the default action of the signal.
[[noreturn]] inline void die_by(int number) noexcept {
  std::signal(number, SIG_DFL);
  unblock_signal(number);
  std::raise(number);
  ::_exit(128 + number);  // process 1 of a container ignores signals that it sends itself
}

// If it still exists after some seconds, it raises `number` on this thread. Only Linux has such a
// timer: elsewhere SIGALRM ends the process. With 0 seconds it does nothing.
class abort_deadline {
 public:
  SOTTO_DETAIL_COLD explicit abort_deadline(unsigned seconds,
                                            [[maybe_unused]] int number = SIGABRT) noexcept
      : is_set_(seconds != 0) {
    if (!is_set_) return;
#ifdef __linux__
    unblock_signal(number);
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = number;
#ifdef sigev_notify_thread_id
    event.sigev_notify_thread_id = static_cast<pid_t>(thread_id());
#else  // older glibc has no public name for it
    event._sigev_un._tid = static_cast<pid_t>(thread_id());
#endif
    const itimerspec once{{0, 0}, {seconds, 0}};
    if (::syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer_) == 0 &&
        ::syscall(SYS_timer_settime, timer_, 0, &once, nullptr) == 0) {
      return;
    }
#endif
    std::signal(SIGALRM, SIG_DFL);
    unblock_signal(SIGALRM);
    ::alarm(seconds);
  }
  abort_deadline(const abort_deadline&) = delete;
  abort_deadline& operator=(const abort_deadline&) = delete;
  SOTTO_DETAIL_COLD ~abort_deadline() {
    if (!is_set_) return;
#ifdef __linux__
    if (::syscall(SYS_timer_delete, timer_) == 0) return;
#endif
    ::alarm(0);
  }

 private:
  bool is_set_;
  [[maybe_unused]] int timer_ = -1;
};

// Which of the crash signals sotto handles.
enum class signal_reach { none, unhandled, all };

// The handlers of SEGV, BUS, FPE, ILL and ABRT, and those that they replaced. Not thread-safe.
class crash_signals {
 public:
  // A handler that the program has installed since the last call stays in place.
  template <void (*Handle)(const crash_signal&)>
  SOTTO_DETAIL_COLD void install(signal_reach reach) noexcept {
    if (std::exchange(reach_, reach) == reach) return;
    handler_ = [](int number, siginfo_t* info, void* context) {
      // A second fault while its signal is blocked would end the process by the wrong signal.
      for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) unblock_signal(fault);
      Handle({number, info, context});
    };
    struct sigaction action {};
    action.sa_sigaction = handler_;
    // SA_NODEFER lets the deadline, and a fault in the handler, come back to it.
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    for (auto& [number, previous] : handled_) {
      if (is_installed(number)) ::sigaction(number, &previous, nullptr);
      ::sigaction(number, nullptr, &previous);
      const bool is_default = previous.sa_handler == SIG_DFL;
      if (reach == signal_reach::all || (reach == signal_reach::unhandled && is_default)) {
        ::sigaction(number, &action, nullptr);
      } else {
        previous = {};
      }
    }
  }

  // Whether the system calls sotto's handler, and not one that the program has installed later.
  bool is_installed(int number) const noexcept {
    struct sigaction current {};
    return handler_ && ::sigaction(number, nullptr, &current) == 0 &&
           current.sa_sigaction == handler_;
  }

  // Whether the process would have carried on without sotto. The system drops a signal that is sent
  // to process 1 and has no handler. abort() goes on to end the process in another way.
  bool would_be_ignored(const crash_signal& signal) const noexcept {
    return ::getpid() == 1 && is_unhandled(signal) && !signal.has_address() && !signal.is_abort();
  }

  // Arranges that the signal ends the process once the handler has returned, so that the status and
  // the core are those of a process without one. A fault simply happens again. False if the handler
  // must not return, because another has been called and may have mended the fault.
  SOTTO_DETAIL_COLD bool die_on_return(const crash_signal& signal) const noexcept {
    if (!is_unhandled(signal)) return false;
    std::signal(signal.number, SIG_DFL);
    if (signal.has_address()) return true;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal.number);
    ::pthread_sigmask(SIG_BLOCK, &only, nullptr);
    return std::raise(signal.number) == 0;
  }

  void call_previous(const crash_signal& signal) const {
    for (const auto& [number, previous] : handled_) {
      if (number != signal.number) continue;
      if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN) return;
      if ((previous.sa_flags & SA_SIGINFO) != 0) {
        previous.sa_sigaction(number, signal.info, signal.context);
      } else {
        previous.sa_handler(number);
      }
    }
  }

 private:
  struct handled {
    int number;
    struct sigaction previous;
  };

  // Whether sotto's is the only handler, and stands in for the default action.
  bool is_unhandled(const crash_signal& signal) const noexcept {
    for (const auto& [number, previous] : handled_) {
      if (number == signal.number) return previous.sa_handler == SIG_DFL && is_installed(number);
    }
    return false;
  }

  std::array<handled, 5> handled_{
      {{SIGSEGV, {}}, {SIGBUS, {}}, {SIGFPE, {}}, {SIGILL, {}}, {SIGABRT, {}}}};
  void (*handler_)(int, siginfo_t*, void*) = nullptr;
  signal_reach reach_ = signal_reach::none;
};

// A stack for the handler to run on once the thread's own has overflowed.
class signal_stack {
 public:
  // Leaves a stack that the thread has already, unless it is smaller: the usual SIGSTKSZ holds
  // too little for a report.
  SOTTO_DETAIL_COLD void give_to_this_thread() noexcept {
    constexpr std::size_t size = std::size_t{256} << 10;
    stack_t stack{};
    if (::sigaltstack(nullptr, &stack) != 0) return;
    if ((stack.ss_flags & SS_DISABLE) == 0 && stack.ss_size >= size) return;
    if (!memory_) memory_ = mapping::anonymous(size);
    stack = {};
    stack.ss_sp = memory_.data();
    stack.ss_size = memory_.size();
    if (memory_) ::sigaltstack(&stack, &replaced_);
  }

  void take_from_this_thread() const noexcept {
    stack_t stack{};
    if (!memory_ || ::sigaltstack(nullptr, &stack) != 0 || stack.ss_sp != memory_.data()) return;
    if ((replaced_.ss_flags & SS_DISABLE) == 0) {
      stack = replaced_;
    } else {
      stack.ss_flags = SS_DISABLE;
    }
    ::sigaltstack(&stack, nullptr);
  }

 private:
  mapping memory_;
  stack_t replaced_{};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

#endif
