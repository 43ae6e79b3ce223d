// What a process and the sotto command say to each other. Both are on one machine, so numbers are
// in its byte order.
//
//   process:  "sotto/1 " SOTTO_VERSION "\n"
//   command:  "sotto/1 " verb:1 milliseconds:8 size:4 spec
//   process:  frames of  kind:1 size:4 content
//
// Every version of the protocol begins with such a line, so that any two can name each other.
#pragma once

#include <cstdint>
#include <string_view>

#include "../filter/spec.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail::control {

inline constexpr std::string_view protocol = "sotto/1 ";

enum class verb : char {
  get,      // the main spec
  explain,  // what explain() says
  set,      // for so many milliseconds, or with 0 for good
  tail,     // the records that the spec enables
  top,      // the records that the process prints
  add,      // as set, but the entries join those in force
  // These three do the same for the recorder's spec.
  get_recorder,
  set_recorder,
  add_recorder,
  last = add_recorder,
};

enum class frame : char {
  refusal = 'R',    // its cause; nothing follows
  file = 'F',       // one that has run a statement: its floor:1, its name, a zero and its channel
  answer = 'A',     // the request has been carried out; only records follow
  records = 'B',    // the next bytes of a compact log
  dropped = 'D',    // count:8 of records that came faster than the command took them
  too_large = 'L',  // count:8 of records that were dropped for their size
  total = 'T',  // count:8 of all records so far, dropped or not; it overtakes the frames that wait
  end = 'E',    // the process has no more to say
};

inline constexpr std::size_t frame_header_size = 5;
// So many bytes of records wait for a slow command, and no one record may be as large.
inline constexpr std::size_t backlog_limit = std::size_t{4} << 20;
inline constexpr std::size_t request_header_size = protocol.size() + 13;
inline constexpr std::uint64_t longest_ms = std::uint64_t{365} * 86'400'000;

struct request {
  bool is_whole = false;
  const char* error = nullptr;  // set as soon as no more bytes could make it good
  verb action = verb::get;
  std::uint64_t milliseconds = 0;
  std::string_view spec_text{};
};

// `bytes` is all that has come so far, from anyone.
SOTTO_DETAIL_COLD request parse_request(std::string_view bytes) noexcept {
  if (!protocol.starts_with(bytes.substr(0, protocol.size())))
    return {.error = "the request is of another version of sotto, or not sotto's"};
  if (bytes.size() < request_header_size) return {};
  const char* const header = bytes.data() + protocol.size();
  const auto action = load<unsigned char>(header);
  const auto milliseconds = load<std::uint64_t>(header + 1);
  const auto size = load<std::uint32_t>(header + 9);
  bytes.remove_prefix(request_header_size);
  if (action > static_cast<int>(verb::last) || milliseconds > longest_ms ||
      size > spec::size_limit || bytes.size() > size) {
    return {.error = "the request is malformed or too large"};
  }
  return {bytes.size() == size, nullptr, static_cast<verb>(action), milliseconds, bytes};
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail::control
