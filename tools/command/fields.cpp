#include "fields.hpp"

#include <cmath>
#include <cstdlib>
#include <sotto/detail/render/structured_fields.hpp>
#include <sotto/detail/settings/quantities.hpp>

#include "table.hpp"
#include "verb.hpp"

namespace sotto_tool {
namespace {

using namespace sotto::detail;

// The units are those that sotto prints, and "µs" and "min" from other programs.
std::optional<long double> nanoseconds_in(std::string_view unit) {
  constexpr std::pair<std::string_view, double> units[] = {
      {"ms", 1e6}, {"s", 1e9},    {"us", 1e3},   {"ns", 1},       {"\xc2\xb5s", 1e3},
      {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}, {"d", 86'400e9}, {"ps", 1e-3}};
  for (const auto& [name, length] : units) {
    if (unit == name) return length;
  }
  return std::nullopt;
}

item text_item(std::string_view text) {
  return {item_role::value, item_type::text, static_cast<std::uint32_t>(text.size()), text.data()};
}

}  // namespace

std::optional<quantity> read_quantity(std::string_view text) {
  std::string_view rest = text.substr(text.starts_with('-') ? 1 : 0);
  std::uint64_t digits = 0;
  const auto take_digits = [&] {
    const std::size_t count = leading_digits(rest);
    for (const char c : rest.substr(0, count))
      digits = digits * 10 + static_cast<unsigned>(c - '0');
    rest.remove_prefix(count);
    return count;
  };
  const bool starts_with_zero = rest.starts_with('0');
  const std::size_t whole = take_digits();
  if (whole == 0 || (whole > 1 && starts_with_zero)) return std::nullopt;
  std::size_t decimals = 0;
  if (rest.starts_with('.') && (rest.remove_prefix(1), decimals = take_digits()) == 0)
    return std::nullopt;
  const bool has_exponent = rest.starts_with("e+") || rest.starts_with("e-");
  if (has_exponent && (rest.remove_prefix(2), take_digits()) == 0) return std::nullopt;
  const std::optional<long double> unit = rest.empty() ? 1 : nanoseconds_in(rest);
  if (!unit) return std::nullopt;

  // Whole numbers stay exact, and others are rounded as a field of type double was.
  long double value = digits;
  if (has_exponent || whole + decimals > (decimals == 0 ? 19U : 15U)) {
    const std::string number(text.substr(0, text.size() - rest.size()));
    value = has_exponent || decimals != 0 ? std::strtod(number.c_str(), nullptr)
                                          : std::strtold(number.c_str(), nullptr);
  } else {
    double scale = 1;
    for (std::size_t i = 0; i < decimals; ++i) scale *= 10;
    // A duration is scaled before it is divided, so that 0.1s is exactly 100ms.
    if (!rest.empty()) return quantity{(text[0] == '-' ? -value : value) * *unit / scale, true};
    if (decimals != 0) value = static_cast<double>(digits) / scale;
    if (text[0] == '-') value = -value;
  }
  return quantity{value * *unit, !rest.empty()};
}

std::optional<quantity> quantity_of(const item& value) {
  if (value.type == item_type::signed_integer)
    return quantity{static_cast<long double>(load<std::int64_t>(value.data))};
  if (value.type == item_type::unsigned_integer)
    return quantity{static_cast<long double>(load<std::uint64_t>(value.data))};
  if (value.type == item_type::float64) {
    const auto number = load<double>(value.data);
    return std::isfinite(number) ? std::optional(quantity{number}) : std::nullopt;
  }
  // A float goes by way of its text too, so that 0.1f is the 0.1 that it prints as.
  buffer scratch;
  return read_quantity(text_of(value, scratch));
}

std::string_view text_of(const item& value, buffer& scratch) {
  if (value.type == item_type::text) return value.text();
  scratch.clear();
  append_argument(scratch, value);
  return scratch.view();
}

field_name::field_name(std::string_view option, std::string_view name)
    : option_(option), text_(name) {
  constexpr std::string_view parts[] = {"level", "thread", "pid", "channel", "file", "line"};
  kind_ = static_cast<part>(std::find(std::begin(parts), std::end(parts), name) - parts);
  constexpr std::string_view prefix = "fields.";
  key_ = name.substr(name.starts_with(prefix) ? prefix.size() : 0);
}

bool field_name::find_and_learn(const entry& record, item& out) {
  ++searched_;
  const bool has_field = find_field(record.items, key_, out);
  if (kind_ == part::field) {
    constexpr std::size_t listed_keys = 12;
    for_each_field(record.items, [this](const item& key, const item&) {
      if (other_keys_.size() < listed_keys && key.type == item_type::text)
        other_keys_.emplace(cut_to(key.text(), 40));
    });
    return was_found_ = has_field;
  }
  if (has_field && !std::exchange(has_namesake_, true))
    notice(
        {option_, ": '", key_, "' is the record's own; its field of that name is fields.", key_});

  const prepared_site& origin = *record.origin;
  switch (kind_) {
    case part::level: out = text_item(usual_level_names.of(origin.severity)); break;
    case part::thread: out = text_item({record.thread->id_text, record.thread->id_size}); break;
    case part::channel: out = text_item(origin.channel); break;
    case part::file: out = text_item(origin.file); break;
    default:
      // Logs in json and logfmt had no pid before version 0.3.
      if (kind_ == part::pid && record.thread->process == 0) return false;
      number_ = kind_ == part::pid ? std::int64_t{record.thread->process} : origin.line;
      out = {item_role::value, item_type::signed_integer, sizeof number_,
             reinterpret_cast<const char*>(&number_)};
  }
  return was_found_ = true;
}

void field_name::check(const log_format& format) const {
  if (format.is_abridged && (kind_ == part::pid || kind_ == part::channel)) {
    throw usage_error(concat({option_, ": a log in text does not hold a record's ", key_,
                              "; a field of that name is fields.", key_}));
  }
}

bool field_name::report_if_missing() const {
  if (was_found_ || searched_ == 0) return false;
  std::string others;
  for (const std::string& key : other_keys_)
    append_all(others, {others.empty() ? "; their fields include " : ", ", key});
  notice({option_, ": no record has a field '", key_, "' among the ", count_text(searched_),
          " searched", others});
  return true;
}

}  // namespace sotto_tool
