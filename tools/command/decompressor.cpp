#include "decompressor.hpp"

#include <archive.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

namespace sotto_tool {

// libarchive could tell too, but only by reading on, which would hold up a pipe of plain text.
bool decompressor::recognises(std::string_view start) {
  constexpr std::string_view signatures[] = {
      "\x1f\x8b", "\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18", "\xfd\x37zXZ", "BZh", "\x04\x22\x4d\x18"};
  return std::any_of(std::begin(signatures), std::end(signatures),
                     [start](std::string_view each) { return start.starts_with(each); });
}

decompressor::decompressor(std::string start, byte_reader read_more)
    : archive_(archive_read_new(), archive_read_free),
      read_more_(std::move(read_more)),
      packed_(std::move(start)) {
  if (!archive_) throw std::bad_alloc();
}

bool decompressor::open() {
  for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_zstd,
                             archive_read_support_filter_xz, archive_read_support_filter_bzip2,
                             archive_read_support_filter_lz4, archive_read_support_format_raw,
                             archive_read_support_format_empty}) {
    support(archive_.get());
  }
  const auto supply = [](archive* own, void* self, const void** bytes) -> la_ssize_t {
    auto& reader = *static_cast<decompressor*>(self);
    if (!std::exchange(reader.is_start_due_, false)) reader.packed_.clear();
    if (const int error = reader.packed_.empty() ? reader.read_more_(reader.packed_) : 0) {
      archive_set_error(own, error, "%s", std::strerror(error));
      return -1;
    }
    *bytes = reader.packed_.data();
    return static_cast<la_ssize_t>(reader.packed_.size());
  };
  if (archive_read_open(archive_.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK) return false;
  archive_entry* only = nullptr;
  const int result = archive_read_next_header(archive_.get(), &only);
  has_ended_ = result == ARCHIVE_EOF;
  return is_open_ = result >= ARCHIVE_OK;
}

std::string decompressor::read(std::size_t size, std::string& bytes) {
  la_ssize_t count = has_ended_ || is_open_ || open() ? 0 : -1;
  if (count == 0 && !has_ended_) {
    const std::size_t start = bytes.size();
    bytes.resize(start + size);
    count = archive_read_data(archive_.get(), &bytes[start], size);
    bytes.resize(start + static_cast<std::size_t>(std::max<la_ssize_t>(count, 0)));
  }
  has_ended_ = count <= 0;
  if (count >= 0) return {};
  const char* const cause = archive_error_string(archive_.get());
  return std::string("cannot decompress it: ") + (cause ? cause : "it is damaged");
}

}  // namespace sotto_tool
