// The scopes in force on a thread, and how they get into its records.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "../output/warning.hpp"
#include "../platform/callers.hpp"
#include "../port/producer.hpp"
#include "../render/resolved_record.hpp"
#include "../waiting/stall_timer.hpp"
#include "scope_list.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// One thread's scopes, and a cache of the items that they give a record.
//
// A guard that enters a task is a scope in the thread's own list. While it is the innermost, new
// scopes go to that task's list, and records get their items from there. The thread's list is
// locked before a task's.
//
// Only its own thread calls this object. A formatter of the user's may move its fiber to another
// thread, so once one has run, a call touches no member but the atomic `formatting_frame_`.
class thread_scopes {
 public:
  thread_scopes(scope_cache& cache, const thread_label& label) noexcept
      : cache_(cache), label_(label) {}

  void open(scope& added) {
    if (!own_) own_.reset(new scope_list);
    const scope_list::lock own_lock(*own_, label_.process);
    scope_list& list = added.task ? *own_ : in_force();
    if (&list == own_.get()) return link(list, added);
    const scope_list::lock task_lock(list, label_.process);
    link(list, added);
  }

  // A record on another thread or fiber may be formatting the object that the scope refers to. No
  // further record starts to, and this waits for those that have. One that takes too long may be in
  // a suspended fiber, or want a lock that this thread holds, so waiting on could hang the program.
  void close(scope& ended) noexcept {
    if (!try_close(ended, false)) close_after_readers(ended);
  }

  enum class on_throw { pass_on, skip_scope };

  // Adds the items of the scopes in force to a record. `choice` is for a formatter that throws.
  SOTTO_DETAIL_OUTLINE void add_to(draft& record, on_throw choice = on_throw::pass_on) {
    if (!cache_.version) return;
    if (cache_.is_current()) return record.add(item_role::key, encoded_items{cache_.items});
    // A replaced operator new may log from an allocation under a list's lock.
    if (own_->is_locked_by_this_thread() || (watched_ && watched_->is_locked_by_this_thread()))
      return;
    if (!watch_list_in_force()) return;

    const std::size_t start = record.items().size();
    scope_list& list = *watched_;
    const std::uint64_t hidden = hidden_serial();
    cursor at{label_.process, hidden};
    const std::uint64_t version = add_constants(list, at, record);
    if (at.reading) return add_varying(list, at, record, hidden == 0 ? version : 0, choice);
    if (hidden == 0) fill_cache(0, record.items().substr(start), list, version);
  }

  // Returns the list of the task that the thread is in, or null.
  held_scope_list task_in_force() noexcept {
    if (!cache_.version || is_cached(*own_) || own_->is_locked_by_this_thread()) return {};
    const scope_list::lock lock(*own_, label_.process);
    scope_list& list = in_force();
    return &list == own_.get() ? held_scope_list() : another_hold_on(list);
  }

  // Call this when the thread has ended. Scopes that are still open keep their list alive.
  SOTTO_DETAIL_COLD void release() noexcept {
    own_.reset();
    watched_.reset();
    abandon();
    items_ = buffer();
  }

  // A forked child calls this for a thread that has stayed behind. Its lists lead into that
  // thread's stack, so they are left untouched. Returns its own list, to be kept in sight of leak
  // checkers along with watched().
  const void* abandon() noexcept {
    cache_ = {};
    formatting_frame_.store(nullptr, std::memory_order_relaxed);
    [[maybe_unused]] const scope_list* const kept_by_caller = watched_.release();
    return own_.release();
  }

  const void* watched() const noexcept { return watched_.get(); }

 private:
  // How far a record has got through a list.
  struct cursor {
    std::uint32_t process;
    std::uint64_t serial;                 // of the last scope that it has reached, or 0
    scope* reading = nullptr;             // that scope, if its formatter is to run
    std::uint64_t closed_while_read = 0;  // the list's count when the reading began
  };

  // Ends the cursor's reading, and returns the next scope or null. The caller holds the list's
  // lock. It searches the list only if the scope may be gone, so a record's time is linear in the
  // scopes.
  static scope* end_reading(const scope_list& list, cursor& at) noexcept {
    scope* read = std::exchange(at.reading, nullptr);
    if (list.closed_while_read() != at.closed_while_read) read = list.find(at.serial);
    if (!read) return list.first_after(at.serial);
    --read->readers;
    return read->inner;
  }

  // The list that records use now. The caller holds the lock of the thread's list.
  scope_list& in_force() const noexcept {
    const scope* const innermost = own_->innermost();
    return innermost && innermost->task ? *innermost->task : *own_;
  }

  bool is_cached(const scope_list& list) const noexcept {
    return cache_.version == &list.version() && cache_.is_current();
  }

  // The caller holds the list's lock. If the scope's items are known and the cache is current, they
  // are appended to the cache.
  void link(scope_list& list, scope& added) {
    const bool extends =
        !added.add_to && !added.hides_outer && (!cache_.version || is_cached(list));
    list.link(added);
    if (extends) return fill_cache(cache_.items.size(), added.items, list, added.serial);
    cache_ = {&own_->version()};
  }

  SOTTO_DETAIL_COLD void close_after_readers(scope& ended) noexcept {
    const host_guard guard;
    if (keep_trying(deadline::failure_ms, [&] { return try_close(ended, false); })) return;
    warn(
        "a scope has ended while another thread or fiber is still formatting its value, which may "
        "now be destroyed; give the scope a string or a number, or do not block in the formatter");
    try_close(ended, true);
  }

  // Takes the scope out of its list and brings the cache in line. Unless `despite_readers`, it
  // returns false instead while a formatter is reading the scope.
  bool try_close(scope& ended, bool despite_readers) noexcept {
    scope_list& list = *ended.list;
    const scope_list::lock lock(list, label_.process);
    if (ended.readers != 0 && !despite_readers) {
      ended.is_closing = true;
      return false;
    }
    const bool shortens = is_cached(list) && !ended.inner && !ended.add_to && !ended.hides_outer;
    list.unlink(ended);
    if (&list == own_.get() && !list.innermost()) {
      cache_ = {};
    } else if (shortens) {
      cache_.items.remove_suffix(ended.items.size());
      cache_.met = 0;
      cache_.cached_version = list.version().load(std::memory_order_relaxed);
    } else if (&list == own_.get()) {
      cache_ = {&list.version()};
    } else if (ended.task) {
      // Another thread's guard has ended here. That thread's cache depends on the task's version.
      const scope_list::lock task_lock(*ended.task, label_.process);
      ended.task->touch();
    }
    return true;
  }

  // Empties the cache, and makes `watched_` the list in force. Returns false if no scope is open.
  bool watch_list_in_force() noexcept {
    held_scope_list before;  // released after the lock, since that may take the list's own
    {
      const scope_list::lock lock(*own_, label_.process);
      cache_ = {own_->innermost() ? &own_->version() : nullptr};
      if (scope_list& list = in_force(); &list != watched_.get())
        before = std::exchange(watched_, another_hold_on(list));
    }
    return cache_.version != nullptr;
  }

  // A scope's formatter may log. Its records go without the scopes that were open by then, or they
  // would format it again. This returns the serial up to which scopes are left out, or 0. Where the
  // stack cannot be walked it is 0, and the limit on nesting ends the recursion.
  std::uint64_t hidden_serial() const noexcept {
    const void* const frame = formatting_frame_.load(std::memory_order_relaxed);
    const bool is_nested = frame && formatting_list_ == watched_.get() && is_called_from(frame);
    return is_nested ? formatting_version_ : 0;
  }

  // Adds the scopes after `at`, up to the next one whose formatter must run outside the lock. That
  // one gains a reader and becomes `at.reading`. Returns the list's version.
  SOTTO_DETAIL_OUTLINE static std::uint64_t add_constants(scope_list& list, cursor& at,
                                                          draft& record) {
    const scope_list::lock lock(list, at.process);
    scope* each = at.reading ? end_reading(list, at) : list.first_after(at.serial);
    if (at.serial == 0 && !(each && each->hides_outer))
      record.add(item_role::key, encoded_items{list.first_items()});
    for (; each && (each->is_constant || each->is_closing); each = each->inner) {
      if (each->is_constant) add_constant(*each, record);
    }
    if (each) {
      ++each->readers;
      at = {at.process, each->serial, each, list.closed_while_read()};
    }
    return list.version().load(std::memory_order_relaxed);
  }

  // The first record to need a constant scope encodes it, and keeps the bytes if they are few.
  static void add_constant(scope& source, draft& record) {
    if (!source.add_to) return record.add(item_role::key, encoded_items{source.items});
    const std::size_t start = record.items().size();
    source.add_to(source.owner, record);
    const std::string_view items = record.items().substr(start);
    if (items.size() > sizeof source.room) return;
    source.items = {source.room, items.copy(source.room, items.size())};
    source.add_to = nullptr;
  }

  // Runs the formatter of `at.reading` with no lock held, and goes on to the end of the list.
  // `version` is the list's, or 0 if this record comes from inside another scope's formatter.
  SOTTO_DETAIL_OUTLINE void add_varying(scope_list& list, cursor& at, draft& record,
                                        std::uint64_t version, on_throw choice) {
    struct reading {
      thread_scopes& thread;
      held_scope_list list;
      cursor& at;
      const void* frame;

      ~reading() {
        if (at.reading) {
          const scope_list::lock lock(*list, at.process);
          end_reading(*list, at);
        }
        if (thread.formatting_frame_.load(std::memory_order_relaxed) == frame)
          thread.formatting_frame_.store(nullptr, std::memory_order_relaxed);
      }
    } const current{*this, another_hold_on(list), at, __builtin_frame_address(0)};
    if (version != 0) {
      formatting_frame_.store(current.frame, std::memory_order_relaxed);
      formatting_list_ = &list;
      formatting_version_ = version;
    }
    while (at.reading) {
      const auto add = [&] { at.reading->add_to(at.reading->owner, record); };
      const std::size_t start = record.items().size();
      choice == on_throw::pass_on ? add()
                                  : contain(add, [&](const char*) { record.truncate(start); });
      add_constants(list, at, record);
    }
  }

  // Makes the cache its own first `kept` bytes followed by `items`, valid for this version of
  // `list`. That is the thread's own list or the one that it watches, so it outlives the cache.
  SOTTO_DETAIL_OUTLINE void fill_cache(std::size_t kept, std::string_view items,
                                       const scope_list& list, std::uint64_t version) {
    constexpr std::size_t worth_keeping = 1 << 16;
    cache_ = {&own_->version()};
    if (items.size() > worth_keeping) return;
    items_.truncate(kept);
    items_.reserve(items.size() + scope_cache::step);
    items_.append(items);
    cache_ = {&list.version(), version, items_.view()};
  }

  scope_cache& cache_;
  const thread_label& label_;
  held_scope_list own_;
  held_scope_list watched_;  // last in force; held because the cache may point to its version
  buffer items_;             // the bytes of the cache

  // The call of add_varying that is running a formatter, if any, and the list that it is reading.
  std::atomic<const void*> formatting_frame_{nullptr};
  const scope_list* formatting_list_ = nullptr;
  std::uint64_t formatting_version_ = 0;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
