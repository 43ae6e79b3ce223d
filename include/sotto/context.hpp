// Contexts and scoped fields that follow a request to other threads, coroutines and fibers.
//
//   sotto::scoped_field request("request", id);
//   pool.post(sotto::with_context([] { SOTTO_INFO("on another thread"); }));
//
// For Asio's coroutines, see <sotto/asio.hpp>.
#pragma once

#include <type_traits>
#include <utility>

#include "detail/contexts/task_handle.hpp"
#include "detail/record/shared_items.hpp"
#include "log.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI {

// A thread's contexts and scoped fields, as a value. It refers to none of the program's data, is
// cheap to copy, and may be used on any thread. By default it is empty.
class context {
 public:
  context() = default;

 private:
  friend class context_guard;
  friend context current_context();

  detail::shared_items items_;
};

// Formats, at this moment, any object that a scope only refers to. Loggers' fields and the
// process's are no part of it.
[[nodiscard]] SOTTO_DETAIL_OUTLINE context current_context() {
  context taken;
  taken.items_ = detail::shared_items(detail::scope_snapshot().items());
  return taken;
}

// The open scopes of one coroutine or fiber. It starts from the current context, and may be
// destroyed before its scopes or its guards are.
class task_context {
 public:
  task_context() = default;
  task_context(task_context&&) noexcept = default;
  task_context& operator=(task_context&&) noexcept = default;
  ~task_context() = default;

 private:
  friend class context_guard;

  detail::task_handle task_ = detail::task_handle::start();
};

// Hides this thread's scopes until it ends. Scopes that are opened meanwhile add to what it shows.
class [[nodiscard]] context_guard {
 public:
  explicit context_guard(context saved) noexcept
      : saved_(std::move(saved)), handle_(nullptr, saved_.items_.view()) {}

  // A scheduler puts one around each stretch that the task runs. The scopes that the task opens
  // then stay with it, across suspensions and threads. Several threads may be in a task at once.
  explicit context_guard(const task_context& task) noexcept
      : task_(task.task_), handle_(task_.list(), {}) {}

 private:
  context saved_;
  detail::task_handle task_;
  detail::open_scope_handle handle_;
};

namespace detail {

template <class Function>
struct function_in_context {
  template <class... Args>
  std::invoke_result_t<Function&, Args...> operator()(Args&&... args) {
    const context_guard in(saved);
    return function(std::forward<Args>(args)...);
  }

  template <class... Args>
  std::invoke_result_t<const Function&, Args...> operator()(Args&&... args) const {
    const context_guard in(saved);
    return function(std::forward<Args>(args)...);
  }

  context saved;
  Function function;
};

}  // namespace detail

// Takes the context now, and returns a function object that calls `function` in it, with any
// arguments. It covers the call only: a coroutine that `function` starts needs a task_context.
template <class Function>
[[nodiscard]] auto with_context(Function function) {
  static_assert(std::is_class_v<Function> || std::is_function_v<std::remove_pointer_t<Function>>,
                "with_context takes a function: write with_context([=] { work(); })");
  return detail::function_in_context<Function>{current_context(), std::move(function)};
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI
