// Opens the record of a FATAL statement or of a failed check, reports it, and stops the program.
#pragma once

#include <optional>

#include "../../fatal_error.hpp"
#include "../base/exceptions.hpp"
#include "post.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A fatal record describes its own site and is formatted at once: it comes once, and is never off.
// Its route is worked out when it is reported.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_COLD draft* open_fatal(const file_slot& slot, int line,
                                                       const char* function,
                                                       encoded_items fields = {}) {
  const site origin{level::fatal, line, slot.file, function, slot.channel};
  make_room_for_failure(origin, {}, {});
  draft* record = open_draft(origin, 0);
  record->add(item_role::key, fields);
  record->must_stop = true;
  return record;
}

// Reports the failure, and then throws or aborts. With `owned` it gives the draft back to the pool,
// and otherwise the statement's destructor does.
[[noreturn]] SOTTO_DETAIL_LOCAL SOTTO_DETAIL_COLD void stop_at(const void* caller, draft* record,
                                                               bool owned,
                                                               std::optional<int> error) {
  const draft_holder holder{owned ? record : nullptr};
  throw_or_abort(report_failure(this_producer(), *record, error, caller, false));
}

// Does that for a statement. The backtrace starts at the function that calls this.
[[noreturn]] SOTTO_DETAIL_LOCAL SOTTO_DETAIL_COLD void stop(draft* record, bool owned,
                                                            std::optional<int> error) {
  stop_at(__builtin_return_address(0), record, owned, error);
}

// Reports a failure whose operand has thrown, since that must not cancel it. Under
// fatal_action::throw_error, the operand's exception stands in for fatal_error.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_COLD void stop_while_unwinding(draft* record) noexcept {
  if (record->must_stop)
    report_failure(this_producer(), *record, std::nullopt, __builtin_return_address(0), true);
  return_draft(record);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
