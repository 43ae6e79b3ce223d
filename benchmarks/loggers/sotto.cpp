// sotto, header-only. The driver sets it up through the SOTTO_* variables.
#include <sotto/configure.hpp>
#include <sotto/log.hpp>

#include "harness/harness.hpp"
#include "loggers/order_formatter.hpp"

namespace bench {
namespace {

void start(const setup& /*wanted*/) { sotto::flush(); }

void finish() { sotto::flush(); }

}  // namespace
}  // namespace bench

#define BENCH_FORMAT(...) SOTTO_INFO(__VA_ARGS__)
#define BENCH_STREAM SOTTO_LOG(INFO)
#define BENCH_VERBOSE(...) SOTTO_VLOG(1, "request {} took {} ms for {}", __VA_ARGS__)

#include "loggers/statements.hpp"
