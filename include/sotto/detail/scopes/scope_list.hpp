// The open scopes of one thread or one task.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "../platform/process.hpp"
#include "../platform/thread.hpp"
#include "../port/scope.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

struct span_state;

// A list of scopes, from the outermost to the innermost. It is thread-safe, since a coroutine may
// end its scopes on any thread, and several threads may be in one task. Its `lock` guards it.
//
// It frees itself once it is empty and nobody holds it. It counts its holders itself because a
// std::shared_ptr would point to the code of the module that made it, which may be an unloaded
// plugin.
class scope_list {
 public:
  // Holds the list's spin lock. The user's code never runs under it, and no ranked lock is taken
  // under it. It has no rank of its own because a fork handler cannot find every list. Instead the
  // lock is marked with the process's id, so a child can take it from a thread that stayed behind.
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
      list.locking_thread_.store(thread_token(), std::memory_order_relaxed);
    }
    lock(const lock&) = delete;
    lock& operator=(const lock&) = delete;
    SOTTO_DETAIL_OUTLINE ~lock() {
      const bool is_unused = list_.is_released_ && !list_.innermost_;
      list_.locking_thread_.store(0, std::memory_order_relaxed);
      list_.locked_by_.store(0, std::memory_order_release);
      if (is_unused) delete &list_;
    }

   private:
    scope_list& list_;
  };

  // The new list has one holder, the caller. `first_items` come before those of any scope.
  explicit scope_list(std::string_view first_items = {}) {
    if (!first_items.empty()) first_items_.append(first_items);
  }

  // Adds a holder. The list must have one already.
  void hold() noexcept { holders_.fetch_add(1, std::memory_order_relaxed); }

  SOTTO_DETAIL_OUTLINE void release() noexcept {
    if (holders_.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
    const lock last(*this, process_id());
    is_released_ = true;
  }

  // The version is never 0. It changes whenever the list does, and may be read without the lock.
  const std::atomic<std::uint64_t>& version() const noexcept { return version_; }

  bool is_locked_by_this_thread() const noexcept {
    return locking_thread_.load(std::memory_order_relaxed) == thread_token();
  }

  // Whoever uses anything below holds the lock.

  span_state* innermost_span = nullptr;  // of those that are open in a task

  // Gives the list a new version, which makes every thread's cache of it stale.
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
    if (ended.readers != 0) ++closed_while_read_;
    touch();
  }

  // While this count stays the same, a scope that has a reader is still open.
  std::uint64_t closed_while_read() const noexcept { return closed_while_read_; }

  // Returns the outermost scope that was opened after `serial` and that no other hides, or null.
  SOTTO_DETAIL_OUTLINE scope* first_after(std::uint64_t serial) const noexcept {
    scope* found = nullptr;
    for (scope* each = innermost_; each && each->serial > serial; each = each->outer) {
      found = each;
      if (each->hides_outer) break;
    }
    return found;
  }

  // Returns null if that scope has closed.
  scope* find(std::uint64_t serial) const noexcept {
    scope* each = innermost_;
    while (each && each->serial != serial) each = each->outer;
    return each;
  }

 private:
  ~scope_list() = default;

  // Rebuilds the inward links, which a thread of the parent may have been changing. The outward
  // links are whole at every moment.
  SOTTO_DETAIL_COLD void mend_after_fork() noexcept {
    scope* inner = nullptr;
    for (scope* each = innermost_; each; each = each->outer)
      each->inner = std::exchange(inner, each);
    touch();
  }

  std::atomic<std::uint32_t> locked_by_{0};
  std::atomic<std::uintptr_t> locking_thread_{0};
  std::atomic<int> holders_{1};
  std::atomic<std::uint64_t> version_{1};
  scope* innermost_ = nullptr;
  std::uint64_t closed_while_read_ = 0;
  bool is_released_ = false;
  buffer first_items_;
};

struct scope_list_releaser {
  void operator()(scope_list* list) const noexcept { list->release(); }
};

// One hold on a list.
using held_scope_list = std::unique_ptr<scope_list, scope_list_releaser>;

inline held_scope_list another_hold_on(scope_list& list) noexcept {
  list.hold();
  return held_scope_list(&list);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
