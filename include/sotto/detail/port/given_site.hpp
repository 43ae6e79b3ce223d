// Statements whose place and format come at run time, as those of a relay do.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "../base/buffer.hpp"
#include "call_site.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Found by its text. It lasts for good.
struct given_site : call_site {
  std::string_view format;  // the copy to which the call site is bound
  bool is_on_by_default = false;
  std::atomic<std::uint64_t> version{0};  // of the routing, when `destination` was worked out
  // Stands for the types of arguments with which the format has been seen to work.
  mutable std::atomic<std::uint64_t> proven_types{0};
  // Literals that have been seen to hold its file and function. They serve only as identities.
  mutable std::atomic<const char*> file_literal{nullptr};
  mutable std::atomic<const char*> function_literal{nullptr};
};

// As ==, without a call for a text of eight bytes or more.
SOTTO_DETAIL_INLINE bool have_same_bytes(std::string_view a, std::string_view b) noexcept {
  constexpr std::size_t step = 8;
  if (a.size() != b.size() || a.size() < step) return a == b;
  const auto differ_at = [&](std::size_t at) {
    return load<std::uint64_t>(a.data() + at) ^ load<std::uint64_t>(b.data() + at);
  };
  std::uint64_t difference = differ_at(a.size() - step);
  for (std::size_t at = 0; at + step < a.size(); at += step) difference |= differ_at(at);
  return difference == 0;
}

struct found_site {
  route destination;
  const given_site* kept;  // null if it is too large, or there are too many
};

// What relays may read of the specs and the settings without a lock.
struct relay_hints {
  std::atomic<std::uint64_t> version{1};   // counts the changes of the routing
  std::atomic<level> asked{level::fatal};  // the loudest level that any spec asks for
  std::atomic<bool> is_async{false};
  // A relay with a mode of its own may queue: the mode has not been set to sync, and the process
  // has neither begun to end nor is it a child that writes at once.
  std::atomic<bool> allows_queueing{false};
  std::atomic<bool> leaves_console{false};  // the settings name no file or console
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
