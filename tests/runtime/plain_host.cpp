// A program that knows nothing of sotto. Its two plugins start to log at the same moment, then take
// turns. It prints how many threads they started.
#include <atomic>
#include <iostream>
#include <thread>

#include "module.hpp"

int main(int, char** argv) {
  module_entry* const plugins[] = {load_plugin(argv[1]), load_plugin(argv[2])};

  std::atomic<int> ready{0};
  const auto race = [&](module_entry* plugin) {
    for (++ready; ready < 2;) continue;
    plugin(request::log, -1);
  };
  std::thread racer([&] {
    race(plugins[1]);
    while (ready < 3) std::this_thread::yield();
  });
  const auto threads_before = thread_count();
  race(plugins[0]);

  plugins[0](request::turn_up, 0);
  for (int i = 0; i < 1'000; ++i) plugins[i % 2](request::log_verbosely, i);
  std::cout << thread_count() - threads_before;
  ready = 3;
  racer.join();
}
