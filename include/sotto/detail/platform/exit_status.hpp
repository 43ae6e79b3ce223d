// Learning the status with which the process exits. Only glibc tells it, through on_exit.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstdlib>

#include "../base/compiler.hpp"

#ifdef __GLIBC__
#include <dlfcn.h>
#include <unwind.h>
#endif

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

#ifdef __GLIBC__

// Tells one listener the status of exit() or of a return from main(). It does so as late as it can,
// so that a process which crashes in a static destructor is not taken for one that exited: once
// glibc has given the status and has also come to this module's finalizers, in either order.
//
// Thread-safe, without a lock. Each module has its own copy of the state.
class SOTTO_DETAIL_LOCAL exit_status {
 public:
  using listener = void (*)(int status);

  // Only the first call counts. The module must have been pinned with keep_loaded().
  SOTTO_DETAIL_COLD static void watch(listener tell) noexcept {
    // A module cannot be pinned once dlclose is at work on it, and on_exit cannot be undone.
    if (is_finalized_.load() || listener_.load() || is_inside_dlclose()) return;
    if (!listener_.exchange(tell)) ::on_exit(take_status, nullptr);
  }

  // For the module's finalizer below.
  static void note_finalizer() noexcept {
    if (!is_finalized_.exchange(true)) tell_if_due();
  }

 private:
  static constexpr int not_given = -1;

  static void take_status(int status, void*) noexcept {
    status_.store(status & 0xff);  // as the parent sees it
    tell_if_due();
  }

  static void tell_if_due() noexcept {
    if (is_finalized_.load() && status_.load() != not_given) listener_.load()(status_.load());
  }

  static bool is_inside_dlclose() noexcept {
    bool found = false;
    _Unwind_Backtrace(
        [](_Unwind_Context* frame, void* result) {
          if (_Unwind_GetRegionStart(frame) == reinterpret_cast<std::uintptr_t>(&::dlclose))
            *static_cast<bool*>(result) = true;
          return _URC_NO_REASON;
        },
        &found);
    return found;
  }

  static inline constinit std::atomic<listener> listener_{nullptr};
  static inline constinit std::atomic<int> status_{not_given};
  static inline constinit std::atomic<bool> is_finalized_{false};
};

// At exit this runs after the program's static destructors, and in dlclose before the module's.
SOTTO_DETAIL_LOCAL __attribute__((destructor)) inline void finalize_exit_status() noexcept {
  exit_status::note_finalizer();
}

#else

// The listener is never called.
class exit_status {
 public:
  static void watch(void (*)(int status)) noexcept {}
};

#endif

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
