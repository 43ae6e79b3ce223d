// Puts the router and the registry of sites under one lock. The rest of sotto reaches them only
// through this class.
#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "../waiting/lock.hpp"
#include "site_registry.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// It is thread-safe. Its lock has the rank `routing`, and a statement takes it only at its first
// use, or if its site is not kept.
class routing {
 public:
  // Gives access to the router, under the lock. When it ends, every statement has the new routes.
  // Clang cannot follow a lock that an object holds for its owner, so its members are unchecked.
  class change {
   public:
    explicit change(routing& owner) noexcept SOTTO_DETAIL_UNCHECKED : owner_(owner) {
      owner_.mutex_.lock();
    }
    change(const change&) = delete;
    change& operator=(const change&) = delete;
    ~change() SOTTO_DETAIL_UNCHECKED {
      owner_.publish();
      owner_.mutex_.unlock();
    }

    router* operator->() const noexcept SOTTO_DETAIL_UNCHECKED { return &owner_.router_; }

   private:
    routing& owner_;
  };

  const site_table& sites() const noexcept { return sites_; }
  // It is atomic, and so needs no lock.
  const std::atomic<std::uint32_t>& generation() const noexcept SOTTO_DETAIL_UNCHECKED {
    return router_.generation();
  }
  relay_hints& hints() noexcept { return hints_; }
  reentrant_mutex& mutex() noexcept { return mutex_; }

  // Parses a spec for router::put, and matches it against the files that are known so far. That is
  // the slow part, so it is done outside the lock, while statements go on.
  SOTTO_DETAIL_COLD std::unique_ptr<selection> prepare(std::string_view text, const audience& who) {
    auto prepared = std::make_unique<selection>(text, who);
    array<known_file*> files;
    {
      const lock_holder lock(mutex_);
      for (known_file* each : router_.files().by_number()) files.push_back(each);
    }
    prepared->match_files(files);
    return prepared;
  }

  // An empty spec takes the audience away.
  SOTTO_DETAIL_COLD void set_spec(std::string_view text, const audience& who) {
    std::unique_ptr<selection> prepared = prepare(text, who);
    const bool is_empty = prepared->parsed().entries().empty();
    const change routes(*this);
    routes->put(std::move(prepared));
    if (is_empty) routes->remove(who.bit);
  }

  SOTTO_DETAIL_COLD std::string describe(controls::topic what) {
    const lock_holder lock(mutex_);
    return what == controls::topic::spec ? router_.main_spec().text() : router_.explain();
  }

  // Says why the spec cannot replace the one that has this bit, or returns an empty string. For a
  // new output, pass every_bit.
  SOTTO_DETAIL_COLD std::string error_in(std::string_view text, route bit) {
    const spec parsed(text);
    if (parsed.error_count() != 0) return parsed.error();
    condition_set all;
    const lock_holder lock(mutex_);
    return router_.collect_conditions(all, parsed, bit);
  }

  bool has_conditions() const noexcept { return has_conditions_.load(std::memory_order_relaxed); }

  // Brings a thread's copy of the conditions up to date. It takes the lock only if that is stale.
  SOTTO_DETAIL_COLD void update(condition_set& copy) {
    if (copy.version == version_.load()) return;
    const lock_holder lock(mutex_);
    copy.assign(router_.conditions);
  }

  // Returns the call site to use under these conditions, or null if the specs have changed since
  // they were worked out. It takes the lock only to make a variant.
  SOTTO_DETAIL_OUTLINE const call_site* variant_of(const call_site& call,
                                                   const met_conditions& met) {
    const kept_call& kept = *call.kept;
    const auto key = [&] { return kept.conditions.load() & mask_of(UINT32_MAX, met.bits); };
    if (const condition_mask seen = key(); version_of(seen) == met.set->version) {
      if (const kept_call* const known = kept.variant_for(seen)) return known;
    }
    const lock_holder lock(mutex_);
    return is_current(met) ? &registry_.bind_variant(kept, met, key()) : nullptr;
  }

  // site_registry describes the next six.

  SOTTO_DETAIL_COLD const call_site& bind_call(module& owner, call_site& first, file_slot& slot,
                                               call_key key, const char* function) {
    const lock_holder lock(mutex_);
    run_pending_action();
    return registry_.bind_call(owner, first, slot, key, function);
  }

  SOTTO_DETAIL_COLD site_id bind_format(const call_site& call, std::string_view format) {
    const lock_holder lock(mutex_);
    return registry_.bind_format(call, format);
  }

  SOTTO_DETAIL_COLD const given_site* bind_given(const given_identity& wanted, const site& origin) {
    const lock_holder lock(mutex_);
    run_pending_action();
    return registry_.bind_given(wanted, origin);
  }

  SOTTO_DETAIL_COLD named_channel name_channel(std::string_view given) {
    const lock_holder lock(mutex_);
    return registry_.name_channel(given);
  }

  SOTTO_DETAIL_COLD file_slot& bind_channel(module& owner, std::atomic<file_slot*>& place,
                                            std::uint32_t channel, std::string_view file,
                                            level floor) {
    const lock_holder lock(mutex_);
    return registry_.bind_channel(owner, place, channel, file, floor);
  }

  SOTTO_DETAIL_COLD void forget(module& closing) noexcept {
    const lock_holder lock(mutex_);
    registry_.close(closing);
  }

  // Returns false, without taking the lock, if no statement of this level can have a route.
  bool may_want(level severity) const noexcept {
    return severity <= louder(hints_.asked.load(std::memory_order_relaxed), level::info);
  }

  // Routes a record that has no call site, such as one of log_text. `relayed` may be null. Returns
  // nothing if there are conditions, and `met` was not worked out for them. A FATAL needs none.
  SOTTO_DETAIL_OUTLINE std::optional<route> route_of(const site& origin,
                                                     const met_conditions& met = {},
                                                     const given_identity* relayed = nullptr) {
    const lock_holder lock(mutex_);
    run_pending_action();
    if (has_conditions() && origin.severity != level::fatal && !is_current(met)) return {};
    return relayed ? registry_.route_of_given(*relayed, origin, met)
                   : router_.route_of(origin, met);
  }

  // router::renew describes it. It may be called under the delivery lock.
  SOTTO_DETAIL_COLD route renew(route stale, const site& origin) {
    const lock_holder lock(mutex_);
    return router_.renew(stale, origin);
  }

  // `action` runs once, under no lock, before the next statement in any file, on or off.
  SOTTO_DETAIL_COLD void call_at_next_statement(void (*action)()) noexcept {
    const lock_holder lock(mutex_);
    action_ = action;
    intercept_statements();
  }

 private:
  bool is_current(const met_conditions& met) const noexcept SOTTO_DETAIL_REQUIRES(mutex_) {
    return met.set && met.set->version == router_.conditions.version;
  }

  void intercept_statements() noexcept SOTTO_DETAIL_REQUIRES(mutex_) {
    registry_.unresolve();
    hints_.asked.store(level::all, std::memory_order_relaxed);
  }

  SOTTO_DETAIL_OUTLINE void run_pending_action() SOTTO_DETAIL_REQUIRES(mutex_) {
    while (void (*const action)() = std::exchange(action_, nullptr)) {
      hints_.asked.store(router_.loudest_asked(), std::memory_order_relaxed);
      const lock_released unlocked(mutex_);
      action();
    }
  }

  SOTTO_DETAIL_COLD void publish() noexcept SOTTO_DETAIL_REQUIRES(mutex_) {
    std::uint32_t& version = router_.conditions.version;
    version = version == UINT32_MAX ? 1 : version + 1;
    version_.store(version);
    has_conditions_.store(!router_.conditions.empty());
    registry_.publish();
    hints_.asked.store(router_.loudest_asked(), std::memory_order_relaxed);
    if (action_) intercept_statements();
  }

  relay_hints hints_;
  std::atomic<std::uint32_t> version_{0};  // these two describe the router's conditions
  std::atomic<bool> has_conditions_{false};
  site_table sites_;  // is added to under the lock, and read without it
  reentrant_mutex mutex_{lock_rank::routing};
  router router_ SOTTO_DETAIL_GUARDED_BY(mutex_);
  site_registry registry_ SOTTO_DETAIL_GUARDED_BY(mutex_){router_, sites_, hints_};
  void (*action_)() SOTTO_DETAIL_GUARDED_BY(mutex_) = nullptr;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
