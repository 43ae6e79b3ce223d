// The thread that changes the specs from outside the program. It serves the control socket,
// reads the watched file, and ends a spec that `sotto set --for` gave.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "../waiting/worker.hpp"
#include "control_server.hpp"
#include "live_spec.hpp"
#include "watch.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// The thread runs only while it has work and a thread that has logged is alive, so it never keeps a
// process alive. When it stops, the next statement starts it again, as in the child of a fork.
//
// Thread-safe. It shares the configuration's lock, which also guards the specs, and each
// function takes that lock whether or not its caller holds it already.
class SOTTO_DETAIL_LOCAL control_thread final : job {
 public:
  // `call_resume` is a plain function that calls resume() on this object.
  control_thread(reentrant_mutex& mutex, engine& target, live_specs& specs,
                 void (*call_resume)()) noexcept
      : mutex_(mutex), engine_(target), specs_(specs), call_resume_(call_resume) {}

  // Follows the settings `watch` and `control`. Returns why the socket cannot be had, or an empty
  // string. A socket that has failed is tried again only when the program asks for it again.
  SOTTO_DETAIL_COLD std::string apply(const settings_change& change) {
    const lock_holder lock(mutex_);
    if (change.alters(&setting_values::watch) && watched_.follow(change.now.watch.value))
      specs_.main.replace(watched_.spec_text());
    std::string problem;
    if (!change.now.control.value) {
      server_.stop();
    } else if (!server_.is_on() &&
               (change.alters(&setting_values::control) || change.given.control.is_set)) {
      problem = server_.start();
    }
    resume();
    return problem;
  }

  // Starts the thread if it is needed. The caller first catches up with what happened meanwhile, so
  // that its own statement already obeys the right spec.
  SOTTO_DETAIL_COLD void resume() {
    const lock_holder lock(mutex_);
    if (is_running_ || !has_work()) return;
    engine_.this_thread();
    specs_.revert_if_due();
    server_.keep_listening();
    if (!watched_.path().empty() && watched_.take_at_once(watched_content::read(watched_.path())))
      specs_.main.replace(watched_.spec_text());
    next_read_ = steady_time() + deadline::look_ms * ns_per_ms;
    is_running_ = worker_.wake();
  }

  // In the child of a fork, where the thread has stayed behind.
  SOTTO_DETAIL_COLD void renew_in_child() noexcept {
    const lock_holder lock(mutex_);
    worker_.renew_in_child();
    pause();
  }

  // In the child of a fork too, but later, once the engine's locks have been released.
  SOTTO_DETAIL_COLD void leave_parents_clients() {
    const lock_holder lock(mutex_);
    server_.after_fork();
  }

  // At exit.
  SOTTO_DETAIL_COLD void close_socket() {
    const lock_holder lock(mutex_);
    server_.stop();
  }

 private:
  bool has_work() const noexcept SOTTO_DETAIL_REQUIRES(mutex_) {
    return server_.is_on() || specs_.main.reverts_at() != 0 || specs_.recorder.reverts_at() != 0 ||
           !watched_.path().empty();
  }

  void pause() noexcept SOTTO_DETAIL_REQUIRES(mutex_) {
    if (std::exchange(is_running_, false)) engine_.routes().call_at_next_statement(call_resume_);
  }

  // Sleeps until a socket is ready or something is due, and then does it. The sleep and the read of
  // the file happen outside the lock, since a file system may be slow.
  SOTTO_DETAIL_COLD int step() override {
    lock_holder lock(mutex_);
    if (engine_.thread_count() == 0 || !has_work()) {
      pause();
      return done;
    }
    const std::string path = concat({watched_.path()});
    const std::int64_t read_at = path.empty() ? 0 : next_read_;
    socket_waiter waiter;
    const std::int64_t now = steady_time();
    std::int64_t wake_at = now + server_.prepare(waiter) * ns_per_ms;
    for (const std::int64_t due :
         {specs_.main.reverts_at(), specs_.recorder.reverts_at(), read_at}) {
      if (due != 0 && due < wake_at) wake_at = due;
    }

    lock.unlock();
    waiter.wait(wake_at <= now ? 0 : static_cast<int>((wake_at - now) / ns_per_ms) + 1);
    const bool reads = read_at != 0 && steady_time() >= read_at;
    const watched_content content = reads ? watched_content::read(path) : watched_content();
    lock.lock();

    if (reads) next_read_ = steady_time() + deadline::look_ms * ns_per_ms;
    if (reads && std::string_view(path) == watched_.path() && watched_.take_if_steady(content))
      specs_.main.replace(watched_.spec_text());
    // Without memory the listener stays ready, and the thread would spin unless it took a nap.
    int pause_ms = 0;
    contain(
        [this]() SOTTO_DETAIL_UNCHECKED {  // the analysis does not see the lock in a lambda
          specs_.revert_if_due();
          server_.serve();
        },
        [&pause_ms](const char*) { pause_ms = deadline::nap_ms; });
    return pause_ms;
  }

  reentrant_mutex& mutex_;
  engine& engine_;
  live_specs& specs_ SOTTO_DETAIL_GUARDED_BY(mutex_);
  void (*call_resume_)();
  worker worker_{"sotto-control", *this};
  control::server server_ SOTTO_DETAIL_GUARDED_BY(mutex_){engine_, specs_};
  watched_file watched_ SOTTO_DETAIL_GUARDED_BY(mutex_);
  std::int64_t next_read_ SOTTO_DETAIL_GUARDED_BY(mutex_) = 0;  // by the steady clock
  bool is_running_ SOTTO_DETAIL_GUARDED_BY(mutex_) = false;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
