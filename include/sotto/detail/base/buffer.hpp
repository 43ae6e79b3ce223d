// Provides the growable run of bytes in which records and lines are built, and the functions that
// read and write unaligned values in it.
#pragma once

#include <cstddef>
#include <cstring>
#include <new>
#include <string_view>
#include <utility>

#include "compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

template <class T>
SOTTO_DETAIL_INLINE T load(const char* from) noexcept {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

// Writes the bytes of `value`, and returns their end.
template <class T>
SOTTO_DETAIL_INLINE char* store(char* to, const T& value) noexcept {
  std::memcpy(to, &value, sizeof value);
  return to + sizeof value;
}

// Copies `text` and returns its end. For the short texts that logs are made of, it makes no call to
// memcpy: two moves that may overlap cover any size from one width to two.
SOTTO_DETAIL_INLINE char* copy_bytes(char* to, std::string_view text) noexcept {
  const char* from = text.data();
  const std::size_t size = text.size();
  if (__builtin_constant_p(size)) {
    if (size != 0) std::memcpy(to, from, size);
    return to + size;
  }
  // This hides the pointers from g++, which would warn about the branches that a small array never
  // takes.
  asm("" : "+r"(from), "+r"(to));
  const auto copy_ends = [&](std::size_t width) __attribute__((always_inline)) {
    std::memcpy(to, from, width);
    std::memcpy(to + size - width, from + size - width, width);
  };
  if (size > 32) {
    SOTTO_DETAIL_LIKELY(size <= 64) ? copy_ends(32) : void(std::memcpy(to, from, size));
  } else if (size >= 16) {
    copy_ends(16);
  } else if (size >= 8) {
    copy_ends(8);
  } else if (size >= 4) {
    copy_ends(4);
  } else if (size != 0) {
    copy_ends(1);
    to[size / 2] = from[size / 2];
  }
  return to + size;
}

// Unlike std::string, it lets a caller reserve room, write there directly, and then commit what it
// wrote, with nothing zeroed or checked twice. Growing moves the bytes, and may throw bad_alloc. It
// has no lock.
class buffer {
 public:
  buffer() = default;
  explicit buffer(std::size_t capacity) { grow(capacity); }
  buffer(buffer&& other) noexcept { swap(other); }
  buffer& operator=(buffer&& other) noexcept {
    swap(other);
    return *this;
  }
  ~buffer() { ::operator delete(begin_); }

  char* data() const noexcept { return begin_; }
  std::size_t size() const noexcept { return static_cast<std::size_t>(end_ - begin_); }
  std::size_t room() const noexcept { return static_cast<std::size_t>(limit_ - end_); }
  bool empty() const noexcept { return begin_ == end_; }
  std::string_view view(std::size_t from = 0) const noexcept {
    return {begin_ + from, size() - from};
  }

  // Returns where up to `count` more bytes may be written. The caller gives commit() their end.
  SOTTO_DETAIL_INLINE char* reserve(std::size_t count) {
    if (SOTTO_DETAIL_UNLIKELY(count > room())) grow(count);
    return end_;
  }
  char* end() const noexcept { return end_; }
  void commit(char* end) noexcept { end_ = end; }

  // Adds `count` bytes for the caller to fill, and returns where they begin.
  char* extend(std::size_t count) {
    char* const added = reserve(count);
    end_ = added + count;
    return added;
  }

  SOTTO_DETAIL_INLINE void append(std::string_view text) {
    end_ = copy_bytes(reserve(text.size()), text);
  }
  // This is faster than append(), but `padding` bytes after the text must be readable.
  static constexpr std::size_t padding = 32;
  SOTTO_DETAIL_INLINE void append_padded(std::string_view text) {
    end_ = copy_padded(reserve(text.size() + padding), text);
  }
  // Copies `text` in whole pieces, so it reads and writes up to `padding` bytes past the end.
  SOTTO_DETAIL_INLINE static char* copy_padded(char* to, std::string_view text) noexcept {
    std::size_t at = 0;
    do {
      std::memcpy(to + at, text.data() + at, padding);
    } while (SOTTO_DETAIL_UNLIKELY((at += padding) < text.size()));
    return to + text.size();
  }
  SOTTO_DETAIL_INLINE void append(char c) { end_ = store(reserve(1), c); }

  void truncate(std::size_t size) noexcept { end_ = begin_ + size; }

  void erase(std::size_t from, std::size_t count) noexcept {
    if (count != 0) std::memmove(begin_ + from, begin_ + from + count, size() - from - count);
    end_ -= count;
  }

  void swap(buffer& other) noexcept {
    std::swap(begin_, other.begin_);
    std::swap(end_, other.end_);
    std::swap(limit_, other.limit_);
  }

  void clear() noexcept {
    end_ = begin_;
    release_excess();
  }

  // Empties a buffer that a rare huge record has grown, and gives back its memory.
  void release_excess() noexcept {
    constexpr std::ptrdiff_t worth_keeping = std::ptrdiff_t{1} << 20;
    if (SOTTO_DETAIL_UNLIKELY(limit_ - begin_ > worth_keeping)) {
      ::operator delete(begin_);
      begin_ = end_ = limit_ = nullptr;
    }
  }

 private:
  SOTTO_DETAIL_COLD void grow(std::size_t count) {
    const std::size_t used = size();
    const std::size_t capacity = used + (count > used ? count : used) + 256;
    auto* larger = static_cast<char*>(::operator new(capacity));
    if (used != 0) std::memcpy(larger, begin_, used);
    ::operator delete(begin_);
    begin_ = larger;
    end_ = larger + used;
    limit_ = larger + capacity;
  }

  char* begin_ = nullptr;
  char* end_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
