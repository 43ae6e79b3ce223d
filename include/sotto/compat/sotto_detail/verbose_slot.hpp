// Defines the slot of a dialect's verbose statements, whose threshold may be a plain variable of
// the program, such as glog's FLAGS_v.
#pragma once

#include <atomic>

#include "../../detail/filter/slot.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Statements read their threshold through the pointer, and so see a store to the variable at once.
// The slot is watched: dialect_output::follow_slot moves the pointer, under the routing's lock.
struct verbose_slot : file_slot {
  std::atomic<const int*> threshold_pointer;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
