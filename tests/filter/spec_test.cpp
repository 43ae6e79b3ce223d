// Which statements a spec turns on, and what a bad spec does.
#include <atomic>
#include <sotto/log.hpp>
#include <thread>

#include "filter/named_files.hpp"
#include "support/session.hpp"
#include "support/support.hpp"

namespace {

using support::ContainsSubstring;
using support::texts;

void use_spec(std::string_view spec) { REQUIRE(sotto::set_spec(spec).value_or("").empty()); }

void log_at_each_severity() {
  SOTTO_ERROR("error");
  SOTTO_WARNING("warning");
  SOTTO_INFO("info");
  SOTTO_VLOG(0, "0");
  SOTTO_DEBUG("debug");
  SOTTO_TRACE("trace");
  SOTTO_VLOG(99, "99");
}

bool selects(const std::string& pattern, std::string_view file) {
  support::session log(sotto::delivery_mode::sync, pattern + "=1");
  sotto::log_text(sotto::level::debug, file, 1, "x");
  return !log.take().empty();
}

// The line of `text` that holds `part`.
std::string line_with(std::string_view text, std::string_view part) {
  for (const auto& line : support::lines_of(text)) {
    if (support::contains(line, part)) return line;
  }
  return "no such line";
}

CHILD_SCENARIO(logs_in_two_files) {
  named_files::a_util();
  named_files::b_util();
  named_files::a_util();
  SOTTO_INFO("info");
}

CHILD_SCENARIO(layers_specs) {
  const auto show = [] {
    named_files::a_util();
    named_files::b_util();
    SOTTO_ERROR("-");
  };
  SOTTO_CHECK(!sotto::configure({.spec = "a/util=1"}));
  show();
  SOTTO_CHECK(!sotto::set_spec("util=1"));
  show();
  SOTTO_CHECK(!sotto::configure({.spec = "error"}));
  show();
}

support::run_result run_with(std::string_view scenario, support::environment env) {
  env.insert({{"SOTTO_FORMAT", "{message}"}, {"SOTTO_CONSOLE", "stdout"}});
  return support::run_scenario(scenario, {.env = env});
}

TEST_CASE("a statement is on at or below its threshold") {
  const texts all{"error", "warning", "info", "0", "debug", "trace", "99"};
  const std::pair<const char*, int> cases[] = {
      {"off", 0},   {"fatal", 0}, {"error", 1},     {"warning", 2},   {"Warn", 2},
      {"INFO", 3},  {"-1", 3},    {"", 3},          {" ,; ", 3},      {"0", 4},
      {"debug", 5}, {"1", 5},     {"*=1", 5},       {"DEFAULT=1", 5}, {"trace", 6},
      {"98", 6},    {"99", 7},    {"2,1", 5},       {"\t2\r\n", 6},   {" * = 2 ", 6},
      {"none", 0},  {"err", 1},   {"Critical", 1},  {"on", 5},        {"verbose", 6},
      {"v2", 6},    {"all", 7},   {"\"debug\"", 5}, {"*='1'", 5}};
  support::session log(support::each_mode());
  for (const auto& [spec, count] : cases) {
    CAPTURE(spec);
    use_spec(spec);
    log_at_each_severity();
    CHECK(log.take() == texts(all.begin(), all.begin() + count));
  }
}

TEST_CASE("a result depends on the current spec alone while other threads log") {
  support::session log(support::each_mode());
  std::atomic<bool> done{false};
  std::vector<std::thread> threads(4);
  for (auto& thread : threads) {
    thread = std::thread([&] {
      while (!done) {
        named_files::foo(50);
        named_files::busy();
        std::this_thread::yield();
      }
    });
  }
  const std::pair<const char*, texts> steps[] = {
      {"", {}}, {"foo=2", {"0", "1", "2"}}, {"f*=0", {"0"}}, {"foo=1", {"0", "1"}}, {"", {}}};
  for (int round = 0; round < 20; ++round) {
    for (const auto& [spec, expected] : steps) {
      CHECK_FALSE(sotto::set_spec(spec));
      for (int level = 0; level <= 3; ++level) named_files::foo(level);
      CHECK(log.take() == expected);
    }
  }
  done = true;
  for (auto& thread : threads) thread.join();
}

TEST_CASE("a path matches however the build spells the file") {
  using namespace named_files;
  for (const auto is_on : {plain, dotted, out_of_tree, absolute, detour, backslashes}) {
    for (const char* spec : {"src/a.cc=1", "./src/a.cc=1", "src\\a=1", "src/y/../a.cc=1"}) {
      CAPTURE(spec);
      use_spec(spec);
      CHECK(is_on());
    }
    use_spec("lib/a.cc=1,x/a.cc=1");
    CHECK_FALSE(is_on());
  }
}

TEST_CASE("a path matches whole trailing components") {
  const char* file = "../src/net/conn.cc";
  for (const char* pattern : {"conn", "conn.cc", "net/conn.cc", "src/net/conn.cc", "net/*", "src/*",
                              "c?nn", "*.cc", "s*n", "../src/net/conn.cc", "net//conn"}) {
    CAPTURE(pattern);
    CHECK(selects(pattern, file));
  }
  for (const char* pattern :
       {"onn.cc", "et/conn.cc", "net", "con", "conn.c", "conn.h", "src/conn.cc", "x/src/net/*"}) {
    CAPTURE(pattern);
    CHECK_FALSE(selects(pattern, file));
  }
  CHECK(selects("C:\\src\\a.cc", "C:\\src\\a.cc"));
  CHECK(selects("ws@2/a.cc", "/ci/ws@2/a.cc"));
  CHECK(selects("my project/a.cc", "/home/my project/a.cc"));
  CHECK(selects("debug?build/a.cc", "/home/debug build/a.cc"));
  CHECK_FALSE(selects("v1", "v1.2/Makefile"));
}

TEST_CASE("files of one name are set apart, and a header's statements are its own") {
  support::session log(support::each_mode(), "a/util.cc=1,helper.h=1");
  named_files::a_util();
  named_files::b_util();
  named_files::user();
  CHECK(log.take() == texts{"a", "helper"});
  use_spec("util=1,a/util=-1,user=1");
  named_files::a_util();
  named_files::b_util();
  named_files::user();
  CHECK(log.take() == texts{"b", "user"});
}

TEST_CASE("a line selector turns single statements on or off") {
  const std::pair<const char*, texts> cases[] = {
      {"conn.cc:120-140=2", {"120", "122", "140"}},
      {"conn:121=9", {"121", "122"}},
      {":141=2", {"122", "141"}},
      {" conn.cc : 120 - 121 = 3 ", {"120", "121", "122"}},
      {"conn:120-140=off,conn=9", {"119", "141"}},
      {"conn:121=off,conn:120-140=9", {"120", "122", "140"}},
      {"other.cc:120-140=9", {"122"}}};
  support::session log(support::each_mode());
  for (const auto& [spec, expected] : cases) {
    CAPTURE(spec);
    use_spec(spec);
    int evaluations = 0;
    named_files::conn(evaluations);
    CHECK(log.take() == expected);
    CHECK(evaluations == static_cast<int>(expected.size()));
  }
}

TEST_CASE("set_spec names a bad entry and changes nothing") {
  support::session log(sotto::delivery_mode::sync, "a/util=1");
  for (const std::string entry : {"foo=",
                                  "net/=2",
                                  "foo:1:2=1",
                                  "foo@a@b=1",
                                  "foo",
                                  "foo=100",
                                  "foo=-2",
                                  "foo=99999999999999999999",
                                  "foo=loud",
                                  "foo=1x",
                                  "foo=1 2",
                                  "foo=1=2",
                                  "foo:=1",
                                  "foo:9-3=1",
                                  "foo:1-=1",
                                  "foo:99999999999=1",
                                  "foo@=1",
                                  "info foo=2",
                                  "2\tfoo=3",
                                  "\"foo\"=2",
                                  "SOTTO_LOG=debug",
                                  "\u00a0foo=2"}) {
    CAPTURE(entry);
    CHECK_THAT(sotto::set_spec("b/util=1," + entry).value_or("accepted"), ContainsSubstring(entry));
    named_files::a_util();
    named_files::b_util();
    CHECK(log.take() == texts{"a"});
  }
}

TEST_CASE("a spec may be 64 KiB long and no longer") {
  const std::string longest = std::string(64 * 1024 - 1, ' ') + "1";
  use_spec(longest);
  CHECK_THAT(sotto::set_spec(longest + " ").value_or("accepted"), ContainsSubstring("64 KiB"));
}

TEST_CASE("a pattern full of wildcards does not take exponential time") {
  std::string pattern;
  for (int i = 0; i < 60; ++i) pattern += "*a";
  const std::string file = std::string(200, 'a') + ".cc";
  CHECK(selects(pattern, file));
  CHECK_FALSE(selects(pattern + "*b", file));
}

TEST_CASE("the environment's good entries apply, and each bad one warns once") {
  const texts bad{"foo=", "bar=99999999999999999999"};
  const auto child = run_with("logs_in_two_files",
                              {{"SOTTO_MODE", support::each_mode_name()},
                               {"SOTTO_LOG", " warning ,, " + bad[0] + "; a/util = 1 ;" + bad[1]}});
  CAPTURE(child);
  CHECK(child.out == "a\na\n");
  const auto warnings = support::lines_of(child.err);
  REQUIRE(warnings.size() == bad.size());
  for (std::size_t i = 0; i < bad.size(); ++i) {
    CHECK_THAT(warnings[i], support::StartsWith("sotto: ") && ContainsSubstring("SOTTO_LOG") &&
                                ContainsSubstring(sotto::set_spec(bad[i]).value_or("accepted")));
  }
}

CHILD_SCENARIO(logs_on_a_channel) {
  for (int i = 0; i < 2; ++i) {
    sotto::log_text(sotto::level::info, "src/net/conn.cc", 1, "a", "db.pool");
    sotto::log_text(sotto::level::info, "src/net/dial.cc", 1, "b", "rpc");
  }
}

TEST_CASE("an entry that was meant for a channel, a folder or everything says what to write") {
  const std::pair<const char*, const char*> cases[] = {{"rpc=debug", "'@rpc=debug'"},
                                                       {"RPC=debug", "'@rpc=debug'"},
                                                       {"db=debug", "'@db*=debug'"},
                                                       {"db*=2", "'@db*=2'"},
                                                       {"net=debug", "'net/*=debug'"},
                                                       {"src/net = 2", "'src/net/*=2'"},
                                                       {"*et=2", "'*et/*=2'"},
                                                       {"conn=2,net=2", "'net/*=2'"},
                                                       {"v=2", "write '2'"},
                                                       {"all=debug", "write 'debug'"},
                                                       {"root=debug", "write 'debug'"},
                                                       {"LEVEL=debug", "write 'debug'"}};
  for (const auto& [spec, advice] : cases) {
    const auto child = run_with("logs_on_a_channel", {{"SOTTO_LOG", spec}});
    CAPTURE(spec, child);
    CHECK(support::lines_of(child.err).size() == 1);
    CHECK_THAT(child.err, ContainsSubstring(advice));
  }
  for (const char* spec :
       {"conn=2", "@rpc=2,net/*=2", "not_seen_yet=2", "*n*=2", "lib/net=2", "src/*@other=2"}) {
    CAPTURE(spec);
    CHECK(run_with("logs_on_a_channel", {{"SOTTO_LOG", spec}}).err.empty());
  }
}

TEST_CASE("set_spec overrides the environment, which overrides configure") {
  CHECK(run_with("layers_specs", {}).out == "a\n-\na\nb\n-\na\nb\n-\n");
  CHECK(run_with("layers_specs", {{"SOTTO_LOG", "b/util=1"}}).out == "b\n-\na\nb\n-\na\nb\n-\n");
}

TEST_CASE("explain shows each file's threshold, its entry, and the entries that match nothing") {
  support::session log(sotto::delivery_mode::sync, "error,a/u*=17,tpyo.cc=3");
  named_files::a_util();
  named_files::b_util();
  const std::string text = sotto::explain();
  CAPTURE(text);
  CHECK_THAT(line_with(text, "a/util.cc"), ContainsSubstring("a/u*=17"));
  CHECK_THAT(line_with(text, "b/util.cc"), ContainsSubstring("error"));
  CHECK(support::count(text.substr(text.find("b/util.cc")), "tpyo.cc=3") == 1);
}

TEST_CASE("SOTTO_EXPLAIN prints the explanation at exit") {
  support::environment env{{"SOTTO_LOG", "a/u*=17,tpyo.cc=3"}};
  CHECK(run_with("logs_in_two_files", env).err.empty());
  env["SOTTO_EXPLAIN"] = "1";
  const auto child = run_with("logs_in_two_files", env);
  CAPTURE(child);
  CHECK_THAT(line_with(child.err, "a/util.cc"), ContainsSubstring("a/u*=17"));
  CHECK_THAT(line_with(child.err, "b/util.cc"), ContainsSubstring("info"));
  CHECK_THAT(child.err, ContainsSubstring("tpyo.cc=3"));
}

}  // namespace
