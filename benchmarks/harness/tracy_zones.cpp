// Measures Tracy's zone, as spans.cpp does a span. Tracy's client listens and broadcasts, so the
// driver runs this in a network namespace of its own. With no profiler there, zones stay queued.
#include <cstdlib>
#include <tracy/tracy/Tracy.hpp>

#include "harness/command_line.hpp"
#include "harness/span_bursts.hpp"

namespace bench {
namespace {

void named_zones(const payload& /*data*/, int /*first*/, int count) {
  for (int i = 0; i < count; ++i) {
    ZoneScopedN("request");
  }
}

// A zone takes only texts and integers without formatting them, so this has no double.
void zones_with_values([[maybe_unused]] const payload& data, int first, int count) {
  for (int id = first; id < first + count; ++id) {
    ZoneScopedN("request");
    ZoneValue(static_cast<std::uint64_t>(id));
    ZoneText(data.path.data(), data.path.size());
  }
}

}  // namespace
}  // namespace bench

int main() {
  const std::vector<double> medians =
      bench::median_calls({bench::named_zones, bench::zones_with_values});
  bench::report("bare", medians[0]);
  bench::report("span", medians[1]);
  std::fflush(stdout);
  std::_Exit(0);
}
