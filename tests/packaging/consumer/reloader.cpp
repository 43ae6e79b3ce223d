// Runs each plugin that it is given, always from the path ./plugin.so. With HOST_LOGS it holds
// sotto's state, and without that it knows nothing of sotto.
#include <dlfcn.h>

#include <cstdio>
#include <filesystem>

#ifdef HOST_LOGS
#include <sotto/log.hpp>
#endif

int main(int argc, char** argv) {
#ifdef HOST_LOGS
  SOTTO_INFO("the host");
#endif
  for (int i = 1; i < argc; ++i) {
    std::filesystem::remove("plugin.so");
    std::filesystem::copy_file(argv[i], "plugin.so");
    void* const plugin = dlopen("./plugin.so", RTLD_NOW);
    if (!plugin) {
      std::fprintf(stderr, "%s\n", dlerror());
      return 1;
    }
    reinterpret_cast<void (*)()>(dlsym(plugin, "run_plugin"))();
    dlclose(plugin);
  }
}
