// The order in which sotto's locks are taken, and the check of it in debug builds.
#pragma once

#include <atomic>
#include <cassert>
#include <cstdint>

#include "../base/compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A thread may take a lock only if all those that it holds come earlier in this list, so no two
// threads can wait for each other. docs/architecture.md says what each one guards.
enum class lock_rank : std::uint8_t {
  // These are held across fork. The host's own fork handlers may log meanwhile, so their owner may
  // take them again.
  configuration,
  delivery,
  engine,
  routing,
  symbols,
  shared_objects,

  // These are held briefly, and a forked child makes them anew.
  recording,
  finished_files,
  hand_off,
  queue,
  worker,
};

// Notes each use of one lock, and asserts the order of lock_rank.
//
// Source files that were built with different flags share their locks. So the build that makes a
// lock decides whether it is checked, and every build keeps the notes for one that is.
class rank_check {
 public:
  explicit rank_check(lock_rank rank) noexcept
      : bit_(is_debug_build ? std::uint32_t{1} << static_cast<int>(rank) : 0) {}

  bool is_on() const noexcept { return bit_ != 0; }

  // Before waiting for the lock.
  void check_order() const noexcept {
    if (SOTTO_DETAIL_UNLIKELY(is_on())) assert_order();
  }

  // After the lock has been taken, and before it is released.
  void note_taken() const noexcept {
    if (SOTTO_DETAIL_UNLIKELY(is_on())) note(true);
  }
  void note_released() const noexcept {
    if (SOTTO_DETAIL_UNLIKELY(is_on())) note(false);
  }

  // For a process that is ending in a signal handler, which takes locks whatever its thread held.
  // It must not touch the notes either, since in a plugin their first use calls malloc.
  static void stop_checking() noexcept { is_stopped_.store(true, std::memory_order_relaxed); }

 private:
#if defined(NDEBUG) || defined(__OPTIMIZE__)
  static constexpr bool is_debug_build = false;
#else
  static constexpr bool is_debug_build = true;
#endif
  SOTTO_DETAIL_LOCAL static inline constinit std::atomic<bool> is_stopped_{false};

  // A bit for each rank.
  SOTTO_DETAIL_LOCAL static std::uint32_t& held_by_this_thread() noexcept {
    static constinit thread_local std::uint32_t ranks = 0;
    return ranks;
  }

  SOTTO_DETAIL_COLD void assert_order() const noexcept {
    if (is_stopped_.load(std::memory_order_relaxed)) return;
    assert(held_by_this_thread() < bit_ && "sotto takes its locks in the order of lock_rank");
  }

  SOTTO_DETAIL_COLD void note(bool is_held) const noexcept {
    if (is_stopped_.load(std::memory_order_relaxed)) return;
    std::uint32_t& held = held_by_this_thread();
    held = is_held ? held | bit_ : held & ~bit_;
  }

  std::uint32_t bit_;  // 0 if the lock is not checked
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
