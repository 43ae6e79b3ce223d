// The user-defined type, for the loggers that format with fmt.
#pragma once

#include <fmt/format.h>

#include "harness/payload.hpp"

template <>
struct fmt::formatter<bench::order> {
  static constexpr auto parse(format_parse_context& context) { return context.begin(); }

  template <class Context>
  auto format(const bench::order& value, Context& context) const {
    return fmt::format_to(context.out(), "order {} at {}", value.id, value.price);
  }
};
