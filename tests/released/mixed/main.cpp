// Drives the side in this program and the one in a library, in turns.
//
//   program LIBRARY sync|async|vanish
#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

#include "side.hpp"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  void* const module = dlopen(argv[1], RTLD_NOW);
  const auto* library = static_cast<const side*>(module ? dlsym(module, "this_side") : nullptr);
  if (library == nullptr) {
    std::puts(dlerror());
    return 1;
  }
  const bool async = std::strcmp(argv[2], "async") == 0;
  this_side.start("program", "info", async);
  library->start("library", "debug", async);
  this_side.speak();
  library->speak();
  if (std::strcmp(argv[2], "vanish") == 0) {
    library->whisper();
    _exit(0);
  }
  this_side.finish();
  library->finish();
}
