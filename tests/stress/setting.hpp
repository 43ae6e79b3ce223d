// The variables by which ./dev stress asks for a longer or another run.
#pragma once

#include <cstdlib>
#include <string>

namespace stress {

inline unsigned long setting(const char* variable, unsigned long otherwise) {
  const char* const value = std::getenv(variable);
  return value ? std::stoul(value) : otherwise;
}

}  // namespace stress
