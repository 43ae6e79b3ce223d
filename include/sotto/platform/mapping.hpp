// Mapped memory.
#pragma once

#include <sys/mman.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "file.hpp"
#include "quiet_write.hpp"

namespace sotto::inline v1::detail {

// A shared mapping is read while it is written, as under a sequence lock. These fences order the
// plain accesses for that; ThreadSanitizer can follow neither, so the copy is hidden from it.
#ifdef __SANITIZE_THREAD__
inline void order_stores() noexcept { std::atomic_signal_fence(std::memory_order_seq_cst); }
inline void order_loads() noexcept { std::atomic_signal_fence(std::memory_order_seq_cst); }
#else
inline void order_stores() noexcept { std::atomic_thread_fence(std::memory_order_release); }
inline void order_loads() noexcept { std::atomic_thread_fence(std::memory_order_acquire); }
#endif

// `size` is a multiple of 8, and `from` is aligned to it.
__attribute__((no_sanitize("thread"))) inline void copy_live(char* to, const char* from,
                                                             std::size_t size) noexcept {
  for (std::size_t at = 0; at < size; at += 8) {
    const std::uint64_t word = *reinterpret_cast<const volatile std::uint64_t*>(from + at);
    __builtin_memcpy(to + at, &word, 8);
  }
}

// Empty, with errno set, when mapping failed.
class mapping {
 public:
  mapping() = default;
  mapping(mapping&& other) noexcept { *this = std::move(other); }
  mapping& operator=(mapping&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~mapping() {
    if (data_) ::munmap(data_, size_);
  }

  // Zeroed memory that takes up room only once it is touched.
  static mapping anonymous(std::size_t size) noexcept {
    return {size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1};
  }

  // Reserves the file's blocks first, so that a store into the mapping cannot raise SIGBUS.
  static mapping for_writing(const file& target, std::size_t size) noexcept {
    errno = without_write_signals([&] { return write_result{0, reserve(target, size)}; }).error;
    if (errno != 0) return {};
    return {size, PROT_READ | PROT_WRITE, MAP_SHARED, target.descriptor()};
  }

  static mapping for_reading(const file& source, std::size_t size) noexcept {
    return {size, PROT_READ, MAP_SHARED, source.descriptor()};
  }

  explicit operator bool() const noexcept { return data_ != nullptr; }
  char* data() const noexcept { return data_; }
  std::size_t size() const noexcept { return size_; }

 private:
  mapping(std::size_t size, int protection, int flags, int descriptor) noexcept {
    void* address = ::mmap(nullptr, size, protection, flags, descriptor, 0);
    if (address == MAP_FAILED) return;  // NOLINT(performance-no-int-to-ptr)
    data_ = static_cast<char*>(address);
    size_ = size;
  }

  static int reserve(const file& target, std::size_t size) noexcept {
#ifdef __APPLE__
    const char zeros[4096] = {};
    int error = 0;
    for (std::size_t done = 0; done < size && error == 0; done += sizeof zeros) {
      error = write_all(target.descriptor(), {zeros, sizeof zeros}).error;
    }
    return error;
#else
    int error = EINTR;
    while (error == EINTR)
      error = ::posix_fallocate(target.descriptor(), 0, static_cast<off_t>(size));
    return error;
#endif
  }

  char* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace sotto::inline v1::detail
