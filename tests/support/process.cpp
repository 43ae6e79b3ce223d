#include "support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <ostream>
#include <sstream>
#include <stdexcept>
#include <system_error>
#include <thread>
#include <utility>

#include "support/build.hpp"

namespace support {
namespace {

using std::chrono::steady_clock;

std::map<std::string, scenario_function>& scenarios() {
  static std::map<std::string, scenario_function> registered;
  return registered;
}

std::vector<std::string> environment_with(environment variables) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const auto equals = text.find('=');
    variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  std::vector<std::string> entries;
  for (const auto& [name, value] : variables) entries.emplace_back(name).append("=").append(value);
  return entries;
}

std::vector<char*> null_terminated(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

// In a cross build, the programs that were built here run under Meson's emulator.
command emulated_if_built_here(command words) {
  const char* wrapper = std::getenv("MESON_EXE_WRAPPER");
  if (wrapper == nullptr || !words.front().starts_with(built(""))) return words;
  std::istringstream stream(wrapper);
  auto position = words.begin();
  for (std::string word; stream >> word;) position = words.insert(position, word) + 1;
  return words;
}

void redirect(posix_spawn_file_actions_t& actions, int target, int chosen,
              const std::string& fallback) {
  if (chosen >= 0) {
    posix_spawn_file_actions_adddup2(&actions, chosen, target);
  } else {
    posix_spawn_file_actions_addopen(&actions, target, fallback.c_str(),
                                     O_WRONLY | O_CREAT | O_APPEND, 0600);
  }
}

}  // namespace

process::process(command words, const run_options& options)
    : deadline_(steady_clock::now() + options.time_limit) {
  words.insert(words.end(), options.args.begin(), options.args.end());
  words = emulated_if_built_here(std::move(words));
  auto variables = environment_with(options.env);

  // A socket, unlike a pipe, can be written to after the child's end without a SIGPIPE.
  std::array<int, 2> input{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, input.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "socketpair");
  }

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
  redirect(actions, STDOUT_FILENO, options.out_fd, outputs_ / "out");
  redirect(actions, STDERR_FILENO, options.err_fd, outputs_ / "err");
  if (!options.directory.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, options.directory.c_str());
  }

  // Whatever started the tests may have left signals ignored.
  sigset_t all_signals;
  sigfillset(&all_signals);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all_signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  const int error = posix_spawnp(&pid_, words.front().c_str(), &actions, &attributes,
                                 null_terminated(words).data(), null_terminated(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(input[0]);
  if (error != 0) {
    close(input[1]);
    throw std::system_error(error, std::generic_category(), "cannot start " + words.front());
  }
  input_ = input[1];
  send(options.input);
}

process::~process() {
  if (reaped_) return;
  close(input_);
  ::kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void process::send(std::string_view text) const {
  wait_until(
      [&] {
        const auto sent = ::send(input_, text.data(), text.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent < 0) return errno != EAGAIN;
        text.remove_prefix(static_cast<std::size_t>(sent));
        return text.empty();
      },
      time_left());
}

void process::kill(int signal) const {
  if (!reaped_) ::kill(pid_, signal);
}

std::string process::out() const { return read_file(outputs_ / "out"); }
std::string process::err() const { return read_file(outputs_ / "err"); }

bool process::wait_for_output(std::string_view text) const {
  const auto seen = [&] { return contains(out(), text) || contains(err(), text); };
  wait_until([&] { return seen() || has_ended(); }, time_left());
  return seen();
}

run_result process::wait() {
  close(input_);
  run_result result;
  result.pid = pid_;
  result.timed_out = !wait_until([&] { return has_ended(); }, time_left());
  ::kill(-pid_, SIGKILL);
  int status = 0;
  waitpid(pid_, &status, 0);
  reaped_ = true;
  if (!result.timed_out && WIFEXITED(status)) result.status = WEXITSTATUS(status);
  if (!result.timed_out && WIFSIGNALED(status)) result.signal = WTERMSIG(status);
  result.out = out();
  result.err = err();
  return result;
}

// Leaves the child unreaped, so that its id cannot be reused before its group is killed.
bool process::has_ended() const {
  siginfo_t info{};
  return waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         info.si_pid != 0;
}

std::chrono::milliseconds process::time_left() const {
  return std::chrono::ceil<std::chrono::milliseconds>(deadline_ - steady_clock::now());
}

std::ostream& operator<<(std::ostream& stream, const run_result& result) {
  const auto tail = [](std::string_view text) {
    constexpr std::size_t limit = 4000;
    return text.substr(text.size() > limit ? text.size() - limit : 0);
  };
  return stream << "status " << result.status << ", signal " << result.signal
                << (result.timed_out ? ", timed out" : "") << "\n--- stdout\n"
                << tail(result.out) << "--- stderr\n"
                << tail(result.err);
}

command scenario(std::string_view name) {
  if (!scenarios().contains(std::string(name))) {
    throw std::invalid_argument("no scenario is named " + std::string(name));
  }
  return {std::filesystem::read_symlink("/proc/self/exe"), std::string(scenario_flag),
          std::string(name)};
}

run_result run(command words, const run_options& options) {
  return process(std::move(words), options).wait();
}

run_result run_scenario(std::string_view name, const run_options& options) {
  return run(scenario(name), options);
}

bool wait_until(const std::function<bool()>& condition, std::chrono::milliseconds time_limit) {
  const auto deadline = steady_clock::now() + time_limit;
  while (!condition()) {
    if (steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

bool is_installed(const std::string& program) {
  return run({"sh", "-c", "command -v \"$0\"", program}).status == 0;
}

bool register_scenario(const char* name, scenario_function function) {
  if (scenarios().emplace(name, function).second) return true;
  throw std::logic_error(std::string("two scenarios are named ") + name);
}

void enter_scenario(const std::string& name, const std::vector<std::string>& args) {
  scenarios().at(name)(args);
}

}  // namespace support
