// sotto tail, set, top and explain, against real processes.
#include <fcntl.h>

#include <sotto/detail/filter/spec.hpp>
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
}

TEST_CASE("a tail that is paused when the process ends says how many records it lacks") {
  const auto [mode, ending, count] = GENERATE(table<std::string, std::string, std::size_t>(
      {{"sync", "", 2000}, {"async", "", 9000}, {"sync", "fatal\n", 9000}}));
  host app{{"SOTTO_MODE", mode}, {"SOTTO_BACKTRACE", "0"}};
  const auto paused = app.tail("off,@db=2");
  paused->kill(SIGSTOP);
  app.order("large");
  app.order("flood " + std::to_string(count));
  app.process.send(ending);
  app.process.wait();
  paused->kill(SIGCONT);
  const auto result = paused->wait();
  CAPTURE(result.err);
  CHECK(result.status == 1);
  CHECK_THAT(result.err, ContainsSubstring("that had not been read when the process ended"));
  std::size_t accounted = support::count(result.out, "\n");
  for (const std::string& line : support::lines_of(result.err)) {
    if (line.starts_with("sotto: dropped ")) accounted += std::stoul(line.substr(15));
  }
  CHECK(accounted == 1 + count + (ending.empty() ? 0 : 1));
}

TEST_CASE("a record that is too large for a tail is reported as that") {
  host app{{"SOTTO_MODE", GENERATE("sync", "async")}};
  const auto tail = app.tail("off,@db=2");
  app.order("large");
  app.order("log after");
  app.process.wait();
  const auto result = tail->wait();
  CHECK(result.out == "query after\n");
  CHECK_THAT(result.err,
             ContainsSubstring("dropped 1 record too large to send, of 4 MiB or more") &&
                 !ContainsSubstring("faster"));
}

TEST_CASE("a tail takes debug unless it is given a spec, and applies the filters") {
  const auto [options, shown] = GENERATE(table<lines, std::string>({
      {lines(), "plain a\npacket a\ndialect a\nplain b\npacket b\ndialect b\n"},
      {{"--spec", "off,@db=2"}, "query a\nquery b\n"},
      {{"2", "--spec", "off,@net=1"}, "packet a\npacket b\n"},
      {{"2", "--grep", "QUERY B", "-i"}, "query b\n"},
      {{"2", "--where", "password=hunter2", "--since", "1h"}, "query a\nquery b\n"},
      {{"--until", "1h"}, ""},
  }));
  host app;
  lines args{"tail", app.id(), "--format", "{message}"};
  args.insert(args.end(), options.begin(), options.end());
  const auto tail = app.start(args);
  app.order("log a");
  app.order("log b");
  app.process.wait();
  const auto result = tail->wait();
  CAPTURE(result);
  CHECK(result.status == 0);
  CHECK(result.out == shown);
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

TEST_CASE("a tail's spec may have conditions, as many as the process has room for") {
  host app;
  const auto tail = app.start({"tail", app.id(), "off,@db[user=ann]=2", "--format", "{message}"});
  app.order("user bob");
  app.order("user ann");
  std::string many = "info";
  for (std::size_t i = 0; i < sotto::detail::condition_limit; ++i)
    many += ",[n=" + std::to_string(i) + "]=1";
  for (const char* command : {"tail", "set"})
    check_refusal(app.run({command, app.id(), many}), 1, "there is no room for");
  CHECK(app.spec() == "info\n");
  app.process.wait();
  CHECK(tail->wait().out == "query ann\n");
}

TEST_CASE("set --add extends the spec, and never makes a temporary one last") {
  host app{{"SOTTO_LOG", "warning"}};
  CHECK(app.run({"set", app.id(), "--add", "@net=1"}).status == 0);
  CHECK(app.spec() == "warning,@net=1\n");
  app.run({"set", app.id(), "--add", "@db=2", "--for", "1h"});
  app.run({"set", app.id(), "--add", "@db=1"});
  CHECK(app.spec() == "warning,@net=1,@db=2,@db=1\n");
  app.run({"set", app.id(), "--add", "3", "--for", "1ms"});
  CHECK(app.process.wait_for_output("sotto set the spec back to 'warning,@net=1,@db=1'"));
  check_refusal(app.run({"set", app.id(), "--add"}), 2, "requires a spec");
}

TEST_CASE("set --record changes only the recorder's spec, and can start a recording") {
  const support::scratch_folder folder;
  const std::string path = folder / "app.sotto";
  host app{{"SOTTO_MODE", GENERATE("sync", "async")},
           {"SOTTO_RECORD", "off"},
           {"SOTTO_RECORD_FILE", path}};
  const auto set = [&](lines args) {
    args.insert(args.begin(), {"set", app.id(), "--record"});
    return app.run(args);
  };
  CHECK(set({}).out == "off\n");
  CHECK(set({"off,@db=2", "--for", "1h"}).status == 0);
  app.order("log one");
  set({"--add", "@net=1", "--for", "1h"});
  app.order("control on");  // a change of the settings leaves it in force
  app.order("log two");
  CHECK(set({}).out == "off,@db=2,@net=1\n");
  CHECK(app.spec() == "info\n");
  set({"2", "--for", "1ms"});
  REQUIRE(app.process.wait_for_output("sotto set the recorder's spec back to 'off'"));
  app.order("log three");
  CHECK(app.run({"dump", path, "--format", "{message}"}).out ==
        "query one\nquery two\npacket two\n");
  CHECK_FALSE(contains(app.process.err(), "query"));

  host unable{{"SOTTO_RECORD", "off"}, {"SOTTO_RECORD_FILE", path + "/below_a_file"}};
  check_refusal(unable.run({"set", unable.id(), "--record", "1"}), 1, "refuses: ");
  CHECK(unable.run({"set", unable.id(), "--record"}).out == "off\n");
}

TEST_CASE("no argument that the command echoes can drive a terminal") {
  host app;
  const std::string bad = "a\x1b[31m\x07\xc2\x9b\xe2\x80\xae";
  for (const lines& args : std::vector<lines>{{bad},
                                              {"help", bad},
                                              {"list", bad},
                                              {"dump", bad},
                                              {"top", bad},
                                              {"tail", bad, "--" + bad},
                                              {"tail", app.id(), "--format", "{" + bad + "}"},
                                              {"tail", app.id(), "--since", bad},
                                              {"set", app.id(), bad},
                                              {"set", app.id(), "1", "--for", bad},
                                              {"set", app.id(), "a\x1b\x07=1"},
                                              {"explain", "a\x1b\x07=1,b\x1b=1", "a\x1b\x07.cc"}}) {
    const auto result = app.run(args);
    const std::string shown = result.out + result.err;
    CAPTURE(shown);
    CHECK(contains(shown, "\\x1b"));
    for (const char* control : {"\x1b", "\x07", "\xc2\x9b", "\xe2\x80\xae"})
      CHECK_FALSE(contains(shown, control));
  }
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
  for (const char* file : {"absent.log", "absent/live_host"})
    check_refusal(app.run({"top", file}), 1, "No such file");
#ifdef __linux__
  for (const auto& task : fs::directory_iterator("/proc/" + app.id() + "/task")) {
    const std::string thread = task.path().filename();
    if (thread == app.id()) continue;
    const std::string advice = "is a thread; give its process's id, " + app.id();
    check_refusal(app.run({"set", thread, "1"}), 1, advice.c_str());
    check_refusal(app.run({"set", thread, "1", "--tree"}), 1, advice.c_str());
  }
#endif
  for (const char* command : {"tail", "set", "top"})
    CHECK(app.run({command, "--help"}).status == 0);

  host quiet{{"SOTTO_CONTROL", ""}};
  CHECK(fs::is_empty(quiet.folder.path()));
  check_refusal(quiet.run({"set", quiet.id()}), 1, "start it with SOTTO_CONTROL=on");
  quiet.process.wait();
  check_refusal(quiet.run({"set", quiet.id()}), 1, "there is no process");
}
