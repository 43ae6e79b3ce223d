// sotto's own complaints.
#pragma once

#include <string_view>

#include "../base/concat.hpp"
#include "../base/exceptions.hpp"
#include "../platform/quiet_write.hpp"
#include "../render/escape.hpp"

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

inline void warn(std::string_view message) noexcept { warn(text_pieces{message}); }

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
