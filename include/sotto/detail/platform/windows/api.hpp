// Declares the part of kernel32 that sotto uses.
//
// <windows.h> would give every includer hundreds of macros, ERROR, min and max among them. These
// declarations have names of their own and are bound by symbol, so they clash with nothing whether
// or not the program includes it.
#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>

#include "../../base/compiler.hpp"

#ifndef _WIN64
#error "On Windows, sotto needs a 64-bit target"
#endif

namespace sotto::inline SOTTO_DETAIL_ABI::detail::win32 {

using dword = std::uint32_t;
using handle = std::intptr_t;
inline constexpr handle invalid_handle = -1;

// A time in units of 100 ns since 1601.
struct file_time {
  dword low;
  dword high;

  std::int64_t unix_ns() const noexcept {
    constexpr std::int64_t unix_epoch = 116'444'736'000'000'000;
    return ((std::int64_t{high} << 32 | low) - unix_epoch) * 100;
  }
};

struct file_information {
  dword attributes;
  file_time created, accessed, written;
  dword volume, size_high, size_low, links, index_high, index_low;
};

struct overlapped {
  std::uintptr_t reserved[2];
  std::uint64_t offset;
  handle event;
};

// Those that return an int give 0 on failure, and get_last_error() tells why.
dword get_last_error() noexcept asm("GetLastError");
void set_last_error(dword) noexcept asm("SetLastError");
int close_handle(handle) noexcept asm("CloseHandle");

handle create_file(const wchar_t* path, dword access, dword sharing, void* security,
                   dword disposition, dword flags, handle model) noexcept asm("CreateFileW");
int read_file(handle, void* bytes, dword size, dword* done, overlapped*) noexcept asm("ReadFile");
int write_file(handle, const void* bytes, dword size, dword* done, overlapped*) noexcept
    asm("WriteFile");
int get_file_information(handle, file_information*) noexcept asm("GetFileInformationByHandle");
dword get_file_type(handle) noexcept asm("GetFileType");
int lock_file(handle, dword flags, dword reserved, dword size_low, dword size_high,
              overlapped*) noexcept asm("LockFileEx");
int unlock_file(handle, dword reserved, dword size_low, dword size_high, overlapped*) noexcept
    asm("UnlockFileEx");
int move_file(const wchar_t* from, const wchar_t* to, dword flags) noexcept asm("MoveFileExW");
int delete_file(const wchar_t* path) noexcept asm("DeleteFileW");
int create_directory(const wchar_t* path, void* security) noexcept asm("CreateDirectoryW");
int get_console_mode(handle, dword* mode) noexcept asm("GetConsoleMode");

void* virtual_alloc(void* address, std::size_t size, dword type, dword protection) noexcept
    asm("VirtualAlloc");
int virtual_free(void* address, std::size_t size, dword type) noexcept asm("VirtualFree");

void get_system_time(file_time*) noexcept asm("GetSystemTimeAsFileTime");
void get_precise_system_time(file_time*) noexcept asm("GetSystemTimePreciseAsFileTime");
std::uint64_t get_tick_count() noexcept asm("GetTickCount64");
void sleep(dword milliseconds) noexcept asm("Sleep");
int create_timer(handle* timer, handle queue, void (*callback)(void*, unsigned char),
                 void* argument, dword due_ms, dword period_ms, dword flags) noexcept
    asm("CreateTimerQueueTimer");
int delete_timer(handle queue, handle timer, handle event) noexcept asm("DeleteTimerQueueTimer");

handle get_current_process() noexcept asm("GetCurrentProcess");
int terminate_process(handle, unsigned status) noexcept asm("TerminateProcess");
dword get_current_process_id() noexcept asm("GetCurrentProcessId");
dword get_current_thread_id() noexcept asm("GetCurrentThreadId");
dword allocate_fiber_slot(void (*on_end)(void*)) noexcept asm("FlsAlloc");
void* get_fiber_slot(dword slot) noexcept asm("FlsGetValue");
int set_fiber_slot(dword slot, void* value) noexcept asm("FlsSetValue");

inline constexpr dword pinned = 0x1;
inline constexpr dword uncounted = 0x2;
inline constexpr dword by_address = 0x4;
int get_module_handle(dword flags, const void* name_or_address, handle* found) noexcept
    asm("GetModuleHandleExW");
dword get_module_file_name(handle, wchar_t* path, dword size) noexcept asm("GetModuleFileNameW");

int to_wide(unsigned code_page, dword flags, const char* from, int from_size, wchar_t* to,
            int to_size) noexcept asm("MultiByteToWideChar");
int from_wide(unsigned code_page, dword flags, const wchar_t* from, int from_size, char* to,
              int to_size, const char* substitute, int* substituted) noexcept
    asm("WideCharToMultiByte");

// Returns 0, or the errno value that is nearest to the thread's last error.
inline int error_unless(bool succeeded) noexcept {
  if (succeeded) return 0;
  const std::error_condition condition =
      std::system_category().default_error_condition(static_cast<int>(get_last_error()));
  return condition.category() == std::generic_category() ? condition.value() : EIO;
}

// Names are UTF-8 everywhere else in sotto.
inline constexpr unsigned utf8 = 65001;

inline std::wstring widen(std::string_view text) {
  const auto size = static_cast<int>(text.size());
  std::wstring wide(text.size(), L'\0');
  wide.resize(static_cast<std::size_t>(to_wide(utf8, 0, text.data(), size, wide.data(), size)));
  return wide;
}

inline std::string narrow(std::wstring_view wide) {
  const auto size = static_cast<int>(wide.size());
  std::string text(3 * wide.size(), '\0');
  text.resize(static_cast<std::size_t>(
      from_wide(utf8, 0, wide.data(), size, text.data(), 3 * size, nullptr, nullptr)));
  return text;
}

// Returns whether this copy of the code is in the executable, and not in a DLL.
inline bool is_in_executable() noexcept {
  static const char here = 0;
  handle holder = 0;
  handle executable = 0;
  get_module_handle(by_address | uncounted, &here, &holder);
  get_module_handle(uncounted, nullptr, &executable);
  return holder == executable;
}

// Returns the path of a DLL, or that of the executable if `library` is 0.
inline std::string module_path(handle library) {
  constexpr dword longest_path = 32768;
  std::wstring path(longest_path, L'\0');
  path.resize(get_module_file_name(library, path.data(), longest_path));
  return narrow(path);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail::win32
