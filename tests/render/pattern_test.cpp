// Patterns: every name, times, widths, and what a bad pattern is told.
#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <random>
#include <sotto/capture.hpp>
#include <sotto/configure.hpp>
#include <sotto/log.hpp>
#include <sotto/sink.hpp>
#include <string>
#include <thread>
#include <utility>

#include "support/logging.hpp"
#include "support/support.hpp"

namespace {

using support::ContainsSubstring;

constexpr int sample_line = __LINE__ + 5;

void log_sample() {
  SOTTO_CONTEXT("outer");
  SOTTO_CONTEXT("inner {}", 2);
  SOTTO_LOG(IN("db", WARNING), "héllo").with("a", 1).with("b", "x y");
}

std::string sample_in(const std::string& pattern) {
  sotto::capture captured({.format = pattern});
  log_sample();
  return captured.text();
}

std::string error_of(const std::string& pattern) {
  return sotto::configure({.format = pattern}).value_or("");
}

}  // namespace

TEST_CASE("each name of a pattern gives its part of the record") {
  const support::quiet_console quiet(support::each_mode());
  CHECK(sample_in("{level} {letter}") == "warning W\n");
  CHECK(sample_in("{pid}/{thread}") == fmt::format("{}/{}\n", getpid(), gettid()));
  CHECK(sample_in("{file}:{line}") == fmt::format("pattern_test.cpp:{}\n", sample_line));
  CHECK(sample_in("{path}") == __FILE__ "\n");
  CHECK(sample_in("{function} @{channel}") == "log_sample @db\n");
  CHECK(sample_in("{context}|{message}|{fields}") == "outer: inner 2|héllo|a=1 b=\"x y\"\n");
  CHECK(sample_in("{fields.b}|{fields.a:>3}|{fields.B}|{fields.key}") == "x y|  1||\n");
  CHECK(sample_in("{{{message}}} 100%") == "{héllo} 100%\n");
}

TEST_CASE("a part may be escaped for a JSON string, and a verbose level is a number") {
  const support::quiet_console quiet(support::each_mode(), "3");
  sotto::capture captured({.format = "{verbosity}/{v} {message:json} {fields: JSON }"});
  SOTTO_WARNING("a\"\n\x1b").with("k", "x y");
  SOTTO_VLOG(3, "b");
  CHECK(captured.text() == R"(0/ a\"\n\u001b k=\"x y\")"
                           "\n3/3 b \n");
}

TEST_CASE("a width pads by characters and never cuts") {
  const support::quiet_console quiet;
  CHECK(sample_in("[{level:<9}][{level:>9}][{level:<2}]") == "[warning  ][  warning][warning]\n");
  CHECK(sample_in("[{message:>7}]") == "[  héllo]\n");
}

TEST_CASE("a record carries the name of the thread that logged it") {
  const support::quiet_console quiet(support::each_mode());
  sotto::capture captured({.format = "{thread_name} {thread}"});
  pid_t worker = 0;
  std::thread([&] {
    pthread_setname_np(pthread_self(), "io\nworker");
    worker = gettid();
    SOTTO_INFO("x");
  }).join();
  CHECK(captured.text() == fmt::format("io\\nworker {}\n", worker));
}

// Prints each record in the given pattern, after its own time in nanoseconds.
CHILD_SCENARIO(prints_times) {
  const auto handle = sotto::add_sink(
      [](const sotto::record& record) {
        fmt::print("{} {}", std::chrono::nanoseconds(record.time.time_since_epoch()).count(),
                   record.text);
      },
      {.format = args.at(0)});
  SOTTO_INFO("x");
}

TEST_CASE("times are local or UTC, and agree with date(1)") {
  const std::string zone = GENERATE("UTC0", "NPT-5:45", "NST3:30");
  const auto [pattern, date_format] = GENERATE(table<std::string, std::string>({
      {"{time:%Y %m %d %H %M %S %z}", "%Y %m %d %H %M %S %z"},
      {"{time:%FT%T.%e|%f|%N 100%%}", "%FT%T.%3N|%6N|%N 100%%"},
      {"{time}", "%F %T.%6N"},
      {"{utc:%F %T %z}", "%F %T %z"},
      {"{utc}", "%FT%T.%6NZ"},
  }));
  const auto child =
      support::run_scenario("prints_times", {.env = {{"TZ", zone}}, .args = {pattern}});
  CAPTURE(zone, pattern, child);
  const std::size_t blank = child.out.find(' ');
  REQUIRE(blank != std::string::npos);
  const std::string instant = child.out.substr(0, blank).insert(blank - 9, ".");

  const auto date = support::run({"date", "-d", "@" + instant, "+" + date_format},
                                 {.env = {{"TZ", pattern.starts_with("{utc") ? "UTC0" : zone}}});
  CHECK(child.out.substr(blank + 1) == date.out);
}

TEST_CASE("a bad pattern's message names the place and the cause") {
  const auto [pattern, place, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"{time} {mesage}", "column 8", "mesage"},
      {"ab {message", "column 4", "}"},
      {"{message} }", "column 11", "}}"},
      {"{}", "column 1", "thread_name"},
      {"a {time:%H%Q}", "column 3", "'%Q'"},
      {"{time:%}", "column 1", "'%'"},
      {"{time:HH:mm:ss}", "column 1", "%T"},
      {"a{utc:<30}", "column 2", "%T"},
      {"{level:wide}", "column 1", "width"},
      {"{level:<99999999999999999999}", "column 1", "width"},
  }));
  CAPTURE(pattern);
  CHECK_THAT(error_of(pattern), ContainsSubstring(place) && ContainsSubstring(cause));
}

TEST_CASE("a misspelt format is not taken for a pattern that prints only itself") {
  CHECK_THAT(error_of("jsno"), ContainsSubstring("json"));
  CHECK_THAT(error_of("%v"), ContainsSubstring("{message}"));
  CHECK(error_of(" JSON ").empty());
}

TEST_CASE("any pattern is either refused or gives one line a record") {
  const support::quiet_console quiet;
  const std::array pieces{"{", "}",    ":",     "<",     ">",     "%",
                          "9", "time", "level", "{line", "{utc:", "f"};
  std::mt19937 random(3);
  int accepted = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string pattern = "{message}";
    for (auto left = random() % 6; left > 0; --left) pattern += pieces[random() % pieces.size()];
    if (!error_of(pattern).empty()) continue;
    ++accepted;
    CAPTURE(pattern);
    REQUIRE(support::count(sample_in(pattern), "\n") == 1);
  }
  CHECK(accepted > 100);
}
