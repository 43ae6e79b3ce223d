// All that takes a record from a statement to the outputs, as an ordinary object.
#pragma once

#include <atomic>
#include <string>

#include "../record/draft_stream.hpp"
#include "condition_check.hpp"
#include "mode_choice.hpp"
#include "output_set.hpp"
#include "recorder_switch.hpp"
#include "reentry.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// It has no globals and installs no handlers: process/ makes the one that statements use, and tells
// it of forks, exit and crashes. Thread-safe. No code of the user's runs under its lock.
class engine final : public port, delivery_host {
 public:
  SOTTO_DETAIL_COLD engine() {
    reentry_.watch(mutex_);
    reentry_.watch(routing_.mutex());
  }
  // No other thread may be using it.
  SOTTO_DETAIL_COLD ~engine() {
    delivery_.writer().stop();
    delivery_.sinks().stop_thread();
    delivery_.relays().stop_thread();
    outputs_.finished().await(exit_patience_.for_sinks_ms);
  }

  routing& routes() noexcept { return routing_; }
  output_set& outputs() noexcept { return outputs_; }
  delivery& records() noexcept { return delivery_; }
  reentry_check& reentry() noexcept { return reentry_; }

  // Whether a statement on this thread would come from inside sotto's own work. The calls of port
  // then take no lock.
  SOTTO_DETAIL_OUTLINE bool is_reentered() const noexcept {
    return reentry_.is_reentered(known_thread());
  }

  const call_site& bind_call(module& owner, call_site& first, file_slot& slot, call_key key,
                             const char* function) noexcept override {
    if (is_reentered()) {
      if (routing_.may_want(level_of(key))) reentry_.count_lost();
      return off_;
    }
    const host_guard guard;
    return routing_.bind_call(owner, first, slot, key, function);
  }

  site_id bind_format(const call_site& call, std::string_view format) noexcept override {
    if (is_reentered()) {
      // This keeps the record from the fast path, so that it comes to submit().
      if (thread_state* const self = known_thread()) self->expire();
      return self_described;
    }
    const host_guard guard;
    return routing_.bind_format(call, format);
  }

  const call_site& apply_conditions(producer& self, const call_site& call,
                                    const shared_items* logger_fields) noexcept override {
    if (is_reentered()) return call;
    const host_guard guard;
    const call_site* chosen = nullptr;
    contain(
        [&] {
          chosen = under_conditions(self, logger_fields, [&](const met_conditions& met) {
            return routing_.variant_of(call, met);
          });
        },
        [](const char*) {});
    return chosen ? *chosen : call;
  }

  SOTTO_DETAIL_COLD cached_producer attach_thread() noexcept override {
    if (!is_reentered()) return attach();
    producer& self = known_thread() ? *known_thread() : reentry_check::stand_in();
    return {&self, self.epoch.load(std::memory_order_relaxed) - 1};  // stale from the start
  }

  // Gives the thread a state if it has none, and brings that up to date with the settings.
  SOTTO_DETAIL_COLD cached_producer attach() noexcept {
    const host_guard guard;
    thread_state* self = known_thread();
    // A fork handler of the host's may come before sotto's in the child.
    if (self && self->forking) renew_if_child(*self);
    const lock_holder lock(mutex_);
    if (self) {
      self->read_name_again();
    } else {
      self = &add_thread();
    }
    self->read_clock = read_clock_;
    self->queue.close();
    self->pending.set_limits(policy_.backlogs.size, policy_.backlogs.drops);
    self->set_editor(editor_);
    self->must_submit = policy_.is_async ? 0 : direct_in_sync_mode;
    if (!self->recording.is_in(recorder_.owner())) self->recording.leave();
    if (gives_signal_stacks_) self->crash_stack.give_to_this_thread();
    if (on_attach_ && !self->forking) on_attach_();
    // During a fork the cache is stale from the start, so that every statement comes here.
    return {self, self->epoch.load(std::memory_order_relaxed) - (self->forking ? 1 : 0)};
  }

  SOTTO_DETAIL_COLD void make_stream(draft& record) override {
    record.stream = new final_draft_stream(record);
  }
  void forget_module(module& closing) noexcept override { routing_.forget(closing); }

  route route_of(const site& origin) noexcept override {
    if (!routing_.may_want(origin.severity)) return 0;
    if (is_reentered()) return to_recorder;  // any route will do: submit() counts it as lost
    const host_guard guard;
    return route_without_call_site(origin, nullptr);
  }

  found_site bind_given(const given_identity& wanted, const site& origin) noexcept override {
    if (is_reentered()) return {to_recorder, nullptr};  // as in route_of()
    const host_guard guard;
    const given_site* const kept = routing_.bind_given(wanted, origin);
    return {kept ? kept->destination.load() : route_without_call_site(origin, &wanted), kept};
  }

  named_channel name_channel(std::string_view given) noexcept override {
    const host_guard guard;
    return routing_.name_channel(given);
  }

  file_slot& bind_channel(module& owner, std::atomic<file_slot*>& place, std::uint32_t channel,
                          std::string_view file, level floor) noexcept override {
    const host_guard guard;
    return routing_.bind_channel(owner, place, channel, file, floor);
  }

  bool is_inside_sink(const producer& self) noexcept override {
    return delivery_.is_inside_sink(self);
  }

  const relay_hints& hints() noexcept override { return routing_.hints(); }

  void submit(producer& source, route destination, site_id site, std::string_view items) override {
    if (SOTTO_DETAIL_UNLIKELY(source.is_stand_in)) return reentry_.count_lost();
    auto& self = static_cast<thread_state&>(source);
    if (reentry_.is_reentered(&self)) return reentry_.count_lost();
    const busy_mark busy(self);
    contain(
        [&] {
          if (SOTTO_DETAIL_UNLIKELY(self.editor.is_active()))
            return submit_edited(self, destination, site, items);
          submit_as_is(self, destination, site, items);
        },
        [&self](const char*) { count_lost_for_memory(self.counts); });
  }

  void append_redacted(buffer& out, std::string_view items) override {
    this_thread().editor.append_redacted(out, items);
  }

  // Gives them as items. The caller holds the delivery lock, under which they do not change.
  std::string_view process_fields() const noexcept SOTTO_DETAIL_UNCHECKED {
    return editor_.fields();
  }

  SOTTO_DETAIL_COLD std::uint64_t count(tally which) noexcept {
    const lock_holder lock(mutex_);
    return delivery_.count(which) + threads_.sum(which) +
           (which == tally::lost ? reentry_.lost() : 0) - before_fork_.get(which);
  }

  void wake_writer() noexcept override {
    if (!is_reentered()) delivery_.wake_writer(this_thread());
  }

  // Null on a thread that has never used the engine. Safe in a signal handler.
  thread_state* known_thread() const noexcept { return static_cast<thread_state*>(current_.get()); }

  SOTTO_DETAIL_OUTLINE thread_state& this_thread() noexcept {
    thread_state* const self = known_thread();
    return self && !self->forking ? *self : static_cast<thread_state&>(*attach().state);
  }

  int thread_count() noexcept {
    const lock_holder lock(mutex_);
    return threads_.count();
  }

  // Applies all but the main spec. Warns of each thing that cannot be had, and returns the first.
  // Calls must not overlap.
  SOTTO_DETAIL_COLD std::string apply(const settings_change& change) {
    const setting_values& now = change.now;
    const delivery::drained_lock drained(delivery_);
    std::string problem = outputs_.apply(drained, change);
    if (!problem.empty()) warn({problem, "; logging to stderr"});

    const lock_holder lock(mutex_);
    const std::string recorder_problem = recorder_.apply(change);
    if (problem.empty()) append_all(problem, {recorder_problem});

    editor_.assign(now.fields.value, now.redact.value);
    if (change.alters(&setting_values::fields, &setting_values::redact)) {
      const routing::change routes(routing_);
      routes->conditions.secrets = editor_.secrets();
      routes->conditions.process_fields = editor_.fields();
    }
    mode_.take(change);
    const int timeout_ms = exit_timeout_ms(now);
    exit_patience_ = {now.exit_timeout.is_set ? timeout_ms : deadline::never_ms, timeout_ms};

    if (change.is_first) cycles_sound_ = cycles_are_sound();
    read_clock_ = now.clock.value == clock_source::coarse                       ? read_coarse_clock
                  : now.clock.value == clock_source::automatic && cycles_sound_ ? nullptr
                                                                                : read_system_clock;
    apply_policy(drained);
    // The writer inherits its cores and priority, better from here than from a busy, pinned thread.
    if (!change.is_first && policy_.is_async) delivery_.writer().wake();
    return problem;
  }

  // A relay has a mode of its own, and will queue its records if it may.
  SOTTO_DETAIL_COLD void expect_queued_records() {
    const lock_holder lock(mutex_);
    has_queueing_relay_ = true;
    if (policy_.queues_relays) delivery_.writer().wake();
  }

  // Whether a record may still be in a queue or a buffer when its statement returns.
  SOTTO_DETAIL_COLD bool holds_records() {
    const lock_holder lock(mutex_);
    return policy_.is_async || mode_.buffers() || (policy_.queues_relays && has_queueing_relay_);
  }

  // Whether each thread gets a stack for signal handlers when it next attaches.
  SOTTO_DETAIL_COLD void give_signal_stacks(bool is_on) {
    const lock_holder lock(mutex_);
    gives_signal_stacks_ = is_on;
    threads_.expire_all();
  }

  // A thread attaches before its first record, and again after each change of the settings and each
  // fork. `action` runs then, under the engine's lock.
  void call_when_a_thread_attaches(void (*action)() noexcept) noexcept {
    const lock_holder lock(mutex_);
    on_attach_ = action;
  }

  patience exit_patience() {
    const lock_holder lock(mutex_);
    return exit_patience_;
  }

  SOTTO_DETAIL_COLD void remove_output(std::uint32_t number) {
    // A handle often ends with main(), so this waits as exit does. But a hasty exit must not cut
    // short a sink that is only slow.
    patience limits = exit_patience();
    limits.for_sinks_ms = (std::max)(limits.for_sinks_ms, deadline::failure_ms);
    outputs_.remove(this_thread(), number, limits);
  }

  // Null while the recorder is off.
  SOTTO_DETAIL_COLD recording_handle recording() {
    const lock_holder lock(mutex_);
    return recorder_.current();
  }

  // The same for a signal handler.
  const recorder* recording_for_crash() const noexcept SOTTO_DETAIL_UNCHECKED {
    return recorder_.current_for_crash();
  }

  // Does what recorder_switch::overrule does.
  SOTTO_DETAIL_COLD std::string overrule_recorder(bool is_overruled, const std::string& text) {
    const lock_holder lock(mutex_);
    std::string problem = recorder_.overrule(is_overruled, text);
    threads_.expire_all();
    return problem;
  }

  // `action` runs under the engine's lock whenever a recording has been opened.
  void call_when_recording(void (*action)()) noexcept {
    const lock_holder lock(mutex_);
    recorder_.owner().call_when_opened(action);
  }

  // The process is exiting with this status, which settles what becomes of its recordings.
  SOTTO_DETAIL_COLD void note_exit(int status) {
    const lock_holder lock(mutex_);
    recorder_.owner().note_exit(status);
  }

  // Writes all that is held, as the process ends. Statements still work afterwards, and each is
  // written at once.
  SOTTO_DETAIL_COLD void write_all_for_good(patience limits) {
    thread_state& self = this_thread();
    {
      const delivery::drained_lock drained(delivery_);
      const lock_holder lock(mutex_);
      mode_.note_ending();
      apply_policy(drained);
    }
    delivery_.finish(self, limits);
    outputs_.finished().await(limits.for_sinks_ms);
  }

  // Call it at exit, after write_all_for_good(). The module's code may be unloaded from here on.
  SOTTO_DETAIL_COLD void finish() {
    const lock_holder lock(mutex_);
    exited_ = true;
    current_.stop_notifying();
  }

  // Call it after delivery::prepare_fork(). The engine's locks stay held until after_fork().
  SOTTO_DETAIL_COLD void before_fork() SOTTO_DETAIL_UNCHECKED {
    thread_state& self = this_thread();
    delivery_.before_fork();
    prepare_zone_for_fork();
    mutex_.lock();
    routing_.mutex().lock();
    self.forking = true;
    self.expire();
  }

  // In the parent and in the child.
  SOTTO_DETAIL_COLD void after_fork() SOTTO_DETAIL_UNCHECKED {
    thread_state& self = this_thread();
    self.forking = false;
    routing_.mutex().unlock();
    mutex_.unlock();
    delivery_.after_fork();
  }

 private:
  static std::int64_t read_system_clock(producer&) noexcept { return wall_time(); }

  static std::int64_t read_coarse_clock(producer& self) noexcept {
    return static_cast<thread_state&>(self).owner.delivery_.writer().coarse_time();
  }

  static std::int64_t refresh_history_clock(producer& self) noexcept {
    const clock_sample now = sample_clocks();
    if (!self.history_clock.observe(now)) self.read_clock = read_system_clock;
    static_cast<thread_state&>(self).keep_name_fresh(now.wall);
    return now.wall;
  }

  producer& this_producer() noexcept override { return this_thread(); }

  SOTTO_DETAIL_OUTLINE met_conditions conditions_met(producer& self, const shared_items* fields) {
    scope_items scopes(self);
    return scopes.match(this_thread(), routing_, fields);
  }

  // Returns what `ask` makes of the conditions that the thread and a logger's fields meet. `ask`
  // gives nothing if the specs have changed since those were worked out, and is then called again.
  template <class Ask>
  auto under_conditions(producer& self, const shared_items* fields, const Ask& ask)
      -> decltype(ask(met_conditions())) {
    for (producer* thread = &self;; thread = &this_thread()) {
      if (const auto answer = ask(conditions_met(*thread, fields))) return answer;
    }
  }

  // A FATAL is on in any case, and may be for want of memory, so no condition is looked at for it.
  route route_without_call_site(const site& origin, const given_identity* relayed) noexcept {
    const auto ask = [&](const met_conditions& met) {
      return routing_.route_of(origin, met, relayed);
    };
    if (!routing_.has_conditions() || origin.severity == level::fatal) {
      if (const auto found = ask({})) return *found;
    }
    return *under_conditions(this_thread(), nullptr, ask);
  }

  route renew_route(route stale, const site& origin) override {
    return routing_.renew(stale, origin);
  }

  SOTTO_DETAIL_COLD void give_up_cycles() override {
    const lock_holder lock(mutex_);
    if (!std::exchange(cycles_sound_, false) || read_clock_) return;
    read_clock_ = read_system_clock;
    threads_.expire_all();
  }

  SOTTO_DETAIL_COLD void renew_thread_names() override {
    const lock_holder lock(mutex_);
    threads_.expire_all();
  }

  thread_state& add_thread() SOTTO_DETAIL_REQUIRES(mutex_) {
    thread_state& self = threads_.acquire(*this);
    self.writer_asleep = &delivery_.writer().asleep();
    self.refresh_history_clock = refresh_history_clock;
    current_.set(&self);
    delivery_.writer().set_producers(threads_.count());
    return self;
  }

  SOTTO_DETAIL_COLD static void on_thread_end(void* state) {
    auto& self = *static_cast<thread_state*>(state);
    engine& owner = self.owner;
    const lock_holder lock(owner.mutex_);
    owner.threads_.release(self);
    owner.current_.set(nullptr);
    owner.delivery_.writer().set_producers(owner.threads_.count());
  }

  // The thread that is forking holds every lock.
  SOTTO_DETAIL_COLD void renew_if_child(thread_state& survivor) SOTTO_DETAIL_UNCHECKED {
    if (survivor.label.process == process_id()) return;
    const busy_mark busy(survivor);
    mode_.note_fork();
    zone_after_fork();
    delivery_.renew_in_child();
    threads_.after_fork(survivor);
    delivery_.writer().set_producers(1);
    recorder_.renew_in_child();
    outputs_.finished().after_fork();
    for (int each = 0; each < tally_count; ++each)
      before_fork_.add(tally{each}, count(tally{each}));
    apply_policy(delivery::drained_lock(delivery_));
  }

  SOTTO_DETAIL_COLD void apply_policy(const delivery::drained_lock& drained)
      SOTTO_DETAIL_REQUIRES(mutex_) {
    policy_ = mode_.policy();
    routing_.hints().is_async.store(policy_.is_async);
    routing_.hints().allows_queueing.store(policy_.queues_relays);
    delivery_.set_policy(drained, policy_);
    threads_.expire_all();
  }

  SOTTO_DETAIL_OUTLINE void submit_as_is(thread_state& self, route destination, site_id site,
                                         std::string_view items) {
    if ((destination & to_recorder) != 0) record(self, site, items);
    if (is_delivered(destination)) delivery_.submit(self, destination, site, items);
  }

  SOTTO_DETAIL_OUTLINE void submit_edited(thread_state& self, route destination, site_id site,
                                          std::string_view items) {
    buffer edited = std::move(self.edited);  // a sink may log on this thread meanwhile
    self.editor.edit(edited, items);
    submit_as_is(self, destination, site, edited.view());
    edited.clear();
    self.edited.swap(edited);
  }

  SOTTO_DETAIL_OUTLINE void record(thread_state& self, site_id site, std::string_view items) {
    if (SOTTO_DETAIL_UNLIKELY(!self.recording)) join_recording(self);
    if (site == self_described) return record_described(self, items);
    self.recording.write({site, self.now(), items});
  }

  SOTTO_DETAIL_COLD void join_recording(thread_state& self) {
    const host_guard guard;
    const lock_holder lock(mutex_);
    recorder_.join(self, !exited_);
  }

  routing routing_;
  delivery delivery_{routing_.sites(), routing_.generation(), *this};
  reentry_check reentry_{delivery_};
  const call_site off_{};  // for a statement that cannot be bound now
  output_set outputs_{delivery_, routing_};
  thread_pointer current_{on_thread_end};

  reentrant_mutex mutex_{lock_rank::engine};
  recorder_switch recorder_ SOTTO_DETAIL_GUARDED_BY(mutex_){routing_, outputs_.claims()};
  thread_registry threads_ SOTTO_DETAIL_GUARDED_BY(mutex_);
  void (*on_attach_)() noexcept SOTTO_DETAIL_GUARDED_BY(mutex_) = nullptr;
  std::int64_t (*read_clock_)(producer&) noexcept
      SOTTO_DETAIL_GUARDED_BY(mutex_) = read_system_clock;
  bool cycles_sound_ SOTTO_DETAIL_GUARDED_BY(mutex_) = false;
  bool gives_signal_stacks_ SOTTO_DETAIL_GUARDED_BY(mutex_) = false;
  mode_choice mode_ SOTTO_DETAIL_GUARDED_BY(mutex_);
  delivery_policy policy_ SOTTO_DETAIL_GUARDED_BY(mutex_);
  bool has_queueing_relay_ SOTTO_DETAIL_GUARDED_BY(mutex_) = false;
  record_editor editor_ SOTTO_DETAIL_GUARDED_BY(mutex_);  // changes under the delivery lock too
  record_counts before_fork_ SOTTO_DETAIL_GUARDED_BY(mutex_);
  patience exit_patience_ SOTTO_DETAIL_GUARDED_BY(mutex_);
  bool exited_ SOTTO_DETAIL_GUARDED_BY(mutex_) = false;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
