// The sites that relays have given, by their text.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "../port/given_site.hpp"
#include "../render/site_table.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// One thread at a time may add, while any may find.
class given_sites {
 public:
  struct entry : given_site {
    const site* origin;
    format_binding binding;
    entry* next_in_bucket;
  };

  given_sites() = default;
  given_sites(const given_sites&) = delete;
  given_sites& operator=(const given_sites&) = delete;
  SOTTO_DETAIL_COLD ~given_sites() {
    std::atomic<entry*>* const buckets = buckets_.load();
    for (std::size_t i = 0; buckets && i < bucket_count; ++i) {
      for (entry* each = buckets[i].load(); each;) delete std::exchange(each, each->next_in_bucket);
    }
    delete[] buckets;
  }

  SOTTO_DETAIL_INLINE entry* find(const site& origin, bool is_on_by_default) const noexcept {
    // Both loads pair with the stores in add().
    const std::atomic<entry*>* const buckets = buckets_.load(std::memory_order_acquire);
    entry* each = buckets ? buckets[bucket_of(origin)].load(std::memory_order_acquire) : nullptr;
    while (each && (each->is_on_by_default != is_on_by_default || !are_same(*each->origin, origin)))
      each = each->next_in_bucket;
    return each;
  }

  // Null past the limits.
  SOTTO_DETAIL_COLD entry* add(const site& origin, bool is_on_by_default, site_table& sites) {
    if (count_ == count_limit ||
        origin.file.size() + origin.function.size() + origin.format.size() > text_limit)
      return nullptr;
    if (count_++ == 0)
      buckets_.store(
          new std::atomic<entry*>[bucket_count] {}, std::memory_order_release);
    std::atomic<entry*>& bucket = buckets_.load()[bucket_of(origin)];
    const site_id id = sites.add(origin);
    auto* const added = new entry;
    added->origin = &sites[id];
    added->key = key_of(origin.line, origin.severity);
    added->is_on_by_default = is_on_by_default;
    added->format = added->origin->format;
    added->binding = {added->format.data(), added->format.size(), id, nullptr};
    added->formats.store(&added->binding);
    added->next_in_bucket = bucket.load();
    bucket.store(added, std::memory_order_release);
    return added;
  }

 private:
  static constexpr std::size_t count_limit = 1 << 14;
  static constexpr std::size_t text_limit = 2048;
  static constexpr int bucket_bits = 12;
  static constexpr std::size_t bucket_count = std::size_t{1} << bucket_bits;

  // Of the texts it takes only the sizes and the ends, which is quick and nearly always enough.
  SOTTO_DETAIL_INLINE static std::size_t bucket_of(const site& origin) noexcept {
    std::uint64_t hash = key_of(origin.line, origin.severity);
    for (const std::string_view text : {origin.file, origin.channel, origin.format}) {
      hash = (hash + text.size()) * 0x9e3779b97f4a7c15;
      if (text.size() >= 8) {
        hash ^= load<std::uint64_t>(text.data() + text.size() - 8);
      } else {
        for (const char byte : text) hash = hash * 131 + static_cast<unsigned char>(byte);
      }
    }
    return static_cast<std::uint32_t>((hash ^ hash >> 32) * 0x9e3779b97f4a7c15 >>
                                      (64 - bucket_bits));
  }

  SOTTO_DETAIL_INLINE static bool are_same(const site& a, const site& b) noexcept {
    return a.line == b.line && a.severity == b.severity && a.format == b.format &&
           a.channel == b.channel && a.file == b.file && a.function == b.function;
  }

  std::atomic<std::atomic<entry*>*> buckets_{nullptr};
  std::size_t count_ = 0;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
