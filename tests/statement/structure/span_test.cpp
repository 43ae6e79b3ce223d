// Spans as the library logs them. tests/tools covers recordings and the command.
#include <sys/wait.h>
#include <unistd.h>

#include <coroutine>
#include <map>
#include <regex>
#include <sotto/context.hpp>
#include <sotto/logger.hpp>
#include <sotto/span.hpp>
#include <stdexcept>
#include <thread>

#include "lines.hpp"
#include "suspended.hpp"

namespace {

// Names the ids A, B, C and so on, in the order in which they first appear, and drops the times.
strings with_plain_ids(strings lines) {
  static const std::regex id("(span_[a-z]+)=([0-9]+)");
  static const std::regex time("us=[0-9.e+-]+");
  std::map<std::string, char> names;
  for (std::string& line : lines) {
    for (std::smatch found; std::regex_search(line, found, id);) {
      const char name =
          names.emplace(found[2], static_cast<char>('A' + names.size())).first->second;
      line = found.prefix().str() + found[1].str() + '=' + name + found.suffix().str();
    }
    line = std::regex_replace(line, time, "us");
  }
  return lines;
}

suspended waits(const char* name) {
  SOTTO_SPAN(INFO, "{}", name);
  co_await std::suspend_always();
  SOTTO_SPAN(INFO, "after");
}

constexpr int doubled(int number) {
  SOTTO_SPAN(INFO, "doubling {}", number);
  return 2 * number;
}
static_assert(doubled(2) == 4);

int refuse() { throw std::runtime_error("no"); }

}  // namespace

TEST_CASE("a span is two records that each stand alone, and it labels no other") {
  logged_lines log;
  {
    std::string name = "bert";
    SOTTO_CONTEXT("run {}", 7);
    SOTTO_SPAN(INFO, "fuse {}", name).with("nodes", 412);
    name = "changed";
    SOTTO_INFO("inside");
    SOTTO_SPAN(INFO);
  }
  CHECK(with_plain_ids(log.take()) ==
        strings{"|run 7|fuse bert|nodes=412 span_begin=A", "|run 7|inside|",
                "|run 7||span_begin=B span_parent=A", "|run 7||span_end=B span_parent=A us",
                "|run 7|fuse bert|nodes=412 span_end=A us"});
}

TEST_CASE("a span takes every kind of level, and never stops the program") {
  logged_lines log("info,@db=2");
  const sotto::logger db = sotto::logger("db").with("conn", 7);
  { SOTTO_SPAN(IN("db", V(2)), "in"); }
  { SOTTO_SPAN(TO(db, DEBUG), "to {}", std::vector{1}.size()) << '!'; }
  { SOTTO_SPAN(AT(sotto::level::fatal), fmt::runtime("at {}"), 1); }
  CHECK(with_plain_ids(log.take()) ==
        strings{"db||in|span_begin=A", "db||in|span_end=A us", "db||to 1!|conn=7 span_begin=B",
                "db||to 1!|conn=7 span_end=B us", "||at 1|span_begin=C", "||at 1|span_end=C us"});
}

TEST_CASE("a span that began while off evaluates nothing, is no parent, and logs no end") {
  logged_lines log;
  {
    SOTTO_SPAN(INFO, "outer");
    SOTTO_SPAN(DEBUG, "{}", refuse()).with("key", refuse());
    REQUIRE_FALSE(sotto::set_spec("debug"));
    SOTTO_SPAN(DEBUG, "inner");
  }
  CHECK(with_plain_ids(log.take()) ==
        strings{"||outer|span_begin=A", "||inner|span_begin=B span_parent=A",
                "||inner|span_end=B span_parent=A us", "||outer|span_end=A us"});
}

TEST_CASE("only a span whose block an exception ends is marked as unwound") {
  logged_lines log;
  struct cleanup {
    ~cleanup() { SOTTO_SPAN(INFO, "cleanup"); }
  };
  const auto fails = [] {
    const cleanup last;
    SOTTO_SPAN(INFO, "work");
    SOTTO_SPAN(INFO, "operand").with("key", refuse());
  };
  CHECK_THROWS(fails());
  CHECK(with_plain_ids(log.take()) == strings{"||work|span_begin=A",
                                              "||operand|span_begin=B span_parent=A",
                                              "||operand|span_end=B span_parent=A us unwound=true",
                                              "||work|span_end=A us unwound=true",
                                              "||cleanup|span_begin=C", "||cleanup|span_end=C us"});
}

TEST_CASE("a span has the process's fields, and no secret") {
  logged_lines log;
  REQUIRE_FALSE(sotto::configure({.fields = "env=test", .redact = "token,span_parent"}));
  // Only a thread that has been logging for a while writes straight into its queue.
  for (int round = 0; round < 4; ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    {
      SOTTO_SPAN(INFO, "plain {}", 1).with("n", 2);
      SOTTO_SPAN(INFO, "child");
    }
    { SOTTO_SPAN(INFO, "secret").with("token", "abc"); }
    CHECK(with_plain_ids(log.take()) ==
          strings{"||plain 1|env=test n=2 span_begin=A",
                  "||child|env=test span_begin=B span_parent=[redacted]",
                  "||child|env=test span_end=B span_parent=[redacted] us",
                  "||plain 1|env=test n=2 span_end=A us",
                  "||secret|env=test token=[redacted] span_begin=C",
                  "||secret|env=test token=[redacted] span_end=C us"});
  }
  REQUIRE_FALSE(sotto::configure({.fields = "", .redact = ""}));
}

TEST_CASE("a span's time covers its block") {
  logged_lines log;
  const auto before = std::chrono::steady_clock::now();
  {
    SOTTO_SPAN(INFO, "nap");
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
  }
  const std::chrono::duration<double, std::micro> around =
      std::chrono::steady_clock::now() - before;
  const std::string end = log.take().at(1);
  const double taken = std::stod(end.substr(end.find("us=") + 3));
  CHECK(taken >= 2900);
  CHECK(taken <= around.count() + 100);
}

TEST_CASE("a task's spans follow it to other threads, and are no parents to the thread's") {
  logged_lines log;
  {
    SOTTO_SPAN(INFO, "loop");
    suspended first = waits("first");
    suspended second = waits("second");
    first.resume();
    second.resume();
    { SOTTO_SPAN(INFO, "between"); }
    sotto::flush();
    std::thread([&] { first.resume(); }).join();
    sotto::flush();
    second.resume();
  }
  CHECK(with_plain_ids(log.take()) ==
        strings{"||loop|span_begin=A", "||first|span_begin=B span_parent=A",
                "||second|span_begin=C span_parent=A", "||between|span_begin=D span_parent=A",
                "||between|span_end=D span_parent=A us", "||after|span_begin=E span_parent=B",
                "||after|span_end=E span_parent=B us", "||first|span_end=B span_parent=A us",
                "||after|span_begin=F span_parent=C", "||after|span_end=F span_parent=C us",
                "||second|span_end=C span_parent=A us", "||loop|span_end=A us"});
}

TEST_CASE("spans outside any task may end in any order, and outlive their thread") {
  logged_lines log;
  suspended first = waits("first");
  std::thread([&] { first.handle.resume(); }).join();
  sotto::flush();
  std::thread([&] {
    suspended second = waits("second");
    suspended third = waits("third");
    second.handle.resume();
    third.handle.resume();
    first.destroy();
    second.destroy();
    third.destroy();
    SOTTO_SPAN(INFO, "alone");
  }).join();
  CHECK(with_plain_ids(log.take()) == strings{"||first|span_begin=A", "||second|span_begin=B",
                                              "||third|span_begin=C span_parent=B",
                                              "||first|span_end=A us", "||second|span_end=B us",
                                              "||third|span_end=C span_parent=B us",
                                              "||alone|span_begin=D", "||alone|span_end=D us"});
}

CHILD_SCENARIO(forks_inside_a_span) {
  pid_t child = 0;
  {
    SOTTO_SPAN(INFO, "inherited");
    child = fork();
    if (child == 0) {
      SOTTO_SPAN(INFO, "child");
    } else {
      wait(nullptr);
    }
  }
  if (child == 0) _exit(0);  // At exit, LeakSanitizer would warn of the parent's threads.
}

TEST_CASE("a forked child logs no end for a span that it inherited") {
  const support::scratch_folder folder;
  const auto child = support::run_scenario("forks_inside_a_span",
                                           {.env = {{"SOTTO_MODE", support::each_mode_name()},
                                                    {"SOTTO_RECORD", "info"},
                                                    {"SOTTO_RECORD_FILE", folder / "app.sotto"},
                                                    {"SOTTO_FORMAT", "{message} {fields}"}}});
  CHECK(with_plain_ids(support::lines_of(child.err)) ==
        strings{"inherited span_begin=A", "child span_begin=B", "child span_end=B us",
                "inherited span_end=A us"});
}

CHILD_SCENARIO(fails_inside_spans) {
  const sotto::sink_handle audit =
      sotto::add_sink([](const sotto::record&) {}, {.spec = "@audit=info", .exclusive = true});
  { SOTTO_SPAN(DEBUG, "finished"); }
  SOTTO_SPAN(DEBUG, "outer {}", 1).with("password", "hunter2");
  SOTTO_SPAN(IN("audit", INFO), "claimed");
  SOTTO_SPAN(DEBUG, "long {}", std::string(500, 'x'));
  SOTTO_SPAN(TRACE, "not recorded");
  for (int i = 0; i < 200; ++i) SOTTO_LOG(DEBUG, "filler");
  if (args.at(0) == "crash") std::raise(SIGSEGV);
  SOTTO_CHECK(args.empty());
}

TEST_CASE("a failed check and a crash report list the recorded spans that are open") {
  const support::scratch_folder folder;
  const auto child = support::run_scenario(
      "fails_inside_spans", {.env = {{"SOTTO_RECORD", "debug"},
                                     {"SOTTO_RECORD_FILE", folder / "app.sotto"},
                                     {"SOTTO_REDACT", "password"},
                                     {"TSAN_OPTIONS", "halt_on_error=1:report_signal_unsafe=0"},
                                     {"SOTTO_CRASH_HANDLER", "on"}},
                             .args = {GENERATE("check", "crash")}});
  CAPTURE(child);
  const std::size_t start = child.err.find("Open spans:\n");
  REQUIRE(start != std::string::npos);
  strings listed = support::lines_of(child.err.substr(start));
  REQUIRE(listed.size() > 3);
  CHECK_THAT(listed[3], support::ContainsSubstring("Recent history:"));
  CHECK(with_plain_ids({support::after_prefix(listed[1]), support::after_prefix(listed[2])}) ==
        strings{"outer 1 password=[redacted] span_begin=A",
                "long " + std::string(162, 'x') + "... span_begin=B span_parent=C"});
}
