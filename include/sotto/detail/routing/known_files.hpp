// Keeps the process's map of source files. Its key is the hash of __FILE__ and the channel, which
// the compiler has put in each slot.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "../base/array.hpp"
#include "../base/concat.hpp"
#include "../output/output.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// What holds for a statement where sotto's own settings are silent. Another logger, such as glog or
// one behind a relay, has defaults of its own. These are a native statement's.
struct channel_defaults {
  level threshold = level::info;  // applies where the main spec has no entry
  route output = 0;               // if set, it takes the place of sotto's default console
};

// A source file, or one channel in it.
struct known_file {
  // These three never change, and may be read without a lock.
  std::string name;
  std::string channel;
  std::size_t number = 0;  // files are numbered from 0, in the order in which they were seen

  level floor = level::all;  // the lowest that it has been compiled with
  const channel_owner* owner = nullptr;
  channel_defaults defaults{};

  SOTTO_DETAIL_COLD std::string full_name() const {
    return concat({name, channel.empty() ? "" : "@", channel});
  }
};

SOTTO_DETAIL_COLD bool is_named_before(const known_file* a, const known_file* b) noexcept {
  const int order = a->name.compare(b->name);
  return (order != 0 ? order : a->channel.compare(b->channel)) < 0;
}

// A file stays at its address for as long as the map lives. The routing's lock guards the map.
class known_files {
 public:
  std::size_t size() const noexcept { return by_number_.size(); }
  const array<known_file*>& by_number() const noexcept { return by_number_; }

  // Returns null for a file that has not been added. Names that share a hash are told apart.
  SOTTO_DETAIL_OUTLINE known_file* find(std::uint64_t hash, std::string_view name,
                                        std::string_view channel) const noexcept {
    for (auto at = by_hash_.lower_bound(hash); at != by_hash_.end() && at->first == hash; ++at) {
      const known_file& each = at->second;
      if (std::string_view(each.name) == name && std::string_view(each.channel) == channel)
        return by_number_[each.number];
    }
    return nullptr;
  }

  SOTTO_DETAIL_COLD known_file& add(std::uint64_t hash, std::string_view name,
                                    std::string_view channel) {
    const auto added =
        by_hash_.emplace(hash, known_file{concat({name}), concat({channel}), size()});
    return *by_number_.push_back(&added->second);
  }

 private:
  std::multimap<std::uint64_t, known_file> by_hash_;
  array<known_file*> by_number_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
