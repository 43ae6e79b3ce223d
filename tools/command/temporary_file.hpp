// Gives the command a place on the disk for what it must not hold in memory.
#pragma once

#include <unistd.h>

#include <cstdlib>
#include <sotto/detail/platform/file.hpp>
#include <string>

namespace sotto_tool {

// Makes a private file with no name, in $TMPDIR or else in /tmp, to be written and read.
inline sotto::detail::file temporary_file() {
  const char* const folder = std::getenv("TMPDIR");
  std::string path = std::string(folder && *folder != '\0' ? folder : "/tmp") + "/sotto-XXXXXX";
  sotto::detail::file made(::mkstemp(path.data()));
  if (made) ::unlink(path.c_str());
  return made;
}

}  // namespace sotto_tool
