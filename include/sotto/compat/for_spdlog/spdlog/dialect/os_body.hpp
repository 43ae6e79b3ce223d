// Defines the functions of details/os.h. It is the only file of the dialect that knows which system
// it is on.
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string_view>
#include <thread>

#include "../details/os.h"

#ifdef _WIN32
#include <io.h>
#else
#include <pthread.h>
#endif
#ifdef __linux__
#include <sys/syscall.h>
#endif

namespace spdlog::details::os {

SOTTO_SPDLOG_BODY std::tm localtime(const std::time_t& time) noexcept {
  std::tm parts{};
#ifdef _WIN32
  ::localtime_s(&parts, &time);
#else
  ::localtime_r(&time, &parts);
#endif
  return parts;
}

SOTTO_SPDLOG_BODY std::tm gmtime(const std::time_t& time) noexcept {
  std::tm parts{};
#ifdef _WIN32
  ::gmtime_s(&parts, &time);
#else
  ::gmtime_r(&time, &parts);
#endif
  return parts;
}

SOTTO_SPDLOG_BODY int utc_minutes_offset(const std::tm& time) {
  char text[8]{};
  std::strftime(text, sizeof text, "%z", &time);
  const int digits = std::atoi(text);  // +hhmm
  return digits / 100 * 60 + digits % 100;
}

SOTTO_SPDLOG_BODY std::size_t thread_id() noexcept {
#ifdef __linux__
  static constinit thread_local std::size_t known = 0;
  if (known == 0) known = static_cast<std::size_t>(::syscall(SYS_gettid));
  return known;
#else
  return std::hash<std::thread::id>()(std::this_thread::get_id());
#endif
}

SOTTO_SPDLOG_BODY int pid() noexcept { return ::getpid(); }

SOTTO_SPDLOG_BODY void call_around_forks([[maybe_unused]] void (*before)(),
                                         [[maybe_unused]] void (*in_child)()) noexcept {
#ifndef _WIN32
  ::pthread_atfork(before, nullptr, in_child);
#endif
}

SOTTO_SPDLOG_BODY bool try_flush(std::FILE* file) noexcept {
#ifdef _WIN32
  std::fflush(file);
#else
  if (::ftrylockfile(file) != 0) return false;
  std::fflush(file);
  ::funlockfile(file);
#endif
  return true;
}

SOTTO_SPDLOG_BODY void flush_without_lock([[maybe_unused]] std::FILE* file) noexcept {
#ifdef __linux__
  ::fflush_unlocked(file);
#endif
}

SOTTO_SPDLOG_BODY void sleep_for_millis(unsigned milliseconds) noexcept {
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

SOTTO_SPDLOG_BODY std::string getenv(const char* name) {
  const char* const value = std::getenv(name);
  return value ? value : "";
}

SOTTO_SPDLOG_BODY bool in_terminal(std::FILE* file) noexcept {
  const int error = errno;
  const bool is_terminal = ::isatty(fileno(file)) != 0;
  errno = error;
  return is_terminal;
}

SOTTO_SPDLOG_BODY bool is_color_terminal() noexcept {
  const char* const name = std::getenv("TERM");
  for (const char* family :
       {"xterm", "screen", "tmux", "linux", "color", "ansi", "vt10", "rxvt", "konsole", "gnome",
        "alacritty", "putty", "kterm", "console", "cygwin", "msys"}) {
    if (name && std::string_view(name).find(family) != std::string_view::npos) return true;
  }
  return std::getenv("COLORTERM") != nullptr;
}

SOTTO_SPDLOG_BODY filename_t dir_name(const filename_t& path) {
  const std::size_t slash = path.find_last_of(folder_seps);
  return path.substr(0, slash == filename_t::npos ? 0 : slash);
}

SOTTO_SPDLOG_BODY bool path_exists(const filename_t& path) noexcept {
  return ::access(path.c_str(), F_OK) == 0;
}

SOTTO_SPDLOG_BODY bool create_dir(const filename_t& path) {
  if (path.empty() || path_exists(path)) return !path.empty();
  create_dir(dir_name(path));
#ifdef _WIN32
  ::mkdir(path.c_str());
#else
  ::mkdir(path.c_str(), 0755);
#endif
  return path_exists(path);
}

SOTTO_SPDLOG_BODY std::size_t filesize(std::FILE* file) {
  struct stat status {};
  if (!file || ::fstat(fileno(file), &status) != 0)
    throw_spdlog_ex("Failed getting file size from fd", file ? errno : EBADF);
  return static_cast<std::size_t>(status.st_size);
}

SOTTO_SPDLOG_BODY bool fsync(std::FILE* file) {
#ifdef _WIN32
  return ::_commit(fileno(file)) == 0;
#else
  return ::fsync(fileno(file)) == 0;
#endif
}

}  // namespace spdlog::details::os
