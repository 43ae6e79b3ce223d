// Containers and pairs as operands of a statement or a check.
//
//   LOG(INFO) << std::map<int, char>{{1, 'a'}, {2, 'b'}};   // (1, a) (2, b)
#pragma once

#include <deque>
#include <list>
#include <map>
#include <ostream>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "../../log.hpp"
#include "log_severity.h"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

template <class T, template <class...> class Template>
inline constexpr bool is_made_from = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_made_from<Template<Arguments...>, Template> = true;

template <class T, template <class...> class... Templates>
concept made_from = (is_made_from<T, Templates> || ...);

template <class T>
concept logged_container =
    made_from<T, std::vector, std::deque, std::list, std::set, std::multiset, std::map,
              std::multimap, std::unordered_set, std::unordered_multiset, std::unordered_map,
              std::unordered_multimap>;

// Programs use these operators on streams of their own too, and there nothing is redacted.
template <class First, class Second>
bool hides_second(std::ostream& stream, const std::pair<First, Second>& pair) {
  if constexpr (named_pair<std::pair<First, Second>>) {
    return draft_stream::is_draft(stream) && is_secret_key(pair.first);
  } else {
    return false;
  }
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

template <class First, class Second>
std::ostream& operator<<(std::ostream& stream, const std::pair<First, Second>& pair);

template <::sotto::detail::logged_container Container>
std::ostream& operator<<(std::ostream& stream, const Container& elements);

// So that they are found from any namespace, whatever operator<< that declares.
namespace std {
using ::operator<<;  // NOLINT(misc-unused-using-decls)
}

namespace google {
inline namespace SOTTO_DETAIL_GLOG_ABI {

// At most the first 100 elements, with blanks between them.
template <class Iterator>
void PrintSequence(std::ostream& stream, Iterator first, Iterator last) {
  using ::operator<<;
  for (int printed = 0; first != last && printed < 100; ++first, ++printed) {
    if (printed != 0) stream << ' ';
    stream << *first;
  }
  if (first != last) stream << " ...";
}

}  // namespace SOTTO_DETAIL_GLOG_ABI
}  // namespace google

template <class First, class Second>
std::ostream& operator<<(std::ostream& stream, const std::pair<First, Second>& pair) {
  stream << '(' << pair.first << ", ";
  if (::sotto::detail::hides_second(stream, pair)) return stream << "[redacted])";
  return stream << pair.second << ')';
}

template <::sotto::detail::logged_container Container>
std::ostream& operator<<(std::ostream& stream, const Container& elements) {
  google::PrintSequence(stream, elements.begin(), elements.end());
  return stream;
}
