#include "line_parser.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <sotto/detail/base/concat.hpp>
#include <sotto/detail/render/message.hpp>

namespace sotto_tool {
namespace {

using namespace sotto::detail;

constexpr std::size_t site_limit = 10'000;
constexpr std::size_t site_names_limit = std::size_t{2} << 20;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
constexpr std::string_view end_of_colour = "\x1b[0m";
constexpr std::string_view logfmt_start = "time=";

std::string_view without_line_start(std::string_view line) {
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  // A file that was emptied under a writer that does not append starts with zeros.
  while (line.starts_with('\0')) line.remove_prefix(1);
  // What a terminal showed has a colour, such as "\x1b[31m", before a line.
  if (line.starts_with("\x1b[") && line.size() > 5 && line[4] == 'm') line.remove_prefix(5);
  return line;
}

std::uint64_t count_newlines(std::string_view text) {
  return static_cast<std::uint64_t>(std::count(text.begin(), text.end(), '\n'));
}

std::string_view without_line_end(std::string_view line) {
  if (line.ends_with('\n')) line.remove_suffix(1);
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (line.ends_with(end_of_colour)) line.remove_suffix(end_of_colour.size());
  return line;
}

}  // namespace

void line_parser::feed(std::string_view bytes) {
  const std::size_t used = std::min(held_, at_);
  bytes_.erase(0, used);
  at_ -= used;
  searched_ -= used;
  if (held_ != none) held_ -= used;
  match_ = return_ = 0;
  is_released_ = false;
  bytes_.append(bytes);
  bytes_.reserve(json_reader::padding);
}

// Drops what is being gathered if it has passed the limit at `end`. Input that has shown no record
// by then is no log, and may never end.
bool line_parser::check_size(std::size_t end) {
  if (end - std::min(held_, at_) <= size_limit) return true;
  if (problem_.empty())
    problem_ = concat({"line ", line_number_ + 1, " is past the limit of 16 MiB for a record"});
  has_given_up_ = !is_log_;
  has_told_refusal_ = true;
  held_ = none;
  return false;
}

// A progress bar ends in a lone carriage return, and so do the lines of some files. But glog's
// messages may hold one, so it ends a line only if a record seems to follow. Returns the offset
// after the first that does so before `end`, or else `end`.
std::size_t line_parser::end_at_return(std::size_t end) {
  for (return_ = std::max(return_, at_); return_ < end; ++return_) {
    return_ = std::min(bytes_.view().find('\r', return_), bytes_.size());
    if (return_ >= end) break;
    const std::string_view rest =
        without_line_start(bytes_.view().substr(0, end).substr(return_ + 1));
    if (text_reader::may_start_record(rest) || rest.starts_with("{\"") ||
        rest.starts_with(logfmt_start))
      return return_ + 1;
  }
  return end;
}

// Takes the next whole line, with what ends it.
bool line_parser::take_line(std::string_view& line) {
  while (at_ != bytes_.size() && !has_given_up_) {
    const std::size_t newline = bytes_.view().find('\n', searched_);
    searched_ = newline != none ? newline + 1 : bytes_.size();
    is_skipping_line_ = is_skipping_line_ || !check_size(searched_);
    if (newline == none && !has_ended_ && !is_skipping_line_) return false;
    const std::size_t end = is_skipping_line_ ? searched_ : end_at_return(searched_);
    line = bytes_.view().substr(at_, end - at_);
    at_ = end;
    if (end != searched_) {
      searched_ = std::min(searched_, newline);
      is_unended_ = false;
      return true;
    }
    is_unended_ = newline == none && !line.ends_with('\r');
    if (newline != none) ++line_number_;
    if (!is_skipping_line_) return true;
    is_skipping_line_ = newline == none;
  }
  return false;
}

bool line_parser::next(entry& out) {
  for (std::string_view line;;) {
    if (held_ != none) {
      const bool is_known = at_ != bytes_.size();
      if (!is_known && !is_released_) return false;
      const bool goes_on = is_known && (bytes_.data()[at_] == ' ' || bytes_.data()[at_] == '\t');
      if (!goes_on && read_held(out)) return true;
    }
    if (!take_line(line)) return false;
    if (held_ == none && read_line(line, out)) return true;
  }
}

// Returns whether the line is a whole record that is wanted. The first line of text is only held.
bool line_parser::read_line(std::string_view line, entry& out) {
  line = without_line_start(line);
  if (text_reader::may_start_record(line)) {
    held_ = static_cast<std::size_t>(line.data() - bytes_.data());
    return false;
  }
  line = trim(without_line_end(line));
  if (checked_format_ == &typed_format && has_unwanted_integer(line)) return false;
  if (line.starts_with('{') && json_.read(line, record_)) {
    is_unended_ = false;  // its closing brace shows that it is whole
    return resolve(typed_format, out);
  }
  if (line.starts_with(logfmt_start) && logfmt_.read(line, record_))
    return resolve(logfmt_format, out);
  if (text_.read_heading(line)) {
    is_log_ = true;
  } else if (!line.empty()) {
    count_other_lines(1);
  }
  return false;
}

// Spares the parsing of most lines in a search such as 'ms>1000', which then takes 40% of the time.
// The price is that damage elsewhere in such a line is not reported. The key may also be that of a
// nested member, so a line is unwanted only if every value under that key is.
bool line_parser::has_unwanted_integer(std::string_view json) const {
  const std::string& key = chosen_.integer_key;
  if (key.empty() || !json.starts_with("{\"time\":") || !json.ends_with('}')) return false;
  bool is_found = false;
  for (std::size_t at = 0; (at = json.find(key, at + 1)) != none;) {
    const std::string_view rest = json.substr(at + key.size());
    if (json[at - 1] != '"' || !rest.starts_with('"')) continue;
    if (!rest.starts_with("\":")) return false;
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest.data() + 2, rest.data() + rest.size(), value);
    if (error != std::errc() || (*end != ',' && *end != '}') || chosen_.wants_integer(value))
      return false;
    is_found = true;
  }
  return is_found;
}

bool line_parser::read_held(entry& out) {
  const std::size_t start = std::exchange(held_, none);
  // A record of text holds its content letter for letter, so most need not be parsed at all.
  if (const std::string& text = chosen_.text; !text.empty() && checked_format_ == &text_format) {
    if (match_ <= start) {
      const void* const found =
          ::memmem(bytes_.data() + start, bytes_.size() - start, text.data(), text.size());
      match_ = found ? static_cast<std::size_t>(static_cast<const char*>(found) - bytes_.data())
                     : bytes_.size();
    }
    if (match_ >= at_) return false;
  }
  const std::string_view lines = without_line_end(bytes_.view().substr(start, at_ - start));
  if (read_before_other_lines(lines) || text_.read(lines, record_))
    return resolve(text_format, out);
  count_other_lines(1 + count_newlines(lines));
  return false;
}

// sotto indents by four blanks, and writes the fields last. So a line with another indent, after
// fields, is another program's. Returns whether there is one, and the record before it was read.
bool line_parser::read_before_other_lines(std::string_view lines) {
  std::size_t end = lines.find('\n');
  while (end != none && lines.substr(end).starts_with("\n    ")) end = lines.find('\n', end + 1);
  if (end == none || !text_.read(without_line_end(lines.substr(0, end)), record_)) return false;
  bool has_fields = false;
  for_each_field(record_.items.view(), [&](const item&, const item&) { has_fields = true; });
  if (!has_fields) return false;
  count_other_lines(count_newlines(lines.substr(end)));
  is_unended_ = false;
  return true;
}

// The lines of a file that turns out to be no log are not counted, since it is refused as a whole.
void line_parser::count_other_lines(std::uint64_t count) {
  other_lines_ += count;
  if (is_log_ && chosen_.counts) chosen_.counts->not_records += std::exchange(other_lines_, 0);
}

void line_parser::note_record(const log_format& format) {
  if (checked_format_ != &format) {
    chosen_.check_format(format);
    checked_format_ = &format;
    is_log_ = true;
    count_other_lines(0);
  }
  if (is_unended_ && chosen_.counts) ++chosen_.counts->unended;
}

// Makes record_ an entry. Returns whether it is wanted.
bool line_parser::resolve(const log_format& format, entry& out) {
  note_record(format);
  if (!chosen_.wants_time(record_.time)) return false;

  const site& origin = record_.origin;
  if (sites_.size() == site_limit || sites_size_ > site_names_limit) {
    sites_.clear();
    sites_size_ = 0;
  }
  const auto place =
      static_cast<std::uint64_t>(origin.line) << 8 ^ static_cast<std::uint8_t>(origin.severity);
  auto& known = sites_[hash_text(origin.channel, hash_text(origin.file, place))];
  if (!known || known->prepared.line != origin.line ||
      known->prepared.severity != origin.severity || known->prepared.file != origin.file ||
      known->prepared.channel != origin.channel) {
    known = std::make_unique<known_site>(origin, chosen_);
    sites_size_ += origin.file.size() + origin.channel.size();
  }
  if (!known->wanted) return false;

  if (thread_.process != record_.process || thread_id_ != record_.thread) {
    thread_id_ = record_.thread;
    thread_ = {record_.process, static_cast<std::uint32_t>(thread_id_), {}};
    // A label's number has 32 bits, but its text has room for the 15 digits of glog's ids.
    if (thread_.id != thread_id_) {
      char digits[number_size_limit]{};
      const char* const end = write_unsigned(digits, thread_id_ % 10'000'000'000'000'000);
      thread_.id_size = static_cast<std::uint8_t>(end - digits);
      std::memcpy(thread_.id_text, digits, sizeof thread_.id_text);
    }
  }
  out = {&known->prepared, &thread_, record_.time, record_.items.view(), &format};
  return true;
}

std::string line_parser::take_problem() {
  if (refuses_input() && !std::exchange(has_told_refusal_, true)) return not_a_log;
  return std::exchange(problem_, {});
}

}  // namespace sotto_tool
