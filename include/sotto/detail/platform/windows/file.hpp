// The Windows side of ../file.hpp, which states the contracts. Here a descriptor is the value of a
// handle, which is a multiple of 4 that fits an int, or else 1 or 2 for the C library's standard
// streams.
#pragma once

#include <io.h>

#include <algorithm>

#include "../file.hpp"
#include "api.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {
namespace win32 {

inline constexpr dword generic_read = 0x80000000;
inline constexpr dword generic_write = 0x40000000;
inline constexpr dword append_data = 0x4;

inline constexpr dword create_new = 1;
inline constexpr dword open_existing = 3;
inline constexpr dword open_always = 4;

inline constexpr dword folders_too = 0x02000000;
inline constexpr dword the_link_itself = 0x00200000;

// Others may read, write, rename and delete the file meanwhile, as rotation needs.
inline int open(const std::string& path, dword access, dword disposition, dword flags) noexcept {
  constexpr dword share_all = 0x7;
  const handle opened =
      create_file(widen(path).c_str(), access, share_all, nullptr, disposition, flags, 0);
  errno = error_unless(opened != invalid_handle);
  return static_cast<int>(opened);
}

// A Windows lock stops others from reading and writing the bytes that it covers. So sotto locks a
// byte that no file reaches.
inline overlapped lock_position() noexcept { return {{}, std::uint64_t{1} << 62, 0}; }

// Tries to take the lock, and returns whether another's lock is in the way.
inline bool lock_is_refused(handle target, bool exclusively) noexcept {
  constexpr dword without_waiting = 0x1;
  constexpr dword exclusive = 0x2;
  constexpr dword lock_violation = 33;
  overlapped position = lock_position();
  const dword flags = without_waiting | (exclusively ? exclusive : 0);
  return lock_file(target, flags, 0, 1, 0, &position) == 0 && get_last_error() == lock_violation;
}

inline handle handle_of(int descriptor) noexcept {
  const bool is_standard = descriptor == standard_output || descriptor == standard_error;
  return is_standard ? ::_get_osfhandle(descriptor) : descriptor;
}

}  // namespace win32

inline std::optional<file_status> status_of(const std::string& path) noexcept {
  return file(win32::open(path, 0, win32::open_existing, win32::folders_too)).status();
}

inline std::optional<file_status> link_status_of(const std::string& path) noexcept {
  constexpr win32::dword flags = win32::folders_too | win32::the_link_itself;
  return file(win32::open(path, 0, win32::open_existing, flags)).status();
}

inline int rename_file(const std::string& from, const std::string& to) noexcept {
  constexpr win32::dword replace_existing = 0x1;
  const std::wstring source = win32::widen(from);
  const std::wstring target = win32::widen(to);
  return win32::error_unless(win32::move_file(source.c_str(), target.c_str(), replace_existing));
}

inline int remove_file(const std::string& path) noexcept {
  return win32::error_unless(win32::delete_file(win32::widen(path).c_str()));
}

// The folder inherits its parent's access list, so it is only as private as that.
inline int make_private_folder(const std::string& path) noexcept {
  const int error = win32::error_unless(win32::create_directory(win32::widen(path).c_str(), {}));
  return error == EEXIST ? 0 : error;
}

// sotto does not switch escape sequences on, since the console's mode belongs to the host.
inline bool is_terminal(int descriptor) noexcept {
  constexpr win32::dword virtual_terminal = 0x4;
  win32::dword mode = 0;
  return win32::get_console_mode(win32::handle_of(descriptor), &mode) != 0 &&
         (mode & virtual_terminal) != 0;
}

inline bool file_size_is_limited() noexcept { return false; }

// Windows cannot tell whether a pipe has room without writing to it, so a write may block here.
inline bool wait_until_writable(int, int) noexcept { return true; }

inline write_result write_all(int descriptor, std::string_view bytes) noexcept {
  constexpr std::size_t largest_write = std::size_t{1} << 30;
  const win32::handle target = win32::handle_of(descriptor);
  if (target < 0) return {0, EBADF};
  std::size_t written = 0;
  while (written < bytes.size()) {
    const std::string_view part = bytes.substr(written, largest_write);
    win32::dword count = 0;
    const int error = win32::error_unless(
        win32::write_file(target, part.data(), static_cast<win32::dword>(part.size()), &count, {}));
    written += count;
    if (error != 0 || count == 0) return {written, error != 0 ? error : EIO};
  }
  return {written, 0};
}

inline write_result write_available(int descriptor, std::string_view lines) noexcept {
  return write_all(descriptor, lines);
}

// The file takes its folder's permissions. A lock needs the right to read.
inline file file::for_appending(const std::string& path, int, if_present existing) noexcept {
  const auto disposition = existing == if_present::open ? win32::open_always : win32::create_new;
  return file(win32::open(path, win32::generic_read | win32::append_data, disposition, 0));
}

// No path names a descriptor here.
inline file file::for_own_stream(const std::string&) noexcept { return {}; }

// A file grows by a whole write at a time here.
inline void file::await_writes() const noexcept {}

inline char file::byte_at(std::uint64_t offset) const noexcept {
  char byte = 0;
  win32::dword count = 0;
  win32::overlapped position{{}, offset, 0};
  win32::read_file(descriptor_, &byte, 1, &count, &position);
  return byte;
}

inline int file::open(const std::string& path, mode how) noexcept {
  using namespace win32;
  if (how == mode::read) return win32::open(path, generic_read, open_existing, 0);
  return win32::open(path, generic_read | generic_write, create_new, the_link_itself);
}

inline file::file(int descriptor) noexcept
    : descriptor_(descriptor), error_(descriptor < 0 ? errno : 0) {}

inline file::~file() {
  if (descriptor_ >= 0) win32::close_handle(descriptor_);
}

inline std::optional<file_status> status_of(int descriptor) noexcept {
  constexpr win32::dword disk = 1;
  constexpr win32::dword directory = 0x10;
  constexpr win32::dword reparse_point = 0x400;
  const win32::dword type = descriptor < 0 ? 0 : win32::get_file_type(descriptor);
  if (type == 0) return std::nullopt;
  if (type != disk) return file_status{};
  win32::file_information raw{};
  if (win32::get_file_information(descriptor, &raw) == 0) return std::nullopt;
  return file_status{.identity = {raw.volume, std::uint64_t{raw.index_high} << 32 | raw.index_low},
                     .size = std::uint64_t{raw.size_high} << 32 | raw.size_low,
                     .modified = raw.written.unix_ns() / 1'000'000'000,
                     .deleted = raw.links == 0,
                     .regular = (raw.attributes & (directory | reparse_point)) == 0,
                     .folder = (raw.attributes & directory) != 0,
                     .owned = true};
}

inline bool file::try_lock() const noexcept { return !win32::lock_is_refused(descriptor_, true); }

inline void file::unlock() const noexcept {
  win32::overlapped position = win32::lock_position();
  win32::unlock_file(descriptor_, 0, 1, 0, &position);
}

inline bool file::is_locked() const noexcept {
  if (win32::lock_is_refused(descriptor_, false)) return true;
  unlock();
  return false;
}

inline int file::read(std::size_t limit, std::string& content) const {
  char chunk[4096];
  while (limit > 0) {
    const auto wanted = static_cast<win32::dword>((std::min)(limit, sizeof chunk));
    win32::dword count = 0;
    const int error = win32::error_unless(win32::read_file(descriptor_, chunk, wanted, &count, {}));
    if (error != 0 || count == 0) return error;
    content.append(chunk, count);
    limit -= count;
  }
  return 0;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
