// Holds the classes and the inner macros that glog's statements and checks expand to.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "../check.hpp"
#include "state.hpp"

#if !SOTTO_DETAIL_PACKAGED || !defined(SOTTO_PACKAGE_GLOG)
#include "../../../configure.hpp"
#include "back_end.hpp"
#endif

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// glog's front end, as statement.hpp describes one. It has no state.
struct glog_front {
  static constexpr std::string_view channel = glog_state::channel;
  static constexpr const char* after_values = ") ";
  static constexpr bool has_negative_levels = true;

  SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE static void prepare(bool first_verbose) noexcept {
    prepare_glog(first_verbose);
  }

  SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE static void post(draft_stream& stream) {
    post_glog(stream);
  }

  [[noreturn]] SOTTO_DETAIL_LOCAL SOTTO_DETAIL_COLD static void stop(draft_stream& stream,
                                                                     const void* caller) {
    throw_or_abort(report_glog_failure(stream, caller));
  }

  // Calls the failure function at most once, since it may allocate and so fail in its turn.
  SOTTO_DETAIL_LOCAL static void stop_without_memory() {
    glog_state* const state = glog_if_found.load();
    if (const auto instead = state ? state->failure_function.exchange(nullptr) : nullptr) instead();
  }
};

// Implements CHECK_STREQ and its kin. A null pointer equals only another null pointer.
SOTTO_DETAIL_OUTLINE draft_stream* compare_glog_texts(const dialect_check<glog_front>& check,
                                                      const char* a, const char* b,
                                                      bool wants_equal, letter_case letters) {
  const auto same = [letters](std::string_view left, std::string_view right) {
    return letters == letter_case::exact ? left == right : same_word(left, right);
  };
  if ((a && b ? same(a, b) : a == b) == wants_equal) return nullptr;
  return &(check.failed() << " (" << (a ? a : "") << " vs. " << (b ? b : "") << ')');
}

// Implements CHECK_NEAR as two comparisons, with each operand evaluated once.
template <class A, class B, class Margin>
draft_stream* compare_glog_bounds(dialect_check<glog_front> check, const char* lower_lead,
                                  const A& a, const B& b, const Margin& margin) {
  if (draft_stream* failure = check.compare<relation::le>(a, b + margin)) return failure;
  check.lead = lower_lead;
  return check.compare<relation::ge>(a, b - margin);
}

// Gives the number that google::COUNTER prints. The statement's stream holds it, and not a
// thread_local, so that it goes along with a fiber.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE long& occurrence_in(std::ostream& stream) {
  static const int index = std::ios_base::xalloc();
  return stream.iword(index);
}

// The first operand of a rate-limited statement. It stores the counter in the stream, and its
// destructor clears that again before the stream is used for another statement.
struct occurrence_mark {
  long number;
  std::ostream* marked = nullptr;

  ~occurrence_mark() {
    if (marked) occurrence_in(*marked) = 0;
  }

  friend std::ostream& operator<<(std::ostream& stream, occurrence_mark&& mark) {
    occurrence_in(*(mark.marked = &stream)) = mark.number;
    return stream;
  }
  friend draft_stream& operator<<(draft_stream& stream, occurrence_mark&& mark) {
    static_cast<std::ostream&>(stream) << std::move(mark);
    return stream;
  }
  friend stripped_stream& operator<<(stripped_stream& stream, occurrence_mark&&) { return stream; }
};

// Decides whether a rate-limited statement logs this time, and lives as long as that statement.
// Each statement passes a lambda of its own, and so instantiates static counters of its own. They
// are atomic.
class occurrence {
 public:
  occurrence_mark mark() const noexcept { return {static_cast<long>(number_)}; }

  // A verbose statement is counted only while it is on, and apart while it is only being watched.
  occurrence& at(const call_site* call) noexcept {
    audience_ = is_only_watched(call) ? 1 : 0;
    return *this;
  }

  // Keeps the condition for is_nth(), since glog evaluates that of a statement which is off too.
  occurrence& only_if(bool condition) noexcept {
    condition_ = condition;
    return *this;
  }

  template <class Count, class Statement>
  bool is_nth(Count n, Statement statement) noexcept {
    static constinit every_n matches[2];
    count(statement);
    plain_ticket unused{};
    return condition_ && matches[audience_].admit(unused, n);
  }

  template <class Count, class Statement>
  bool is_among_first(Count n, Statement statement) noexcept {
    return count(statement) <= at_least_zero(n);
  }

  template <class Statement>
  bool is_due(double seconds, Statement statement) noexcept {
    static constinit every_t timers[2];
    count(statement);
    period_ticket unused{};
    return timers[audience_].admit(unused, std::chrono::duration<double>(seconds));
  }

 private:
  template <class Statement>
  std::uint64_t count(Statement) noexcept {
    static constinit std::atomic<std::uint64_t> passes[2]{};
    return number_ = passes[audience_].fetch_add(1, std::memory_order_relaxed) + 1;
  }

  bool condition_ = true;
  std::uint64_t number_ = 0;
  std::size_t audience_ = 0;  // which of each pair of counters is meant
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

#ifndef GOOGLE_STRIP_LOG
#define GOOGLE_STRIP_LOG 0
#endif

#if defined(NDEBUG) && !defined(DCHECK_ALWAYS_ON)
#define DCHECK_IS_ON() 0
#else
#define DCHECK_IS_ON() 1
#endif

#define SOTTO_DETAIL_GLOG_AT(severity, number)                                 \
  SOTTO_DETAIL_DIALECT_STATEMENT(glog_front, "glog", ::sotto::level::severity, \
                                 GOOGLE_STRIP_LOG > (number))

#define SOTTO_DETAIL_GLOG_VLOG(n, before, after) \
  SOTTO_DETAIL_DIALECT_VLOG(glog_front, "glog", n, GOOGLE_STRIP_LOG == 0 && (before), after)

// `test` is a call of a member of occurrence.
#define SOTTO_DETAIL_GLOG_RATE(test, ...) \
  SOTTO_DETAIL_GLOG_RATE_(SOTTO_DETAIL_VARIABLE, test, __VA_ARGS__)
#define SOTTO_DETAIL_GLOG_RATE_(counter, test, ...) \
  switch (::sotto::detail::occurrence counter; 0)   \
  default:                                          \
    !counter.test ? void() : ::sotto::detail::stream_end() & __VA_ARGS__ << (counter).mark()

#define SOTTO_DETAIL_GLOG_VERBOSE_RATE(n, condition, test) \
  SOTTO_DETAIL_GLOG_VERBOSE_RATE_(SOTTO_DETAIL_VARIABLE, SOTTO_DETAIL_VARIABLE, n, condition, test)
#define SOTTO_DETAIL_GLOG_VERBOSE_RATE_(counter, call, n, condition, test)                         \
  switch (::sotto::detail::occurrence counter; (counter).only_if(static_cast<bool>(condition)), 0) \
  default:                                                                                         \
    SOTTO_DETAIL_DIALECT_VLOG_(call, glog_front, "glog", n, GOOGLE_STRIP_LOG == 0,                 \
                               (counter).at(call).test)                                            \
        << (counter).mark()

#define SOTTO_DETAIL_GLOG_NTH(condition, n) only_if(static_cast<bool>(condition)).is_nth(n, [] {})
#define SOTTO_DETAIL_GLOG_FIRST(n) is_among_first(n, [] {})
#define SOTTO_DETAIL_GLOG_DUE(seconds) is_due(seconds, [] {})

// As on glog, a comparison's text shows its operands with their macros expanded.
#define SOTTO_DETAIL_EXPANDED(operand) #operand

#define SOTTO_DETAIL_GLOG_CHECK_OP(op, a, sign, b) \
  SOTTO_DETAIL_DIALECT_CHECK_OP(glog_front, op, a, b, "Check failed: " #a " " sign " " #b)

#define SOTTO_DETAIL_GLOG_CHECK_TEXT(name, a, sign, b, wants_equal, letters)                      \
  SOTTO_DETAIL_DIALECT_UNLESS(                                                                    \
      glog_front,                                                                                 \
      ::sotto::detail::compare_glog_texts(                                                        \
          SOTTO_DETAIL_DIALECT_SITE(glog_front, "CHECK_" name " failed: " #a " " sign " " #b), a, \
          b, wants_equal, ::sotto::detail::letter_case::letters))

#define SOTTO_DETAIL_GLOG_CHECK_NEAR(a, b, margin, margin_text)                                 \
  SOTTO_DETAIL_DIALECT_UNLESS(                                                                  \
      glog_front,                                                                               \
      ::sotto::detail::compare_glog_bounds(                                                     \
          SOTTO_DETAIL_DIALECT_SITE(glog_front,                                                 \
                                    "Check failed: (" #a ") <= (" #b ")+" margin_text),         \
          "Check failed: (" #a ") >= (" #b ")-" margin_text, ::sotto::detail::check_operand(a), \
          ::sotto::detail::check_operand(b), ::sotto::detail::check_operand(margin)))

// Goes before a statement, which is still compiled where it is never run.
#if DCHECK_IS_ON()
#define SOTTO_DETAIL_IF_DCHECK
#else
#define SOTTO_DETAIL_IF_DCHECK while (false)
#endif
