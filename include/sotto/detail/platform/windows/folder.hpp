// The Windows side of ../folder.hpp, which states the contracts.
#pragma once

#include "../file.hpp"
#include "../folder.hpp"
#include "api.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {
namespace win32 {

struct found_file {
  dword attributes;
  file_time created, accessed, written;
  dword size_high, size_low, reserved[2];
  wchar_t name[260], short_name[14];
};

dword get_full_path(const wchar_t* path, dword size, wchar_t* full, wchar_t** name) noexcept
    asm("GetFullPathNameW");
void* find_first_file(const wchar_t* pattern, found_file*) noexcept asm("FindFirstFileW");
int find_next_file(void* search, found_file*) noexcept asm("FindNextFileW");
int find_close(void* search) noexcept asm("FindClose");

}  // namespace win32

inline std::string absolute_path(const std::string& path) {
  constexpr win32::dword longest_path = 32768;
  std::wstring full(longest_path, L'\0');
  const win32::dword size =
      win32::get_full_path(win32::widen(path).c_str(), longest_path, full.data(), nullptr);
  return size == 0 || size >= longest_path ? path : win32::narrow({full.data(), size});
}

inline void make_parent_folders(const std::string& path) {
  for (std::size_t end = 0; (end = path.find_first_of("/\\", end + 1)) != std::string::npos;) {
    make_private_folder(path.substr(0, end));
  }
}

inline std::int64_t modification_time(const std::string& path) noexcept {
  const file opened(win32::open(path, 0, win32::open_existing, win32::folders_too));
  win32::file_information raw{};
  return opened && win32::get_file_information(opened.descriptor(), &raw) ? raw.written.unix_ns()
                                                                          : 0;
}

// FindFirstFile returns a name at once. name_ keeps it for the first read_name(), marked by a
// leading slash.
inline folder_listing::folder_listing(const std::string& folder) {
  win32::found_file first{};
  void* const search = win32::find_first_file(win32::widen(folder + "/*").c_str(), &first);
  error_ = win32::error_unless(reinterpret_cast<win32::handle>(search) != win32::invalid_handle);
  if (error_ != 0) return;
  stream_ = search;
  name_.append("/").append(win32::narrow(first.name));
}

inline folder_listing::~folder_listing() {
  if (stream_) win32::find_close(stream_);
}

inline bool folder_listing::read_name() {
  if (name_.starts_with('/')) {
    name_.erase(0, 1);
    return true;
  }
  win32::found_file found{};
  if (!stream_ || !win32::find_next_file(stream_, &found)) return false;
  name_ = win32::narrow(found.name);
  return true;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
