// The process that the tests of the live commands look into. It obeys lines of "ORDER ARGUMENT" on
// stdin, and prints "[N] RESULT" once it has carried out the Nth. With an argument it is a worker.
#include <dlfcn.h>
#include <glog/logging.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sotto/configure.hpp>
#include <sotto/log.hpp>
#include <sotto/sink.hpp>
#include <string>

namespace {

void log_each_kind(const std::string& tag) {
  SOTTO_INFO("plain {}", tag);
  SOTTO_LOG(IN("db", V(2)), "query {}", tag).with("password", "hunter2");
  SOTTO_LOG(IN("net", V(1)), "packet {}", tag);
  VLOG(1) << "dialect " << tag;
}

void log_below_a_floor();

// The number that its statements compare their level with: -1 for info, and -4 for off.
std::string gate_of_db() {
  const bool is_on = SOTTO_IS_ON(IN("db", V(2)));
  return std::to_string(SOTTO_DETAIL_SLOT("db").threshold.load()) + (is_on ? " on" : " off");
}

// The child obeys the orders from here on.
std::string hand_over_to_a_child() {
  if (const pid_t child = ::fork()) {
    ::waitpid(child, nullptr, 0);
    log_each_kind("parent");
    std::exit(0);
  }
  log_each_kind("child");
  return std::to_string(::getpid());
}

sigset_t job_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGUSR1);
  sigaddset(&signals, SIGUSR2);
  return signals;
}

// A worker does a job at SIGUSR1, and its last one at SIGUSR2.
[[noreturn]] void work() {
  SOTTO_INFO("worker {} is ready", ::getpid());
  const sigset_t signals = job_signals();
  for (int signal = 0; signal != SIGUSR2 && ::sigwait(&signals, &signal) == 0;) {
    SOTTO_LOG(IN("db", V(2)), "job of {}", ::getpid());
    SOTTO_INFO("worker {} has worked", ::getpid());
  }
  std::exit(0);
}

const char* own_path = nullptr;

// `way` is "fork", "exec", or "shell" for one whose parent is a shell. Returns the child's id.
std::string start_worker(const std::string& way) {
  const sigset_t signals = job_signals();
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  if (const pid_t child = ::fork()) return std::to_string(child);
  if (way == "exec") ::execl(own_path, own_path, "--worker", nullptr);
  if (way == "shell") ::execl("/bin/sh", "sh", "-c", R"("$0" --worker; true)", own_path, nullptr);
  work();
}

// In a container that has not mounted its own /proc, this is the id that the host sees.
std::string outer_id() {
  char target[16] = {};
  return ::readlink("/proc/self", target, sizeof target - 1) > 0 ? target : "";
}

// As a daemon does, and the numbers then go to a file of its own.
void close_descriptors(const std::string& path) {
  for (int number = 3; number < 1024; ++number) ::close(number);
  const int own = ::fileno(std::fopen(path.c_str(), "w+"));
  for (int number = 900; number < 1000; ++number) ::dup2(own, number);
}

std::string obey(const std::string& order, const std::string& argument) {
  if (order == "log") log_each_kind(argument);
  if (order == "floor") log_below_a_floor();
  if (order == "gate") return gate_of_db();
  if (order == "fork") return hand_over_to_a_child();
  if (order == "worker") return start_worker(argument);
  if (order == "outer_id") return outer_id();
  if (order == "run") return std::to_string(std::system(argument.c_str()));  // NOLINT(cert-env33-c)
  if (order == "user") {
    const sotto::scoped_field user("user", argument);
    log_each_kind(argument);
  }
  if (order == "large") SOTTO_LOG(IN("db", V(2)), "{}", std::string(5 << 20, '.'));
  if (order == "close") close_descriptors(argument);
  if (order == "spec") return sotto::set_spec(argument).value_or("");
  if (order == "control") return sotto::configure({.control = argument == "on"}).value_or("");
  if (order == "privileged") return ::getuid() != ::geteuid() ? "yes" : "no";
  if (order == "fatal") SOTTO_FATAL("the end");
  if (order == "crash") std::raise(SIGILL);
  if (order == "end_thread") ::pthread_exit(nullptr);
  if (order == "sink") {
    static const auto sink = sotto::add_sink(
        [](const sotto::record& each) { std::cout << "sink: " << each.message << std::endl; });
  }
  if (order == "claim") {
    static const auto sink =
        sotto::add_sink([](const sotto::record&) {}, {.spec = "off,@db=off", .exclusive = true});
  }
  if (order == "plugin") {
    void* const plugin = ::dlopen(argument.c_str(), RTLD_NOW);
    reinterpret_cast<void (*)(int)>(::dlsym(plugin, "visit"))(7);
    ::dlclose(plugin);
  }
  if (order == "flood") {
    const std::string filler(1000, '.');
    for (int i = std::stoi(argument); i > 0; --i) SOTTO_LOG(IN("db", V(2)), "{}", filler);
  }
  for (int i = order == "mix" ? std::stoi(argument) : 0; i > 0; --i) {
    obey("flood", "200");
    SOTTO_INFO("among the flood");
  }
  return {};
}

}  // namespace

int main(int argc, char** argv) {
  own_path = argv[0];
  if (argc > 1) work();
  log_each_kind("start");
  std::string order;
  std::string argument;
  for (int number = 1; std::cin >> order && std::getline(std::cin, argument); ++number) {
    const std::string result = obey(order, argument.erase(0, 1));
    sotto::flush();
    std::cout << '[' + std::to_string(number) + "] " + result + '\n' << std::flush;
  }
}

#define SOTTO_FLOOR "1"
#line 1 "lean.cpp"

namespace {
void log_below_a_floor() { SOTTO_VLOG(1, "kept"); }
}  // namespace
