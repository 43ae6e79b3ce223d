// Defines the functions that gate.hpp and post.hpp leave to be compiled with the back end. They are
// the only part of it that is built on the code of statements.
#pragma once

#include <cstdint>
#include <string_view>

#include "gate.hpp"
#include "post.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// The thread and the logger each cache the conditions that they meet, so this usually makes no
// call.
SOTTO_DETAIL_BACK_END_BODY const call_site* admit_under_conditions(
    const call_site& call, const shared_items* logger_fields) noexcept {
  const producer* const self = producer_if_cached();
  if (SOTTO_DETAIL_LIKELY(self && self->scopes.is_complete())) {
    const condition_mask wanted = call.kept->conditions.load(std::memory_order_relaxed);
    const condition_mask by_scopes = self->scopes.met;
    const auto* const cache = logger_fields ? logger_fields->met() : nullptr;
    const condition_mask by_logger = cache ? cache->load(std::memory_order_relaxed) : by_scopes;
    if (SOTTO_DETAIL_LIKELY(version_of((wanted ^ by_scopes) | (wanted ^ by_logger)) == 0)) {
      const condition_mask met = wanted & (by_scopes | by_logger);
      if (const kept_call* const variant = call.kept->variant_for(met)) return if_on(*variant);
    }
  }
  return if_on(the_port().apply_conditions(this_producer(), call, logger_fields));
}

// A recording must be readable after the program has died, so this converts a cycle count at once.
SOTTO_DETAIL_BACK_END_BODY void publish_recorded(producer& self, route destination, char* items,
                                                 std::int64_t time) noexcept {
  std::int64_t wall_time = time;
  if (SOTTO_DETAIL_LIKELY(is_cycle_stamp(time))) {
    wall_time = SOTTO_DETAIL_LIKELY(self.history_clock.is_fresh(time))
                    ? self.history_clock.to_wall(time)
                    : self.refresh_history_clock(self);
  }
  publish_recorded_at(self, destination, items, wall_time, time);
}

// It does not copy in steps, since the bytes after the scopes' items may be the secret of a scope
// that has closed.
SOTTO_DETAIL_BACK_END_BODY void copy_edited_lead(const producer& self, char* to) noexcept {
  to = copy_bytes(to, self.process_fields);
  if (!self.scopes.items.empty()) copy_bytes(to, self.scopes.items);
}

SOTTO_DETAIL_BACK_END_BODY site_id find_site(const call_site& call,
                                             std::string_view format) noexcept {
  const site_id known = call.kept->site_of(format);
  return known != self_described ? known : the_port().bind_format(call, format);
}

namespace slow_post {

SOTTO_DETAIL_BACK_END_BODY draft* start(const call_site& call, std::string_view format) {
  return open_draft(call, format);
}

SOTTO_DETAIL_BACK_END_BODY void add(draft& record, bool value) noexcept {
  record.add(item_role::argument, value);
}
SOTTO_DETAIL_BACK_END_BODY void add(draft& record, char value) noexcept {
  record.add(item_role::argument, value);
}
SOTTO_DETAIL_BACK_END_BODY void add(draft& record, std::int64_t value) noexcept {
  record.add(item_role::argument, value);
}
SOTTO_DETAIL_BACK_END_BODY void add(draft& record, std::uint64_t value) noexcept {
  record.add(item_role::argument, value);
}
SOTTO_DETAIL_BACK_END_BODY void add(draft& record, float value) noexcept {
  record.add(item_role::argument, value);
}
SOTTO_DETAIL_BACK_END_BODY void add(draft& record, double value) noexcept {
  record.add(item_role::argument, value);
}
SOTTO_DETAIL_BACK_END_BODY void add(draft& record, address value) noexcept {
  record.add(item_role::argument, value);
}
SOTTO_DETAIL_BACK_END_BODY void add(draft& record, std::string_view value) noexcept {
  record.add(item_role::argument, value);
}
SOTTO_DETAIL_BACK_END_BODY void add(draft& record, encoded_items value) noexcept {
  record.add(item_role::argument, value);
}

SOTTO_DETAIL_BACK_END_BODY void finish(draft* record) { post_draft(record); }

}  // namespace slow_post
}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
