// Makes the call sites that statements use in place of their own while that has conditions.
//
// Such a variant holds the route for one set of met conditions, which may be empty. So the gate
// decides once, and the rest of the statement need not know of conditions, wherever it ends.
#pragma once

#include <forward_list>

#include "../port/call_site.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// The variants of one call site. The routing's lock guards it, and statements search it with none.
class variant_list {
 public:
  // Returns a variant of `base` that has this route. Statements that meet just those conditions
  // find it by themselves from now on.
  SOTTO_DETAIL_COLD const call_site& bind(kept_call& base, condition_mask met, route destination) {
    std::size_t count = 0;
    kept_call* chosen = nullptr;
    for (kept_call& each : variants_) {
      const route held = each.destination.load();
      const condition_mask key = each.conditions.load();
      if (held == destination && key == met) return each;
      const bool is_spare = version_of(key) != version_of(met) || ++count > shared_after;
      if (is_spare && (held == destination || (!chosen && is_long_gone(held, destination))))
        chosen = &each;
    }
    if (!chosen) chosen = &add(base);
    chosen->destination.store(destination);
    chosen->conditions.store(met);  // pairs with kept_call::variant_for
    return *chosen;
  }

 private:
  // Sets of conditions that give the same route take turns at a variant once there are so many.
  static constexpr std::size_t shared_after = 32;

  // A statement may be using any variant, so one is never freed, and its outputs' bits never
  // change. To bound their number, one gets a new generation once many outputs have come and gone.
  static bool is_long_gone(route held, route current) noexcept {
    constexpr std::uint32_t many = 32;
    return ((held ^ current) & every_bit) == 0 &&
           ((generation_of(current) - generation_of(held)) & generation_mask) > many;
  }

  kept_call& add(kept_call& base) {
    kept_call& added = variants_.emplace_front();
    added.kept = &added;
    added.base = &base;
    added.file = base.file;
    added.line = base.line;
    added.severity = base.severity;
    added.variants.store(base.variants.load());
    base.variants.store(&added);  // pairs with kept_call::variant_for
    return added;
  }

  std::forward_list<kept_call> variants_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
