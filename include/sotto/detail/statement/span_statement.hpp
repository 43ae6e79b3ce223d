// The objects behind SOTTO_SPAN: the variable that lasts to the end of the block, and the temporary
// that collects the span's content. Only the code of their own block can reach them, so neither has
// a lock. Their destructors are not noexcept, since a sink may end its thread with pthread_exit.
#pragma once

#include <string_view>
#include <type_traits>
#include <utility>

#include "ending.hpp"
#include "span_post.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A span never stops the program, so AT(level::fatal) counts as an error.
struct span_ticket {
  const call_site* call;

  static constexpr level quietest = level::error;
};

// Ends the span, if it began.
struct span_block {
  span_block() = default;
  span_block(const span_block&) = delete;
  span_block& operator=(const span_block&) = delete;
  SOTTO_DETAIL_FRAMELESS constexpr ~span_block() noexcept(false) {
    if (state) end_span(*state);
  }

  // The macro gives this the finished statement, unless an operand throws first.
  template <class Statement>
  SOTTO_DETAIL_INLINE ending_result operator&([[maybe_unused]] Statement&& finished) noexcept {
    if constexpr (std::is_same_v<Statement, std::ostream&>)
      note_null_operand(draft_behind(finished));
    is_complete = true;
    return ending_result();
  }

  span_state* state = nullptr;
  bool is_complete = false;
};

// Begins the span at the end of the full expression, with as much content as there is by then.
template <class Ticket>
class span_statement : public statement_syntax<span_statement<Ticket>>,
                       public opener<span_statement<Ticket>> {
 public:
  static constexpr bool can_defer = true;

  SOTTO_DETAIL_INLINE span_statement(span_block& block, const Ticket& ticket) noexcept
      : block_(block), ticket_(ticket) {}
  span_statement(const span_statement&) = delete;
  span_statement& operator=(const span_statement&) = delete;
  SOTTO_DETAIL_FRAMELESS ~span_statement() noexcept(false) {
    if (record_) block_.state = begin_span(record_, !block_.is_complete);
  }

  SOTTO_DETAIL_INLINE draft*& record() noexcept { return record_; }

  SOTTO_DETAIL_FRAMELESS span_statement&& start() { return open({}); }

  template <class... Args>
  SOTTO_DETAIL_FRAMELESS span_statement&& start_formatted(std::string_view format,
                                                          const Args&... args) {
    add_formatted_values(*start().record_, item_role::operand, format, args...);
    return std::move(*this);
  }

  template <class Format, class... Args>
  SOTTO_DETAIL_FRAMELESS span_statement&& start_deferred(const Format& format,
                                                         const Args&... args) {
    if constexpr (any_c_string<Args...>) {
      if (format.may_print_address()) return start_formatted(format.text(), args...);
    }
    return open(format.text(), detail::hold_argument(args)...);
  }

 private:
  template <class... Held>
  SOTTO_DETAIL_FRAMELESS span_statement&& open(std::string_view format, Held... values) {
    if constexpr (requires(const Ticket& with_logger) { with_logger.fields(); }) {
      open_deferred(record_, *ticket_.call, format, ticket_.fields(), values...);
    } else {
      open_deferred(record_, *ticket_.call, format, values...);
    }
    return std::move(*this);
  }

  span_block& block_;
  const Ticket& ticket_;
  draft* record_ = nullptr;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
