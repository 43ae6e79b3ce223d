#include <sotto/log.hpp>
#include <string>

extern "C" [[gnu::visibility("default")]] void plugin_log(int first, int last) {
  const sotto::scoped_field field("origin", "plugin");
  for (int i = first; i <= last; ++i) SOTTO_INFO("plugin {}", i).with("literal key", "literal");
  SOTTO_VLOG(2) << "verbose "
                << "plugin";
}
