// A fork loses no record and repeats none, in the parent or in the child.
#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <latch>
#include <set>
#include <sotto/configure.hpp>
#include <sotto/log.hpp>
#include <sstream>
#include <thread>

#include "common.hpp"

using life::lines;
using life::numbered;
using life::require;
using life::starting_with;
using support::read_lines;
using support::run_scenario;

CHILD_SCENARIO(forks_while_threads_log) {
  const int forks = std::stoi(args.at(0));
  // Each fork lets the threads log a burst, which keeps the log's size independent of timing.
  std::atomic<int> round = 0;
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([&, t] {
      for (int i = 0; i < forks * 10; ++i) {
        round.wait(i / 10);
        SOTTO_INFO("parent {}.{}", t, i);
      }
    });
  }
  for (int i = 0; i < forks; ++i) {
    ++round;
    round.notify_all();
    SOTTO_INFO("parent main.{}", i);
    const pid_t child = fork();
    if (child == 0) {
      SOTTO_INFO("child {}", getpid());
      _exit(0);
    }
    require(life::wait_status(child) == 0, "the child exits");
  }
}

TEST_CASE("children forked while threads log and rotate use their own ids and repeat nothing") {
  if (support::any_sanitizer_is_on())
    return support::note_skipped("a child can inherit the lock of a sanitizer's allocator");
  const std::string mode = GENERATE("sync", "async");
  const std::size_t forks = support::is_emulated() ? 150 : 1000;
  const life::sandbox box;
  const auto child = run_scenario("forks_while_threads_log",
                                  {.env = box.logging({{"SOTTO_MODE", mode},
                                                       {"SOTTO_FORMAT", "{pid} {thread} {message}"},
                                                       {"SOTTO_FILE_SIZE", "64K"},
                                                       {"SOTTO_FILE_COUNT", "100"}}),
                                   .args = {std::to_string(forks)}});
  CAPTURE(mode, child);
  REQUIRE(child.status == 0);

  std::multiset<std::string> from_parent;
  std::size_t from_children = 0;
  std::size_t wrong_ids = 0;
  for (const auto& entry : std::filesystem::directory_iterator(box.path())) {
    for (const auto& line : read_lines(entry.path())) {
      std::string pid, thread, role, value;
      std::istringstream(line) >> pid >> thread >> role >> value;
      if (role == "child") {
        ++from_children;
        wrong_ids += pid != value || thread != value;
      } else {
        from_parent.insert(value);
        wrong_ids += pid != std::to_string(child.pid);
      }
    }
  }
  CHECK(std::filesystem::exists(box.log() + ".1"));
  CHECK(wrong_ids == 0);
  CHECK(from_children == forks);
  CHECK(from_parent.size() == forks * 41);
  CHECK(std::set(from_parent.begin(), from_parent.end()).size() == forks * 41);
}

CHILD_SCENARIO(forks_once) {
  SOTTO_INFO("start");
  // A leak checker in the child must still find what this thread leaves for the next.
  std::thread([] { SOTTO_LOG(INFO) << "worker"; }).join();
  for (int i = 1; i <= 50; ++i) SOTTO_INFO("parent {}", i);
  const pid_t child = fork();
  if (child == 0) {
    const std::string& ending = args.at(0);
    for (int i = 1; i <= (ending == "exit" ? 2000 : 5); ++i) SOTTO_INFO("child {}", i);
    if (ending == "exec") execlp("true", "true", nullptr);
    if (ending == "exit") std::exit(0);
    _exit(ending == "_exit" ? 0 : 1);
  }
  require(life::wait_status(child) == 0, "the child exits");
  SOTTO_INFO("parent 51");
}

TEST_CASE("a forked child loses nothing, however it ends") {
  const std::string mode = GENERATE("sync", "async");
  const std::string flush = GENERATE("always", "error");
  const std::string ending = GENERATE("exit", "_exit", "exec");
  if (!support::forked_child_may_start_threads() && mode == "async" && ending == "exit")
    return support::note_skipped("a forked child cannot start a thread here");
  const life::sandbox box;
  const auto child = run_scenario(
      "forks_once",
      {.env = box.logging({{"SOTTO_MODE", mode}, {"SOTTO_FLUSH", flush}, {"SOTTO_RECORD", "9"}}),
       .args = {ending}});
  CAPTURE(mode, flush, ending, child);
  CHECK(child.status == 0);
  const auto logged = read_lines(box.log());
  CHECK(starting_with("parent", logged) == numbered("parent", 1, 51));
  CHECK(starting_with("child", logged) == numbered("child", 1, ending == "exit" ? 2000 : 5));
}

CHILD_SCENARIO(forks_beside_an_idle_thread) {
  std::latch logged(1);
  std::latch finished(1);
  const std::jthread idle([&] {
    SOTTO_LOG(INFO) << "idle";
    logged.count_down();
    finished.wait();
  });
  logged.wait();
  const pid_t child = fork();
  if (child == 0) {
    SOTTO_INFO("child");
    std::exit(0);
  }
  std::printf("%d", life::wait_status(child));
  finished.count_down();
}

TEST_CASE("a leak checker in a forked child finds nothing of the threads that are gone") {
  const life::sandbox box;
  const auto parent =
      run_scenario("forks_beside_an_idle_thread", {.env = box.logging({{"SOTTO_RECORD", "9"}})});
  CAPTURE(parent);
  CHECK(parent.status == 0);
  CHECK(parent.out == "0");
  CHECK(read_lines(box.log()) == lines{"idle", "child"});
}

CHILD_SCENARIO(logs_in_its_fork_handlers) {
  if (args.at(0) == "after sotto's") sotto::flush();
  pthread_atfork([] { SOTTO_INFO("{} prepare", getpid()); },
                 [] {
                   SOTTO_INFO("{} parent", getpid());
                   sotto::backtrace();  // has a lock of its own
                 },
                 [] {
                   SOTTO_INFO("{} child", getpid());
                   require(!sotto::configure({.backtrace_frames = 1}), "the child configures");
                 });
  SOTTO_INFO("{} start", getpid());
  const pid_t child = fork();
  if (child == 0) _exit(0);
  require(life::wait_status(child) == 0, "the child exits");
  std::thread([] { SOTTO_INFO("{} end", getpid()); }).join();
  std::printf("%d", child);
}

TEST_CASE("the program's own fork handlers may log, whenever they were registered") {
  const std::string mode = GENERATE("sync", "async");
  const std::string when = GENERATE("before sotto's", "after sotto's");
  if (!support::forked_child_may_start_threads() && mode == "async")
    return support::note_skipped("a forked child cannot start a thread here");
  const life::sandbox box;
  const auto parent = run_scenario(
      "logs_in_its_fork_handlers",
      {.env = box.recording_everything(
           {{"SOTTO_MODE", mode}, {"SOTTO_FLUSH", "error"}, {"SOTTO_FORMAT", "{pid} {message}"}}),
       .args = {when}});
  CAPTURE(mode, when, parent);
  REQUIRE(parent.status == 0);
  const std::string in_child = parent.out + " " + parent.out + " child";
  lines in_parent;
  for (const char* word : {"start", "prepare", "parent", "end"}) {
    in_parent.push_back(fmt::format("{0} {0} {1}", parent.pid, word));
  }
  CHECK(life::recorded_messages(box.recording(), "{pid} {message}") == in_parent);
  CHECK(life::recorded_messages(box.recording() + "." + parent.out, "{pid} {message}") ==
        lines{in_child});
  lines logged = read_lines(box.log());
  CHECK(std::erase(logged, in_child) == 1);
  CHECK(logged == in_parent);
}
