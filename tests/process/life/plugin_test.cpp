// Parts of a program that were built apart: plugins that unload, and files with flags of their own.
#include <algorithm>
#include <atomic>
#include <sotto/configure.hpp>
#include <sotto/log.hpp>
#include <sotto/sink.hpp>

#include "common.hpp"
#include "floors.hpp"
#include "process/module.hpp"

using life::lines;
using life::numbered;
using life::plugin_path;
using life::require;
using life::starting_with;
using support::read_lines;
using support::run_scenario;

CHILD_SCENARIO(unloads_a_plugin_with_records_queued) {
  static std::atomic<bool> stalled = args.at(0) == "async";
  sotto::add_sink([](const sotto::record&) { stalled.wait(true); }).release();
  SOTTO_INFO("host 1");
  visit_plugin(plugin_path(), 1, 500);
  require(!is_mapped(plugin_path()), "the plugin is unmapped");
  stalled = false;
  stalled.notify_all();

  require(!sotto::set_spec("info,module=1"), "the spec is good");
  require(!sotto::explain().empty(), "explain() survives the plugin");
  SOTTO_INFO("host 2");
  visit_plugin(plugin_path(), 501, 501);
}

TEST_CASE("a plugin's records outlive it, and it obeys a spec set while it was away") {
  const std::string mode = GENERATE("sync", "async");
  const life::sandbox box;
  const auto child =
      run_scenario("unloads_a_plugin_with_records_queued",
                   {.env = box.recording_everything({{"SOTTO_MODE", mode}}), .args = {mode}});
  CAPTURE(mode, child);
  REQUIRE(child.status == 0);
  lines expected = numbered("plugin", 1, 500);
  expected.insert(expected.begin(), "host 1");
  expected.insert(expected.end(), {"host 2", "plugin 501", "0"});
  CHECK(read_lines(box.log()) == expected);
  CHECK(starting_with("plugin", life::recorded_messages(box.recording())) ==
        numbered("plugin", 1, 501));
}

CHILD_SCENARIO(reloads_a_plugin) {
  SOTTO_INFO("host");
  for (int i = 1; i <= std::stoi(args.at(0)); ++i) {
    visit_plugin(plugin_path(i % 2 == 0 ? "first" : "second"), i, i);
    sotto::set_spec(i % 2 == 0 ? "info" : "1");
  }
}

TEST_CASE("plugins that take turns at one address keep their own statements") {
  const std::string mode = GENERATE("sync", "async");
  const life::sandbox box;
  const auto child =
      run_scenario("reloads_a_plugin",
                   {.env = box.recording_everything({{"SOTTO_MODE", mode}}), .args = {"40"}});
  CAPTURE(mode, child);
  REQUIRE(child.status == 0);
  CHECK(starting_with("plugin", read_lines(box.log())) == numbered("plugin", 1, 40));
  CHECK(starting_with("plugin", life::recorded_messages(box.recording())) ==
        numbered("plugin", 1, 40));
}

TEST_CASE("the plugin that created the state may be closed") {
  const std::string mode = GENERATE("sync", "async");
  const life::sandbox box;
  const auto child = support::run(
      {support::built("tests/process/plain_host"), "close", plugin_path(), plugin_path("second")},
      {.env = box.logging({{"SOTTO_MODE", mode}, {"SOTTO_RECORD", "9"}})});
  CAPTURE(mode, child);
  REQUIRE(child.status == 0);
  CHECK(child.out == "unmapped");
  auto logged = read_lines(box.log());
  auto expected = numbered("plugin", 1, 300);
  CHECK(std::is_permutation(logged.begin(), logged.end(), expected.begin(), expected.end()));
  CHECK(box.default_recordings().empty());
}

CHILD_SCENARIO(logs_from_files_with_different_floors) {
  log_from_release_file();
  log_from_debug_file();
}

TEST_CASE("source files with different floors and NDEBUG work together") {
  const life::sandbox box;
  const auto child = run_scenario("logs_from_files_with_different_floors",
                                  {.env = box.logging({{"SOTTO_LOG", "trace"}})});
  CAPTURE(child);
  CHECK(child.status == 0);
  CHECK(read_lines(box.log()) ==
        lines{"release warning", "shared", "debug trace", "debug dlog", "shared"});
}
