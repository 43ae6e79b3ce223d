// Coroutines of standalone Asio that hop to another executor.
#include <utility>  // which Asio 1.22 forgets

// An Asio that knows this macro puts its names in an inline namespace.
#define ASIO_VERSION_NAMESPACE in_a_test
#include <asio/bind_executor.hpp>
#include <asio/co_spawn.hpp>
#include <asio/detached.hpp>
#include <asio/dispatch.hpp>
#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/redirect_error.hpp>
#include <asio/steady_timer.hpp>
#include <asio/use_awaitable.hpp>
#include <sotto/asio.hpp>

#include "lines.hpp"

#ifdef ASIO_HAS_CO_AWAIT
namespace {

asio::awaitable<void> hop(asio::io_context& home, asio::io_context& pool) {
  const sotto::scoped_field request("request", 7);
  co_await asio::dispatch(asio::bind_executor(pool, asio::use_awaitable));
  const sotto::scoped_field user("user", "ann");
  SOTTO_INFO("{}", pool.get_executor().running_in_this_thread() ? "hopped" : "stayed");
  asio::post(pool, [] { SOTTO_INFO("unrelated"); });

  asio::steady_timer timer(home);
  asio::error_code error;
  co_await timer.async_wait(
      asio::bind_executor(pool, asio::redirect_error(asio::use_awaitable, error)));
  SOTTO_INFO("waited");
#if ASIO_VERSION >= 102400
  co_await asio::post(asio::bind_executor(pool, asio::deferred));
#endif
  const sotto::scoped_field step("step", 2);
  co_await asio::post(home, asio::use_awaitable);
  SOTTO_INFO("back");
}

// Runs the two in turn on this thread, until neither has work left.
void run(asio::io_context& home, asio::io_context& pool) {
  const auto keep_home = asio::make_work_guard(home);
  const auto keep_pool = asio::make_work_guard(pool);
  while (home.poll() + pool.poll() != 0) {
  }
}

TEST_CASE("a coroutine that hops keeps its scopes, and lends them to no other handler") {
  logged_lines log;
  asio::io_context home;
  asio::io_context pool;
  asio::co_spawn(sotto::context_executor(home.get_executor()), hop(home, pool), asio::detached);
  run(home, pool);
  CHECK(log.take() == strings{"||hopped|request=7 user=ann", "||unrelated|",
                              "||waited|request=7 user=ann", "||back|request=7 user=ann step=2"});
}

TEST_CASE("a coroutine that is in no task hops with the scopes of the thread") {
  logged_lines log;
  asio::io_context home;
  asio::io_context pool;
  asio::co_spawn(home, hop(home, pool), asio::detached);
  run(home, pool);
  CHECK(log.take().at(0) == "||hopped|request=7 user=ann");
}

}  // namespace
#endif
