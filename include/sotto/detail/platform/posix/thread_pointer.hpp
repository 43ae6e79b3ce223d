// Thread-local storage that belongs to an object, and that tells its owner when a thread ends.
#pragma once

#include <pthread.h>

#include <atomic>

#include "../../base/compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Holds a pointer for each thread. `on_end` gets that pointer as the thread ends, after its
// thread_local destructors. Thread-safe, without a lock. A second key keeps the pointers readable
// after stop_notifying() has deleted the first.
class thread_pointer {
 public:
  explicit thread_pointer(void (*on_end)(void*)) noexcept
      : notifies_(::pthread_key_create(&notifying_key_, on_end) == 0),
        has_plain_key_(::pthread_key_create(&plain_key_, nullptr) == 0) {}
  ~thread_pointer() {
    stop_notifying();
    if (has_plain_key_) ::pthread_key_delete(plain_key_);
  }

  void set(void* value) const noexcept {
    if (notifies_) ::pthread_setspecific(notifying_key_, value);
    if (has_plain_key_) ::pthread_setspecific(plain_key_, value);
  }

  // Returns the calling thread's pointer, or null. It allocates nothing.
  void* get() const noexcept {
    if (notifies_) return ::pthread_getspecific(notifying_key_);
    return has_plain_key_ ? ::pthread_getspecific(plain_key_) : nullptr;
  }

  // Call this before the code of `on_end` may be unloaded.
  void stop_notifying() noexcept {
    if (notifies_.exchange(false)) ::pthread_key_delete(notifying_key_);
  }

 private:
  pthread_key_t notifying_key_{};
  pthread_key_t plain_key_{};
  std::atomic<bool> notifies_;
  bool has_plain_key_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
