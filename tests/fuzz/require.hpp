#pragma once

#include <cstdio>
#include <cstdlib>

// Stops the fuzzer, which then saves the input.
inline void require(bool condition, const char* what) {
  if (condition) return;
  std::fprintf(stderr, "not true: %s\n", what);
  std::abort();
}
