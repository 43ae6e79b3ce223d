// The one interface behind which every format is read, and the record that it gives.
#pragma once

#include <cstdint>
#include <functional>
#include <sotto/detail/render/resolved_record.hpp>
#include <string>
#include <string_view>

namespace sotto_tool {

namespace detail = sotto::detail;

// Says which facts of a record a format holds.
struct log_format {
  bool has_types = true;  // If not, every field is a string.
  // If so, a record has no process, no channel and no folder in its file's name. Its contexts are
  // part of its message, and a verbose record reads as info.
  bool is_abridged = false;
};

inline constexpr log_format typed_format{};  // recordings, compact logs and json
inline constexpr log_format logfmt_format{.has_types = false};
inline constexpr log_format text_format{.has_types = false, .is_abridged = true};

// What the readers of lines have met besides records.
struct line_counts {
  std::uint64_t not_records = 0;
  std::uint64_t unended = 0;  // records on a last line that has no newline
};

// The part of a filter that a reader applies itself, since it can do so before it decodes a record.
struct selection {
  std::function<bool(const detail::site&)> wants_site = [](const detail::site&) { return true; };
  std::int64_t since = INT64_MIN;
  std::int64_t until = INT64_MAX;
  // A reader may leave out records that do not hold this text, which has no newline.
  std::string text{};
  // A reader may leave out records whose field of this name, which has no dot, is an integer that
  // wants_integer refuses. It is empty if there is no such field.
  std::string integer_key{};
  std::function<bool(std::int64_t)> wants_integer{};
  // A reader of lines calls this before its first record in each format. It may throw.
  std::function<void(const log_format&)> check_format = [](const log_format&) {};
  line_counts* counts = nullptr;

  bool wants_time(std::int64_t time) const noexcept { return since <= time && time <= until; }
};

struct known_site {
  known_site(const detail::site& origin, const selection& chosen)
      : prepared(origin), wanted(chosen.wants_site(origin)) {
    for (std::size_t at = 0; at + 1 < origin.format.size(); ++at) {
      if (origin.format[at] == '{' && origin.format[++at] != '{') ++fields;
    }
  }

  // A format can repeat and pad its arguments, so a few damaged bytes could ask for gigabytes.
  bool could_explode(std::string_view items) const noexcept {
    return fields > detail::argument_limit &&
           fields * (items.size() + detail::format_width_limit) > std::uint64_t{64} << 20;
  }
  static constexpr const char* explosion = "a record's format could make it larger than 64 MiB";

  detail::prepared_site prepared;
  std::uint64_t fields = 0;
  bool wanted;
};

// What a recording knows of its process, besides the records.
struct recording_facts {
  std::string program;
  bool is_live = false;
  std::uint32_t unkept_spans = 0;  // open ones, for whose beginnings it had no room
};

// A record that has been read. It lasts until its reader's next call.
struct entry {
  const detail::prepared_site* origin = nullptr;
  const detail::thread_label* thread = nullptr;
  std::int64_t time = 0;
  std::string_view items;  // fields.hpp finds the fields among them
  const log_format* format = &typed_format;
  const recording_facts* recording = nullptr;  // null for any other source
  // It begins a span that the recording knows to have ended, even if the end has been overwritten.
  bool span_has_ended = false;

  detail::resolved_record resolved() const noexcept {
    // The size is read as 32 bits, or g++ would copy the view in one load, which stalls on the
    // reader's two stores. No reader makes a record of 4 GiB.
    return {*origin, *thread, time, {items.data(), static_cast<std::uint32_t>(items.size())}};
  }
};

// A file of records, which may be growing.
class source {
 public:
  virtual ~source() = default;

  // Takes in what has been written since the last round. Returns whether more may follow.
  virtual bool start_round() = 0;
  // False at the end of the round.
  virtual bool next(entry& out) = 0;
  // What has been found wrong since the last call, or empty.
  virtual std::string take_problem() = 0;
};

}  // namespace sotto_tool
