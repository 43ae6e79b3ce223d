// sotto's own complaints.
#pragma once

#include <charconv>
#include <string_view>

#include "../base/concat.hpp"
#include "../base/exceptions.hpp"
#include "../platform/quiet_write.hpp"
#include "../render/escape.hpp"
#include "../waiting/deadlines.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// One line on stderr, past every output: they may be what is wrong. So may stderr, which gets a
// second to take it.
SOTTO_DETAIL_COLD void warn(text_pieces message) noexcept {
  const auto print = [](std::string_view line) {
    without_write_signals([line] { return write_impatiently(standard_error, line, 1000); });
  };
  contain(
      [&] {
        buffer line;
        append_text(line, "sotto: ");
        append_escaped<escaping::one_line>(line, concat(message));
        append_text(line, "\n");
        print(line.view());
      },
      [&](const char*) { print("sotto: out of memory\n"); });
}

// The same with no allocation. The line is cut at a fixed length, and each byte that is not
// printable ASCII becomes a question mark.
SOTTO_DETAIL_COLD void warn_without_memory(text_pieces message) noexcept {
  char line[1024] = "sotto: ";
  char* end = line + std::string_view(line).size();
  char* const limit = line + sizeof line - 1;
  for (const text_piece& each : message) {
    if (each.is_number) end = std::to_chars(end, limit, each.number).ptr;
    for (const char c : each.text.substr(0, static_cast<std::size_t>(limit - end)))
      *end++ = c >= ' ' && c <= '~' ? c : '?';
  }
  *end++ = '\n';
  const std::string_view whole(line, static_cast<std::size_t>(end - line));
  without_write_signals(
      [whole] { return write_impatiently(standard_error, whole, deadline::brief_ms); });
}

inline void warn(std::string_view message) noexcept { warn(text_pieces{message}); }

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
