// Runs the sotto command.
#pragma once

#include <string>
#include <vector>

#include "support/support.hpp"

using lines = std::vector<std::string>;

inline support::run_result sotto_command(lines args, support::environment variables = {}) {
  variables.emplace("TZ", "UTC");
  return support::run({support::built("tools/sotto")},
                      {.env = std::move(variables), .args = std::move(args)});
}

// A recording of the scenario in sample.cpp, in format version 1. It is never made again: every
// later version must read it.
inline std::string fixture() { return support::source("tests/tools/fixtures/v1.sotto"); }
