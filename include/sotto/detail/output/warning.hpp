// sotto's own complaints.
#pragma once

#include <string_view>

#include "../base/concat.hpp"
#include "../base/exceptions.hpp"
#include "../platform/quiet_write.hpp"
#include "../render/escape.hpp"
#include "../waiting/deadlines.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Writes to stderr past every output, since they may be what is wrong. So may stderr, which
// therefore gets only `patience_ms` to take the line. Safe in a signal handler.
SOTTO_DETAIL_COLD void write_warning(std::string_view line,
                                     int patience_ms = deadline::brief_ms) noexcept {
  without_write_signals([&] { return write_impatiently(standard_error, line, patience_ms); });
}

// Writes "sotto: " and the message as one line.
SOTTO_DETAIL_COLD void warn(text_pieces message) noexcept {
  contain(
      [&] {
        buffer line;
        append_text(line, "sotto: ");
        append_escaped<escaping::one_line>(line, concat(message));
        append_text(line, "\n");
        write_warning(line.view());
      },
      [](const char*) { write_warning("sotto: out of memory\n"); });
}

// The same with no allocation. The line is cut at a fixed length, and each byte that is not
// printable ASCII becomes a question mark.
SOTTO_DETAIL_COLD void warn_without_memory(text_pieces message) noexcept {
  char line[1024] = "sotto: ";
  char* end = line + std::string_view(line).size();
  char* const limit = line + sizeof line - 1;
  text_piece::digit_room room;
  for (const text_piece& each : message) {
    for (const char c : each.text(room).substr(0, static_cast<std::size_t>(limit - end)))
      *end++ = c >= ' ' && c <= '~' ? c : '?';
  }
  *end++ = '\n';
  write_warning({line, static_cast<std::size_t>(end - line)});
}

inline void warn(std::string_view message) noexcept { warn(text_pieces{message}); }

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
