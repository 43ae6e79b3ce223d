// Descriptions of the built-in outputs, for <sotto/configure.hpp> and <sotto/sink.hpp>, which
// include this. New fields are only appended.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "options.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI {

struct console_sink {
  console_target target = console_target::standard_error;
};

// Missing folders are created, and the file is appended to. A name that holds %Y is dated: there
// %Y, %m, %d and %H stand for the local time, and take the place of `period`.
struct file_sink {
  std::string path{};                     // %p stands for the process id
  std::uint64_t size = 50 * 1024 * 1024;  // in bytes; 0 never rotates by size
  int count = 0;                          // rotated files kept, PATH.1 the newest; 0 for no limit
  rotation_period period = rotation_period::none;

  // Rotated files that were last written longer ago are deleted; 0 for no limit.
  std::chrono::seconds age{0};

  // Of each file that is created, such as 0600, whatever the umask. Unset, those of the file that
  // it replaces, or else 0666 less the umask.
  std::optional<int> permissions{};

  // Needs a dated path. Gets the path of each finished file, half a second later, on a thread of
  // sotto's own and in one process only. It may be slow, log or throw. Exit, and the removal of the
  // sink, wait for it as they do for a sink of your own.
  std::function<void(const std::string& path)> on_rotate{};
};

struct syslog_sink {
  std::string name{};     // the program's, if empty
  int facility = 1 << 3;  // as <syslog.h> has it: LOG_USER, LOG_DAEMON, LOG_LOCAL0...
  std::string socket{};   // the system's, if empty
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI
