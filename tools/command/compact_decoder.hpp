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
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "source.hpp"

namespace sotto_tool {

// Safe on any bytes. What cannot be read is skipped, and named by take_problem(). It holds one
// block, and the tables of the writers that were heard from last.
class compact_decoder {
 public:
  explicit compact_decoder(selection chosen = {}) : chosen_(std::move(chosen)) {}
  compact_decoder(const compact_decoder&) = delete;
  compact_decoder& operator=(const compact_decoder&) = delete;

  // `bytes` may end anywhere, and must last until next() has returned false.
  void feed(std::string_view bytes) noexcept { input_ = bytes; }
  bool next(entry& out);
  // Any unfinished block is now damage.
  void end_input();

  // Whether anything that starts like a block has been seen.
  bool found_block() const noexcept { return found_block_; }

  // The first thing found wrong since the last call, and how many more there were; or empty.
  std::string take_problem();

 private:
  class cursor;

  struct description {
    std::string bytes;  // empty if it has not been defined
    std::shared_ptr<const known_site> origin;
    std::unique_ptr<detail::thread_label> thread;
  };

  struct writer {
    std::uint64_t generation = 0;
    std::vector<description> descriptions;
    std::vector<std::optional<std::string>> texts;
    std::size_t size = 0;  // about the memory that it takes
    std::uint64_t last_heard = 0;
  };

  void note(std::string_view problem, std::uint64_t offset);
  void note(std::string_view problem) { note(problem, block_offset_); }

  bool gather_block();
  void begin_block(char version);
  bool block_is_whole();

  void open_block();
  void choose_writer(std::uint32_t id, std::uint64_t generation);
  bool define(std::uint64_t code, std::string_view bytes);
  std::shared_ptr<const known_site> share_site(const std::string& bytes, const detail::site&);
  const description* find(std::uint64_t index) const noexcept;

  bool read_record(entry& out);
  bool read_items(cursor& shape, cursor& values);
  std::string_view read_text(cursor& values);

  selection chosen_;
  std::string_view input_;
  std::uint64_t offset_ = 0;  // of input_
  char last_byte_ = 0;
  bool after_marker_ = false;
  bool found_block_ = false;

  bool in_block_ = false;
  std::uint64_t block_offset_ = 0;
  std::uint64_t stray_bytes_ = 0;  // since the last block
  bool stray_is_noted_ = false;
  std::string block_;
  std::size_t body_start_ = 0;  // 0 until the size has been read
  std::size_t block_size_ = 0;

  std::size_t writers_size_ = 0;
  std::map<std::string, std::weak_ptr<const known_site>> sites_;  // by description
  std::map<std::uint32_t, writer> writers_;
  writer* writer_ = nullptr;
  std::string_view records_;
  std::uint64_t time_ = 0;
  const detail::thread_label* thread_ = nullptr;
  detail::buffer items_;
  bool lacks_text_ = false;

  std::string problem_;
  std::uint64_t more_problems_ = 0;
};

}  // namespace sotto_tool
