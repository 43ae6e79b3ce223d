// The plugin that change_test.cpp loads and unloads.
#include <sotto/log.hpp>

extern "C" __attribute__((visibility("default"))) void plugin_run(int stream, int number) {
  SOTTO_INFO("from a plugin: rec-{}-{}", stream, number);
}
