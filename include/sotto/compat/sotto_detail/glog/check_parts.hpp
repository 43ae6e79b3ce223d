// Provides the parts from which projects build checks of their own. glog 0.6 has them in `google`,
// with raw pointers, and 0.7 in `google::logging::internal`.
#pragma once

#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "message.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Makes the text of a failed comparison, as in "a == b (1 vs. 2)".
template <class A, class B>
SOTTO_DETAIL_COLD std::unique_ptr<std::string> describe_comparison(compared<A> a, compared<B> b,
                                                                   const char* text) {
  draft_stream& stream = take_scratch_stream();
  const draft_holder holder{&stream.record()};
  print_compared<B>(stream << text << " (", a);
  print_compared<A>(stream << " vs. ", b);
  stream << ')';
  return std::make_unique<std::string>(message_of(stream.record()));
}

// Returns that text, or null if the comparison holds.
template <relation Relation, class A, class B>
SOTTO_DETAIL_INLINE std::unique_ptr<std::string> compare_to_text(const A& a, const B& b,
                                                                 const char* text) {
  if (SOTTO_DETAIL_LIKELY(holds_once_converted<Relation>(a, b))) return nullptr;
  return describe_comparison<A, B>(a, b, text);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

#define SOTTO_DETAIL_GLOG_RELATION_EQ eq
#define SOTTO_DETAIL_GLOG_RELATION_NE ne
#define SOTTO_DETAIL_GLOG_RELATION_LT lt
#define SOTTO_DETAIL_GLOG_RELATION_LE le
#define SOTTO_DETAIL_GLOG_RELATION_GT gt
#define SOTTO_DETAIL_GLOG_RELATION_GE ge

// The loop's body is expected to end it, by stopping the program or by throwing.
#define SOTTO_DETAIL_GLOG_CHECK_INTO(result, op, a, b, text, message_class)                   \
  while (const ::google::logging::internal::CheckOpString result =                            \
             ::sotto::detail::compare_to_text<::sotto::detail::relation::op>(                 \
                 ::sotto::detail::check_operand(a), ::sotto::detail::check_operand(b), text)) \
  message_class(__FILE__, __LINE__, result).stream()

// Check_EQImpl and its kin, and MakeCheckOpString. `take` turns a std::unique_ptr into the result.
#define SOTTO_DETAIL_GLOG_COMPARISONS(take)                             \
  template <class A, class B>                                           \
  auto MakeCheckOpString(const A& a, const B& b, const char* text) {    \
    return ::sotto::detail::describe_comparison<A, B>(a, b, text) take; \
  }                                                                     \
  SOTTO_DETAIL_GLOG_COMPARISON(_EQ, take)                               \
  SOTTO_DETAIL_GLOG_COMPARISON(_NE, take)                               \
  SOTTO_DETAIL_GLOG_COMPARISON(_LT, take)                               \
  SOTTO_DETAIL_GLOG_COMPARISON(_LE, take)                               \
  SOTTO_DETAIL_GLOG_COMPARISON(_GT, take)                               \
  SOTTO_DETAIL_GLOG_COMPARISON(_GE, take)
#define SOTTO_DETAIL_GLOG_COMPARISON(name, take)                                           \
  template <class A, class B>                                                              \
  auto Check##name##Impl(const A& a, const B& b, const char* text) {                       \
    constexpr auto relation = ::sotto::detail::relation::SOTTO_DETAIL_GLOG_RELATION##name; \
    return ::sotto::detail::compare_to_text<relation>(a, b, text) take;                    \
  }

namespace google {

namespace logging::internal {
inline namespace SOTTO_DETAIL_GLOG_ABI {

SOTTO_DETAIL_GLOG_COMPARISONS()

// A number goes by value: a static const member may have no definition to refer to.
template <class T>
constexpr T GetReferenceableValue(T number) noexcept requires std::is_arithmetic_v<T> {
  return number;
}
template <class T>
constexpr const T& GetReferenceableValue(const T& value) noexcept
    requires(!std::is_arithmetic_v<T>) {
  return value;
}

template <class T>
T CheckNotNull(const char* file, int line, const char* text, T&& pointer) {
  if (pointer == nullptr) LogMessageFatal(file, line, std::make_unique<std::string>(text));
  return std::forward<T>(pointer);
}

}  // namespace SOTTO_DETAIL_GLOG_ABI
}  // namespace logging::internal

inline namespace SOTTO_DETAIL_GLOG_ABI {

SOTTO_DETAIL_GLOG_COMPARISONS(.release())

using logging::internal::CheckNotNull;
using logging::internal::GetReferenceableValue;

}  // namespace SOTTO_DETAIL_GLOG_ABI
}  // namespace google

#undef SOTTO_DETAIL_GLOG_COMPARISON
#undef SOTTO_DETAIL_GLOG_COMPARISONS
