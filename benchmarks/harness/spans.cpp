// Measures a span beside a statement with the same message, both on and off. The driver says where
// the records go, through the SOTTO_* variables.
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <new>
#include <sotto/span.hpp>

#include "harness/command_line.hpp"
#include "harness/span_bursts.hpp"

namespace {
thread_local long allocations = 0;
}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocations;
  if (void* const memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

namespace bench {
namespace {

#define BENCH_MESSAGE "request {} took {} ms for {}", id, payload::millis(id), data.path
#define BENCH_TWICE(block) \
  block barrier();         \
  block

void statements(const payload& data, int first, int count) {
  for (int id = first; id < first + count; ++id) SOTTO_LOG(INFO, BENCH_MESSAGE);
}

void spans(const payload& data, int first, int count) {
  for (int id = first; id < first + count; ++id) {
    SOTTO_SPAN(INFO, BENCH_MESSAGE);
  }
}

// The barrier stands for the work inside the span, after which its end must be tested.
template <bool IsSpan, int Offset>
[[gnu::aligned(64)]] void off_loop(const payload& data, int first, int count) {
  static_assert(statements_per_off_iteration == 8);
  asm volatile(".rept %c0\n nop\n .endr" : : "i"(Offset));
  for (int id = first; id < first + count; ++id) {
    if constexpr (IsSpan) {
      BENCH_TWICE(BENCH_TWICE(BENCH_TWICE({
        SOTTO_SPAN(V(1), BENCH_MESSAGE);
        barrier();
      })))
    } else {
      BENCH_TWICE(BENCH_TWICE(BENCH_TWICE({ SOTTO_LOG(V(1), BENCH_MESSAGE); })))
    }
    barrier();
  }
}

// As the scenario `off`: the mean, over several placements, of each one's best time.
template <bool IsSpan>
double off_time(const payload& data) {
  constexpr int iterations = 20'000;
  const std::vector<statement_loop> loops{off_loop<IsSpan, 0>, off_loop<IsSpan, 16>,
                                          off_loop<IsSpan, 32>, off_loop<IsSpan, 48>};
  double sum = 0;
  for (const statement_loop loop : loops) {
    double best = 1e18;
    for (const auto end = timer::now() + off_measuring_time; timer::now() < end;) {
      const auto start = timer::now();
      loop(data, 0, iterations);
      best = std::min(best, nanoseconds_since(start));
    }
    sum += best;
  }
  return sum / static_cast<double>(loops.size()) / iterations / statements_per_off_iteration;
}

void measure(const arguments& /*args*/) {
  const payload data;
  SOTTO_SPAN(INFO, "the parent");
  const std::vector<double> medians = median_calls({statements, spans});
  report("statement", medians[0]);
  report("span", medians[1]);
  report("statement_off", off_time<false>(data));
  report("span_off", off_time<true>(data));

  constexpr int counted = 1000;
  const long before = allocations;
  spans(data, 0, counted);
  report("allocations", static_cast<double>(allocations - before) / counted);

  sotto::flush();
  if (const char* const path = std::getenv("SOTTO_FILE")) {
    std::ifstream log(path);
    if (std::count(std::istreambuf_iterator<char>(log), {}, '\n') !=
        1 + 3 * span_rounds * span_burst + 2 * counted) {
      throw std::runtime_error("the log does not hold every record");
    }
  } else if (sotto::recent_history(1).find(" span_end=") == std::string::npos) {
    throw std::runtime_error("the recording does not end with a span");
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::run_program(argc, argv, bench::measure); }
