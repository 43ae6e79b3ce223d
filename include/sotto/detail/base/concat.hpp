// Joins texts and integers into a message:
//
//   concat({"line ", number, ": ", cause})
//
// One call stands for a chain of std::string's `+`, each of which would be compiled in line. Unlike
// fmt::format, it links whichever std::string ABI fmt was built with.
#pragma once

#include <charconv>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// One text or integer of such a list. It only refers to a text, so it must not outlive the call.
// It is two words, since the code of each message has to store every word of its pieces.
class text_piece {
 public:
  using digit_room = char[20];  // INT64_MIN fills it

  // NOLINTBEGIN(google-explicit-constructor)
  text_piece(std::string_view part) noexcept : data_(part.data()), size_(part.size()) {}
  text_piece(const std::string& part) noexcept : data_(part.data()), size_(part.size()) {}
  text_piece(const char* part) noexcept : text_piece(std::string_view(part)) {}
  template <class Number>
  requires std::is_integral_v<Number> text_piece(Number value)
  noexcept : number_(static_cast<std::int64_t>(value)), size_(of_number) {}
  text_piece(char) = delete;
  // NOLINTEND(google-explicit-constructor)

  // An integer's text is written in `room`. Safe in a signal handler.
  SOTTO_DETAIL_COLD std::string_view text(digit_room& room) const noexcept {
    if (size_ != of_number) return {data_, size_};
    const char* const end = std::to_chars(room, room + sizeof room, number_).ptr;
    return {room, static_cast<std::size_t>(end - room)};
  }

 private:
  static constexpr std::size_t of_number = SIZE_MAX;

  union {
    const char* data_;
    std::int64_t number_;
  };
  std::size_t size_;
};

using text_pieces = std::initializer_list<text_piece>;

SOTTO_DETAIL_COLD void append_all(std::string& text, text_pieces pieces) {
  text_piece::digit_room room;
  for (const text_piece& each : pieces) text += each.text(room);
}

SOTTO_DETAIL_COLD std::string concat(text_pieces pieces) {
  std::string text;
  append_all(text, pieces);
  return text;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
