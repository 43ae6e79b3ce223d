// The limit of a call: reading the cheapest precise clock, and nothing else.
#include "harness/harness.hpp"

namespace bench {
namespace {

void read_clock() {
#if defined(__x86_64__)
  const auto ticks = __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
  std::uint64_t ticks = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
#else
  const auto ticks = timer::now().time_since_epoch().count();
#endif
  asm volatile("" : : "r"(ticks));
}

void start(const setup& /*wanted*/) {}

void finish() {}

}  // namespace
}  // namespace bench

#define BENCH_FORMAT(...) read_clock()

#include "loggers/statements.hpp"
