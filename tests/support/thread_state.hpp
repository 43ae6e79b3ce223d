// Tells a thread that sleeps from one that spins, by asking Linux and not by timing it.
#pragma once

#include <sys/types.h>

#include <string>

#include "support/files.hpp"

namespace support {

// `thread` is what gettid() gave it. One that only waits for a core is not asleep.
inline bool is_asleep(pid_t thread) {
  return contains(read_file("/proc/self/task/" + std::to_string(thread) + "/stat"), ") S ");
}

}  // namespace support
