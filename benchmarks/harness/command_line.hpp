// How the driver talks to a program: `name=value` arguments in, `name value` lines out.
#pragma once

#include <cstdio>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

class arguments {
 public:
  arguments(int argc, char** argv) {
    for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc)) {
      const auto equals = word.find('=');
      if (equals == std::string::npos) throw std::invalid_argument("not name=value: " + word);
      values_[word.substr(0, equals)] = word.substr(equals + 1);
    }
  }

  [[nodiscard]] const std::string& text(const std::string& name) const {
    const auto found = values_.find(name);
    if (found == values_.end()) throw std::invalid_argument("missing argument: " + name);
    return found->second;
  }

  [[nodiscard]] int number(const std::string& name) const { return std::stoi(text(name)); }

 private:
  std::map<std::string, std::string> values_;
};

inline void report(const char* name, double value) { std::printf("%s %.10g\n", name, value); }

// Runs `body` on the arguments, and turns an exception into a message and an exit status.
template <class Body>
int run_program(int argc, char** argv, Body body) {
  try {
    body(arguments(argc, argv));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

}  // namespace bench
