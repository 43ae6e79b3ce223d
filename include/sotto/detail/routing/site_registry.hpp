// Keeps every statement that the process has met at run time, and pushes each change of the routing
// into them. A statement therefore reads its route with one load, and never asks whether that is
// stale.
//
// A macro finds its call site through its file's slot (port/call_site.hpp). A relay has no slot,
// and finds its own in one table for the process (port/given_site.hpp).
#pragma once

#include <atomic>
#include <forward_list>
#include <memory>
#include <string>

#include "../port/port.hpp"
#include "../render/site_table.hpp"
#include "router.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A macro's call site, with what the registry needs to keep it current.
struct call_entry : call_site {
  const known_file* source = nullptr;
  std::forward_list<format_binding> bindings;
};

// The registry's side of one slot, and the statements that have passed it.
struct slot_entry {
  file_slot* slot = nullptr;  // it must not be touched once its module is closed
  const known_file* file = nullptr;
  level floor = level::all;
  file_slot channel_slot{};           // is the slot, if the channel was named at run time
  std::unique_ptr<call_table> table;  // is made when a statement is first on
  std::forward_list<call_entry> calls;
};

// The slots of one executable or shared library. They are freed only when another module takes its
// address, since its static destructors may log after it has been closed.
struct module_entry {
  const module* identity = nullptr;
  std::forward_list<slot_entry> slots;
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

  // Finds or makes a macro's call site. One that is off in its whole file gets a shared site.
  SOTTO_DETAIL_COLD const call_site& bind_call(module& owner, file_slot& slot, call_key key,
                                               const char* function) {
    module_entry& home = enter(owner);
    if (!slot.entry) attach(home.slots.emplace_front(), slot);
    slot_entry& entry = *slot.entry;
    if (home.closed) {
      open_wide(entry);
    } else if (level_of(key) > publish_threshold(entry)) {
      return off_;
    }

    if (!entry.table) entry.table = std::make_unique<call_table>();
    slot.calls.store(entry.table.get(), std::memory_order_release);  // pairs with admit_call
    if (const call_site* known = entry.table->find(key, function)) return *known;

    call_entry& call = entry.calls.emplace_front();
    call.key = key;
    call.function = function;
    call.file = entry.file->name.c_str();
    call.source = entry.file;
    publish_route(call, entry);
    link(call, entry.table->buckets[call_table::bucket_of(key)]);
    return call;
  }

  // Gives the id by which records name the call site with this format.
  SOTTO_DETAIL_COLD site_id bind_format(const call_site& bound, std::string_view format) {
    if (const auto* known = bound.find(format)) return known->site;
    // This class owns the entry, which is const only to statements.
    auto& call = static_cast<call_entry&>(const_cast<call_site&>(bound));
    const site_id id = sites_.add({level_of(call.key), line_of(call.key), call.source->name,
                                   call.function, call.source->channel, format});
    call.bindings.push_front({format.data(), format.size(), id, call.formats.load()});
    call.formats.store(&call.bindings.front());  // pairs with call_site::find
    return id;
  }

  // Finds or makes a relay's call site. Past the limits it only works out the route.
  SOTTO_DETAIL_COLD found_site bind_given(const given_identity& wanted, const site& origin) {
    if (!given_table_) given_table_ = std::make_unique<given_table>();
    hints_.sites.store(given_table_.get(),
                       std::memory_order_release);  // pairs with relay_front::find
    const given_site* known = find_by_text(given_table_.get(), wanted, origin);
    if (!known && given_count_ < given_limit &&
        origin.file.size() + origin.function.size() + origin.format.size() <= given_text_limit) {
      known = &add_given(wanted, origin);
    }
    return {known ? known->destination.load() : route_of_given(wanted, origin), known};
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
    slot_entry& entry = enter(owner).slots.emplace_front();
    file_slot& slot = entry.channel_slot;
    slot.floor = floor;
    slot.file = file;
    slot.channel = channels_.by_number()[channel]->channel;
    slot.hash = hash_of(file, slot.channel);
    attach(entry, slot);
    place.store(&slot);  // pairs with channel_storage::slot
    return slot;
  }

  // The module's slots are never touched again. They pass every level from now on, so that the
  // statements of static destructors still obey the spec, through their call sites.
  SOTTO_DETAIL_COLD void close(module& owner) noexcept {
    owner.entry->closed = true;
    for (const slot_entry& each : owner.entry->slots) open_wide(each);
  }

  // Brings every threshold and route in line with the router, after a change to that.
  SOTTO_DETAIL_COLD void publish() {
    for (module_entry& home : modules_) {
      for (slot_entry& each : home.slots) {
        for (call_entry& call : each.calls) publish_route(call, each);
        if (!home.closed) publish_threshold(each);
      }
    }
    for (given_entry& each : given_)
      each.destination.store(route_of_given(each.identity, *each.origin),
                             std::memory_order_relaxed);
  }

  // Sends the next statement of every file and every relay to the back end, whether it is on or
  // off.
  SOTTO_DETAIL_COLD void unresolve() noexcept {
    for (const module_entry& home : modules_) {
      if (home.closed) continue;
      for (const slot_entry& each : home.slots) {
        each.slot->calls.store(nullptr, std::memory_order_relaxed);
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
    format_binding binding{};
  };

  module_entry& enter(module& owner) {
    if (owner.entry) return *owner.entry;
    for (module_entry& each : modules_) {
      if (each.identity == &owner) owner.entry = &each;
    }
    module_entry& home = owner.entry ? *owner.entry : modules_.emplace_front();
    home.slots.clear();  // Whatever was at this address has been unloaded.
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

  // The store pairs with the acquire in call_table::find and given_table::find.
  static void link(call_site& added, std::atomic<const call_site*>& bucket) noexcept {
    added.next = bucket.load(std::memory_order_relaxed);
    bucket.store(&added, std::memory_order_release);
  }

  const given_site& add_given(const given_identity& identity, const site& origin) {
    const site_id id = sites_.add(origin);
    given_entry& added = given_.emplace_front();
    ++given_count_;
    added.key = identity.key;
    added.origin = &sites_[id];
    added.identity = identity;
    added.identity.format = added.origin->format;
    added.binding = {added.identity.format.data(), added.identity.format.size(), id, nullptr};
    added.formats.store(&added.binding);
    added.destination.store(route_of_given(identity, origin));
    link(added, given_table_->buckets[given_table::bucket_of(identity)]);
    return added;
  }

  // The logger behind a relay has a threshold of its own, of which only the verdict is known here.
  route route_of_given(const given_identity& identity, const site& origin) {
    const channel_defaults own{identity.is_on_by_default ? level::all : level::fatal, to_relay};
    return router_.route_of(origin, &own);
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

  void publish_route(call_entry& call, const slot_entry& entry) const {
    const level severity = level_of(call.key);
    const route destination =
        severity > entry.floor ? 0 : router_.route_of(*entry.file, line_of(call.key), severity);
    call.destination.store(destination, std::memory_order_relaxed);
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
