// The registry's side of a macro's call site, which keeps the site's static copy in step with it.
#pragma once

#include <atomic>
#include <forward_list>
#include <string_view>

#include "../port/call_site.hpp"
#include "known_files.hpp"
#include "variants.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A statement reads its route again after its operands have run. If it passed the gate before its
// site had conditions, it knows of no variant, though it may meet one. So a site that has
// conditions loses no output: only the statements that are already under way still use its route.
inline void set_route_of(call_site& call, route to, bool has_conditions) noexcept {
  const route lost = call.destination.load(std::memory_order_relaxed) & every_bit & ~to;
  if (!has_conditions || lost == 0) call.destination.store(to, std::memory_order_relaxed);
  call.has_conditions.store(has_conditions, std::memory_order_release);  // pairs with the gate
}

// The routing's lock guards it. Statements read its kept_call, and the copy, without a lock.
class call_entry : public kept_call {
 public:
  // It joins the list that starts at `first`. If `may_copy` and that static site is still unused,
  // it becomes this entry's copy. No statement finds either before show().
  SOTTO_DETAIL_COLD call_entry(const known_file& in, call_key key, const char* in_function,
                               call_site& first, bool may_copy) noexcept
      : source(in), copy_(may_copy && !first.kept ? &first : this) {
    file = in.name.c_str();
    for (call_site* each : {static_cast<call_site*>(this), copy_}) {
      each->function = in_function;
      each->kept = this;
      each->line = line_of(key);
      each->severity = level_of(key);
    }
    next.store(first.next.load());
    first.next.store(this);  // pairs with the acquire in find_call
  }

  const known_file& source;
  variant_list own_variants;

  // Lets the statements of this slot find it. With null, it sends them to the back end.
  void show(const file_slot* to) noexcept {
    slot.store(to, std::memory_order_release);  // pairs with call_site::is_for
    copy_->slot.store(to, std::memory_order_release);
  }

  void set_route(route to, condition_mask adding) noexcept {
    conditions.store(adding, std::memory_order_relaxed);
    for (call_site* each : {static_cast<call_site*>(this), copy_})
      set_route_of(*each, to, bits_in(adding) != 0);
  }

  SOTTO_DETAIL_COLD void add_format(std::string_view text, site_id id) {
    const bool is_first = bindings_.empty();
    bindings_.push_front({text.data(), text.size(), id, formats.load()});
    formats.store(&bindings_.front());  // pairs with kept_call::site_of
    if (!is_first) return;
    for (call_site* each : {static_cast<call_site*>(this), copy_}) {
      if (each->first_site.load() != self_described) continue;
      each->format = text.data();
      each->format_size = static_cast<std::uint32_t>(text.size());
      each->first_site.store(id);  // pairs with call_site::site_if_first
    }
  }

  // The module's memory may go at any time now, so its statements must use this entry itself.
  void drop_copy() noexcept {
    if (copy_ != this) copy_->slot.store(nullptr, std::memory_order_relaxed);
    copy_ = this;
  }

 private:
  call_site* copy_;  // is this entry if it has none
  std::forward_list<format_binding> bindings_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
