// The one function of module.cpp, which is built as a linked library and as two plugins.
#pragma once

#include <dlfcn.h>

#include <cstddef>
#include <filesystem>
#include <iterator>
#include <stdexcept>
#include <string>

enum class request { log, log_verbosely, turn_up, trace, fail };

using module_entry = void(request what, int number);

extern "C" [[gnu::visibility("default")]] module_entry linked_run, plugin_run;

inline module_entry* load_plugin(const std::string& path) {
  void* plugin = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (plugin == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<module_entry*>(dlsym(plugin, "plugin_run"));
}

inline std::ptrdiff_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}
