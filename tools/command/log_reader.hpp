// Reads the files of one log from front to back, in any format, and follows it as it grows.
//
// The files are read one after another. Merging them by time would disorder a thread's records,
// since times repeat, and the processes that share a file do not write in the order of time.
#pragma once

#include <functional>
#include <memory>
#include <sotto/detail/platform/file.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "decompressor.hpp"
#include "source.hpp"

namespace sotto_tool {

// A file is read in pieces of this size.
inline constexpr std::size_t piece_size = std::size_t{64} << 10;

// Turns the bytes of one file into records.
class log_parser {
 public:
  virtual ~log_parser() = default;

  // `bytes` may end anywhere, and must last until next() has returned false.
  virtual void feed(std::string_view bytes) = 0;
  virtual bool next(entry& out) = 0;
  // No more bytes will come. next() may then give records that it was holding back.
  virtual void end_input() = 0;
  // What has been found wrong since the last call, or empty.
  virtual std::string take_problem() = 0;
  // Whether the bytes so far show that this is no log at all, so that following it is pointless.
  virtual bool refuses_input() const = 0;
  // Whether more bytes could make any difference.
  virtual bool wants_more() const { return true; }

  // A record of text may go on in the next line, so it is held until that starts. When the input
  // pauses, a reader that must not wait releases it, and next() then gives it.
  virtual bool holds_record() const { return false; }
  virtual void release_record() {}
};

inline constexpr const char* not_a_log =
    "it is not a sotto recording, or a log in the format text, json, logfmt or compact";

// It is given the first bytes of each file, of which there is at least one.
using parser_maker = std::function<std::unique_ptr<log_parser>(std::string_view first_bytes)>;

// An open file or pipe.
struct log_part {
  std::string name;
  detail::file input;
  std::string start{};  // what has been read from it already
  bool is_compressed = false;
  // It takes much memory, so a file that waits for its turn has none.
  std::unique_ptr<decompressor> unpacker{};

  // Appends up to `size` more bytes of the content, and none only at its end. Calls
  // `before_waiting` if there are none yet. Returns what is wrong, or nothing.
  std::string read(std::size_t size, std::string& bytes,
                   const std::function<void()>& before_waiting);

  // Has read() decompress from now on. `packed` is what has been read from the file so far.
  void unpack(std::string packed, const std::function<void()>& before_waiting);
};

// `parts` has the oldest first. With `follow`, the name of the last is its path, and the source
// goes on through rotations, truncation and later dated files. `before_waiting` is called before a
// read from a pipe that has nothing yet. The source's take_problem() gives one problem in each
// call, with the name of its file in front.
std::unique_ptr<source> read_log(std::vector<log_part> parts, bool follow, parser_maker make_parser,
                                 std::function<void()> before_waiting);

}  // namespace sotto_tool
