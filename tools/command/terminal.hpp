// Everything that the command writes goes through here: its output, its messages, and the line that
// shows the progress of a long read. Only the main thread may call these functions.
#pragma once

#include <cstdint>
#include <sotto/detail/base/buffer.hpp>
#include <sotto/detail/base/concat.hpp>
#include <string_view>

namespace sotto_tool {

// Writes to standard output as it is. If that fails the command exits, quietly for a closed pipe.
void print(std::string_view text);
// Does the same, and empties `text`.
void print(sotto::detail::buffer& text);
// Does the same, but on another thread, so that the caller can prepare the next text meanwhile.
// That pays for a large text. Whatever is printed next, or is given to notice(), waits for it.
void print_in_background(sotto::detail::buffer& text);
// Writes each line with anything escaped that could drive a terminal.
void print_lines(std::string_view text);

// Writes one line to standard error, with anything escaped that could drive a terminal.
void notice(sotto::detail::text_pieces message);

// Readers report here how much there is to read, if they know, and what they have read. A terminal
// shows that once the command has printed nothing for half a second.
void expect_bytes(std::uint64_t count);
void count_bytes_read(std::uint64_t count);
void end_progress();

// Returns the width of the terminal on standard output, or else 80.
std::size_t output_width();

}  // namespace sotto_tool
