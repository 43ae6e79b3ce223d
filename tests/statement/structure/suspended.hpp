// The least that a coroutine needs, for the tests of spans.
#pragma once

#include <coroutine>
#include <exception>
#include <sotto/context.hpp>
#include <utility>

// A coroutine that starts suspended, and has a task of its own.
struct suspended {
  struct promise_type {
    suspended get_return_object() {
      return suspended(std::coroutine_handle<promise_type>::from_promise(*this));
    }
    static std::suspend_always initial_suspend() noexcept { return {}; }
    static std::suspend_always final_suspend() noexcept { return {}; }
    static void return_void() noexcept {}
    static void unhandled_exception() noexcept { std::terminate(); }
  };

  explicit suspended(std::coroutine_handle<> made) : handle(made) {}
  suspended(suspended&& other) noexcept
      : handle(std::exchange(other.handle, {})), task(std::move(other.task)) {}
  ~suspended() { destroy(); }

  // Runs one stretch of it, inside its task.
  void resume() const {
    const sotto::context_guard inside(task);
    handle.resume();
  }

  void destroy() {
    if (handle) std::exchange(handle, {}).destroy();
  }

  std::coroutine_handle<> handle;
  sotto::task_context task;
};
