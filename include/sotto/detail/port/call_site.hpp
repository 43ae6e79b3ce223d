// Defines what is known of each statement that has passed the threshold of its file's slot.
//
// A statement that has not run for a while pays for each load that must wait for another. So its
// route and its site's id share one cache line of static storage, whose address it works out from
// what it has in registers. That line is in one table for the module, and is not a variable of the
// statement's own, which would add a fifth or more to the size of every statement.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "../record/condition_mask.hpp"
#include "../record/route.hpp"
#include "../record/site.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

struct file_slot;
struct kept_call;

// Packs a statement's line and level in one word, which its code loads with one instruction.
using call_key = std::uint64_t;
constexpr call_key key_of(int line, level severity) {
  return static_cast<call_key>(line) << 8 | static_cast<std::uint8_t>(severity);
}
constexpr int line_of(call_key key) { return static_cast<int>(key >> 8); }
constexpr level level_of(call_key key) { return static_cast<level>(key & 0xff); }

// Holds the route of the statements that share a slot, a line, a level and a function. The back end
// changes it under the routing's lock, and statements read it with none. `function` and `format`
// point into a module that may have been unloaded, so the back end never reads through them.
struct call_site {
  std::atomic<route> destination{0};
  std::atomic<const file_slot*> slot{nullptr};  // no statement matches while this is null
  const char* function = nullptr;
  std::atomic<const call_site*> next{nullptr};
  // Whatever outlives its statement must refer to this, which is not in the module's memory.
  const kept_call* kept = nullptr;

  // These are the first format that it was used with, and the id of that site once there is one.
  const char* format = nullptr;
  std::uint32_t format_size = 0;
  std::atomic<site_id> first_site{self_described};

  int line = 0;
  level severity = level{};
  // A condition would add to the route, so the gate must choose a variant in place of this site.
  std::atomic<bool> has_conditions{false};

  SOTTO_DETAIL_INLINE bool is_for(const file_slot& wanted, call_key key,
                                  const char* wanted_function) const noexcept {
    // Pairs with the release in call_entry::show.
    return SOTTO_DETAIL_LIKELY(slot.load(std::memory_order_acquire) == &wanted) &&
           SOTTO_DETAIL_LIKELY(line == line_of(key)) &&
           SOTTO_DETAIL_LIKELY(severity == level_of(key)) &&
           SOTTO_DETAIL_LIKELY(function == wanted_function);
  }

  // Returns the site's id if this is its first format, and otherwise self_described.
  SOTTO_DETAIL_INLINE site_id site_if_first(std::string_view wanted) const noexcept {
    // Pairs with the release in call_entry::add_format.
    const site_id id = first_site.load(std::memory_order_acquire);
    return SOTTO_DETAIL_LIKELY(id != self_described) &&
                   SOTTO_DETAIL_LIKELY(format == wanted.data()) &&
                   SOTTO_DETAIL_LIKELY(format_size == wanted.size())
               ? id
               : self_described;
  }
};

// A call site that the back end's registry owns.
struct kept_call : call_site {
  // Statements that share a line, a level and a function differ by their formats.
  struct format_binding {
    const char* text;
    std::size_t size;
    site_id site;
    const format_binding* next;
  };

  std::atomic<const format_binding*> formats{nullptr};
  const char* file = nullptr;  // a copy, which lasts

  // These are the conditions that would add to its route, and the list of its variants. In a
  // variant they are the conditions that it is for, and the rest of the list.
  std::atomic<condition_mask> conditions{0};
  std::atomic<const kept_call*> variants{nullptr};
  const kept_call* base = this;  // that of which it is a variant, which has the formats

  // Returns null if there is none for just these conditions yet.
  SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE const kept_call* variant_for(
      condition_mask met) const noexcept {
    // These loads pair with the stores in variant_list.
    const kept_call* each = variants.load(std::memory_order_acquire);
    while (each && each->conditions.load(std::memory_order_acquire) != met)
      each = each->variants.load(std::memory_order_relaxed);
    return each;
  }

  // Returns self_described for a format that has not been bound yet.
  SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE site_id site_of(std::string_view wanted) const noexcept {
    // Pairs with the release in call_entry::add_format.
    for (auto* each = base->formats.load(std::memory_order_acquire); each; each = each->next) {
      if (each->text == wanted.data() && each->size == wanted.size()) return each->site;
    }
    return self_described;
  }
};

// A module's static sites. Each is a copy of the kept_call of the first statement that came to it,
// and its `next` leads to those of all that did. Which site a statement tries first is thus only a
// matter of speed. The table starts as zeros, so only the pages that are used take memory.
struct alignas(64) static_sites {
  static constexpr std::size_t count = 4096;

  // `anchor` is an address that stands for the statement's slot, and takes no load to know: that of
  // the slot, or of the pointer to a logger's. The lines of one file get neighbouring sites.
  SOTTO_DETAIL_INLINE call_site& site_for(const void* anchor, call_key key) noexcept {
    const auto address = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(anchor));
    return sites[((address * 0x9e3779b1 >> 20) + (key >> 8)) % count];
  }

  call_site sites[count];
};

static_assert(sizeof(call_site) <= 64);

// Searches the list that begins with a static site. Returns null if the statement is not in it.
SOTTO_DETAIL_INLINE const call_site* find_call(const call_site& first, const file_slot& slot,
                                               call_key key, const char* function) noexcept {
  const call_site* each = &first;
  while (SOTTO_DETAIL_UNLIKELY(!each->is_for(slot, key, function))) {
    each = each->next.load(std::memory_order_acquire);  // pairs with call_entry's constructor
    if (!each) break;
  }
  return each;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
