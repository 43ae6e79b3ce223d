// The router and the catalog under one lock.
#pragma once

#include <atomic>
#include <mutex>

#include "../platform/fork_mutex.hpp"
#include "../platform/thread.hpp"
#include "catalog.hpp"
#include "given_sites.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Thread-safe.
class routing {
 public:
  // Holds the lock, and brings every statement in line with the router when it ends.
  class change {
   public:
    explicit change(routing& owner) noexcept : owner_(owner) { owner_.mutex_.lock(); }
    change(const change&) = delete;
    change& operator=(const change&) = delete;
    ~change() { owner_.publish_and_unlock(); }

    router* operator->() const noexcept { return &owner_.router_; }

   private:
    routing& owner_;
  };

  const site_table& sites() const noexcept { return sites_; }
  const std::atomic<std::uint32_t>& generation() const noexcept { return router_.generation(); }
  fork_mutex& mutex() noexcept { return mutex_; }

  // For router::put. The slow part is done here, while statements go on.
  SOTTO_DETAIL_COLD selection* prepare(std::string_view text, const audience& who) {
    auto* const prepared = new selection(text, who);
    std::unique_lock lock(mutex_);
    const known_file* const first = router_.files().first();
    const std::size_t count = router_.files().size();
    lock.unlock();
    prepared->match_files(first, count);
    return prepared;
  }

  // An empty spec takes the audience away.
  SOTTO_DETAIL_COLD void set_spec(std::string_view text, const audience& who) {
    selection* const prepared = prepare(text, who);
    const bool is_empty = prepared->parsed().entries().empty();
    const change routes(*this);
    routes->put(prepared);
    if (is_empty) routes->remove(who.bit);
  }

  SOTTO_DETAIL_COLD std::string describe(controls::topic what) {
    const std::lock_guard lock(mutex_);
    return what == controls::topic::spec ? router_.main_spec().text() : router_.explain();
  }

  SOTTO_DETAIL_COLD const call_site& bind_call(module& owner, file_slot& slot, call_key key,
                                               const char* function) {
    const auto lock = lock_for_statement();
    return catalog_.bind_call(owner, slot, key, function);
  }

  SOTTO_DETAIL_COLD site_id bind_format(const call_site& call, std::string_view format) {
    const std::lock_guard lock(mutex_);
    return catalog_.bind_format(call, format);
  }

  SOTTO_DETAIL_COLD void forget(module& closing) noexcept {
    const std::lock_guard lock(mutex_);
    catalog_.close(closing);
  }

  bool may_want(level severity) const noexcept {
    return severity <= loudest_.load(std::memory_order_relaxed);
  }

  SOTTO_DETAIL_OUTLINE route route_of(const site& origin) {
    const auto lock = lock_for_statement();
    return router_.route_of(origin);
  }

  // As router::renew. It may be called under the delivery lock.
  SOTTO_DETAIL_COLD route renew(route stale, const site& origin) {
    const std::lock_guard lock(mutex_);
    return router_.renew(stale, origin);
  }

  relay_hints& hints() noexcept { return hints_; }

  // Takes the lock only for a site's first use, and for its first after each change.
  SOTTO_DETAIL_INLINE found_site find_site(const site& origin, bool is_on_by_default) {
    const given_sites::entry* const known = given_.find(origin, is_on_by_default);
    // Pairs with the release in route_given_site.
    if (SOTTO_DETAIL_LIKELY(known && known->version.load(std::memory_order_acquire) ==
                                         hints_.version.load(std::memory_order_relaxed)))
      return {known->destination.load(std::memory_order_relaxed), known};
    return route_given_site(origin, is_on_by_default);
  }

  // `action` runs once, under no lock, before the next statement in any file, on or off.
  SOTTO_DETAIL_COLD void call_at_next_statement(void (*action)()) noexcept {
    const std::lock_guard lock(mutex_);
    action_ = action;
    catalog_.unresolve();
    loudest_.store(level::all, std::memory_order_relaxed);
    hints_.asked.store(level::all, std::memory_order_relaxed);
    ++hints_.version;
  }

 private:
  SOTTO_DETAIL_COLD found_site route_given_site(const site& origin, bool is_on_by_default) {
    const host_guard guard;
    const auto lock = lock_for_statement();
    hints_.asked.store(router_.loudest_asked(), std::memory_order_relaxed);
    const route destination =
        router_.route_of(origin, is_on_by_default ? relayed::on : relayed::off);
    given_sites::entry* known = given_.find(origin, is_on_by_default);
    if (!known) known = given_.add(origin, is_on_by_default, sites_);
    if (known) {
      known->destination.store(destination, std::memory_order_relaxed);
      known->version.store(hints_.version.load(), std::memory_order_release);
    }
    return {destination, known};
  }

  SOTTO_DETAIL_OUTLINE std::unique_lock<fork_mutex> lock_for_statement() {
    std::unique_lock lock(mutex_);
    while (void (*const action)() = std::exchange(action_, nullptr)) {
      lock.unlock();
      action();
      lock.lock();
    }
    return lock;
  }

  SOTTO_DETAIL_COLD void publish_and_unlock() noexcept {
    catalog_.publish();
    loudest_.store(router_.loudest(), std::memory_order_relaxed);
    hints_.asked.store(router_.loudest_asked(), std::memory_order_relaxed);
    ++hints_.version;
    if (action_) call_at_next_statement(action_);
    mutex_.unlock();
  }

  std::atomic<level> loudest_{level::all};  // in any file, for log_text to ask without the lock
  relay_hints hints_;
  fork_mutex mutex_;
  site_table sites_;
  router router_;
  catalog catalog_{router_, sites_};
  given_sites given_;
  void (*action_)() = nullptr;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
