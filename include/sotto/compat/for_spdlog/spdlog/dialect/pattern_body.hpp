// Parses a pattern of spdlog's into runs, and formats records by them.
#pragma once

#include <algorithm>

#include "../pattern_formatter.h"
#include "flags.hpp"

namespace spdlog {

// A stretch of a pattern. It begins with text and flags that stay the same for a second, which are
// rendered once and kept, and ends with one flag that is rendered for each record.
struct pattern_formatter::run {
  struct steady_part {
    char letter;
    bool is_flag;
    details::padding_info padding;
  };

  std::vector<steady_part> steady;
  std::string text;
  char flag = 0;  // none, in the last run and for a custom flag
  details::padding_info padding;
  std::unique_ptr<custom_flag_formatter> custom;
  log_clock::time_point previous = log_clock::now();
};

namespace dialect {

// Takes what may stand between a % and its flag, as in "-8!".
inline details::padding_info take_padding(std::string_view& rest) {
  using side = details::padding_info::pad_side;
  constexpr std::size_t width_limit = 64;
  const side blanks = rest.starts_with('-')   ? side::right
                      : rest.starts_with('=') ? side::center
                                              : side::left;
  rest.remove_prefix(blanks == side::left ? 0 : 1);
  const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
  if (digits.empty()) return {};
  std::size_t width = 0;
  for (const char each : digits)
    width = (std::min)(width * 10 + static_cast<std::size_t>(each - '0'), width_limit);
  const bool truncates = rest.substr(digits.size()).starts_with('!');
  rest.remove_prefix(digits.size() + (truncates ? 1 : 0));
  return {width, blanks, truncates};
}

}  // namespace dialect

SOTTO_SPDLOG_BODY pattern_formatter::pattern_formatter(std::string pattern, pattern_time_type zone,
                                                       std::string line_end, custom_flags flags)
    : zone_(zone), line_end_(std::move(line_end)), flags_(std::move(flags)) {
  set_pattern(std::move(pattern));
}

SOTTO_SPDLOG_BODY pattern_formatter::pattern_formatter(pattern_time_type zone, std::string line_end)
    : pattern_formatter("%+", zone, std::move(line_end)) {}

SOTTO_SPDLOG_BODY pattern_formatter::~pattern_formatter() = default;

SOTTO_SPDLOG_BODY std::unique_ptr<formatter> pattern_formatter::clone() const {
  custom_flags flags;
  for (const auto& [letter, flag] : flags_) flags[letter] = flag->clone();
  auto copy = std::make_unique<pattern_formatter>(pattern_, zone_, line_end_, std::move(flags));
  copy->need_localtime(needs_time_);
  return copy;
}

SOTTO_SPDLOG_BODY void pattern_formatter::set_pattern(std::string pattern) {
  pattern_ = std::move(pattern);
  runs_.clear();
  runs_.emplace_back();
  need_localtime(false);
  parse(pattern_);
  for (const char each : line_end_) runs_.back().steady.push_back({each, false, {}});
}

SOTTO_SPDLOG_BODY void pattern_formatter::parse(std::string_view pattern) {
  const auto take = [&pattern] { return std::exchange(pattern, pattern.substr(1)).front(); };
  const auto add_letter = [this](char letter) {
    runs_.back().steady.push_back({letter, false, {}});
  };
  const auto add_flag = [this](char flag, details::padding_info padding = {}) {
    runs_.back().flag = flag;
    runs_.back().padding = padding;
    runs_.emplace_back();
  };
  while (!pattern.empty()) {
    if (const char letter = take(); letter != '%') {
      add_letter(letter);
      continue;
    }
    details::padding_info padding = dialect::take_padding(pattern);
    if (pattern.empty()) return;
    const char flag = take();
    if (const auto own = flags_.find(flag); own != flags_.end()) {
      runs_.back().custom = own->second->clone();
      runs_.back().custom->set_padding_info(padding);
      runs_.emplace_back();
    } else if (dialect::time_flags.find(flag) != std::string_view::npos) {
      runs_.back().steady.push_back({flag, true, padding});
      if (flag != 'E') need_localtime();
    } else if (dialect::record_flags.find(flag) != std::string_view::npos) {
      add_flag(flag, flag == '^' || flag == '$' ? details::padding_info() : padding);
    } else if (flag == '+') {
      // Without the program's flags, which may have taken some of these letters.
      custom_flags hidden = std::exchange(flags_, {});
      parse("[%Y-%m-%d %T.%e] ");
      add_flag(dialect::bracketed_name);
      parse("[%^%l%$] ");
      for (const char part : {dialect::bracketed_place, dialect::bracketed_keys, 'v'})
        add_flag(part);
      flags_ = std::move(hidden);
    } else if (flag != '%' && std::exchange(padding.truncate_, false)) {
      add_flag('!', padding);  // the ! was the flag for the function
      add_letter(flag);
    } else {
      if (flag != '%') add_letter('%');
      add_letter(flag);
    }
  }
}

SOTTO_SPDLOG_BODY void pattern_formatter::renew_texts(std::chrono::seconds second) {
  const auto since_epoch = log_clock::to_time_t(log_clock::time_point(second));
  if (needs_time_) {
    time_ = zone_ == pattern_time_type::local ? details::os::localtime(since_epoch)
                                              : details::os::gmtime(since_epoch);
  }
  for (run& each : runs_) {
    memory_buf_t text;
    for (const run::steady_part& part : each.steady) {
      const std::size_t start = text.size();
      part.is_flag ? dialect::append_time_flag(text, part.letter, time_, second)
                   : text.push_back(part.letter);
      dialect::apply_padding(text, start, part.padding);
    }
    each.text.assign(text.data(), text.size());
  }
  second_ = second;
}

SOTTO_SPDLOG_BODY void pattern_formatter::format(const details::log_msg& record,
                                                 memory_buf_t& line) {
  const auto second = std::chrono::floor<std::chrono::seconds>(record.time.time_since_epoch());
  if (second != second_) renew_texts(second);
  for (run& each : runs_) {
    each.text.size() == 1 ? line.push_back(each.text[0]) : dialect::append(line, each.text);
    if (each.flag != 0) {
      const std::size_t start = line.size();
      dialect::append_record_flag(line, each.flag, record, each.previous);
      if (each.padding.enabled()) dialect::apply_padding(line, start, each.padding);
    } else if (each.custom) {
      each.custom->format(record, time_, line);
    }
  }
}

}  // namespace spdlog
