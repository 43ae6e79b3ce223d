// Reads a file or a pipe that gzip, zstd, xz, bzip2 or lz4 has compressed, through libarchive.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

struct archive;

namespace sotto_tool {

class decompressor {
 public:
  // `start` is a file's first eight bytes or more.
  static bool recognises(std::string_view start);

  // It appends more of the compressed bytes, and none only at their end. It returns 0 or an errno
  // value.
  using byte_reader = std::function<int(std::string& bytes)>;

  // `start` is what has been read already.
  decompressor(std::string start, byte_reader read_more);
  decompressor(const decompressor&) = delete;
  decompressor& operator=(const decompressor&) = delete;

  // Appends up to `size` bytes, and none only at the end. Returns what is wrong, or nothing. The
  // input ends at the first problem.
  std::string read(std::size_t size, std::string& bytes);

 private:
  bool open();

  std::unique_ptr<archive, int (*)(archive*)> archive_;
  byte_reader read_more_;
  std::string packed_;
  bool is_start_due_ = true;
  bool is_open_ = false;
  bool has_ended_ = false;
};

}  // namespace sotto_tool
