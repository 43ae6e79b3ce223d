// The records of the real spdlog and the real Abseil reach sotto with their place and level.
#include <filesystem>
#include <string>

#include "support/support.hpp"

namespace {

support::run_options with_spec(const std::string& spec, const std::string& mode = "sync") {
  return {.env = {{"SOTTO_LOG", spec},
                  {"SOTTO_MODE", mode},
                  {"SOTTO_CONSOLE", "stdout"},
                  {"SOTTO_FORMAT", "{level} {verbosity} {path}:{line} @{channel} {message}"}}};
}

TEST_CASE("the bridge from spdlog keeps each record's place, level and logger") {
  const std::string program = support::built("tests/spdlog/bridged_spdlog");
  if (!std::filesystem::exists(program)) return support::note_skipped("spdlog is not installed");
  // The dialect's functions have the same names, and must not be linked in their place.
  CHECK(!support::contains(support::run({"nm", program}).out, "queued_writer"));
  CHECK(support::run({program}, with_spec("pool.cc@db=debug")).out ==
        "debug 1 lib/pool.cc:101 @db at 1\n"
        "info 0 lib/pool.cc:101 @db at 2\n"
        "warning 0 lib/pool.cc:101 @db at 3\n"
        "error 0 lib/pool.cc:101 @db at 4\n"
        "error 0 lib/pool.cc:101 @db at 5\n"
        "info 0 :0 @db without a place\n");
}

TEST_CASE("the bridge from Abseil keeps each record's place, level and verbosity") {
  const std::string program = support::built("tests/spdlog/bridged_abseil");
  if (!std::filesystem::exists(program))
    return support::note_skipped("Abseil's log is not installed");
  CHECK(support::run({program}, with_spec("pool.cc=3")).out ==
        "info 0 lib/pool.cc:100 @abseil info 1\n"
        "warning 0 lib/pool.cc:101 @abseil warning\n"
        "error 0 lib/pool.cc:102 @abseil error\n"
        "trace 3 lib/pool.cc:103 @abseil three\n");

  const auto ended = support::run({program, "fatal"}, with_spec("off", "async"));
  CAPTURE(ended);
  CHECK(ended.status == 1);  // as Abseil ends a QFATAL
  CHECK(ended.out == "fatal 0 lib/pool.cc:105 @abseil the end\n");
}

}  // namespace
