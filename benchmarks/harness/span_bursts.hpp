// Times short bursts of calls for the programs that measure spans, as the scenario `latency` does.
#pragma once

#include <algorithm>
#include <vector>

#include "harness/harness.hpp"

namespace bench {

inline constexpr int span_burst = 20;
inline constexpr int span_rounds = 5700;

// Returns the median time of a call for each loop. They take turns, so that all meet the same
// machine. The first rounds go round the logger's memory, and do not count.
inline std::vector<double> median_calls(const std::vector<statement_loop>& loops) {
  constexpr std::ptrdiff_t warm_up_rounds = 1700;
  const payload data;
  std::vector<std::vector<double>> samples(loops.size() + 1);  // the last is of the timer alone
  for (auto& each : samples) each.reserve(span_rounds);
  for (int round = 0; round < span_rounds; ++round) {
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const auto start = timer::now();
      loops[i % loops.size()](data, round * span_burst, i < loops.size() ? span_burst : 0);
      samples[i].push_back(nanoseconds_since(start));
      while (nanoseconds_since(start) < 50'000) barrier();
    }
  }
  std::vector<double> medians;
  for (auto& each : samples) {
    const auto middle = each.begin() + (warm_up_rounds + span_rounds) / 2;
    std::nth_element(each.begin() + warm_up_rounds, middle, each.end());
    medians.push_back(*middle);
  }
  const double overhead = medians.back();
  medians.pop_back();
  for (double& each : medians) each = (each - overhead) / span_burst;
  return medians;
}

}  // namespace bench
