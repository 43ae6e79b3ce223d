// Holds the classes and the inner macros that TVM's statements and checks expand to.
#pragma once

#include <sstream>
#include <string>
#include <string_view>
#include <utility>

#include "../check.hpp"
#include "state.hpp"
#include "version.hpp"

#if SOTTO_DETAIL_TVM_ERRORS == SOTTO_DETAIL_TVM_OWN_ERRORS
#include "error.hpp"
#else
#include "ffi_error.hpp"
#endif

#if !SOTTO_DETAIL_PACKAGED || !defined(SOTTO_PACKAGE_TVM)
#include "back_end.hpp"
#endif

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// TVM's front end, as statement.hpp describes one. It has no state.
struct tvm_front {
  static constexpr std::string_view channel = tvm_state::channel;
  static constexpr const char* after_values = ") : ";
  static constexpr bool has_negative_levels = false;

  SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE static void prepare(bool) noexcept {
    the_dialect<tvm_state>();
  }

  SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE static void post(draft_stream& stream) {
    post_stream(stream);
  }

  // Throws the failure, which is recorded but not printed. Without exceptions it is printed, and
  // the program aborts.
  [[noreturn]] SOTTO_DETAIL_LOCAL SOTTO_DETAIL_COLD static void stop(draft_stream& stream,
                                                                     const void* caller) {
    const draft_holder holder{finished_draft(stream)};
    draft& failed = *holder.record;
    if (!SOTTO_DETAIL_EXCEPTIONS)
      throw_or_abort(report_failure(this_producer(), failed, std::nullopt, caller, false));
    record_failure(failed);
    const site origin = origin_of(failed);
    throw_or_abort(tvm_failure(std::string(origin.file), origin.line, message_of(failed), caller));
  }

  // An exception needs memory too, so there is nothing to do but abort.
  SOTTO_DETAIL_LOCAL static void stop_without_memory() noexcept {}

 protected:
  SOTTO_DETAIL_LOCAL static void record_failure(const draft& failed) {
    the_port().submit(this_producer(), failed.destination & to_recorder, failed.site,
                      failed.items());
  }
};

// Discards the record of a COND_ check that has failed, but has been told not to quit.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_COLD void abandon(draft_stream& failure) noexcept {
  return_draft(finished_draft(failure));
}

// One VLOG_CONTEXT. Those of a thread form a stack, which only that thread touches.
class tvm_context {
 public:
  tvm_context() : outer_(std::exchange(innermost(), this)) {}
  tvm_context(const tvm_context&) = delete;
  tvm_context& operator=(const tvm_context&) = delete;
  ~tvm_context() { innermost() = outer_; }

  static tvm_context*& innermost() noexcept { return the_dialect<tvm_state>().innermost_context(); }

  std::ostream& stream() noexcept { return text_; }
  std::string prefix() const { return (outer_ ? outer_->prefix() : "") + text_.str() + ": "; }

 private:
  std::ostringstream text_;
  tvm_context* outer_;
};

inline std::string tvm_contexts() {
  const tvm_context* innermost = tvm_context::innermost();
  return innermost ? innermost->prefix() : std::string();
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

#define SOTTO_DETAIL_TVM_FRONT tvm_front

// TVM_LOG_DEBUG counts as on if it is defined as nothing, and as off if it is 0. The arithmetic is
// valid in both cases.
#if defined(TVM_LOG_DEBUG) && 0 - TVM_LOG_DEBUG - 1 != -1
#define SOTTO_DETAIL_TVM_COMPILED true
#define SOTTO_DETAIL_TVM_DFATAL SOTTO_DETAIL_TVM_FATAL
#define SOTTO_DETAIL_TVM_IF_COMPILED
#define SOTTO_DETAIL_TVM_CONTEXT(name) \
  ::sotto::detail::tvm_context name;   \
  name.stream()
#else
#define SOTTO_DETAIL_TVM_COMPILED false
#define SOTTO_DETAIL_TVM_DFATAL SOTTO_DETAIL_TVM_ERROR
#define SOTTO_DETAIL_TVM_IF_COMPILED while (false)
#define SOTTO_DETAIL_TVM_CONTEXT(name) \
  while (false) ::sotto::detail::tvm_context().stream()
#endif

#define SOTTO_DETAIL_TVM_DLOG_IS_ON \
  (SOTTO_DETAIL_TVM_COMPILED &&     \
   ::sotto::detail::the_dialect<::sotto::detail::tvm_state>().dlog_is_on())

#define SOTTO_DETAIL_TVM_AT(severity)                                                            \
  SOTTO_DETAIL_DIALECT_STATEMENT(SOTTO_DETAIL_TVM_FRONT, "tvm", ::sotto::level::severity, false) \
      .stream()
#define SOTTO_DETAIL_TVM_DEBUG (SOTTO_DETAIL_TVM_AT(info) << "Debug: ")
#define SOTTO_DETAIL_TVM_INFO SOTTO_DETAIL_TVM_AT(info)
#define SOTTO_DETAIL_TVM_WARNING SOTTO_DETAIL_TVM_AT(warning)
#define SOTTO_DETAIL_TVM_ERROR SOTTO_DETAIL_TVM_AT(error)
#define SOTTO_DETAIL_TVM_FATAL SOTTO_DETAIL_DIALECT_FATAL_STATEMENT(SOTTO_DETAIL_TVM_FRONT).stream()

#define SOTTO_DETAIL_TVM_CHECK(kind, condition, text)           \
  SOTTO_DETAIL_DIALECT_CHECK(SOTTO_DETAIL_TVM_FRONT, condition, \
                             kind "Check failed: (" text ") is false: ")
#define SOTTO_DETAIL_TVM_CHECK_OP(kind, op, a, b, text) \
  SOTTO_DETAIL_DIALECT_CHECK_OP(SOTTO_DETAIL_TVM_FRONT, op, a, b, kind "Check failed: " text)
#define SOTTO_DETAIL_TVM_NOTNULL(kind, pointer, text)                                 \
  SOTTO_DETAIL_DIALECT_SITE(SOTTO_DETAIL_TVM_FRONT, kind "Check not null: " text " ") \
      .not_null(pointer)

// These are `if` statements, since `break` and `continue` must reach the caller's loop.
#define SOTTO_DETAIL_TVM_COND(quit, condition, action, ...)                         \
  SOTTO_DETAIL_TVM_COND_(                                                           \
      SOTTO_DETAIL_VARIABLE, quit, action,                                          \
      static_cast<bool>(condition)                                                  \
          ? nullptr                                                                 \
          : &SOTTO_DETAIL_DIALECT_SITE(SOTTO_DETAIL_TVM_FRONT,                      \
                                       "Check failed: (" #condition ") is false: ") \
                 .failed())
#define SOTTO_DETAIL_TVM_COND_OP(quit, op, text, a, b, action, ...) \
  SOTTO_DETAIL_TVM_COND_(                                           \
      SOTTO_DETAIL_VARIABLE, quit, action,                          \
      SOTTO_DETAIL_DIALECT_COMPARISON(SOTTO_DETAIL_TVM_FRONT, op, a, b, "Check failed: " text #b))
#define SOTTO_DETAIL_TVM_COND_(failure, quit, action, ...)                                \
  if (::sotto::detail::draft_stream* const failure = (__VA_ARGS__); failure && !(quit)) { \
    ::sotto::detail::abandon(*failure);                                                   \
    action;                                                                               \
  } else                                                                                  \
    SOTTO_DETAIL_STREAM_IF(failure, SOTTO_DETAIL_DIALECT_STOP(SOTTO_DETAIL_TVM_FRONT, *failure))
#define SOTTO_DETAIL_TVM_COND_LOG(quit, level, action, ...) \
  if (!(quit)) {                                            \
    action;                                                 \
  } else                                                    \
    SOTTO_DETAIL_TVM_##level
