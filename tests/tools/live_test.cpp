// sotto tail, set, top and explain, against real processes.
#include <fcntl.h>

#include <sotto/detail/platform/clock.hpp>
#include <sotto/detail/platform/file.hpp>
#include <sstream>

#include "live_host.hpp"

namespace fs = std::filesystem;
using support::contains;
using support::ContainsSubstring;

TEST_CASE("each tail gets its own records, and the process's log stays as it was") {
  const std::string mode = GENERATE("sync", "async");
  const support::environment variables{
      {"SOTTO_MODE", mode}, {"SOTTO_FORMAT", "{message}"}, {"SOTTO_REDACT", "password"}};
  host app(variables);
  app.order("claim");
  CHECK(app.order("gate") == "-4 off");
  const auto db = app.start({"tail", "live_host", "off,@db=2", "--format", "json"});
  const auto rest = app.tail("1,@db=off,unheard_of=1,LIVE_HOST=1");
  CHECK(app.order("gate") == "2 on");
  app.order("log one");
  app.order("plugin " + support::built("tests/compat/libglog_plugin.so"));
  CHECK(db->wait_for_output("query one"));
  const auto watched = app.process.wait();

  const auto first = db->wait();
  const auto second = rest->wait();
  CAPTURE(first, second);
  CHECK(first.status == 0);
  CHECK(support::lines_of(first.out).size() == 1);
  CHECK_THAT(first.out, ContainsSubstring(R"("password":"[redacted]")"));
  CHECK(second.out == "plain one\npacket one\ndialect one\nplugin 7\nplugin verbose 7\n");
  CHECK_THAT(second.err, ContainsSubstring("'unheard_of=1' matches nothing so far"));
  CHECK_THAT(second.err, ContainsSubstring("letter case"));
  CHECK_THAT(second.err, ContainsSubstring("has ended"));
  CHECK(watched.err == "plain start\nplain one\nplugin 7\n");
  CHECK(fs::is_empty(app.sockets()));
}

TEST_CASE("statements are off again however a tail ends, and four may run at once") {
  host app{{"SOTTO_CONTROL", ""}};
  app.order("control on");
  std::vector<std::unique_ptr<support::process>> tails;
  for (const char* spec : {"@db=2", "1", "1", "1"}) tails.push_back(app.tail(spec));
  check_refusal(app.run({"tail", app.id(), "1"}), 1, "at most 4");
  CHECK(app.spec() == "info\n");
  CHECK(app.order("gate") == "2 on");
  for (const auto& each : tails) each->kill(each == tails[0] ? SIGKILL : SIGTERM);
  CHECK(app.db_turns_off());

  const auto last = app.tail("@db=2");
  app.order("control off");
  CHECK(last->wait().status == 0);
  CHECK(app.order("gate") == "-1 off");
  CHECK(fs::is_empty(app.sockets()));
}

TEST_CASE("a stopped tail loses records with a count, and holds nothing up") {
  host app{{"SOTTO_MODE", GENERATE("sync", "async")}};
  const auto stopped = app.tail("off,@db=2");
  stopped->kill(SIGSTOP);
  app.order("flood 20000");
  stopped->kill(SIGCONT);
  REQUIRE(stopped->wait_for_output("dropped"));
  const std::string err = stopped->err();
  const std::size_t dropped = std::stoul(err.substr(err.find("dropped") + 8));
  CHECK(dropped > 15000);  // what is kept is bounded
  CHECK(support::count(stopped->out(), "\n") + dropped == 20000);

  stopped->kill(SIGSTOP);
  app.order("flood 5000");
  CHECK(app.process.wait().status == 0);
  stopped->kill(SIGCONT);
  const auto result = stopped->wait();
  CHECK(result.status == 1);
  CHECK_THAT(result.err, ContainsSubstring("last records may be missing"));
}

TEST_CASE("under overflow=drop a tail costs the process's own log no record") {
  host app{{"SOTTO_MODE", "async"}, {"SOTTO_OVERFLOW", "drop"}, {"SOTTO_QUEUE_SIZE", "64K"}};
  const auto tail = app.tail("off,@db=2");
  app.order("mix 100");
  CHECK(support::count(app.process.wait().err, "among the flood") == 100);
}

TEST_CASE("a tail sees the last words of a process, in colour on a terminal") {
  const auto [order, words] =
      GENERATE(table<std::string, std::string>({{"fatal", "the end"}, {"crash", "SIGILL"}}));
  host app{{"SOTTO_MODE", "async"}, {"SOTTO_CRASH_HANDLER", "on"}, {"SOTTO_BACKTRACE", "0"}};
  const sotto::detail::file terminal(::posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK));
  REQUIRE((::grantpt(terminal.descriptor()) == 0 && ::unlockpt(terminal.descriptor()) == 0));
  const sotto::detail::file screen(::open(::ptsname(terminal.descriptor()), O_RDWR | O_NOCTTY));
  ::setenv("TERM", "xterm", 1);
  const auto tail = app.start({"tail", app.id(), "info"}, screen.descriptor());
  app.process.send(order + "\n");
  std::string shown;
  CHECK(support::wait_until([&, wanted = words] {
    terminal.read(4096, shown);
    return contains(shown, wanted);
  }));
  CHECK_THAT(shown, support::StartsWith("\x1b[31mF"));
}

TEST_CASE("set changes the spec, logs that, and puts the old one back in time") {
  host app{{"SOTTO_MODE", GENERATE("sync", "async")}, {"SOTTO_LOG", "@net=1"}};
  app.order("sink");
  CHECK(app.run({"set", app.id(), "@db=2", "--for", "1h"}).status == 0);
  CHECK(app.spec() == "@db=2\n");
  app.order("log loud");
  CHECK_THAT(app.process.err(), ContainsSubstring("sotto set the spec for 3600 s to '@db=2'"));
  CHECK_THAT(app.process.err(), ContainsSubstring("query loud"));
  app.run({"set", app.id(), "@db=3", "--for", " 50 MS"});
  CHECK(app.process.wait_for_output("sink: sotto set the spec back to '@net=1'"));
  CHECK(app.spec() == "@net=1\n");
  CHECK_THAT(app.run({"explain", "--pid", app.id()}).out,
             ContainsSubstring("live_host.cpp@net: 1 (@net=1)"));

  // Whichever comes first, the later change stands.
  app.run({"set", app.id(), "@db=2", "--for", "300ms"});
  app.order("spec warning");
  sotto::detail::sleep_ms(400);
  CHECK(app.spec() == "warning\n");
  app.run({"set", app.id(), ""});
  CHECK(app.spec() == "info\n");
}

TEST_CASE("top ranks what is printed, and its entry silences the statement") {
  host app{
      {"SOTTO_MODE", GENERATE("sync", "async")}, {"SOTTO_LOG", "@db=2"}, {"SOTTO_CONTROL", ""}};
  app.order("control on");
  CHECK_THAT(app.run({"top", app.id(), "--for", "10ms"}).err, ContainsSubstring("printed nothing"));
  const auto top = app.start({"top", app.id(), "--for", "1h"});
  app.order("flood 30");
  app.order("log one");
  app.order("control off");
  const auto result = top->wait();
  CAPTURE(result);
  const lines table = support::lines_of(result.out);
  REQUIRE(table.size() == 4);
  REQUIRE_THAT(table[1], support::Matches(R"( +30 +\d+\.\d KiB +\d+%  \S+@db=off .*)"));
  std::string entry;
  std::istringstream(table[1].substr(table[1].find('%') + 1)) >> entry;

  app.order("control on");
  CHECK(app.run({"set", app.id(), "@db=2," + entry}).err.empty());
  app.order("flood 30");
  app.order("log two");
  CHECK(support::count(app.process.err(), std::string(1000, '.')) == 30);
  CHECK_THAT(app.process.err(), ContainsSubstring("query two"));
}

TEST_CASE("each mistake gets a message that says what to do") {
  host app;
  app.order("floor");
  check_refusal(app.run({"set", app.id(), "lean=2"}), 0, "its floor is 1; build it with a higher");
  check_refusal(app.run({"tail", app.id(), "loud"}), 2, "bad entry 'loud'");
  check_refusal(app.run({"tail", app.id(), "1", "--format", "compact"}), 2, "--format");
  check_refusal(app.run({"set", app.id(), "1", "--for", "0s"}), 2, "such as 30s");
  check_refusal(app.run({"set", app.id(), "--for", "1s"}), 2, "spec");
  check_refusal(app.run({"top", app.id(), "--for", "soon"}), 2, "such as 30s");
  check_refusal(app.run({"explain", "--pid", app.id(), "1", "a.cc"}), 2, "--pid");
  check_refusal(app.run({"explain"}), 2, "spec is required");
  check_refusal(app.run({"top", "stranger"}), 1, "no process named 'stranger'");
  for (const char* command : {"tail", "set", "top"})
    CHECK(app.run({command, "--help"}).status == 0);

  host quiet{{"SOTTO_CONTROL", ""}};
  CHECK(fs::is_empty(quiet.folder.path()));
  check_refusal(quiet.run({"set", quiet.id()}), 1, "start it with SOTTO_CONTROL=on");
  quiet.process.wait();
  check_refusal(quiet.run({"set", quiet.id()}), 1, "there is no process");
}
