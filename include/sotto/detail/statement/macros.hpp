// The syntax behind the public macros.
#pragma once

#include "../base/counter.hpp"
#include "check.hpp"
#include "chosen.hpp"
#include "commas.hpp"
#include "ending.hpp"
#include "gate.hpp"
#include "rate.hpp"
#include "scope.hpp"

#ifdef NDEBUG
#define SOTTO_DETAIL_DEBUG_BUILD false
#else
#define SOTTO_DETAIL_DEBUG_BUILD true
#endif

// A statement may hold a lambda that holds another, so each variable needs a name of its own.
#define SOTTO_DETAIL_VARIABLE SOTTO_DETAIL_JOIN(sotto_variable_, SOTTO_DETAIL_COUNTER)
#define SOTTO_DETAIL_SPREAD(...) __VA_ARGS__
// A macro is not expanded inside itself, so each depth of nesting needs its own.
#define SOTTO_DETAIL_CALL(macro, ...) macro(__VA_ARGS__)
#define SOTTO_DETAIL_CALL_2(macro, ...) macro(__VA_ARGS__)
#define SOTTO_DETAIL_CALL_3(macro, ...) macro(__VA_ARGS__)

// A compiler that rejects what is passed through one of these shows its line, and so the advice.
// clang-format off
#define SOTTO_DETAIL_FORMAT(...) format(__VA_ARGS__)  // write "{}", text if the text varies
#define SOTTO_DETAIL_WHOLE(operand) operand  // add parentheses around one that holds a comma
// clang-format on

// Extends a condition with a constant `true`, or with an error. An operand that was cut at a comma
// always leaves something for the `...`.
#define SOTTO_DETAIL_AND_UNCUT(first, second, ...)                               \
  __VA_OPT__(&&::sotto::detail::whole_operands<::sotto::detail::is_cut_at_comma( \
                 #first, #second, #__VA_ARGS__)>::value)

// A public macro pastes its level onto SOTTO_DETAIL_LEVEL_ before a user's macro named ERROR or IN
// can replace it. The result is (channel, kind, value).
#define SOTTO_DETAIL_LEVEL_FATAL ("", SOTTO_DETAIL_STOPPING, fatal)
#define SOTTO_DETAIL_LEVEL_ERROR ("", SOTTO_DETAIL_NAMED, ::sotto::level::error)
#define SOTTO_DETAIL_LEVEL_WARNING ("", SOTTO_DETAIL_NAMED, ::sotto::level::warning)
#define SOTTO_DETAIL_LEVEL_INFO ("", SOTTO_DETAIL_NAMED, ::sotto::level::info)
#define SOTTO_DETAIL_LEVEL_DEBUG ("", SOTTO_DETAIL_NAMED, ::sotto::level::debug)
#define SOTTO_DETAIL_LEVEL_TRACE ("", SOTTO_DETAIL_NAMED, ::sotto::level::trace)
#define SOTTO_DETAIL_LEVEL_V(...) ("", SOTTO_DETAIL_VERBOSE, (__VA_ARGS__))
#define SOTTO_DETAIL_LEVEL_AT(...) ("", SOTTO_DETAIL_CHOSEN, (__VA_ARGS__))
#define SOTTO_DETAIL_LEVEL_IN(channel, level) SOTTO_DETAIL_IN(channel, SOTTO_DETAIL_LEVEL_##level)
#define SOTTO_DETAIL_IN(channel, level) \
  (channel, SOTTO_DETAIL_CALL_2(SOTTO_DETAIL_WITHOUT_CHANNEL, SOTTO_DETAIL_PARTS(level)))
#define SOTTO_DETAIL_WITHOUT_CHANNEL(channel, kind, value) kind, value

// The three parts of a pasted level. One that is none of the above has not become a list.
#define SOTTO_DETAIL_PARTS(level) \
  SOTTO_DETAIL_CALL_3(SOTTO_DETAIL_PICK, SOTTO_DETAIL_SHIFT level, "", SOTTO_DETAIL_UNKNOWN, 0, )
#define SOTTO_DETAIL_SHIFT(...) , __VA_ARGS__
#define SOTTO_DETAIL_PICK(skipped, channel, kind, value, ...) channel, kind, value

// Each kind of level has five parts:
//   _TICKET the type of the statement's one variable, given that which its form needs
//   _OUT    a constant that is true below the floor. Compilers fold it even at -O0, and so emit
//           nothing of the statement, though they still check it.
//   _ON     the gate, which evaluates the level once and leaves what it finds in the ticket
//   _END    what takes the finished statement
//   _START  what takes the format
#define SOTTO_DETAIL_NAMED_TICKET(type) ::sotto::detail::type
#define SOTTO_DETAIL_NAMED_OUT(channel, value) (SOTTO_DETAIL_FILE(channel)::floor_level < (value))
#define SOTTO_DETAIL_NAMED_ON(ticket, channel, value) \
  (((ticket).call = SOTTO_DETAIL_ADMIT(channel, value)) != nullptr)
#define SOTTO_DETAIL_NAMED_END(ticket) \
  ::sotto::detail::ending<decltype(ticket)> { ticket }
#define SOTTO_DETAIL_NAMED_START(ticket, channel) \
  ::sotto::detail::opening { (ticket).call }

#define SOTTO_DETAIL_VERBOSE_TICKET SOTTO_DETAIL_NAMED_TICKET
#define SOTTO_DETAIL_VERBOSE_OUT(channel, n) \
  SOTTO_DETAIL_BELOW_FLOOR((SOTTO_DETAIL_FILE(channel)::floor), n)
// No level is a long double, so that cast is never one that -Wuseless-cast reports.
#define SOTTO_DETAIL_BELOW_FLOOR(floor, n) \
  ((floor) < 0 ||                          \
   ((floor) < 99 && __builtin_constant_p(n) && static_cast<long double>(n) > (floor)))
#define SOTTO_DETAIL_VERBOSE_ON(ticket, channel, n) \
  SOTTO_DETAIL_NAMED_ON(ticket, channel, ::sotto::detail::verbose_level(n))
#define SOTTO_DETAIL_VERBOSE_END SOTTO_DETAIL_NAMED_END
#define SOTTO_DETAIL_VERBOSE_START SOTTO_DETAIL_NAMED_START

#define SOTTO_DETAIL_STOPPING_TICKET SOTTO_DETAIL_NAMED_TICKET
#define SOTTO_DETAIL_STOPPING_OUT(channel, value) false
#define SOTTO_DETAIL_STOPPING_ON(ticket, channel, value) true
#define SOTTO_DETAIL_STOPPING_END(ticket) \
  ::sotto::detail::fatal_ending { (ticket).error() }
#define SOTTO_DETAIL_STOPPING_START(ticket, channel) \
  ::sotto::detail::fatal_statement(::sotto::detail::open_fatal(SOTTO_DETAIL_HERE(channel)))

#define SOTTO_DETAIL_CHOSEN_TICKET(type) ::sotto::detail::chosen_ticket<::sotto::detail::type>
#define SOTTO_DETAIL_CHOSEN_OUT(channel, value) false
#define SOTTO_DETAIL_CHOSEN_ON(ticket, channel, value) \
  (ticket).choose(value, SOTTO_DETAIL_FILE(channel)::floor_level, SOTTO_DETAIL_HERE(channel))
#define SOTTO_DETAIL_CHOSEN_END(ticket) \
  ::sotto::detail::chosen_ending<decltype(ticket)> { ticket }
#define SOTTO_DETAIL_CHOSEN_START(ticket, channel) \
  ::sotto::detail::chosen_statement((ticket).call, SOTTO_DETAIL_HERE(channel))

#define SOTTO_DETAIL_UNKNOWN_TICKET SOTTO_DETAIL_NAMED_TICKET
#define SOTTO_DETAIL_UNKNOWN_OUT(channel, value) false
#define SOTTO_DETAIL_UNKNOWN_ON(ticket, channel, value)                                    \
  [] {                                                                                     \
    static_assert(false,                                                                   \
                  "a level is FATAL, ERROR, WARNING, INFO, DEBUG, TRACE or V(n); "         \
                  "for a sotto::level, write AT(severity); "                               \
                  "for a logger, write TO(logger, level) and include <sotto/logger.hpp>"); \
    return false;                                                                          \
  }()
#define SOTTO_DETAIL_UNKNOWN_END SOTTO_DETAIL_NAMED_END
#define SOTTO_DETAIL_UNKNOWN_START SOTTO_DETAIL_NAMED_START

#define SOTTO_DETAIL_HERE(channel) SOTTO_DETAIL_SLOT(channel), __LINE__, __builtin_FUNCTION()
#define SOTTO_DETAIL_ADMIT(channel, value) \
  ::sotto::detail::admit(SOTTO_DETAIL_SLOT(channel), value, __LINE__, __builtin_FUNCTION())

// A form is (compiled in, ticket type, test, the test's argument). The test runs after the gate.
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

// `switch` declares a variable and takes one statement, but no `else`. `?:` skips the operands of
// a statement that is off. What is compiled out has a `?:` of its own, since g++ 12 runs the
// operand of `false && co_await x`.
#define SOTTO_DETAIL_LOG(level, form, ...)                                               \
  SOTTO_DETAIL_CALL(SOTTO_DETAIL_LOG_, SOTTO_DETAIL_VARIABLE, SOTTO_DETAIL_PARTS(level), \
                    SOTTO_DETAIL_SPREAD form, (__VA_ARGS__))
#define SOTTO_DETAIL_LOG_(ticket, channel, kind, value, compiled, ticket_type, test, argument,   \
                          arguments)                                                             \
  switch ([[maybe_unused]] kind##_TICKET(ticket_type) ticket{}; 0)                               \
  default:                                                                                       \
    !((compiled) && !kind##_OUT(channel, value)) ? void()                                        \
    : !(kind##_ON(ticket, channel, value) && test(ticket, kind##_OUT(channel, value), argument)) \
        ? void()                                                                                 \
        : kind##_END(ticket) & kind##_START(ticket, channel).SOTTO_DETAIL_FORMAT arguments

#define SOTTO_DETAIL_IS_ON(level) SOTTO_DETAIL_CALL(SOTTO_DETAIL_IS_ON_, SOTTO_DETAIL_PARTS(level))
#define SOTTO_DETAIL_IS_ON_(channel, kind, value) \
  (!kind##_OUT(channel, value) && kind##_ON(kind##_TICKET(unused_ticket){}, channel, value))

// A condition is tested in the open, so that compilers see that SOTTO_CHECK(false) does not return.
#define SOTTO_DETAIL_CHECK(compiled, ticket_type, save, condition, text, ...)                 \
  SOTTO_DETAIL_CHECK_(SOTTO_DETAIL_VARIABLE,                                                  \
                      compiled SOTTO_DETAIL_AND_UNCUT(condition, , __VA_ARGS__), ticket_type, \
                      save, condition, text, __VA_ARGS__)
#define SOTTO_DETAIL_CHECK_(ticket, compiled, ticket_type, save, condition, text, ...)       \
  switch ([[maybe_unused]] ::sotto::detail::ticket_type ticket{}; 0)                         \
  default:                                                                                   \
    !(compiled) ? void()                                                                     \
    : !(!SOTTO_DETAIL_TEST_CONDITION(ticket, false, condition) && save(ticket, false, true)) \
        ? void()                                                                             \
        : SOTTO_DETAIL_STOPPING_END(ticket) &                                                \
              ::sotto::detail::fatal_statement(                                              \
                  ::sotto::detail::condition_failed(SOTTO_DETAIL_HERE(""), text))            \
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
#define SOTTO_DETAIL_COMPARE_(failure, compiled, comparison, text, ...) \
  switch (::sotto::detail::draft* failure = nullptr; 0)                 \
  default:                                                              \
    !(compiled) ? void()                                                \
    : (failure = SOTTO_DETAIL_CHECK_SITE(text).comparison) == nullptr   \
        ? void()                                                        \
        : ::sotto::detail::fatal_ending{} &                             \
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

template <class T>
SOTTO_DETAIL_FRAMELESS constexpr T unchecked(T&& pointer) {
  return std::forward<T>(pointer);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
