// The settings of the process. This keeps what the program and the environment have each asked for,
// and passes what is in force to the engine, the signal handlers and the control thread.
#pragma once

#include <string>

#include "../engine/engine.hpp"
#include "../platform/module.hpp"
#include "control_thread.hpp"
#include "endings.hpp"
#include "environment.hpp"
#include "live_spec.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Thread-safe. Its lock comes first among the ranks, and keeps changes of the settings from
// overlapping. No code of the program's runs under it.
class SOTTO_DETAIL_LOCAL configuration {
 public:
  // `call_resume` is a plain function that calls control().resume().
  SOTTO_DETAIL_COLD configuration(engine& target, endings& ending, void (*call_resume)()) noexcept
      : engine_(target), endings_(ending), control_(mutex_, target, specs_, call_resume) {}

  reentrant_mutex& mutex() noexcept { return mutex_; }
  control_thread& control() noexcept { return control_; }

  // Reads and applies the environment. Only the first call does anything.
  SOTTO_DETAIL_COLD void start() {
    const lock_holder lock(mutex_);
    if (std::exchange(started_, true)) return;
    read_environment(from_environment_);
    if (is_second_state_) hold_no_records();
    apply(setting_values(), setting_values(), true);
  }

  // This and set_spec do what the public functions of those names say. They return the error, or an
  // empty string.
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
    const lock_holder lock(mutex_);
    overlay(before, in_force_);
    overlay(from_program_, given);
    return apply(before, given, false);
  }

  SOTTO_DETAIL_COLD std::string set_spec(std::string_view text) {
    if (std::string error = engine_.routes().error_in(text, 0); !error.empty()) return error;
    const lock_holder lock(mutex_);
    control_.resume();  // first, or an unseen change of the watched file would replace this spec
    specs_.main.replace(text);
    return {};
  }

  SOTTO_DETAIL_COLD fatal_policy on_fatal() {
    const lock_holder lock(mutex_);
    return in_force_.on_fatal.value;
  }

  bool explains_at_exit() {
    const lock_holder lock(mutex_);
    return in_force_.explain.value;
  }

 private:
  // The first state in the process may have the signals, so this one could not write what it held
  // when the process ends. These count as variables, which configure() cannot override.
  SOTTO_DETAIL_COLD void hold_no_records() SOTTO_DETAIL_REQUIRES(mutex_) {
    from_environment_.mode.set(delivery_mode::sync);
    from_environment_.flush.set(level::all);
    warn(
        "a module was built with another version of sotto, or another ABI of the standard "
        "library, than one that started before it; settings made in code are not shared between "
        "them, and the later one writes each record at once");
  }

  SOTTO_DETAIL_COLD std::string apply(const setting_values& before, const setting_values& given,
                                      bool is_first) SOTTO_DETAIL_REQUIRES(mutex_) {
    combine_sources(in_force_, from_program_, from_environment_);
    const settings_change change{before, in_force_, given, is_first};
    if (change.alters(&setting_values::spec)) specs_.main.follow_settings(in_force_.spec.value);
    std::string problem = engine_.apply(change);
    specs_.recorder.note_settings(in_force_.record.value);
    endings_.configure(in_force_);
    const std::string control_problem = control_.apply(change);
    if (problem.empty()) append_all(problem, {control_problem});
    engine_.attach();  // so that this thread has its signal stack at once
    return problem;
  }

  engine& engine_;
  endings& endings_;
  // This is set while the state is being made, under the loader's lock, so only one state is first.
  const bool is_second_state_ = other_build_has_state();

  reentrant_mutex mutex_{lock_rank::configuration};
  bool started_ SOTTO_DETAIL_GUARDED_BY(mutex_) = false;
  setting_values from_program_ SOTTO_DETAIL_GUARDED_BY(mutex_);
  setting_values from_environment_ SOTTO_DETAIL_GUARDED_BY(mutex_);
  setting_values in_force_ SOTTO_DETAIL_GUARDED_BY(mutex_);
  live_specs specs_ SOTTO_DETAIL_GUARDED_BY(mutex_){engine_};
  control_thread control_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
