// Keeps and calls the program's google::LogSinks. They run on the thread that logs, in both modes.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../../../detail/filter/path.hpp"
#include "../../../detail/output/warning.hpp"
#include "../../../detail/platform/clock.hpp"
#include "../../../detail/platform/thread.hpp"
#include "../../../detail/waiting/deadlines.hpp"
#include "log_sink.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline std::string_view without_newline(std::string_view text) noexcept {
  return text.substr(0, text.size() - (text.ends_with('\n') ? 1 : 0));
}

// A copy of one record, in the form that the program's hooks take.
struct glog_message {
  void send_to(google::LogSink& target) const {
    // Sinks count on the newline that follows the message, as it does in glog.
    const std::string ended = concat({without_newline(text), "\n"});
    target.send(as_severity(severity), file.c_str(), base_name(file).data(), line, time,
                ended.c_str(), ended.size() - 1);
  }

  int severity;
  std::string file;
  int line;
  std::string text;
  google::LogMessageTime time{std::chrono::system_clock::now()};
};

// Sets a flag until its scope ends, even if a hook throws or ends the thread.
struct raised_flag {
  explicit raised_flag(bool& target) noexcept
      : flag(target), was_raised(std::exchange(flag, true)) {}
  ~raised_flag() { flag = was_raised; }

  bool& flag;
  bool was_raised;
};

// It is thread-safe. Its lock is held while a hook runs, so that calls never overlap, as in glog.
// The lock is recursive because a hook may log, and may add and remove sinks, itself included. It
// has no rank, since the program's code runs under it and may take any lock of sotto's.
class glog_sinks {
 public:
  // Keeps their number in `count`, for statements to read.
  explicit glog_sinks(std::atomic<std::size_t>& count) noexcept : count_(count) {}

  void add(google::LogSink* target) {
    const std::lock_guard lock(mutex_);
    sinks_.push_back(target);
    count_.store(sinks_.size(), std::memory_order_relaxed);
  }

  // Returns once no thread is in the sink, which may then be destroyed. A sink that calls this does
  // not wait, since the other threads may be waiting for it.
  void remove(google::LogSink* target) {
    std::unique_lock lock(mutex_);
    std::erase(sinks_, target);
    count_.store(sinks_.size(), std::memory_order_relaxed);
    if (sending_ || has_visit(&visit::thread, thread_id())) return;
    while (has_visit(&visit::target, target)) {
      lock.unlock();
      sleep_ms(deadline::nap_ms);
      lock.lock();
    }
  }

  void remove_all() {
    std::unique_lock lock(mutex_);
    const std::vector<google::LogSink*> targets = sinks_;
    lock.unlock();
    for (google::LogSink* each : targets) remove(each);
  }

  SOTTO_DETAIL_OUTLINE void send(const glog_message& message) {
    const host_guard guard;
    std::unique_lock lock(mutex_);
    if (sending_) return;
    const std::vector<google::LogSink*> targets = sinks_;
    for (google::LogSink* each : targets) {
      if (!holds(each)) continue;
      const raised_flag flag(sending_);  // a sink may end the thread
      run("a sink", [&] { message.send_to(*each); });
    }

    for (google::LogSink* each : targets) {
      if (!holds(each)) continue;
      const auto mine = visits_.insert(visits_.end(), {each, thread_id()});
      lock.unlock();
      run("a sink", [each] { each->WaitTillSent(); });
      lock.lock();
      visits_.erase(mine);
    }
  }

  // Sends to a sink that need not have been added, for LOG_TO_SINK.
  void send_only_to(google::LogSink& target, const glog_message& message) {
    const host_guard guard;
    std::unique_lock lock(mutex_);
    run("a sink", [&] {
      const raised_flag flag(sending_);
      message.send_to(target);
    });
    lock.unlock();
    run("a sink", [&] { target.WaitTillSent(); });
  }

  // The program's other hooks share these two.
  std::recursive_mutex& mutex() noexcept { return mutex_; }

  template <class Work>
  void run(const char* who, Work work) {
    contain(work, [this, who](const char* what) {
      if (!has_thrown_.exchange(true)) warn({who, " threw an exception: ", what});
    });
  }

  // Frees the lock in a forked child, where the thread that held it is gone.
  void after_fork() noexcept {
    std::construct_at(&mutex_);
    sending_ = false;
    for (visit& each : visits_) each = {};
  }

 private:
  // A call of WaitTillSent that is under way.
  struct visit {
    google::LogSink* target;
    std::uint32_t thread;
  };

  template <class Value>
  bool has_visit(Value visit::*member, Value wanted) const {
    return std::any_of(visits_.begin(), visits_.end(),
                       [&](const visit& each) { return each.*member == wanted; });
  }

  bool holds(const google::LogSink* target) const {
    return std::find(sinks_.begin(), sinks_.end(), target) != sinks_.end();
  }

  std::atomic<std::size_t>& count_;
  std::atomic<bool> has_thrown_{false};
  std::recursive_mutex mutex_;  // guards the rest
  std::vector<google::LogSink*> sinks_;
  std::list<visit> visits_;
  bool sending_ = false;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
