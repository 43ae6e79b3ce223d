// The entry of module.cpp, which is built as a linked library and as two plugins.
#pragma once

#include <dlfcn.h>

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>

enum class request {
  log,
  log_verbosely,
  log_inline,
  turn_up,
  trace,
  fail,
  log_with_fields,
  read_zone
};

using module_entry = void(request what, int number);

extern "C" [[gnu::visibility("default")]] module_entry linked_run, plugin_run;

inline void* open_plugin(const std::string& path) {
  void* plugin = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (plugin == nullptr) throw std::runtime_error(dlerror());
  return plugin;
}

inline module_entry* entry_of(void* plugin) {
  return reinterpret_cast<module_entry*>(dlsym(plugin, "plugin_run"));
}

// It stays loaded.
inline module_entry* load_plugin(const std::string& path) { return entry_of(open_plugin(path)); }

// Loads a plugin, has it log "plugin N" for each number and then "0" at level 1, and closes it.
inline void visit_plugin(const std::string& path, int first, int last) {
  void* plugin = open_plugin(path);
  for (int i = first; i <= last; ++i) entry_of(plugin)(request::log_with_fields, i);
  entry_of(plugin)(request::log_verbosely, 0);
  dlclose(plugin);
}

inline bool is_mapped(const std::string& path) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.ends_with(path.substr(path.rfind('/')))) return true;
  }
  return false;
}

inline std::ptrdiff_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}
