// What `sotto dump` selects, and from where.
#include <sys/wait.h>
#include <unistd.h>

#include <sotto/log.hpp>

#include "times.hpp"
#include "tool.hpp"

namespace {

lines messages(lines args, const std::string& input = {}) {
  args.insert(args.begin(), {"dump", "--format", "{message}"});
  const auto dump = support::run({support::built("tools/sotto")},
                                 {.env = {{"TZ", "CET-1"}}, .args = args, .input = input});
  CAPTURE(args, dump);
  REQUIRE(dump.status == 0);
  return support::lines_of(dump.out);
}

}  // namespace

TEST_CASE("times are read as people type them and as sotto prints them") {
  constexpr std::int64_t second = 1'000'000'000;
  constexpr std::int64_t now = 1'798'214'954 * second;  // 2026-12-25 16:09:14 UTC
  const auto [text, ago] = GENERATE(table<std::string, std::int64_t>({
      {"now", 0},
      {"10m", 600},
      {" 10 Minutes ago ", 600},
      {"-1h30m", 5400},
      {"1.5 hours", 5400},
      {"2d", 172'800},
      {"3000ms", 3},
      {"2026-12-25T16:09:14Z", 0},
      {"2026-12-25t17:09:14.000+01:00", 0},
      {"2026/12/25 11:09 -0500", 14},
      {"I20261225 16:09:10.000000 UTC", 4},
      {"20261225T160000Z", 554},
      {"2026-12-25 Z", 58'154},
      {"@1798214900", 54},
      {"1798214900", 54},
      {"@1798214900000", 54},
      {"1798214900000000000", 54},
      {"2026-12-25 4:09pm UTC", 14},
      {"Dec 25 16:09:00Z", 14},
      {"Dec 31 16:09:14 UTC", 359 * 86'400},
      {"Fri Dec 25 16:09:04 UTC 2026", 10},
      {"Fri 25 Dec 2026 04:09:04 PM UTC", 10},
      {"Fri, 25 Dec 2026 17:09:04 +0100", 10},
  }));
  CAPTURE(text);
  const auto parsed = sotto_tool::parse_moment(text, now);
  REQUIRE(parsed);
  CHECK(parsed->first == now - ago * second);
}

TEST_CASE("what is not a time is refused") {
  const std::string text = GENERATE("", "10", "10x", "m", "2026-13-01", "2026-02-30", "25:00",
                                    "16:", "2026-12-25 16:09 mars", "99999999999999999999w", "@");
  CAPTURE(text);
  CHECK_FALSE(sotto_tool::parse_moment(text, 0));
}

TEST_CASE("until takes in a whole day, and a time for since that has not come is last night's") {
  constexpr std::int64_t hour = 3600'000'000'000;
  constexpr std::int64_t midnight = 1'798'156'800'000'000'000;  // 2026-12-25 UTC
  const auto [since, until, first, last] =
      GENERATE_COPY(table<std::string, std::string, std::int64_t, std::int64_t>({
          {"2026-12-24 Z", "2026-12-24 Z", -24 * hour, -1},
          {"1am Z", "2026-12-25 Z", hour, 24 * hour - 1},
          {"22:00Z", "23:00Z", -2 * hour, -hour},
          {"22:00Z", "03:00Z", -2 * hour, 3 * hour},
          {"2026-12-01 16:00Z", "16:30Z", -560 * hour, -559 * hour - hour / 2},
          {"2026-12-23 23:00Z", "01:00Z", -25 * hour, -23 * hour},
          {"yesterday Z", "4pm Z", -24 * hour, -8 * hour},
      }));
  CAPTURE(since, until);
  const sotto_tool::moment period = sotto_tool::parse_period(since, until, midnight + 4 * hour);
  CHECK(period.first == midnight + first);
  CHECK(period.last == midnight + last);
}

TEST_CASE("a time for until does not move to a day that has not begun") {
  CHECK_THROWS_WITH(sotto_tool::parse_period("03:00Z", "02:00Z", 4 * 3600'000'000'000),
                    "--since is later than --until");
}

TEST_CASE("since and until take in the records that print with those times") {
  const std::string file = fixture(GENERATE("v1.sotto", "v2.sotto", "v1.compact"));
  const lines all =
      support::lines_of(sotto_command({"dump", "-s", "99,@net=off", file}, {{"TZ", "CET-1"}}).out);
  const auto stamp = [&all](std::size_t index) { return all.at(index).substr(1, 24); };
  const auto chosen =
      sotto_command({"dump", "-s", "99,@net=off", "--since", stamp(1), "--until", stamp(3), file},
                    {{"TZ", "CET-1"}});
  lines expected;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (stamp(i) >= stamp(1) && stamp(i) <= stamp(3)) expected.push_back(all[i]);
  }
  CHECK(expected.size() >= 3);
  CHECK(support::lines_of(chosen.out) == expected);
}

TEST_CASE("grep and where look at a record's content, whatever the format shows") {
  const auto [options, expected] = GENERATE(table<lines, lines>({
      {{"--grep", "ms=-12"}, {"fields"}},
      {{"--grep", "order 7: line", "--grep", "two"}, {"line one", "    line two \\x1b"}},
      {{"--grep", "LAST"}, {}},
      {{"--where", "ms<10"}, {"fields"}},
      {{"--where", "ms>-12"}, {}},
      {{"--where", " ms >= -12.0 ", "--where", "ratio==.5", "--where", "yes=true"}, {"fields"}},
      {{"--where", "ms<0", "--where", "ratio!=0.5"}, {}},
      {{"--where", "who=a b"}, {"fields"}},
      {{"--where", "who = 'a b'"}, {"fields"}},
      {{"--where", "who!=b"}, {"fields"}},
      {{"--where", "request<=42", "-n1"}, {"line one", "    line two \\x1b"}},
  }));
  lines args = options;
  args.push_back(fixture());
  CHECK(messages(args) == expected);
}

TEST_CASE("where reaches the members of an object") {
  CHECK(messages({"--where", "order.price>1", fixture("v1.compact")}) == lines{"nested"});
  CHECK(messages({"--where", "order.price>2", fixture("v1.compact")}).empty());
}

TEST_CASE("a dash reads either kind of file from a pipe") {
  const std::string file = fixture(GENERATE("v1.sotto", "v2.sotto", "v1.compact"));
  CHECK(messages({"-"}, support::read_file(file)) == messages({file}));
}

CHILD_SCENARIO(records_in_two_processes_by_turns) {
  for (int turn = 0; turn < 4; ++turn) {
    SOTTO_VLOG(1, "{}", 2 * turn);
    const pid_t child = fork();
    if (child == 0) {
      SOTTO_VLOG(1, "{}", 2 * turn + 1);
      _exit(0);
    }
    waitpid(child, nullptr, 0);
  }
}

TEST_CASE("several files are merged by time, and a bad one does not stop the others") {
  const support::scratch_folder folder;
  support::run_scenario("records_in_two_processes_by_turns",
                        {.env = {{"SOTTO_RECORD", "1"},
                                 {"SOTTO_RECORD_SIZE", "64K"},
                                 {"SOTTO_RECORD_FILE", folder / "a"}}});
  lines args{"dump", "--format={message}", folder / "missing"};
  for (const auto& entry : std::filesystem::directory_iterator(folder.path()))
    args.push_back(entry.path());
  const auto dump = sotto_command(args);
  CHECK(dump.status == 1);
  CHECK(dump.out == "0\n1\n2\n3\n4\n5\n6\n7\n");
  CHECK_THAT(dump.err, support::ContainsSubstring("missing: No such file"));
}
