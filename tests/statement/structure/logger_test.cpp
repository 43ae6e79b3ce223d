// Loggers, TO and log_record.
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sotto/call_trace.hpp>
#include <sotto/logger.hpp>
#include <thread>

#include "lines.hpp"

// No logger is known when the floor is applied, so only its entry for the path counts.
#define SOTTO_FLOOR "logger_test.cpp=3,@*=error"

namespace {

using namespace std::chrono_literals;
using sotto::level;

struct point {
  int x;
};

std::ostream& operator<<(std::ostream& stream, point value) { return stream << 'p' << value.x; }

TEST_CASE("a logger works in every macro, and evaluates no operand while it is off") {
  const bool is_on = GENERATE(true, false);
  logged_lines log(is_on ? "error,@db=2" : "3,@db=error");
  const sotto::logger db = sotto::logger(std::string("db")).with("conn", 7);
  int evaluated = 0;
  int chosen = 0;
  const auto pick = [&]() -> const sotto::logger& { return ++chosen, db; };
  const auto severity = [&] { return ++chosen, level::warning; };
  const int two = 2;

  SOTTO_LOG(TO(pick(), INFO), "{}", ++evaluated);
  SOTTO_LOG(TO(pick(), V(two))) << ++evaluated;
  SOTTO_LOG(TO(pick(), AT(severity())), "{}", ++evaluated);
  SOTTO_LOG_IF(TO(pick(), DEBUG), true, fmt::runtime("{}"), ++evaluated);
  SOTTO_LOG_EVERY_N(TO(pick(), TRACE), 1, "{}", ++evaluated);
  SOTTO_LOG_FIRST_N(TO(pick(), AT(severity())), 100) << ++evaluated;
  SOTTO_LOG_EVERY_T(TO(pick(), INFO), 0s, "{}", ++evaluated);
  errno = EDOM;
  SOTTO_PLOG(TO(pick(), INFO), "{}", ++evaluated);
  {
    SOTTO_CALL_TRACE(call, TO(pick(), AT(severity())), "f", ++evaluated);
    SOTTO_CALL_TRACE(named, TO(pick(), DEBUG), "g", ++evaluated);
  }
  CHECK(SOTTO_IS_ON(TO(pick(), TRACE)) == is_on);
  CHECK(SOTTO_IS_ON(TO(pick(), AT(severity()))) == is_on);
  CHECK(chosen == 16);
  CHECK(evaluated == (is_on ? 10 : 0));

  const strings lines = log.take();
  REQUIRE(lines.size() == (is_on ? 10 : 0));
  if (!is_on) return;
  for (std::size_t i = 0; i < 7; ++i) CHECK(lines[i] == "db||" + std::to_string(i + 1) + "|conn=7");
  CHECK(lines[7] == "db||8: Numerical argument out of domain [33]|conn=7");
  CHECK(lines[8].starts_with("db||g(10) -> no reply|conn=7 us="));
  CHECK(lines[9].starts_with("db||f(9) -> no reply|conn=7 us="));
}

TEST_CASE("one statement follows the spec for each logger that it is given, as the spec changes") {
  logged_lines log("@a=debug");
  const auto say = [](const char* name) { SOTTO_LOG(TO(sotto::logger(name), DEBUG), "{}", name); };
  for (const char* name : {"a", "b", "a"}) say(name);
  REQUIRE_FALSE(sotto::set_spec("logger_test*@b=debug,other*@a=debug"));
  for (const char* name : {"a", "b", static_cast<const char*>(nullptr)}) say(name);
  CHECK(log.take() == strings{"a||a|", "a||a|", "b||b|"});
}

TEST_CASE("a logger obeys the floor of its path") {
  logged_lines log("4");
  const sotto::logger db("db");
  for (const int n : {3, 4}) {
    SOTTO_LOG(TO(db, V(n)), "v{}", n);
    SOTTO_LOG(TO(db, AT(sotto::verbose(n))), "at{}", n);
  }
  SOTTO_LOG(TO(db, V(4)), "compiled out");
  CHECK(log.take() == strings{"db||v3|", "db||at3|"});
}

TEST_CASE("a logger's fields come between those of scopes and the record's own") {
  logged_lines log;
  std::string text = "first";
  const sotto::logger base = sotto::logger().with("text", text).with("at", point{1});
  const sotto::logger copy = base.with("more", true);
  text = "changed";
  SOTTO_CONTEXT("job");
  const sotto::scoped_field request("request", 7);
  for (int i = 0; i < 3; ++i) SOTTO_LOG(TO(base, INFO), "{}", i);
  SOTTO_LOG(TO(copy, INFO), "{}", 3).with("own", 1) << point{2};
  std::thread([copy] { SOTTO_LOG(TO(copy.with("k", 1), INFO)); }).join();
  CHECK(log.take() == strings{"|job|0|request=7 text=first at=p1",
                              "|job|1|request=7 text=first at=p1",
                              "|job|2|request=7 text=first at=p1",
                              "|job|3p2|request=7 text=first at=p1 more=true own=1",
                              "|||text=first at=p1 more=true k=1"});
}

TEST_CASE("a fatal through a logger stops the program, whatever the spec") {
  logged_lines log("off");
  const sotto::logger db = sotto::logger("db").with("conn", 7);
  const auto ends = [&]() -> int { SOTTO_LOG(TO(db, FATAL), "named"); };
  CHECK(OUTCOME(ends()) == "named");
  CHECK(OUTCOME(SOTTO_LOG(TO(db, AT(level::fatal))) << "chosen") == "chosen");
  CHECK(log.take() == strings{"db||named|conn=7", "db||chosen|conn=7"});
}

CHILD_SCENARIO(names_loggers) {
  for (int i = 0; i < 2; ++i) SOTTO_LOG(TO(sotto::logger(" a b=c\n"), INFO), "bad");
  for (int i = 0; i < 5000; ++i) {
    const sotto::logger each("n" + std::to_string(i));
    SOTTO_LOG_IF(TO(each, INFO), i == 4094 || i == 4095, "many");
  }
  SOTTO_LOG(TO(sotto::logger("n0"), INFO), "known");
}

TEST_CASE("a bad name and too many names each give one warning, and lose no record") {
  const auto child = support::run_scenario(
      "names_loggers", {.env = {{"SOTTO_FORMAT", "{channel}|{message}|{fields}"},
                                {"SOTTO_CONSOLE", "stdout"},
                                {"SOTTO_MODE", support::each_mode_name()}}});
  CHECK(support::lines_of(child.out) == strings{"_a b_c_|bad|", "_a b_c_|bad|", "n4094|many|",
                                                "overflow|many|logger=n4095", "n0|known|"});
  const strings warnings = support::lines_of(child.err);
  REQUIRE(warnings.size() == 2);
  CHECK_THAT(warnings[0], support::ContainsSubstring("its channel is '_a b_c_'"));
  CHECK_THAT(warnings[1], support::ContainsSubstring("4096 different names"));
}

CHILD_SCENARIO(makes_loggers) {
  const auto resident_after = [](int loggers) {
    for (int i = 0; i < loggers; ++i) {
      const sotto::logger each = sotto::logger("n" + std::to_string(i % 100)).with("request", i);
      SOTTO_LOG_IF(TO(each, INFO), i % 101 == 0, "served");
    }
    long pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * ::sysconf(_SC_PAGESIZE);
  };
  const long warm = resident_after(50'000);
  std::cout << resident_after(1'000'000) - warm;
}

TEST_CASE("a million short-lived loggers leave memory flat") {
  if (support::any_sanitizer_is_on() || support::is_emulated())
    return support::note_skipped("sanitizers and emulators hold on to memory");
  const auto child = support::run_scenario(
      "makes_loggers", {.env = {{"SOTTO_FILE", "/dev/null"}, {"SOTTO_MODE", "sync"}}});
  CAPTURE(child);
  REQUIRE(child.status == 0);
  CHECK(std::stol(child.out) < 1'000'000);
}

TEST_CASE("log_record keeps what it is given, and obeys the spec") {
  const support::session session(support::each_mode(), "warning,bridge.py@py=info");
  const support::scratch_folder folder;
  REQUIRE_FALSE(sotto::configure({.record = "info", .record_file = folder / "app.sotto"}));
  sotto::capture captured({.format = "json"});
  sotto::capture place({.format = "{function}:{line}"});
  const sotto::scoped_field request("request", 7);
  const sotto::field fields[] = {{"ok", true}, {"ms", 1.5}, {"user", std::string_view("ann")}};
  sotto::record given{.time = std::chrono::sys_seconds(1'000'000'000s),
                      .file = "bridge.py",
                      .line = 12,
                      .function = "handle",
                      .channel = "py",
                      .context = "job",
                      .message = "{} stays",
                      .fields = fields};
  sotto::log_record(given);
  const std::string history = sotto::recent_history(1);
  REQUIRE_FALSE(sotto::configure({.record = ""}));
  given.file = "other.py";
  sotto::log_record(given);

  REQUIRE(captured.messages() == strings{"{} stays"});
  for (const char* part : {R"("time":"2001-09-09T01:46:40.000000Z")", "bridge.py",
                           R"("channel":"py")", R"({"request":7,"ok":true,"ms":1.5,"user":"ann"})"})
    CHECK_THAT(captured.text(), support::ContainsSubstring(part));
  CHECK(place.text() == "handle:12\n");
  CHECK(history.starts_with("I200109"));
  CHECK(history.ends_with("bridge.py:12] job: {} stays request=7 ok=true ms=1.5 user=ann\n"));

  given.level = level::fatal;
  CHECK(OUTCOME(sotto::log_record(given)) == "{} stays");
}

TEST_CASE("every recorded record keeps its given time and its context, printed or not") {
  const support::session session(support::each_mode(), GENERATE("info", "off"));
  const support::scratch_folder folder;
  REQUIRE_FALSE(sotto::configure({.record = "info", .record_file = folder / "app.sotto"}));
  for (int i = 0; i < 5; ++i) {
    sotto::log_record(
        {.time = std::chrono::sys_seconds(1'000'000'000s), .context = "job", .message = "given"});
  }
  const std::string history = sotto::recent_history();
  REQUIRE_FALSE(sotto::configure({.record = ""}));
  CHECK(support::count(history, "I200109") == 5);
  CHECK(support::count(history, "] job: given\n") == 5);
}

CHILD_SCENARIO(logs_other_times) {
  const sotto::scoped_field token("token", "old secret");
  const sotto::logger db = sotto::logger("db").with("password", "old secret");
  SOTTO_CHECK(!sotto::configure({.fields = "service=api", .redact = "token,password"}));
  for (const auto time : {1'000'000'000s, 4'000'000'000s})
    sotto::log_record({.time = std::chrono::sys_seconds(time), .message = "given"});
  for (int i = 0; i < 3; ++i) SOTTO_LOG(TO(db, INFO), "{}", i);
}

TEST_CASE("a given time starts no dated file, and older scopes and loggers are redacted") {
  const support::scratch_folder folder;
  support::run_scenario("logs_other_times", {.env = {{"SOTTO_MODE", support::each_mode_name()},
                                                     {"SOTTO_FORMAT", "json"},
                                                     {"SOTTO_FILE", folder / "%Y.log"}}});
  CHECK_FALSE(std::filesystem::exists(folder / "2001.log"));
  CHECK_FALSE(std::filesystem::exists(folder / "2096.log"));
  std::string text;
  for (const auto& file : std::filesystem::directory_iterator(folder / "."))
    text += support::read_file(file.path());
  CHECK(support::count(text, R"("time":"2096-)") == 1);
  CHECK(support::count(text, "[redacted]") == 8);
}

}  // namespace
