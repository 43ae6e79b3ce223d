// Connects this module to the process's back end, and this thread to its producer.
//
// A module is an executable or a shared library. Each has its own copy of the variables here, which
// only cache what the back end has said, and need no lock.
#pragma once

#include <atomic>

#include "port.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

SOTTO_DETAIL_LOCAL inline constinit std::atomic<const back_end*> known_back_end{nullptr};

// Returns the back end, and starts it if this is the first use of sotto in the process.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE const back_end& the_back_end() noexcept {
  const back_end* found = known_back_end.load(std::memory_order_acquire);  // pairs with the store
  if (SOTTO_DETAIL_UNLIKELY(!found)) {
    found = &find_back_end();
    // It has not started only if this call comes from inside the start. Other threads must wait.
    if (found->is_started.load()) known_back_end.store(found, std::memory_order_release);
  }
  return *found;
}

SOTTO_DETAIL_LOCAL inline port& the_port() noexcept { return the_back_end().statements; }
SOTTO_DETAIL_LOCAL inline controls& the_controls() noexcept { return the_back_end().control; }

SOTTO_DETAIL_LOCAL inline void watch_for_unload();
SOTTO_DETAIL_LOCAL inline constinit module this_module{watch_for_unload};
SOTTO_DETAIL_LOCAL inline constinit static_sites module_sites{};

// The back end stores into this module's slots and sites, so it must hear when they go. Static
// destructors run on dlclose; they run at exit too, and the module may go on logging after that.
inline void watch_for_unload() {
  struct notifier {
    ~notifier() { the_port().forget_module(this_module); }
  };
  static const notifier on_unload;
}

// This has no destructor, since one would keep the module loaded while the thread lives.
SOTTO_DETAIL_LOCAL inline constinit thread_local cached_producer producer_cache{};

// Returns this thread's producer, or null if the thread must first attach to the back end.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE producer* producer_if_cached() noexcept {
  const cached_producer cache = producer_cache;
  const bool valid =
      SOTTO_DETAIL_LIKELY(cache.state) &&
      SOTTO_DETAIL_LIKELY(cache.state->epoch.load(std::memory_order_relaxed) == cache.epoch);
  return valid ? cache.state : nullptr;
}

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_COLD producer& attach_producer() noexcept {
  producer_cache = the_port().attach_thread();
  return *producer_cache.state;
}

// The result must not be kept across a call of the user's code, which may move a fiber to another
// thread.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE producer& this_producer() noexcept {
  producer* state = producer_if_cached();
  return SOTTO_DETAIL_LIKELY(state) ? *state : attach_producer();
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
