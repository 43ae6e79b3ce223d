// When the writer thread sleeps and wakes, on which cores it runs, and that nothing depends on it.
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <sotto/detail/delivery/delivery_mutex.hpp>
#include <sotto/detail/delivery/writer.hpp>
#include <sotto/log.hpp>
#include <thread>

#include "support/session.hpp"
#include "support/support.hpp"
#include "support/thread_state.hpp"

namespace {

using namespace std::chrono_literals;
using sotto::delivery_mode;

TEST_CASE("the writer sleeps while it gives way to a thread that is held up") {
  sotto::detail::delivery_mutex mutex;
  std::atomic<bool> served{false};
  mutex.lock();
  std::thread waiter([&] {
    const std::lock_guard lock(mutex);
    served = true;
  });
  std::atomic<pid_t> id{0};
  std::thread writer([&] {
    for (id = gettid(); !served;) mutex.give_way();
  });
  // One that spins between its naps would be found asleep now and then, but not time after time.
  int looks = 0;
  CHECK(support::wait_until([&] {
    looks = id != 0 && support::is_asleep(id) ? looks + 1 : 0;
    return looks == 20;
  }));
  mutex.unlock();
  waiter.join();
  writer.join();
}

#ifdef __linux__
CHILD_SCENARIO(logs_first_from_a_pinned_thread) {
  const auto count_cores = [] {
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    return CPU_COUNT(&cores);
  };
  SOTTO_CHECK(!sotto::configure({.mode = delivery_mode::async}));
  std::atomic<int> writer_cores{0};
  const auto sink = sotto::add_sink([&](const sotto::record&) { writer_cores = count_cores(); });
  std::thread([] {
    cpu_set_t one{};
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
    SOTTO_PCHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    SOTTO_INFO("first");
  }).join();
  SOTTO_CHECK(support::wait_until([&] { return writer_cores != 0; }));
  SOTTO_CHECK_EQ(writer_cores, count_cores());
}

TEST_CASE("the writer gets the cores of the thread that configured, not of the first to log") {
  const auto child = support::run_scenario("logs_first_from_a_pinned_thread");
  CAPTURE(child);
  CHECK(child.status == 0);
}
#endif

#ifdef __GLIBC__
std::atomic<bool> writer_is_frozen{false};

// It stands in for the C library's. A thread of sotto's calls it before its first step.
extern "C" int pthread_setname_np(pthread_t, const char* name) noexcept {
  while (writer_is_frozen && std::string_view(name) == "sotto-writer") pause();
  return 0;
}

// Each ending follows its own records, and the process then ends at once.
CHILD_SCENARIO(ends_without_its_writer) {
  writer_is_frozen = args.at(0) == "frozen";
  if (args.at(0) == "refused") {
    pthread_attr_t too_large;
    pthread_attr_init(&too_large);
    pthread_attr_setstacksize(&too_large, SIZE_MAX / 4);
    SOTTO_CHECK_EQ(pthread_setattr_default_np(&too_large), 0);
  }
  for (int i = 0; i < 100; ++i) SOTTO_INFO("record");
  const std::string& ending = args.at(1);
  if (ending == "exit") return;
  if (ending == "flush") sotto::flush();
  if (ending == "fork") (void)!fork();
  if (ending == "crash") std::abort();
  SOTTO_CHECK(ending != "check");
  _exit(0);
}

TEST_CASE("records are written although the writer never runs, or the system gives no thread") {
  const std::string ending = GENERATE("flush", "fork", "check", "crash", "exit");
  // Exit drains the queues itself too, but then it joins the writer.
  const std::string writer = ending == "exit" ? "refused" : GENERATE("frozen", "refused");
  const support::scratch_folder folder;
  const support::environment env{
      {"SOTTO_MODE", "async"},
      {"SOTTO_FILE", folder / "log"},
      {"SOTTO_FORMAT", "<{message}>"},
      {"SOTTO_BACKTRACE", "0"},
      {"TSAN_OPTIONS", "halt_on_error=1:report_signal_unsafe=0:atexit_sleep_ms=0"}};
  const auto child =
      support::run_scenario("ends_without_its_writer", {.env = env, .args = {writer, ending}});
  CAPTURE(writer, ending, child);
  CHECK((ending == "check" || ending == "crash" ? child.signal == SIGABRT : child.status == 0));
  CHECK(support::count(support::read_file(folder / "log"), "<record>") == 100);
}
#endif

TEST_CASE("a record after any silence is written without a flush") {
  const support::scratch_folder folder;
  REQUIRE_FALSE(sotto::configure({.mode = delivery_mode::async, .file = folder / "log"}));
  std::size_t records = 0;
  // These land on naps of every length.
  for (auto silence = 10us; silence < 200ms; silence = silence * 3 / 2) {
    std::this_thread::sleep_for(silence);
    SOTTO_INFO("one");
    ++records;
    REQUIRE(
        support::wait_until([&] { return support::read_lines(folder / "log").size() == records; }));
  }
  REQUIRE_FALSE(sotto::configure({.file = ""}));
}

TEST_CASE("the writer misses no record while it goes to sleep, or once it has") {
  struct counted_queue final : sotto::detail::writer_thread::work {
    sotto::detail::writer_thread::batch write_batch() noexcept override {
      return {.bytes = waiting.exchange(0)};
    }
    std::atomic<std::uint64_t> waiting{0};
  } queue;
  sotto::detail::writer_thread writer(queue, /*polling_ms=*/4);
  writer.set_producers(1);
  const auto is_written = [&] {
    ++queue.waiting;
    if (writer.asleep()) writer.wake();
    return support::wait_until([&] { return queue.waiting == 0; });
  };
  // These land on every stage of its going to sleep.
  for (auto silence = 0us; silence < 10ms; silence += 250us) {
    std::this_thread::sleep_for(silence);
    CHECK(is_written());
  }
  CHECK(support::wait_until([&] { return writer.asleep().load(); }));
  // A producer that has missed the flag does not wake it.
  ++queue.waiting;
  CHECK(support::wait_until([&] { return queue.waiting == 0; }));
  writer.stop();
}

}  // namespace
