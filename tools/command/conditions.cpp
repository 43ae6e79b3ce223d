#include "conditions.hpp"

#include <algorithm>
#include <compare>
#include <cstdlib>
#include <sotto/detail/filter/words.hpp>
#include <sotto/detail/render/text.hpp>

namespace sotto_tool {
namespace {

using namespace sotto::detail;

// Whole numbers stay exact, and others are rounded as a double field's were.
std::optional<long double> to_number(std::string_view text) {
  if (text.empty() || text.find_first_not_of("0123456789+-.eE") != std::string_view::npos)
    return std::nullopt;
  const std::string copy(text);
  char* end = nullptr;
  const long double number = text.find_first_of(".eE") == std::string_view::npos
                                 ? std::strtold(copy.c_str(), &end)
                                 : static_cast<long double>(std::strtod(copy.c_str(), &end));
  return *end == '\0' ? std::optional(number) : std::nullopt;
}

// The last field of that name, where `order.price` may also be a member of the field `order`.
bool find_field(std::string_view items, std::string_view name, item& found) {
  bool is_found = false;
  for_each_field(items, [&](const item& key, const item& value) {
    if (key.type != item_type::text || !name.starts_with(key.text())) return;
    if (name.size() == key.size) {
      found = value;
      is_found = true;
    } else if (name[key.size] == '.' && value.type == item_type::nested) {
      is_found = find_field(value.nested().items(), name.substr(key.size + 1), found) || is_found;
    }
  });
  return is_found;
}

}  // namespace

bool conditions::require_field(std::string_view condition) {
  const std::size_t start = condition.find_first_of("=!<>");
  if (start == std::string_view::npos) return false;
  const std::size_t end = std::min(condition.find_first_not_of("=!<>", start), condition.size());
  const std::string_view relation = condition.substr(start, end - start);
  constexpr std::string_view relations[] = {"=", "==", "!=", "<", "<=", ">", ">="};
  if (std::find(std::begin(relations), std::end(relations), relation) == std::end(relations))
    return false;

  std::string_view value = trim(condition.substr(end));
  const bool is_quoted =
      value.size() >= 2 && value.front() == value.back() && (value[0] == '"' || value[0] == '\'');
  const std::string_view key = trim(condition.substr(0, start));
  if (key.empty() || value.empty()) return false;
  if (is_quoted) value = value.substr(1, value.size() - 2);
  const bool differs = relation == "!=";
  comparisons_.push_back({std::string(key), differs || relation[0] == '<',
                          !differs && relation.back() == '=', differs || relation[0] == '>',
                          std::string(value), is_quoted ? std::nullopt : to_number(value)});
  return true;
}

bool conditions::holds(const comparison& wanted, const item& value) {
  const auto text = [&] {
    scratch_.clear();
    append_argument(scratch_, value);
    return scratch_.view();
  };
  std::partial_ordering order = std::partial_ordering::unordered;
  if (!wanted.number) {
    order = text().compare(wanted.text) <=> 0;
  } else if (value.type == item_type::signed_integer) {
    order = static_cast<long double>(load<std::int64_t>(value.data)) <=> *wanted.number;
  } else if (value.type == item_type::unsigned_integer) {
    order = static_cast<long double>(load<std::uint64_t>(value.data)) <=> *wanted.number;
  } else if (value.type == item_type::float64) {
    order = static_cast<long double>(load<double>(value.data)) <=> *wanted.number;
  } else if (const auto number = to_number(text())) {
    order = *number <=> *wanted.number;
  }
  if (order == std::partial_ordering::unordered) return wanted.if_less && wanted.if_greater;
  return std::is_lt(order)   ? wanted.if_less
         : std::is_gt(order) ? wanted.if_greater
                             : wanted.if_equal;
}

bool conditions::fields_match(const entry& record) {
  return std::all_of(comparisons_.begin(), comparisons_.end(), [&](const comparison& each) {
    item value{};
    return find_field(record.items, each.key, value) && holds(each, value);
  });
}

bool conditions::texts_match(const entry& record) {
  scratch_.clear();
  if (starts_with_scopes(record.items)) append_contexts(scratch_, record.items);
  if (!scratch_.empty()) scratch_.append(": ");
  if (append_message(scratch_, record.origin->plan(), record.items))
    append_text_fields(scratch_, 0, record.items);
  return std::all_of(texts_.begin(), texts_.end(), [this](const std::string& each) {
    return scratch_.view().find(each) != std::string_view::npos;
  });
}

}  // namespace sotto_tool
