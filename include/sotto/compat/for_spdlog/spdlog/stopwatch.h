// The time since a start, which prints as seconds: spdlog::info("took {:.3} s", watch).
#pragma once

#include <chrono>

#include "fmt/fmt.h"

namespace spdlog {

// It starts when it is made. It has no lock, so reset() must not race with any other use.
class stopwatch {
 public:
  std::chrono::duration<double> elapsed() const { return clock::now() - start_; }
  std::chrono::milliseconds elapsed_ms() const {
    return std::chrono::duration_cast<std::chrono::milliseconds>(clock::now() - start_);
  }
  void reset() { start_ = clock::now(); }

 private:
  using clock = std::chrono::steady_clock;
  clock::time_point start_ = clock::now();
};

}  // namespace spdlog

template <>
struct fmt::formatter<spdlog::stopwatch> : fmt::formatter<double> {
  template <class Context>
  auto format(const spdlog::stopwatch& watch, Context& context) const {
    return fmt::formatter<double>::format(watch.elapsed().count(), context);
  }
};
