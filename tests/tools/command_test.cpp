// The sotto command, on sound files.
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <iostream>
#include <sotto/log.hpp>

#include "tool.hpp"

using support::ContainsSubstring;
using support::lines_of;

namespace {

lines messages(lines options) {
  options.insert(options.begin(), {"dump", fixture(), "--format", "{message}"});
  const auto dump = sotto_command(options);
  CAPTURE(dump);
  REQUIRE(dump.status == 0);
  return lines_of(dump.out);
}

support::environment recording_to(const std::string& path) {
  return {{"SOTTO_RECORD", "99"}, {"SOTTO_RECORD_SIZE", "64K"}, {"SOTTO_RECORD_FILE", path}};
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

}  // namespace

TEST_CASE("a recording in format version 1 opens whole") {
  const std::string format = GENERATE("text", "json");
  const auto dump = sotto_command({"dump", "--format", format, fixture()});
  CHECK(dump.status == 0);
  CHECK(dump.err.empty());
  // The version that wrote the sample had no pid in JSON, and one name for all verbose levels.
  std::string expected = support::read_file(fixture("v1." + format));
  expected = replaced(expected, R"("thread":)", R"("pid":24177,"thread":)");
  expected = replaced(expected, R"("verbose","v":1)", R"("debug","v":1)");
  CHECK(dump.out == replaced(expected, R"("verbose")", R"("trace")"));
}

TEST_CASE("the samples of later formats open whole") {
  const std::string name = GENERATE("v2.sotto", "v1.compact");
  const auto dump = sotto_command(
      {"dump",
       "--format={time} {level} {pid} {thread} [{thread_name}] {path}:{line} {function} "
       "{channel} {context} {message} {fields}",
       fixture(name)});
  CHECK(dump.status == 0);
  CHECK(dump.err.empty());
  // The version that wrote the samples had one name for all verbose levels.
  CHECK(replaced(replaced(dump.out, " debug ", " verbose "), " trace ", " verbose ") ==
        support::read_file(fixture(name + ".txt")));
}

TEST_CASE("version 1 keeps what only a pattern shows") {
  const auto dump = sotto_command(
      {"dump", "-n3", "--format={pid} {thread} [{thread_name}] {function}", fixture()});
  CHECK(lines_of(dump.out) == lines{"24177 24178 [worker] operator()", "24177 24179 [] operator()",
                                    "24177 24177 [tools_test] scenario_sample"});
}

TEST_CASE("a new recording dumps as the program printed it, less what was overwritten") {
  const std::string mode = GENERATE("sync", "async");
  const std::string format =
      "{level} {pid} {thread} {path}:{line} {function} {channel} {context} {message} {fields}";
  const support::scratch_folder folder;
  auto variables = recording_to(folder / "new");
  variables.insert({{"SOTTO_LOG", "99"}, {"SOTTO_FORMAT", format}, {"SOTTO_MODE", mode}});
  auto printed = lines_of(support::run_scenario("sample", {.env = variables}).err);
  const auto dump = sotto_command({"dump", "--format", format, folder / "new"});
  CHECK(dump.status == 0);
  CHECK(support::contains(dump.out, "lap 8"));
  std::erase_if(printed, [&](const std::string& line) {
    return support::contains(line, "lap ") && !support::contains(dump.out, line);
  });
  CHECK(lines_of(dump.out) == printed);
}

TEST_CASE("dump filters by spec, and then takes the last few") {
  CHECK(messages({"--spec", "off,job.py=info"}) == lines{"describes itself"});
  CHECK(messages({"--spec", " Off ; store:105=DEBUG "}) == lines{"fields"});
  CHECK(messages({"--spec", "off,@net=5"}) == lines{"line one", "    line two \\x1b"});
  CHECK(messages({"--last", "3"}) == lines{"lap 8 xxx", "from the shared ring", "last"});
  CHECK(messages({"-n", "3", "-s", "info"}) ==
        lines{"describes itself", "from the shared ring", "last"});
  CHECK(messages({"--last", "0"}).empty());
  CHECK(messages({"--last", "010"}) == messages({"--last", "10"}));
  CHECK(messages({"--last", "1000"}) == messages({}));
}

TEST_CASE("bad arguments give status 2 and name the cause") {
  const auto [args, cause] = GENERATE(table<lines, std::string>({
      {lines(), "dump"},
      {{"dmup"}, "dmup"},
      {{"dump"}, "SOURCE is required"},
      {{"dump", "x", "--a\x1b[31m"}, "--a\\x1b[31m"},
      {{"\x1b[31m"}, "\\x1b[31m"},
      {{"dump", "x", "--last", "-1"}, "'-1' is not a count"},
      {{"dump", "x", "--spec", "a=loud"}, "bad entry 'a=loud'"},
      {{"dump", "x", "--format", "{mesage}"}, "'mesage' is not one of"},
      {{"dump", "x", "--since", "teatime"}, "'teatime' is not a time"},
      {{"dump", "x", "--since", "1m", "--until", "2m"}, "later than --until"},
      {{"dump", "x", "--where", "ms"}, "'ms' is not a field"},
      {{"dump", "x", "--where", "ms=>1"}, "'ms=>1' is not a field"},
      {{"dump", "-", "-"}, "only once"},
      {{"explain", "a=100", "a.cc"}, "bad entry 'a=100'"},
      {{"explain", "info"}, "file is required"},
  }));
  const auto result = sotto_command(args);
  CAPTURE(args, result);
  CHECK(result.status == 2);
  CHECK(result.out.empty());
  CHECK_THAT(result.err, ContainsSubstring(cause));
}

TEST_CASE("dump fails when its output cannot be written") {
  const int full = open("/dev/full", O_WRONLY | O_CLOEXEC);
  const auto dump =
      support::run({support::built("tools/sotto"), "dump", fixture()}, {.out_fd = full});
  close(full);
  CHECK(dump.status == 1);
  CHECK_THAT(dump.err, ContainsSubstring("No space left on device"));
}

// Each line of its input is a count of further records.
CHILD_SCENARIO(records_on_request) {
  int next = 1;
  for (int count = 0; std::cin >> count;) {
    for (; count > 0; --count) SOTTO_VLOG(1, "record {}", next++);
    std::cout << "done " << next - 1 << std::endl;
  }
}

TEST_CASE("follow prints each new record once, and ends with the process") {
  const support::scratch_folder folder;
  support::process program(support::scenario("records_on_request"),
                           {.env = recording_to(folder / "live"), .input = "3\n"});
  REQUIRE(program.wait_for_output("done 3"));
  support::process follower(
      {support::built("tools/sotto"), "dump", "-f", "-n1", "--format={message}", folder / "live"});
  REQUIRE(follower.wait_for_output("record 3\n"));
  program.send("2\n");
  REQUIRE(follower.wait_for_output("record 5\n"));
  program.send("1\n");
  REQUIRE(program.wait_for_output("done 6"));
  program.kill();
  const auto followed = follower.wait();
  CHECK(followed.status == 0);
  CHECK(followed.err.empty());
  CHECK(followed.out == "record 3\nrecord 4\nrecord 5\nrecord 6\n");
}

TEST_CASE("following a fast writer gives whole records in order, and tells of those it missed") {
  constexpr int count = 500'000;
  const support::scratch_folder folder;
  support::process program(support::scenario("records_on_request"),
                           {.env = recording_to(folder / "live"), .input = "1\n"});
  REQUIRE(program.wait_for_output("done 1"));
  support::process follower(
      {support::built("tools/sotto"), "dump", "--follow", "--format={message}", folder / "live"});
  REQUIRE(follower.wait_for_output("record 1\n"));
  program.send(std::to_string(count - 1) + "\n");
  REQUIRE(program.wait().status == 0);
  const auto followed = follower.wait();
  CHECK(followed.status == 0);

  int previous = 0;
  bool missed = false;
  for (const auto& line : lines_of(followed.out)) {
    const int number = std::stoi(line.substr(sizeof "record"));
    if (number <= previous) FAIL(line << " follows " << previous);
    missed = missed || number != previous + 1;
    previous = number;
  }
  CHECK(previous == count);
  CHECK(support::contains(followed.err, "overwritten") == missed);
}

TEST_CASE("list shows live and ended recordings, newest first") {
  const support::scratch_folder folder;
  const support::environment variables{{"SOTTO_RECORD", "1"}, {"XDG_RUNTIME_DIR", folder.path()}};
  const auto nothing = sotto_command({"list"}, variables);
  CHECK(nothing.status == 0);
  CHECK_THAT(nothing.err, ContainsSubstring("no recordings in " + folder / "sotto"));

  const auto scenario = support::scenario("records_on_request");
  support::process ended(scenario, {.env = variables, .input = "1\n"});
  REQUIRE(ended.wait_for_output("done"));
  ended.kill();
  ended.wait();
  const support::process live(scenario, {.env = variables, .input = "1\n"});
  REQUIRE(live.wait_for_output("done"));

  const auto listed = lines_of(sotto_command({"list"}, variables).out);
  const auto row = [](const std::string& state, pid_t pid) {
    return support::Matches(fmt::format(
        R"({0} +{1}  \d{{8}} \d\d:\d\d:\d\d  tools_test +/.*/sotto/tools_test\.{1}\.\d+\.sotto)",
        state, pid));
  };
  REQUIRE(listed.size() == 3);
  CHECK_THAT(listed[1], row("live", live.pid()));
  CHECK_THAT(listed[2], row("unknown", ended.pid()));
}

TEST_CASE("list knows a recording by its content, and reports a folder that it cannot read") {
  const support::scratch_folder folder;
  std::filesystem::copy_file(fixture(), folder / "any\nname");
  support::write_file(folder / "other.sotto", "text");
  const auto listed = sotto_command({"list", folder / "missing", folder.path()});
  CHECK(listed.status == 1);
  CHECK_THAT(listed.err, ContainsSubstring("missing: No such file"));
  CHECK(lines_of(listed.out).size() == 2);
  CHECK_THAT(listed.out, support::EndsWith("any\\nname\n"));
}

TEST_CASE("explain gives each file's threshold and the entry that sets it") {
  const auto explained =
      sotto_command({"explain", "warning,net/*=2,conn:10-20=9,net/*@io=5,gone=1,Main=1", "main.cc",
                     "../src/net/conn.cc"});
  CHECK(explained.status == 0);
  CHECK(lines_of(explained.out) ==
        lines{"../src/net/conn.cc: 2 (net/*=2), and by line: conn:10-20=9",
              "../src/net/conn.cc@io: 5 (net/*@io=5), and by line: conn:10-20=9",
              "main.cc: warning (warning)", "matched nothing: gone=1", "matched nothing: Main=1"});
  CHECK_THAT(explained.err, ContainsSubstring("letter case"));
  CHECK(sotto_command({"explain", "-1", "a.cc"}).out == "a.cc: info (-1)\n");
  CHECK(sotto_command({"explain", "", "a.cc"}).out == "a.cc: info (the default)\n");
}
