// Kept apart from Catch2, which has a CHECK of its own. macros_test.cpp checks what this logs.
#ifdef NDEBUG
#undef NDEBUG
#endif

#include <sotto/log.hpp>

#if defined(LOG) || defined(VLOG) || defined(CHECK) || defined(DCHECK)
#error "log.hpp must define only SOTTO_ macros"
#endif

// A short name must pass its level on unexpanded, like the long one.
#define ERROR 0
#define DEBUG 1

#include <cerrno>
#include <chrono>
#include <sotto/short.hpp>

void use_short_names() {
#line 100
  LOG(ERROR) << "log";
  VLOG(1, "vlog {}", 1);
  VLOG(2) << "off";
  LOG_IF(DEBUG, true) << "if";
  LOG_EVERY_N(ERROR, 1) << "every n";
  LOG_FIRST_N(ERROR, 100) << "first n";
  LOG_EVERY_T(ERROR, std::chrono::seconds(0)) << "every t";
  DLOG(ERROR) << "dlog";
  errno = EDOM;
  PLOG(ERROR) << "plog";

  const int one = 1;
  CHECK(*CHECK_NOTNULL(&one) == 1);
  PCHECK(one);
  CHECK_NE(one, 2);
  CHECK_LT(one, 2);
  CHECK_LE(one, 1);
  CHECK_GT(one, 0);
  CHECK_GE(one, 1);
  CHECK_NEAR(one, 1.1, 0.2);
  CHECK_STREQ("a", "a");
  CHECK_STRNE("a", "b");
  DCHECK(one);
  DCHECK_EQ(one, 1);
  try {
    CHECK_EQ(1 + 1, 3) << "sums";
  } catch (const sotto::fatal_error&) {
    // Its record is what the test looks for.
  }
}
