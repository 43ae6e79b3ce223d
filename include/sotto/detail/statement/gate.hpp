// Decides whether a statement is on, before any of its operands is evaluated.
//
// The gate has two steps, and neither takes a lock once the statement has run. The first compares
// the level with the threshold in the slot of the statement's file and channel. The second finds
// the statement's call site, whose route says which outputs want it. If an entry with a condition
// could add to that route, the fields in force are looked at too.
#pragma once

#include "../port/link.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

SOTTO_DETAIL_INLINE const call_site* if_on(const call_site& call) noexcept {
  return call.destination.load(std::memory_order_relaxed) != 0 ? &call : nullptr;
}

// Gives the variant of the call site for the conditions that are met, even if none is. It is
// compiled with the back end (entry_points.hpp).
SOTTO_DETAIL_BACK_END const call_site* admit_under_conditions(
    const call_site& call, const shared_items* logger_fields) noexcept;

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE const call_site* admit_found(
    const call_site& call, const shared_items* logger_fields) noexcept {
  // Pairs with the release in set_route_of.
  if (SOTTO_DETAIL_UNLIKELY(call.has_conditions.load(std::memory_order_acquire)))
    return admit_under_conditions(call, logger_fields);
  return if_on(call);
}

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_COLD const call_site* bind_and_admit(
    file_slot& slot, call_key key, const char* function, const shared_items* logger_fields,
    call_site& first) noexcept {
  return admit_found(the_port().bind_call(this_module, first, slot, key, function), logger_fields);
}

// This is the second step. At a statement's first use it has the back end make the call site, and
// give the slot its threshold if it has none yet. `anchor` is as for static_sites::site_for.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE const call_site* find_and_admit(
    file_slot& slot, call_key key, const char* function, const shared_items* logger_fields,
    const void* anchor) noexcept {
  call_site& first = module_sites.site_for(anchor, key);
  const call_site* const call = find_call(first, slot, key, function);
  return SOTTO_DETAIL_LIKELY(call) ? admit_found(*call, logger_fields)
                                   : bind_and_admit(slot, key, function, logger_fields, first);
}

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE const call_site* admit_call(file_slot& slot, call_key key,
                                                                    const char* function) noexcept {
  return find_and_admit(slot, key, function, nullptr, &slot);
}

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE const call_site* admit_call(
    file_slot& slot, call_key key, const char* function, const shared_items* logger_fields,
    const void* anchor) noexcept {
  return find_and_admit(slot, key, function, logger_fields, anchor);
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
template <class... OfLogger>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE constexpr const call_site* admit(
    file_slot& slot, level severity, int line, const char* function,
    OfLogger... of_logger) noexcept {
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
  return admit_call(slot, key_of(line, severity), function, of_logger...);
}

// A logger's statement gives this in place of its slot.
struct logger_slot {
  file_slot& slot;
  const shared_items* fields;
  const void* anchor;
};

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE const call_site* admit(logger_slot source, level severity,
                                                              int line,
                                                              const char* function) noexcept {
  return admit(source.slot, severity, line, function, source.fields, source.anchor);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
