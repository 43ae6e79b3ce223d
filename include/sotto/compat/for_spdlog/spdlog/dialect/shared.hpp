// Holds what all the loggers and sinks of a process share.
//
// The dialect is built on sotto's public API alone, and its locks are held around the program's
// sinks. So they are those of the standard library, and have no rank among sotto's.
#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <new>
#include <string>

#include "../details/os.h"
#include "linkage.hpp"

namespace spdlog::details {
inline constexpr std::size_t default_async_q_size = 8192;
}

namespace spdlog::dialect {

// Finds the process's one `State`, and caches the pointer in this module. Modules share the state
// only if they have the same versions of sotto and fmt, which decide the layout of the dialect's
// classes.
template <class State>
class process_wide {
 public:
  SOTTO_SPDLOG_GATE static State& get() {
    State* const known = known_.load(std::memory_order_acquire);  // pairs with find()
    return known ? *known : find();
  }

 private:
  __attribute__((noinline, cold)) static State& find() {
    std::string name = State::shared_name;
    name.append(std::to_string(SOTTO_VERSION)).append(" ").append(std::to_string(FMT_VERSION));
    auto& found = sotto::process_wide<State>(name);
    known_.store(&found, std::memory_order_release);
    return found;
  }

  static inline constinit std::atomic<State*> known_{nullptr};
};

class async_sink_call;

// A process has one, which is never destroyed. Each member is a lock, is atomic, or names its lock.
struct shared {
  static constexpr const char* shared_name = "spdlog ";
  SOTTO_SPDLOG_GATE static shared& get() { return process_wide<shared>::get(); }

  // A thread that held a lock at a fork is not there in the child.
  shared() {
    details::os::call_around_forks(nullptr, [] {
      new (&get().console) std::mutex;
      new (&get().async_sinks) std::recursive_mutex;
      get().innermost_call = nullptr;
      ++get().forks;
    });
  }

  std::mutex console;  // Every console sink that is thread-safe writes under it.

  // Null until spdlog::mdc is used. Gives the calling thread's map; without `makes`, null for none.
  std::atomic<void* (*)(bool makes)> find_thread_keys{nullptr};

  // It is held around the sinks of async loggers, which count on being called by one thread at a
  // time. It is recursive, because such a sink may log.
  std::recursive_mutex async_sinks;
  const async_sink_call* innermost_call = nullptr;  // under that lock

  std::atomic<unsigned> forks{0};  // between the first process and this one
};

// Holds that lock while a sink of an async logger runs, and notes which sink it is.
class async_sink_call {
 public:
  explicit async_sink_call(const void* sink) : sink_(sink) { state_.innermost_call = this; }
  async_sink_call(const async_sink_call&) = delete;
  async_sink_call& operator=(const async_sink_call&) = delete;
  ~async_sink_call() { state_.innermost_call = outer_; }

  // Whether this thread is inside that sink already.
  bool is_reentry() const noexcept {
    for (const async_sink_call* each = outer_; each; each = each->outer_) {
      if (each->sink_ == sink_) return true;
    }
    return false;
  }

 private:
  shared& state_ = shared::get();
  const std::lock_guard<std::recursive_mutex> lock_{state_.async_sinks};
  const async_sink_call* const outer_ = state_.innermost_call;
  const void* const sink_;
};

// Repeats `attempt` for up to a tenth of a second. A signal handler takes a lock in this way,
// because the thread that holds it may never go on.
template <class Attempt>
bool succeeds_soon(Attempt attempt) noexcept {
  for (int tries = 0; tries < 100; ++tries) {
    if (attempt()) return true;
    details::os::sleep_for_millis(1);
  }
  return false;
}

// Whether the lock can be had soon. One that cannot be tried, as that of an _st sink, counts as
// free.
template <class Mutex>
bool comes_free([[maybe_unused]] Mutex& mutex) noexcept {
  if constexpr (requires { mutex.try_lock(); }) {
    return succeeds_soon([&] { return std::unique_lock(mutex, std::try_to_lock).owns_lock(); });
  } else {
    return true;
  }
}

}  // namespace spdlog::dialect
