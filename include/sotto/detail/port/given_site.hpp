// Lets a relay find, without a lock, the call site of a statement whose place and format come at
// run time. The back end's site_registry adds the sites, and keeps their routes current.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "../base/buffer.hpp"
#include "../base/hash.hpp"
#include "call_site.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A channel that has been named at run time. Its number and its text last for good.
struct named_channel {
  static constexpr std::uint32_t count_limit = 4096;
  static constexpr std::size_t length_limit = 256;
  static constexpr std::uint32_t overflow = 1;  // stands for the names past the limit

  // What was wrong with the name as it was given. Each flaw is reported only the first time.
  enum class flaw : char { none, mended, one_too_many };

  std::string_view name;
  std::uint32_t number;  // 0 is the empty name
  flaw to_report;
};

// Tells one such statement from another.
struct given_identity {
  call_key key;
  std::uint32_t channel;
  bool is_on_by_default;  // the verdict of its own logger
  // If the place is made of literals, their addresses stand for it, and are never read through.
  // Otherwise `file` is a hash of its text, `function` is 0, and the text must be compared too.
  std::uintptr_t file;
  std::uintptr_t function;
  std::string_view format;  // always compared by its text, since it may come from a buffer
};

// It lasts for good. Only its route and `proven_types` ever change.
struct given_site : kept_call {
  given_identity identity{};  // its format is the copy to which the call site is bound
  const site* origin = nullptr;
  // A hash of the types of the arguments with which the format has been seen to work.
  mutable std::atomic<std::uint64_t> proven_types{0};
};

// A hash table that only grows. Sites are added under the routing's lock, and any thread may find.
struct given_table {
  static constexpr std::size_t size = 4096;

  // A wrapper gives all its statements one place, so the end of the format counts too.
  SOTTO_DETAIL_INLINE static std::size_t bucket_of(const given_identity& wanted) noexcept {
    const std::string_view format = wanted.format;
    const std::uint64_t end =
        format.size() >= 8 ? load<std::uint64_t>(format.data() + format.size() - 8) : 0;
    const std::uint64_t sum = wanted.file + (wanted.key << 20) + (format.size() << 12) +
                              (std::uint64_t{wanted.channel} << 44);
    return hash_step(sum, end) % size;
  }

  // Returns the first site with that identity for which `accepts` is true, or null.
  template <class Accepts>
  SOTTO_DETAIL_INLINE const given_site* find(const given_identity& wanted,
                                             Accepts accepts) const noexcept {
    // Pairs with the release in site_registry::add_given.
    const call_site* each = buckets[bucket_of(wanted)].load(std::memory_order_acquire);
    for (; each; each = each->next.load(std::memory_order_relaxed)) {
      const auto& candidate = *static_cast<const given_site*>(each);
      const given_identity& known = candidate.identity;
      if (SOTTO_DETAIL_LIKELY(known.key == wanted.key && known.file == wanted.file &&
                              known.function == wanted.function &&
                              known.channel == wanted.channel &&
                              known.is_on_by_default == wanted.is_on_by_default &&
                              known.format.size() == wanted.format.size() &&
                              same_bytes(known.format.data(), wanted.format) && accepts(candidate)))
        return &candidate;
    }
    return nullptr;
  }

  std::atomic<const call_site*> buckets[size]{};
};

struct found_site {
  route destination;
  const given_site* kept;  // null if it is too large, or there are too many
};

// What relays may read of the back end without a lock.
struct relay_hints {
  // Null while the next statement must go to port::bind_given, as the first one must.
  std::atomic<const given_table*> sites{nullptr};
  std::atomic<level> asked{level::fatal};  // the loudest level that any spec asks for
  std::atomic<bool> is_async{false};
  // A relay with a mode of its own may queue: the mode has not been set to sync, and the process
  // has neither begun to end nor is it a child that writes at once.
  std::atomic<bool> allows_queueing{false};
  std::atomic<bool> leaves_console{false};  // the settings name no file or console
};

// Finds the site in the table, which may be null, by the text of its place as well as its identity.
SOTTO_DETAIL_OUTLINE const given_site* find_by_text(const given_table* table,
                                                    const given_identity& wanted,
                                                    const site& origin) noexcept {
  if (!table) return nullptr;
  return table->find(wanted, [&origin](const given_site& each) {
    return each.origin->file == origin.file && each.origin->function == origin.function;
  });
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
