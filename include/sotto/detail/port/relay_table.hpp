// The process's relays, as the output that serves their queued records knows them.
#pragma once

#include <cstdint>

#include "../../record.hpp"
#include "controls.hpp"
#include "linkage.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Takes a relay's queued records. Calls come one at a time and, except in a crash, under no lock.
class relay_target {
 public:
  virtual void write_queued(const record&, std::uint8_t note) = 0;
  virtual void flush_queued() = 0;
  virtual void write_in_crash(const record&, std::uint8_t /*note*/) {}

 protected:
  ~relay_target() = default;
};

// The last argument of a relay's record, which its format does not use.
constexpr std::uint64_t relay_tag(std::uint64_t number, std::uint8_t note) {
  return number << 8 | note;
}

// Returns the target's number, which is never used again.
SOTTO_DETAIL_BACK_END std::uint64_t add_relay(controls&, relay_target&);
// Waits while another thread is in a call of the target. Returns whether it had to.
SOTTO_DETAIL_BACK_END bool await_relay(controls&, std::uint64_t number) noexcept;
// Waits in the same way.
SOTTO_DETAIL_BACK_END void remove_relay(controls&, std::uint64_t number) noexcept;

// Makes dlclose leave the module that holds `address` in memory.
SOTTO_DETAIL_BACK_END void keep_module(const void* address) noexcept;

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
