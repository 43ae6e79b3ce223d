// Defines what is known of each statement that has passed the threshold of its file's slot.
//
// The back end keeps these, not a static at each statement, which would leave something behind when
// the statement is compiled out. Statements read them without a lock.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "../record/route.hpp"
#include "../record/site.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Packs a statement's line and level in one word, which its code loads with one instruction.
using call_key = std::uint64_t;
constexpr call_key key_of(int line, level severity) {
  return static_cast<call_key>(line) << 8 | static_cast<std::uint8_t>(severity);
}
constexpr int line_of(call_key key) { return static_cast<int>(key >> 8); }
constexpr level level_of(call_key key) { return static_cast<level>(key & 0xff); }

// Holds the route of the statements that share a slot, a line, a level and a function. The back end
// changes it under the routing's lock. `function` and a binding's `text` point into a module that
// may have been unloaded, so they are compared, but never read.
struct call_site {
  // Statements that share a line, a level and a function differ by their formats.
  struct format_binding {
    const char* text;
    std::size_t size;
    site_id site;
    const format_binding* next;
  };

  call_key key = 0;
  const char* function = nullptr;
  const call_site* next = nullptr;
  std::atomic<route> destination{0};
  std::atomic<const format_binding*> formats{nullptr};
  const char* file = nullptr;  // a copy, which lasts

  SOTTO_DETAIL_INLINE const format_binding* find(std::string_view format) const noexcept {
    // Pairs with the release in site_registry::bind_format.
    const format_binding* each = formats.load(std::memory_order_acquire);
    while (SOTTO_DETAIL_UNLIKELY(each &&
                                 (each->text != format.data() || each->size != format.size()))) {
      each = each->next;
    }
    return each;
  }
};

// Finds the call sites of one slot by their lines. The back end only ever adds to it, under the
// routing's lock, so a statement can search it with no lock.
struct call_table {
  static constexpr std::size_t size = 256;
  static constexpr std::size_t bucket_of(call_key key) { return key >> 8 & (size - 1); }

  SOTTO_DETAIL_INLINE const call_site* find(call_key key, const char* function) const noexcept {
    // Pairs with the release in site_registry::link.
    const call_site* each = buckets[bucket_of(key)].load(std::memory_order_acquire);
    while (SOTTO_DETAIL_UNLIKELY(each && (each->key != key || each->function != function))) {
      each = each->next;
    }
    return each;
  }

  std::atomic<const call_site*> buckets[size]{};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
