// Reads one record in each of the formats that are made of lines: text, logfmt and json. Each is
// safe on any bytes, and returns false for what is not a record.
#pragma once

#include <cstdint>
#include <memory>
#include <sotto/detail/record/site.hpp>
#include <string>
#include <string_view>

#include "source.hpp"

namespace sotto_tool {

// Its views last until the next line is read.
struct line_record {
  detail::site origin;
  std::int64_t time = 0;
  std::uint32_t process = 0;
  std::uint64_t thread = 0;  // glog's may have more than 32 bits
  detail::buffer items;

  void clear();
  void add_message(std::string_view text);
  void add_context(std::string_view text);
};

// Takes in the keys of a json or logfmt line that are the record's own, and not fields.
class own_keys {
 public:
  explicit own_keys(line_record& out) : out_(out) { out_.clear(); }

  enum key { time, level, file, line, message, thread, pid, channel, context, v, other };
  static key find(std::string_view name) noexcept;

  // A number is given as its text.
  void take(key which, std::string_view value);
  // Whether the time, the level, the place and the message were there, and all were sound.
  bool are_complete() const noexcept { return is_sound_ && (~taken_ & 0b11111) == 0; }

 private:
  line_record& out_;
  unsigned taken_ = 0;  // a bit for each key
  bool is_sound_ = true;
};

// Reads sotto's text and glog's. It remembers what a file's heading and its last record have said
// about the time.
class text_reader {
 public:
  // A quick look at the start of a line, which read() may still refuse.
  static bool may_start_record(std::string_view line) noexcept;

  // Returns whether the line is part of the heading with which glog starts a file.
  bool read_heading(std::string_view line);

  // `lines` is a record's first line and its indented ones, without the last newline.
  bool read(std::string_view lines, line_record& out);

 private:
  bool read_time(std::string_view& rest, std::int64_t& time);
  bool move_to_minute(std::string_view stamp);
  std::string_view unindented(std::string_view lines);
  std::size_t start_of_part(std::string_view text, char boundary);
  std::size_t start_of_fields(std::string_view text);

  bool is_utc_ = false;
  int created_year_ = 0;  // 0 if there has been no heading
  int created_month_ = 0;
  std::string minute_;  // as the last record has it
  std::int64_t minute_start_ = 0;
  std::string content_;
  detail::buffer scratch_;
};

class logfmt_reader {
 public:
  bool read(std::string_view line, line_record& out);

 private:
  detail::buffer texts_;
};

class json_reader {
 public:
  // This many bytes after a line must be readable.
  static constexpr std::size_t padding = 64;

  json_reader();
  ~json_reader();

  bool read(std::string_view line, line_record& out);

 private:
  struct parser;  // keeps simdjson out of this header
  std::unique_ptr<parser> parser_;
};

}  // namespace sotto_tool
