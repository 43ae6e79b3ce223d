// Contexts, scoped fields and guards as the back end sees them, and the calls that open and close
// them.
#pragma once

#include <cstdint>
#include <string_view>

#include "../record/draft.hpp"
#include "linkage.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

struct producer;
class scope_list;

// A scope adds items to every record of a thread or a task while it is open, or hides those of
// other scopes. The front end owns it, and fills in the first group of members before it opens.
struct scope {
  void (*add_to)(const void* owner, draft&) = nullptr;  // null if `items` are known
  const void* owner = nullptr;                          // the first argument of add_to
  bool is_constant = true;     // add_to always gives the same, and runs none of the user's code
  bool hides_outer = false;    // as a context_guard does
  scope_list* task = nullptr;  // its scopes stand in for the thread's; the opener holds it
  std::string_view items{};    // encoded as in a record

  // This group is the back end's, under the lock of `list`.
  scope_list* list = nullptr;
  scope* outer = nullptr;
  scope* inner = nullptr;
  std::uint64_t serial = 0;  // grows inward
  int readers = 0;           // calls of add_to that are under way
  bool is_closing = false;   // it waits for those, and no more may begin

  // Small `items` are stored here: by the front end before the scope opens, or else by the back
  // end, once a record has needed what a constant add_to gives.
  char room[96];
};

// Scopes may close in any order, and on any thread. The producer is the calling thread's.
SOTTO_DETAIL_BACK_END void open_scope(producer&, scope&) noexcept;
SOTTO_DETAIL_BACK_END void close_scope(producer&, scope&) noexcept;

// A task's list of scopes lasts while it is held or any of them is open. All but the last of these
// functions give the caller one hold, which release_task gives back.
SOTTO_DETAIL_BACK_END scope_list* make_task(std::string_view first_items);
SOTTO_DETAIL_BACK_END void hold_task(scope_list&) noexcept;
SOTTO_DETAIL_BACK_END scope_list* hold_current_task(producer&) noexcept;  // null outside any
SOTTO_DETAIL_BACK_END void release_task(scope_list&) noexcept;

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
