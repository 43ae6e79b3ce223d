// Exit, threads that end, fork, and plugins that unload.
#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <latch>
#include <map>
#include <set>
#include <sotto/configure.hpp>
#include <sotto/log.hpp>
#include <sotto/sink.hpp>
#include <sstream>
#include <thread>

#include "common.hpp"
#include "floors.hpp"
#include "process/module.hpp"

using life::lines;
using life::numbered;
using life::plugin_path;
using life::require;
using life::starting_with;
using support::read_lines;
using support::run_scenario;

namespace {

struct logs_when_destroyed {
  const char* message;
  ~logs_when_destroyed() { SOTTO_LOG(INFO) << message; }
};

}  // namespace

CHILD_SCENARIO(unloads_a_plugin_with_records_queued) {
  static std::atomic<bool> stalled = args.at(0) == "async";
  sotto::add_sink([](const sotto::record&) { stalled.wait(true); }).release();
  SOTTO_INFO("host 1");
  visit_plugin(plugin_path(), 1, 500);
  require(!is_mapped(plugin_path()), "the plugin is unmapped");
  stalled = false;
  stalled.notify_all();

  require(!sotto::set_spec("info,module=1"), "the spec is good");
  require(!sotto::explain().empty(), "explain() survives the plugin");
  SOTTO_INFO("host 2");
  visit_plugin(plugin_path(), 501, 501);
}

TEST_CASE("a plugin's records outlive it, and it obeys a spec set while it was away") {
  const std::string mode = GENERATE("sync", "async");
  const life::sandbox box;
  const auto child =
      run_scenario("unloads_a_plugin_with_records_queued",
                   {.env = box.recording_everything({{"SOTTO_MODE", mode}}), .args = {mode}});
  CAPTURE(mode, child);
  REQUIRE(child.status == 0);
  lines expected = numbered("plugin", 1, 500);
  expected.insert(expected.begin(), "host 1");
  expected.insert(expected.end(), {"host 2", "plugin 501", "0"});
  CHECK(read_lines(box.log()) == expected);
  CHECK(starting_with("plugin", life::recorded_messages(box.recording())) ==
        numbered("plugin", 1, 501));
}

CHILD_SCENARIO(reloads_a_plugin) {
  SOTTO_INFO("host");
  for (int i = 1; i <= std::stoi(args.at(0)); ++i) {
    visit_plugin(plugin_path(i % 2 == 0 ? "first" : "second"), i, i);
    sotto::set_spec(i % 2 == 0 ? "info" : "1");
  }
}

TEST_CASE("plugins that take turns at one address keep their own statements") {
  const std::string mode = GENERATE("sync", "async");
  const life::sandbox box;
  const auto child =
      run_scenario("reloads_a_plugin",
                   {.env = box.recording_everything({{"SOTTO_MODE", mode}}), .args = {"40"}});
  CAPTURE(mode, child);
  REQUIRE(child.status == 0);
  CHECK(starting_with("plugin", read_lines(box.log())) == numbered("plugin", 1, 40));
  CHECK(starting_with("plugin", life::recorded_messages(box.recording())) ==
        numbered("plugin", 1, 40));
}

TEST_CASE("the plugin that created the state may be closed") {
  const std::string mode = GENERATE("sync", "async");
  const life::sandbox box;
  const auto child = support::run(
      {support::built("tests/process/plain_host"), "close", plugin_path(), plugin_path("second")},
      {.env = box.logging({{"SOTTO_MODE", mode}, {"SOTTO_RECORD", "9"}})});
  CAPTURE(mode, child);
  REQUIRE(child.status == 0);
  CHECK(child.out == "unmapped");
  auto logged = read_lines(box.log());
  auto expected = numbered("plugin", 1, 300);
  CHECK(std::is_permutation(logged.begin(), logged.end(), expected.begin(), expected.end()));
  CHECK(box.default_recordings().empty());
}

CHILD_SCENARIO(logs_from_files_with_different_floors) {
  log_from_release_file();
  log_from_debug_file();
}

TEST_CASE("source files with different floors and NDEBUG work together") {
  const life::sandbox box;
  const auto child = run_scenario("logs_from_files_with_different_floors",
                                  {.env = box.logging({{"SOTTO_LOG", "trace"}})});
  CAPTURE(child);
  CHECK(child.status == 0);
  CHECK(read_lines(box.log()) ==
        lines{"release warning", "shared", "debug trace", "debug dlog", "shared"});
}

CHILD_SCENARIO(logs_during_exit) {
  // These two come before sotto's first use, so they run after whatever it registers.
  std::atexit([] { SOTTO_INFO("early atexit"); });
  static const logs_when_destroyed early{"early static"};
  thread_local const logs_when_destroyed local{"thread local"};
  SOTTO_INFO("main");
  static const logs_when_destroyed late{"late static"};

  static std::atomic<bool> started;
  std::thread([] {
    for (int i = 0;; ++i) {
      SOTTO_LOG(INFO) << "detached " << i;
      started = true;
    }
  }).detach();
  while (!started) std::this_thread::yield();
}

TEST_CASE("records from destructors and atexit handlers arrive while a detached thread logs") {
  const std::string mode = GENERATE("sync", "async");
  const std::string record = GENERATE("", "9");
  const life::sandbox box;
  const auto child = run_scenario(
      "logs_during_exit",
      {.env = box.logging(
           {{"SOTTO_MODE", mode}, {"SOTTO_RECORD", record}, {"SOTTO_FILE_SIZE", "0"}})});
  CAPTURE(mode, record, child);
  CHECK(child.status == 0);
  auto logged = read_lines(box.log());
  std::erase_if(logged, [](const std::string& line) { return line.starts_with("detached"); });
  CHECK(logged == lines{"main", "thread local", "late static", "early static", "early atexit"});
  CHECK(box.default_recordings().empty());
}

CHILD_SCENARIO(logs_while_a_thread_ends) {
  std::thread([] {
    thread_local const logs_when_destroyed early{"early thread local"};
    SOTTO_INFO("body");
    pthread_key_t key{};
    pthread_key_create(&key, [](void*) { SOTTO_INFO("key destructor"); });
    pthread_setspecific(key, &key);
  }).join();
}

TEST_CASE("records from a thread's destructors arrive in order") {
  const std::string mode = GENERATE("sync", "async");
  const life::sandbox box;
  const auto child = run_scenario("logs_while_a_thread_ends",
                                  {.env = box.recording_everything({{"SOTTO_MODE", mode}})});
  CAPTURE(mode, child);
  CHECK(child.status == 0);
  const lines expected{"body", "early thread local", "key destructor"};
  CHECK(read_lines(box.log()) == expected);
  CHECK(life::recorded_messages(box.recording()) == expected);
}

CHILD_SCENARIO(starts_many_short_threads) {
  const int threads = std::stoi(args.at(0));
  std::size_t settled = 0;
  for (int i = 1; i <= threads; ++i) {
    std::thread([i] { SOTTO_INFO("thread {}", i); }).join();
    if (i == threads / 10) settled = life::resident_kib();
  }
  const std::size_t now = life::resident_kib();
  std::printf("%zu", now > settled ? now - settled : 0);
}

TEST_CASE("ten thousand short threads lose nothing and leave nothing behind") {
  const std::string mode = GENERATE("sync", "async");
  // The sanitizers and emulators make a thread slow to start, and keep memory for each.
  const bool is_native = !support::any_sanitizer_is_on() && !support::is_emulated();
  const int threads = is_native ? 10'000 : 500;
  const life::sandbox box;
  const auto child = run_scenario(
      "starts_many_short_threads",
      {.env = box.recording_everything({{"SOTTO_MODE", mode}}), .args = {std::to_string(threads)}});
  CAPTURE(mode, child);
  REQUIRE(child.status == 0);
  const auto logged = read_lines(box.log());
  const auto expected = numbered("thread", 1, threads);
  CHECK(std::multiset(logged.begin(), logged.end()) ==
        std::multiset(expected.begin(), expected.end()));
  if (is_native) CHECK(std::stoi(child.out) < 16 * 1024);
}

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

CHILD_SCENARIO(starts_on_many_threads_at_once) {
  constexpr int count = 16;
  std::latch start(count);
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int t = 0; t < count; ++t) {
    threads.emplace_back([&start, t] {
      start.arrive_and_wait();
      SOTTO_INFO("thread {}", t);
    });
  }
}

TEST_CASE("threads that race to make the first statement use only the state that is kept") {
  for (int run = 0; run < 20; ++run) {
    const life::sandbox box;
    // glibc then overwrites what is freed, so the use of a state that was thrown away shows.
    const auto child = run_scenario("starts_on_many_threads_at_once",
                                    {.env = box.logging({{"MALLOC_PERTURB_", "118"}})});
    CAPTURE(child);
    REQUIRE(child.status == 0);
    CHECK(support::read_lines(box.log()).size() == 16);
  }
}
