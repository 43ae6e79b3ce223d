// Numbers the channels that loggers name at run time, and gives each source file a slot for each.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "../base/array.hpp"
#include "../filter/words.hpp"
#include "../port/link.hpp"
#include "../port/shared_object.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Numbers the process's channels from 0, which is the empty name. Names are kept for good, since
// sites refer to them. It is used only through with(), under the lock of the shared objects. It
// holds no pointer to code, so the module that made it may be unloaded.
class channel_names {
 public:
  static constexpr std::uint32_t count_limit = 4096;
  static constexpr std::size_t length_limit = 256;
  static constexpr std::uint32_t overflow = 1;  // stands for the names past the limit

  struct outcome {
    std::uint32_t number;
    std::string warning;
  };

  channel_names() {
    for (const char* name : {"", "overflow"}) place_of(name) = add(name);
  }

  // Calls `use` with the process's one object, under its lock.
  template <class Use>
  static void with(Use use) {
    with_shared_object<channel_names>(the_controls(), "channel names", use);
  }

  std::string_view name_of(std::uint32_t number) const noexcept { return *names_[number]; }

  // Returns the number of a name, once it is mended so that a spec can select it. The caller prints
  // any warning, outside the lock.
  outcome learn(std::string_view given) {
    const bool is_fit = given.size() <= length_limit && is_valid_channel(given);
    const std::string mended = is_fit ? std::string() : mend(given);
    const std::string_view name = is_fit ? given : mended;
    std::uint16_t& place = place_of(name);
    if (place == 0 && names_.size() == count_limit + 2) {
      if (std::exchange(has_overflowed_, true)) return {overflow, {}};
      return {overflow,
              "loggers have 4096 different names; those with any other use the channel "
              "'overflow', and have their name as the field 'logger'"};
    }
    if (place == 0) place = add(name);
    const std::uint32_t number = place - 1U;
    if (is_fit || std::exchange(was_mended_[number], true)) return {number, {}};
    std::string warning = "no spec could select the logger '";
    warning.append(cut_to(given, length_limit)).append("'; its channel is '").append(name);
    return {number, warning.append("'")};
  }

 private:
  static std::string mend(std::string_view given) {
    std::string name(cut_to(given, length_limit));
    const std::size_t size = name.size();
    for (std::size_t i = 0; i < size; ++i) {
      // A blank is bad only at either end.
      const char padded[] = {'a', name[i], 'a'};
      const bool is_end = i == 0 || i + 1 == size;
      if (!is_valid_channel(is_end ? std::string_view(&name[i], 1) : std::string_view(padded, 3)))
        name[i] = '_';
    }
    return name;
  }

  std::uint16_t add(std::string_view name) {
    names_.push_back(new std::string(name));
    return static_cast<std::uint16_t>(names_.size());
  }

  // Returns the place in the table that has the name's number plus one, or else the empty one for
  // it.
  std::uint16_t& place_of(std::string_view name) noexcept {
    for (std::uint64_t at = hash_of({}, name);; ++at) {
      std::uint16_t& place = table_[at % table_size];
      if (place == 0 || name_of(place - 1U) == name) return place;
    }
  }

  static constexpr std::size_t table_size = 8209;  // a prime, so that every bit of a hash counts

  array<const std::string*> names_;
  std::uint16_t table_[table_size]{};
  bool was_mended_[count_limit + 2]{};
  bool has_overflowed_ = false;
};

// This is large, but starts as zeros, so only the pages that are used take memory.
using channel_slots = std::atomic<file_slot*>[channel_names::count_limit + 2];

// Makes the slot unless another thread has. The back end frees it once its module has been
// unloaded.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_COLD file_slot& make_channel_slot(channel_slots& table,
                                                                  std::uint32_t number,
                                                                  std::string_view file,
                                                                  level floor) {
  channel_names::with([&](const channel_names& names) {
    if (table[number].load(std::memory_order_relaxed)) return;
    const std::string_view channel = names.name_of(number);
    table[number].store(new file_slot{.floor = floor,
                                      .is_on_heap = true,
                                      .hash = hash_of(file, channel),
                                      .file = file,
                                      .channel = channel},
                        std::memory_order_release);  // pairs with channel_storage::slot
  });
  return *table[number].load(std::memory_order_relaxed);
}

// Holds a slot for each channel that a source file's statements have been given. Finding one takes
// no lock, except the first time.
template <literal File, level Floor>
struct SOTTO_DETAIL_LOCAL channel_storage {
  static constexpr auto file = File;
  static inline constinit channel_slots table{};

  SOTTO_DETAIL_INLINE static file_slot& slot(std::uint32_t number) {
    file_slot* const known = table[number].load(std::memory_order_acquire);
    return SOTTO_DETAIL_LIKELY(known) ? *known : make_slot(number);
  }

  SOTTO_DETAIL_COLD static file_slot& make_slot(std::uint32_t number) {
    return make_channel_slot(table, number, file.view(), Floor);
  }
};

// This is to a logger's statement what file_key is to any other. A floor's entries that have a
// channel cannot apply, since none is known yet.
template <literal FloorSpec, literal File, literal Channel>
struct SOTTO_DETAIL_LOCAL channel_key {
  static_assert(Channel.view().empty(), "a logger is a channel: write either TO or IN");
  static constexpr level floor_level = floor_of(FloorSpec.view(), File.view(), {});
  static constexpr int floor = static_cast<int>(floor_level);
  using storage = channel_storage<File, floor_level>;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
