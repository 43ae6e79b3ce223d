// Calling on_rotate, on a thread that lives while there are files to hand over.
#pragma once

#include <mutex>
#include <new>
#include <string>

#include "../base/array.hpp"
#include "../output/warning.hpp"
#include "../platform/clock.hpp"
#include "../platform/thread.hpp"
#include "../port/callback.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Thread-safe. The program's function runs, and is destroyed, under no lock.
class finished_files {
 public:
  // Never waits.
  SOTTO_DETAIL_COLD void post(const rotation_callback& on_rotate, std::string_view path) {
    const std::lock_guard lock(mutex_);
    if (jobs_.size() == job_limit)
      return warn({"on_rotate is too far behind, and will not get ", path});
    jobs_.push_back(new job{on_rotate, concat({path}), steady_time() + delay});
    if (is_running_) return;
    is_running_ = thread_.start<&finished_files::serve>(*this);
    if (is_running_) thread_.detach();
  }

  // Until the files so far have been handed over, or one has taken `patience_ms`.
  SOTTO_DETAIL_COLD void await(int patience_ms) {
    std::unique_lock lock(mutex_);
    if (is_running_ && thread_.is_current()) return;
    const std::uint64_t wanted = done_ + jobs_.size();
    std::int64_t give_up = 0;
    for (std::uint64_t seen = wanted; done_ < wanted;) {
      if (std::exchange(seen, done_) != done_)
        give_up = steady_time() + delay + patience_ms * ns_per_ms;
      if (!is_running_ || steady_time() > give_up)
        return warn({"gave up waiting for on_rotate at ", jobs_[0]->path});
      lock.unlock();
      sleep_ms(10);
      lock.lock();
    }
  }

  // The files are the parent's to hand over.
  SOTTO_DETAIL_COLD void after_fork() noexcept {
    new (&mutex_) std::mutex;
    is_running_ = is_running_ && thread_.is_current();
    while (jobs_.size() > (is_running_ ? 1U : 0U)) {
      abandoned_.push_back(jobs_.back());
      jobs_.pop_back();
    }
  }

 private:
  // Other processes may write to a file until they next look at its folder.
  static constexpr std::int64_t delay = 500 * ns_per_ms;
  static constexpr std::size_t job_limit = 10'000;

  struct job {
    rotation_callback on_rotate;
    std::string path;
    std::int64_t due;
  };

  SOTTO_DETAIL_COLD void serve() {
    set_thread_name("sotto-rotate");
    std::unique_lock lock(mutex_);
    while (!jobs_.empty()) {
      job* const next = jobs_[0];
      lock.unlock();
      while (steady_time() < next->due) sleep_ms(20);
      contain([next] { next->on_rotate->call(next->path); },
              [next](const char* what) {
                warn({"on_rotate threw for ", next->path, ": ", what});
              });
      next->on_rotate.reset();
      lock.lock();
      jobs_.erase(0);
      delete next;
      ++done_;
    }
    is_running_ = false;
  }

  std::mutex mutex_;  // guards the rest
  array<job*> jobs_;  // the first stays here while it runs
  std::uint64_t done_ = 0;
  background_thread thread_;
  bool is_running_ = false;
  array<job*> abandoned_;  // by forks, and kept in sight of leak checkers
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
