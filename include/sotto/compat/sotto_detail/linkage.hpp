// Decides where a dialect's back end is compiled, and lets a module find the dialect's one state.
//
// A package has a static library for each dialect, and defines SOTTO_PACKAGE_GLOG or
// SOTTO_PACKAGE_TVM for those who link it. Any other source file compiles the dialect's back end,
// because <sotto/runtime.hpp> knows nothing of dialects.
#pragma once

#include <atomic>

#include "../../log.hpp"

#if SOTTO_DETAIL_PACKAGED
#define SOTTO_DETAIL_DIALECT_END SOTTO_DETAIL_LOCAL
#define SOTTO_DETAIL_DIALECT_END_BODY SOTTO_DETAIL_BACK_END_BODY
#else
#define SOTTO_DETAIL_DIALECT_END SOTTO_DETAIL_LOCAL inline
#define SOTTO_DETAIL_DIALECT_END_BODY inline
#endif

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Caches this module's pointer to the process's one `State`. It needs no lock, since threads that
// race all get the same pointer from State::find().
template <class State>
struct SOTTO_DETAIL_LOCAL dialect_link {
  static inline constinit std::atomic<State*> known{nullptr};

  SOTTO_DETAIL_COLD static State& find() noexcept {
    State& found = State::find();
    known.store(&found, std::memory_order_release);
    return found;
  }
};

template <class State>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE State& the_dialect() noexcept {
  // Pairs with the store in find().
  State* const known = dialect_link<State>::known.load(std::memory_order_acquire);
  return SOTTO_DETAIL_LIKELY(known) ? *known : dialect_link<State>::find();
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
