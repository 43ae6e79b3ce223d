// Times calls as a real program makes them: each from another statement, after other work has
// pushed the logger's code and data out of the caches.
#include "harness/cold.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <numeric>
#include <thread>

#include "harness/command_line.hpp"
#include "harness/harness.hpp"

namespace bench {
namespace {

constexpr std::size_t cache_line = 64;

// No instruction after this starts until all before it have ended.
void fence() {
#ifdef __x86_64__
  asm volatile("lfence" ::: "memory");
#else
  std::atomic_thread_fence(std::memory_order_seq_cst);
#endif
}

[[gnu::noinline]] double time_call(cold_statement statement, int id, const std::string& path) {
  const double millis = payload::millis(id);
  // The caller has just used its arguments, and the stores of its other work are done.
  asm volatile("" : : "r"(path.front()), "r"(path.back()));
  std::atomic_thread_fence(std::memory_order_seq_cst);
  const auto start = timer::now();
  fence();
  statement(id, millis, path);
  fence();
  return nanoseconds_since(start);
}

// Some clocks advance in steps of 10 ns, so a rank is the mean of the samples around it.
double mean_between(std::vector<double>& samples, double low, double high) {
  std::sort(samples.begin(), samples.end());
  const auto at = [&](double rank) {
    return samples.begin() +
           static_cast<std::ptrdiff_t>(rank * static_cast<double>(samples.size()));
  };
  return std::reduce(at(low), at(high)) / static_cast<double>(at(high) - at(low));
}

void measure(const arguments& args) {
  const logger subject = logger_under_test();
  const payload data;
  const auto& statements = cold_statements();
  std::vector<char> other_data(static_cast<std::size_t>(args.number("other_bytes")));
  subject.start({args.text("folder"), args.text("mode"), 1});

  // Every statement runs, and the queue goes round, so no measured call is a first of either kind.
  int id = 0;
  for (const int end = args.number("warm_up"); id < end; ++id) {
    statements[cold_statement_for(id)](id, payload::millis(id), data.path);
    if (id % 500 == 0) std::this_thread::sleep_for(std::chrono::microseconds(200));
  }

  const cold_statement nothing = [](int, double, const std::string&) { barrier(); };
  std::vector<double> calls(static_cast<std::size_t>(args.number("calls")));
  std::vector<double> timer_costs(calls.size());
  for (std::size_t i = 0; i < calls.size(); ++i, ++id) {
    for (std::size_t at = 0; at < other_data.size(); at += cache_line) ++other_data[at];
    barrier();
    const cold_statement chosen = statements[cold_statement_for(id)];
    time_call(nothing, id, data.path);  // brings the timer itself back into the caches
    timer_costs[i] = time_call(nothing, id, data.path);
    calls[i] = time_call(chosen, id, data.path);
  }
  subject.finish();

  const double timer_cost = mean_between(timer_costs, 0.25, 0.75);
  report("p50", mean_between(calls, 0.4, 0.6) - timer_cost);
  report("p99", mean_between(calls, 0.988, 0.992) - timer_cost);
  report("records", id);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  const int status = bench::run_program(argc, argv, bench::measure);
  // No exit handler runs, so a line that finish() left in a buffer is found missing.
  std::fflush(stdout);
  std::_Exit(status);
}
