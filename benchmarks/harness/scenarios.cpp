// The measurements. A process runs one scenario on one logger and reports its figures, among them
// `records`: it has logged the ids from 0 up to that number, each once.
#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <latch>
#include <limits>
#include <numeric>
#include <semaphore>
#include <thread>

#include "harness/command_line.hpp"
#include "harness/harness.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

struct context {
  arguments args;
  logger subject;
  payload data;

  [[nodiscard]] statement_loop statement() const {
    const auto found = subject.statements.find(args.text("statement"));
    if (found == subject.statements.end()) {
      throw std::invalid_argument("this logger has no statement " + args.text("statement"));
    }
    return found->second;
  }
};

double percentile(std::vector<double>& samples, double fraction) {
  const auto rank = static_cast<std::ptrdiff_t>(fraction * static_cast<double>(samples.size()));
  std::nth_element(samples.begin(), samples.begin() + rank, samples.end());
  return *(samples.begin() + rank);
}

[[gnu::noinline]] double time_calls(statement_loop loop, const payload& data, int first,
                                    int count) {
  const auto start = timer::now();
  loop(data, first, count);
  return nanoseconds_since(start);
}

// What time_calls gives for no call at all.
double timer_cost(const context& run) {
  std::vector<double> samples(2000);
  for (double& sample : samples) sample = time_calls(run.statement(), run.data, 0, 0);
  return percentile(samples, 0.5);
}

void spin_for(std::chrono::microseconds pause) {
  const auto end = timer::now() + pause;
  while (timer::now() < end) barrier();
}

// Runs body(0) to body(count - 1) at once, the first on this thread.
template <class Body>
void on_threads(int count, Body body) {
  std::latch ready(count);
  std::vector<std::jthread> others;
  for (int index = 1; index < count; ++index) {
    others.emplace_back([&, index] {
      ready.arrive_and_wait();
      body(index);
    });
  }
  ready.arrive_and_wait();
  body(0);
}

// Times bursts of calls, with a pause after each in which a writer thread can catch up.
void latency(const context& run) {
  constexpr int warm_up_burst = 20;
  const statement_loop loop = run.statement();
  const int threads = run.args.number("threads");
  const int burst = run.args.number("burst");
  const int bursts = run.args.number("bursts");
  const int warm_up_calls = run.args.number("warm_up") * warm_up_burst;
  const int calls = warm_up_calls + bursts * burst;
  const std::chrono::microseconds pause(run.args.number("pause_us"));
  const bool sleeps = run.args.text("pause") == "sleep";
  const auto wait = [sleeps](std::chrono::microseconds time) {
    sleeps ? std::this_thread::sleep_for(time) : spin_for(time);
  };

  std::vector<double> samples(static_cast<std::size_t>(threads) * static_cast<std::size_t>(bursts));
  on_threads(threads, [&](int thread) {
    int id = thread * calls;
    // Goes round the logger's queue, so that no measured call is the first to touch a page.
    for (const int end = id + warm_up_calls; id < end; id += warm_up_burst) {
      loop(run.data, id, warm_up_burst);
      wait(threads * 30us);
    }
    auto sample = samples.begin() + std::ptrdiff_t{thread} * bursts;
    for (int i = 0; i < bursts; ++i, id += burst) {
      *sample++ = time_calls(loop, run.data, id, burst);
      wait(pause);
    }
  });
  const double overhead = timer_cost(run);
  run.subject.finish();

  const auto per_call = [&](double fraction) {
    return (percentile(samples, fraction) - overhead) / burst;
  };
  report("p50", per_call(0.5));
  report("million_per_second", 1e3 / per_call(0.5));
  report("p99", per_call(0.99));
  report("p99.9", per_call(0.999));
  report("p99.99", per_call(0.9999));
  report("records", threads * calls);
}

// Logs flat out; the time ends when the last line has reached the operating system.
void throughput(const context& run) {
  const statement_loop loop = run.statement();
  const int threads = run.args.number("threads");
  const int each = run.args.number("lines") / threads;
  const auto start = timer::now();
  on_threads(threads, [&](int thread) { loop(run.data, thread * each, each); });
  run.subject.finish();
  const double elapsed = nanoseconds_since(start);
  report("ms", elapsed / 1e6);
  report("million_per_second", 1e3 * threads * each / elapsed);
  report("records", threads * each);
}

// Where a loop this short lies in memory can matter more than what it holds. So each placement
// gets its best time, which no interruption has touched, and the figure is their mean.
void off(const context& run) {
  constexpr int iterations = 20'000;
  const auto& loops = run.subject.off_loops;
  std::vector<double> best(loops.size(), std::numeric_limits<double>::max());
  for (const auto end = timer::now() + off_measuring_time; timer::now() < end;) {
    for (std::size_t i = 0; i < loops.size(); ++i) {
      best[i] = std::min(best[i], time_calls(loops[i], run.data, 0, iterations));
    }
  }
  run.subject.finish();
  const double mean = std::reduce(best.begin(), best.end()) / static_cast<double>(best.size());
  report("best_ns", mean / iterations / statements_per_off_iteration);
  report("records", 0);
}

// Some seconds of silence after some logging, and the call that ends it.
void idle(const context& run) {
  constexpr int warm_up_calls = 1000;
  const statement_loop loop = run.statement();
  loop(run.data, 0, warm_up_calls);
  std::this_thread::sleep_for(50ms);

  const auto start = timer::now();
  const std::clock_t cpu_start = std::clock();
  std::this_thread::sleep_for(std::chrono::seconds(run.args.number("seconds")));
  const double cpu_seconds = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  const double seconds = nanoseconds_since(start) / 1e9;
  const double call = time_calls(loop, run.data, warm_up_calls, 1);
  run.subject.finish();
  report("cpu_percent", 100 * cpu_seconds / seconds);
  report("us", call / 1e3);
  report("records", warm_up_calls + 1);
}

// How long a record that follows a silence takes to reach the file. The silences differ, so that
// one of the records comes just after a writer thread has begun a nap.
void lone_records(const context& run) {
  constexpr int records = 12;
  const statement_loop loop = run.statement();
  const std::filesystem::path log = run.args.text("folder") + "/app.log";
  double longest = 0;
  for (int id = 0; id < records; ++id) {
    std::this_thread::sleep_for(200ms + id * 4ms);
    const auto size = std::filesystem::file_size(log);
    const auto start = timer::now();
    loop(run.data, id, 1);
    while (std::filesystem::file_size(log) == size) std::this_thread::sleep_for(100us);
    longest = std::max(longest, nanoseconds_since(start));
  }
  run.subject.finish();
  report("ms", longest / 1e6);
  report("records", records);
}

// The first call of new threads, one after another. All stay alive, so none inherits a queue.
void first_call(const context& run) {
  const statement_loop loop = run.statement();
  const int threads = run.args.number("threads");
  loop(run.data, 0, 1);

  std::vector<double> samples;
  {
    std::binary_semaphore measured(0);
    std::latch done(1);
    std::vector<std::jthread> alive;
    for (int id = 1; id <= threads; ++id) {
      std::this_thread::sleep_for(500us);
      alive.emplace_back([&, id] {
        const double call = time_calls(loop, run.data, id, 1);
        samples.push_back(call);
        measured.release();
        done.wait();
      });
      measured.acquire();
    }
    done.count_down();
  }
  run.subject.finish();
  report("us", percentile(samples, 0.5) / 1e3);
  report("records", threads + 1);
}

double status_megabytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(field)) return std::stod(line.substr(field.size())) * 1024 / 1e6;
  }
  throw std::runtime_error("/proc/self/status has no " + field);
}

void measure(const arguments& args) {
  const std::map<std::string, void (*)(const context&)> scenarios{
      {"latency", latency}, {"throughput", throughput},     {"off", off},
      {"idle", idle},       {"lone_records", lone_records}, {"first_call", first_call}};
  const auto scenario = scenarios.find(args.text("scenario"));
  if (scenario == scenarios.end()) {
    throw std::invalid_argument("unknown scenario: " + args.text("scenario"));
  }
  const context run{args, logger_under_test(), {}};
  const double resident = status_megabytes("VmRSS:");
  run.subject.start({args.text("folder"), args.text("mode"), args.number("threads")});
  scenario->second(run);
  report("extra_megabytes", status_megabytes("VmHWM:") - resident);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  const int status = bench::run_program(argc, argv, bench::measure);
  // No exit handler runs, so a line that finish() left in a buffer is found missing.
  std::fflush(stdout);
  std::_Exit(status);
}
