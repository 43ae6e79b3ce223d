// The POSIX side of ../mapping.hpp, which states the contracts.
#pragma once

#include <sys/mman.h>

#include "../mapping.hpp"
#include "../quiet_write.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline void* map_or_null(std::size_t size, int protection, int flags, int descriptor) noexcept {
  void* address = ::mmap(nullptr, size, protection, flags, descriptor, 0);
  return address == MAP_FAILED ? nullptr : address;
}

// Makes the file `size` bytes long, with every block allocated. Returns 0 or an errno value.
inline int reserve_blocks(const file& target, std::size_t size) noexcept {
#ifdef __linux__
  // On tmpfs a signal undoes the whole call, so under a timer only small steps ever finish.
  int error = 0;
  for (std::size_t done = 0, step = std::size_t{4} << 20; error == 0 && done < size;) {
    if (step > size - done) step = size - done;
    error =
        ::posix_fallocate(target.descriptor(), static_cast<off_t>(done), static_cast<off_t>(step));
    if (error == 0) done += step;
    if (error != EINTR) continue;
    error = 0;
    if (step > 4096) step /= 2;
  }
#else
  // macOS has no posix_fallocate, and the BSDs refuse it on their usual file systems.
  const char zeros[4096] = {};
  const off_t end = ::lseek(target.descriptor(), 0, SEEK_END);
  int error = error_unless(end >= 0);
  for (auto done = static_cast<std::size_t>(end); error == 0 && done < size; done += sizeof zeros) {
    const std::string_view part = std::string_view(zeros, sizeof zeros).substr(0, size - done);
    error = write_all(target.descriptor(), part).error;
  }
#endif
  return error;
}

inline mapping::~mapping() {
  if (data_) ::munmap(data_, size_);
}

inline mapping mapping::anonymous(std::size_t size) noexcept {
  return {map_or_null(size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1), size};
}

inline mapping mapping::for_writing(const file& target, std::size_t size) noexcept {
  errno = without_write_signals([&] {
            return write_result{0, reserve_blocks(target, size)};
          }).error;
  if (errno != 0) return {};
  return {map_or_null(size, PROT_READ | PROT_WRITE, MAP_SHARED, target.descriptor()), size};
}

inline mapping mapping::for_reading(const file& source, std::size_t size) noexcept {
  return {map_or_null(size, PROT_READ, MAP_SHARED, source.descriptor()), size};
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
