// What the dialects do beyond, or unlike, the real glog. The scenarios are in *_scenarios.cpp.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include "support/support.hpp"

namespace {

namespace fs = std::filesystem;
using support::ContainsSubstring;
using support::environment;

// The messages on stderr, with '|' after each.
std::string messages(const std::string& scenario, environment env,
                     const support::command& args = {}) {
  env.insert({"SOTTO_FORMAT", "{message}|"});
  const auto child = support::run_scenario(scenario, {.env = env, .args = args});
  CAPTURE(child);
  CHECK(child.status == 0);
  std::string text = child.err;
  std::erase(text, '\n');
  return text;
}

std::vector<std::string> contents_of_files(const support::scratch_folder& folder) {
  std::vector<std::string> contents;
  for (const auto& each : fs::directory_iterator(folder.path())) {
    if (!each.is_symlink()) contents.push_back(support::read_file(each));
  }
  return contents;
}

std::string either_mode() { return GENERATE("sync", "async"); }

}  // namespace

TEST_CASE("a SOTTO_LOG entry wins over glog's flags, in the files that it covers") {
  CHECK(messages("glog_levels", {{"GLOG_v", "2"}, {"SOTTO_LOG", "warning"}}) == "warning|");
  CHECK(messages("glog_levels", {{"GLOG_minloglevel", "2"}, {"SOTTO_LOG", "glog_scenarios=1"}}) ==
        "info|warning|v0|v1|");
  CHECK(messages("glog_levels", {{"GLOG_vmodule", "glog*=0"}, {"SOTTO_LOG", "@glog=1"}}) ==
        "info|warning|v0|v1|");
  CHECK(messages("glog_levels", {{"GLOG_v", "1"}, {"SOTTO_LOG", "other=off"}}) ==
        "info|warning|v0|v1|");
  CHECK(messages("glog_levels", {{"GLOG_v", "1"}, {"SOTTO_LOG", "glog_scenarios:1=off"}}) ==
        "info|warning|v0|v1|");
}

TEST_CASE("a VLOG follows each change of the flags and of the spec") {
  CHECK(messages("glog_follows_changes", {{"SOTTO_MODE", either_mode()}}) ==
        "v raised|spec elsewhere|minloglevel lowered|");
}

TEST_CASE("the recorder does not move the count of a verbose rate limit") {
  const support::scratch_folder folder;
  const std::string recorded = GENERATE("", "1");
  CHECK(messages("glog_limits_verbose_rates",
                 {{"SOTTO_RECORD", recorded}, {"XDG_RUNTIME_DIR", folder.path()}}) ==
        "first 5|every 5 counter 1|hourly 5|first 6|every 8 counter 4|");
}

TEST_CASE("a bad GLOG_ value gives one warning, and the rest applies") {
  const std::string text = messages(
      "glog_levels", {{"GLOG_v", "two"}, {"GLOG_vmodule", " nonsense ;, glog_scenarios = 1\r\n"}});
  CHECK(text ==
        "sotto: GLOG_v: 'two' is not a whole number"
        "sotto: vmodule: bad entry 'nonsense': it must be a name, '=' and a whole number"
        "info|warning|v0|v1|");
}

TEST_CASE("SOTTO_FILE and SOTTO_CONSOLE replace glog's outputs, and SOTTO_FORMAT its format") {
  const support::scratch_folder folder;
  environment env{{"GLOG_log_dir", folder.path()}, {"SOTTO_FORMAT", "{message}"}};
  const auto run = [&env] {
    return support::run_scenario("glog_levels", {.env = env, .args = {"init"}});
  };
  SECTION("file") {
    env.insert({{"SOTTO_FILE", folder / "one.log"}, {"GLOG_alsologtostderr", "1"}});
    CHECK(run().err.empty());
    CHECK(contents_of_files(folder) == std::vector<std::string>{"info\nwarning\nv0\n"});
  }
  SECTION("console") {
    env["SOTTO_CONSOLE"] = "stdout";
    CHECK(run().out == "info\nwarning\nv0\n");
    CHECK(contents_of_files(folder).empty());
  }
  SECTION("format") {
    CHECK(run().err.empty());
    CHECK(support::read_file(folder / "app.INFO") == "info\nwarning\nv0\n");
    CHECK(support::read_file(folder / "app.WARNING") == "warning\n");
  }
}

TEST_CASE("a failed glog check shows the recorder's history") {
  const support::scratch_folder folder;
  const auto child = support::run_scenario(
      "glog_records_history",
      {.env = {{"SOTTO_RECORD", "2"}, {"SOTTO_RECORD_FILE", folder / "recording"}}});
  CAPTURE(child);
  CHECK(child.signal == SIGABRT);
  const std::size_t history = child.err.find("Recent history:\n");
  REQUIRE(history != std::string::npos);
  CHECK(child.err.find("printed detail") < history);
  CHECK(child.err.find("quiet detail") > history);
  CHECK_THAT(child.err, ContainsSubstring("quiet detail"));
#if SOTTO_USE_LIBBACKTRACE
  CHECK_THAT(child.err,
             ContainsSubstring(
                 "*** Check failure stack trace: ***\n    #0 scenario_glog_records_history"));
#endif
}

TEST_CASE("an INFO record waits in glog's buffer until something flushes it") {
  const auto is_written = [](const std::string& next, const environment& env) {
    const support::scratch_folder folder;
    support::process child(support::scenario("glog_buffers"),
                           {.env = env, .args = {folder.path(), next}});
    REQUIRE(child.wait_for_output("waiting"));
    const bool written = support::contains(support::read_file(folder / "app.INFO"), "second");
    child.wait();
    CHECK_THAT(support::read_file(folder / "app.INFO"), ContainsSubstring("second"));
    return written;
  };
  CHECK_FALSE(is_written("nothing", {}));
  CHECK(is_written("warning", {}));
  CHECK(is_written("much", {}));
  CHECK(is_written("flush", {}));
  CHECK(is_written("nothing", {{"GLOG_logbuflevel", "-1"}}));
  CHECK(is_written("nothing", {{"GLOG_logbufsecs", "0"}}));
  CHECK(is_written("nothing", {{"SOTTO_FLUSH", "always"}}));
}

TEST_CASE("InstallFailureSignalHandler saves glog's buffered records") {
  const support::scratch_folder folder;
  const auto child = support::run_scenario(
      "glog_buffers", {.env = {{"SOTTO_MODE", either_mode()}}, .args = {folder.path(), "crash"}});
  CHECK_THAT(child.err, ContainsSubstring("SIGSEGV"));
  CHECK_THAT(support::read_file(folder / "app.INFO"), support::EndsWith("] third\n"));
}

TEST_CASE("InstallFailureSignalHandler saves them from SIGTERM too") {
  const support::scratch_folder folder;
  const auto child = support::run_scenario(
      "glog_buffers", {.env = {{"SOTTO_MODE", either_mode()}}, .args = {folder.path(), "term"}});
  CHECK(child.signal == SIGTERM);
  CHECK_THAT(support::read_file(folder / "app.INFO"), support::EndsWith("] third\n"));
}

TEST_CASE("a forked child, and a full file, begin a new glog file") {
  const support::scratch_folder folder;
  const environment env{
      {"GLOG_log_dir", folder.path()}, {"GLOG_max_log_size", "1"}, {"SOTTO_FORMAT", "{message}"}};
  std::vector<std::string> expected;
  SECTION("fork") {
    support::run_scenario("glog_forks", {.env = env});
    expected = {"child\n", "parent 1\nparent 2\nparent 3\n"};
  }
  SECTION("size") {
    support::run_scenario("glog_fills_a_file", {.env = env});
    expected = {"next file\n", std::string(1 << 20, 'x') + '\n'};
    CHECK(support::read_file(folder / "app.INFO") == expected[0]);
  }
  std::vector<std::string> found = contents_of_files(folder);
  std::sort(found.begin(), found.end());
  CHECK((found == expected));
}

TEST_CASE("records go to stderr when a glog file cannot be had") {
  const support::scratch_folder folder;
  const std::string text =
      messages("glog_levels", {{"GLOG_log_dir", folder / "missing"}}, {"init"});
  CHECK(support::count(text, "sotto: cannot open " + folder / "missing") == 2);
  for (const char* message : {"info|", "warning|", "v0|"})
    CHECK(support::count(text, message) == 1);
}

TEST_CASE("glog sinks may come and go while threads log, and may log") {
  const support::scratch_folder folder;
  const auto child = support::run_scenario(
      "glog_sinks_come_and_go",
      {.env = {{"GLOG_log_dir", folder.path()}, {"SOTTO_MODE", either_mode()}}});
  CAPTURE(child);
  CHECK(child.status == 0);
  CHECK(child.out == "sent=901 waited=901");
  CHECK(support::count(support::read_file(folder / "app.INFO"), "from the sink") == 1);
}

TEST_CASE("LOG_TO_SINK does not enter a glog sink again with what that logs") {
  CHECK(support::run_scenario("glog_sends_to_a_sink_that_logs").out == "1");
}

TEST_CASE("a glog sink may remove itself while another thread is in it") {
  CHECK(messages("glog_sink_removes_itself", {}) == "first|second|heard 2|");
}

TEST_CASE("a glog check obeys SOTTO_ON_FATAL") {
  CHECK(support::run_scenario("glog_throws", {.env = {{"SOTTO_ON_FATAL", "throw"}}}).out ==
        "Check failed: 2 < 1 (2 vs. 1) thrown");
}

TEST_CASE("logged text stays text in glog's lines, and a raw line says that it was cut") {
  const auto child = support::run_scenario("glog_odd_text");
  CHECK_THAT(child.err, ContainsSubstring("] (null)\n    I20260101 forged\\x1b\n"));
  CHECK_THAT(child.err, ContainsSubstring("RAW: \\x1b[31m\n    I20260101 forged\nI0"));
  CHECK_THAT(child.err, ContainsSubstring("RAW: RAW_LOG ERROR: The Message was too long!\nI0"));
  CHECK_THAT(child.err, support::EndsWith("xxx [cut]\n"));
}

TEST_CASE("an operator<< that throws does not cancel a failed check") {
  const auto child = support::run_scenario("glog_operand_throws");
  CHECK(child.signal == SIGABRT);
  CHECK_THAT(child.err, ContainsSubstring("([exception: no] vs. [exception: no])"));
}

TEST_CASE("GOOGLE_STRIP_LOG drops records, but LOG still evaluates its operands") {
  CHECK(messages("glog_stripped", {}) == "kept 11|");
}

TEST_CASE("a plugin follows its host's flags and sinks") {
  const support::command args{support::built("tests/compat/libglog_plugin.so")};
  CHECK(messages("glog_plugin", {{"SOTTO_MODE", either_mode()}}, args) ==
        "plugin 1|plugin 2|plugin verbose 2|host|");
  CHECK(support::run_scenario("glog_plugin", {.args = args}).out == "4");
}

TEST_CASE("both dialects and native code share a program, each with its own variables") {
  const auto twice = [](const std::string& text) { return text + text; };
  const std::string mode = either_mode();
  CHECK(messages("three_voices", {{"SOTTO_MODE", mode}, {"GLOG_v", "1"}}) ==
        twice("native|glog|glog verbose|tvm|"));
  CHECK(messages("three_voices", {{"SOTTO_MODE", mode}, {"TVM_LOG_DEBUG", "*=1"}}) ==
        twice("native|glog|tvm|tvm verbose|"));
  CHECK(messages("three_voices", {{"SOTTO_MODE", mode}, {"SOTTO_LOG", "1"}}) ==
        twice("native|native verbose|glog|glog verbose|tvm|tvm verbose|"));

  const support::scratch_folder folder;
  const auto child = support::run_scenario(
      "three_voices",
      {.env = {{"SOTTO_MODE", mode}, {"GLOG_log_dir", folder.path()}}, .args = {"init"}});
  CHECK_THAT(child.err, support::Matches(R"((I\d{8} .*\] native\n\[[\d:]{8}\] .*: tvm\n){2})"));
  CHECK(support::count(support::read_file(folder / "app.INFO"), "] glog\n") == 2);
  CHECK(support::count(support::read_file(folder / "app.INFO"), "native") == 0);
  CHECK(child.out == "6");
}

TEST_CASE("TVM's lines") {
  const std::string prefix = R"(\[\d\d:\d\d:\d\d\] /home/src/tvm/src/relay/foo\.cc:)";
  CHECK_THAT(support::run_scenario("tvm_lines").err,
             support::Matches(prefix + "2: Debug: a\n" + prefix + "3: b\n" + prefix +
                              "4: Warning: c\n" + prefix + "5: Error: d\n"));
}

TEST_CASE("TVM_LOG_DEBUG, in each of its spellings") {
  for (const auto& [setting, expected] : std::vector<std::pair<std::string, std::string>>{
           {"", ""},
           {"0", ""},
           {"1", "dlog|"},
           {"relay/foo.cc=1,DEFAULT=0", "dlog|foo0|foo1|bar0|other0|"},
           {"DEFAULT=0;src/relay/foo.cc=-1", "dlog|bar0|other0|"},
           {"1;relay/foo.cc=2;ir/bar.cc=0;", "dlog|foo0|foo1|foo2|bar0|"},
           {"1;*=2;ir/bar.cc=-1;", "dlog|foo0|foo1|foo2|other0|other1|other2|"},
           {"ir/bar.cc=0,/x/src/ir/bar.cc=3,relay/foo=3", "dlog|bar0|"},
           {" 1 ; default = 0 ,, ir/bar.cc = 1\r\n", "dlog|foo0|bar0|bar1|other0|"},
           {"relay/foo.cc=x,ir/bar.cc=0",
            "sotto: TVM_LOG_DEBUG: bad entry 'relay/foo.cc=x': it must be a name, '=' and a whole "
            "numberdlog|bar0|"},
       }) {
    CAPTURE(setting);
    CHECK(messages("tvm_debug", {{"TVM_LOG_DEBUG", setting}}) == expected);
  }
  CHECK(messages("tvm_debug", {{"TVM_LOG_DEBUG", "*=0"}, {"SOTTO_LOG", "bar=1,other/*=info"}}) ==
        "dlog|foo0|bar0|bar1|");
}

TEST_CASE("tvm/runtime/logging.h has the names that TVM's sources use") {
  const auto child =
      support::run_scenario("tvm_own_names", {.env = {{"SOTTO_FORMAT", "{letter}{message}"}}});
  CHECK(child.err == "Ia\nEb\nEc\nIDebug: 0\nI1\nW2\nE3\n");
  CHECK(child.out == "made/up.cc:9 late 1|d|pending");
}

TEST_CASE("from TVM 0.21 on a failure throws tvm-ffi's error, of the kind that this TVM gives it") {
  CHECK(support::run({support::built("tests/compat/for_tvm_21")}).out ==
        "InternalError|stop|app.cc:4\nValueError|bad|app.cc:4\nTypeError|in f: odd|app.cc:4\n");
  CHECK(support::run({support::built("tests/compat/for_tvm_26")}).out ==
        "InternalError|stop|app.cc:4\nInternalError|ValueError: bad|app.cc:4\n"
        "InternalError|in f: TypeError:odd|app.cc:4\n");
}

TEST_CASE("a TVM that is newer than sotto knows is a compile error that says so") {
  const auto errors_for = [](const std::string& version) {
    return support::compile({"-fsyntax-only", "-DTVM_VERSION=\"" + version + '"', "-I",
                             support::source("tests/compat/newer_tvm"), "-include",
                             "sotto/compat/sotto_detail/tvm/version.hpp", "-xc++", "/dev/null"})
        .err;
  };
  CHECK(errors_for("0.27.dev5").empty());
  CHECK_THAT(errors_for("0.28.0"), ContainsSubstring("sotto does not support TVM 0.28.0"));
  CHECK_THAT(errors_for("1.0.0"), ContainsSubstring("sotto does not support TVM 1.0.0"));
}

TEST_CASE("a TVM whose headers are laid out in an unknown way is a compile error that says so") {
  const support::scratch_folder folder;
  fs::create_directories(folder / "tvm/runtime");
  std::ofstream(folder / "tvm/runtime/device_api.h") << '\n';
  const auto compiled =
      support::compile({"-E", "-I", folder.path(), "-include",
                        "sotto/compat/sotto_detail/tvm/version.hpp", "-xc++", "/dev/null"});
  CHECK(compiled.status != 0);
  CHECK_THAT(compiled.err, ContainsSubstring("sotto does not support this TVM"));
}

TEST_CASE("TVM_LOG_CUSTOMIZE gives the program the lines and the failures") {
  const auto child =
      support::run_scenario("tvm_customized", {.env = {{"SOTTO_MODE", either_mode()}}});
  CHECK(child.out ==
        "app.cc:2 1 a|app.cc:3 2 b|other.cc:7 3 c|"
        "app.cc:6 InternalError: Check failed: args.size() == 1 (0 vs. 1) : d");
  CHECK(child.err.empty());
}

TEST_CASE("with the macro TVM_LOG_DEBUG as 0 the debug forms evaluate nothing") {
  const auto child = support::run_scenario("tvm_compiled_out", {.env = {{"TVM_LOG_DEBUG", "*=9"}}});
  CHECK(child.out == "0");
  CHECK(child.err.empty());
}

TEST_CASE("VLOG_CONTEXT prefixes the VLOGs of its scope and thread") {
  CHECK(messages("tvm_contexts", {{"TVM_LOG_DEBUG", "*=0"}}) ==
        "outer 1: inner: deep|plain|elsewhere|outer 1: shallow|");
}

TEST_CASE("TVM's checks print nothing and throw, whatever SOTTO_ON_FATAL says") {
  const auto child = support::run_scenario(
      "tvm_checks", {.env = {{"SOTTO_ON_FATAL", "abort"}, {"SOTTO_BACKTRACE", "0"}}});
  CHECK(child.err.empty());
  CHECK(child.out ==
        "Check failed: (++calls == 0) is false: why|\n"
        "InternalError: Check failed: (calls == 0) is false: |\n"
        "Check failed: ++calls == 0U (2 vs. 0) : why|\n"
        "InternalError: Check failed: std::string(\"b\") < \"a\" (b vs. a) : |\n"
        "Check failed: calls >= 3 (2 vs. 3) : |\n"
        "in a debug build|\n"
        "InternalError: Check not null: std::shared_ptr<int>() |\n");
}

TEST_CASE("a TVM error holds its place, its message and a capped backtrace") {
  const std::string start =
      R"(\[\d\d:\d\d:\d\d\] .*tvm_scenarios\.cpp:\d+: gave up 1\nStack trace:\n)";
  CHECK_THAT(support::run_scenario("tvm_error", {.env = {{"TVM_BACKTRACE_LIMIT", "0"}}}).out,
             support::Matches(start));

  const support::scratch_folder folder;
  const auto child =
      support::run_scenario("tvm_error", {.env = {{"TVM_BACKTRACE_LIMIT", "1"},
                                                  {"SOTTO_RECORD", "info"},
                                                  {"SOTTO_RECORD_FILE", folder / "recording"}},
                                          .args = {"more"}});
  CHECK_THAT(child.out, support::EndsWith("] gave up 1\n"));
#if SOTTO_USE_LIBBACKTRACE
  const std::string place = R"(.*\n        at .*tvm_scenarios\.cpp:\d+\n)";
  CHECK_THAT(child.out,
             support::Matches(start + "  0: .*throws_here" + place +
                              "Stack trace:\n  0: scenario_tvm_error" + place + "F.*\n"));
#endif
}

TEST_CASE("the COND_ forms run their action in place of failing") {
  const auto child = support::run_scenario("tvm_conditions", {.env = {{"SOTTO_BACKTRACE", "0"}}});
  CHECK(child.out ==
        "0001 023 5\n"
        "Check failed: (n > 0) is false: positive|\n"
        "Check failed: n >= 2 (1 vs. 2) : large|\n");
  CHECK(support::count(child.err, "passed") == 1);
}

TEST_CASE("under NDEBUG, glog's debug macros run nothing") {
  const auto child = support::run_scenario("glog_compiled_out");
  CAPTURE(child);
  CHECK((child.status == 0 && child.out == "0" && child.err.empty()));
}
