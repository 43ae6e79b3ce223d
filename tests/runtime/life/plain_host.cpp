// A host that does not use sotto, so that the first plugin to log creates the process's state.
#include <thread>

#include "plugin.hpp"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  life::plugin(argv[1]).log(1, 100);
  std::thread([&] { life::plugin(argv[2]).log(101, 200); }).join();
  std::printf("%s\n", life::is_mapped(argv[2]) ? "mapped" : "unmapped");
  life::plugin(argv[1]).log(201, 300);
}
