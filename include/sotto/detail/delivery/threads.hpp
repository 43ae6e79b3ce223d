// What the engine keeps for each thread that logs.
#pragma once

#include <utility>

#include "../platform/process.hpp"
#include "../platform/signal.hpp"
#include "../platform/thread.hpp"
#include "../port/port.hpp"
#include "../recorder/recording_owner.hpp"
#include "../render/conditions.hpp"
#include "../scopes/thread_scopes.hpp"
#include "merger.hpp"
#include "record_editor.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

class engine;

// Only its own thread touches it, apart from the epoch and the consumer's side of the queue.
struct alignas(128) thread_state : producer {
  SOTTO_DETAIL_COLD explicit thread_state(engine& home) noexcept : owner(home) {}

  engine& owner;
  thread_label label;
  std::int64_t name_read_at = 0;
  bool announced = false;  // its label is in the queue
  bool forking = false;    // between sotto's fork handlers
  bool is_busy = false;    // it is delivering a record, or renewing the engine after a fork
  bool in_use = false;

  thread_scopes open_scopes{scopes, label};
  std::uintptr_t failed_stack = 0;  // the stack_identity() of its last failure
  // Of the call of the fatal handler. A fiber that has moved clears it from its new thread.
  std::atomic<const void*> fatal_handler_frame{nullptr};

  prepared_site own_site;  // of its last self-described record
  thread_recorder recording{history, last_recorded_site};
  signal_stack crash_stack;
  thread_queue pending;
  record_counts counts;  // of every thread that has had this state
  record_editor editor;
  condition_set conditions;  // a copy of the router's
  buffer edited;

  std::int64_t now() noexcept {
    const std::int64_t time = read_clock ? read_clock(*this) : wall_time();
    keep_name_fresh(time);
    return time;
  }

  // Pools rename their threads, and nothing tells of that.
  void keep_name_fresh(std::int64_t time) noexcept {
    constexpr std::uint64_t period = deadline::look_ms * ns_per_ms;
    if (SOTTO_DETAIL_LIKELY(static_cast<std::uint64_t>(time - name_read_at) < period)) return;
    name_read_at = time;
    read_name_again();
  }

  SOTTO_DETAIL_COLD void read_name_again() noexcept {
    const host_guard guard;
    char name[32];
    read_thread_name(name);
    if (label.name() == name) return;
    label = {label.process, label.id, name};
    recording.rename(label);
    announced = false;
    expire();  // Its next record then leaves the fast path, and announces the label.
  }

  SOTTO_DETAIL_COLD void set_editor(const record_editor& current) {
    editor.assign(current);
    edits = editor.is_active();
    process_fields = editor.fields();
    scopes.has_no_secret = false;
    may_hold_secret = editor.secrets().empty() ? nullptr : &search_for_secret;
  }

  static bool search_for_secret(const producer& self, std::string_view items) noexcept {
    return static_cast<const thread_state&>(self).editor.secrets().may_hold_secret(items);
  }

  // Makes its thread attach again before its next record.
  void expire() noexcept { epoch.fetch_add(1, std::memory_order_relaxed); }

  // For a thread that is new, or new to this process.
  SOTTO_DETAIL_COLD void relabel() noexcept {
    char name[32];
    read_thread_name(name);
    label = {process_id(), thread_id(), name};
    announced = false;
    queue = pending.make_writer();
  }

  SOTTO_DETAIL_COLD void free_spare_drafts() noexcept {
    while (spare_drafts) free_draft(std::exchange(spare_drafts, spare_drafts->next_spare));
    spare_draft_count = 0;
  }
};

// Marks a thread as busy until its scope ends, for reentry_check.
class busy_mark {
 public:
  explicit busy_mark(thread_state& self) noexcept
      : flag_(self.is_busy), was_busy_(std::exchange(flag_, true)) {}
  busy_mark(const busy_mark&) = delete;
  busy_mark& operator=(const busy_mark&) = delete;
  ~busy_mark() { flag_ = was_busy_; }

 private:
  bool& flag_;
  bool was_busy_;
};

// A state passes from a thread that has ended to a new one. It is not freed meanwhile, so a stale
// cached_producer is safe to check. Not thread-safe.
class thread_registry {
 public:
  thread_registry() = default;
  thread_registry(const thread_registry&) = delete;
  thread_registry& operator=(const thread_registry&) = delete;
  ~thread_registry() {
    for (thread_state* state : all_) {
      state->free_spare_drafts();
      state->open_scopes.release();
      delete state;
    }
  }

  int count() const noexcept { return static_cast<int>(all_.size() - unused_.size()); }

  std::uint64_t sum(tally which) const noexcept {
    std::uint64_t total = 0;
    for (const thread_state* state : all_) total += state->counts.get(which);
    return total;
  }

  SOTTO_DETAIL_COLD thread_state& acquire(engine& owner) {
    if (unused_.empty()) unused_.push_back(all_.push_back(new thread_state(owner)));
    thread_state& state = *unused_.back();
    unused_.pop_back();
    state.in_use = true;
    state.relabel();
    state.history_clock = cycle_clock(sample_clocks());
    return state;
  }

  // On the thread that is ending. Its queued records stay where they are, for the writer.
  SOTTO_DETAIL_COLD void release(thread_state& state) {
    state.recording.leave();
    state.crash_stack.take_from_this_thread();
    state.free_spare_drafts();
    state.open_scopes.release();
    retire(state);
  }

  SOTTO_DETAIL_COLD void expire_all() const noexcept {
    for (thread_state* state : all_) state->expire();
  }

  // In the child. The other threads are gone, and may have been in the middle of anything.
  SOTTO_DETAIL_COLD void after_fork(thread_state& survivor) {
    for (thread_state* state : all_) {
      state->pending.after_fork();
      if (!state->in_use) continue;
      state->recording.abandon_after_fork();
      if (state == &survivor) continue;
      abandoned_.push_back(std::exchange(state->spare_drafts, nullptr));
      state->spare_draft_count = 0;
      abandoned_.push_back(state->open_scopes.watched());
      abandoned_.push_back(state->open_scopes.abandon());
      retire(*state);
    }
    survivor.relabel();
  }

 private:
  SOTTO_DETAIL_COLD void retire(thread_state& state) {
    state.expire();
    state.pending.close();
    for (std::atomic<const void*>& frame : state.formatter_frames) frame.store(nullptr);
    state.fatal_handler_frame.store(nullptr);
    state.is_busy = false;
    state.in_use = false;
    unused_.push_back(&state);
  }

  array<thread_state*> all_;
  array<thread_state*> unused_;
  // What a fork made unsafe to use or to free, kept in sight of leak checkers.
  array<const void*> abandoned_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
