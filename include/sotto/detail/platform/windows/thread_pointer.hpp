// The Windows side of thread_pointer, whose contract is in ../posix/thread_pointer.hpp. It uses
// fiber-local storage, because MinGW runs the destructors of pthread keys under a lock that every
// use of a thread_local takes too. One that waited for a mutex would deadlock.
#pragma once

#include <atomic>
#include <memory>

#include "api.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Thread-safe. It must outlive the threads that set it.
class thread_pointer {
 public:
  explicit thread_pointer(void (*on_end)(void*)) noexcept
      : on_end_(on_end), slot_(win32::allocate_fiber_slot(answer)) {}

  void set(void* argument) const noexcept {
    auto* asked = new (std::nothrow) request{*this, argument, win32::get_current_thread_id()};
    if (!win32::set_fiber_slot(slot_, asked)) delete asked;
  }

  void* get() const noexcept {
    const auto* asked = static_cast<const request*>(win32::get_fiber_slot(slot_));
    return asked ? asked->argument : nullptr;
  }

  // The slot is not freed, since Windows would then run the callback for every thread at once.
  void stop_notifying() noexcept { on_end_.store(nullptr); }

 private:
  struct request {
    const thread_pointer& hook;
    void* argument;
    win32::dword thread;
  };

  static void answer(void* value) noexcept {
    const std::unique_ptr<request> asked(static_cast<request*>(value));
    // A thread that deletes another's fiber comes here too.
    if (!asked || asked->thread != win32::get_current_thread_id()) return;
    if (auto* on_end = asked->hook.on_end_.load()) on_end(asked->argument);
  }

  std::atomic<void (*)(void*)> on_end_;
  win32::dword slot_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
