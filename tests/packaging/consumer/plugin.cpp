// A plugin with one statement. It is built twice, with different values of VERSION.
#include <sotto/log.hpp>

extern "C" [[gnu::visibility("default")]] void run_plugin() { SOTTO_INFO("plugin {}", VERSION); }
