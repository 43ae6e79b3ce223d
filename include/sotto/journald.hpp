// systemd's journal, with a record's fields as the journal's fields.
//
//   auto journal = sotto::add_sink(sotto::journald_sink{});
//   SOTTO_INFO("paid").with("order", 7);  // journalctl ORDER=7
#pragma once

#include <string>

#include "sink.hpp"

#if SOTTO_DETAIL_HEADER_ONLY
#include "detail/output/journald.hpp"
#endif

namespace sotto::inline SOTTO_DETAIL_ABI {

// New fields are only appended.
struct journald_sink {
  std::string socket{};  // /run/systemd/journal/socket, if empty
};

// With the format "text", MESSAGE is the message alone; with any other it is the record's line.
inline sink_handle add_sink(const journald_sink& target, const sink_options& options = {}) {
  std::string error;
  detail::output* const made = detail::make_journald_output(target.socket, options.format, error);
  return {options, {.target = made, .refusal = error}};
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI
