// Tests that need a process of their own: death, fork, plugins, the environment.
//
//   CHILD_SCENARIO(fails_a_check) { SOTTO_CHECK(args.empty()); }  // `args`: vector<string>
//
//   TEST_CASE("a failed check aborts") {
//     const auto child = support::run_scenario("fails_a_check",
//                                              {.env = {{"SOTTO_MODE", "async"}}, .args = {"x"}});
//     CAPTURE(child);  // prints the status and both outputs if an assertion fails
//     CHECK(child.signal == SIGABRT);
//     CHECK_THAT(child.err, support::ContainsSubstring("Check failed"));
//   }
//
// A scenario runs in place of main() in a new copy of the test program, so it must not use Catch2's
// assertions. When it returns, main() returns 0. Any other program runs the same way:
//
//   support::run({"jq", ".message"}, {.input = text});
//
// To talk to a child while it runs:
//
//   support::process child(support::scenario("echo"));
//   child.send("hello\n");
//   REQUIRE(child.wait_for_output("hello"));
//   child.kill(SIGKILL);
//   CHECK(child.wait().signal == SIGKILL);
//
// Test programs drop every SOTTO_, GLOG_ and TVM_ variable and NO_COLOR when they start, so a child
// sees only those in `env`. See also files.hpp, build.hpp and catch.hpp; support.hpp has all four.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"

#define CHILD_SCENARIO(name)                                           \
  static void scenario_##name(const std::vector<std::string>&);        \
  [[maybe_unused]] static const bool scenario_##name##_is_registered = \
      ::support::register_scenario(#name, scenario_##name);            \
  static void scenario_##name([[maybe_unused]] const std::vector<std::string>& args)

namespace support {

using command = std::vector<std::string>;
using environment = std::map<std::string, std::string>;

struct run_options {
  environment env{};                // added to this process's
  std::vector<std::string> args{};  // appended to the command
  std::string input{};              // the start of the child's stdin
  std::filesystem::path directory{};
  std::chrono::milliseconds time_limit = std::chrono::seconds(120);
  int out_fd = -1;  // a descriptor to use as stdout instead of collecting it
  int err_fd = -1;  // the same for stderr
};

struct run_result {
  int status = -1;         // the exit status, or -1 if the child did not exit
  int signal = 0;          // the signal that ended it, or 0
  bool timed_out = false;  // killed at the time limit: status is -1 and signal 0
  pid_t pid = 0;
  std::string out;
  std::string err;
};

std::ostream& operator<<(std::ostream& stream, const run_result& result);

// A running child, in a process group of its own that is killed when this object is destroyed.
class process {
 public:
  // Searches PATH. Throws if the program cannot be started.
  explicit process(command words, const run_options& options = {});
  process(const process&) = delete;
  process& operator=(const process&) = delete;
  ~process();

  pid_t pid() const { return pid_; }
  void send(std::string_view text) const;
  void kill(int signal = SIGKILL) const;

  // What the child has written so far.
  std::string out() const;
  std::string err() const;

  // Waits until stdout or stderr holds `text`. False if the child ends or runs out of time first.
  bool wait_for_output(std::string_view text) const;

  // Closes the child's stdin and waits for its end or its time limit. Call it once.
  run_result wait();

 private:
  bool has_ended() const;
  std::chrono::milliseconds time_left() const;

  scratch_folder outputs_;
  std::chrono::steady_clock::time_point deadline_;
  pid_t pid_ = 0;
  int input_ = -1;
  bool reaped_ = false;
};

// The command that runs a scenario of this test program.
command scenario(std::string_view name);

run_result run(command words, const run_options& options = {});
run_result run_scenario(std::string_view name, const run_options& options = {});

// Polls `condition` until it holds. False if the time limit comes first.
bool wait_until(const std::function<bool()>& condition,
                std::chrono::milliseconds time_limit = std::chrono::seconds(30));

// Is a program of this name on PATH?
bool is_installed(const std::string& program);

// For CHILD_SCENARIO and main().
using scenario_function = void (*)(const std::vector<std::string>&);
bool register_scenario(const char* name, scenario_function function);
void enter_scenario(const std::string& name, const std::vector<std::string>& args);
inline constexpr std::string_view scenario_flag = "--child-scenario";

}  // namespace support
