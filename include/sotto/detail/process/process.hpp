// The one state of a process: its engine, and the hooks through which that hears of forks, exit and
// crashes.
#pragma once

#include <cstdlib>
#include <mutex>
#include <string>

#include "../platform/callers.hpp"
#include "../platform/exit_status.hpp"
#include "../platform/module.hpp"
#include "backtrace.hpp"
#include "configuration.hpp"
#include "endings.hpp"
#include "failure_report.hpp"
#include "failure_reserve.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Lives on the heap and is never destroyed, so it serves static destructors and detached threads.
class SOTTO_DETAIL_LOCAL process final : public controls {
 public:
  // What modules find. They call `start` before anything else.
  struct entrance : back_end {
    void (*start)();
    failure_reserve* reserve;
    time_zone_rules* zone;  // the one that the handlers of a fork look after
  };

  // Returns the entrance of the process's state, or null if there is none yet.
  static entrance* find() noexcept {
    return static_cast<entrance*>(find_or_adopt_shared(adopt, nullptr));
  }

  // Makes the state if there is none. That is done under no lock, since a replaced operator new may
  // log meanwhile, and so make one itself. Of several, only the first to be finished is kept.
  SOTTO_DETAIL_COLD static entrance& find_or_create() {
    if (entrance* const found = find()) return *found;
    auto* const made = new process;
    auto* const kept = static_cast<entrance*>(find_or_adopt_shared(adopt, made));
    if (kept != &made->entrance_) delete made;
    return *kept;
  }

  SOTTO_DETAIL_COLD std::string configure(const setting_values& given) override {
    const host_guard guard;
    return configuration_.configure(given);
  }

  SOTTO_DETAIL_COLD std::string set_spec(std::string_view text) override {
    const host_guard guard;
    return configuration_.set_spec(text);
  }

  SOTTO_DETAIL_COLD std::string describe(topic what, std::size_t records) override {
    const host_guard guard;
    if (what != topic::history) return engine_.routes().describe(what);
    const recording_handle source = engine_.recording();
    return source ? history_text(*source, records) : std::string();
  }

  using controls::flush;
  void flush(int patience_ms) noexcept override {
    engine_.records().flush(engine_.this_thread(), {.for_sinks_ms = patience_ms});
  }
  std::uint64_t count(tally which) noexcept override { return engine_.count(which); }

  SOTTO_DETAIL_COLD void expect_queued_records() noexcept override {
    const host_guard guard;
    engine_.this_thread();
    const lock_holder lock(configuration_.mutex());
    engine_.expect_queued_records();
    endings_.refresh();
    engine_.attach();
  }

  void at_ending(void (*hook)() noexcept) noexcept override { endings_.hooks().add(hook); }

  SOTTO_DETAIL_COLD std::string fail(producer& source, const failure& failed) override {
    if (engine_.is_reentered()) {
      item_reader description(failed.record.items());
      abort_with_last_words(read_site(description).value_or(site{}), {}, failed.message);
    }
    const fatal_policy policy = configuration_.on_fatal();
    const failure_report report(engine_, static_cast<thread_state&>(source), failed, policy);
    // The message is out before anything that is slow, or that a damaged heap could stop.
    report.write_message();
    endings_.hooks().call();
    if (failed.after_message) failed.after_message(failed);
    std::string trace;
    // These may need more memory than there is, and the failure must take its course all the same.
    const auto left_out = [](const char* cause) {
      warn_without_memory({"a part of the failure's report is left out: ", cause});
    };
    contain([&] { report.write_section("Backtrace:\n", trace = backtrace(failed.caller, -1)); },
            left_out);
    contain([&] { report.write_history(); }, left_out);
    static_cast<thread_state&>(source).failed_stack = stack_identity();
    if (policy.throws || report.call_handler(trace)) return trace;
    report.flush();
    endings_.hooks().call();
    endings_.crashes().expect_abort();
    std::abort();
  }

  SOTTO_DETAIL_COLD std::string backtrace(const void* caller, int frames) override {
    const host_guard guard;
    const std::size_t limit =
        frames < 0 ? endings_.crashes().frame_limit()
                   : static_cast<std::size_t>((std::min)(frames, int{backtrace_frame_limit}));
    if (limit == 0) return {};
    array<const void*> room;
    room.reserve(limit + own_frame_allowance);
    return symbols_.describe(
        frames_from(capture_stack({room.begin(), limit + own_frame_allowance}), caller), limit,
        false);
  }

  SOTTO_DETAIL_COLD std::uint32_t add_output(const output_request& request,
                                             std::string& error) override {
    const host_guard guard;
    engine_.this_thread();  // which notices a fork
    const std::uint32_t number = engine_.outputs().add(request, error);
    if (number == 0) warn({"add_sink: ", error});
    return number;
  }

  SOTTO_DETAIL_COLD void remove_output(std::uint32_t number) noexcept override {
    const host_guard guard;
    engine_.remove_output(number);
  }

  SOTTO_DETAIL_COLD channel_owner& own_channel(
      std::string_view channel, channel_owner* (*make)(standard_streams&)) noexcept override {
    const host_guard guard;
    engine_.this_thread();
    return engine_.outputs().own_channel(channel, make);
  }

  SOTTO_DETAIL_COLD void change_owner(bool (*change)(void*), void* argument) noexcept override {
    const host_guard guard;
    engine_.this_thread();
    const delivery::drained_lock drained(engine_.records());
    const lock_holder lock(engine_.routes().mutex());
    if (change(argument)) routing::change(engine_.routes())->ask_owners_again();
  }

  SOTTO_DETAIL_COLD void with_shared(std::string_view name, void (*use)(void*&, void*),
                                     void* argument) override {
    const lock_holder lock(shared_mutex_);
    shared_pointer* each = shared_;
    while (each && name != each->name) each = each->next;
    if (!each) each = shared_ = new shared_pointer{concat({name}), nullptr, shared_};
    use(each->value, argument);
  }

 private:
  struct shared_pointer {
    std::string name;
    void* value;
    shared_pointer* next;
  };

  // It has no effect outside the object.
  SOTTO_DETAIL_COLD process() {
    engine_.call_when_recording(watch_exit_status);
    engine_.reentry().watch(configuration_.mutex());
    engine_.reentry().watch(symbols_.mutex());
    engine_.reentry().watch(shared_mutex_);
  }
  SOTTO_DETAIL_COLD ~process() = default;

  SOTTO_DETAIL_COLD static void* adopt(void* made) {
    instance_ = static_cast<process*>(made);
    instance_->endings_.adopt();
    on_fork(before_fork, after_fork, after_fork_in_child);
    return &instance_->entrance_;
  }

  SOTTO_DETAIL_COLD static void start() {
    std::atomic<bool>& is_started = instance_->entrance_.is_started;
    if (is_started.load(std::memory_order_acquire)) return;  // pairs with the store below
    // This thread is starting it already, and has come back here from an allocation.
    if (instance_->configuration_.mutex().is_held_by_this_thread()) return;
    keep_loaded(&instance_);
    instance_->configuration_.start();
    // Runs when this module's static destructors do, even if it is being unloaded just now.
    static const struct at_exit {
      ~at_exit() { on_exit(); }
    } hook;
    is_started.store(true, std::memory_order_release);
  }

  SOTTO_DETAIL_COLD static void watch_exit_status() {
    exit_status::watch([](int status) {
      const host_guard guard;
      contain([status] { instance_->engine_.note_exit(status); }, [](const char*) {});
    });
  }

  SOTTO_DETAIL_COLD static void on_exit() {
    const host_guard guard;
    engine& target = instance_->engine_;
    instance_->endings_.write_all_for_good();
    target.finish();
    instance_->configuration_.control().close_socket();
    if (!instance_->configuration_.explains_at_exit()) return;
    const std::string text =
        concat({"sotto: thresholds at exit:\n", target.routes().describe(topic::thresholds)});
    {
      const delivery::drained_lock drained(target.records());
      target.records().streams().error.write_text(text);
      target.records().streams().error.flush();
    }
    instance_->flush();
  }

  // Takes the locks in the order of their ranks, for after_fork() to release. The sinks go first,
  // since they may be waiting for any of them.
  SOTTO_DETAIL_COLD static void before_fork() SOTTO_DETAIL_UNCHECKED {
    const host_guard guard;
    process& self = *instance_;
    self.engine_.records().prepare_fork(self.engine_.this_thread());
    self.configuration_.mutex().lock();
    self.engine_.before_fork();
    self.symbols_.mutex().lock();
    self.shared_mutex_.lock();
  }

  SOTTO_DETAIL_COLD static void after_fork() SOTTO_DETAIL_UNCHECKED {
    const host_guard guard;
    process& self = *instance_;
    self.shared_mutex_.unlock();
    self.symbols_.mutex().unlock();
    self.engine_.after_fork();
    self.configuration_.mutex().unlock();
  }

  SOTTO_DETAIL_COLD static void after_fork_in_child() {
    instance_->configuration_.control().renew_in_child();
    instance_->endings_.stops().renew_in_child();
    after_fork();
    const host_guard guard;
    instance_->endings_.refresh();
    instance_->configuration_.control().leave_parents_clients();
  }

  static void resume_control_thread() { instance_->configuration_.control().resume(); }

  // Only in the module that made the process's state, whose code this is.
  static inline constinit process* instance_ = nullptr;

  failure_reserve reserve_;
  engine engine_;
  entrance entrance_{{engine_, *this}, start, &reserve_, own_zone()};
  symbolizer symbols_;
  endings endings_{engine_, symbols_};
  configuration configuration_{engine_, endings_, resume_control_thread};
  reentrant_mutex shared_mutex_{lock_rank::shared_objects};
  shared_pointer* shared_ SOTTO_DETAIL_GUARDED_BY(shared_mutex_) = nullptr;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
