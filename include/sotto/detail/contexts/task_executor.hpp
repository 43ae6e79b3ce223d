// An executor of standalone Asio or Boost.Asio that runs each function inside one task.
#pragma once

#include <optional>
#include <type_traits>
#include <utility>

#include "asio_library.hpp"
#include "scope.hpp"
#include "task_handle.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Some releases of Asio keep an executor's members private, and allow only asio::query and its like
// to call them. So each of these calls the member of that name if it is public, and otherwise
// Asio's function. It takes part in overload resolution only if one of the two is possible.
namespace asio_calls {

#define SOTTO_DETAIL_CALL_MEMBER(name)                              \
  template <class Executor, class Argument>                         \
  auto name(const Executor& executor, Argument&& argument, int)     \
      ->decltype(executor.name(std::forward<Argument>(argument))) { \
    return executor.name(std::forward<Argument>(argument));         \
  }
#define SOTTO_DETAIL_CALL_FUNCTION(name, function)                       \
  template <class Executor, class Argument>                              \
  auto name(const Executor& executor, Argument&& argument, long)         \
      ->decltype(function(executor, std::forward<Argument>(argument))) { \
    return function(executor, std::forward<Argument>(argument));         \
  }

SOTTO_DETAIL_CALL_MEMBER(query)
SOTTO_DETAIL_CALL_MEMBER(require)
SOTTO_DETAIL_CALL_MEMBER(prefer)
SOTTO_DETAIL_CALL_MEMBER(execute)

#ifdef SOTTO_DETAIL_ASIO
SOTTO_DETAIL_CALL_FUNCTION(query, ::SOTTO_DETAIL_ASIO::query)
SOTTO_DETAIL_CALL_FUNCTION(require, ::SOTTO_DETAIL_ASIO::require)
SOTTO_DETAIL_CALL_FUNCTION(prefer, ::SOTTO_DETAIL_ASIO::prefer)
// From 1.25 on the member is public, and the function is deprecated or gone.
#if SOTTO_DETAIL_ASIO_VERSION < 102500
SOTTO_DETAIL_CALL_FUNCTION(execute, ::SOTTO_DETAIL_ASIO::execution::execute)
#endif
#endif

#undef SOTTO_DETAIL_CALL_MEMBER
#undef SOTTO_DETAIL_CALL_FUNCTION

// The last argument of those calls. As an int it makes the member the better match.
inline constexpr int member_first = 0;

template <class Executor, class Property>
concept can_query = requires(const Executor& executor, const Property& property) {
  asio_calls::query(executor, property, member_first);
};

template <class Executor, class Property>
concept can_require = requires(const Executor& executor, const Property& property) {
  asio_calls::require(executor, property, member_first);
};

template <class Executor, class Property>
concept can_prefer = requires(const Executor& executor, const Property& property) {
  asio_calls::prefer(executor, property, member_first);
};

template <class Executor>
concept can_execute = requires(const Executor& executor, void (*work)()) {
  asio_calls::execute(executor, work, member_first);
};

}  // namespace asio_calls

// Runs each function on `Inner`, inside the task if there is one. It has the properties of `Inner`,
// and is as thread-safe as that is.
template <class Inner>
class task_executor {
 public:
  task_executor(Inner inner, task_handle task) noexcept
      : inner_(std::move(inner)), task_(std::move(task)) {
    static_assert(
        asio_calls::can_execute<Inner>,
        "context_executor needs an executor; with this Asio, include it before <sotto/asio.hpp>");
  }

  const Inner& inner() const noexcept { return inner_; }

  template <class Function>
  void execute(Function function) const {
    auto in_task = [task = task_, work = std::move(function)]() mutable {
      std::optional<open_scope_handle> in;
      if (task.list()) in.emplace(task.list(), std::string_view());
      std::move(work)();
    };
    asio_calls::execute(inner_, std::move(in_task), asio_calls::member_first);
  }

  template <class Property>
  decltype(auto) query(const Property& property) const requires
      asio_calls::can_query<Inner, Property> {
    return asio_calls::query(inner_, property, asio_calls::member_first);
  }

  template <class Property>
  auto require(const Property& property) const requires asio_calls::can_require<Inner, Property> {
    return around(asio_calls::require(inner_, property, asio_calls::member_first));
  }

  template <class Property>
  auto prefer(const Property& property) const requires asio_calls::can_prefer<Inner, Property> {
    return around(asio_calls::prefer(inner_, property, asio_calls::member_first));
  }

  friend bool operator==(const task_executor& a, const task_executor& b) noexcept {
    return a.task_.list() == b.task_.list() && a.inner_ == b.inner_;
  }

 private:
  template <class Other>
  task_executor<Other> around(Other inner) const noexcept {
    return {std::move(inner), task_};
  }

  Inner inner_;
  task_handle task_;
};

// The executor inside a task_executor, or else the executor itself.
template <class Executor>
const Executor& unwrapped(const Executor& executor) {
  // A polymorphic executor, as from this_coro::executor. Old versions of Asio do not check the type
  // in target(), and without RTTI only another such executor can name it.
  if constexpr (requires { executor.target_type(); }) {
    using wrapped = task_executor<Executor>;
    if (executor && executor.target_type() == Executor(wrapped(executor, {})).target_type())
      return executor.template target<wrapped>()->inner();
  }
  return executor;
}

template <class Inner>
const Inner& unwrapped(const task_executor<Inner>& executor) noexcept {
  return executor.inner();
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
