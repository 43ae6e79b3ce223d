// A backtrace starts at the caller and names as much as the build allows. The builds without Boost
// and without libbacktrace are in tests/statement/compiler.
#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <iostream>
#include <sotto/log.hpp>
#include <thread>

#include "process/module.hpp"
#include "support/session.hpp"
#include "support/support.hpp"

#if SOTTO_USE_STACKTRACE

namespace {

using support::ContainsSubstring;
using support::texts;

volatile int zero = 0;

constexpr int first_failing_line = __LINE__ + 2;
[[gnu::noinline]] void failing_function(const std::string& form) {
  if (form == "check") SOTTO_CHECK(zero == 1) << "message";
  if (form == "comparison") SOTTO_CHECK_EQ(zero, 1);
  if (form == "not null") SOTTO_CHECK_NOTNULL(zero == 0 ? nullptr : &form);
  if (form == "fatal") SOTTO_FATAL("{}", form);
  if (form == "on demand") std::cerr << sotto::backtrace();
  if (form == "text") sotto::log_text(sotto::level::fatal, "other.c", 1, "text");
  zero = 0;  // so that none of the above is a tail call
}

[[gnu::noinline]] void calling_function(const std::string& form, int depth = 0) {
  if (depth > 0) calling_function(form, depth - 1);
  failing_function(form);
  zero = 0;
}

CHILD_SCENARIO(traces) { calling_function(args.at(0)); }
CHILD_SCENARIO(traces_a_deep_stack) { calling_function("check", 500); }

CHILD_SCENARIO(prints_the_trace_of_a_fatal_error) {
  try {
    calling_function("check");
  } catch (const sotto::fatal_error& error) {
    std::cout << error.backtrace();
  }
}

CHILD_SCENARIO(traces_then_loads_plugins) {
  SOTTO_CHECK(!sotto::backtrace().empty());
  load_plugin(support::built("tests/process/libfirst.so"))(request::trace, 0);
  load_plugin(support::built("tests/process/libsecond.so"))(request::fail, 1);
}

// Loads ./lib.so, takes the given steps, and prints a backtrace from inside it at each "trace".
CHILD_SCENARIO(traces_in_a_library) {
  void* library = open_plugin("./lib.so");
  for (const std::string& step : args) {
    if (step == "replace") std::filesystem::rename("other/lib.so", "lib.so");
    if (step == "overwrite") support::write_file("lib.so", support::read_file("other/lib.so"));
    if (step == "move") std::filesystem::rename("lib.so", "moved.so");
    if (step == "unload") dlclose(library);
    if (step == "load") library = open_plugin("./lib.so");
    if (step.starts_with("cd ")) std::filesystem::current_path(step.substr(3));
    if (step != "trace") continue;
    reinterpret_cast<void (*)(void (*)())>(dlsym(library, "call"))([] {
      std::cout << "trace\n" << sotto::backtrace();
    });
  }
}

rusage usage_of(int who) {
  rusage usage{};
  getrusage(who, &usage);
  return usage;
}

CHILD_SCENARIO(traces_on_200_threads) {
  const auto trace = [] { SOTTO_CHECK(sotto::backtrace().starts_with("#0 ")); };
  std::thread(trace).join();
  const long after_the_first = usage_of(RUSAGE_SELF).ru_maxrss;
  for (int i = 0; i < 100; ++i) {
    std::thread one(trace);
    std::thread(trace).join();
    one.join();
  }
  std::cout << usage_of(RUSAGE_SELF).ru_maxrss - after_the_first;
  SOTTO_CHECK_EQ(usage_of(RUSAGE_CHILDREN).ru_minflt, 0) << "a child process ran";
}

// The lines of `text` that are frames, without their indentation.
texts frames_in(const std::string& text) {
  texts frames;
  for (const auto& line : support::lines_of(text)) {
    const auto start = line.find('#');
    if (start != std::string::npos) frames.push_back(line.substr(start));
  }
  return frames;
}

std::filesystem::path this_program() { return support::built("tests/process/runtime_test"); }

#if SOTTO_USE_LIBBACKTRACE

TEST_CASE("the failing function, file and line come first, in a program started through PATH") {
  const texts forms{"check", "comparison", "not null", "fatal", "on demand", "text"};
  const int index = GENERATE(range(0, 6));
  const std::string& form = forms.at(static_cast<std::size_t>(index));
  support::command start{"env", "PATH=" + this_program().parent_path().string(), "runtime_test"};
  if (support::is_emulated()) start = {this_program()};  // env cannot start an emulator
  const auto child =
      support::run(start, {.env = {{"SOTTO_MODE", index % 2 == 0 ? "sync" : "async"}},
                           .args = {std::string(support::scenario_flag), "traces", form},
                           .directory = "/"});
  CAPTURE(form, child);
  const texts frames = frames_in(child.err);
  REQUIRE(frames.size() > 2);
  CHECK_THAT(frames[0],
             support::Matches(fmt::format("#0 .*failing_function.* at .*backtrace_test.cpp:{}",
                                          first_failing_line + index)));
  CHECK_THAT(frames[1], support::Matches("#1 .*calling_function.* at .*backtrace_test.cpp:\\d+"));
}

TEST_CASE("with split debug information the failing function still comes first") {
  const auto child = support::run({support::built("tests/process/split_dwarf")},
                                  {.env = {{"SOTTO_MODE", GENERATE("sync", "async")}}});
  CAPTURE(child);
  CHECK_THAT(frames_in(child.err).at(0), support::Matches("#0 failing_function.*"));
}

TEST_CASE("the frames of plugins loaded after the first trace resolve") {
  const auto child = support::run_scenario("traces_then_loads_plugins");
  CAPTURE(child);
  texts frames = frames_in(child.err);
  std::erase_if(frames, [](const std::string& frame) { return !frame.starts_with("#0 "); });
  REQUIRE(frames.size() == 2);
  CHECK_THAT(frames[0], support::Matches("#0 plugin_run at .*module.cpp:14"));
  CHECK_THAT(frames[1], support::Matches("#0 plugin_run at .*module.cpp:15"));
}

TEST_CASE("a frame is named from the file that was loaded, whatever has become of its path") {
  if (support::is_emulated()) return support::note_skipped("an emulator maps the libraries itself");
  static const support::scratch_folder builds;
  for (const std::string name : {"first", "other"}) {
    if (std::filesystem::exists(builds / name)) continue;
    const std::string source = builds / (name + ".cpp");
    support::write_file(source,
                        fmt::format("static void {0}_build(void (*f)()) {{ f(); }}\n"
                                    "extern \"C\" void call(void (*f)()) {{ {0}_build(f); }}",
                                    name));
    REQUIRE(
        support::compile({"-gdwarf-4", "-fPIC", "-shared", source, "-o", builds / name}).status ==
        0);
  }
  const std::string first = "first_build.* at .*first.cpp:1";
  const std::string other = "other_build.* at .*other.cpp:1";
  const auto [steps, expected] = GENERATE_COPY(table<texts, std::string>({
      {texts{"replace", "trace"}, R"(\?\? in \./lib\.so\+0x\w+)"},
      {texts{"trace", "replace", "trace"}, first},
      {texts{"cd /", "trace"}, first},
      {texts{"cd other", "trace"}, first},
      {texts{"move", "trace"}, first},
      {texts{"trace", "unload", "replace", "load", "trace"}, other},
      {texts{"trace", "unload", "overwrite", "load", "trace"}, other},
  }));
  const support::scratch_folder folder;
  std::filesystem::create_directory(folder / "other");
  std::filesystem::copy(builds / "first", folder / "lib.so");
  std::filesystem::copy(builds / "other", folder / "other/lib.so");
  const auto child =
      support::run_scenario("traces_in_a_library", {.args = steps, .directory = folder.path()});
  CAPTURE(steps, child);
  REQUIRE(child.status == 0);
  const texts frames = frames_in(child.out.substr(child.out.rfind("trace\n")));
  const auto caller = std::find_if(frames.begin() + 1, frames.end(), [](const std::string& frame) {
    return support::contains(frame, " call ");
  });
  REQUIRE(frames.end() - caller > 1);
  CHECK_THAT(caller[-1], support::Matches("#\\d+ " + expected));
  CHECK_THAT(caller[1], ContainsSubstring("backtrace_test.cpp:"));
}

#else
TEST_CASE("backtraces have files and lines") {
  support::note_skipped("built without libbacktrace");
}
#endif

TEST_CASE("a stripped program gives a module and an offset that addr2line understands") {
  if (support::is_emulated()) return support::note_skipped("strip is for another processor");
  const support::scratch_folder folder;
  const std::string stripped = folder / "stripped";
  REQUIRE(support::run({"strip", "-o", stripped, this_program()}).status == 0);
  const auto child =
      support::run({stripped, std::string(support::scenario_flag), "traces", "check"},
                   {.env = {{"LD_LIBRARY_PATH", this_program().parent_path()}}});
  CAPTURE(child);
  const std::string first = frames_in(child.err).at(0);
  REQUIRE_THAT(first, support::Matches("#0 .*stripped\\+0x[0-9a-f]+"));
  const auto resolved =
      support::run({"addr2line", "-fie", this_program(), first.substr(first.rfind('+') + 1)});
  CHECK_THAT(resolved.out, ContainsSubstring("failing_function"));
}

TEST_CASE("SOTTO_BACKTRACE limits the number of frames") {
  const auto frames_under = [](const support::environment& env) {
    return frames_in(support::run_scenario("traces_a_deep_stack", {.env = env}).err).size();
  };
  CHECK(frames_under({}) == 64);
  CHECK(frames_under({{"SOTTO_BACKTRACE", "300"}}) == 300);
  CHECK(frames_under({{"SOTTO_BACKTRACE", "1"}}) == 1);
  CHECK(frames_under({{"SOTTO_BACKTRACE", "0"}}) == 0);
}

TEST_CASE("fatal_error carries the backtrace that was logged") {
  const auto child = support::run_scenario("prints_the_trace_of_a_fatal_error",
                                           {.env = {{"SOTTO_ON_FATAL", "throw"}}});
  CAPTURE(child);
  CHECK_THAT(child.out, support::StartsWith("#0 "));
  CHECK(frames_in(child.out) == frames_in(child.err));
}

TEST_CASE("traces on 200 threads take no more memory than the first, and no child process") {
  const auto child = support::run_scenario("traces_on_200_threads");
  CAPTURE(child);
  REQUIRE(child.status == 0);
  // Sanitizers and emulators keep memory of their own for every thread that has run.
  const long limit_in_kib =
      support::any_sanitizer_is_on() || support::is_emulated() ? 200'000 : 2'000;
  CHECK(std::stol(child.out) < limit_in_kib);
}

}  // namespace

#else
TEST_CASE("backtraces") { support::note_skipped("built without Boost.Stacktrace"); }
#endif
