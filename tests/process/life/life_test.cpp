// Statements at either end of a thread's life: its first, and those that run as it or main() ends.
#include <pthread.h>

#include <atomic>
#include <cstdlib>
#include <latch>
#include <set>
#include <sotto/log.hpp>
#include <thread>

#include "common.hpp"

using life::lines;
using life::numbered;
using support::read_lines;
using support::run_scenario;

namespace {

struct logs_when_destroyed {
  const char* message;
  ~logs_when_destroyed() { SOTTO_LOG(INFO) << message; }
};

}  // namespace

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
