// Keeps every statement that the process has met at run time, and pushes each change of the routing
// into them. A statement therefore reads its route with one load, and never asks whether that is
// stale.
//
// A macro finds its call site from one of its module's static sites (port/call_site.hpp), whether
// its level and channel are constants or not. A relay has no slot, and finds its own in one table
// for the process (port/given_site.hpp).
#pragma once

#include <atomic>
#include <forward_list>
#include <memory>
#include <string>

#include "../port/port.hpp"
#include "../render/site_table.hpp"
#include "call_entry.hpp"
#include "router.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// The registry's side of one slot, and the statements that have passed it.
struct slot_entry {
  file_slot* slot = nullptr;  // it must not be touched once its module is closed
  const known_file* file = nullptr;
  level floor = level::all;
  file_slot channel_slot{};  // is the slot, if the channel was named at run time
  bool is_hidden = false;    // unresolve() has hidden its call sites
  std::forward_list<call_entry> calls;
};

// The slots of one executable or shared library. They are freed only when another module takes its
// address, since its static destructors may log after it has been closed.
struct module_entry {
  const module* identity = nullptr;
  std::forward_list<slot_entry> file_slots;
  bool closed = false;
};

// Replaces each character with which no spec could select the channel, and cuts a long name.
SOTTO_DETAIL_COLD std::string selectable_name(std::string_view given) {
  std::string name = concat({cut_to(given, named_channel::length_limit)});
  if (is_valid_channel(name)) return name;
  const std::size_t size = name.size();
  for (std::size_t i = 0; i < size; ++i) {
    // A blank is bad only at either end.
    const char padded[] = {'a', name[i], 'a'};
    const bool is_end = i == 0 || i + 1 == size;
    if (!is_valid_channel(is_end ? std::string_view(&name[i], 1) : std::string_view(padded, 3)))
      name[i] = '_';
  }
  return name;
}

// The routing's lock guards it. Statements read what it publishes without any lock.
class site_registry {
 public:
  SOTTO_DETAIL_COLD site_registry(router& routes, site_table& sites, relay_hints& hints)
      : router_(routes), sites_(sites), hints_(hints) {
    for (const char* name : {"", "overflow"}) name_channel(name);
  }
  SOTTO_DETAIL_COLD ~site_registry() = default;

  // Finds or makes a macro's call site, in the list that starts at the static site `first`. One
  // that is off in its whole file gets a shared site.
  SOTTO_DETAIL_COLD const call_site& bind_call(module& owner, call_site& first, file_slot& slot,
                                               call_key key, const char* function) {
    module_entry& home = enter(owner);
    if (!slot.entry) attach(home.file_slots.emplace_front(), slot);
    slot_entry& entry = *slot.entry;
    show_calls(entry);
    if (home.closed) {
      open_wide(entry);
    } else if (level_of(key) > publish_threshold(entry)) {
      return off_;
    }
    if (const call_site* known = find_call(first, slot, key, function)) return *known;

    call_entry& call = entry.calls.emplace_front(*entry.file, key, function, first, !home.closed);
    publish_route(call, entry);
    call.show(&slot);
    return call;
  }

  // Gives the id by which records name the call site with this format.
  SOTTO_DETAIL_COLD site_id bind_format(const call_site& bound, std::string_view format) {
    if (const site_id known = bound.kept->site_of(format)) return known;
    // This class owns the entry, which is const only to statements.
    auto& call = static_cast<call_entry&>(const_cast<kept_call&>(*bound.kept->base));
    const site_id id = sites_.add(
        {call.severity, call.line, call.source.name, call.function, call.source.channel, format});
    call.add_format(format, id);
    return id;
  }

  // Finds or makes the variant of a call site for these conditions. Statements can find it by `key`
  // from then on.
  SOTTO_DETAIL_COLD const call_site& bind_variant(const kept_call& bound, const met_conditions& met,
                                                  condition_mask key) {
    auto& call = const_cast<kept_call&>(bound);
    if (call.file) {
      auto& macro = static_cast<call_entry&>(call);
      return macro.own_variants.bind(call, key,
                                     router_.route_of(macro.source, call.line, call.severity, met));
    }
    auto& given = static_cast<given_entry&>(call);
    return given.own_variants.bind(call, key, route_of_given(given.identity, *given.origin, met));
  }

  // The logger behind a relay has a threshold of its own, of which only the verdict is known here.
  route route_of_given(const given_identity& identity, const site& origin,
                       const met_conditions& met = {}) {
    const channel_defaults own{identity.is_on_by_default ? level::all : level::fatal, to_relay};
    return router_.route_of(origin, met, &own);
  }

  // Finds or makes a relay's call site. Past the limits it returns null.
  SOTTO_DETAIL_COLD const given_site* bind_given(const given_identity& wanted, const site& origin) {
    if (!given_table_) given_table_ = std::make_unique<given_table>();
    hints_.sites.store(given_table_.get(),
                       std::memory_order_release);  // pairs with relay_front::find
    const given_site* known = find_by_text(given_table_.get(), wanted, origin);
    if (!known && given_count_ < given_limit &&
        origin.file.size() + origin.function.size() + origin.format.size() <= given_text_limit) {
      known = &add_given(wanted, origin);
    }
    return known;
  }

  SOTTO_DETAIL_COLD named_channel name_channel(std::string_view given) {
    using flaw = named_channel::flaw;
    const std::string name = selectable_name(given);
    const std::uint64_t hash = hash_of({}, name);
    const known_file* known = channels_.find(hash, {}, name);
    if (!known && channels_.size() == named_channel::count_limit + 2)
      return described(named_channel::overflow, flaw::one_too_many);
    if (!known) known = &channels_.add(hash, {}, name);
    if (has_reported_.size() < channels_.size()) has_reported_.push_back(false);
    return described(static_cast<std::uint32_t>(known->number),
                     std::string_view(name) == given ? flaw::none : flaw::mended);
  }

  // Makes the slot of a named channel in a source file, unless `place` points to it already.
  SOTTO_DETAIL_COLD file_slot& bind_channel(module& owner, std::atomic<file_slot*>& place,
                                            std::uint32_t channel, std::string_view file,
                                            level floor) {
    if (file_slot* const known = place.load()) return *known;
    slot_entry& entry = enter(owner).file_slots.emplace_front();
    file_slot& slot = entry.channel_slot;
    slot.floor = floor;
    slot.file = file;
    slot.channel = channels_.by_number()[channel]->channel;
    slot.hash = hash_of(file, slot.channel);
    attach(entry, slot);
    place.store(&slot);  // pairs with channel_storage::slot
    return slot;
  }

  // The module's slots and static sites are never touched again. The slots pass every level from
  // now on, so that the statements of static destructors still obey the spec, through their
  // entries.
  SOTTO_DETAIL_COLD void close(module& owner) noexcept {
    owner.entry->closed = true;
    for (slot_entry& each : owner.entry->file_slots) {
      open_wide(each);
      for (call_entry& call : each.calls) call.drop_copy();
    }
  }

  // Brings every threshold and route in line with the router, after a change to that.
  SOTTO_DETAIL_COLD void publish() {
    for (module_entry& home : modules_) {
      for (slot_entry& each : home.file_slots) {
        for (call_entry& call : each.calls) publish_route(call, each);
        if (!home.closed) publish_threshold(each);
      }
    }
    for (given_entry& each : given_) publish_route(each);
  }

  // Sends the next statement of every file and every relay to the back end, whether it is on or
  // off.
  SOTTO_DETAIL_COLD void unresolve() noexcept {
    for (module_entry& home : modules_) {
      if (home.closed) continue;
      for (slot_entry& each : home.file_slots) {
        each.is_hidden = true;
        for (call_entry& call : each.calls) call.show(nullptr);
        open_wide(each);
      }
    }
    hints_.sites.store(nullptr, std::memory_order_relaxed);
  }

 private:
  // A relay's places and formats may come from a buffer in any number, so only so many are kept.
  static constexpr std::size_t given_limit = 1 << 14;
  static constexpr std::size_t given_text_limit = 2048;

  struct given_entry : given_site {
    variant_list own_variants;
  };

  module_entry& enter(module& owner) {
    if (owner.entry) return *owner.entry;
    for (module_entry& each : modules_) {
      if (each.identity == &owner) owner.entry = &each;
    }
    module_entry& home = owner.entry ? *owner.entry : modules_.emplace_front();
    home.file_slots.clear();  // Whatever was at this address has been unloaded.
    home.identity = &owner;
    home.closed = false;
    owner.entry = &home;
    owner.watch_for_unload();
    return home;
  }

  void attach(slot_entry& entry, file_slot& slot) {
    entry.slot = &slot;
    entry.file = &router_.learn(slot.hash, slot.file, slot.channel, slot.floor);
    entry.floor = slot.floor;
    slot.entry = &entry;
  }

  static void show_calls(slot_entry& entry) noexcept {
    if (!std::exchange(entry.is_hidden, false)) return;
    for (call_entry& call : entry.calls) call.show(entry.slot);
  }

  const given_site& add_given(const given_identity& identity, const site& origin) {
    const site_id id = sites_.add(origin);
    given_entry& added = given_.emplace_front();
    ++given_count_;
    added.kept = &added;
    added.origin = &sites_[id];
    added.identity = identity;
    added.identity.format = added.origin->format;
    added.format = added.identity.format.data();
    added.format_size = static_cast<std::uint32_t>(added.identity.format.size());
    added.first_site.store(id);
    publish_route(added);
    std::atomic<const call_site*>& bucket = given_table_->buckets[given_table::bucket_of(identity)];
    added.next.store(bucket.load());
    bucket.store(&added);  // pairs with given_table::find
    return added;
  }

  named_channel described(std::uint32_t number, named_channel::flaw found) noexcept {
    const bool is_news =
        found != named_channel::flaw::none && !std::exchange(has_reported_[number], true);
    return {channels_.by_number()[number]->channel, number,
            is_news ? found : named_channel::flaw::none};
  }

  static void set_threshold(const slot_entry& entry, level threshold,
                            threshold_source source) noexcept {
    entry.slot->threshold.store(static_cast<std::int8_t>(threshold), std::memory_order_relaxed);
    if (entry.slot->is_watched) entry.file->owner->follow_slot(*entry.slot, threshold, source);
  }

  static void open_wide(const slot_entry& entry) noexcept {
    set_threshold(entry, level::all, threshold_source::specs);
  }

  SOTTO_DETAIL_COLD level publish_threshold(const slot_entry& entry) const {
    const known_file& file = *entry.file;
    const level threshold = quieter(router_.loudest(file, file.defaults.threshold), entry.floor);
    set_threshold(
        entry, threshold,
        entry.slot->is_watched ? router_.source_of_threshold(file) : threshold_source::specs);
    return threshold;
  }

  template <class RouteIf>
  condition_mask conditions_of(RouteIf route_if) const {
    return mask_of(router_.conditions.version, router_.conditions_that_matter(route_if));
  }

  SOTTO_DETAIL_COLD void publish_route(call_entry& call, const slot_entry& entry) const {
    if (call.severity > entry.floor) return;
    const auto route_if = [&](const met_conditions& met) {
      return router_.route_of(*entry.file, call.line, call.severity, met);
    };
    call.set_route(route_if({}), conditions_of(route_if));
  }

  SOTTO_DETAIL_COLD void publish_route(given_entry& call) {
    const auto route_if = [&](const met_conditions& met) {
      return route_of_given(call.identity, *call.origin, met);
    };
    const condition_mask adding = conditions_of(route_if);
    call.conditions.store(adding, std::memory_order_relaxed);
    set_route_of(call, route_if({}), bits_in(adding) != 0);
  }

  router& router_;
  site_table& sites_;
  relay_hints& hints_;
  const call_site off_{};
  std::forward_list<module_entry> modules_;

  std::unique_ptr<given_table> given_table_;
  std::forward_list<given_entry> given_;
  std::size_t given_count_ = 0;

  // Each name is kept as a file with no path, which gives it a number and a lasting copy.
  known_files channels_;
  array<bool> has_reported_;  // of a flaw, for each of those names
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
