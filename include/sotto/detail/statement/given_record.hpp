// Logs a record whose place and level are given at run time, as log_text and log_record do.
//
// Such a record has no call site, so its items begin with a description of its site.
#pragma once

#include <cstdint>
#include <optional>

#include "failure.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Returns a draft that holds `origin`, the time and the thread's scopes, and has no route yet. A
// time of 0 means that the record is stamped when it is posted.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE draft* open_given(const site& origin, std::int64_t time) {
  if (time == 0) return open_draft(origin, 0);
  // The time must stand between the site and the scopes, so the scopes are gathered apart.
  const draft_holder scopes{start_draft(this_producer(), nullptr, self_described, nullptr, 0)};
  draft* const record = take_blank_draft();
  record->add_site(origin);
  record->add(item_role::origin, time);
  record->add(item_role::key, encoded_items{scopes.record->items()});
  return record;
}

// If any output wants a record from `origin`, calls `add_content(draft&)` and posts the record.
// With `may_stop`, a fatal record stops the program. The backtrace then starts at the caller of the
// function that this is inlined into.
template <class AddContent>
SOTTO_DETAIL_FRAMELESS void log_given(site origin, std::int64_t time, bool may_stop,
                                      AddContent add_content) {
  origin.severity = to_level(static_cast<int>(origin.severity));
  if (origin.severity == level::fatal && may_stop) make_room_for_failure(origin, {}, {});
  const route destination = the_port().route_of(origin);
  if (destination == 0) return;
  draft* const record = open_given(origin, time);
  record->destination = destination;
  add_content(*record);
  if (origin.severity == level::fatal && may_stop)
    stop_at(__builtin_return_address(0), record, true, std::nullopt);
  post_draft(record);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
