// What the dialect, and programs' own sinks, ask of the system.
#pragma once

#include <cstddef>
#include <cstdio>
#include <ctime>
#include <string>

#include "../common.h"

namespace spdlog::details::os {

inline constexpr const char* default_eol = SPDLOG_EOL;
inline constexpr char folder_seps[] = "/";

inline log_clock::time_point now() noexcept { return log_clock::now(); }

std::tm localtime(const std::time_t& time) noexcept;
std::tm gmtime(const std::time_t& time) noexcept;
inline std::tm localtime() noexcept { return localtime(std::time(nullptr)); }
inline std::tm gmtime() noexcept { return gmtime(std::time(nullptr)); }
int utc_minutes_offset(const std::tm& time = localtime());

std::size_t thread_id() noexcept;
int pid() noexcept;
void sleep_for_millis(unsigned milliseconds) noexcept;

// Empty if it is not set.
std::string getenv(const char* name);
bool in_terminal(std::FILE* file) noexcept;
bool is_color_terminal() noexcept;

inline std::string filename_to_str(const filename_t& name) { return name; }
filename_t dir_name(const filename_t& path);
bool path_exists(const filename_t& path) noexcept;
// With its parents. Returns whether it is there.
bool create_dir(const filename_t& path);
std::size_t filesize(std::FILE* file);
// Has the system store what it has been given of the file. Returns whether it did.
bool fsync(std::FILE* file);

// These three are not in spdlog. Either function for forks may be null. try_flush returns false if
// another thread has the file's lock.
void call_around_forks(void (*before)(), void (*in_child)()) noexcept;
bool try_flush(std::FILE* file) noexcept;
void flush_without_lock(std::FILE* file) noexcept;

// Returns whether it wrote them all.
inline bool fwrite_bytes(const void* bytes, std::size_t size, std::FILE* file) {
  return std::fwrite(bytes, 1, size, file) == size;
}

// True if it fails.
inline bool fopen_s(std::FILE** file, const filename_t& path, const filename_t& mode) {
  return (*file = std::fopen(path.c_str(), mode.c_str())) == nullptr;
}

// These return 0 on success.
inline int remove(const filename_t& path) noexcept { return std::remove(path.c_str()); }
inline int remove_if_exists(const filename_t& path) noexcept {
  return path_exists(path) ? remove(path) : 0;
}
inline int rename(const filename_t& from, const filename_t& to) noexcept {
  return std::rename(from.c_str(), to.c_str());
}

}  // namespace spdlog::details::os

#if !SOTTO_IS_PACKAGED
#include "../dialect/os_body.hpp"
#endif
