// Memory mappings, which hold the queues and the flight recorder's file, and the means to read one
// while another thread or process writes it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "file.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A shared mapping is read while it is written, as under a sequence lock. These fences order the
// plain accesses for that; ThreadSanitizer can follow neither, so the copy is hidden from it.
#ifdef __SANITIZE_THREAD__
inline void order_stores() noexcept { std::atomic_signal_fence(std::memory_order_seq_cst); }
inline void order_loads() noexcept { std::atomic_signal_fence(std::memory_order_seq_cst); }
#else
inline void order_stores() noexcept { std::atomic_thread_fence(std::memory_order_release); }
inline void order_loads() noexcept { std::atomic_thread_fence(std::memory_order_acquire); }
#endif

// Copies memory that may be changing. The caller checks afterwards whether it did change. `source`
// must consist of whole, aligned words of 8 bytes.
__attribute__((no_sanitize("thread"))) inline void copy_live(void* to,
                                                             std::string_view source) noexcept {
  const char* const from = source.data();
  for (std::size_t at = 0, size = source.size(); at < size; at += 8) {
    using any_word __attribute__((may_alias)) = std::uint64_t;
    const std::uint64_t word = *reinterpret_cast<const volatile any_word*>(from + at);
    __builtin_memcpy(static_cast<char*>(to) + at, &word, 8);
  }
}

// Owns one mapping, and has no lock. A function that fails to map returns an empty one, and sets
// errno.
class mapping {
 public:
  mapping() = default;
  mapping(mapping&& other) noexcept { *this = std::move(other); }
  mapping& operator=(mapping&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  inline ~mapping();

  // Maps zeroed memory, which takes up room only once it is touched.
  static inline mapping anonymous(std::size_t size) noexcept;

  // Reserves the file's blocks first, so that a store into the mapping cannot raise SIGBUS.
  static inline mapping for_writing(const file& target, std::size_t size) noexcept;
  static inline mapping for_reading(const file& source, std::size_t size) noexcept;

  explicit operator bool() const noexcept { return data_ != nullptr; }
  char* data() const noexcept { return data_; }
  std::size_t size() const noexcept { return size_; }

 private:
  mapping(void* address, std::size_t size) noexcept
      : data_(static_cast<char*>(address)), size_(address ? size : 0) {}

  char* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

#ifdef _WIN32
#include "windows/mapping.hpp"
#else
#include "posix/mapping.hpp"
#endif
