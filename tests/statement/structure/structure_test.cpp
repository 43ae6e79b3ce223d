// Fields, contexts, scoped fields and channels.
#include <fmt/format.h>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <ostream>
#include <sotto/capture.hpp>
#include <sotto/configure.hpp>
#include <sotto/log.hpp>
#include <sotto/sink.hpp>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "support/logging.hpp"
#include "support/support.hpp"

namespace {

using namespace std::chrono_literals;
using strings = std::vector<std::string>;

struct point {
  int x;
  int y;
};

std::ostream& operator<<(std::ostream& stream, const point& value) {
  return stream << value.x << ',' << value.y;
}

enum class colour { red = 3 };

// Counts how often it is formatted, and logs while it is if asked to.
struct witness {
  int* formatted;
  bool logs = false;
};

// Each record's line in the text format, without the prefix.
strings bodies(sotto::capture& captured) {
  strings lines = support::lines_of(captured.text());
  for (std::string& line : lines) line = support::after_prefix(line);
  return lines;
}

std::string json_fields(sotto::capture& captured) {
  const std::string line = captured.text();
  const std::size_t start = line.find("\"fields\":") + 9;
  return line.substr(start, line.size() - start - 2);
}

}  // namespace

template <>
struct fmt::formatter<witness> : fmt::formatter<std::string_view> {
  auto format(const witness& value, format_context& context) const {
    ++*value.formatted;
    if (value.logs) SOTTO_INFO("from the formatter");
    return formatter<std::string_view>::format("seen", context);
  }
};

TEST_CASE("fields keep their types") {
  const support::quiet_console quiet(support::each_mode());
  sotto::capture captured({.format = "json"});
  const char* const null_text = nullptr;
  SOTTO_INFO("m")
      .with("bool", true)
      .with("least", std::numeric_limits<std::int64_t>::min())
      .with("most", std::numeric_limits<std::uint64_t>::max())
      .with("byte", std::uint8_t{65})
      .with("char", 'c')
      .with("float", 0.1F)
      .with("double", 2.5)
      .with("digits", std::string("12"))
      .with("null", null_text)
      .with("enum", colour::red)
      .with("streamed", point{1, 2});
  CHECK(json_fields(captured) ==
        R"({"bool":true,"least":-9223372036854775808,"most":18446744073709551615,"byte":65,)"
        R"json("char":"c","float":0.1,"double":2.5,"digits":"12","null":"(null)","enum":3,)json"
        R"("streamed":"1,2"})");
}

TEST_CASE("a path is shown without quotes of its own, and an exception by its message") {
  const support::quiet_console quiet(support::each_mode());
  sotto::capture captured({.format = "json"});
  const sotto::scoped_field folder("folder", std::filesystem::path("/a"));
  SOTTO_INFO("m").with("file", std::filesystem::path("b c")).with("error", std::range_error("far"));
  CHECK(json_fields(captured) == R"({"folder":"/a","file":"b c","error":"far"})");
}

TEST_CASE("JSON never repeats a key: the last field of a name wins") {
  const support::quiet_console quiet(support::each_mode());
  sotto::capture captured({.format = "json"});
  const sotto::scoped_field outer("id", 1);
  const sotto::scoped_field user("user", "id");
  const sotto::scoped_field inner("id", 2);
  SOTTO_INFO("m").with("id", 3).with("ids", "user");
  CHECK(json_fields(captured) == R"({"user":"id","id":3,"ids":"user"})");
}

TEST_CASE("fields go with a format, with operands, or alone") {
  const support::quiet_console quiet(support::each_mode());
  sotto::capture captured;
  SOTTO_INFO("a{}", 1).with("k", 1) << 'b' << 2;
  SOTTO_LOG(INFO).with("k", 2) << std::hex << 255;
  SOTTO_LOG(INFO).with("k", 3).with("l", 4);
  CHECK(bodies(captured) == strings{"a1b2 k=1", "ff k=2", "k=3 l=4"});
}

TEST_CASE("the fields of a statement that is off are not evaluated") {
  const support::quiet_console quiet;
  int evaluated = 0;
  SOTTO_DEBUG("off").with("k", ++evaluated);
  SOTTO_CHECK(true).with("k", ++evaluated);
  CHECK(evaluated == 0);
}

TEST_CASE("contexts and scoped fields nest, and end with their scopes") {
  const support::quiet_console quiet(support::each_mode());
  sotto::capture captured;
  {
    SOTTO_CONTEXT("pass {}", "fold");
    const sotto::scoped_field request("request", 7);
    SOTTO_CONTEXT("{}", "");
    SOTTO_INFO("a").with("own", 1);
    try {
      SOTTO_CONTEXT("node {}", point{1, 2}.x);
      const sotto::scoped_field user("user", "ann");
      SOTTO_LOG(INFO) << "b";
      throw std::runtime_error("leaves the scope");
    } catch (const std::runtime_error&) {
      SOTTO_INFO("c");
    }
  }
  SOTTO_INFO("d");
  CHECK(bodies(captured) == strings{"pass fold: a request=7 own=1",
                                    "pass fold: node 1: b request=7 user=ann",
                                    "pass fold: c request=7", "d"});
}

TEST_CASE("a scope belongs to its thread") {
  const support::quiet_console quiet(support::each_mode());
  sotto::capture captured;
  SOTTO_CONTEXT("main");
  const sotto::scoped_field field("thread", "main");
  std::thread([] {
    SOTTO_CONTEXT("worker");
    SOTTO_INFO("a");
  }).join();
  CHECK(bodies(captured) == strings{"worker: a"});
}

TEST_CASE("a scope may be made of temporaries") {
  const support::quiet_console quiet(support::each_mode());
  sotto::capture captured;
  const std::string text(40, 'x');
  {
    SOTTO_CONTEXT("{} {} {}", text + "1", std::string_view(text + "2"), (text + "3").c_str());
    const sotto::scoped_field owned(text + "k", text + "4");
    const sotto::scoped_field viewed("v", std::string_view(text + "5"));
    SOTTO_INFO("m");
  }
  CHECK(bodies(captured) == strings{fmt::format("{0}1 {0}2 {0}3: m {0}k={0}4 v={0}5", text)});
}

TEST_CASE("a context formats nothing until a record is logged") {
  const support::quiet_console quiet(support::each_mode());
  sotto::capture captured;
  int formatted = 0;
  SOTTO_CONTEXT("{}", witness{&formatted});
  SOTTO_DEBUG("off");
  CHECK(formatted == 0);
  SOTTO_INFO("on");
  CHECK(bodies(captured) == strings{"seen: on"});
}

TEST_CASE("a context whose formatter logs does not recurse") {
  const support::quiet_console quiet(support::each_mode());
  sotto::capture captured;
  int formatted = 0;
  SOTTO_CONTEXT("{}", witness{&formatted, true});
  SOTTO_INFO("outer");
  CHECK(formatted == 1);
  CHECK(captured.messages() == strings{"from the formatter", "outer"});
}

TEST_CASE("scoped fields may end in any order, as members and coroutines make them") {
  const support::quiet_console quiet(support::each_mode());
  sotto::capture captured;
  auto first = std::make_unique<sotto::scoped_field<int>>("a", 1);
  auto second = std::make_unique<sotto::scoped_field<int>>("b", 2);
  first.reset();
  SOTTO_INFO("m");
  second.reset();
  SOTTO_INFO("m");
  CHECK(bodies(captured) == strings{"m b=2", "m"});
}

TEST_CASE("a failed check carries its fields and scopes") {
  const support::quiet_console quiet(support::each_mode());
  REQUIRE_FALSE(sotto::configure({.on_fatal = sotto::fatal_action::throw_error}));
  sotto::capture captured;
  SOTTO_CONTEXT("job");
  const sotto::scoped_field request("request", 7);
  const auto check = [](int size) { SOTTO_CHECK_EQ(size, 3, "bad {}", "shape").with("k", 1); };
  CHECK_THROWS_AS(check(2), sotto::fatal_error);
  CHECK(bodies(captured).at(0) == "job: Check failed: size == 3 (2 vs. 3) bad shape request=7 k=1");
}

TEST_CASE("a channel works with every macro that takes a level") {
  const bool is_on = GENERATE(true, false);
  const support::quiet_console quiet(support::each_mode(), is_on ? "error,@net=2" : "9,@net=error");
  sotto::capture captured({.format = "{channel} {message}"});
  const int verbosity = 2;
  SOTTO_LOG(IN("net", INFO), "log");
  SOTTO_LOG(IN("net", V(verbosity))) << "verbose";
  SOTTO_LOG_IF(IN("net", DEBUG), true, "if");
  SOTTO_LOG_EVERY_N(IN("net", TRACE), 1, "every n");
  SOTTO_LOG_FIRST_N(IN("net", WARNING), 100, "first n");
  SOTTO_LOG_EVERY_T(IN("net", INFO), 0s, "every t");
  errno = ENOENT;
  SOTTO_PLOG(IN("net", INFO), "plog");
  SOTTO_DLOG(IN("net", INFO), "dlog");

  strings expected{"net log",
                   "net verbose",
                   "net if",
                   "net every n",
                   "net first n",
                   "net every t",
                   "net plog: No such file or directory [2]"};
#ifndef NDEBUG
  expected.emplace_back("net dlog");
#endif
  CHECK(support::lines_of(captured.text()) == (is_on ? expected : strings{}));
  CHECK(SOTTO_IS_ON(IN("net", TRACE)) == is_on);
}

TEST_CASE("channels combine with file patterns") {
  const auto [spec, expected] = GENERATE(table<std::string, std::string>({
      {"info", "000"},
      {"structure*=1", "111"},
      {"@net=1", "010"},
      {"structure*@net=1", "010"},
      {"conv*@net=1", "000"},
      {"@net=info,structure_test.cpp=1", "101"},
      {"structure*@net=info,@net=1,@disk=1", "001"},
  }));
  const support::quiet_console quiet(sotto::delivery_mode::sync, spec);
  CAPTURE(spec);
  CHECK(fmt::format("{:d}{:d}{:d}", SOTTO_IS_ON(DEBUG), SOTTO_IS_ON(IN("net", DEBUG)),
                    SOTTO_IS_ON(IN("disk", DEBUG))) == expected);
}

CHILD_SCENARIO(logs_every_t) {
  const auto log = [](auto period) { SOTTO_LOG_EVERY_T(INFO, period, "tick"); };
  for (int i = 0; i < 6; ++i) log(24h);
  log(0h);
}

TEST_CASE("an every-T record says how many it suppressed") {
  const auto child =
      support::run_scenario("logs_every_t", {.env = {{"SOTTO_FORMAT", "{message}|{fields}"}}});
  CHECK(child.err == "tick|\ntick|suppressed=5\n");
}
