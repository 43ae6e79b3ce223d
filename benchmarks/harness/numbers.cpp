// Prints numbers as sotto's writer does, and as it would with fmt alone. The texts must be equal.
#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <sotto/detail/render/format_plan.hpp>

#include "harness/command_line.hpp"
#include "harness/harness.hpp"

namespace bench {
namespace {

namespace detail = sotto::detail;

constexpr int number_count = 10'000;

template <class Work>
double best_nanoseconds_each(Work work) {
  double best = std::numeric_limits<double>::max();
  for (const auto end = timer::now() + off_measuring_time; timer::now() < end;) {
    const auto start = timer::now();
    work();
    best = std::min(best, nanoseconds_since(start));
  }
  return best / number_count;
}

template <class Number>
void compare(const std::string& name, std::string_view format, Number (*number_for)(int)) {
  std::vector<Number> numbers;
  detail::buffer items;
  for (int id = 0; id < number_count; ++id)
    append_item(items, detail::item_role::argument, numbers.emplace_back(number_for(id)));

  const std::string padded = std::string(format) + std::string(detail::buffer::padding, '\0');
  detail::format_plan plan;
  plan.assign({padded.data(), format.size()});
  detail::buffer own;
  const double by_sotto = best_nanoseconds_each([&] {
    own.truncate(0);
    for (detail::item_reader reader(items.view()); !reader.rest().empty();) plan.apply(own, reader);
  });

  fmt::memory_buffer plain;
  const double by_fmt = best_nanoseconds_each([&] {
    plain.clear();
    for (const Number each : numbers)
      fmt::format_to(fmt::appender(plain), fmt::runtime(format), each);
  });

  if (own.view() != std::string_view(plain.data(), plain.size()))
    throw std::runtime_error("sotto and fmt print different text for " + name);
  report((name + "_sotto").c_str(), by_sotto);
  report((name + "_fmt").c_str(), by_fmt);
}

void measure(const arguments& /*args*/) {
  compare("integer", "{}", payload::bytes);
  compare("short", "{}", payload::millis);
  compare("long", "{}", payload::computed);
  compare("fixed", "{:.2f}", payload::computed);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::run_program(argc, argv, bench::measure); }
