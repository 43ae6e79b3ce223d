// Lets a statement borrow a draft from the calling thread's pool, and give it back.
#pragma once

#include "link.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Returns a draft that has no site, route or scopes.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE draft* take_blank_draft() noexcept {
  return &this_producer().take_draft(nullptr, self_described, 0);
}

// This is not inlined, so that it looks the thread up anew: a sink may have moved the fiber.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE void return_draft(draft* record) noexcept {
  producer& self = this_producer();
  if (SOTTO_DETAIL_UNLIKELY(self.spare_draft_count >= producer::spare_draft_limit))
    return free_draft(record);
  record->release_excess();
  self.return_draft(*record);
}

// Gives its draft, if it has one, back to the pool at the end of a scope.
struct draft_holder {
  draft* record;
  ~draft_holder() {
    if (record) return_draft(record);
  }
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
