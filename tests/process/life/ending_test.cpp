// That what is queued or buffered is written however the process ends, with no other setting.
#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#undef NDEBUG
#include <array>
#include <cassert>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <sotto/configure.hpp>
#include <sotto/sink.hpp>
#include <stdexcept>
#include <thread>

#include "common.hpp"

namespace {

using life::lines;
using life::numbered;
using life::require;

constexpr int record_count = 1000;
constexpr int crash_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
constexpr int stop_signals[] = {SIGTERM, SIGINT, SIGHUP};

volatile int zero = 0;

int overflow_stack() {
  volatile char frame[1024] = {};
  return zero == 0 ? overflow_stack() + frame[0] : 0;
}

void fault() { *reinterpret_cast<volatile int*>(static_cast<std::uintptr_t>(zero)) = 1; }

struct ending {
  std::string name;
  void (*happen)();
  bool is_crash = false;
  void (*without_sotto)() = happen;
};

const std::vector<ending> endings = {
    {"return", [] {}},
    {"exit", [] { std::exit(3); }},
    {"quick_exit", [] { std::quick_exit(4); }},
    {"a failed check", [] { SOTTO_CHECK(zero != 0); }, false, [] { std::abort(); }},
    {"abort", [] { std::abort(); }, true},
    {"assert", [] { assert(zero != 0); }, true},
    {"an uncaught exception", [] { throw std::runtime_error("uncaught"); }, true},
    {"a fault", fault, true},
    {"a stack overflow", [] { overflow_stack(); }, true},
    {"a stack overflow on another thread",
     [] {
       std::thread([] {
         SOTTO_INFO("deep");
         overflow_stack();
       }).join();
     },
     true, [] { std::thread(overflow_stack).join(); }},
    {"SIGSEGV", [] { std::raise(SIGSEGV); }, true},
    {"SIGBUS", [] { std::raise(SIGBUS); }, true},
    {"SIGFPE", [] { std::raise(SIGFPE); }, true},
    {"SIGILL", [] { std::raise(SIGILL); }, true},
    {"SIGABRT", [] { kill(getpid(), SIGABRT), pause(); }, true},
    {"SIGTERM", [] { kill(getpid(), SIGTERM), pause(); }},
    {"SIGINT", [] { std::raise(SIGINT); }},
    {"SIGHUP", [] { std::raise(SIGHUP); }},
};

// The test may have been started with some ignored, or under a sanitizer that handles some.
void restore_default_actions() {
  for (const int number : crash_signals) std::signal(number, SIG_DFL);
  for (const int number : stop_signals) std::signal(number, SIG_DFL);
}

void log_records() {
  for (int i = 1; i <= record_count; ++i) SOTTO_INFO("record {}", i);
}

void print(const std::string& text) {
  require(write(STDOUT_FILENO, text.data(), text.size()) == std::ssize(text), "stdout takes it");
}

// Runs `work` in a child that may dump a core, and prints how that ended.
template <class Work>
bool run_and_print_ending(Work work) {
  rlimit core{};
  getrlimit(RLIMIT_CORE, &core);
  core.rlim_cur = std::min<rlim_t>(core.rlim_max, 8192);  // enough for the system to say so
  setrlimit(RLIMIT_CORE, &core);
  const pid_t child = fork();
  if (child == 0) return work(), true;
  int status = 0;
  waitpid(child, &status, 0);
  print(WIFSIGNALED(status)
            ? fmt::format("signal {}{}", WTERMSIG(status), WCOREDUMP(status) ? ", core" : "")
            : fmt::format("status {}", WEXITSTATUS(status)));
  return false;
}

// A sink that keeps its lines until it is flushed.
struct buffering_sink final : sotto::sink {
  void write(const sotto::record& record) override { (held += record.message) += '\n'; }
  void flush() override {
    require(::write(file, held.data(), held.size()) == std::ssize(held), "the copy takes it");
    held.clear();
  }

  std::string held;
  int file = open("sink", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
};

const support::environment holding[] = {{{"SOTTO_MODE", "async"}}, {{"SOTTO_FLUSH", "warning"}}};

support::environment each_way_of_holding() { return holding[GENERATE(0, 1)]; }

lines records_in(const std::string& text) {
  lines found;
  for (const std::string& line : support::lines_of(text)) {
    if (const auto start = line.find("record "); start != std::string::npos)
      found.push_back(line.substr(start));
  }
  return found;
}

std::string handled_signals() {
  std::string numbers;
  for (int number = 1; number < 32; ++number) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
      numbers += fmt::format("{} ", number);
  }
  return numbers;
}

}  // namespace

CHILD_SCENARIO(logs_and_ends) {
  const ending& way = endings.at(std::stoul(args.at(0)));
  const std::string& output = args.at(1);
  restore_default_actions();
  run_and_print_ending([&] {
    if (output == "nothing") return way.without_sotto();
    if (output == "sink") sotto::add_sink(std::make_shared<buffering_sink>()).release();
    log_records();
    way.happen();
  });
}

TEST_CASE("every record arrives however the process ends, and it ends as it would have") {
  if (support::any_sanitizer_is_on() || support::is_emulated())
    return support::note_skipped("sanitizers and emulators end a process in their own ways");
  const std::size_t index = GENERATE(range(std::size_t{0}, endings.size()));
  const auto run = [&](const support::scratch_folder& folder, const std::string& output,
                       support::environment env) {
    if (output == "file" || output == "compact") env["SOTTO_FILE"] = "app.log";
    if (output == "compact") env["SOTTO_FORMAT"] = "compact";
    return support::run_scenario(
        "logs_and_ends",
        {.env = env, .args = {std::to_string(index), output}, .directory = folder.path()});
  };
  const std::string plain_ending = run(support::scratch_folder(), "nothing", {}).out;
  REQUIRE_FALSE(plain_ending.empty());

  for (const support::environment& env : holding) {
    for (const std::string output : {"console", "file", "compact", "sink"}) {
      const support::scratch_folder folder;
      const auto child = run(folder, output, env);
      CAPTURE(endings[index].name, env.begin()->first, output);
      CHECK(child.out == plain_ending);
      std::string text = child.err;
      if (output == "file") text = support::read_file(folder / "app.log");
      if (output == "compact")
        text = support::run({support::built("tools/sotto"), "dump", folder / "app.log"}).out;
      if (output == "sink" && !endings[index].is_crash) text = support::read_file(folder / "sink");
      const bool has_every_record = records_in(text) == numbered("record", 1, record_count);
      CHECK(has_every_record);
      CHECK_FALSE(support::contains(text, "Crashed"));
    }
  }
}

// Nobody reads stderr until the process has begun to end, and the reader is slow then.
CHILD_SCENARIO(ends_with_a_backlog) {
  const std::string& how = args.at(0);
  restore_default_actions();
  if (how == "beside a slow sink") {
    sotto::add_sink([](const sotto::record&) { usleep(200'000); },
                    {.spec = "@slow=info", .exclusive = true})
        .release();
    for (int i = 0; i < 100; ++i) SOTTO_LOG(IN("slow", INFO), "unrelated");
  }
  const auto log = [] {
    for (int i = 1; i <= record_count; ++i) SOTTO_INFO("{:100}record {}", "", i);
  };
  how == "after its thread" ? std::thread(log).join() : log();
  if (how == "after its thread") usleep(1'200'000);  // sotto's threads find that it has ended
  print("ending");
  how == "by a fault" ? fault() : void(std::raise(SIGTERM));
}

TEST_CASE("a slow reader gets each record once from a process that is ending") {
  if (support::any_sanitizer_is_on() || support::is_emulated())
    return support::note_skipped("sanitizers and emulators end a process in their own ways");
  const std::string how = GENERATE("by a fault", "beside a slow sink", "after its thread");
  std::array<int, 2> ends{};
  REQUIRE(pipe2(ends.data(), O_CLOEXEC) == 0);
  support::process child(support::scenario("ends_with_a_backlog"),
                         {.env = {{"SOTTO_MODE", "async"}, {"SOTTO_EXIT_TIMEOUT", "2s"}},
                          .args = {how},
                          .err_fd = ends[1]});
  close(ends[1]);
  REQUIRE(child.wait_for_output("ending"));
  std::string text;
  std::array<char, 4096> part{};
  for (ssize_t size = 0; (size = read(ends[0], part.data(), part.size())) > 0; usleep(2000))
    text.append(part.data(), static_cast<std::size_t>(size));
  close(ends[0]);
  CAPTURE(how);
  CHECK(child.wait().signal == (how == "by a fault" ? SIGSEGV : SIGTERM));
  const bool has_every_record = records_in(text) == numbered("record", 1, record_count);
  CHECK(has_every_record);
}

CHILD_SCENARIO(calls_quick_exit_from_a_handler) {
  std::signal(SIGALRM, [](int) { std::quick_exit(4); });
  sotto::add_sink([](const sotto::record&) {}).release();
  log_records();
  ualarm(static_cast<useconds_t>(std::stoi(args.at(0))), 0);
  for (;;) SOTTO_INFO("more");
}

TEST_CASE("quick_exit from a signal handler ends a process that is busy logging") {
  if (support::any_sanitizer_is_on())
    return support::note_skipped("a sanitizer defers signals, and has its own end");
  support::environment env = each_way_of_holding();
  env["SOTTO_EXIT_TIMEOUT"] = "100ms";
  std::deque<support::process> children;
  for (int delay_us = 100; delay_us <= 1000; delay_us += 100) {
    children.emplace_back(support::scenario("calls_quick_exit_from_a_handler"),
                          support::run_options{.env = env, .args = {std::to_string(delay_us)}});
  }
  for (support::process& each : children) {
    const auto child = each.wait();
    CHECK(child.status == 4);
    CHECK(records_in(child.err).size() == record_count);
  }
}

CHILD_SCENARIO(has_a_child_of_vfork_that_crashes) {
  restore_default_actions();
  SOTTO_INFO("before");
  if (vfork() == 0) fault();
  wait(nullptr);
  log_records();
}

TEST_CASE("a crash in a child of vfork leaves its parent's logging as it was") {
  if (support::any_sanitizer_is_on() || support::is_emulated())
    return support::note_skipped("sanitizers and emulators have a vfork of their own");
  const support::scratch_folder folder;
  const auto parent =
      support::run_scenario("has_a_child_of_vfork_that_crashes",
                            {.env = each_way_of_holding(), .directory = folder.path()});
  CHECK(records_in(parent.err).size() == record_count);
}

CHILD_SCENARIO(says_what_sotto_installs) {
  restore_default_actions();
  stack_t before{};
  stack_t after{};
  sigaltstack(nullptr, &before);
  log_records();
  if (args.at(0) == "and returns to sync mode") {
    sotto::configure({.mode = sotto::delivery_mode::async});
    sotto::configure({.mode = sotto::delivery_mode::sync});
  }
  sigaltstack(nullptr, &after);
  print(handled_signals());
  if (args.at(0) == "and nothing else") {
    require(before.ss_sp == after.ss_sp, "the thread has no new signal stack");
    const std::filesystem::directory_iterator threads("/proc/self/task");
    require(std::distance(threads, {}) == 1, "there is no new thread");
  }
}

TEST_CASE("sotto handles signals only while it holds records") {
  if (support::any_sanitizer_is_on() || support::is_emulated())
    return support::note_skipped("sanitizers and emulators have handlers and threads of their own");
  const auto installed = [](const support::environment& env, const char* more = "") {
    const auto child =
        support::run_scenario("says_what_sotto_installs", {.env = env, .args = {more}});
    return child.status == 0 ? child.out : child.err.substr(child.err.size() - 80);
  };
  const std::string all_eight = fmt::format("{} {} {} {} {} {} {} {} ", SIGHUP, SIGINT, SIGILL,
                                            SIGABRT, SIGBUS, SIGFPE, SIGSEGV, SIGTERM);
  CHECK(installed({}, "and nothing else").empty());
  CHECK(installed({}, "and returns to sync mode").empty());
  CHECK(installed({{"SOTTO_MODE", "async"}, {"SOTTO_FLUSH_ON_TERM", "off"}}).empty());
  for (const support::environment& env : holding) CHECK(installed(env) == all_eight);
}

CHILD_SCENARIO(has_earlier_handlers) {
  const auto own = [](int) {};
  for (const int number : crash_signals) std::signal(number, own);
  for (const int number : stop_signals) std::signal(number, number == SIGHUP ? SIG_IGN : own);
  log_records();
  for (const int number : crash_signals)
    require(std::signal(number, SIG_DFL) == own, "a crash signal has its handler");
  for (const int number : stop_signals)
    require(std::signal(number, SIG_DFL) == (number == SIGHUP ? SIG_IGN : own), "as has the other");
}

TEST_CASE("the handlers that a program has already stay in place") {
  CHECK(support::run_scenario("has_earlier_handlers", {.env = each_way_of_holding()}).status == 0);
}

// This stands in for an embedded Python, which handles SIGINT only if nobody does when it starts.
static int python_has_started = 1;
extern "C" int Py_IsInitialized() { return python_has_started; }

CHILD_SCENARIO(will_start_python) {
  python_has_started = 0;
  restore_default_actions();
  log_records();
  require(std::signal(SIGINT, SIG_DFL) == SIG_DFL, "SIGINT is left for Python");
  require(std::signal(SIGTERM, SIG_DFL) != SIG_DFL, "SIGTERM is handled");
}

TEST_CASE("SIGINT is left for a Python that has yet to start") {
  CHECK(support::run_scenario("will_start_python", {.env = each_way_of_holding()}).status == 0);
}

CHILD_SCENARIO(has_a_later_handler) {
  static void (*replaced)(int) = nullptr;
  const int number = std::stoi(args.at(0));
  restore_default_actions();
  log_records();
  replaced = std::signal(number, [](int raised) {
    replaced(raised);
    _exit(7);
  });
  std::raise(number);
}

TEST_CASE("a later handler that calls sotto's has the records written") {
  if (support::any_sanitizer_is_on())
    return support::note_skipped(
        "a sanitizer gives a program its own handlers in place of sotto's");
  const int number = GENERATE(SIGTERM, SIGSEGV);
  const auto child = support::run_scenario(
      "has_a_later_handler", {.env = each_way_of_holding(), .args = {std::to_string(number)}});
  CHECK(records_in(child.err).size() == record_count);
  if (number == SIGTERM) CHECK(child.status == 7);
  if (number == SIGSEGV) CHECK(child.signal == SIGSEGV);
}

CHILD_SCENARIO(ends_as_process_one) {
  restore_default_actions();
  if (unshare(CLONE_NEWPID) != 0) return print("no namespace");
  run_and_print_ending([&] {
    if (args.at(0) == "with sotto") log_records();
    std::raise(SIGTERM);
    std::raise(SIGBUS);
    print("goes on; ");
    fault();
  });
  _exit(0);
}

TEST_CASE("process 1 ignores the signals that it would have, and dies by a fault") {
  if (support::any_sanitizer_is_on() || support::is_emulated())
    return support::note_skipped("sanitizers and emulators end a process in their own ways");
  const support::scratch_folder folder;
  const auto run = [&](const char* how, const support::environment& env) {
    return support::run_scenario("ends_as_process_one",
                                 {.env = env, .args = {how}, .directory = folder.path()});
  };
  const std::string plain_ending = run("without", {}).out;
  if (plain_ending == "no namespace") return support::note_skipped("it cannot make a namespace");
  REQUIRE_THAT(plain_ending, support::StartsWith(fmt::format("goes on; signal {}", SIGSEGV)));
  support::environment env = each_way_of_holding();
  env["SOTTO_CRASH_HANDLER"] = GENERATE("off", "on");
  const auto child = run("with sotto", env);
  CHECK(child.out == plain_ending);
  CHECK(records_in(child.err).size() == record_count);
}

CHILD_SCENARIO(forks_a_child_that_logs) {
  const bool sets_mode = args.at(0) == "sets its mode";
  restore_default_actions();
  SOTTO_INFO("parent");
  const pid_t child = fork();
  if (child == 0) {
    if (sets_mode) sotto::configure({.mode = sotto::delivery_mode::async});
    log_records();
    print(handled_signals());
    if (sets_mode) std::raise(SIGTERM);
    _exit(0);
  }
  life::wait_status(child);
}

TEST_CASE("a forked child that calls _exit loses nothing, and has no handler") {
  const auto parent = support::run_scenario("forks_a_child_that_logs",
                                            {.env = each_way_of_holding(), .args = {"inherits"}});
  CHECK(records_in(parent.err).size() == record_count);
  if (!support::any_sanitizer_is_on()) CHECK(parent.out.empty());
}

TEST_CASE("a forked child that sets its mode gets it, and the handlers with it") {
  if (!support::forked_child_may_start_threads())
    return support::note_skipped("a forked child may not start threads here");
  const auto parent = support::run_scenario("forks_a_child_that_logs", {.args = {"sets its mode"}});
  CHECK(records_in(parent.err).size() == record_count);
  CHECK_THAT(parent.out, support::ContainsSubstring(std::to_string(SIGTERM)));
}

CHILD_SCENARIO(buffers_and_waits) {
  sotto::add_sink(std::make_shared<buffering_sink>()).release();
  for (const std::size_t count : {1U, 2U}) {
    SOTTO_INFO("record {}", count);
    for (const char* path : {"app.log", "sink"}) {
      require(support::wait_until([&] { return support::read_lines(path).size() == count; }),
              "the record is written");
    }
  }
}

TEST_CASE("a buffered record is written though nothing follows it") {
  const support::scratch_folder folder;
  const auto child = support::run_scenario(
      "buffers_and_waits",
      {.env = {{"SOTTO_FLUSH", "warning"}, {"SOTTO_FILE", "app.log"}}, .directory = folder.path()});
  CAPTURE(child);
  CHECK(child.status == 0);
}
