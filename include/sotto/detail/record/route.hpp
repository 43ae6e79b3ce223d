// Defines the route, which says to which outputs a record goes.
#pragma once

#include <cstdint>

#include "../base/compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A route is 0 for a statement that is off. Any other is laid out like this:
//
//   63             36 35                  0
//   +----------------+---------------------+
//   |   generation   | a bit for an output |
//   +----------------+---------------------+
//
// The generation counts the outputs that had been added when the route was worked out. An output
// takes no record of an earlier generation, so a bit can pass to another while records are queued.
// A route holds only the low bits of that count.
using route = std::uint64_t;

inline constexpr route to_recorder = 1;
inline constexpr route to_console = 2;    // the console that the settings name
inline constexpr route to_file = 4;       // the file that the settings name
inline constexpr route to_followers = 8;  // the sinks that follow the main spec
inline constexpr route channel_owner_bits = 0x30;
// This bit names no output. The record is dropped if its queue is full, whatever the settings say.
inline constexpr route may_drop = 0x40;
// The outputs of the relay that made the record. Such a record is queued in sync mode too: a relay
// that wants it written at once clears this bit, and writes the record itself.
inline constexpr route to_relay = 0x80;
inline constexpr route own_spec_bits = 0xffffff00;
inline constexpr int own_spec_limit = 24;
inline constexpr route client_bits = 0xf00000000;  // one for each tail or top on the control socket
inline constexpr int client_limit = 4;
inline constexpr int generation_shift = 36;
inline constexpr route every_bit = (route{1} << generation_shift) - 1;
inline constexpr std::uint32_t generation_mask = ~route{0} >> generation_shift;

// In sync mode, a record with any of these bits must not go straight into its thread's queue.
inline constexpr route direct_in_sync_mode = every_bit & ~(to_recorder | may_drop | to_relay);

constexpr std::uint32_t generation_of(route destination) {
  return static_cast<std::uint32_t>(destination >> generation_shift);
}

// Whether the record goes anywhere but to the recorder.
constexpr bool is_delivered(route destination) {
  return (destination & every_bit & ~to_recorder) != 0;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
