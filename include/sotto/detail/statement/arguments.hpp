// Writes a format's deferred arguments into a record, when some of them may be of described types.
//
// A description of numbers and strings goes straight into the ring, as they would themselves. Any
// other is written into a draft.
#pragma once

#include <string_view>

#include "../values/value.hpp"
#include "pack.hpp"
#include "post.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Whether the arguments can be copied into the record, and formatted later by another thread.
template <class... Args>
concept deferrable_arguments = ((deferrable<Args> || described<Args>)&&...) &&
                               sizeof...(Args) <= argument_limit;

// Refers to an argument whose sotto_describe has not run yet. That runs when the statement ends, or
// when a field or an operand follows.
template <class T>
struct described_argument {
  const T* value;
};

template <class T>
SOTTO_DETAIL_INLINE auto hold_argument(const T& value) noexcept {
  if constexpr (deferrable<T>) {
    return hold(value);
  } else {
    return described_argument<T>{__builtin_addressof(value)};
  }
}

template <class T>
using held_argument = decltype(detail::hold_argument(std::declval<const T&>()));

// Says how a held argument is written. One that is `flat` can be turned by flatten() into numbers
// and strings, which need no draft. Any can be added to a draft.
template <class Held>
struct argument_traits {
  static constexpr bool is_described = false;
  static constexpr bool flat = true;
  SOTTO_DETAIL_INLINE static auto flatten(Held held) noexcept { return encodable(held); }
  static void add(draft& record, Held held) noexcept {
    record.add(item_role::argument, encodable(held));
  }
};

template <class T>
struct argument_traits<described_argument<T>> {
  static constexpr bool is_described = true;
  static constexpr bool flat = is_flat<const T&>();
  SOTTO_DETAIL_INLINE static auto flatten(described_argument<T> held) {
    return detail::flatten(*held.value);
  }
  static void add(draft& record, described_argument<T> held) {
    add_value(record, item_role::argument, *held.value);
  }
};

template <class... Held>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE void add_arguments(draft& record, Held... values) {
  (argument_traits<Held>::add(record, values), ...);
}

// Opens a draft and adds the arguments. It sets `record` before any sotto_describe runs, so that
// the statement still posts the draft if one throws.
template <class... Held>
SOTTO_DETAIL_INLINE void open_deferred(draft*& record, const call_site& call,
                                       std::string_view format, Held... values) {
  if constexpr ((argument_traits<Held>::is_described || ...)) {
    record = open_draft(call, format);
    add_arguments(*record, values...);
  } else {
    record = open_with_arguments(call, format, values...);
  }
}

// Posts its draft at the end of a scope, even if the user's code throws.
struct draft_poster {
  draft* record;
  ~draft_poster() noexcept(false) {
    if (record) post_draft(record);
  }
};

// Posts the record after a sotto_describe has failed, with a note in place of each described
// argument. `what` is as for add_failure_note().
template <class... Held>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_COLD void post_undescribed(const char* what, const call_site& call,
                                                           std::string_view format,
                                                           Held... values) {
  const draft_poster poster{open_draft(call, format)};
  const auto add = [&]<class Each>(draft& record, [[maybe_unused]] Each held) {
    if constexpr (argument_traits<Each>::is_described) {
      record.begin_text(item_role::argument);
      add_failure_note(record, what);
    } else {
      argument_traits<Each>::add(record, held);
    }
  };
  (add(*poster.record, values), ...);
}

// Posts a format and its arguments, of which at least one is described.
template <class... Held>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE __attribute__((flatten)) void post_described(
    const call_site& call, std::string_view format, Held... values) {
  // The fast path copies text only after every description has run. Two descriptions may return
  // views of one buffer, so it takes only a statement that has one.
  constexpr bool is_alone = (int{argument_traits<Held>::is_described} + ...) == 1;
  if constexpr (is_alone && (argument_traits<Held>::flat && ...)) {
    using flat_values = pack<decltype(argument_traits<Held>::flatten(values))...>;
    flat_values flat{decltype(argument_traits<Held>::flatten(values)){}...};
    const bool succeeded =
        run_user_code([&] { flat = flat_values{argument_traits<Held>::flatten(values)...}; },
                      [&](const char* what) { post_undescribed(what, call, format, values...); });
    if (SOTTO_DETAIL_UNLIKELY(!succeeded)) return;
    flat.apply([&](const auto&... plain) {
      if (SOTTO_DETAIL_LIKELY(try_post(call, format, plain...))) return;
      // The values are copied first, since a scope's description may use the same buffer too.
      const draft_holder copy{take_blank_draft()};
      (copy.record->add(item_role::argument, plain), ...);
      post_outside_ring(call, format, encoded_items{copy.record->items()});
    });
  } else {
    const draft_poster poster{open_draft(call, format)};
    add_arguments(*poster.record, values...);
  }
}

// Posts a statement that has only a format and its arguments.
template <class... Held>
SOTTO_DETAIL_INLINE void post_deferred(const call_site& call, std::string_view format,
                                       Held... values) {
  if constexpr ((argument_traits<Held>::is_described || ...)) {
    post_described(call, format, values...);
  } else {
    post_arguments(call, format, values...);
  }
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
