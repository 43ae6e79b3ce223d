// sotto, as a package has it. The driver sets it up through the SOTTO_* variables.
#include <cstdlib>
#include <sotto/configure.hpp>
#include <sotto/context.hpp>
#include <sotto/describe.hpp>
#include <sotto/log.hpp>
#include <sotto/logger.hpp>
#include <sotto/sink.hpp>
#include <string>

#include "harness/harness.hpp"
#include "loggers/order_formatter.hpp"

namespace bench {
namespace {

// With BENCH_SINKS, that many sinks have a spec each, and only the first wants the statements.
void start(const setup& wanted) {
  const char* const sinks = std::getenv("BENCH_SINKS");
  for (int index = 0; sinks && index < std::stoi(sinks); ++index) {
    const sotto::file_sink target{.path = index == 0 ? wanted.folder + "/app.log" : "/dev/null",
                                  .size = 0};
    const std::string spec = index == 0 ? "info" : fmt::format("off,part_{}=2", index);
    sotto::add_sink(target, {.spec = spec}).release();
  }
  sotto::flush();
}

void finish() { sotto::flush(); }

// `order` itself keeps its formatter, for the row that measures one.
struct described_order : order {};

auto sotto_describe(const described_order& value) {
  return sotto::object("order", "order {} at {}").with("id", value.id).with("price", value.price);
}

}  // namespace
}  // namespace bench

#define BENCH_FORMAT(...) SOTTO_INFO(__VA_ARGS__)
#define BENCH_DESCRIBED described_order
#define BENCH_CONTEXTS
#define BENCH_STREAM SOTTO_LOG(INFO)
#define BENCH_VERBOSE(...) SOTTO_VLOG(1, "request {} took {} ms for {}", __VA_ARGS__)

#include "loggers/statements.hpp"
