// Turns the word that a macro takes as its level, such as INFO or IN("db", V(2)), into code.
//
// A public macro pastes the word onto SOTTO_DETAIL_LEVEL_ at once, before a user's macro named
// ERROR or IN can replace it. The result expands to a list of five parts:
//
//   (source, channel, logger, kind, value)
//
// The source says where the statement's channel comes from, and the kind says how its level is
// known. Each is the common prefix of a set of macros, and any source works with any kind.
#pragma once

#include "chosen.hpp"
#include "gate.hpp"

#define SOTTO_DETAIL_LEVEL_FATAL SOTTO_DETAIL_BARE(SOTTO_DETAIL_STOPPING, fatal)
#define SOTTO_DETAIL_LEVEL_ERROR SOTTO_DETAIL_BARE(SOTTO_DETAIL_NAMED, ::sotto::level::error)
#define SOTTO_DETAIL_LEVEL_WARNING SOTTO_DETAIL_BARE(SOTTO_DETAIL_NAMED, ::sotto::level::warning)
#define SOTTO_DETAIL_LEVEL_INFO SOTTO_DETAIL_BARE(SOTTO_DETAIL_NAMED, ::sotto::level::info)
#define SOTTO_DETAIL_LEVEL_DEBUG SOTTO_DETAIL_BARE(SOTTO_DETAIL_NAMED, ::sotto::level::debug)
#define SOTTO_DETAIL_LEVEL_TRACE SOTTO_DETAIL_BARE(SOTTO_DETAIL_NAMED, ::sotto::level::trace)
#define SOTTO_DETAIL_LEVEL_V(...) SOTTO_DETAIL_BARE(SOTTO_DETAIL_VERBOSE, (__VA_ARGS__))
#define SOTTO_DETAIL_LEVEL_AT(...) SOTTO_DETAIL_BARE(SOTTO_DETAIL_CHOSEN, (__VA_ARGS__))
#define SOTTO_DETAIL_BARE(kind, value) (SOTTO_DETAIL_CHANNEL, "", , kind, value)

// IN replaces the channel of the level inside it. TO, in logger_macros.hpp, replaces the source.
#define SOTTO_DETAIL_LEVEL_IN(name, level) SOTTO_DETAIL_IN(name, SOTTO_DETAIL_LEVEL_##level)
#define SOTTO_DETAIL_IN(name, level) \
  SOTTO_DETAIL_CALL_2(SOTTO_DETAIL_IN_, name, SOTTO_DETAIL_PARTS(level))
#define SOTTO_DETAIL_IN_(name, source, channel, logger, kind, value) \
  (source, name, logger, kind, value)

// Gives the five parts of a pasted level, without their parentheses. A word that is no level has
// not become a list, so SOTTO_DETAIL_SHIFT is not called, and the parts after it are picked.
#define SOTTO_DETAIL_PARTS(level)                                                              \
  SOTTO_DETAIL_CALL_3(SOTTO_DETAIL_PICK, SOTTO_DETAIL_SHIFT level, SOTTO_DETAIL_CHANNEL, "", , \
                      SOTTO_DETAIL_UNKNOWN, 0, )
#define SOTTO_DETAIL_SHIFT(...) , __VA_ARGS__
#define SOTTO_DETAIL_PICK(skipped, source, channel, logger, kind, value, ...) \
  source, channel, logger, kind, value

// These call a macro once its arguments have been expanded, so that one argument may become
// several. A macro is not expanded inside itself, so each depth of nesting needs its own.
#define SOTTO_DETAIL_CALL(macro, ...) macro(__VA_ARGS__)
#define SOTTO_DETAIL_CALL_2(macro, ...) macro(__VA_ARGS__)
#define SOTTO_DETAIL_CALL_3(macro, ...) macro(__VA_ARGS__)

// A statement has one variable, its ticket, which carries what the gate found to the rest of it.
//
// Each source has these macros:
//   _KEY      is a type that has the floor of this file and channel.
//   _TICKET   is the type of the ticket, given the type that the statement needs otherwise.
//   _SLOT     evaluates the logger, if there is one, and is the slot that holds the threshold.
//   _PASS     evaluates the logger, if there is one, and is true.
//   _PLACE    is the arguments with which a fatal record is opened.
//   _OPENER   is the opener of a statement that cannot be fatal.
#define SOTTO_DETAIL_CHANNEL_KEY SOTTO_DETAIL_FILE
#define SOTTO_DETAIL_CHANNEL_TICKET(type) type
#define SOTTO_DETAIL_CHANNEL_SLOT(ticket, channel, logger) SOTTO_DETAIL_SLOT(channel)
#define SOTTO_DETAIL_CHANNEL_PASS(ticket, logger) true
#define SOTTO_DETAIL_CHANNEL_PLACE(ticket, channel) SOTTO_DETAIL_HERE(channel)
#define SOTTO_DETAIL_CHANNEL_OPENER(ticket) (::sotto::detail::plain_opener<>{{{(ticket).call}}})

#define SOTTO_DETAIL_HERE(channel) SOTTO_DETAIL_SLOT(channel), __LINE__, __builtin_FUNCTION()

// Each kind has these macros:
//   _TICKET   is the type of the ticket, given the type that the macro's form needs.
//   _OUT      is a constant that is true below the floor. Compilers fold it even at -O0, and so
//             emit nothing of the statement, though they still check it.
//   _ON       is the gate. It evaluates the logger and the level once, and fills in the ticket.
//   _OPENER   is the object that takes the format.
//   _END      is the object that takes the finished statement.

// ERROR, WARNING, INFO, DEBUG and TRACE.
#define SOTTO_DETAIL_NAMED_TICKET(type) ::sotto::detail::type
#define SOTTO_DETAIL_NAMED_OUT(source, channel, value) \
  (source##_KEY(channel)::floor_level < (value))
#define SOTTO_DETAIL_NAMED_ON(ticket, source, channel, logger, value)                     \
  (((ticket).call = ::sotto::detail::admit(source##_SLOT(ticket, channel, logger), value, \
                                           __LINE__, __builtin_FUNCTION())) != nullptr)
#define SOTTO_DETAIL_NAMED_OPENER(ticket, source, channel) source##_OPENER(ticket)
#define SOTTO_DETAIL_NAMED_END(ticket) \
  ::sotto::detail::ending<decltype(ticket)> { ticket }

// V(n), which is compiled out if `n` is a constant or the floor allows no verbose level.
#define SOTTO_DETAIL_VERBOSE_TICKET SOTTO_DETAIL_NAMED_TICKET
#define SOTTO_DETAIL_VERBOSE_OUT(source, channel, n) \
  SOTTO_DETAIL_BELOW_FLOOR((source##_KEY(channel)::floor), n)
// No level is a long double, so that cast is never one that -Wuseless-cast reports.
#define SOTTO_DETAIL_BELOW_FLOOR(floor, n) \
  ((floor) < 0 ||                          \
   ((floor) < 99 && __builtin_constant_p(n) && static_cast<long double>(n) > (floor)))
#define SOTTO_DETAIL_VERBOSE_ON(ticket, source, channel, logger, n) \
  SOTTO_DETAIL_NAMED_ON(ticket, source, channel, logger, ::sotto::detail::verbose_level(n))
#define SOTTO_DETAIL_VERBOSE_OPENER SOTTO_DETAIL_NAMED_OPENER
#define SOTTO_DETAIL_VERBOSE_END SOTTO_DETAIL_NAMED_END

// FATAL, which is always on.
#define SOTTO_DETAIL_STOPPING_TICKET SOTTO_DETAIL_NAMED_TICKET
#define SOTTO_DETAIL_STOPPING_OUT(source, channel, value) false
#define SOTTO_DETAIL_STOPPING_ON(ticket, source, channel, logger, value) \
  source##_PASS(ticket, logger)
#define SOTTO_DETAIL_STOPPING_OPENER(ticket, source, channel) \
  ::sotto::detail::fatal_statement(::sotto::detail::open_fatal(source##_PLACE(ticket, channel)))
#define SOTTO_DETAIL_STOPPING_END(ticket) \
  ::sotto::detail::fatal_ending { (ticket).error() }

// AT(severity), which is compared with the floor at run time, and may turn out to be fatal.
#define SOTTO_DETAIL_CHOSEN_TICKET(type) ::sotto::detail::chosen_ticket<::sotto::detail::type>
#define SOTTO_DETAIL_CHOSEN_OUT(source, channel, value) false
#define SOTTO_DETAIL_CHOSEN_ON(ticket, source, channel, logger, value) \
  (ticket).choose(value, source##_KEY(channel)::floor_level,           \
                  source##_SLOT(ticket, channel, logger), __LINE__, __builtin_FUNCTION())
#define SOTTO_DETAIL_CHOSEN_OPENER(ticket, source, channel) \
  ::sotto::detail::chosen_statement((ticket).call, source##_PLACE(ticket, channel))
#define SOTTO_DETAIL_CHOSEN_END(ticket) \
  ::sotto::detail::chosen_ending<decltype(ticket)> { ticket }

// Any other word, which gets one error that says what to write.
#define SOTTO_DETAIL_UNKNOWN_TICKET SOTTO_DETAIL_NAMED_TICKET
#define SOTTO_DETAIL_UNKNOWN_OUT(source, channel, value) false
#define SOTTO_DETAIL_UNKNOWN_ON(ticket, source, channel, logger, value)                    \
  [] {                                                                                     \
    static_assert(false,                                                                   \
                  "a level is FATAL, ERROR, WARNING, INFO, DEBUG, TRACE or V(n); "         \
                  "for a sotto::level, write AT(severity); "                               \
                  "for a logger, write TO(logger, level) and include <sotto/logger.hpp>"); \
    return false;                                                                          \
  }()
#define SOTTO_DETAIL_UNKNOWN_OPENER SOTTO_DETAIL_NAMED_OPENER
#define SOTTO_DETAIL_UNKNOWN_END SOTTO_DETAIL_NAMED_END
