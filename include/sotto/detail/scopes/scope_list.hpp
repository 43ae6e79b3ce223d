// The open scopes of one thread or one task.
#pragma once

#include <atomic>
#include <cstdint>

#include "../platform/process.hpp"
#include "../platform/thread.hpp"
#include "../port/scope.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Thread-safe, since a coroutine may end its scopes on any thread and several may share a task. It
// frees itself once it is empty and nobody holds it, and has no pointer to code of its own.
class scope_list {
 public:
  // None of the user's code runs under it, and it is seldom contended. It is marked with the
  // process's id, so a forked child can take it from a thread that stayed behind.
  class lock {
   public:
    SOTTO_DETAIL_OUTLINE lock(scope_list& list, std::uint32_t process) noexcept : list_(list) {
      // Pairs with the release below.
      for (std::uint32_t seen = 0;
           (seen = list.locked_by_.exchange(process, std::memory_order_acquire)) != 0;) {
        if (seen != process) {
          list.mend_after_fork();
          break;
        }
        yield_thread();
      }
    }
    lock(const lock&) = delete;
    lock& operator=(const lock&) = delete;
    SOTTO_DETAIL_OUTLINE ~lock() {
      const bool is_unused = list_.is_released_ && !list_.innermost_;
      list_.locked_by_.store(0, std::memory_order_release);
      if (is_unused) delete &list_;
    }

   private:
    scope_list& list_;
  };

  // The caller holds it. `first_items` come before those of any scope.
  explicit scope_list(std::string_view first_items = {}) {
    if (!first_items.empty()) first_items_.append(first_items);
  }

  // For a caller that knows it to be held.
  void hold() noexcept { holders_.fetch_add(1, std::memory_order_relaxed); }

  SOTTO_DETAIL_OUTLINE void release() noexcept {
    if (holders_.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
    const lock last(*this, process_id());
    is_released_ = true;
  }

  // Never 0. It changes whenever the list does, and may be read without the lock.
  const std::atomic<std::uint64_t>& version() const noexcept { return version_; }

  // The rest need the lock.

  std::uint64_t touch() noexcept {
    const std::uint64_t next = version_.load(std::memory_order_relaxed) + 1;
    version_.store(next, std::memory_order_relaxed);
    return next;
  }

  std::string_view first_items() const noexcept { return first_items_.view(); }
  scope* innermost() const noexcept { return innermost_; }

  void link(scope& added) noexcept {
    added.list = this;
    added.serial = touch();
    added.outer = innermost_;
    if (innermost_) innermost_->inner = &added;
    std::atomic_signal_fence(std::memory_order_release);  // for mend_after_fork
    innermost_ = &added;
  }

  void unlink(const scope& ended) noexcept {
    (ended.inner ? ended.inner->outer : innermost_) = ended.outer;
    if (ended.outer) ended.outer->inner = ended.inner;
    touch();
  }

  // The outermost scope that was opened after `serial` and that no other hides.
  SOTTO_DETAIL_OUTLINE scope* first_after(std::uint64_t serial) const noexcept {
    scope* found = nullptr;
    for (scope* each = innermost_; each && each->serial > serial; each = each->outer) {
      found = each;
      if (each->hides_outer) break;
    }
    return found;
  }

  // Null if it has closed.
  scope* find(std::uint64_t serial) const noexcept {
    scope* each = innermost_;
    while (each && each->serial != serial) each = each->outer;
    return each;
  }

 private:
  ~scope_list() = default;

  // The outward links are whole at every moment.
  SOTTO_DETAIL_COLD void mend_after_fork() noexcept {
    scope* inner = nullptr;
    for (scope* each = innermost_; each; each = each->outer)
      each->inner = std::exchange(inner, each);
    touch();
  }

  std::atomic<std::uint32_t> locked_by_{0};
  std::atomic<int> holders_{1};
  std::atomic<std::uint64_t> version_{1};
  scope* innermost_ = nullptr;
  bool is_released_ = false;
  buffer first_items_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
