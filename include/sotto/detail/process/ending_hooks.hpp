// The functions by which other loggers' front ends flush their own files when the process ends.
#pragma once

#include <atomic>

#include "../base/compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A list that only grows, and needs no lock, so that a signal handler can walk it.
class ending_hooks {
 public:
  SOTTO_DETAIL_COLD void add(void (*flush)() noexcept) {
    auto* const added = new hook{flush, first_.load()};  // kept for the life of the process
    while (!first_.compare_exchange_weak(added->next, added)) {
    }
  }

  void call() const noexcept {
    for (const hook* each = first_.load(); each; each = each->next) each->flush();
  }

 private:
  struct hook {
    void (*flush)() noexcept;
    const hook* next;
  };

  std::atomic<const hook*> first_{nullptr};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
