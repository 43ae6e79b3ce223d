// That no loss goes unseen: the counters, the queue's reserve, and the signals that stop a service.
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <sotto/configure.hpp>
#include <sotto/sink.hpp>
#include <sotto/stats.hpp>
#include <sotto/subscription.hpp>
#include <stdexcept>
#include <string>
#include <thread>

#include "support/logging.hpp"
#include "support/support.hpp"
#include "support/thread_state.hpp"

namespace {

void print_counts() {
  sotto::flush();
  const auto counts = sotto::stats();
  fmt::print("written={} dropped={} lost={} blocked={}\n", counts.written, counts.dropped,
             counts.lost, counts.blocked);
  std::fflush(stdout);
}

void log_numbers(int count) {
  for (int i = 0; i < count; ++i) SOTTO_INFO("{}", i);
}

void say_ready() {
  fmt::print("ready\n");
  std::fflush(stdout);
}

}  // namespace

CHILD_SCENARIO(floods_a_stalled_sink) {
  std::atomic<bool> is_open{false};
  std::uint64_t records = 0;
  std::uint64_t errors = 0;
  const auto sink = sotto::add_sink([&](const sotto::record& each) {
    support::wait_until([&] { return is_open.load(); });
    records += each.file != "sotto" ? 1U : 0U;
    errors += each.level == sotto::level::error ? 1U : 0U;
  });
  for (int i = 0; i < 20'000; ++i) {
    if (i % 1000 == 999) {
      SOTTO_ERROR("{}", i);
    } else {
      SOTTO_VLOG(1, "{}", i);
    }
  }
  sotto::log_text(sotto::level::error, "a.py", 1, "bridged");
  is_open = true;
  sotto::flush();
  const auto counts = sotto::stats();
  SOTTO_CHECK_EQ(errors, 21U);
  SOTTO_CHECK_EQ(counts.written, records);
  SOTTO_CHECK_EQ(counts.written + counts.dropped, 20'001U);
  SOTTO_CHECK_GT(counts.dropped, 10'000U);
  SOTTO_CHECK_EQ(counts.lost + counts.blocked, 0U);
}

TEST_CASE("in a flood that is dropped, errors still arrive and the counts add up") {
  const auto child =
      support::run_scenario("floods_a_stalled_sink", {.env = {{"SOTTO_MODE", "async"},
                                                              {"SOTTO_LOG", "1"},
                                                              {"SOTTO_CONSOLE", "off"},
                                                              {"SOTTO_OVERFLOW", "drop"},
                                                              {"SOTTO_QUEUE_SIZE", "20000"}}});
  CAPTURE(child);
  CHECK(child.status == 0);
}

CHILD_SCENARIO(floods_beside_exclusive_sinks) {
  const sotto::sink_options own{.format = "{message}", .spec = "@own=info", .exclusive = true};
  std::atomic<bool> is_open{false};
  const auto console =
      sotto::add_sink(sotto::console_sink{sotto::console_target::standard_output}, own);
  const auto function = sotto::add_sink(
      [&](const sotto::record& each) {
        support::wait_until([&] { return is_open.load(); });
        fmt::print("{}", each.text);
      },
      own);
  SOTTO_LOG(IN("own", INFO), "claimed");
  // The main log never stalls, so it is the exclusive sink's own records that are dropped.
  while (sotto::stats().dropped == 0) SOTTO_LOG(IN("own", INFO), "claimed");
  is_open = true;
  sotto::flush();
}

TEST_CASE("the notice of dropped records does not reach an exclusive sink") {
  const auto child = support::run_scenario(
      "floods_beside_exclusive_sinks",
      {.env = {
           {"SOTTO_MODE", "async"}, {"SOTTO_OVERFLOW", "drop"}, {"SOTTO_QUEUE_SIZE", "20000"}}});
  CHECK_THAT(child.out, support::StartsWith("claimed\n") && !support::ContainsSubstring("sotto"));
  CHECK(support::contains(child.err, "sotto dropped"));
}

CHILD_SCENARIO(waits_for_a_sink) {
  const auto sink = sotto::add_sink([](const sotto::record&) {
    // A wait for the sinks is counted when it ends, so they must go on while the main thread
    // sleeps.
    support::wait_until([] { return sotto::stats().blocked != 0 || support::is_asleep(getpid()); });
  });
  log_numbers(2000);
  sotto::flush();
  SOTTO_CHECK_EQ(sotto::stats().written, 2000U);
  SOTTO_CHECK_NE(sotto::stats().blocked, 0U);
}

TEST_CASE("a statement that waits for its queue is counted") {
  const auto child = support::run_scenario(
      "waits_for_a_sink",
      {.env = {{"SOTTO_MODE", "async"}, {"SOTTO_CONSOLE", "off"}, {"SOTTO_QUEUE_SIZE", "16K"}}});
  CAPTURE(child);
  CHECK(child.status == 0);
}

CHILD_SCENARIO(counts_each_output) {
  sotto::configure({.file = "/dev/full"});
  log_numbers(100);
  print_counts();
  sotto::configure({.file = "app.log"});
  log_numbers(10);
  print_counts();
  const auto sink = sotto::add_sink([](const sotto::record&) { throw std::runtime_error("no"); });
  const sotto::subscription tiny({}, 1);
  log_numbers(5);
  print_counts();
  if (fork() == 0) {
    print_counts();
    _exit(0);
  }
  wait(nullptr);
}

TEST_CASE("a full disk, a sink that throws and a full subscription are counted exactly") {
  const support::scratch_folder folder;
  const auto child = support::run_scenario("counts_each_output",
                                           {.env = {{"SOTTO_MODE", support::each_mode_name()},
                                                    {"SOTTO_FORMAT", GENERATE("text", "compact")}},
                                            .directory = folder.path()});
  CHECK(child.out ==
        "written=0 dropped=0 lost=100 blocked=0\n"
        "written=10 dropped=0 lost=100 blocked=0\n"
        "written=15 dropped=5 lost=105 blocked=0\n"
        "written=0 dropped=0 lost=0 blocked=0\n");
}

CHILD_SCENARIO(drops_to_a_file) {
  std::thread(log_numbers, 20'000).join();
  log_numbers(20'000);
  print_counts();
}

TEST_CASE("what is counted as written is what the file holds, but for notices") {
  const support::scratch_folder folder;
  const auto child =
      support::run_scenario("drops_to_a_file", {.env = {{"SOTTO_MODE", "async"},
                                                        {"SOTTO_OVERFLOW", "drop"},
                                                        {"SOTTO_QUEUE_SIZE", "16K"},
                                                        {"SOTTO_FILE", folder / "app.log"}}});
  const std::string text = support::read_file(folder / "app.log");
  const std::size_t records = support::count(text, "\n") - support::count(text, "sotto dropped");
  CHECK(child.out ==
        fmt::format("written={} dropped={} lost=0 blocked=0\n", records, 40'000 - records));
}

// Its sink takes nothing until the signal has come, so every record is still queued then.
CHILD_SCENARIO(is_stopped_with_a_backlog) {
  static std::atomic<bool> is_open{false};
  static const int copy = open("copy", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  const auto sink = sotto::add_sink([](const sotto::record& each) {
    if (!is_open) support::wait_until([] { return is_open.load(); });
    if (each.message == "99999" && write(copy, "last", 4) != 4) _exit(2);
  });
  log_numbers(100'000);
  is_open = true;
  std::raise(std::stoi(args.at(0)));
  // An emulator can hold up the writer until this thread is let go. `exit` must then wait.
  if (support::is_emulated()) std::exit(1);
  _exit(1);
}

TEST_CASE("a stopping signal first writes all that is queued, and then ends the process") {
  const int number = GENERATE(SIGTERM, SIGINT, SIGHUP);
  const support::scratch_folder folder;
  // The test may have been started with some of these ignored.
  const auto before = std::signal(number, SIG_DFL);
  const auto child =
      support::run_scenario("is_stopped_with_a_backlog", {.env = {{"SOTTO_MODE", "async"},
                                                                  {"SOTTO_EXIT_TIMEOUT", "100s"},
                                                                  {"SOTTO_QUEUE_SIZE", "16M"},
                                                                  {"SOTTO_FORMAT", "{message}"},
                                                                  {"SOTTO_FILE", "app.log"}},
                                                          .args = {std::to_string(number)},
                                                          .directory = folder.path()});
  std::signal(number, before);
  CAPTURE(child);
  CHECK(child.signal == number);
  CHECK(support::read_lines(folder / "app.log").size() == 100'000);
  CHECK(support::read_file(folder / "copy") == "last");
}

CHILD_SCENARIO(logs_without_end) {
  if (args.at(0) == "sink") {
    sotto::add_sink([](const sotto::record&) {
      say_ready();
      for (;;) pause();
    }).release();
  }
  for (int i = 0;; ++i) {
    if (i == 10) say_ready();
    SOTTO_INFO("{}", i);
  }
}

TEST_CASE("the signal ends a process that is busy logging, or whose output is stalled") {
  const std::string output = GENERATE("file", "sink", "pipe");
  const support::scratch_folder folder;
  std::array<int, 2> unread{};
  REQUIRE(pipe2(unread.data(), O_CLOEXEC) == 0);
  support::process child(support::scenario("logs_without_end"),
                         {.env = {{"SOTTO_MODE", support::each_mode_name()},
                                  {"SOTTO_FLUSH_ON_TERM", "on"},
                                  {"SOTTO_EXIT_TIMEOUT", "200ms"},
                                  {"SOTTO_FILE", output == "pipe" ? "" : folder / "app.log"}},
                          .args = {output},
                          .err_fd = unread[1]});
  REQUIRE(child.wait_for_output("ready"));
  child.kill(SIGTERM);
  CAPTURE(output);
  CHECK(child.wait().signal == SIGTERM);
  for (const int end : unread) close(end);
}

CHILD_SCENARIO(has_its_own_handlers) {
  static std::atomic<int> calls{0};
  static void (*replaced)(int) = nullptr;
  std::signal(SIGTERM, [](int) { ++calls; });
  std::signal(SIGHUP, SIG_IGN);
  std::signal(SIGINT, SIG_DFL);
  sotto::configure({.flush_on_term = true});
  replaced = std::signal(SIGINT, [](int number) {
    ++calls;
    replaced(number);
  });
  for (const int number : {SIGTERM, SIGHUP, SIGINT}) std::raise(number);
  sotto::configure({.flush_on_term = false});
  std::raise(SIGINT);
  SOTTO_CHECK_EQ(calls.load(), 3);
}

TEST_CASE("a program's own handlers are left alone") {
  const auto child = support::run_scenario("has_its_own_handlers");
  CHECK(child.status == 0);
}

CHILD_SCENARIO(stops_its_children) {
  SOTTO_INFO("parent");
  for (const int records : {0, 500}) {
    if (fork() == 0) {
      log_numbers(records);
      std::raise(SIGTERM);
      _exit(1);
    }
    int status = 0;
    wait(&status);
    SOTTO_CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
  }
}

TEST_CASE("a forked child also writes its records before the signal ends it") {
  if (!support::forked_child_may_start_threads())
    return support::note_skipped("a forked child may not start threads here");
  const auto child = support::run_scenario(
      "stops_its_children", {.env = {{"SOTTO_CHILD_MODE", "inherit"}, {"SOTTO_FLUSH", "error"}}});
  CHECK(child.status == 0);
  CHECK(support::lines_of(child.err).size() == 501);
}
