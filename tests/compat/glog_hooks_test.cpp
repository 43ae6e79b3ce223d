// glog's hooks, and what glog 0.7 added. The comparison with glog 0.6 covers the rest of them.
#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <string>

#include "support/support.hpp"

namespace {

namespace fs = std::filesystem;
using support::ContainsSubstring;

std::string either_mode() { return GENERATE("sync", "async"); }

auto run_07(const support::scratch_folder& folder, const std::string& part) {
  return support::run({support::built("tests/compat/for_glog_07")},
                      {.env = {{"SOTTO_MODE", either_mode()},
                               {"TZ", "XXX-2"},
                               {"ASAN_OPTIONS", "handle_segv=0"},
                               {"UBSAN_OPTIONS", "handle_segv=0"}},
                       .args = {part},
                       .directory = folder.path()});
}

}  // namespace

TEST_CASE("a prefix formatter serves glog's files, its console and the program's loggers") {
  const support::scratch_folder folder;
  const auto child = run_07(folder, "prefixes");
  const std::string second = "ERROR src/app.cc app.cc 0132 112 second\n";
  CHECK(child.out ==
        "logger: INFO src/app.cc app.cc 0131 111 first\nlogger: " + second + "logger: third\n");
  CHECK(child.err == second);
  CHECK_THAT(support::read_file(folder / "app.WARNING"), support::EndsWith("msg\n" + second));
  CHECK_FALSE(fs::exists(folder / "app.INFO"));
}

TEST_CASE("stl_logging redacts a log's containers, and not those that the program prints") {
  const auto child =
      support::run_scenario("glog_logs_containers",
                            {.env = {{"SOTTO_MODE", either_mode()}, {"SOTTO_REDACT", "password"}}});
  CAPTURE(child);
  CHECK(child.out == "(password, hunter2) (user, ada)\n");
  CHECK(support::count(child.err, "(password, [redacted]) (user, ada)") >= 5);
  CHECK_FALSE(support::contains(child.err, "hunter2"));
}

TEST_CASE("a failure function may throw, and the failure can be printed again") {
  const support::scratch_folder folder;
  const auto child = run_07(folder, "failures");
  CHECK(child.out == "1\nless (2 vs. 1)\nown == false (1 vs. 0)\nfrom the function\n");
  CHECK(support::count(child.err, "Check failed: own caught\n") == 2);
  CHECK(child.status == 0);
}

TEST_CASE("the first failure function can be put back, and a heading has the fingerprint") {
  const support::scratch_folder folder;
  const auto child = run_07(folder, "restored");
  CHECK(child.signal == SIGABRT);
  CHECK_THAT(child.err, ContainsSubstring("stack trace: ***\n    #0 "));
  CHECK_THAT(support::read_file(folder / "app.INFO"),
             ContainsSubstring("\nApplication fingerprint: build 7\nRunning duration"));
}

TEST_CASE("the log cleaner takes a duration, and a file may go without its heading") {
  const support::scratch_folder folder;
  for (const int hours : {1, 3}) {
    const fs::path path = folder / ("app.20200101-000000." + std::to_string(hours));
    std::ofstream(path) << "old";
    fs::last_write_time(path, fs::last_write_time(path) - std::chrono::hours(hours));
  }
  run_07(folder, "files");
  CHECK(fs::exists(folder / "app.20200101-000000.1"));
  CHECK_FALSE(fs::exists(folder / "app.20200101-000000.3"));
  CHECK(support::read_file(folder / "app.INFO") == "alone\n");
}

TEST_CASE("a cleaner of 0 minutes keeps no file") {
  const support::scratch_folder folder;
  CHECK(run_07(folder, "no_files").status == 0);
  REQUIRE(fs::is_symlink(folder / "app.INFO"));
  for (const auto& each : fs::directory_iterator(folder.path())) CHECK(each.is_symlink());
}

TEST_CASE("negative levels follow the flag v, and a VLOG that is off evaluates its condition") {
  const support::scratch_folder folder;
  const auto child = run_07(folder, "levels");
  CHECK(child.err == "-2 -2\n-1 -2\n-1 -1\n0 -2\n0 -1\n0 0\n");
  CHECK(child.out == "3");
}

TEST_CASE("RAW_VLOG allocates nothing, on or off, and RAW_CHECK calls the failure function") {
  const support::scratch_folder folder;
  const auto child = run_07(folder, "raw");
  CHECK(child.out == "2");
  CHECK_THAT(child.err, support::Matches(".*RAW: by vmodule\n.*RAW: new 1\n.*failed: raw\n"));
  CHECK(child.status == 7);
}

TEST_CASE("a failure inside operator new calls the failure function, which may jump or allocate") {
  const support::scratch_folder folder;
  const auto child = run_07(folder, "forbidden_allocation");
  CHECK_THAT(child.err, ContainsSubstring("Check failed: !forbids_allocations") &&
                            ContainsSubstring("] in full\n"));
  CHECK(child.status == 7);
  CHECK(run_07(folder, "allocating_function").signal == SIGABRT);
}

TEST_CASE("a logger is deleted once it has been replaced for every severity") {
  const support::scratch_folder folder;
  CHECK(run_07(folder, "ownership").out == "in use deleted replaced");
}

TEST_CASE("a newline follows a sink's message, and its time and ToString follow the flags") {
  const support::scratch_folder folder;
  CHECK(run_07(folder, "sinks").out == "local\n7200 9\nutc\n0 5\n");
}

TEST_CASE("InitGoogleLogging forgets an earlier failure function, so a failure has its frames") {
  const support::scratch_folder folder;
  const auto child = run_07(folder, "early_function");
  CHECK_THAT(child.err, ContainsSubstring("stack trace: ***\n    #0 "));
}

TEST_CASE("TruncateLogFile keeps the end of a long file, and follows no link") {
  const support::scratch_folder folder;
  const std::string tail = std::string(8'500, 'b') + std::string(500, 'c');
  for (const char* name : {"long", "linked"})
    std::ofstream(folder / name) << std::string(2'000, 'a') << tail;
  std::ofstream(folder / "short") << 'a' << tail;
  fs::create_symlink("linked", folder / "link");
  CHECK_THAT(run_07(folder, "truncation").err, ContainsSubstring("Unable to truncate link: "));
  CHECK(support::read_file(folder / "long") == tail);
  CHECK(fs::file_size(folder / "short") == 9'001);
  CHECK(fs::file_size(folder / "linked") == 11'000);
}

TEST_CASE("a failure writer gets the crash report, and may log it") {
  const support::scratch_folder folder;
  const auto child = run_07(folder, "crash");
  CAPTURE(child);
  CHECK(child.out == "01");
  CHECK(child.signal == SIGSEGV);
  const std::string log = support::read_file(folder / "app.WARNING");
  CHECK_THAT(log, ContainsSubstring("] writer: ") && ContainsSubstring("SIGSEGV"));
}

TEST_CASE("SYSLOG logs, and gives syslog() one line") {
  const auto child = support::run_scenario("glog_syslog", {.env = {{"SOTTO_FORMAT", "{letter}"}}});
  CHECK(child.out == R"(<11>100%s\nsure<12>if<14>1<14>3)");
  CHECK(child.err == "E\nW\nI\nI\n");
  CHECK(support::run_scenario("glog_syslog", {.env = {{"GLOG_minloglevel", "3"}}}).out.empty());
}

TEST_CASE("a logger or a prefix formatter may log or throw, and a prefix stays in glog's lines") {
  const support::scratch_folder folder;
  const auto child = support::run_scenario(
      "glog_unruly_hooks",
      {.env = {{"GLOG_log_dir", folder.path()}, {"SOTTO_MODE", either_mode()}}});
  CHECK(child.err == "sotto: a logger threw an exception: full\n");
  CHECK(child.out == "formatted");
  const std::string log = support::read_file(folder / "app.INFO");
  CHECK_THAT(log, ContainsSubstring("] from the logger\n"));
  CHECK_THAT(log, support::EndsWith("] from the formatter\nmine formatted\n"));
}

TEST_CASE("a message fills its string even while its severity is off") {
  const auto child = support::run_scenario("glog_string_when_off");
  CHECK(child.out == "kept 1");
  CHECK(child.err.empty());
}

TEST_CASE("log_backtrace_at adds frames to the statement that it names") {
  const auto log = [](const char* place) {
    return support::run_scenario("glog_two_places", {.env = {{"GLOG_log_backtrace_at", place}}})
        .err;
  };
  CHECK_THAT(log(" app.cc:12"),
             ContainsSubstring("] first\n") && ContainsSubstring("] second (stacktrace:\n"));
  CHECK_THAT(log("other.cc:12"), !ContainsSubstring("stacktrace"));
  CHECK_THAT(support::run_scenario("glog_two_places", {.args = {"app.cc:15"}}).err,
             ContainsSubstring("] third (stacktrace:\n"));
}

TEST_CASE("log_utc_time leaves the local zone out of the prefix") {
  const auto minute = [](const char* zone, const char* is_utc) {
    const auto child = support::run_scenario(
        "glog_two_places", {.env = {{"TZ", zone}, {"GLOG_log_utc_time", is_utc}}});
    return std::stoi(support::lines_of(child.err).back().substr(13, 2));
  };
  // That zone is half an hour ahead, and the two runs may be some minutes apart.
  const int before = minute("UTC0", "0");
  CHECK((minute("XXX-0:30", "1") - before + 60) % 60 < 15);
  CHECK((minute("XXX-0:30", "0") - before + 60) % 60 >= 30);
}
