// Loads and unloads the test plugin.
#pragma once

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>

namespace life {

class plugin {
 public:
  explicit plugin(const std::string& path) : handle_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ != nullptr) return;
    std::fprintf(stderr, "%s\n", dlerror());
    std::_Exit(1);
  }
  plugin(const plugin&) = delete;
  plugin& operator=(const plugin&) = delete;
  ~plugin() { dlclose(handle_); }

  // Logs "plugin N" for each number, then "verbose plugin" at level 2.
  void log(int first, int last) const {
    reinterpret_cast<void (*)(int, int)>(dlsym(handle_, "plugin_log"))(first, last);
  }

 private:
  void* handle_;
};

inline bool is_mapped(const std::string& path) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.ends_with(path.substr(path.rfind('/')))) return true;
  }
  return false;
}

}  // namespace life
