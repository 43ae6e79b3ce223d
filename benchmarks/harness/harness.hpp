// What a logger's program hands to the harness. The timing code is compiled once and linked into
// every program, so it is the same machine code for all.
#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "harness/payload.hpp"

namespace bench {

// Runs one statement `count` times, with the ids from `first` on.
using statement_loop = void (*)(const payload& data, int first, int count);

// The size of sotto's batches, for each logger whose buffer can be set.
inline constexpr std::size_t write_buffer_bytes = std::size_t{256} * 1024;

inline constexpr int statements_per_off_iteration = 8;
inline constexpr std::chrono::milliseconds off_measuring_time{25};

struct setup {
  std::string folder;  // holds the log and nothing else
  std::string mode;    // async, buffered, flushed or backtrace
  int threads;
};

struct logger {
  void (*start)(const setup&);
  // Returns when every line has been handed to the operating system. Called once, last.
  void (*finish)();
  std::map<std::string, statement_loop> statements;
  // Copies of one loop of disabled statements, each at another offset in a cache line.
  std::vector<statement_loop> off_loops;
};

// Defined by statements.hpp, in the program or in a shared library.
logger logger_under_test();

using timer = std::chrono::steady_clock;

inline double nanoseconds_since(timer::time_point start) {
  return std::chrono::duration<double, std::nano>(timer::now() - start).count();
}

// Keeps the compiler from merging or hoisting the gates of neighbouring statements.
inline void barrier() { asm volatile("" ::: "memory"); }

}  // namespace bench
