// Statements and checks. This header is all that a program needs; there is no init call.
//
//   SOTTO_INFO("listening on {}", port);
//   SOTTO_LOG(WARNING) << "slow peer " << peer;
//   SOTTO_VLOG(2, "visit {}", node).with("depth", depth);
//   SOTTO_CHECK_EQ(shape.size(), 3) << "bad shape";
//
// After its own arguments, each macro takes an optional format with its arguments, then optional
// `.with(key, value)` fields, then optional `<<` operands. None of them is evaluated while the
// statement is off. A level is FATAL, ERROR, WARNING, INFO, DEBUG, TRACE, V(n), AT(severity) for a
// sotto::level that is known only at run time, IN("channel", level), or TO(logger, level) from
// <sotto/logger.hpp>.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "detail/contexts/scope.hpp"
#include "detail/statement/given_record.hpp"
#include "detail/statement/macros.hpp"
#include "detail/values/text_or_null.hpp"
#include "fatal_error.hpp"
#include "level.hpp"
#include "version.hpp"

#if SOTTO_DETAIL_HEADER_ONLY
#include "detail/process/entry_points.hpp"
#include "detail/statement/entry_points.hpp"
#endif

#define SOTTO_LOG(level, ...) \
  SOTTO_DETAIL_LOG(SOTTO_DETAIL_LEVEL_##level, SOTTO_DETAIL_ALWAYS, __VA_ARGS__)
#define SOTTO_VLOG(n, ...) SOTTO_LOG(V(n), __VA_ARGS__)

#define SOTTO_FATAL(...) SOTTO_LOG(FATAL, __VA_ARGS__)
#define SOTTO_ERROR(...) SOTTO_LOG(ERROR, __VA_ARGS__)
#define SOTTO_WARNING(...) SOTTO_LOG(WARNING, __VA_ARGS__)
#define SOTTO_INFO(...) SOTTO_LOG(INFO, __VA_ARGS__)
#define SOTTO_DEBUG(...) SOTTO_LOG(DEBUG, __VA_ARGS__)
#define SOTTO_TRACE(...) SOTTO_LOG(TRACE, __VA_ARGS__)

// The condition, count or std::chrono duration is looked at only if the level is on.
#define SOTTO_LOG_IF(level, condition, ...)                                               \
  SOTTO_DETAIL_LOG(SOTTO_DETAIL_LEVEL_##level, SOTTO_DETAIL_IF((condition), __VA_ARGS__), \
                   __VA_ARGS__)
#define SOTTO_LOG_EVERY_N(level, n, ...)                                                      \
  SOTTO_DETAIL_LOG(SOTTO_DETAIL_LEVEL_##level, SOTTO_DETAIL_RATE(every_n, plain_ticket, (n)), \
                   __VA_ARGS__)
#define SOTTO_LOG_FIRST_N(level, n, ...)                                                      \
  SOTTO_DETAIL_LOG(SOTTO_DETAIL_LEVEL_##level, SOTTO_DETAIL_RATE(first_n, plain_ticket, (n)), \
                   __VA_ARGS__)
#define SOTTO_LOG_EVERY_T(level, duration, ...) \
  SOTTO_DETAIL_LOG(SOTTO_DETAIL_LEVEL_##level,  \
                   SOTTO_DETAIL_RATE(every_t, period_ticket, (duration)), __VA_ARGS__)

// These append the text of errno.
#define SOTTO_PLOG(level, ...) \
  SOTTO_DETAIL_LOG(SOTTO_DETAIL_LEVEL_##level, SOTTO_DETAIL_WITH_ERRNO, __VA_ARGS__)
#define SOTTO_PCHECK(condition, ...) \
  SOTTO_DETAIL_CHECK_WITH_ERRNO((condition), #condition, __VA_ARGS__)

// A check evaluates its operands exactly once, whatever the spec and the floor.
#define SOTTO_CHECK(condition, ...) \
  SOTTO_DETAIL_CHECK_THAT(true, (condition), #condition, __VA_ARGS__)
#define SOTTO_CHECK_EQ(a, b, ...) \
  SOTTO_DETAIL_CHECK_OP(true, eq, (a), (b), #a " == " #b, __VA_ARGS__)
#define SOTTO_CHECK_NE(a, b, ...) \
  SOTTO_DETAIL_CHECK_OP(true, ne, (a), (b), #a " != " #b, __VA_ARGS__)
#define SOTTO_CHECK_LT(a, b, ...) \
  SOTTO_DETAIL_CHECK_OP(true, lt, (a), (b), #a " < " #b, __VA_ARGS__)
#define SOTTO_CHECK_LE(a, b, ...) \
  SOTTO_DETAIL_CHECK_OP(true, le, (a), (b), #a " <= " #b, __VA_ARGS__)
#define SOTTO_CHECK_GT(a, b, ...) \
  SOTTO_DETAIL_CHECK_OP(true, gt, (a), (b), #a " > " #b, __VA_ARGS__)
#define SOTTO_CHECK_GE(a, b, ...) \
  SOTTO_DETAIL_CHECK_OP(true, ge, (a), (b), #a " >= " #b, __VA_ARGS__)
#define SOTTO_CHECK_STREQ(a, b, ...) \
  SOTTO_DETAIL_CHECK_TEXT(true, eq, (a), (b), #a " == " #b, __VA_ARGS__)
#define SOTTO_CHECK_STRNE(a, b, ...) \
  SOTTO_DETAIL_CHECK_TEXT(true, ne, (a), (b), #a " != " #b, __VA_ARGS__)
#define SOTTO_CHECK_NEAR(a, b, tolerance, ...)                                             \
  SOTTO_DETAIL_CHECK_NEAR(true, (a), (b), (tolerance), #a " within " #tolerance " of " #b, \
                          __VA_ARGS__)
#define SOTTO_CHECK_NOTNULL(pointer) SOTTO_DETAIL_CHECK_NOTNULL((pointer), #pointer)

// Compiled out under NDEBUG, where _NOTNULL still evaluates and yields its operand.
#define SOTTO_DLOG(level, ...) \
  SOTTO_DETAIL_LOG(SOTTO_DETAIL_LEVEL_##level, SOTTO_DETAIL_IN_DEBUG_BUILDS, __VA_ARGS__)
#define SOTTO_DCHECK(condition, ...) \
  SOTTO_DETAIL_CHECK_THAT(SOTTO_DETAIL_DEBUG_BUILD, (condition), #condition, __VA_ARGS__)
#define SOTTO_DCHECK_EQ(a, b, ...) \
  SOTTO_DETAIL_CHECK_OP(SOTTO_DETAIL_DEBUG_BUILD, eq, (a), (b), #a " == " #b, __VA_ARGS__)
#define SOTTO_DCHECK_NE(a, b, ...) \
  SOTTO_DETAIL_CHECK_OP(SOTTO_DETAIL_DEBUG_BUILD, ne, (a), (b), #a " != " #b, __VA_ARGS__)
#define SOTTO_DCHECK_LT(a, b, ...) \
  SOTTO_DETAIL_CHECK_OP(SOTTO_DETAIL_DEBUG_BUILD, lt, (a), (b), #a " < " #b, __VA_ARGS__)
#define SOTTO_DCHECK_LE(a, b, ...) \
  SOTTO_DETAIL_CHECK_OP(SOTTO_DETAIL_DEBUG_BUILD, le, (a), (b), #a " <= " #b, __VA_ARGS__)
#define SOTTO_DCHECK_GT(a, b, ...) \
  SOTTO_DETAIL_CHECK_OP(SOTTO_DETAIL_DEBUG_BUILD, gt, (a), (b), #a " > " #b, __VA_ARGS__)
#define SOTTO_DCHECK_GE(a, b, ...) \
  SOTTO_DETAIL_CHECK_OP(SOTTO_DETAIL_DEBUG_BUILD, ge, (a), (b), #a " >= " #b, __VA_ARGS__)
#define SOTTO_DCHECK_STREQ(a, b, ...) \
  SOTTO_DETAIL_CHECK_TEXT(SOTTO_DETAIL_DEBUG_BUILD, eq, (a), (b), #a " == " #b, __VA_ARGS__)
#define SOTTO_DCHECK_STRNE(a, b, ...) \
  SOTTO_DETAIL_CHECK_TEXT(SOTTO_DETAIL_DEBUG_BUILD, ne, (a), (b), #a " != " #b, __VA_ARGS__)
#define SOTTO_DCHECK_NEAR(a, b, tolerance, ...)                            \
  SOTTO_DETAIL_CHECK_NEAR(SOTTO_DETAIL_DEBUG_BUILD, (a), (b), (tolerance), \
                          #a " within " #tolerance " of " #b, __VA_ARGS__)
#define SOTTO_DCHECK_NOTNULL(pointer) SOTTO_DETAIL_DCHECK_NOTNULL((pointer), #pointer)

// Whether a statement here would be on: whether any output wants it.
#define SOTTO_IS_ON(level) SOTTO_DETAIL_IS_ON(SOTTO_DETAIL_LEVEL_##level)

// Prefixes this thread's records until the scope ends.
#define SOTTO_CONTEXT(...) const auto SOTTO_DETAIL_VARIABLE = SOTTO_DETAIL_CONTEXT(__VA_ARGS__)

namespace sotto::inline SOTTO_DETAIL_ABI {

// Attaches a field to every record of this thread until the scope ends:
//
//   sotto::scoped_field request("request", id);
//
// It copies numbers and strings, takes over other temporaries, and refers to any other object,
// which must outlive it. So does SOTTO_CONTEXT with its arguments.
template <class Value>
class [[nodiscard]] scoped_field {
 public:
  template <detail::scalar_argument Arg>
  scoped_field(detail::text_or_null key, const Arg& value)
      : key_(key.view), value_(std::remove_cv_t<Arg>{value}) {}

  template <class Arg>
  scoped_field(detail::text_or_null key, Arg&& value) requires(!detail::scalar_argument<Arg>)
      : key_(key.view), value_(std::forward<Arg>(value)) {}

 private:
  static void add(const void* owner, detail::draft& record) {
    const auto& self = *static_cast<const scoped_field*>(owner);
    detail::add_field(record, self.key_.view(), detail::value_of(self.value_));
  }

  detail::open_scope_handle open() const noexcept {
    if constexpr (detail::deferrable<std::remove_cvref_t<Value>>) {
      return {this, add, key_.view(), detail::encodable(detail::hold(detail::value_of(value_)))};
    } else {
      return {this, add, false};
    }
  }

  detail::kept_text key_;
  detail::kept<Value> value_;
  detail::open_scope_handle handle_ = open();
};

template <detail::scalar_argument Arg>
scoped_field(detail::text_or_null, const Arg&) -> scoped_field<std::remove_cv_t<Arg>>;

template <class Arg>
requires(!detail::scalar_argument<Arg>) scoped_field(detail::text_or_null, Arg&&)
->scoped_field<Arg>;

// Replaces the main spec. A bad spec changes nothing, and gives the message that says why.
inline std::optional<std::string> set_spec(detail::text_or_null spec) {
  return detail::if_any(detail::the_controls().set_spec(spec.view));
}

// The main spec, wherever it came from, in a form that set_spec takes. Empty, which means info, if
// none has been given.
inline std::string get_spec() {
  return detail::the_controls().describe(detail::controls::topic::spec);
}

// The files seen so far, each with its threshold and the entry that set it, and the entries that
// have matched nothing.
inline std::string explain() {
  return detail::the_controls().describe(detail::controls::topic::thresholds);
}

// Returns once every record logged before it, on any thread, is with the operating system. It gives
// up on a stalled sink.
inline void flush() noexcept { detail::the_controls().flush(); }

// The caller's stack, a frame on each line. Empty in a build without Boost.Stacktrace.
SOTTO_DETAIL_OUTLINE std::string backtrace() {
  return detail::the_controls().backtrace(__builtin_return_address(0), -1);
}

// The flight recorder's newest records, as text. Empty while the recorder is off.
inline std::string recent_history(std::size_t records = 100) {
  return detail::the_controls().describe(detail::controls::topic::history, records);
}

// Logs ready-made text, as a bridge from another logger does. It obeys the spec as a statement at
// that file and line would. level::fatal stops the program as SOTTO_FATAL does.
SOTTO_DETAIL_OUTLINE void log_text(level severity, detail::text_or_null file, int line,
                                   detail::text_or_null text, detail::text_or_null channel = {}) {
  detail::log_given(
      {severity, line, file.view, {}, channel.view}, 0, true,
      [text](detail::draft& made) { made.add(detail::item_role::operand, text.view); });
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI
