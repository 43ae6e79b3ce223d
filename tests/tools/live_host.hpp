// Runs live_host.cpp, and the sotto command against it.
#pragma once

#include <memory>
#include <string>

#include "tool.hpp"

// A live_host with a folder of its own, unless it is given another's. `prefix` starts it.
class host {
 public:
  host() : host(support::environment(), live_host()) {}
  host(std::initializer_list<support::environment::value_type> variables)
      : host(variables, live_host()) {}
  explicit host(support::environment variables, const std::string& program = live_host(),
                const support::command& prefix = {})
      : shared_{*variables.emplace("XDG_RUNTIME_DIR", folder.path()).first},
        process(
            prefix.empty() ? support::command{program} : prefix,
            {.env = with_control(variables), .args = prefix.empty() ? lines() : lines{program}}) {
    order("ready");
  }

  static std::string live_host() { return support::built("tests/tools/live_host"); }

  std::string id() const { return std::to_string(process.pid()); }
  std::string sockets() const { return shared_.at("XDG_RUNTIME_DIR") + "/sotto"; }
  std::string socket() const { return sockets() + "/live_host." + id() + ".socket"; }

  std::string order(const std::string& line) {
    const std::string mark = "[" + std::to_string(++orders_) + "] ";
    process.send(line + "\n");
    REQUIRE(process.wait_for_output(mark));
    const std::string out = process.out();
    const std::size_t start = out.find(mark) + mark.size();
    return out.substr(start, out.find('\n', start) - start);
  }

  support::run_result run(lines args) const { return sotto_command(std::move(args), shared_); }

  // Returns once the process has taken it on.
  std::unique_ptr<support::process> start(const lines& args, int out_fd = -1) const {
    auto command = std::make_unique<support::process>(
        support::command{support::built("tools/sotto")},
        support::run_options{.env = shared_, .args = args, .out_fd = out_fd});
    REQUIRE(command->wait_for_output(args[0] == "top" ? "counting" : "following"));
    return command;
  }

  std::unique_ptr<support::process> tail(const std::string& spec) const {
    return start({"tail", id(), spec, "--format", "{message}"});
  }

  std::string spec() const { return run({"set", id()}).out; }
  bool db_turns_off() {
    return support::wait_until([&] { return order("gate") == "-1 off"; });
  }

  support::scratch_folder folder;

 private:
  static support::environment with_control(support::environment variables) {
    variables.emplace("SOTTO_CONTROL", "on");
    return variables;
  }

  support::environment shared_;
  int orders_ = 0;

 public:
  support::process process;
};

inline void check_refusal(const support::run_result& result, int status, const char* text) {
  CAPTURE(result);
  CHECK(result.status == status);
  CHECK(result.out.empty());
  CHECK_THAT(result.err, support::ContainsSubstring(text));
}
