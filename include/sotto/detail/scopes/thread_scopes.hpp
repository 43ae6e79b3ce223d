// The scopes in force on a thread, and how they get into its records.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "../platform/callers.hpp"
#include "../platform/clock.hpp"
#include "../port/producer.hpp"
#include "../render/resolved_record.hpp"
#include "scope_list.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A guard that enters a task is a scope in the thread's own list. While there is one, other scopes
// go to that task's list. The thread's list is locked before a task's.
//
// Only its own thread calls it. The user's code may move a fiber to another thread, so after that
// has run only `formatting_frame_` is touched.
class thread_scopes {
 public:
  thread_scopes(scope_cache& cache, const thread_label& label) noexcept
      : cache_(cache), label_(label) {}

  void open(scope& added) {
    if (!own_) own_ = new scope_list;
    const scope_list::lock own_lock(*own_, label_.process);
    scope_list& list = added.task ? *own_ : in_force();
    if (&list == own_) return link(list, added);
    const scope_list::lock task_lock(list, label_.process);
    link(list, added);
  }

  // A formatter on another thread may be reading the scope, and gets this long to finish. There has
  // to be a limit, since it may be in a fiber that is suspended.
  void close(scope& ended) noexcept {
    constexpr int patience_ms = 2000;
    for (int waited = 0; !try_close(ended, waited == patience_ms); ++waited) {
      const host_guard guard;
      sleep_ms(1);
    }
  }

  // Adds the items of the scopes in force. What a formatter throws goes through.
  SOTTO_DETAIL_OUTLINE void add_to(draft& record) {
    if (!cache_.version) return;
    if (cache_.is_current()) return record.add(item_role::key, encoded_items{cache_.items});
    if (!watch_list_in_force()) return;

    const std::size_t start = record.items().size();
    scope_list& list = *watched_;
    const std::uint64_t hidden = hidden_serial();
    cursor at{label_.process, hidden};
    const std::uint64_t version = add_constants(list, at, record);
    if (at.reading) return add_varying(list, at, record, hidden == 0 ? version : 0);
    if (hidden == 0) fill_cache(0, record.items().substr(start), list, version);
  }

  // The thread has ended. Any scopes that are still open keep their list.
  SOTTO_DETAIL_COLD void release() noexcept {
    if (own_) own_->release();
    if (watched_) watched_->release();
    abandon();
    items_ = buffer();
  }

  // Returns the thread's list, untouched.
  const void* abandon() noexcept {
    cache_ = {};
    formatting_frame_.store(nullptr, std::memory_order_relaxed);
    watched_ = nullptr;
    return std::exchange(own_, nullptr);
  }

  const void* watched() const noexcept { return watched_; }

 private:
  // How far a record has got through a list.
  struct cursor {
    std::uint32_t process;
    std::uint64_t serial;      // of the last scope that it has reached, or 0
    scope* reading = nullptr;  // that scope, if its formatter is to run
  };

  // Under the lock of the thread's list.
  scope_list& in_force() const noexcept {
    const scope* const innermost = own_->innermost();
    return innermost && innermost->task ? *innermost->task : *own_;
  }

  bool is_cached(const scope_list& list) const noexcept {
    return cache_.version == &list.version() && cache_.is_current();
  }

  // Under the list's lock. A scope whose items are known extends a cache that is current.
  void link(scope_list& list, scope& added) {
    const bool extends =
        !added.add_to && !added.hides_outer && (!cache_.version || is_cached(list));
    list.link(added);
    if (extends) return fill_cache(cache_.items.size(), added.items, list, added.serial);
    cache_ = {&own_->version()};
  }

  bool try_close(scope& ended, bool regardless) noexcept {
    scope_list& list = *ended.list;
    const scope_list::lock lock(list, label_.process);
    if (ended.readers != 0 && !regardless) return false;
    const bool shortens = is_cached(list) && !ended.inner && !ended.add_to && !ended.hides_outer;
    list.unlink(ended);
    if (&list == own_ && !list.innermost()) {
      cache_ = {};
    } else if (shortens) {
      cache_.items.remove_suffix(ended.items.size());
      cache_.cached_version = list.version().load(std::memory_order_relaxed);
    } else if (&list == own_) {
      cache_ = {&list.version()};
    } else if (ended.task) {
      // The thread that entered the task is watching it.
      const scope_list::lock task_lock(*ended.task, label_.process);
      ended.task->touch();
    }
    return true;
  }

  // False if no scope is open.
  bool watch_list_in_force() noexcept {
    scope_list* before = nullptr;
    {
      const scope_list::lock lock(*own_, label_.process);
      cache_ = {own_->innermost() ? &own_->version() : nullptr};
      if (scope_list& list = in_force(); &list != watched_) {
        list.hold();
        before = std::exchange(watched_, &list);
      }
    }
    if (before) before->release();
    return cache_.version != nullptr;
  }

  // A scope's formatter may log. Its records go without the scopes that were open by then, or they
  // would format it again. Where the stack cannot be walked, the limit on nesting ends that.
  std::uint64_t hidden_serial() const noexcept {
    const void* const frame = formatting_frame_.load(std::memory_order_relaxed);
    const bool is_nested = frame && formatting_list_ == watched_ && is_called_from(frame);
    return is_nested ? formatting_version_ : 0;
  }

  // Adds scopes up to the next one that is not constant, and returns the list's version.
  SOTTO_DETAIL_OUTLINE static std::uint64_t add_constants(scope_list& list, cursor& at,
                                                          draft& record) {
    const scope_list::lock lock(list, at.process);
    scope* each = list.first_after(at.serial);
    if (at.serial == 0 && !(each && each->hides_outer))
      record.add(item_role::key, encoded_items{list.first_items()});
    for (; each && each->is_constant; each = each->inner) add_constant(*each, record);
    if (each) {
      ++each->readers;
      at = {at.process, each->serial, each};
    }
    return list.version().load(std::memory_order_relaxed);
  }

  static void add_constant(scope& source, draft& record) {
    if (!source.add_to) return record.add(item_role::key, encoded_items{source.items});
    const std::size_t start = record.items().size();
    source.add_to(source.owner, record);
    const std::string_view items = record.items().substr(start);
    if (items.size() > sizeof source.room) return;
    source.items = {source.room, items.copy(source.room, items.size())};
    source.add_to = nullptr;
  }

  // `version` is 0 inside the formatter of another scope.
  SOTTO_DETAIL_OUTLINE void add_varying(scope_list& list, cursor& at, draft& record,
                                        std::uint64_t version) {
    struct reading {
      thread_scopes& thread;
      scope_list& list;
      cursor& at;
      const void* frame;

      void end() const noexcept {
        const scope_list::lock lock(list, at.process);
        if (scope* const still_open = list.find(at.serial)) --still_open->readers;
        at.reading = nullptr;
      }
      ~reading() {
        if (at.reading) end();
        if (thread.formatting_frame_.load(std::memory_order_relaxed) == frame)
          thread.formatting_frame_.store(nullptr, std::memory_order_relaxed);
        list.release();
      }
    } const current{*this, list, at, __builtin_frame_address(0)};
    list.hold();
    if (version != 0) {
      formatting_frame_.store(current.frame, std::memory_order_relaxed);
      formatting_list_ = &list;
      formatting_version_ = version;
    }
    while (at.reading) {
      at.reading->add_to(at.reading->owner, record);
      current.end();
      add_constants(list, at, record);
    }
  }

  // Puts `items` after the first `kept` bytes. `list` is the thread's, or the one that it watches.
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
  scope_list* own_ = nullptr;
  scope_list* watched_ = nullptr;  // held, since the cache may point to its version
  buffer items_;                   // of the cache

  std::atomic<const void*> formatting_frame_{nullptr};
  const scope_list* formatting_list_ = nullptr;
  std::uint64_t formatting_version_ = 0;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
