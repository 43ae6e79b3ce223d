// Decides whether a statement is on, before any of its operands is evaluated.
//
// The gate has two steps, and neither takes a lock once the statement has run. The first compares
// the level with the threshold in the slot of the statement's file and channel. The second finds
// the statement's call site, whose route says which outputs want it.
#pragma once

#include "../port/link.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

SOTTO_DETAIL_INLINE const call_site* if_on(const call_site& call) noexcept {
  return call.destination.load(std::memory_order_relaxed) != 0 ? &call : nullptr;
}

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_COLD const call_site* bind_and_admit(
    file_slot& slot, call_key key, const char* function) noexcept {
  call_site& first = module_sites.site_for(slot, key);
  return if_on(the_port().bind_call(this_module, first, slot, key, function));
}

// This is the second step. At a statement's first use it has the back end make the call site, and
// give the slot its threshold if it has none yet.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE const call_site* admit_call(file_slot& slot, call_key key,
                                                                    const char* function) noexcept {
  const call_site* call = find_call(module_sites.site_for(slot, key), slot, key, function);
  return SOTTO_DETAIL_LIKELY(call) ? if_on(*call) : bind_and_admit(slot, key, function);
}

// A lambda is constexpr without being asked. If its statements let it be a constant, the compiler
// would run `static bool once = [] { SOTTO_INFO("once"); return true; }()` and lose the record.
constexpr bool may_be_lambda(const char* function) noexcept {
  for (const char* name = "operator()"; *name != '\0'; ++name, ++function) {
    if (*function != *name) return false;
  }
  return true;
}

// Returns the call site of a statement that is on, and otherwise null. A statement that is off in
// its whole file costs a load and a comparison.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE constexpr const call_site* admit(
    file_slot& slot, level severity, int line, const char* function) noexcept {
  // In C++23, Clang 14 folds the standard library's wrapper to true, and so every statement away.
  if (__builtin_is_constant_evaluated() && !may_be_lambda(function)) return nullptr;
  const std::int8_t threshold = slot.threshold.load(std::memory_order_relaxed);
  const bool is_off = static_cast<std::int8_t>(severity) > threshold;
  // Only a verbose statement is expected to be off, and so laid out away from the code around it.
  if (__builtin_constant_p(severity) && severity <= level::info) {
    if (is_off) return nullptr;
  } else if (SOTTO_DETAIL_LIKELY(is_off)) {
    return nullptr;
  }
  return admit_call(slot, key_of(line, severity), function);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
