#include "line_formats.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <optional>
#include <sotto/detail/base/split.hpp>
#include <sotto/detail/platform/clock.hpp>
#include <sotto/detail/render/escape.hpp>

namespace sotto_tool {
namespace {

using namespace sotto::detail;
using sotto::level;

constexpr std::size_t none = std::string_view::npos;

// Removes a number from the front of `text`.
template <class Number>
bool take_number(std::string_view& text, Number& number, int base = 10) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return error == std::errc();
}

template <class Number>
bool read_number(std::string_view text, Number& number) {
  return take_number(text, number) && text.empty();
}

bool take(std::string_view& text, std::string_view start) {
  return text.starts_with(start) && (text.remove_prefix(start.size()), true);
}

// In `shape`, a 0 stands for any digit.
bool starts_with_shape(std::string_view text, std::string_view shape) noexcept {
  if (text.size() < shape.size()) return false;
  bool matches = true;
  for (std::size_t i = 0; i < shape.size(); ++i)
    matches &= shape[i] == '0' ? is_digit(text[i]) : text[i] == shape[i];
  return matches;
}

int two_digits(std::string_view text, std::size_t at) {
  return (text[at] - '0') * 10 + (text[at + 1] - '0');
}

int four_digits(std::string_view text) { return two_digits(text, 0) * 100 + two_digits(text, 2); }

// Returns the seconds since 1970 of a time in UTC, if there is such a time and nanoseconds reach
// it.
std::optional<std::int64_t> seconds_at(int year, int month, int day, int hour, int minute) {
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok() || year < 1700 || year > 2260 || hour > 23 || minute > 59) return std::nullopt;
  return std::int64_t{std::chrono::sys_days(date).time_since_epoch().count()} * seconds_per_day +
         hour * 3600 + minute * 60;
}

// Removes "14.123456" from the front of `text`, which starts with two digits. Returns nanoseconds.
std::int64_t take_seconds(std::string_view& text) {
  std::int64_t time = two_digits(text, 0);
  text.remove_prefix(2);
  int missing = 9;
  if (take(text, ".")) {
    for (; !text.empty() && is_digit(text[0]); text.remove_prefix(1)) {
      if (missing-- > 0) time = time * 10 + (text[0] - '0');
    }
  }
  for (; missing > 0; --missing) time *= 10;
  return time;
}

// 2026-12-25T16:09:14.123456Z, or the same with an offset, as a collector may rewrite it.
bool read_utc(std::string_view text, std::int64_t& time) {
  if (!starts_with_shape(text, "0000-00-00T00:00:00") &&
      !starts_with_shape(text, "0000-00-00 00:00:00"))
    return false;
  const auto minute = seconds_at(four_digits(text), two_digits(text, 5), two_digits(text, 8),
                                 two_digits(text, 11), two_digits(text, 14));
  text.remove_prefix(sizeof "2026-12-25T16:09:" - 1);
  time = minute.value_or(0) * ns_per_second + take_seconds(text);
  if (text == "Z") return minute.has_value();
  const int sign = take(text, "+") ? 1 : take(text, "-") ? -1 : 0;
  if (sign == 0 || text.size() > 5 || !starts_with_shape(text, text.size() == 5 ? "00:00" : "0000"))
    return false;
  time -=
      sign * (two_digits(text, 0) * 60 + two_digits(text, text.size() - 2)) * 60 * ns_per_second;
  return minute.has_value();
}

// Before version 0.3, every verbose level was "verbose".
std::optional<level> level_named(std::string_view name) {
  static constexpr std::pair<std::string_view, level> names[] = {
      {"info", level::info},    {"debug", level::debug}, {"warning", level::warning},
      {"error", level::error},  {"trace", level::trace}, {"fatal", level::fatal},
      {"verbose", level::debug}};
  for (const auto& [known, severity] : names) {
    if (name == known) return severity;
  }
  return std::nullopt;
}

// Removes a key or a value from the front of `rest`, and returns it with its quotes. One that has
// none ends before `boundary`. Returns nothing if a quote is not closed.
std::optional<std::string_view> take_part(std::string_view& rest, char boundary) {
  std::size_t end = 1;
  if (rest.starts_with('"')) {
    while (end < rest.size() && rest[end] != '"') end += rest[end] == '\\' ? 2U : 1U;
    if (end++ >= rest.size()) return std::nullopt;
  } else {
    end = std::min(rest.find(boundary), rest.size());
  }
  const std::string_view part = rest.substr(0, end);
  rest.remove_prefix(end);
  return part;
}

void append_utf8(buffer& out, unsigned code) {
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : 2;
  out.append(static_cast<char>(more == 0 ? code : (0xff80U >> more) | code >> 6 * more));
  for (int i = more; i-- > 0;) out.append(static_cast<char>(0x80 | (code >> 6 * i & 0x3f)));
}

// Appends what a part stands for, which is never longer than the part. The escapes are those of
// text and of logfmt, which do not clash.
void append_unquoted(buffer& out, std::string_view part) {
  if (!part.starts_with('"')) return out.append(part);
  for (part = part.substr(1, part.size() - 2); !part.empty();) {
    out.append(take_until(part, '\\'));
    if (part.empty()) break;
    const char letter = part[0];
    const std::size_t digits = letter == 'x' ? 2 : letter == 'u' ? 4 : 0;
    std::string_view hex = part.substr(1, digits);
    if (unsigned code = 0; hex.size() == digits && take_number(hex, code, 16) && hex.empty()) {
      letter == 'x' ? out.append(static_cast<char>(code)) : append_utf8(out, code);
      part.remove_prefix(digits);
    } else {
      out.append(letter == 'n' ? '\n' : letter == 't' ? '\t' : letter == 'r' ? '\r' : letter);
    }
    part.remove_prefix(1);
  }
}

void add_part(buffer& items, item_role role, std::string_view part) {
  const std::size_t start = items.size();
  append_item(items, role, std::string_view(""));
  append_unquoted(items, part);
  end_nested(items, start);  // a text's size is kept in the same way
}

}  // namespace

void line_record::clear() {
  origin = {};
  process = 0;
  thread = 0;
  items.clear();
}

// A format drops one final newline, so a message that still ends in one had two.
void line_record::add_message(std::string_view text) {
  const std::size_t start = items.size();
  append_item(items, item_role::operand, text);
  if (text.ends_with('\n')) items.append('\n');
  end_nested(items, start);
}

void line_record::add_context(std::string_view text) {
  insert_fill(items, 0, encoded_size(text), 0);
  encode(items.data(), item_role::context, text);
}

own_keys::key own_keys::find(std::string_view name) noexcept {
  return name == "time"      ? time
         : name == "level"   ? level
         : name == "file"    ? file
         : name == "line"    ? line
         : name == "message" ? message
         : name == "thread"  ? thread
         : name == "pid"     ? pid
         : name == "channel" ? channel
         : name == "context" ? context
         : name == "v"       ? v
                             : other;
}

void own_keys::take(key which, std::string_view value) {
  // A key that came twice could be one line cut short, with the next run's first joined to it.
  is_sound_ = is_sound_ && (taken_ >> which & 1) == 0;
  if (!is_sound_) return;
  taken_ |= 1U << which;
  std::uint8_t verbosity = 0;
  switch (which) {
    case time: is_sound_ = read_utc(value, out_.time); break;
    case level: {
      const auto severity = level_named(value);
      is_sound_ = severity.has_value();
      if (severity && (taken_ >> v & 1) == 0) out_.origin.severity = *severity;
      break;
    }
    case v:
      is_sound_ = read_number(value, verbosity);
      out_.origin.severity = to_level(verbosity);
      break;
    case file: out_.origin.file = value; break;
    case line: is_sound_ = read_number(value, out_.origin.line); break;
    case message: out_.add_message(value); break;
    case thread: is_sound_ = read_number(value, out_.thread); break;
    case pid: is_sound_ = read_number(value, out_.process); break;
    case channel: out_.origin.channel = value; break;
    case context: out_.add_context(value); break;
    case other: break;
  }
}

bool logfmt_reader::read(std::string_view line, line_record& out) {
  own_keys own(out);
  // With this much room it never grows, so views of it stay good.
  texts_.clear();
  texts_.reserve(line.size());
  bool is_past_thread = false;
  for (; !line.empty(); line = trim(line)) {
    std::string_view key = line.substr(0, line.find('='));
    line.remove_prefix(key.size());
    const auto part =
        take(line, "=") && key.find(' ') == none ? take_part(line, ' ') : std::nullopt;
    if (!part) return false;
    const std::size_t start = texts_.size();
    append_unquoted(texts_, *part);
    const std::string_view value = texts_.view(start);
    const own_keys::key which = key == "msg"       ? own_keys::message
                                : key == "message" ? own_keys::other
                                                   : own_keys::find(key);
    // Before version 0.3 a line had no pid of its own, so a field could have that name.
    if (which != own_keys::other && (which != own_keys::pid || !is_past_thread)) {
      is_past_thread = is_past_thread || which == own_keys::thread;
      own.take(which, value);
      continue;
    }
    take(key, "fields.");
    append_item(out.items, item_role::key, key);
    append_item(out.items, item_role::value, value);
  }
  return own.are_complete();
}

bool text_reader::may_start_record(std::string_view line) noexcept {
  if (line.size() < 16) return false;
  const std::size_t blank = line[5] == ' ' ? 5 : 9;  // glog may leave out the year
  return (line[0] == 'I' || line[0] == 'W' || line[0] == 'E' || line[0] == 'F') &&
         is_digit(line[1]) && line[blank] == ' ' && line[blank + 3] == ':' &&
         line[blank + 6] == ':';
}

bool text_reader::read_heading(std::string_view line) {
  if (take(line, "Log file created at: ") && starts_with_shape(line, "0000/00/00")) {
    created_year_ = four_digits(line);
    created_month_ = two_digits(line, 5);
    is_utc_ = line.ends_with(" UTC");
    minute_.clear();
    return true;
  }
  return line.starts_with("Running on machine: ") || line.starts_with("Running duration (") ||
         line.starts_with("Application fingerprint: ") || line.starts_with("Log line format: ");
}

// `stamp` is "20261225 16:09" or "1225 16:09".
bool text_reader::move_to_minute(std::string_view stamp) {
  const std::string_view rest = stamp.substr(stamp.size() - (sizeof "1225 16:09" - 1));
  const int month = two_digits(rest, 0);
  if (month == 0) return true;  // glog's RAW_LOG has only zeros, so it takes the last time
  const auto in_year = [&](int year) {
    return seconds_at(year, month, two_digits(rest, 2), two_digits(rest, 5), two_digits(rest, 8));
  };
  // Without a year, a day is the first such since the heading, or else the last that has begun.
  std::optional<std::int64_t> shown;
  if (rest.size() != stamp.size()) {
    shown = in_year(four_digits(stamp));
  } else if (created_year_ != 0) {
    shown = in_year(created_year_ + (month < created_month_ - 1 ? 1 : 0));
  } else {
    const std::int64_t latest = wall_time() / ns_per_second + seconds_per_day;
    const int this_year = local_time(latest).tm_year + 1900;
    for (int year = this_year; year > this_year - 8 && (!shown || *shown > latest); --year)
      shown = in_year(year);
  }
  if (!shown) return false;

  // The hour that the end of summer time repeats is the second one once the time has fallen back.
  std::int64_t start = *shown;
  if (!is_utc_) {
    const std::int64_t first = *shown - utc_offset(*shown - seconds_per_day);
    const std::int64_t second = *shown - utc_offset(*shown + seconds_per_day);
    const auto fits = [&](std::int64_t time) { return time + utc_offset(time) == *shown; };
    start = fits(second) && (!fits(first) || first < minute_start_ - 300) ? second : first;
  }
  minute_ = stamp;
  minute_start_ = start;
  return true;
}

bool text_reader::read_time(std::string_view& rest, std::int64_t& time) {
  const std::string_view shape = rest[4] == ' ' ? "0000 00:00:00" : "00000000 00:00:00";
  if (!starts_with_shape(rest, shape)) return false;
  const std::string_view stamp = rest.substr(0, shape.size() - 3);
  if (stamp != minute_ && !move_to_minute(stamp)) return false;
  rest.remove_prefix(stamp.size() + 1);
  time = minute_start_ * ns_per_second + take_seconds(rest);
  return true;
}

std::string_view text_reader::unindented(std::string_view lines) {
  if (lines.find('\n') == none) return lines;
  content_.clear();
  for (std::size_t end = 0; (end = lines.find('\n')) != none;) {
    content_.append(lines.substr(0, end != 0 && lines[end - 1] == '\r' ? end - 1 : end)) += '\n';
    lines.remove_prefix(end + 1);
    lines.remove_prefix(std::min({lines.find_first_not_of(' '), lines.size(), std::size_t{4}}));
  }
  return content_.append(lines);
}

// Returns where the key or value that ends `text` starts, after `boundary`. It must be just as
// sotto would write it, so that the record prints again as it was read.
std::size_t text_reader::start_of_part(std::string_view text, char boundary) {
  std::size_t start = text.size();
  bool is_simple = !text.ends_with('"');
  if (is_simple) {
    for (; start != 0 && text[start - 1] != boundary; --start) {
      const auto byte = static_cast<unsigned char>(text[start - 1]);
      if (byte <= ' ' || byte == '=' || byte == '"' || byte == '\'') return none;
      is_simple = is_simple && byte < 0x7f;
    }
  } else {
    // Any quote within has a backslash before it.
    for (--start; start != 0 && (start = text.rfind('"', start - 1)) != none;) {
      if (start == 0 || text[start - 1] != '\\') break;
    }
    if (start == none || start + 1 == text.size() || (start != 0 && text[start - 1] != boundary))
      return none;
  }
  if (is_simple) return start == text.size() ? none : start;
  scratch_.clear();
  append_unquoted(scratch_, text.substr(start));
  quote_field_from(scratch_, 0);
  return scratch_.view() == text.substr(start) ? start : none;
}

// Guesses that the key=value words at the end are fields. The keys that a URL or a call would give,
// as in /a?b=1 or f(x=1), are left to the message.
std::size_t text_reader::start_of_fields(std::string_view text) {
  std::size_t start = text.size();
  for (std::string_view rest = text; !rest.empty();
       rest = text.substr(0, start - (start != 0 ? 1 : 0))) {
    const std::size_t value = start_of_part(rest, '=');
    if (value == none || value == 0) break;
    const std::size_t key = start_of_part(rest.substr(0, value - 1), ' ');
    if (key == none || key == 1 || rest.substr(key, value - key).find_first_of("?(") != none) break;
    start = key;
  }
  return start;
}

bool text_reader::read(std::string_view lines, line_record& out) {
  if (!may_start_record(lines)) return false;
  out.clear();
  const std::size_t letter = std::string_view("FEWI").find(lines[0]);
  out.origin.severity = to_level(static_cast<int>(level::fatal) + static_cast<int>(letter));
  std::string_view rest = lines.substr(1);
  if (!read_time(rest, out.time)) return false;
  while (take(rest, " ")) {
  }
  const int base = take(rest, "0x") ? 16 : 10;
  if (!take_number(rest, out.thread, base) || !take(rest, " ")) return false;
  out.origin.file = take_until(rest, ':');
  if (out.origin.file.find('\n') != none || !take_number(rest, out.origin.line) || !take(rest, "]"))
    return false;
  take(rest, " ");

  const std::string_view content = unindented(rest);
  // Blanks that an editor or a terminal has added at the end do not hide the fields.
  const std::string_view words = content.substr(0, content.find_last_not_of(" \t\n") + 1);
  const std::size_t start = start_of_fields(words);
  out.add_message(start == words.size() ? content : words.substr(0, start == 0 ? 0 : start - 1));
  for (rest = words.substr(start); !rest.empty(); take(rest, " ")) {
    add_part(out.items, item_role::key, take_part(rest, '=').value_or(""));
    take(rest, "=");
    add_part(out.items, item_role::value, take_part(rest, ' ').value_or(""));
  }
  return true;
}

}  // namespace sotto_tool
