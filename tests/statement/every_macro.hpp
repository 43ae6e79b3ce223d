// Every statement macro in the places where a careless one changes the control flow or warns.
// The functions are static because each file that includes this has its own floor.
#pragma once

#include <chrono>
#include <sotto/log.hpp>

// clang-format off
#define FOR_EVERY_STATEMENT(X)                                   \
  X(SOTTO_LOG(INFO))                                             \
  X(SOTTO_LOG(IN("channel", V(1)), "{}", count()))               \
  X(SOTTO_VLOG(1).with("key", count()))                          \
  X(SOTTO_ERROR("text"))                                         \
  X(SOTTO_TRACE() << count())                                    \
  X(SOTTO_LOG_IF(INFO, count() > 0) << 1)                        \
  X(SOTTO_LOG_EVERY_N(INFO, 1, "{}", 1))                         \
  X(SOTTO_LOG_FIRST_N(INFO, 100) << 1)                           \
  X(SOTTO_LOG_EVERY_T(INFO, std::chrono::seconds(0)) << 1)       \
  X(SOTTO_PLOG(INFO) << 1)                                       \
  X(SOTTO_DLOG(INFO) << count())                                 \
  X(SOTTO_CHECK(count() > 0))                                    \
  X(SOTTO_PCHECK(count() > 0, "{}", 1))                          \
  X(SOTTO_CHECK_GT(count(), 0) << 1)                             \
  X(SOTTO_CHECK_NEAR(count(), 0, 1e9).with("key", 1))            \
  X(SOTTO_CHECK_STREQ("a", "a"))                                 \
  X(SOTTO_DCHECK(count() > 0) << 1)                              \
  X(SOTTO_DCHECK_NE(count(), 0))

#define MISPLACE(statement)                                      \
  if (yes) statement; else ++wrong_turns;                        \
  if (!yes) statement; else --missed_turns;                      \
  if (!yes) statement;                                           \
  switch (missed_turns) { case -1: statement; break; default: statement; } \
  for (int i = 0; i < 1; ++i) statement;
// clang-format on

#define ONE_MORE(statement) +1

static constexpr int statement_forms = 0 FOR_EVERY_STATEMENT(ONE_MORE);

// Runs each form three times, all on one line. Returns how many branches went astray.
static int misplace_every_macro(bool yes) {
  int wrong_turns = 0;
  int missed_turns = statement_forms;
  const auto count = [] { return 1; };
  FOR_EVERY_STATEMENT(MISPLACE)
  return wrong_turns + missed_turns;
}
