// Appends text and numbers to a line, for the pattern formatter and for programs' own flags.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "../common.h"

namespace spdlog::details::fmt_helper {

inline void append_string_view(string_view_t text, memory_buf_t& line) {
  const std::size_t start = line.size();
  line.resize(start + text.size());
  std::char_traits<char>::copy(line.data() + start, text.data(), text.size());
}

template <class Number>
void append_int(Number value, memory_buf_t& line) {
  const fmt::format_int digits(value);
  append_string_view({digits.data(), digits.size()}, line);
}

// Appends the number with zeros in front, up to the width.
template <class Number>
void pad_uint(Number value, unsigned width, memory_buf_t& line) {
  const fmt::format_int digits(value);
  for (std::size_t size = digits.size(); size < width; ++size) line.push_back('0');
  append_string_view({digits.data(), digits.size()}, line);
}

inline void pad2(int value, memory_buf_t& line) { pad_uint(value, 2, line); }
inline void pad3(std::uint64_t value, memory_buf_t& line) { pad_uint(value, 3, line); }
inline void pad6(std::uint64_t value, memory_buf_t& line) { pad_uint(value, 6, line); }
inline void pad9(std::uint64_t value, memory_buf_t& line) { pad_uint(value, 9, line); }

// Gives the part of the time that is beyond whole seconds.
template <class Unit>
Unit time_fraction(log_clock::time_point time) {
  return std::chrono::duration_cast<Unit>(time - std::chrono::floor<std::chrono::seconds>(time));
}

}  // namespace spdlog::details::fmt_helper
