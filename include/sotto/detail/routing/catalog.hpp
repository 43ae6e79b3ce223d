// The slots and call sites of every module, kept in line with the router.
#pragma once

#include <atomic>

#include "../port/port.hpp"
#include "../render/site_table.hpp"
#include "router.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

struct call_entry : call_site {
  const known_file* known = nullptr;
  call_entry* next_in_slot = nullptr;
};

struct slot_entry {
  file_slot* slot;  // not to be touched once its module is closed
  const known_file* file;
  level floor;
  slot_entry* next;
  bool owns_slot = slot->is_on_heap;
  call_table* table = nullptr;  // made when a statement is first on
  call_entry* calls = nullptr;
};

struct module_entry {
  const module* identity;
  module_entry* next;
  slot_entry* first_slot = nullptr;
  bool closed = false;
};

// Not thread-safe, but statements read what it publishes without a lock.
class catalog {
 public:
  SOTTO_DETAIL_COLD catalog(router& routes, site_table& sites) : router_(routes), sites_(sites) {
    int number = static_cast<int>(level::fatal);
    for (int& each : level_numbers_) each = number++;
  }
  catalog(const catalog&) = delete;
  catalog& operator=(const catalog&) = delete;
  ~catalog() {
    while (modules_) {
      free_slots(*modules_);
      delete std::exchange(modules_, modules_->next);
    }
  }

  SOTTO_DETAIL_COLD const call_site& bind_call(module& owner, file_slot& slot, call_key key,
                                               const char* function) {
    slot_entry& entry = enter(owner, slot);
    if (owner.entry->closed) {
      open_wide(slot);
    } else if (level_of(key) > publish_threshold(entry)) {
      return off_;
    }

    if (!entry.table) entry.table = new call_table;
    slot.calls.store(entry.table, std::memory_order_release);  // pairs with admit_call
    if (const call_site* known = entry.table->find(key, function)) return *known;

    std::atomic<const call_site*>& bucket = entry.table->buckets[call_table::bucket_of(key)];
    auto* call = new call_entry;
    call->key = key;
    call->function = function;
    call->next = bucket.load(std::memory_order_relaxed);
    call->file = entry.file->name.c_str();
    call->known = entry.file;
    call->next_in_slot = std::exchange(entry.calls, call);
    publish_route(*call, entry);
    bucket.store(call, std::memory_order_release);  // pairs with call_table::find
    return *call;
  }

  SOTTO_DETAIL_COLD site_id bind_format(const call_site& bound, std::string_view format) {
    if (const auto* known = bound.find(format)) return known->site;
    // This class owns the entry; it is const only to statements.
    auto& call = static_cast<call_entry&>(const_cast<call_site&>(bound));
    const site_id id = sites_.add({level_of(call.key), line_of(call.key), call.known->name,
                                   call.function, call.known->channel, format});
    call.formats.store(new call_site::format_binding{format.data(), format.size(), id,
                                                     call.formats.load(std::memory_order_relaxed)},
                       std::memory_order_release);  // pairs with call_site::find
    return id;
  }

  // The module's slots are never touched again. They pass every level from now on, so that the
  // statements of static destructors still obey the spec, through their call sites.
  SOTTO_DETAIL_COLD void close(module& owner) noexcept {
    owner.entry->closed = true;
    for (slot_entry* each = owner.entry->first_slot; each; each = each->next)
      open_wide(*each->slot);
  }

  // After any change to the router.
  SOTTO_DETAIL_COLD void publish() {
    for (module_entry* home = modules_; home; home = home->next) {
      for (slot_entry* each = home->first_slot; each; each = each->next) {
        for (call_entry* call = each->calls; call; call = call->next_in_slot)
          publish_route(*call, *each);
        if (!home->closed) publish_threshold(*each);
      }
    }
  }

  // Sends the next statement of every file to bind_call, whether it is on or off.
  SOTTO_DETAIL_COLD void unresolve() noexcept {
    for (module_entry* home = modules_; home; home = home->next) {
      for (slot_entry* each = home->first_slot; each && !home->closed; each = each->next) {
        each->slot->calls.store(nullptr, std::memory_order_relaxed);
        open_wide(*each->slot);
      }
    }
  }

 private:
  slot_entry& enter(module& owner, file_slot& slot) {
    if (!owner.entry) {
      module_entry* home = modules_;
      while (home && home->identity != &owner) home = home->next;
      if (home) free_slots(*home);  // whatever was at this address has been unloaded
      owner.entry = home ? home : modules_ = new module_entry{&owner, modules_};
      owner.entry->closed = false;
      owner.watch_for_unload();
    }
    if (!slot.entry) {
      const known_file& file = router_.learn(slot.hash, slot.file, slot.channel, slot.floor);
      slot_entry*& first = owner.entry->first_slot;
      slot.entry = first = new slot_entry{&slot, &file, slot.floor, first};
    }
    return *slot.entry;
  }

  SOTTO_DETAIL_COLD static void free_slots(module_entry& home) noexcept {
    while (slot_entry* const entry = home.first_slot) {
      while (call_entry* const call = entry->calls) {
        for (auto* each = call->formats.load(); each;) delete std::exchange(each, each->next);
        delete std::exchange(entry->calls, call->next_in_slot);
      }
      delete entry->table;
      if (entry->owns_slot) delete entry->slot;
      delete std::exchange(home.first_slot, entry->next);
    }
  }

  const int* number_of(level threshold) const noexcept {
    return &level_numbers_[static_cast<int>(threshold) - level_numbers_[0]];
  }

  // Pairs with the acquire of whoever reads through the pointer.
  static void point(file_slot& slot, const int* threshold) noexcept {
    static_cast<indirect_slot&>(slot).threshold_pointer.store(threshold, std::memory_order_release);
  }

  void open_wide(file_slot& slot) const noexcept {
    slot.threshold.store(file_slot::unresolved, std::memory_order_relaxed);
    if (slot.is_indirect) point(slot, number_of(level::all));
  }

  SOTTO_DETAIL_COLD level publish_threshold(const slot_entry& entry) const {
    const level threshold = quieter(router_.loudest(*entry.file), entry.floor);
    entry.slot->threshold.store(static_cast<std::int8_t>(threshold), std::memory_order_relaxed);
    if (!entry.slot->is_indirect) return threshold;
    // The variable stands for the threshold only while nothing else asks for a verbose level.
    const int* const variable = router_.variable_of(*entry.file);
    const bool has_rival = variable && router_.loudest(*entry.file, true) > level::info;
    point(*entry.slot,
          variable && !has_rival ? variable : number_of(has_rival ? level::all : threshold));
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
  module_entry* modules_ = nullptr;
  const call_site off_{};
  int level_numbers_[104];  // every level, for indirect slots to point to
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
