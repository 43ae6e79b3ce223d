// Logs the beginning and the end of a block, to show where the time goes and what a thread is in.
//
//   SOTTO_SPAN(DEBUG, "fuse {}", g.name()).with("nodes", g.size());
//
//   fuse bert nodes=412 span_begin=17
//   fuse bert nodes=412 span_end=17 us=13014.2
#pragma once

#include "detail/statement/span_statement.hpp"
#include "log.hpp"

#if SOTTO_DETAIL_HEADER_ONLY
#include "detail/process/span_entry_points.hpp"
#endif

// Begins a span that lasts to the end of the enclosing block. It takes any level but FATAL, and
// then what SOTTO_LOG takes. While the level is off it evaluates none of that, and logs no end.
#define SOTTO_SPAN(level, ...) SOTTO_DETAIL_SPAN(SOTTO_DETAIL_LEVEL_##level, __VA_ARGS__)

#define SOTTO_DETAIL_SPAN(level, ...)                                                 \
  SOTTO_DETAIL_CALL(SOTTO_DETAIL_SPAN_, SOTTO_DETAIL_VARIABLE, SOTTO_DETAIL_VARIABLE, \
                    SOTTO_DETAIL_PARTS(level), (__VA_ARGS__))
#define SOTTO_DETAIL_SPAN_(span, ticket, source, channel, logger, kind, value, arguments) \
  ::sotto::detail::span_block span;                                                       \
  static_assert(!std::string_view(#kind).starts_with("SOTTO_DETAIL_STOPPING"),            \
                "a span cannot be FATAL");                                                \
  switch ([[maybe_unused]] source##_TICKET(kind##_TICKET(span_ticket)) ticket{}; 0)       \
  default:                                                                                \
    SOTTO_DETAIL_ONLY_IF(!kind##_OUT(source, channel, value),                             \
                         kind##_ON(ticket, source, channel, logger, value))               \
  (span) & ::sotto::detail::span_statement<decltype(ticket)>(span, ticket)                \
               .SOTTO_DETAIL_FORMAT arguments
