// Supports the levels that are known only at run time: AT(severity) and V(n).
#pragma once

#include <string_view>
#include <type_traits>
#include <utility>

#include "../port/port.hpp"
#include "ending.hpp"
#include "gate.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Returns the level of V(n). Given a sotto::level that is not verbose, it warns once that AT is
// meant.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE constexpr level verbose_level(
    level n, const char* file = __builtin_FILE(), int line = __builtin_LINE()) noexcept {
  if (n < verbose(0) && !__builtin_is_constant_evaluated()) notice_named_verbose(file, line);
  return verbose(n);
}

template <class Number>
SOTTO_DETAIL_INLINE constexpr level verbose_level(Number n) noexcept {
  return verbose(n);
}

// A statement with AT(severity). Only at run time is it known whether it stops the program, so it
// always has a draft, and is its own opener for the same reason as a fatal_statement.
class chosen_statement : public statement_syntax<chosen_statement>,
                         public opener<chosen_statement> {
 public:
  static constexpr bool can_defer = true;

  // A null `call` means that the level is fatal.
  SOTTO_DETAIL_INLINE chosen_statement(const call_site* call, const file_slot& slot, int line,
                                       const char* function, encoded_items fields = {})
      : call_(call),
        fields_(fields),
        record_(call ? nullptr : open_fatal(slot, line, function, fields)) {}
  chosen_statement(const chosen_statement&) = delete;
  chosen_statement& operator=(const chosen_statement&) = delete;
  SOTTO_DETAIL_FRAMELESS ~chosen_statement() noexcept(false) {
    if (record_) call_ ? post_draft(record_) : stop_while_unwinding(record_);
  }

  SOTTO_DETAIL_INLINE draft*& record() noexcept { return record_; }

  SOTTO_DETAIL_FRAMELESS chosen_statement&& start() {
    if (call_) record_ = open_with_arguments(*call_, {}, fields_);
    return std::move(*this);
  }

  template <class... Args>
  SOTTO_DETAIL_FRAMELESS chosen_statement&& start_formatted(std::string_view format,
                                                            const Args&... args) {
    add_formatted_values(*start().record_, item_role::operand, format, args...);
    return std::move(*this);
  }

  template <class Format, class... Args>
  SOTTO_DETAIL_FRAMELESS chosen_statement&& start_deferred(const Format& format,
                                                           const Args&... args) {
    if (!call_ || format.may_print_address()) return start_formatted(format.text(), args...);
    open_deferred(record_, *call_, format.text(), fields_, detail::hold_argument(args)...);
    return std::move(*this);
  }

 private:
  const call_site* call_;
  encoded_items fields_;  // those of the logger, if there is one
  draft* record_;
};

// Adds the gate of AT(severity) to any other ticket. A fatal level passes it, with no call site.
template <class Ticket>
struct chosen_ticket : Ticket {
  bool is_fatal;

  template <class Level, class Slot>
  SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE constexpr bool choose(Level chosen, level floor,
                                                               Slot&& slot, int line,
                                                               const char* function) noexcept {
    static_assert(std::is_same_v<Level, level>, "AT takes a sotto::level; for a number write V(n)");
    const level severity = louder(to_level(static_cast<int>(chosen)), Ticket::quietest);
    is_fatal = severity == level::fatal;
    if (SOTTO_DETAIL_UNLIKELY(is_fatal)) return true;
    return severity <= floor && (this->call = admit(slot, severity, line, function)) != nullptr;
  }
};

// Ends a statement with AT(severity) as a FATAL or as a plain one, whichever its gate found.
template <class Ticket>
struct chosen_ending {
  const Ticket& ticket;

  template <class Statement>
  SOTTO_DETAIL_FRAMELESS ending_result operator&(Statement&& finished) const {
    if (SOTTO_DETAIL_UNLIKELY(ticket.is_fatal))
      fatal_ending{ticket.error()} & std::forward<Statement>(finished);
    return ending<Ticket>{ticket} & std::forward<Statement>(finished);
  }
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
