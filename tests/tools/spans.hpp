// What the tests of spans in recordings and in the command share.
#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "tool.hpp"

inline support::environment recording_to(const std::string& path, const std::string& size = "8M") {
  return {{"SOTTO_LOG", "off"},
          {"SOTTO_RECORD", "info"},
          {"SOTTO_RECORD_FILE", path},
          {"SOTTO_RECORD_SIZE", size}};
}

// Runs the command, which must succeed, and gives its output to jq.
inline lines query(lines args, const std::string& program) {
  const auto run = sotto_command(std::move(args));
  CAPTURE(run.err);
  REQUIRE(run.status == 0);
  const auto parsed = support::run({"jq", "-r", program}, {.input = run.out});
  REQUIRE(parsed.err.empty());
  return support::lines_of(parsed.out);
}

// For each thread that has any, the texts of its open spans.
inline lines open_spans_in(const std::string& path) {
  lines found = query({"threads", "--format=json", path},
                      R"(select(.spans != []) | [.spans[].text] | join(" > "))");
  std::sort(found.begin(), found.end());
  return found;
}
