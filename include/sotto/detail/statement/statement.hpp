// The temporary objects that own a statement's record until its full expression ends.
//
// Each holds a pointer or a few values, and never has its address taken, so an optimiser keeps it
// in registers. The work is in functions that all call sites share. None has a lock, since only the
// code of its own statement can reach it.
#pragma once

#include <string_view>
#include <utility>

#include "failure.hpp"
#include "opener.hpp"
#include "syntax.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Posts its draft at the end of the full expression, even if an operand throws. The destructors in
// this file are not noexcept, since a sink may end its thread with pthread_exit.
class statement : public statement_syntax<statement> {
 public:
  SOTTO_DETAIL_INLINE explicit statement(draft* record) noexcept : record_(record) {}
  statement(const statement&) = delete;
  statement& operator=(const statement&) = delete;
  SOTTO_DETAIL_INLINE ~statement() noexcept(false) { post_draft(record_); }

  SOTTO_DETAIL_INLINE draft*& record() noexcept { return record_; }

 private:
  draft* record_;
};

// Holds a format and its deferred arguments. If no field or operand follows, the destructor writes
// them straight into the ring. Otherwise the first one that follows moves them into a draft.
template <class... Held>
class deferred_statement : public statement_syntax<deferred_statement<Held...>> {
 public:
  // If `record` is not null, the format has been applied to it already, and `values` are unused.
  SOTTO_DETAIL_INLINE deferred_statement(const call_site& call, std::string_view format,
                                         draft* record, Held... values) noexcept
      : call_(&call),
        format_(format.data()),
        format_size_(format.size()),
        record_(record),
        values_(values...) {}
  deferred_statement(const deferred_statement&) = delete;
  deferred_statement& operator=(const deferred_statement&) = delete;

  SOTTO_DETAIL_INLINE ~deferred_statement() noexcept(false) {
    if (record_) {
      post_draft(record_);
    } else if (call_) {
      values_.apply([this](Held... values) __attribute__((always_inline)) {
        post_deferred(*call_, format(), values...);
      });
    }
  }

  SOTTO_DETAIL_INLINE draft*& record() {
    if (record_) return record_;
    values_.apply([this](Held... values) __attribute__((always_inline)) {
      open_deferred(record_, *std::exchange(call_, nullptr), format(), values...);
    });
    return record_;
  }

 private:
  SOTTO_DETAIL_INLINE std::string_view format() const noexcept { return {format_, format_size_}; }

  const call_site* call_;  // null once opened, so that a scope that throws is not tried again
  const char* format_;     // as a string_view, g++ would leave dead stores at each call site
  std::size_t format_size_;
  draft* record_;
  pack<Held...> values_;
};

struct admitted_call {
  const call_site* call;
};

// Opens a statement that has passed its gate, and cannot be fatal. `Fields` is empty, or is the
// encoded_items of a logger's fields, which then lead the deferred values.
template <class... Fields>
struct plain_opener : opener<plain_opener<Fields...>, admitted_call, Fields...> {
  static constexpr bool can_defer = true;

  SOTTO_DETAIL_FRAMELESS auto start() const {
    if constexpr (sizeof...(Fields) == 0) {
      return statement(open_draft(*this->call));
    } else {
      return deferred_statement<Fields...>(*this->call, {}, nullptr, Fields(*this)...);
    }
  }

  template <class... Args>
  SOTTO_DETAIL_FRAMELESS statement start_formatted(std::string_view format,
                                                   const Args&... args) const {
    return statement(open_formatted(*this->call, format, Fields(*this)..., args...));
  }

  template <class Format, class... Args>
  SOTTO_DETAIL_FRAMELESS deferred_statement<Fields..., held_argument<Args>...> start_deferred(
      const Format& format, const Args&... args) const {
    draft* record = nullptr;
    if constexpr (any_c_string<Args...>) {
      if (format.may_print_address())
        record = open_formatted(*this->call, format.text(), Fields(*this)..., args...);
    }
    return {*this->call, format.text(), record, Fields(*this)..., detail::hold_argument(args)...};
  }

 private:
  template <class... Args>
  SOTTO_DETAIL_OUTLINE static draft* open_formatted(const call_site& site, std::string_view format,
                                                    Fields... fields, const Args&... args) {
    draft_poster guard{open_draft(site)};
    (guard.record->add(item_role::argument, fields), ...);
    add_formatted_values(*guard.record, item_role::operand, format, args...);
    return std::exchange(guard.record, nullptr);
  }
};

// A FATAL or a failed check. It is its own opener, so that it owns the draft before the format's
// arguments are evaluated, and stops the program even if one of them throws. Otherwise its ending
// takes the draft, and the destructor finds none.
class fatal_statement : public statement_syntax<fatal_statement>, public opener<fatal_statement> {
 public:
  static constexpr bool can_defer = false;

  SOTTO_DETAIL_INLINE explicit fatal_statement(draft* record) noexcept : record_(record) {}
  fatal_statement(const fatal_statement&) = delete;
  fatal_statement& operator=(const fatal_statement&) = delete;
  SOTTO_DETAIL_FRAMELESS ~fatal_statement() noexcept(false) {
    if (record_) stop_while_unwinding(record_);
  }

  SOTTO_DETAIL_INLINE draft*& record() noexcept { return record_; }

  SOTTO_DETAIL_FRAMELESS fatal_statement&& start() noexcept { return std::move(*this); }

  template <class... Args>
  SOTTO_DETAIL_FRAMELESS fatal_statement&& start_formatted(std::string_view format,
                                                           const Args&... args) {
    add_formatted_values(*record_, item_role::operand, format, args...);
    return std::move(*this);
  }

 private:
  draft* record_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
