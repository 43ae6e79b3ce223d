// A component that is handed its logger, and knows nothing of requests or threads.
#pragma once

#include <atomic>
#include <cstddef>
#include <sotto/logger.hpp>
#include <string_view>
#include <utility>

namespace service {

class store {
 public:
  explicit store(sotto::logger log) : log_(std::move(log)) {}

  std::size_t look_up(std::string_view key) const {
    SOTTO_LOG(TO(log_, INFO), "looked up {}", key);
    SOTTO_LOG(TO(log_, DEBUG), "plan for {}: {}", key, describe_plan());
    return key.size();
  }

  int plans_described() const { return plans_described_; }

 private:
  // Stands for what is too costly to work out for every request.
  const char* describe_plan() const {
    ++plans_described_;
    return "scan the index";
  }

  mutable std::atomic<int> plans_described_{0};
  sotto::logger log_;
};

}  // namespace service
