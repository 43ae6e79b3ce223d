// Handing a record over: straight into a ring where that is all it takes, else to the runtime.
#pragma once

#include <atomic>
#include <string_view>

#include "../platform/cycles.hpp"
#include "link.hpp"

namespace sotto::inline v1::detail {

// Something that adds to every record of its thread while it lives.
struct scope {
  void (*add_to)(scope&, draft&) noexcept;
  scope* outer = nullptr;
  scope* inner = nullptr;
};

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_COLD void wake_writer() noexcept { the_runtime().wake_writer(); }

// A recording must read without the program, so its times are converted as they are taken.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE std::int64_t history_time(producer& self) noexcept {
  if (self.read_clock) return self.read_clock();
  const std::int64_t stamp = cycle_stamp(read_cycles());
  if (SOTTO_DETAIL_LIKELY(self.history_clock.is_fresh(stamp)))
    return self.history_clock.to_wall(stamp);
  return the_runtime().refresh_history_clock(self);
}

// The fast path: no lock, no system call, no read-modify-write. `fill` writes `size` bytes of
// items.
template <class Fill>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE bool try_post(producer& self, route destination,
                                                     site_id site, std::size_t size,
                                                     Fill fill) noexcept {
  const bool queued = destination == to_queue;
  const bool recorded = destination == to_recorder && site <= self.last_recorded_site;
  ring_writer& ring = SOTTO_DETAIL_LIKELY(queued) ? self.queue : self.history;
  if (SOTTO_DETAIL_UNLIKELY(!(queued || recorded) || self.detours != 0 || !ring.fits(size)))
    return false;
  fill(ring.items());
  if (SOTTO_DETAIL_LIKELY(queued)) {
    ring.publish(site, size, self.read_clock ? self.read_clock() : cycle_stamp(read_cycles()));
    // No hardware fence: the writer looks once more, well after it has raised the flag.
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (SOTTO_DETAIL_UNLIKELY(self.writer_asleep->load(std::memory_order_relaxed))) wake_writer();
  } else {
    ring.publish(site, size, history_time(self));
  }
  return true;
}

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE void add_scopes(producer& self, draft& record) noexcept {
  // A scope's formatter may log. Its records go without scopes, or they would format it again.
  scope* const innermost = self.innermost_scope;
  self.innermost_scope = nullptr;
  scope* each = innermost;
  while (each->outer) each = each->outer;
  for (; each; each = each->inner) each->add_to(*each, record);
  self.innermost_scope = innermost;
}

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE draft& take_draft(producer& self) noexcept {
  draft* record = self.spare_drafts;
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): there is no way on without these few bytes
  if (SOTTO_DETAIL_UNLIKELY(!record)) return *new draft;
  self.spare_drafts = record->next_spare;
  return *record;
}

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE void return_draft(producer& self, draft& record) noexcept {
  record.clear();
  record.next_spare = self.spare_drafts;
  self.spare_drafts = &record;
}

// Every draft that is opened goes to post_draft or return_draft.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE draft* open_draft(const call_site& call,
                                                          std::string_view format) noexcept {
  const call_site::format_binding* bound = call.find(format);
  const site_id site =
      SOTTO_DETAIL_LIKELY(bound) ? bound->site : the_runtime().bind_format(call, format);
  producer& self = this_producer();
  draft& record = take_draft(self);
  record.site = site;
  record.destination = call.destination.load(std::memory_order_relaxed);
  if (SOTTO_DETAIL_UNLIKELY(self.innermost_scope)) add_scopes(self, record);
  return &record;
}

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE draft* open_draft(const site& origin,
                                                          route destination) noexcept {
  producer& self = this_producer();
  draft& record = take_draft(self);
  record.site = self_described;
  record.destination = destination;
  record.add_site(origin);
  if (self.innermost_scope) add_scopes(self, record);
  return &record;
}

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE void post_draft(draft* record) noexcept {
  producer& self = this_producer();
  const std::string_view items = record->items();
  const auto fill = [items](char* to) __attribute__((always_inline)) { copy_bytes(to, items); };
  if (!try_post(self, record->destination, record->site, items.size(), fill)) {
    the_runtime().submit(self, record->destination, record->site, items);
  }
  return_draft(self, *record);
}

template <class... Values>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE void post_through_draft(const call_site& call,
                                                                std::string_view format,
                                                                Values... values) noexcept {
  draft* record = open_draft(call, format);
  (record->add(item_role::argument, values), ...);
  post_draft(record);
}

// A whole statement of a format and its arguments.
template <class... Values>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE void post_values(const call_site& call,
                                                        std::string_view format,
                                                        Values... values) noexcept {
  producer* self = producer_if_cached();
  const call_site::format_binding* bound = call.find(format);
  const auto fill = [&]([[maybe_unused]] char* to) __attribute__((always_inline)) {
    ((to = encode(to, item_role::argument, values)), ...);
  };
  if (SOTTO_DETAIL_UNLIKELY(!self || !bound ||
                            !try_post(*self, call.destination.load(std::memory_order_relaxed),
                                      bound->site, (encoded_size(values) + ... + 0), fill))) {
    post_through_draft(call, format, values...);
  }
}

}  // namespace sotto::inline v1::detail
