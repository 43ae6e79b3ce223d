// Renders each flag of spdlog's patterns, and applies its padding.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <string_view>

#include "../details/fmt_helper.h"
#include "../mdc.h"
#include "../pattern_formatter.h"

namespace spdlog::dialect {

// The flags of the first list change at most once a second, and so can be cached.
inline constexpr std::string_view time_flags = "aAbhBcCYDxmdHIMSprRTXzE";
inline constexpr std::string_view record_flags = "vnlLtPefF^$@sg#!oiuO&";

// Parts of "%+", each of which is left out, brackets and all, if it is empty.
inline constexpr char bracketed_name = 1;
inline constexpr char bracketed_place = 2;
inline constexpr char bracketed_keys = 3;

inline void append(memory_buf_t& line, std::string_view text) {
  details::fmt_helper::append_string_view(text, line);
}

// Pads or cuts the text from `start` on.
inline void apply_padding(memory_buf_t& line, std::size_t start, const details::padding_info& how) {
  using side = details::padding_info::pad_side;
  const std::size_t size = line.size() - start;
  if (size >= how.width_) return line.resize(how.truncate_ ? start + how.width_ : line.size());
  const std::size_t blanks = how.width_ - size;
  const std::size_t before = how.side_ == side::left     ? blanks
                             : how.side_ == side::center ? blanks / 2
                                                         : 0;
  line.resize(start + how.width_);
  char* const text = line.data() + start;
  std::char_traits<char>::move(text + before, text, size);
  std::char_traits<char>::assign(text, before, ' ');
  std::char_traits<char>::assign(text + before + size, blanks - before, ' ');
}

// It does not use strftime, whose names follow the locale.
inline void append_time_flag(memory_buf_t& line, char flag, const std::tm& time,
                             std::chrono::seconds since_epoch) {
  using namespace details::fmt_helper;
  static constexpr const char* days[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                         "Thursday", "Friday", "Saturday"};
  static constexpr const char* months[] = {"January",   "February", "March",    "April",
                                           "May",       "June",     "July",     "August",
                                           "September", "October",  "November", "December"};
  const auto append_all = [&](std::string_view flags) {
    for (const char each : flags) append_time_flag(line, each, time, since_epoch);
  };
  switch (flag) {
    case 'a': return append(line, {days[time.tm_wday], 3});
    case 'A': return append(line, days[time.tm_wday]);
    case 'b':
    case 'h': return append(line, {months[time.tm_mon], 3});
    case 'B': return append(line, months[time.tm_mon]);
    case 'C': return pad2(time.tm_year % 100, line);
    case 'Y': return append_int(time.tm_year + 1900, line);
    case 'm': return pad2(time.tm_mon + 1, line);
    case 'd': return pad2(time.tm_mday, line);
    case 'H': return pad2(time.tm_hour, line);
    case 'I': return pad2(time.tm_hour - (time.tm_hour > 12 ? 12 : 0), line);
    case 'M': return pad2(time.tm_min, line);
    case 'S': return pad2(time.tm_sec, line);
    case 'p': return append(line, time.tm_hour < 12 ? "AM" : "PM");
    case 'E': return append_int(since_epoch.count(), line);
    case 'D':
    case 'x': return append_all("m/d/C");
    case 'r': return append_all("I:M:S p");
    case 'R': return append_all("H:M");
    case 'T':
    case 'X': return append_all("H:M:S");
    case 'c':
      append_all("a b ");
      append_int(time.tm_mday, line);
      return append_all(" T Y");
    case 'z': {
      const int minutes = details::os::utc_minutes_offset(time);
      line.push_back(minutes < 0 ? '-' : '+');
      pad2(std::abs(minutes) / 60, line);
      line.push_back(':');
      return pad2(std::abs(minutes) % 60, line);
    }
    default: return line.push_back(flag);
  }
}

// The first `Count` digits after the point of the seconds.
template <std::size_t Count, std::uint32_t Divisor>
void append_fraction(memory_buf_t& line, log_clock::time_point time) {
  const auto fraction = details::fmt_helper::time_fraction<std::chrono::nanoseconds>(time);
  std::uint32_t rest = static_cast<std::uint32_t>(fraction.count()) / Divisor;
  line.resize(line.size() + Count);
  char* digit = line.data() + line.size();
  for (std::size_t i = 0; i < Count; ++i, rest /= 10) *--digit = static_cast<char>('0' + rest % 10);
}

inline void append_place_flag(memory_buf_t& line, char flag, const source_loc& source) {
  if (source.empty()) return;
  if (flag == '!') return append(line, source.funcname ? source.funcname : "");
  if (flag == '#') return details::fmt_helper::append_int(source.line, line);
  const std::string_view path = source.filename ? source.filename : "";
  if (flag == bracketed_place) line.push_back('[');
  append(line, flag == 'g' || flag == '@' ? path : path.substr(path.rfind('/') + 1));
  if (flag == 'g' || flag == 's') return;
  line.push_back(':');
  details::fmt_helper::append_int(source.line, line);
  if (flag == bracketed_place) append(line, "] ");
}

inline void append_thread_keys(memory_buf_t& line, bool in_brackets) {
  const mdc::mdc_map_t* const keys = mdc::find_context();
  if (!keys) return;
  const char* before = in_brackets ? "[" : "";
  for (const auto& [key, value] : *keys) {
    append(line, std::exchange(before, " "));
    append(line, key);
    line.push_back(':');
    // For a secret key, the format that comes back is only the mark that stands for the value.
    const auto mark = sotto::relay::redacted_format("{}", fmt::arg(key.c_str(), value));
    append(line, mark ? *mark : value);
  }
  if (in_brackets) append(line, "] ");
}

// `previous` is the time of the last record, for the flags that print the time since.
inline void append_record_flag(memory_buf_t& line, char flag, const details::log_msg& record,
                               log_clock::time_point& previous) {
  using namespace details::fmt_helper;
  const auto append_elapsed = [&](auto unit) {
    const auto elapsed = record.time - std::exchange(previous, record.time);
    append_int(elapsed.count() > 0 ? elapsed / unit : 0, line);
  };
  switch (flag) {
    case 'v': return append_string_view(record.payload, line);
    case 'n': return append_string_view(record.logger_name, line);
    case 'l': return append_string_view(level::to_string_view(record.level), line);
    case 'L': return append(line, level::to_short_c_str(record.level));
    case 't': return append_int(record.thread_id, line);
    case 'P': return append_int(details::os::pid(), line);
    case 'e': return append_fraction<3, 1'000'000>(line, record.time);
    case 'f': return append_fraction<6, 1000>(line, record.time);
    case 'F': return append_fraction<9, 1>(line, record.time);
    case 'O': return append_elapsed(std::chrono::seconds(1));
    case 'o': return append_elapsed(std::chrono::milliseconds(1));
    case 'i': return append_elapsed(std::chrono::microseconds(1));
    case 'u': return append_elapsed(std::chrono::nanoseconds(1));
    case '^': record.color_range_start = line.size(); return;
    case '$': record.color_range_end = line.size(); return;
    case '&':
    case bracketed_keys: return append_thread_keys(line, flag == bracketed_keys);
    case bracketed_name:
      if (record.logger_name.size() == 0) return;
      line.push_back('[');
      append_string_view(record.logger_name, line);
      return append(line, "] ");
    default: return append_place_flag(line, flag, record.source);
  }
}

}  // namespace spdlog::dialect
