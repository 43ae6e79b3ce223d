// Defines the tickets, which carry what a statement's gate found to its end, and the endings, which
// take the finished statement.
//
// A macro joins an ending to its statement with `&`. That binds less tightly than `<<` and more
// tightly than `&&` and `?:`, so it takes the whole statement.
#pragma once

#include <cerrno>
#include <cstdint>
#include <optional>
#include <ostream>

#include "statement.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

using ending_result = SOTTO_DETAIL_ONLY_IF_TYPE;

// A ticket is a local variable of one statement. Other tickets derive from this one, and hide the
// members that they change. `quietest` is the most severe level that AT() may choose, add_to()
// finishes an ordinary record, and error() is the errno that a fatal one reports.
struct plain_ticket {
  const call_site* call;

  static constexpr level quietest = level::fatal;
  static constexpr bool adds_to_record = false;
  void add_to(draft&) const noexcept {}
  SOTTO_DETAIL_INLINE std::optional<int> error() const noexcept { return std::nullopt; }
};

// Keeps errno as it was before the operands ran, for SOTTO_PLOG and SOTTO_PCHECK.
struct errno_ticket : plain_ticket {
  int saved;

  static constexpr bool adds_to_record = true;
  void save() noexcept { saved = errno; }
  void add_to(draft& record) const {
    record.add(item_role::operand, std::string_view(errno_suffix(saved)));
  }
  std::optional<int> error() const noexcept { return saved; }
};

// Keeps the number of calls that SOTTO_LOG_EVERY_T has skipped since its last record.
struct period_ticket : plain_ticket {
  std::uint64_t suppressed;

  static constexpr bool adds_to_record = true;
  void add_to(draft& record) const noexcept {
    if (suppressed != 0) add_field(record, "suppressed", suppressed);
  }
};

// Lets the ticket add to the record, which the statement's destructor then posts. The statement
// arrives as a std::ostream if an operator<< of the user's has taken it over.
template <class Ticket>
struct ending {
  const Ticket& ticket;

  template <class Statement>
  SOTTO_DETAIL_INLINE ending_result operator&(statement_syntax<Statement>&& finished) const {
    if constexpr (Ticket::adds_to_record)
      ticket.add_to(*static_cast<Statement&>(finished).record());
    return ending_result();
  }
  SOTTO_DETAIL_INLINE ending_result operator&(std::ostream& stream) const {
    note_null_operand(draft_behind(stream));
    if constexpr (Ticket::adds_to_record) ticket.add_to(draft_behind(stream));
    return ending_result();
  }
};

// Reports the failure and stops the program. It does not return, so compilers know that no code
// after a FATAL runs.
struct fatal_ending {
  std::optional<int> error;

  template <class Statement>
  [[noreturn]] SOTTO_DETAIL_FRAMELESS ending_result
  operator&(statement_syntax<Statement>&& finished) const {
    stop(std::exchange(static_cast<Statement&>(finished).record(), nullptr),
         !std::is_same_v<Statement, resumed_statement>, error);
  }
  [[noreturn]] SOTTO_DETAIL_FRAMELESS ending_result operator&(std::ostream& stream) const {
    note_null_operand(draft_behind(stream));
    stop(&draft_behind(stream), false, error);
  }
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
