// SOTTO_FORMAT=compact, from statements to what `sotto dump` prints.
#include <fmt/format.h>

#include <glog/logging.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <iostream>
#include <random>
#include <sotto/configure.hpp>
#include <sotto/log.hpp>
#include <sotto/sink.hpp>
#include <thread>

#include "series.hpp"
#include "tool.hpp"

using support::ContainsSubstring;
using support::lines_of;
using support::read_file;

namespace {

constexpr const char* formats[] = {"text", "json", "logfmt", "ecs", "gcp", "otel"};

support::environment compact_to(const std::string& path, support::environment more = {}) {
  more.insert({{"SOTTO_FILE", path}, {"SOTTO_FORMAT", "compact"}, {"TZ", "UTC"}});
  // By default it waits a second at each exit, and refuses threads after a fork.
  more.emplace("TSAN_OPTIONS", "halt_on_error=1:atexit_sleep_ms=0:die_after_fork=0");
  return more;
}

// Oldest first.
lines files_of(const std::string& path) {
  lines files{path};
  for (int n = 1; std::filesystem::exists(path + '.' + std::to_string(n)); ++n)
    files.insert(files.begin(), path + '.' + std::to_string(n));
  return files;
}

// Each file is read alone.
std::string dump_each(const lines& files, const std::string& format) {
  std::string text;
  for (const std::string& each : files) {
    const auto dump = sotto_command({"dump", "--format", format, each});
    CAPTURE(each, dump.err);
    REQUIRE(dump.status == 0);
    text += dump.out;
  }
  return text;
}

lines sorted_lines(const std::string& text) {
  lines all = lines_of(text);
  std::sort(all.begin(), all.end());
  return all;
}

void log_at_random(unsigned seed, int count) {
  std::mt19937 random(seed);
  for (int i = 0; i < count; ++i) {
    const std::string user = "user " + std::to_string(random() % 20);
    const double ms = static_cast<double>(random() % 100'000) / 800;
    switch (random() % 5) {
      case 0: SOTTO_INFO("request {} by {} took {:.2f} ms", i, user, ms); break;
      case 1: SOTTO_LOG(WARNING) << "two\nlines " << ms << ' ' << -i; break;
      case 2: sotto::log_text(sotto::level::error, user, i % 7, "\x1b\xf5\x9e\x01"); break;
      case 3: LOG(INFO) << "from glog " << user << ms; break;
      default: {
        SOTTO_CONTEXT("for {}", user);
        SOTTO_LOG(IN("db", INFO), "fields").with("ms", ms).with(user, i % 2 == 0);
      }
    }
  }
}

}  // namespace

// Arguments: a path that each format's own file starts with, a seed, and what else to do.
CHILD_SCENARIO(logs_in_every_format) {
  std::vector<sotto::sink_handle> sinks;
  for (const char* format : formats) {
    sinks.push_back(
        sotto::add_sink(sotto::file_sink{.path = args.at(0) + format}, {.format = format}));
  }
  const auto seed = static_cast<unsigned>(std::stoul(args.at(1)));
  log_at_random(seed, 200);
  if (args.at(2) == "fork") {
    const pid_t child = fork();
    log_at_random(child == 0 ? seed + 1 : seed + 2, 90);
    child == 0 ? _exit(0) : static_cast<void>(waitpid(child, nullptr, 0));
  }
  std::thread(log_at_random, seed + 3, 50).join();
  if (args.at(2) == "crash") std::raise(SIGSEGV);
}

TEST_CASE("a compact log dumps as each format wrote it, through rotation, later runs and a crash") {
  const std::string mode = GENERATE("sync", "async");
  const support::scratch_folder folder;
  const auto variables = compact_to(folder / "log", {{"SOTTO_MODE", mode},
                                                     {"SOTTO_FILE_SIZE", "8K"},
                                                     {"SOTTO_FILE_COUNT", "100"},
                                                     {"SOTTO_BACKTRACE", "0"},
                                                     {"SOTTO_CRASH_HANDLER", "on"}});
  for (const char* ending : {"exit", "crash"}) {
    support::run_scenario(
        "logs_in_every_format",
        {.env = variables, .args = {folder / "", std::to_string(*ending), ending}});
  }
  const lines files = files_of(folder / "log");
  CHECK(files.size() > 1);
  // Nothing rotates during a crash.
  for (std::size_t i = 0; i + 1 < files.size(); ++i)
    CHECK(std::filesystem::file_size(files[i]) <= 8192);
  CHECK_THAT(read_file(folder / "text"), ContainsSubstring("Crashed: SIGSEGV"));
  for (const char* format : formats) {
    CAPTURE(mode, format);
    CHECK((dump_each(files, format) == read_file(folder / format)));
  }
}

TEST_CASE("eight processes and their forks can share a compact log that rotates") {
  const std::string mode = GENERATE("sync", "async");
  const support::scratch_folder folder;
  const auto variables =
      compact_to(folder / "log",
                 {{"SOTTO_MODE", mode}, {"SOTTO_FILE_SIZE", "16K"}, {"SOTTO_FILE_COUNT", "100"}});
  const auto scenario = support::scenario("logs_in_every_format");
  std::deque<support::process> parents;
  for (int seed = 10; seed <= 80; seed += 10) {
    parents.emplace_back(scenario,
                         support::run_options{.env = variables,
                                              .args = {folder / "", std::to_string(seed), "fork"}});
  }
  for (support::process& each : parents) REQUIRE(each.wait().status == 0);
  const lines written = sorted_lines(read_file(folder / "json"));
  CHECK(written.size() == 8 * 430);
  CHECK((sorted_lines(dump_each(files_of(folder / "log"), "json")) == written));
}

// Each line of its input is a count of further records.
CHILD_SCENARIO(logs_on_request) {
  int next = 1;
  for (int count = 0; std::cin >> count;) {
    for (; count > 0; --count) SOTTO_INFO("record {}", next++);
  }
}

TEST_CASE("follow prints a lone record, and every record across rotations") {
  const std::string mode = GENERATE("sync", "async");
  const int old_files = GENERATE(0, 200);  // so many that rotated files wait for their numbers
  const support::scratch_folder folder;
  for (int i = 1; i <= old_files; ++i) support::write_file(folder / fmt::format("log.{}", i), "");
  support::process program(
      support::scenario("logs_on_request"),
      {.env = compact_to(folder / "log", {{"SOTTO_MODE", mode}, {"SOTTO_FILE_SIZE", "4K"}}),
       .input = "1\n"});
  REQUIRE(support::wait_until([&] { return !read_file(folder / "log").empty(); }));
  support::process follower(
      {support::built("tools/sotto"), "dump", "-f", "--format={message}", folder / "log"});
  REQUIRE(follower.wait_for_output("record 1\n"));
  program.send("2999\n");
  REQUIRE(follower.wait_for_output("record 3000\n"));
  follower.kill();
  const auto followed = follower.wait();
  CHECK(followed.err.empty());
  REQUIRE(program.wait().status == 0);  // Until it ends, it may still be renumbering.
  CHECK(files_of(folder / "log").size() > static_cast<std::size_t>(old_files) + 2);
  std::string expected;
  for (int i = 1; i <= 3000; ++i) expected += "record " + std::to_string(i) + '\n';
  CHECK((followed.out == expected));
}

TEST_CASE("following a log and its rotated files prints each record once") {
  const support::scratch_folder folder;
  support::process program(
      support::scenario("logs_on_request"),
      {.env = compact_to(folder / "log", {{"SOTTO_FILE_SIZE", "4K"}, {"SOTTO_FILE_COUNT", "100"}}),
       .input = "200\n"});
  REQUIRE(support::wait_until([&] { return !read_file(folder / "log.1").empty(); }));
  support::process follower({support::built("tools/sotto"), "dump", "-f", "--format={message}",
                             folder / "log", folder / "log.1"});
  REQUIRE(follower.wait_for_output("record 200\n"));
  for (const std::string last : {"record 500\n", "record 800\n"}) {
    program.send("300\n");
    REQUIRE(follower.wait_for_output(last));
  }
  follower.kill();
  CHECK(support::count(follower.wait().out, "record 300\n") == 1);
}

TEST_CASE("follow goes on through dated files, and prints each record once") {
  const support::scratch_folder folder;
  const auto variables = compact_to(folder / "app-%Y%m%d.log",
                                    {{"SOTTO_FILE_SIZE", "1K"}, {"SOTTO_FILE_COUNT", "1000"}});
  std::string expected;
  for (const char* earlier : {"app-20200101.log", "app-20200102.log"}) {
    support::run_scenario("logs_on_request", {.env = compact_to(folder / earlier), .input = "1\n"});
    expected += "record 1\n";
  }
  support::process follower({support::built("tools/sotto"), "dump", "-f", "--format={message}",
                             folder / "app-20200101.log", folder / "app-20200102.log"});
  REQUIRE(follower.wait_for_output(expected));
  support::run_scenario("logs_on_request", {.env = variables, .input = "500\n"});
  REQUIRE(follower.wait_for_output("record 500\n"));
  follower.kill();
  const auto followed = follower.wait();
  for (int i = 1; i <= 500; ++i) expected += "record " + std::to_string(i) + '\n';
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) > 12);
  CHECK(followed.err.empty());
  CHECK((followed.out == expected));
}

TEST_CASE("a dated file is followed by the next of its own log, and by no other") {
  const lines series = GENERATE(
      lines{"a-20201231.log", "a-20201231.9.log", "a-20201231.10.log", "a-20201231.100.log",
            "a-20210101.log"},
      lines{"a-20201231.23.log", "a-20210101.00.log", "a-20210101.00.1.log", "a-20210101.10.log"},
      lines{"2020-12-31T23", "2020-12-31T23.1", "2020-12-31T23.10", "2021-01-01T00"},
      lines{"v2.2020.12.31-77.log", "v2.2020.12.31-77.2.log", "v2.2021.01.01-77.log"},
      lines{"a-2020.log", "a-2020.1.log"}, lines{"b-20201231-4711.log"}, lines{"a-1.log"});
  const support::scratch_folder folder;
  for (const std::string& name : series) support::write_file(folder / name, "");
  for (const char* other : {"a-20201231.log.1", "a-20210102.log.gz", "a-2.log", "c-20300101.log",
                            "b-20201231-4712.log", "b-20210101-4712.log"}) {
    support::write_file(folder / other, "");
  }
  lines found{series[0]};
  for (const std::string& path : sotto_tool::later_dated_files(folder / series[0]))
    found.push_back(std::filesystem::path(path).filename());
  CHECK(found == series);
}

TEST_CASE("a compact log whose first bytes are damaged is still one, to writers and to dump") {
  const support::scratch_folder folder;
  const auto run_as = [&](const char* format, const char* count) {
    return support::run_scenario(
        "logs_on_request",
        {.env = compact_to(folder / "log", {{"SOTTO_FORMAT", format}}), .input = count});
  };
  run_as("compact", "1\n");
  std::string bytes = read_file(folder / "log");
  bytes.at(GENERATE(0U, 1U, 2U)) ^= 4;
  support::write_file(folder / "log", bytes);
  CHECK_THAT(sotto_command({"dump", folder / "log"}).err, ContainsSubstring("at byte 0, "));
  CHECK_THAT(run_as("text", "1\n").err, ContainsSubstring("it is a compact log"));
  CHECK(run_as("compact", "2\n").err.empty());
  const auto dump = sotto_command({"dump", "--format={message}", folder / "log"});
  CHECK(dump.out == "record 1\nrecord 2\n");
  CHECK_THAT(dump.err, ContainsSubstring("at byte 0, "));
}

TEST_CASE("a file that was empty when it was opened is refused once another format begins it") {
  const support::scratch_folder folder;
  const auto sink = sotto::add_sink(sotto::file_sink{.path = folder / "log"},
                                    {.format = "compact", .spec = "info"});
  support::write_file(folder / "log", "text\n");
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  SOTTO_INFO("refused");
  sotto::flush();
  CHECK(read_file(folder / "log") == "text\n");
}

TEST_CASE("text and compact logs refuse each other's files, and the records go to stderr") {
  const std::string mode = GENERATE("sync", "async");
  const auto [first, second, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"text", "compact", "it is not a compact log"},
      {"compact", "text", "it is a compact log"},
  }));
  const support::scratch_folder folder;
  const auto run_as = [&](const std::string& format) {
    return support::run_scenario(
        "logs_on_request",
        {.env = compact_to(folder / "log", {{"SOTTO_MODE", mode}, {"SOTTO_FORMAT", format}}),
         .input = "2\n"});
  };
  CHECK(run_as(first).err.empty());
  const std::string before = read_file(folder / "log");
  const auto refused = lines_of(run_as(second).err);
  CAPTURE(refused);
  CHECK(read_file(folder / "log") == before);
  REQUIRE(refused.size() == 3);
  CHECK_THAT(refused[0], ContainsSubstring(cause));
  CHECK_THAT(refused[2], support::EndsWith("] record 2"));
}

TEST_CASE("a console gets text where the file is compact") {
  const support::scratch_folder folder;
  const auto child = support::run_scenario(
      "logs_on_request", {.env = compact_to(folder / "log", {{"SOTTO_FORMAT", " Compact"},
                                                             {"SOTTO_CONSOLE", "stderr"}}),
                          .input = "2\n"});
  CHECK(lines_of(child.err).size() == 2);
  CHECK(child.err == dump_each({folder / "log"}, "text"));
}

CHILD_SCENARIO(fills_its_disk_for_a_while) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit small{1001, limit.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  for (int i = 1; i <= 100; ++i) {
    SOTTO_INFO("record {} {}", i, std::string(static_cast<std::size_t>(i), 'x'));
    sotto::flush();
  }
  setrlimit(RLIMIT_FSIZE, &limit);
  SOTTO_INFO("after");
}

TEST_CASE("after a full disk every whole block is read, and the loss is counted") {
  const support::scratch_folder folder;
  support::run_scenario(
      "fills_its_disk_for_a_while",
      {.env = compact_to(folder / "log", {{"SOTTO_MODE", GENERATE("sync", "async")}})});
  const auto dump = sotto_command({"dump", "--format={message}", folder / "log"});
  CAPTURE(dump);
  const lines found = lines_of(dump.out);
  REQUIRE(found.size() > 4);
  CHECK(found.back() == "after");
  CHECK_THAT(found[found.size() - 2],
             ContainsSubstring("lost " + std::to_string(102 - found.size()) + " records"));
  CHECK((dump.status == 0 || support::contains(dump.err, "a block is cut short")));
}
