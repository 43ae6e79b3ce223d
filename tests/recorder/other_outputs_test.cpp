// The recorder changes nothing that the other outputs get: it moves no rate limit, and its history
// does not show them what an exclusive sink has claimed.
#include <chrono>
#include <csignal>
#include <iostream>
#include <optional>
#include <sotto/configure.hpp>
#include <sotto/log.hpp>
#include <sotto/sink.hpp>

#include "process/life/common.hpp"

using life::lines;
using support::contains;
using support::read_file;

// Runs each kind of rate-limited statement five times while it is not printed, and five while it
// is.
CHILD_SCENARIO(limits_its_rates) {
  SOTTO_INFO("ready");
  std::cout << "ready" << std::endl;
  std::cin.get();
  for (int i = 0; i < 10; ++i) {
    if (i == 5) sotto::set_spec("debug");
    SOTTO_LOG_FIRST_N(DEBUG, 2, "first {}", i);
    SOTTO_LOG_EVERY_N(AT(sotto::level::debug), 3, "every {}", i);
    SOTTO_LOG_EVERY_T(V(1), std::chrono::hours(1), "hourly {}", i);
  }
}

TEST_CASE("rate-limited statements print the same with and without the recorder or a tail") {
  const std::string watcher = GENERATE("none", "recorder", "tail");
  const life::sandbox box;
  const auto variables =
      watcher == "recorder" ? box.recording_everything() : box.logging({{"SOTTO_CONTROL", "on"}});
  support::process child(support::scenario("limits_its_rates"), {.env = variables});
  REQUIRE(child.wait_for_output("ready"));
  std::optional<support::process> tail;
  if (watcher == "tail") {
    tail.emplace(support::command{support::built("tools/sotto"), "tail",
                                  std::to_string(child.pid()), "debug", "--format", "{message}"},
                 support::run_options{.env = {{"XDG_RUNTIME_DIR", box.path()}}});
    REQUIRE(tail->wait_for_output("following"));
  }
  CHECK(child.wait().status == 0);

  CAPTURE(watcher);
  CHECK(support::read_lines(box.log()) ==
        lines{"ready", "first 5", "every 5", "hourly 5", "first 6", "every 8"});
  if (watcher == "none") return;
  const lines watched =
      tail ? support::lines_of(tail->wait().out) : life::recorded_messages(box.recording());
  CHECK(life::starting_with("first", watched) == lines{"first 0", "first 1", "first 5", "first 6"});
}

// Arguments: the folder for the sinks' files, and where the history is to be shown.
CHILD_SCENARIO(shows_history_beside_exclusive_sinks) {
  const auto claim = [&](const std::string& channel) {
    return sotto::add_sink(sotto::file_sink{.path = args.at(0) + "/" + channel + ".log"},
                           {.spec = "off,@" + channel + "=info", .exclusive = true});
  };
  auto audit = claim("audit");
  const auto billing = claim("billing");
  SOTTO_DEBUG("ordinary detail");
  SOTTO_LOG(IN("billing", DEBUG), "billing secret");
  // So many that a history which left them out only afterwards would have nothing else.
  for (int i = 0; i < 150; ++i) SOTTO_LOG(IN("billing", INFO), "billing secret {}", i);
  SOTTO_LOG(IN("audit", DEBUG), "audit secret");
  sotto::log_text(sotto::level::info, "script.py", 1, "audit secret as text", "audit");

  const std::string& place = args.at(1);
  if (place == "check") SOTTO_CHECK(args.empty());
  if (place == "claimed failure") SOTTO_LOG(IN("audit", FATAL), "the end");
  if (place == "crash") std::raise(SIGSEGV);
  if (place == "removed") {
    audit = {};
    SOTTO_LOG(IN("audit", DEBUG), "no longer claimed");
  }
  SOTTO_INFO("{}", sotto::recent_history(100));
}

TEST_CASE("history leaves claimed records out, except in the sinks that claim them") {
  const std::string mode = GENERATE("sync", "async");
  const std::string place = GENERATE("check", "claimed failure", "crash", "call", "removed");
  const life::sandbox box;
  const auto child = support::run_scenario(
      "shows_history_beside_exclusive_sinks",
      {.env = box.recording_everything({{"SOTTO_MODE", mode},
                                        {"SOTTO_CLOCK", "system"},
                                        {"SOTTO_CRASH_HANDLER", "on"},
                                        {"TSAN_OPTIONS", "halt_on_error=1:report_signal_unsafe=0"},
                                        {"SOTTO_BACKTRACE", "0"}}),
       .args = {box.path(), place}});
  const std::string log = read_file(box.log());
  const std::string audit = read_file(box / "audit.log");
  CAPTURE(mode, place, child, log, audit);
  CHECK(contains(log, "ordinary detail"));
  CHECK_FALSE(contains(log + child.err, "secret"));
  CHECK(contains(log, "no longer claimed") == (place == "removed"));
  CHECK(contains(audit, "] audit secret\n") == (place == "claimed failure"));
  CHECK_FALSE(contains(audit, "billing"));
  CHECK_FALSE(contains(read_file(box / "billing.log"), "audit"));
}
