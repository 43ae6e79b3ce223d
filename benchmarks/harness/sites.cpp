// Runs the disabled statements of many files: once from cold, then over and over.
#include "harness/sites.hpp"

#include <algorithm>
#include <limits>

#include "harness/command_line.hpp"
#include "harness/harness.hpp"

namespace bench {
namespace {

void measure(const arguments& args) {
  constexpr int passes = 20;
  const auto count = static_cast<std::size_t>(args.number("files"));
  if (count > site_files().size()) throw std::invalid_argument("more files than were generated");
  const auto files = site_files().first(count);
  const auto time_passes = [&](int times) {
    const auto start = timer::now();
    for (int id = 0; id < times; ++id) {
      for (const site_file file : files) file(id);
    }
    return nanoseconds_since(start);
  };

  const auto start = timer::now();
  files.front()(0);
  const double start_up = nanoseconds_since(start);
  const double other_files = time_passes(1);
  report("first_pass_ms", (start_up + other_files) / 1e6);
  report("files_ms", other_files / 1e6 * args.number("files") / (args.number("files") - 1));

  double best = std::numeric_limits<double>::max();
  for (const auto end = timer::now() + off_measuring_time; timer::now() < end;) {
    best = std::min(best, time_passes(passes));
  }
  report("best_ns", best / passes / args.number("files") / args.number("sites_per_file"));
  report("records", 0);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::run_program(argc, argv, bench::measure); }
