// Memory that is kept back so that a FATAL or a failed check can be reported when the rest has run
// out, and what is written when even that is not enough.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <string_view>

#include "../output/warning.hpp"
#include "../platform/thread.hpp"
#include "../record/site.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Reports a failure on stderr, past every output and with no allocation, and aborts. The text is
// `lead` followed by `message`.
[[noreturn]] SOTTO_DETAIL_COLD void abort_with_last_words(
    const site& origin, std::string_view lead, std::string_view message,
    void (*before_abort)() = nullptr) noexcept {
  warn_without_memory({"cannot make the full report of a failure at ", origin.file, ":",
                       origin.line, lead.empty() && message.empty() ? "" : ": ", lead, message});
  if (before_abort) before_abort();
  std::abort();
}

// The block is never touched, so it takes only address space. It comes from malloc and goes back
// there, which serves any allocator that operator new rests on. Thread-safe, without a lock.
class failure_reserve {
 public:
  failure_reserve() = default;
  failure_reserve(const failure_reserve&) = delete;
  failure_reserve& operator=(const failure_reserve&) = delete;
  ~failure_reserve() { release(); }

  // Gives the block up if memory is short, and keeps it for a later failure otherwise.
  void release_if_needed() noexcept {
    void* volatile const trial = std::malloc(trial_size);  // volatile, or it is optimised away
    trial ? std::free(trial) : release();
  }

  // Whether operator new can serve a report. If it cannot, it may call a new_handler that fails in
  // its turn and so asks again. That second call is told no, which ends the recursion. It also
  // clears the mark, since the program may jump out of that failure and never return to the first.
  SOTTO_DETAIL_LOCAL static bool can_allocate() noexcept {
    static constinit std::atomic<std::uintptr_t> asking_thread{0};
    std::uintptr_t self = thread_token();
    const bool is_asking = asking_thread.exchange(self) == self;
    void* volatile const trial = is_asking ? nullptr : ::operator new(trial_size, std::nothrow);
    asking_thread.compare_exchange_strong(self, 0);
    if (!trial) return false;
    ::operator delete(trial);
    return true;
  }

 private:
  static constexpr std::size_t reserve_size = std::size_t{1} << 20;
  static constexpr std::size_t trial_size = std::size_t{64} << 10;

  void release() noexcept { std::free(block_.exchange(nullptr)); }

  std::atomic<void*> block_{std::malloc(reserve_size)};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
