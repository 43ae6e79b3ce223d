// Works out which conditions the calling thread meets, when its statement cannot tell from caches.
#pragma once

#include "../delivery/threads.hpp"
#include "../record/shared_items.hpp"
#include "../routing/routing.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Gives the items of a thread's scopes for as long as it lives. Scopes that refer to an object have
// to be formatted for that, and one whose formatter throws meets no condition.
class scope_items {
 public:
  SOTTO_DETAIL_COLD explicit scope_items(producer& self) {
    if (self.scopes.is_complete()) return;
    formatted_ = &self.take_draft(nullptr, self_described, 0);
    thread_scopes& open = static_cast<thread_state&>(self).open_scopes;
    contain([&] { open.add_to(*formatted_, thread_scopes::on_throw::skip_scope); },
            [](const char*) {});
  }
  scope_items(const scope_items&) = delete;
  scope_items& operator=(const scope_items&) = delete;

  // A formatter may have moved the fiber, so `self` must have been looked up anew. Call this once.
  // The result is good until the thread next calls it.
  SOTTO_DETAIL_OUTLINE met_conditions match(thread_state& self, routing& routes,
                                            const shared_items* logger_fields) {
    const busy_mark busy(self);
    condition_set& set = self.conditions;
    routes.update(set);
    scope_cache& cache = self.scopes;
    const bool is_cached = cache.is_complete();
    std::uint32_t bits = bits_in(cache.met);
    if (!is_cached || version_of(cache.met) != set.version) {
      bits = set.met_by(set.process_fields) |
             set.met_by(formatted_ && !is_cached ? formatted_->items() : cache.items);
      if (is_cached) cache.met = mask_of(set.version, bits);
    }
    if (formatted_ && self.spare_draft_count < producer::spare_draft_limit)
      self.return_draft(*std::exchange(formatted_, nullptr));

    if (std::atomic<condition_mask>* const kept = logger_fields ? logger_fields->met() : nullptr) {
      condition_mask met = kept->load(std::memory_order_relaxed);
      if (version_of(met) != set.version) {
        met = mask_of(set.version, set.met_by(logger_fields->view()));
        kept->store(met, std::memory_order_relaxed);
      }
      bits |= bits_in(met);
    }
    return {&set, bits};
  }

  ~scope_items() {
    if (formatted_) free_draft(formatted_);
  }

 private:
  draft* formatted_ = nullptr;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
