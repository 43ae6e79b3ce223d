// Turns the bytes of a compact log back into records, as they arrive from a file, a pipe or a
// socket.
//
//   compact_decoder decoder;
//   while (read(bytes)) {
//     decoder.feed(bytes);
//     for (entry each; decoder.next(each);) use(each.resolved());
//   }
//   decoder.end_input();
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "compact_tables.hpp"
#include "log_reader.hpp"

namespace sotto_tool {

// Safe on any bytes. What cannot be read is skipped, and named by take_problem(). It holds one
// block, and its tables.
class compact_decoder final : public log_parser {
 public:
  explicit compact_decoder(selection chosen = {})
      : tables_(std::make_shared<compact_tables>(std::move(chosen))) {}
  // The decoders of one log's files share their tables.
  explicit compact_decoder(std::shared_ptr<compact_tables> tables) : tables_(std::move(tables)) {}
  compact_decoder(const compact_decoder&) = delete;
  compact_decoder& operator=(const compact_decoder&) = delete;

  void feed(std::string_view bytes) override { input_ = bytes; }
  bool next(entry& out) override;
  // Any unfinished block is now damage.
  void end_input() override;
  // The first thing found wrong since the last call, and how many more there were; or empty.
  std::string take_problem() override;
  // Whether there have been bytes, and nothing that starts like a block.
  bool refuses_input() const override { return !found_block_ && offset_ > (has_ended_ ? 0U : 2U); }

 private:
  class cursor;

  void note(std::string_view problem, std::uint64_t offset);
  void note(std::string_view problem) { note(problem, block_offset_); }

  bool gather_block();
  void begin_block(char version);
  bool block_is_whole();

  void open_block();
  bool note_lost_definition();

  bool read_record(entry& out);
  bool read_items(cursor& shape, cursor& values);
  std::string_view read_text(cursor& values);

  std::shared_ptr<compact_tables> tables_;
  std::string_view input_;
  std::uint64_t offset_ = 0;  // of input_
  char last_byte_ = 0;
  bool after_marker_ = false;
  bool found_block_ = false;
  bool has_ended_ = false;

  bool in_block_ = false;
  std::uint64_t block_offset_ = 0;
  std::uint64_t stray_bytes_ = 0;  // since the last block
  bool stray_is_noted_ = false;
  std::string block_;
  std::size_t body_start_ = 0;  // 0 until the size has been read
  std::size_t block_size_ = 0;

  std::string_view records_;
  std::uint64_t time_ = 0;
  const detail::thread_label* thread_ = nullptr;
  detail::buffer items_;
  bool lacks_text_ = false;

  std::string problem_;
  std::uint64_t more_problems_ = 0;
  bool has_told_refusal_ = false;
};

}  // namespace sotto_tool
