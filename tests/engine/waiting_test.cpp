// The order of locks, and the life cycle of sotto's threads.
#include <atomic>
#include <sotto/detail/waiting/worker.hpp>

#include "support/support.hpp"

namespace {

using namespace sotto::detail;

// Counts its steps, and the threads that have taken them.
struct counting_job final : job {
  int step() override {
    thread_local const bool is_counted = ++threads > 0;
    ++steps;
    return is_counted ? answer.load() : done;
  }

  std::atomic<int> answer{done};
  std::atomic<int> steps{0};
  std::atomic<int> threads{0};
};

}  // namespace

CHILD_SCENARIO(takes_two_locks) {
  reentrant_mutex earlier(lock_rank::delivery);
  ranked_mutex later(lock_rank::queue);
  if (args.at(0) == "in order") {
    const lock_holder first(earlier);
    const lock_holder second(later);
  } else {
    const lock_holder first(later);
    const lock_holder second(earlier);
  }
}

TEST_CASE("a debug build asserts the order of locks") {
#if defined(NDEBUG) || defined(__OPTIMIZE__)
  support::note_skipped("this is not a debug build");
#else
  CHECK(support::run_scenario("takes_two_locks", {.args = {"in order"}}).status == 0);
  const auto reversed = support::run_scenario("takes_two_locks", {.args = {"reversed"}});
  CHECK(reversed.signal == SIGABRT);
  CHECK_THAT(reversed.err, support::ContainsSubstring("in the order of lock_rank"));
#endif
}

TEST_CASE("every wake of a worker is followed by a step, whether it sleeps or has ended") {
  counting_job work;
  work.answer = GENERATE(job::done, deadline::never_ms);
  worker thread("test", work);
  for (int i = 0; i < 50; ++i) {
    const int before = work.steps;
    REQUIRE(thread.wake());
    REQUIRE(support::wait_until([&] { return work.steps > before; }));
  }
  if (work.answer != job::done) CHECK(work.threads == 1);

  work.answer = deadline::never_ms;
  REQUIRE(thread.wake());
  thread.stop(true);
  CHECK_FALSE(thread.wake());
}
