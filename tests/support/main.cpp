// The main() of every test program: it runs either the tests or one child scenario.
#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "support/process.hpp"

namespace {

void drop_logging_variables() {
  std::vector<std::string> names{"NO_COLOR"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (text.starts_with("SOTTO_") || text.starts_with("GLOG_") || text.starts_with("TVM_")) {
      names.push_back(text.substr(0, text.find('=')));
    }
  }
  for (const auto& name : names) unsetenv(name.c_str());
}

}  // namespace

int main(int argc, char** argv) {
  if (argc >= 3 && argv[1] == support::scenario_flag) {
    support::enter_scenario(argv[2], {argv + 3, argv + argc});
    return 0;
  }
  drop_logging_variables();
  const rlimit no_core_dumps{};
  setrlimit(RLIMIT_CORE, &no_core_dumps);
  return Catch::Session().run(argc, argv);
}
