// Where the settings and the main spec come from: the program, the environment, a watched file and
// the control socket.
#pragma once

#include <mutex>
#include <string>

#include "../engine/engine.hpp"
#include "../platform/module.hpp"
#include "control_server.hpp"
#include "endings.hpp"
#include "environment.hpp"
#include "watch.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Thread-safe. Its lock is taken before the engine's.
class SOTTO_DETAIL_LOCAL configuration {
 public:
  // `resume` calls resume_thread().
  configuration(engine& target, endings& ending, void (*resume)()) noexcept
      : engine_(target), endings_(ending), resume_(resume) {}

  fork_mutex& mutex() noexcept { return mutex_; }

  // Applies the environment, the first time.
  SOTTO_DETAIL_COLD void start() {
    const std::lock_guard lock(mutex_);
    if (std::exchange(started_, true)) return;
    read_environment(from_environment_);
    if (is_second_state_) hold_no_records();
    apply(setting_values(), setting_values(), true);
  }

  SOTTO_DETAIL_COLD std::string configure(const setting_values& wanted) {
    setting_values given;
    overlay(given, wanted);
    const setting_error bad = accept_from_program(given);
    if (!bad.cause.empty()) return concat({bad.field, ": ", bad.cause});
    thread_state& self = engine_.this_thread();
    if (engine_.records().is_inside_sink(self))
      return concat({"configure cannot be called from a sink"});
    engine_.records().flush(self);  // earlier records go where they were meant to

    // This outlives the lock, since it may come to hold the last pointer to a replaced callback.
    setting_values before;
    const std::lock_guard lock(mutex_);
    overlay(before, in_force_);
    overlay(from_program_, given);
    return apply(before, given, false);
  }

  SOTTO_DETAIL_COLD std::string set_spec(std::string_view text) {
    if (std::string error = spec(text).error(); !error.empty()) return error;
    const std::lock_guard lock(mutex_);
    resume_thread();
    spec_.replace(text);
    return {};
  }

  SOTTO_DETAIL_COLD fatal_policy on_fatal() {
    const std::lock_guard lock(mutex_);
    return in_force_.on_fatal.value;
  }

  bool explains_at_exit() {
    const std::lock_guard lock(mutex_);
    return in_force_.explain.value;
  }

  // The control thread serves the socket and the watched file. It lives only while a thread that
  // has logged does, so that it never keeps a process alive. Any statement brings it back, as in
  // the child of a fork.
  SOTTO_DETAIL_COLD void resume_thread() {
    const std::lock_guard lock(mutex_);
    if (has_thread_ || !needs_thread()) return;
    engine_.this_thread();
    spec_.revert_if_due();
    control_.keep_listening();
    if (!watched_.path().empty() && watched_.observe(watched_content::read(watched_.path()), true))
      spec_.replace(watched_.spec_text());
    background_thread thread;
    has_thread_ = thread.start<&configuration::run_thread>(*this);
    if (has_thread_) thread.detach();
  }

  // Under the lock, when the thread has ended or has been left behind by a fork.
  SOTTO_DETAIL_COLD void pause_thread() noexcept {
    if (std::exchange(has_thread_, false)) engine_.routes().call_at_next_statement(resume_);
  }

  // In the child of a fork, once the engine is in order.
  SOTTO_DETAIL_COLD void leave_parents_clients() {
    const std::lock_guard lock(mutex_);
    control_.after_fork();
  }

  SOTTO_DETAIL_COLD void stop_control() {
    const std::lock_guard lock(mutex_);
    control_.stop();
  }

 private:
  // The first state in the process may have the signals, so this one could not write what it held
  // when the process ends. These count as variables, which configure() cannot override.
  SOTTO_DETAIL_COLD void hold_no_records() {
    from_environment_.mode.set(delivery_mode::sync);
    from_environment_.flush.set(level::all);
    warn(
        "a module was built with another version of sotto, or another ABI of the standard "
        "library, than one that started before it; settings made in code are not shared between "
        "them, and the later one writes each record at once");
  }

  SOTTO_DETAIL_COLD std::string apply(const setting_values& before, const setting_values& given,
                                      bool is_first) {
    combine_sources(in_force_, from_program_, from_environment_);
    const settings_change change{before, in_force_, given, is_first};
    if (change.alters(&setting_values::spec)) spec_.follow_settings(in_force_.spec.value);
    std::string problem = engine_.apply(change);
    endings_.configure(in_force_);
    if (change.alters(&setting_values::watch) && watched_.follow(in_force_.watch.value))
      spec_.replace(watched_.spec_text());
    if (!in_force_.control.value) {
      control_.stop();
    } else if (!control_.is_on() &&
               (change.alters(&setting_values::control) || given.control.is_set)) {
      const std::string cause = control_.start();
      if (problem.empty()) append_all(problem, {cause});
    }
    resume_thread();
    engine_.attach_thread();  // so that this thread has its signal stack at once
    return problem;
  }

  bool needs_thread() const noexcept {
    return control_.is_on() || spec_.reverts_at() != 0 || !watched_.path().empty();
  }

  SOTTO_DETAIL_COLD void run_thread() {
    constexpr std::int64_t watch_interval = watched_file::interval_ms * ns_per_ms;
    set_thread_name("sotto-control");
    std::int64_t next_read = steady_time() + watch_interval;
    std::unique_lock lock(mutex_);
    while (engine_.thread_count() != 0 && needs_thread()) {
      const std::string path = concat({watched_.path()});
      socket_waiter waiter;
      const std::int64_t now = steady_time();
      std::int64_t wake = now + control_.prepare(waiter) * ns_per_ms;
      for (const std::int64_t time : {spec_.reverts_at(), path.empty() ? 0 : next_read}) {
        if (time != 0 && time < wake) wake = time;
      }
      lock.unlock();
      waiter.wait(wake <= now ? 0 : static_cast<int>((wake - now) / ns_per_ms) + 1);
      const bool reads = !path.empty() && steady_time() >= next_read;
      const watched_content content = reads ? watched_content::read(path) : watched_content();
      lock.lock();
      if (reads) next_read = steady_time() + watch_interval;
      if (reads && std::string_view(path) == watched_.path() && watched_.observe(content, false))
        spec_.replace(watched_.spec_text());
      contain(
          [this] {
            spec_.revert_if_due();
            control_.serve();
          },
          [](const char*) { sleep_ms(1); });  // out of memory, and the listener is still ready
    }
    pause_thread();
  }

  engine& engine_;
  endings& endings_;
  void (*resume_)();
  // This is set while the state is being made, under the loader's lock, so only one state is first.
  const bool is_second_state_ = other_build_has_state();

  fork_mutex mutex_;  // guards the rest
  bool started_ = false;
  setting_values from_program_;
  setting_values from_environment_;
  setting_values in_force_;
  main_spec spec_{engine_};
  control::server control_{engine_, spec_};
  watched_file watched_;
  bool has_thread_ = false;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
