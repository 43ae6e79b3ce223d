// Contexts and scoped fields that follow a coroutine of standalone Asio or Boost.Asio.
//
//   asio::awaitable<void> serve(tcp::socket peer, int id) {
//     sotto::scoped_field request("request", id);
//     co_await peer.async_read_some(buffer, asio::use_awaitable);
//     SOTTO_INFO("read");  // has this request's id, on whichever thread it resumes
//   }
//
//   asio::co_spawn(sotto::context_executor(io.get_executor()), serve(std::move(peer), id),
//                  asio::detached);
//
// Include this after the library's own headers, so that it can tell which of the two is in use, and
// before any code that calls bind_executor, so that a coroutine keeps its scopes when it hops.
#pragma once

#include "context.hpp"
#include "detail/contexts/bound_tokens.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI {

// Returns an executor that runs its work on `executor`, inside a new task_context that starts from
// the current context. Timers and sockets may stay on the plain executor.
//
// Copies share the task, and so do coroutines that get it through this_coro::executor, && or ||.
// That is safe on any thread, but each sees the others' scopes, so wrap the executor for each
// spawn. One that is wrapped already is unwrapped first.
template <class Executor>
[[nodiscard]] auto context_executor(const Executor& executor) {
  if constexpr (requires(Executor & io) { io.get_executor(); }) {
    static_assert(sizeof(Executor) == 0, "write context_executor(io.get_executor())");
  } else {
    return detail::task_executor(detail::unwrapped(executor), detail::task_handle::start());
  }
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI
