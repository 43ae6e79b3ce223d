// An output that is stalled or hostile stops no other, and no failed check, exit or fork.
#include <fcntl.h>
#include <pthread.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <deque>
#include <mutex>
#include <sotto/configure.hpp>
#include <sotto/sink.hpp>
#include <sotto/stats.hpp>
#include <thread>

#include "support/skipped_time.hpp"
#include "support/support.hpp"

namespace {

using namespace std::chrono_literals;
using support::read_file;
using support::read_lines;

[[noreturn]] void sleep_for_ever() {
  for (;;) pause();
}

// Makes stderr a pipe or a terminal that nobody reads.
void stall_stderr(const std::string& kind) {
  std::array<int, 2> ends{};
  if (kind == "terminal") {
    ends[0] = posix_openpt(O_RDWR | O_NOCTTY);
    SOTTO_PCHECK(grantpt(ends[0]) == 0 && unlockpt(ends[0]) == 0);
    ends[1] = open(ptsname(ends[0]), O_WRONLY | O_NOCTTY);
  } else {
    SOTTO_PCHECK(pipe(ends.data()) == 0);
  }
  dup2(ends[1], STDERR_FILENO);
}

// Returns once another thread is held up by the output, or its records are.
void stall(const std::string& kind) {
  static std::atomic<int> logged;
  static std::atomic<bool> stuck;
  if (kind == "sink") {
    sotto::add_sink([](const sotto::record&) { stuck = true, sleep_for_ever(); }).release();
  } else {
    stall_stderr(kind);
  }
  std::thread([] {
    for (; logged < 300; ++logged) SOTTO_INFO("{:1000}", "filler");
    sleep_for_ever();
  }).detach();
  for (int seen = -1; seen != logged || (kind == "sink" ? !stuck : logged == 0);) {
    seen = logged;
    std::this_thread::sleep_for(100ms);
  }
}

struct outcome {
  std::string mode;
  std::string kind;
  support::run_result child;
  std::string log;
};

// Runs a scenario in both modes for each kind, side by side.
std::vector<outcome> run_all(const char* scenario, const std::vector<std::string>& kinds,
                             support::environment env = {},
                             const std::vector<std::string>& modes = {"sync", "async"}) {
  const support::scratch_folder folder;
  std::vector<outcome> outcomes;
  std::deque<support::process> children;
  env.insert({{"SOTTO_FORMAT", "{message}"},
              {"SOTTO_BACKTRACE", "0"},
              {"TSAN_OPTIONS", "report_thread_leaks=0:die_after_fork=0:halt_on_error=1"}});
  for (const std::string& mode : modes) {
    for (const std::string& kind : kinds) {
      env["SOTTO_MODE"] = mode;
      env["SOTTO_FILE"] = folder / (mode + kind);
      children.emplace_back(support::scenario(scenario),
                            support::run_options{.env = env, .args = {kind}, .time_limit = 60s});
      outcomes.push_back({mode, kind, {}, {}});
    }
  }
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    outcomes[i].child = children[i].wait();
    outcomes[i].log = read_file(folder / (outcomes[i].mode + outcomes[i].kind));
  }
  return outcomes;
}

}  // namespace

CHILD_SCENARIO(fails_beside_a_stall) {
  if (args.at(0) == "sink that the failure stalls") {
    sotto::add_sink([](const sotto::record&) { sleep_for_ever(); }).release();
  } else {
    stall(args.at(0));
  }
  // Beside a stream time only jumps, before the healthy sink is there to count as stalled too.
  args.at(0).starts_with("sink") ? support::flying_time().detach() : support::skip_time(1min);
  const auto healthy = sotto::add_sink([](const sotto::record& record) {
    if (record.level == sotto::level::fatal) (void)!write(STDOUT_FILENO, "heard", 5);
  });
  SOTTO_CHECK(args.empty()) << "the reason";
}

TEST_CASE("a failed check beside a stalled output reaches the healthy ones, and aborts") {
  std::vector<std::string> kinds = {"sink", "sink that the failure stalls", "pipe", "terminal"};
  if (support::is_emulated()) std::erase(kinds, "terminal");
  for (const auto& [mode, kind, child, log] :
       run_all("fails_beside_a_stall", kinds, {{"SOTTO_CONSOLE", "stderr"}})) {
    CAPTURE(mode, kind, child.status, child.timed_out);
    CHECK(child.signal == SIGABRT);
    CHECK(support::count(log, "the reason") == 1);
    if (kind.starts_with("sink")) CHECK(support::count(child.err, "the reason") == 1);
    if (!kind.starts_with("sink")) CHECK(child.out == "heard");
  }
  if (support::is_emulated()) support::note_skipped("an emulator reports aborts to the terminal");
}

CHILD_SCENARIO(exits_beside_a_stall) {
  if (args.at(0) == "sink with a handle") {
    static std::atomic<bool> stuck;
    const auto handle =
        sotto::add_sink([](const sotto::record&) { stuck = true, sleep_for_ever(); });
    std::thread([] { SOTTO_INFO("filler"); }).detach();
    support::wait_until([] { return stuck.load(); });
    support::flying_time().detach();
  } else {
    stall(args.at(0));
    support::flying_time().detach();
  }
}

TEST_CASE("exit gives up on a stalled output, and says what was lost") {
  for (const auto& [mode, kind, child, log] :
       run_all("exits_beside_a_stall", {"sink", "sink with a handle", "pipe", "terminal"},
               {{"SOTTO_CONSOLE", "stderr"}, {"SOTTO_EXIT_TIMEOUT", "20 s"}})) {
    CAPTURE(mode, kind, child.timed_out);
    CHECK(child.status == 0);
    const std::string lost = mode == "async" && kind == "sink" ? "lost 300 records" : "lost ";
    CHECK(support::count(kind.starts_with("sink") ? child.err : log, lost) == 1);
    if (mode == "async" && kind != "sink with a handle")
      CHECK(support::count(log, "filler") == 300);
  }
}

CHILD_SCENARIO(exits_beside_a_slow_sink) {
  sotto::add_sink([](const sotto::record&) {
    support::skip_time(1s);
    std::this_thread::sleep_for(3ms);  // so that exit looks at it several times
    (void)!write(STDOUT_FILENO, ".", 1);
  }).release();
  for (int i = 0; i < 40; ++i) SOTTO_INFO("record");
}

TEST_CASE("exit waits for a slow output for as long as it makes progress") {
  for (const auto& [mode, kind, child, log] :
       run_all("exits_beside_a_slow_sink", {""}, {{"SOTTO_EXIT_TIMEOUT", "10s"}})) {
    CAPTURE(mode, child);
    CHECK((child.out == std::string(40, '.') && child.err.empty()));
  }
}

CHILD_SCENARIO(outlasts_a_stalled_sink) {
  static std::atomic<bool> stuck;
  static std::atomic<bool> released;
  static std::atomic<long> heard;
  static std::atomic<long> lost;
  const auto handle = sotto::add_sink([](const sotto::record& record) {
    for (stuck = true; !released;) std::this_thread::sleep_for(10ms);
    const std::string message(record.message);
    message.starts_with("sotto lost ") ? lost += std::stol(message.substr(11)) : ++heard;
  });
  std::thread first([] { SOTTO_INFO("first"); });
  support::wait_until([] { return stuck.load(); });
  std::thread second([] { SOTTO_INFO("second"); });
  const std::string path = std::getenv("SOTTO_FILE");
  SOTTO_CHECK(support::wait_until([&] { return read_lines(path).size() == 2; }));
  {
    const auto time = support::flying_time();
    for (int i = 0; i < 1000; ++i) SOTTO_INFO("{}", std::string(10'000, 'x'));
    sotto::flush();
  }
  released = true;
  first.join();
  second.join();
  SOTTO_CHECK(support::wait_until([] { return sotto::flush(), heard + lost == 1002; }));
  SOTTO_CHECK_GT(lost, 0);
  SOTTO_CHECK_EQ(sotto::stats().lost, lost.load());
}

TEST_CASE("the file goes on past a stalled sink, whose losses are counted") {
  for (const auto& [mode, kind, child, log] : run_all("outlasts_a_stalled_sink", {""})) {
    CAPTURE(mode, child);
    CHECK(child.status == 0);
    CHECK(support::count(log, "\n") == 1002);
    CHECK(support::count(child.err, "stalled") == 1);
  }
}

CHILD_SCENARIO(logs_elsewhere_beside_a_stalled_pipe) {
  const std::string path = std::getenv("SOTTO_FILE") + std::string(".own");
  const auto own =
      sotto::add_sink(sotto::file_sink{.path = path}, {.spec = "@own=INFO", .exclusive = true});
  stall("pipe");
  sotto::log_text(sotto::level::info, "a.cc", 1, "mine", "own");
  _exit(support::wait_until([&] { return read_lines(path).size() == 1; }) ? 0 : 1);
}

TEST_CASE("a statement does not wait for a stalled output that it does not go to") {
  for (const auto& run :
       run_all("logs_elsewhere_beside_a_stalled_pipe", {""}, {{"SOTTO_CONSOLE", "stderr"}}))
    CHECK(run.child.status == 0);
}

CHILD_SCENARIO(floods_a_stalled_pipe) {
  stall_stderr("pipe");
  // Its destructor runs after sotto's exit handler.
  static struct pool {
    std::thread worker;
    ~pool() { worker.join(); }
  } joined;
  SOTTO_INFO("first");
  joined.worker = std::thread([] {
    for (int i = 0; i < 3000; ++i) SOTTO_INFO("filler{}", std::string(1000, ' '));
  });
  if (args.at(0) == "block") {
    SOTTO_CHECK(support::wait_until([] { return sotto::stats().written > 500; }));
  } else {
    std::exchange(joined.worker, std::thread([] {})).join();
    SOTTO_ERROR("last");
  }
  support::flying_time().detach();
}

TEST_CASE("a stalled pipe is given up at exit, or under overflow=drop, and frees the queues") {
  const std::string overflow = GENERATE("block", "drop");
  const outcome run = run_all("floods_a_stalled_pipe", {overflow},
                              {{"SOTTO_CONSOLE", "stderr"},
                               {"SOTTO_OVERFLOW", overflow},
                               {"SOTTO_EXIT_TIMEOUT", "20s"}},
                              {"async"})
                          .at(0);
  CHECK(run.child.status == 0);
  if (overflow == "drop") CHECK(support::count(run.log, "last") == 1);
  if (overflow == "block") CHECK(support::count(run.log, "filler") == 3000);
}

CHILD_SCENARIO(has_a_reader_for_stderr) {
  std::array<int, 2> ends{};
  SOTTO_PCHECK(pipe(ends.data()) == 0 && dup2(ends[0], STDERR_FILENO) >= 0);
  SOTTO_INFO("record");
}

TEST_CASE("a descriptor that can never be written is not waited for") {
  for (const auto& run : run_all("has_a_reader_for_stderr", {""}, {{"SOTTO_CONSOLE", "stderr"}}))
    CHECK((run.child.status == 0 && run.log == "record\n"));
}

CHILD_SCENARIO(forks_beside_a_stall) {
  static std::mutex host_lock;
  static std::atomic<int> begun;
  static std::atomic<int> ended;
  sotto::add_sink(
      [](const sotto::record& record) {
        ++begun;
        const std::lock_guard lock(host_lock);
        (void)!write(STDOUT_FILENO, record.text.data(), record.text.size());
        ++ended;
      },
      {.format = "{message}"})
      .release();
  const int fillers = args.at(0) == "pipe" ? 300 : 0;
  if (fillers != 0) stall("pipe");
  SOTTO_CHECK(support::wait_until([&] { return ended == fillers; }));
  host_lock.lock();
  SOTTO_INFO("before");
  SOTTO_CHECK(support::wait_until([&] { return begun > fillers; }));
  std::jthread time = support::flying_time();
  const pid_t child = fork();
  host_lock.unlock();
  if (child == 0 && args.at(0) == "lock" && support::forked_child_may_start_threads())
    SOTTO_INFO("child");
  if (child == 0) _exit(0);
  waitpid(child, nullptr, 0);
  SOTTO_CHECK(support::wait_until([&] { return ended > fillers; }));
  time.detach();
}

TEST_CASE("fork returns although an output is held up, and no record appears twice") {
  for (const auto& [mode, kind, child, log] :
       run_all("forks_beside_a_stall", {"lock", "pipe"},
               {{"SOTTO_CONSOLE", "stderr"}, {"SOTTO_EXIT_TIMEOUT", "20s"}}, {"async"})) {
    CAPTURE(kind, child.timed_out, child.err);
    CHECK(child.status == 0);
    CHECK((support::count(log, "before") == 1 && support::count(child.out, "before") == 1));
    if (kind == "lock" && support::forked_child_may_start_threads())
      CHECK((support::count(log, "child") == 1 && support::count(child.out, "child") == 1));
  }
}

CHILD_SCENARIO(has_a_sink_that_ends_its_thread) {
  const auto ender = sotto::add_sink([](const sotto::record&) { pthread_exit(nullptr); });
  const auto other = sotto::add_sink(
      [](const sotto::record& record) {
        (void)!write(STDOUT_FILENO, record.text.data(), record.text.size());
      },
      {.format = "{message}"});
  std::thread([&] {
    if (args.at(0) == "stream") SOTTO_LOG(INFO) << "first";
    if (args.at(0) == "format") SOTTO_INFO("{}", "first");
    if (args.at(0) == "text") sotto::log_text(sotto::level::info, "a", 1, "first");
  }).join();
  SOTTO_INFO("second");
}

TEST_CASE("a sink that ends its thread costs no other output a record") {
  if (support::any_sanitizer_is_on())
    return support::note_skipped("the sanitizers do not follow the unwinding of pthread_exit");
  for (const auto& [mode, kind, child, log] :
       run_all("has_a_sink_that_ends_its_thread", {"stream", "format", "text"})) {
    CAPTURE(mode, kind, child);
    CHECK(child.status == 0);
    CHECK((log == "first\nsecond\n" && child.out == log));
    CHECK(support::count(child.err, "ended the thread") == 1);
  }
}

CHILD_SCENARIO(has_a_sink_that_switches_fibers) {
  static ucontext_t scheduler;
  static ucontext_t fiber;
  static std::array<char, 1 << 20> stack;
  getcontext(&fiber);
  fiber.uc_stack = {.ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
  makecontext(
      &fiber,
      [] {
        for (;; swapcontext(&fiber, &scheduler)) SOTTO_INFO("fiber");
      },
      0);
  const auto handle =
      sotto::add_sink([](const sotto::record&) { swapcontext(&scheduler, &fiber); });
  for (int i = 0; i < 3; ++i) SOTTO_INFO("main");
}

TEST_CASE(
    "a record that a sink misses for switching fibers is reported, and reaches the file once") {
  if (support::any_sanitizer_is_on()) return support::note_skipped("the sanitizers know no fibers");
  const outcome run = run_all("has_a_sink_that_switches_fibers", {""}, {}, {"sync"}).at(0);
  CHECK(run.log == "main\nfiber\nmain\nfiber\nmain\nfiber\n");
  CHECK(support::count(run.child.err, "use sotto::subscription") == 1);
}

CHILD_SCENARIO(floods_the_console) {
  for (int i = 0; i < 5000; ++i) SOTTO_INFO("{}\n{}", std::string(60, args.at(0)[0]), args.at(0));
}

TEST_CASE("processes that share a pipe keep their records whole") {
  std::array<int, 2> ends{};
  REQUIRE(pipe2(ends.data(), O_CLOEXEC) == 0);
  // The smallest pipe is nearly always full, so that the writers take turns within a long write.
  REQUIRE(fcntl(ends[1], F_SETPIPE_SZ, 4096) > 0);
  std::deque<support::process> children;
  for (const char* name : {"a", "b", "c", "d"}) {
    children.emplace_back(
        support::scenario("floods_the_console"),
        support::run_options{.env = {{"SOTTO_MODE", "async"}, {"SOTTO_FORMAT", "{message}"}},
                             .args = {name},
                             .err_fd = ends[1]});
  }
  close(ends[1]);
  std::string text;
  std::array<char, 1000> part{};
  for (ssize_t size = 0; (size = read(ends[0], part.data(), part.size())) > 0;)
    text.append(part.data(), static_cast<std::size_t>(size));
  close(ends[0]);
  for (const char name : {'a', 'b', 'c', 'd'})
    CHECK(support::count(text, std::string(60, name) + "\n    " + name + '\n') == 5000);
}
