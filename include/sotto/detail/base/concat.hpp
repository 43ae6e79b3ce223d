// Joins texts and integers into a message:
//
//   concat({"line ", number, ": ", cause})
//
// One call stands for a chain of std::string's `+`, each of which would be compiled in line. Unlike
// fmt::format, it links whichever std::string ABI fmt was built with.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// One text or integer of such a list. It only refers to a text, so it must not outlive the call.
struct text_piece {
  // NOLINTBEGIN(google-explicit-constructor)
  text_piece(std::string_view part) noexcept : text(part) {}
  text_piece(const std::string& part) noexcept : text(part) {}
  text_piece(const char* part) noexcept : text(part) {}
  template <class Number>
  requires std::is_integral_v<Number> text_piece(Number value)
  noexcept : number(static_cast<std::int64_t>(value)), is_number(true) {}
  text_piece(char) = delete;
  // NOLINTEND(google-explicit-constructor)

  std::string_view text;
  std::int64_t number = 0;
  bool is_number = false;
};

using text_pieces = std::initializer_list<text_piece>;

SOTTO_DETAIL_COLD void append_all(std::string& text, text_pieces pieces) {
  for (const text_piece& each : pieces) {
    if (each.is_number) text += std::to_string(each.number);
    text += each.text;
  }
}

SOTTO_DETAIL_COLD std::string concat(text_pieces pieces) {
  std::string text;
  append_all(text, pieces);
  return text;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
