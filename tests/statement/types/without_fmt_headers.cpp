// This file must not include <fmt/ranges.h>, <fmt/chrono.h> or <fmt/std.h>.
#include <sotto/log.hpp>

#include "samples.hpp"

void log_samples_without_fmt_headers() {
  for_each_sample<long long>([](const auto& value) { SOTTO_INFO().with("v", value); });
  for_each_time<long long>([](const auto& value) { SOTTO_INFO().with("v", value); });
  SOTTO_INFO().with("v", std::chrono::duration<float>(1.25F));
  SOTTO_INFO().with("v", std::vector<long long>(1'001));
}
