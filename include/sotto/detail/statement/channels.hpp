// Gives each source file a slot for each channel that its loggers name at run time. The back end's
// site_registry numbers those channels, and owns the slots.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "../filter/words.hpp"
#include "../port/link.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Tells the user if a logger has not got the name that it was `given`.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE void warn_of_name(const named_channel& found,
                                                          std::string_view given) {
  if (found.to_report == named_channel::flaw::one_too_many) {
    print_warning(
        "loggers have 4096 different names; those with any other use the channel "
        "'overflow', and have their name as the field 'logger'");
  } else if (found.to_report == named_channel::flaw::mended) {
    std::string warning = "no spec could select the logger '";
    warning.append(cut_to(given, named_channel::length_limit)).append("'; its channel is '");
    print_warning(warning.append(found.name).append("'"));
  }
}

// This is large, but starts as zeros, so only the pages that are used take memory.
using channel_slots = std::atomic<file_slot*>[named_channel::count_limit + 2];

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
    return the_port().bind_channel(this_module, table[number], number, file.view(), Floor);
  }
};

// This is to a logger's statement what file_key is to any other. A floor's entries that have a
// channel cannot apply, since none is known yet.
template <literal FloorSpec, literal File, literal Channel>
struct SOTTO_DETAIL_LOCAL channel_key {
  static_assert(Channel.view().empty(), "a logger is a channel: write either TO or IN");
  static constexpr level floor_level = floor_of(checked_floor<FloorSpec>(), File.view(), {});
  static constexpr int floor = static_cast<int>(floor_level);
  using storage = channel_storage<File, floor_level>;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
