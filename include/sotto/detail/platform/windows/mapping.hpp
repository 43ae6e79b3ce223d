// The Windows side of ../mapping.hpp, which states the contracts. Files are not mapped here, so the
// flight recorder refuses to start. It relies on renaming and removing a mapped file, which Windows
// does not allow.
#pragma once

#include "../mapping.hpp"
#include "api.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline mapping::~mapping() {
  constexpr win32::dword release = 0x8000;
  if (data_) win32::virtual_free(data_, 0, release);
}

inline mapping mapping::anonymous(std::size_t size) noexcept {
  constexpr win32::dword reserve_and_commit = 0x3000;
  constexpr win32::dword read_and_write = 0x4;
  void* address = win32::virtual_alloc(nullptr, size, reserve_and_commit, read_and_write);
  if (!address) errno = ENOMEM;
  return {address, size};
}

inline mapping mapping::for_writing(const file&, std::size_t) noexcept {
  errno = ENOSYS;
  return {};
}

inline mapping mapping::for_reading(const file&, std::size_t) noexcept {
  errno = ENOSYS;
  return {};
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
