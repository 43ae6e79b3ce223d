// Logs a call and its reply, or its exception, as one record: for RPC layers and C APIs.
//
//   SOTTO_CALL_TRACE(call, IN("rpc", DEBUG), "read", file, size);
//   return call.run([&] { return client.read(file, size); });
//
//   read(0x5581c0 <weights>, 4096) -> <4096 bytes> us=31.5
#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

#include "detail/statement/pending_call.hpp"
#include "log.hpp"

// Declares the sotto::call_trace `variable`. After the level come the call's name and its
// arguments, none of which is evaluated while the level is off.
#define SOTTO_CALL_TRACE(variable, level, ...) \
  SOTTO_DETAIL_CALL_TRACE(variable, SOTTO_DETAIL_LEVEL_##level, __VA_ARGS__)

#define SOTTO_DETAIL_CALL_TRACE(variable, level, ...)                          \
  SOTTO_DETAIL_CALL(SOTTO_DETAIL_CALL_TRACE_, variable, SOTTO_DETAIL_VARIABLE, \
                    SOTTO_DETAIL_PARTS(level), __VA_ARGS__)
#define SOTTO_DETAIL_CALL_TRACE_(variable, ticket, source, channel, logger, kind, value, ...)  \
  static_assert(!std::string_view(#kind).starts_with("SOTTO_DETAIL_STOPPING"),                 \
                "a trace cannot be FATAL");                                                    \
  source##_TICKET(kind##_TICKET(trace_ticket)) ticket{};                                       \
  ::sotto::call_trace variable(                                                                \
      !kind##_OUT(source, channel, value) && kind##_ON(ticket, source, channel, logger, value) \
          ? ::sotto::detail::begin_call(*ticket.call, ticket.fields(), __VA_ARGS__)            \
          : nullptr)

namespace sotto::inline SOTTO_DETAIL_ABI {

// A call that has begun. Its record is logged by reply() or run(), or else when this object goes.
// It may be moved, to another thread too, to wait for a reply that comes later.
class call_trace {
 public:
  call_trace() noexcept = default;
  explicit call_trace(detail::pending_call* call) noexcept : call_(call) {}  // for the macro

  // Whether a record is still to be logged.
  explicit operator bool() const noexcept { return call_ != nullptr; }

  // Ends the call with its results: a return value, and what it wrote through its parameters.
  template <class... Results>
  SOTTO_DETAIL_INLINE void reply(const Results&... results) {
    if (SOTTO_DETAIL_UNLIKELY(call_)) detail::end_call(call_.release(), {}, results...);
  }

  // Calls `function`, ends the call with what it returns or throws, and passes that on.
  template <class Function, class Result = std::invoke_result_t<Function&>>
  Result run(Function&& function) {
    if (SOTTO_DETAIL_LIKELY(!call_)) return function();
#if SOTTO_DETAIL_EXCEPTIONS
    try {
      return run_and_reply<Result>(function);
    } catch (const std::exception& error) {
      if (call_) detail::end_call(call_.release(), std::string("exception: ") + error.what());
      throw;
    } catch (...) {
      if (call_) detail::end_call(call_.release(), "exception");
      throw;
    }
#else
    return run_and_reply<Result>(function);
#endif
  }

 private:
  template <class Result, class Function>
  Result run_and_reply(Function& function) {
    if constexpr (std::is_void_v<Result>) {
      function();
      reply();
    } else {
      Result result = function();
      reply(result);
      return std::forward<Result>(result);
    }
  }

  std::unique_ptr<detail::pending_call, detail::abandon_call> call_;
};

// From now on, traces show this pointer as `0x5581c0 <name>`. An empty or null name forgets it.
inline void name_handle(const void* handle, detail::text_or_null name) {
  detail::handle_names::with([&](detail::handle_names& names) {
    names.set(reinterpret_cast<std::uintptr_t>(handle), name.view);
  });
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI
