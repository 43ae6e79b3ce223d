// Keeps an Asio coroutine in its task when it hops to another executor, as in
//
//   co_await asio::dispatch(asio::bind_executor(pool, asio::use_awaitable));
//
// Asio would resume it on the plain pool. It would lose its scopes there, and those that it opened
// would stay on the pool's thread and label other requests. So the executor that such a token is
// bound to is wrapped as well, through async_result, which is Asio's hook for tokens.
#pragma once

#include <utility>

#include "task_executor.hpp"

#ifdef SOTTO_DETAIL_ASIO_AWAITS

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Whether the token is one for co_await, or an adaptor of one, such as the result of as_tuple.
template <class Token>
inline constexpr bool is_awaited_token = false;
template <template <class...> class Adaptor, class Token, class... Rest>
inline constexpr bool is_awaited_token<Adaptor<Token, Rest...>> = is_awaited_token<Token>;
template <class Executor>
inline constexpr bool is_awaited_token<::SOTTO_DETAIL_ASIO::use_awaitable_t<Executor>> = true;
#if SOTTO_DETAIL_ASIO_VERSION >= 102400
template <>
inline constexpr bool is_awaited_token<::SOTTO_DETAIL_ASIO::deferred_t> = true;
#endif

template <class Executor>
inline constexpr bool is_task_executor = false;
template <class Inner>
inline constexpr bool is_task_executor<task_executor<Inner>> = true;

template <class Token, class Executor>
concept leaves_task =
    is_awaited_token<Token> && !is_task_executor<Executor> && asio_calls::can_execute<Executor>;

template <class Token, class Executor>
using token_in_task = ::SOTTO_DETAIL_ASIO::executor_binder<Token, task_executor<Executor>>;

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

// Starts the operation with the token bound to a task_executor in place of the plain one. It adds
// no state, and so needs no lock.
template <typename Token, typename Executor, typename Signature>
requires sotto::detail::leaves_task<Token, Executor>
class SOTTO_DETAIL_ASIO::async_result<SOTTO_DETAIL_ASIO::executor_binder<Token, Executor>,
                                      Signature>
    : public async_result<sotto::detail::token_in_task<Token, Executor>, Signature> {
 public:
  // The coroutine calls this before it suspends, so the thread is still in its task.
  template <class Initiation, class Bound, class... Args>
  static auto initiate(Initiation&& initiation, Bound&& bound, Args&&... args) {
    using rebound = sotto::detail::token_in_task<Token, Executor>;
    const sotto::detail::task_executor<Executor> executor(bound.get_executor(),
                                                          sotto::detail::task_handle::current());
    return async_result<rebound, Signature>::initiate(
        std::forward<Initiation>(initiation),
        ::SOTTO_DETAIL_ASIO::bind_executor(executor, std::forward<Bound>(bound).get()),
        std::forward<Args>(args)...);
  }
};

#endif
