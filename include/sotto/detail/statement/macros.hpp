// The syntax behind the public macros of statements and checks.
//
// Each expands to one C++ statement of this shape:
//
//   switch (ticket_type ticket{}; 0)
//   default:
//     ONLY_IF(is_compiled_in, is_on) ending & opener.format(...) [.with(...)] [<< x]
//
// A `switch` declares the variable and takes one statement, but unlike an `if` it cannot capture
// the user's `else`.
#pragma once

#include "../base/counter.hpp"
#include "check.hpp"
#include "commas.hpp"
#include "ending.hpp"
#include "level_macros.hpp"
#include "rate.hpp"

#ifdef NDEBUG
#define SOTTO_DETAIL_DEBUG_BUILD false
#else
#define SOTTO_DETAIL_DEBUG_BUILD true
#endif

// A statement may hold a lambda that holds another, so each variable needs a name of its own.
#define SOTTO_DETAIL_VARIABLE SOTTO_DETAIL_JOIN(sotto_variable_, SOTTO_DETAIL_COUNTER)
#define SOTTO_DETAIL_SPREAD(...) __VA_ARGS__

// When a compiler rejects what is passed through one of these, it shows the macro's line, and so
// the user reads the advice at the end of that line.
// clang-format off
#define SOTTO_DETAIL_FORMAT(...) format(__VA_ARGS__)  // write "{}", text if the text varies
#define SOTTO_DETAIL_WHOLE(operand) operand  // add parentheses around one that holds a comma
// clang-format on

// Extends a condition with a constant `true`, or with an error. An operand that was cut at a comma
// always leaves something for the `...`.
#define SOTTO_DETAIL_AND_UNCUT(first, second, ...)                               \
  __VA_OPT__(&&::sotto::detail::whole_operands<::sotto::detail::is_cut_at_comma( \
                 #first, #second, #__VA_ARGS__)>::value)

// A form is what tells SOTTO_LOG_IF or SOTTO_PLOG from SOTTO_LOG. It is a list of four parts:
// whether the statement is compiled in, the type of its ticket, a test that runs once the gate has
// been passed, and the argument of that test.
#define SOTTO_DETAIL_IF(condition, ...)                                 \
  (true SOTTO_DETAIL_AND_UNCUT(condition, , __VA_ARGS__), plain_ticket, \
   SOTTO_DETAIL_TEST_CONDITION, condition)
#define SOTTO_DETAIL_ALWAYS (true, plain_ticket, SOTTO_DETAIL_TEST_CONDITION, true)
#define SOTTO_DETAIL_IN_DEBUG_BUILDS \
  (SOTTO_DETAIL_DEBUG_BUILD, plain_ticket, SOTTO_DETAIL_TEST_CONDITION, true)
#define SOTTO_DETAIL_WITH_ERRNO (true, errno_ticket, SOTTO_DETAIL_TEST_SAVING_ERRNO, true)
#define SOTTO_DETAIL_RATE(counter, ticket_type, limit) \
  (true, ticket_type, SOTTO_DETAIL_TEST_RATE, (counter, limit))

#define SOTTO_DETAIL_TEST_CONDITION(ticket, out, condition) \
  SOTTO_DETAIL_TRUTH(SOTTO_DETAIL_WHOLE(condition))
#define SOTTO_DETAIL_TEST_SAVING_ERRNO(ticket, out, condition) ((ticket).save(), true)
#define SOTTO_DETAIL_TEST_RATE(ticket, out, rate)                              \
  ::sotto::detail::within_rate<::sotto::detail::SOTTO_DETAIL_FIRST rate, out>( \
      ticket, SOTTO_DETAIL_SECOND rate, [] {})
#define SOTTO_DETAIL_FIRST(first, second) first
#define SOTTO_DETAIL_SECOND(first, second) second

#define SOTTO_DETAIL_LOG(level, form, ...)                                               \
  SOTTO_DETAIL_CALL(SOTTO_DETAIL_LOG_, SOTTO_DETAIL_VARIABLE, SOTTO_DETAIL_PARTS(level), \
                    SOTTO_DETAIL_SPREAD form, (__VA_ARGS__))
#define SOTTO_DETAIL_LOG_(ticket, source, channel, logger, kind, value, compiled, ticket_type, \
                          test, argument, arguments)                                           \
  switch ([[maybe_unused]] source##_TICKET(kind##_TICKET(ticket_type)) ticket{}; 0)            \
  default:                                                                                     \
    SOTTO_DETAIL_ONLY_IF(((compiled) && !kind##_OUT(source, channel, value)),                  \
                         (kind##_ON(ticket, source, channel, logger, value) &&                 \
                          test(ticket, kind##_OUT(source, channel, value), argument)))         \
  kind##_END(ticket) & kind##_OPENER(ticket, source, channel).SOTTO_DETAIL_FORMAT arguments

#define SOTTO_DETAIL_IS_ON(level) SOTTO_DETAIL_CALL(SOTTO_DETAIL_IS_ON_, SOTTO_DETAIL_PARTS(level))
#define SOTTO_DETAIL_IS_ON_(source, channel, logger, kind, value) \
  (!kind##_OUT(source, channel, value) &&                         \
   kind##_ON(source##_TICKET(kind##_TICKET(unused_ticket)){}, source, channel, logger, value))

// The macro itself tests the condition, and not a function, so that compilers see that
// SOTTO_CHECK(false) does not return.
#define SOTTO_DETAIL_CHECK(compiled, ticket_type, save, condition, text, ...)                 \
  SOTTO_DETAIL_CHECK_(SOTTO_DETAIL_VARIABLE,                                                  \
                      compiled SOTTO_DETAIL_AND_UNCUT(condition, , __VA_ARGS__), ticket_type, \
                      save, condition, text, __VA_ARGS__)
#define SOTTO_DETAIL_CHECK_(ticket, compiled, ticket_type, save, condition, text, ...)          \
  switch ([[maybe_unused]] ::sotto::detail::ticket_type ticket{}; 0)                            \
  default:                                                                                      \
    SOTTO_DETAIL_ONLY_IF((compiled), (!SOTTO_DETAIL_TEST_CONDITION(ticket, false, condition) && \
                                      save(ticket, false, true)))                               \
  SOTTO_DETAIL_STOPPING_END(ticket) &                                                           \
      ::sotto::detail::fatal_statement(                                                         \
          ::sotto::detail::condition_failed(SOTTO_DETAIL_HERE(""), text))                       \
          .SOTTO_DETAIL_FORMAT(__VA_ARGS__)

#define SOTTO_DETAIL_CHECK_THAT(compiled, condition, text, ...)                            \
  SOTTO_DETAIL_CHECK(compiled, plain_ticket, SOTTO_DETAIL_TEST_CONDITION, condition, text, \
                     __VA_ARGS__)
#define SOTTO_DETAIL_CHECK_WITH_ERRNO(condition, text, ...)                               \
  SOTTO_DETAIL_CHECK(true, errno_ticket, SOTTO_DETAIL_TEST_SAVING_ERRNO, condition, text, \
                     __VA_ARGS__)

#define SOTTO_DETAIL_CHECK_SITE(text) (::sotto::detail::check_site{SOTTO_DETAIL_HERE(""), text})

// `comparison` is a call of a member of check_site, with the operands `a` and `b`.
#define SOTTO_DETAIL_COMPARE(compiled, a, b, comparison, text, ...)                                \
  SOTTO_DETAIL_COMPARE_(SOTTO_DETAIL_VARIABLE, compiled SOTTO_DETAIL_AND_UNCUT(a, b, __VA_ARGS__), \
                        comparison, text, __VA_ARGS__)
#define SOTTO_DETAIL_COMPARE_(failure, compiled, comparison, text, ...)                   \
  switch (::sotto::detail::draft* failure = nullptr; 0)                                   \
  default:                                                                                \
    SOTTO_DETAIL_ONLY_IF((compiled),                                                      \
                         (failure = SOTTO_DETAIL_CHECK_SITE(text).comparison) != nullptr) \
  ::sotto::detail::fatal_ending{} &                                                       \
      ::sotto::detail::fatal_statement(failure).SOTTO_DETAIL_FORMAT(__VA_ARGS__)

#define SOTTO_DETAIL_OPERAND(value) ::sotto::detail::check_operand(SOTTO_DETAIL_WHOLE(value))
#define SOTTO_DETAIL_CHECK_OP(compiled, op, a, b, text, ...)                                     \
  SOTTO_DETAIL_COMPARE(compiled, a, b,                                                           \
                       template compare<::sotto::detail::relation::op>(SOTTO_DETAIL_OPERAND(a),  \
                                                                       SOTTO_DETAIL_OPERAND(b)), \
                       text, __VA_ARGS__)
#define SOTTO_DETAIL_CHECK_TEXT(compiled, op, a, b, text, ...)                                     \
  SOTTO_DETAIL_COMPARE(compiled, a, b, template compare_text<::sotto::detail::relation::op>(a, b), \
                       text, __VA_ARGS__)
#define SOTTO_DETAIL_CHECK_NEAR(compiled, a, b, tolerance, text, ...)                           \
  SOTTO_DETAIL_COMPARE(                                                                         \
      compiled, a, b,                                                                           \
      close(SOTTO_DETAIL_OPERAND(a), SOTTO_DETAIL_OPERAND(b), SOTTO_DETAIL_OPERAND(tolerance)), \
      text, __VA_ARGS__)
#define SOTTO_DETAIL_CHECK_NOTNULL(pointer, text) \
  SOTTO_DETAIL_CHECK_SITE(text " != nullptr").not_null(pointer)

#ifdef NDEBUG
#define SOTTO_DETAIL_DCHECK_NOTNULL(pointer, text) ::sotto::detail::unchecked(pointer)
#else
#define SOTTO_DETAIL_DCHECK_NOTNULL SOTTO_DETAIL_CHECK_NOTNULL
#endif

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Takes the call site that SOTTO_IS_ON has no use for. It is not constexpr, or the compiler would
// settle `const bool on = SOTTO_IS_ON(INFO)` as false.
struct unused_ticket {
  static constexpr level quietest = level::fatal;

  struct {
    // NOLINTNEXTLINE(misc-unconventional-assign-operator)
    SOTTO_DETAIL_INLINE const call_site* operator=(const call_site* found) const noexcept {
      return found;
    }
  } call;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
