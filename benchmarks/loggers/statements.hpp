// The statements, written once for all loggers. A logger's source file includes this last, after
// it has defined bench::start, bench::finish and those of these macros that it has a form for:
//
//   BENCH_FORMAT(format, args...)     an info record from a format string
//   BENCH_DESCRIBED                   a class derived from `order` that has a sotto_describe
//   BENCH_STREAM                      an info record that takes << operands
//   BENCH_VERBOSE(id, millis, path)   the main message, at a level that is not printed
//   BENCH_CONTEXTS                    defined for sotto, whose scopes and loggers are measured
#pragma once

#include <ostream>

#include "harness/harness.hpp"

#define BENCH_LOOP(statement)                                      \
  []([[maybe_unused]] const payload& data, int first, int count) { \
    for (int id = first, end = first + count; id < end; ++id) {    \
      statement;                                                   \
    }                                                              \
  }

namespace bench {

inline std::ostream& operator<<(std::ostream& out, const order& value) {
  return out << "order " << value.id << " at " << value.price;
}

#ifdef BENCH_VERBOSE
#define BENCH_TWICE(statement) \
  statement;                   \
  barrier();                   \
  statement

// Several statements to an iteration, or the loop's own branch would be all that is measured.
template <int Offset>
[[gnu::aligned(64)]] void off_loop(const payload& data, int first, int count) {
  static_assert(statements_per_off_iteration == 8);
  asm volatile(".rept %c0\n nop\n .endr" : : "i"(Offset));
  for (int id = first, end = first + count; id < end; ++id) {
    BENCH_TWICE(BENCH_TWICE(BENCH_TWICE(BENCH_VERBOSE(id, payload::millis(id), data.path))));
    barrier();
  }
}
#endif

#ifdef BENCH_CONTEXTS
#define BENCH_MAIN_MESSAGE(level) \
  SOTTO_LOG(level, "request {} took {} ms for {}", id, payload::millis(id), data.path)

inline sotto::logger component;

template <int Offset>
[[gnu::aligned(64)]] void logger_off_loop(const payload& data, int first, int count) {
  asm volatile(".rept %c0\n nop\n .endr" : : "i"(Offset));
  for (int id = first, end = first + count; id < end; ++id) {
    BENCH_TWICE(BENCH_TWICE(BENCH_TWICE(BENCH_MAIN_MESSAGE(TO(component, DEBUG)))));
    barrier();
  }
}

// A static scope stays open from the first burst on, so that only the statements under it count.
inline void add_context_loops(logger& subject) {
  component = sotto::logger("db").with("conn", 7).with("user", "ann");
  auto& loops = subject.statements;
  loops["format/in_context"] = [](const payload& data, int first, int count) {
    static SOTTO_CONTEXT("pass {}", "fold");
    for (int id = first; id < first + count; ++id) BENCH_MAIN_MESSAGE(INFO);
  };
  loops["format/under_field"] = [](const payload& data, int first, int count) {
    static const sotto::scoped_field request("request", 4711);
    for (int id = first; id < first + count; ++id) BENCH_MAIN_MESSAGE(INFO);
  };
  loops["format/under_new_field"] = [](const payload& data, int first, int count) {
    for (int id = first; id < first + count; ++id) {
      const sotto::scoped_field request("request", 4711);
      BENCH_MAIN_MESSAGE(INFO);
    }
  };
  loops["format/with_fields"] =
      BENCH_LOOP(BENCH_MAIN_MESSAGE(INFO).with("conn", 7).with("user", "ann"));
  loops["format/through_logger"] = BENCH_LOOP(BENCH_MAIN_MESSAGE(TO(component, INFO)));
  loops["verbose/turned_down"] = [](const payload& data, int first, int count) {
    static const sotto::scoped_field request("request", 4711);
    [[maybe_unused]] static const auto error = sotto::set_spec("info,[request=1]=debug");
    for (int id = first; id < first + count; ++id) BENCH_MAIN_MESSAGE(DEBUG);
  };
  loops["verbose/take_context"] = [](const payload& /*data*/, int /*first*/, int count) {
    static SOTTO_CONTEXT("pass {}", "fold");
    static const sotto::scoped_field request("request", 4711);
    for (int i = 0; i < count; ++i) const sotto::context taken = sotto::current_context();
  };
  loops["verbose/copy_context"] = [](const payload& /*data*/, int /*first*/, int count) {
    static const sotto::scoped_field request("request", 4711);
    static const sotto::context saved = sotto::current_context();
    for (int i = 0; i < count; ++i) static_cast<void>(sotto::context(saved));
  };
  if (!std::getenv("BENCH_OFF_LOGGER")) return;
  subject.off_loops = {logger_off_loop<0>,  logger_off_loop<8>,  logger_off_loop<16>,
                       logger_off_loop<24>, logger_off_loop<32>, logger_off_loop<40>,
                       logger_off_loop<48>, logger_off_loop<56>};
}
#endif

// NOLINTNEXTLINE(misc-definitions-in-headers): one source file of each program includes this.
logger logger_under_test() {
  logger subject{start, finish, {}, {}};
  auto& loops = subject.statements;
#ifdef BENCH_FORMAT
  loops["format/mixed"] =
      BENCH_LOOP(BENCH_FORMAT("request {} took {} ms for {}", id, payload::millis(id), data.path));
  loops["format/computed"] = BENCH_LOOP(
      BENCH_FORMAT("request {} took {} ms for {}", id, payload::computed(id), data.path));
  loops["format/plain"] = BENCH_LOOP(BENCH_FORMAT("request served from the cache"));
  loops["format/numbers"] = BENCH_LOOP(BENCH_FORMAT("request {} took {} ms, bytes: {}", id,
                                                    payload::millis(id), payload::bytes(id)));
  loops["format/long"] = BENCH_LOOP(BENCH_FORMAT("request {} sent {}", id, data.body));
  loops["format/user_type"] =
      BENCH_LOOP(BENCH_FORMAT("placed {}", (order{id, payload::millis(id)})));
  // NOLINTBEGIN(bugprone-branch-clone): alike for a logger whose macro ignores its arguments
  loops["format/service"] = BENCH_LOOP(BENCH_SERVICE(BENCH_FORMAT, data.requests, id, false));
  loops["format/unique"] = BENCH_LOOP(BENCH_SERVICE(BENCH_FORMAT, data.requests, id, true));
  // NOLINTEND(bugprone-branch-clone)
#endif
#ifdef BENCH_DESCRIBED
  loops["format/described"] =
      BENCH_LOOP(BENCH_FORMAT("placed {}", (BENCH_DESCRIBED{{id, payload::millis(id)}})));
#endif
#ifdef BENCH_STREAM
  loops["stream/mixed"] =
      BENCH_LOOP(BENCH_STREAM << "request " << id << " took " << payload::millis(id) << " ms for "
                              << data.path);
  loops["stream/plain"] = BENCH_LOOP(BENCH_STREAM << "request served from the cache");
  loops["stream/numbers"] =
      BENCH_LOOP(BENCH_STREAM << "request " << id << " took " << payload::millis(id)
                              << " ms, bytes: " << payload::bytes(id));
  loops["stream/long"] = BENCH_LOOP(BENCH_STREAM << "request " << id << " sent " << data.body);
  loops["stream/user_type"] =
      BENCH_LOOP(BENCH_STREAM << "placed " << (order{id, payload::millis(id)}));
#endif
#ifdef BENCH_VERBOSE
  loops["verbose/mixed"] = BENCH_LOOP(BENCH_VERBOSE(id, payload::millis(id), data.path));
  subject.off_loops = {off_loop<0>,  off_loop<8>,  off_loop<16>, off_loop<24>,
                       off_loop<32>, off_loop<40>, off_loop<48>, off_loop<56>};
#endif
#ifdef BENCH_CONTEXTS
  add_context_loops(subject);
#endif
  return subject;
}

}  // namespace bench
