// Implements the checks of glog and TVM. A comparison returns null if it holds. Otherwise it
// returns the stream of the failure, which already has both values and takes the user's operands
// next.
#pragma once

#include <cstddef>
#include <ostream>
#include <type_traits>
#include <utility>

#include "statement.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Compares after C++'s usual conversions, as glog and TVM do. Programs rely on
// CHECK_LT(index, v.size()) to catch a negative index, which a native check would let pass.
template <relation Relation, class A, class B>
SOTTO_DETAIL_INLINE constexpr bool holds_once_converted(const A& a, const B& b) {
  if constexpr (number_like<A> && number_like<B> && !std::is_same_v<A, B>) {
    using common = decltype(+a + +b);
    return holds<Relation>(static_cast<common>(+a), static_cast<common>(+b));
  } else {
    return holds<Relation>(a, b);
  }
}

template <class Char>
void print_character(draft_stream& stream, Char value) {
  if (value >= ' ' && value <= '~') {
    stream << '\'' << value << '\'';
  } else {
    stream << (one_of<Char, signed char>     ? "signed "
               : one_of<Char, unsigned char> ? "unsigned "
                                             : "");
    stream << "char value " << +value;
  }
}

// A C string is read only where the comparison read it: beside a class such as std::string.
template <class Other, class T>
void print_compared(draft_stream& stream, const T& value) {
  using plain = std::decay_t<const T>;
  if constexpr (one_of<T, char, signed char, unsigned char>) {
    print_character(stream, value);
  } else if constexpr (text_like<T> && (std::is_class_v<T> || std::is_class_v<Other>)) {
    stream << value;
  } else if constexpr (std::is_pointer_v<plain>) {
    const plain pointer = value;
    stream << reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(pointer));
  } else if constexpr (streamable<const T&> && !std::is_null_pointer_v<T>) {
    // What the operator throws must not cancel the failure.
    run_user_code([&] { static_cast<std::ostream&>(stream) << value; },
                  [&](const char* what) { add_failure_note(stream.record(), what); });
    stream.tidy();
  } else {
    add_unfollowed(stream.record(), item_role::operand, value);
  }
}

// One check's place, and the text that leads its failure's message. It is a temporary of the
// statement, and opens a record only if the check fails.
template <class Front>
struct dialect_check {
  const char* file;
  int line;
  const char* function;
  const char* lead;

  SOTTO_DETAIL_INLINE draft_stream& failed() const { return open(file, line, function, lead); }

  template <relation Relation, class A, class B>
  SOTTO_DETAIL_INLINE constexpr draft_stream* compare(const A& a, const B& b) const {
    if (SOTTO_DETAIL_LIKELY(holds_once_converted<Relation>(a, b))) return nullptr;
    return &open_with<A, B>(a, b, file, line, function, lead);
  }

  // These yield what unchecked() does.
  template <class T>
  SOTTO_DETAIL_FRAMELESS constexpr T not_null(T&& pointer) const requires(!pointer_lvalue<T>) {
    if (SOTTO_DETAIL_UNLIKELY(pointer == nullptr)) stop_in<Front>(failed());
    return std::forward<T>(pointer);
  }
  template <class T>
  SOTTO_DETAIL_FRAMELESS constexpr T& not_null(const T& pointer) const requires pointer_lvalue<T&> {
    if (SOTTO_DETAIL_UNLIKELY(pointer == nullptr)) stop_in<Front>(failed());
    return const_cast<T&>(pointer);
  }

 private:
  SOTTO_DETAIL_COLD static draft_stream& open(const char* in_file, int at_line,
                                              const char* in_function, const char* text) {
    make_room_for_failure({level::fatal, at_line, in_file}, text, {}, Front::stop_without_memory);
    return open_described<Front>(in_file, at_line, level::fatal, in_function) << text;
  }

  template <class A, class B>
  SOTTO_DETAIL_COLD static draft_stream& open_with(compared<A> a, compared<B> b,
                                                   const char* in_file, int at_line,
                                                   const char* in_function, const char* text) {
    draft_stream& stream = open(in_file, at_line, in_function, text);
    print_compared<B>(stream << " (", a);
    print_compared<A>(stream << " vs. ", b);
    return stream << Front::after_values;
  }
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

#define SOTTO_DETAIL_DIALECT_SITE(front, text)                                \
  (::sotto::detail::dialect_check<::sotto::detail::front>{__FILE__, __LINE__, \
                                                          __builtin_FUNCTION(), text})

#define SOTTO_DETAIL_DIALECT_FAILURE(front, text) \
  SOTTO_DETAIL_DIALECT_STOP(front, SOTTO_DETAIL_DIALECT_SITE(front, text).failed())

#define SOTTO_DETAIL_DIALECT_CHECK(front, condition, text) \
  SOTTO_DETAIL_STREAM_IF(!static_cast<bool>(condition), SOTTO_DETAIL_DIALECT_FAILURE(front, text))

#define SOTTO_DETAIL_DIALECT_COMPARISON(front, op, a, b, text)                            \
  SOTTO_DETAIL_DIALECT_SITE(front, text)                                                  \
      .template compare<::sotto::detail::relation::op>(::sotto::detail::check_operand(a), \
                                                       ::sotto::detail::check_operand(b))

// The loop only declares `failure` without an `if`. Its body stops the program or throws, so it
// never repeats.
#define SOTTO_DETAIL_DIALECT_UNLESS(front, ...) \
  SOTTO_DETAIL_DIALECT_UNLESS_(SOTTO_DETAIL_VARIABLE, front, (__VA_ARGS__))
#define SOTTO_DETAIL_DIALECT_UNLESS_(failure, front, comparison)    \
  while (::sotto::detail::draft_stream* const failure = comparison) \
  SOTTO_DETAIL_DIALECT_STOP(front, *failure)

#define SOTTO_DETAIL_DIALECT_CHECK_OP(front, op, a, b, text) \
  SOTTO_DETAIL_DIALECT_UNLESS(front, SOTTO_DETAIL_DIALECT_COMPARISON(front, op, a, b, text))
