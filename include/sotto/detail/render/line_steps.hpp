// A line is a list of steps, each of which prints one part of a record with fixed text around it. A
// user's pattern is parsed into such a list, and each structured format is written as one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "text.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// These are in the order of pattern_names.
enum class line_part {
  time,
  utc,
  level,
  letter,
  v,          // A verbose record's level. It is empty for any other record.
  verbosity,  // The same, but 0 for any other record.
  thread,
  thread_name,
  pid,
  file,
  path,
  line,
  function,
  channel,
  context,
  message,
  fields,
  field,  // One field's value. Its name in a pattern is fields.KEY.
  none,
};

struct line_step {
  std::string_view before{};
  line_part part = line_part::none;
  std::string_view after{};
  bool is_optional = false;  // If the part is empty, the text around it is left out too.
  bool as_json = false;      // The part is escaped for the inside of a JSON string.
  bool align_right = false;
  std::uint16_t width = 0;
  std::string_view argument{};  // a time's format, or a field's key
};

// A format's names for the levels. Verbose levels 0 and 1 are debug, and higher ones are trace.
struct level_names {
  std::string_view from_fatal_to_trace[6]{"fatal", "error", "warning", "info", "debug", "trace"};

  std::string_view of(level severity) const noexcept {
    if (severity <= level::info) return from_fatal_to_trace[static_cast<int>(severity) + 4];
    return from_fatal_to_trace[severity < level::trace ? 4 : 5];
  }
};

SOTTO_DETAIL_LOCAL inline constexpr level_names usual_level_names{};

struct calendars {
  calendar local{time_zone::local};
  calendar utc{time_zone::utc};
};

// The pattern's parser has checked `format`.
SOTTO_DETAIL_OUTLINE void append_time(buffer& out, std::string_view format, std::int64_t time,
                                      calendar& zone) {
  const std::uint32_t nanoseconds = zone.move_to(time);
  for (std::size_t i = 0; i < format.size(); ++i) {
    char* at = out.reserve(number_size_limit);
    if (format[i] != '%' || format[++i] == '%') {
      at = store(at, format[i]);
    } else if (format[i] == 'e') {
      at = write_digits(at, nanoseconds / 1'000'000, 3);
    } else if (format[i] == 'f') {
      at = write_digits(at, nanoseconds / 1000, 6);
    } else if (format[i] == 'N') {
      at = write_digits(at, nanoseconds, 9);
    } else if (format[i] == 'z') {
      const std::uint64_t minutes = absolute(zone.offset()) / 60;
      at = store(at, zone.offset() < 0 ? '-' : '+');
      at = write_digits(at, minutes / 60 * 100 + minutes % 60, 4);
    } else {
      at = zone.write_part(at, format[i]);
    }
    out.commit(at);
  }
}

inline void append_part(buffer& out, const line_step& step, const resolved_record& record,
                        calendars& zones, const level_names& levels) {
  const prepared_site& origin = record.origin;
  const std::size_t start = out.size();
  escaping style = escaping::one_line;
  switch (step.part) {
    case line_part::none: return;
    case line_part::time: return append_time(out, step.argument, record.time, zones.local);
    case line_part::utc: return append_time(out, step.argument, record.time, zones.utc);
    case line_part::level: return append_text(out, levels.of(origin.severity));
    case line_part::letter: return out.append(level_letter(origin.severity));
    case line_part::v:
      if (origin.severity <= level::info) return;
      [[fallthrough]];
    case line_part::verbosity:
      return append_number(out, static_cast<int>(louder(origin.severity, verbose(0))));
    case line_part::thread: return append_number(out, record.thread.id);
    case line_part::pid: return append_number(out, record.thread.process);
    case line_part::line: return append_number(out, origin.line);
    case line_part::thread_name: append_text(out, record.thread.name()); break;
    case line_part::file: append_text(out, base_name(origin.file)); break;
    case line_part::path: append_text(out, origin.file); break;
    case line_part::function: append_text(out, origin.function); break;
    case line_part::channel: append_text(out, origin.channel); break;
    case line_part::fields:
      append_text_fields(out, start, record.items);
      if (!step.as_json) return;
      break;
    case line_part::field:
      if (item value{}; find_field(record.items, step.argument, value)) append_argument(out, value);
      break;
    case line_part::context:
      append_contexts(out, record.items);
      style = escaping::message;
      break;
    case line_part::message:
      append_message(out, origin.plan(), record.items);
      drop_final_newline(out, start);
      style = escaping::message;
      break;
  }
  escape_from(out, start, step.as_json ? escaping::json : style);
}

// Widths count characters, not the bytes of their UTF-8.
inline void pad_from(buffer& out, std::size_t start, const line_step& step) {
  std::size_t missing = step.width;
  for (const char byte : out.view(start)) {
    if ((byte & 0xc0) != 0x80 && --missing == 0) return;
  }
  insert_fill(out, step.align_right ? start : out.size(), missing, ' ');
}

SOTTO_DETAIL_OUTLINE void append_step(buffer& out, const line_step& step,
                                      const resolved_record& record, calendars& zones,
                                      const level_names& levels = usual_level_names) {
  append_text(out, step.before);
  const std::size_t start = out.size();
  append_part(out, step, record, zones, levels);
  if (step.is_optional && out.size() == start) return out.truncate(start - step.before.size());
  if (step.width != 0) pad_from(out, start, step);
  if (!step.after.empty()) append_text(out, step.after);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
