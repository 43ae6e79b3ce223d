// Costs that must follow what a program does now, and not what it once did. sotto alone.
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <ctime>
#include <deque>
#include <filesystem>
#include <fstream>
#include <latch>
#include <sotto/configure.hpp>
#include <sotto/log.hpp>
#include <sotto/sink.hpp>
#include <stdexcept>
#include <thread>

#include "harness/command_line.hpp"
#include "harness/harness.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

double resident_megabytes() {
  double total = 0;
  double resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  return resident * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

template <class Work>
double best_nanoseconds(int attempts, Work work) {
  double best = 1e18;
  for (int i = 0; i < attempts; ++i) {
    const auto start = timer::now();
    work();
    best = std::min(best, nanoseconds_since(start));
  }
  return best;
}

// That many threads are alive at once, log 100 KB each and end. Then one goes on at a slow pace.
void after_threads(int count) {
  SOTTO_INFO("start");
  const double before = resident_megabytes();
  {
    std::latch all_logged(count);
    std::vector<std::jthread> threads(static_cast<std::size_t>(count));
    for (std::jthread& each : threads) {
      each = std::jthread([&] {
        for (int i = 0; i < 10; ++i) SOTTO_INFO("{}", std::string(10'000, 'x'));
        all_logged.arrive_and_wait();
      });
    }
  }
  sotto::flush();
  const auto start = timer::now();
  const std::clock_t cpu_start = std::clock();
  for (int id = 0; id < 300; ++id) {
    SOTTO_INFO("request {}", id);
    std::this_thread::sleep_for(1ms);
  }
  const double cpu_seconds = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  report("cpu_percent", 100 * cpu_seconds / (nanoseconds_since(start) / 1e9));
  report("flush_us", best_nanoseconds(100, sotto::flush) / 1e3);
  report("kept_megabytes", resident_megabytes() - before);
}

void many_fields(int count) {
  sotto::configure({.mode = sotto::delivery_mode::sync, .format = "json"});
  std::vector<std::string> keys;
  keys.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i) keys.push_back(fmt::format("key_{}", i));
  std::deque<sotto::scoped_field<int>> fields;
  for (const std::string& key : keys) fields.emplace_back(key, 1);
  report("ms", best_nanoseconds(5, [] { SOTTO_INFO("record"); }) / 1e6);
  while (!fields.empty()) fields.pop_back();
}

struct nesting {
  int depth;
};
int sotto_describe(const nesting& value) { return value.depth; }

// One record is logged inside that many contexts, each of which refers to an object.
void nested_contexts(int count) {
  if (count == 0) return report("ms", best_nanoseconds(5, [] { SOTTO_INFO("record"); }) / 1e6);
  const nesting object{count};
  SOTTO_CONTEXT("{}", object);
  nested_contexts(count - 1);
}

// A spec of 1,000 entries is set over that many files, while another thread goes on logging.
void many_files(int count) {
  for (int i = 0; i < count; ++i)
    sotto::log_text(sotto::level::info, fmt::format("part_{}/file_{}.cc", i % 100, i), 1, "text");
  std::string spec = "info";
  for (int i = 0; i < 1000; ++i) spec += fmt::format(",file_{}=2", 7 * i);

  std::atomic<bool> is_set{false};
  double longest = 0;
  std::latch running(1);
  std::jthread other([&] {
    running.count_down();
    do {
      const auto call = [] { sotto::log_text(sotto::level::info, "other.cc", 1, "text"); };
      longest = std::max(longest, best_nanoseconds(1, call));
    } while (!is_set);
  });
  running.wait();
  report("ms", best_nanoseconds(1, [&] { (void)sotto::set_spec(spec); }) / 1e6);
  is_set = true;
  other.join();
  report("held_ms", longest / 1e6);
}

// A recording of that many MiB is filled, and its newest records are asked for.
void history(int count) {
  const auto size = static_cast<std::uint64_t>(count) << 20;
  sotto::configure({.record = "1", .record_size = size});
  for (std::uint64_t i = 0; i < size / 16; ++i) SOTTO_VLOG(1, "request {} took {}", i, i % 100);
  std::string text;
  report("us", best_nanoseconds(100, [&] { text = sotto::recent_history(100); }) / 1e3);
  if (std::count(text.begin(), text.end(), '\n') != 100)
    throw std::runtime_error("the history does not have 100 records");
}

// A log that has that many old files rotates 20 times, in sync mode and in the working folder.
// The pauses are too short for a long series to be renumbered, so statements meet that work too.
void rotate_beside(int count, const std::string& path, const char* old_name) {
  constexpr int rotations = 20;
  constexpr int records_per_file = 64;
  const std::string text(1023, 'x');
  for (int number = 1; number <= count; ++number)
    std::ofstream(fmt::format(fmt::runtime(old_name), number)) << "old\n";
  sotto::configure({.mode = sotto::delivery_mode::sync});
  double longest = 0;
  {
    const auto sink = sotto::add_sink(
        sotto::file_sink{.path = path, .size = records_per_file * (text.size() + 1)},
        {.format = "{message}"});
    SOTTO_INFO("{}", text);  // a thread's first statement has costs of its own
    for (int i = 0; i < rotations * records_per_file; ++i) {
      if (i % records_per_file == 0) std::this_thread::sleep_for(10ms);
      longest = std::max(longest, best_nanoseconds(1, [&] { SOTTO_INFO("{}", text); }));
    }
  }
  report("ms", longest / 1e6);
  if (std::distance(std::filesystem::directory_iterator("."), {}) != count + rotations + 1)
    throw std::runtime_error("the folder does not have every old and new file");
}

void numbered_rotation(int count) { rotate_beside(count, "app.log", "app.log.{}"); }
void dated_rotation(int count) { rotate_beside(count, "app-%Y.log", "app-2020.{}.log"); }

// A log is opened beside that many dated files, with a count and an age that let all of them stay.
void dated_retention(int count) {
  for (int number = 1; number <= count; ++number)
    std::ofstream(fmt::format("app-2020.{}.log", number)).close();
  const auto open_log = [count] {
    const auto sink =
        sotto::add_sink(sotto::file_sink{.path = "app-%Y.log", .count = count, .age = 24h});
  };
  report("ms", best_nanoseconds(3, open_log) / 1e6);
  if (std::distance(std::filesystem::directory_iterator("."), {}) != count + 1)
    throw std::runtime_error("the folder does not have every old file and the new one");
}

// That many workers are forked, one after another. Each listens for the sotto command, and stays.
void forked_workers(int count) {
  char folder[] = "/dev/shm/sotto-bench-XXXXXX";  // a socket's path must be short
  int ready[2];
  int leave[2];
  if (!mkdtemp(folder) || pipe(ready) != 0 || pipe(leave) != 0)
    throw std::runtime_error("cannot make a folder and pipes for the workers");
  setenv("XDG_RUNTIME_DIR", folder, 1);
  sotto::configure({.control = true});
  const auto start = timer::now();
  char byte = 0;
  for (int i = 0; i < count; ++i) {
    const pid_t worker = fork();
    if (worker == 0) {
      close(leave[1]);
      SOTTO_INFO("worker {}", i);
      _exit(write(ready[1], &byte, 1) == 1 && read(leave[0], &byte, 1) == 0 ? 0 : 1);
    }
    if (worker < 0 || read(ready[0], &byte, 1) != 1) break;
  }
  report("ms", nanoseconds_since(start) / 1e6);
  const auto sockets =
      std::distance(std::filesystem::directory_iterator(std::string(folder) + "/sotto"), {});
  close(leave[1]);
  while (wait(nullptr) > 0) continue;
  sotto::configure({.control = false});
  std::filesystem::remove_all(folder);
  if (sockets != count + 1) throw std::runtime_error("not every worker listens");
}

void measure(const arguments& args) {
  const std::map<std::string, void (*)(int)> scenarios{
      {"contexts", nested_contexts}, {"threads", after_threads},
      {"fields", many_fields},       {"files", many_files},
      {"history", history},          {"numbered", numbered_rotation},
      {"dated", dated_rotation},     {"retention", dated_retention},
      {"workers", forked_workers}};
  std::filesystem::current_path(args.text("folder"));
  sotto::configure({.mode = sotto::delivery_mode::async, .file = "/dev/null"});
  scenarios.at(args.text("scenario"))(args.number("count"));
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::run_program(argc, argv, bench::measure); }
