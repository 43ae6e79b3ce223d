#include "filter.hpp"

#include <algorithm>
#include <cstdlib>
#include <sotto/detail/render/line_steps.hpp>
#include <sotto/detail/render/structured_fields.hpp>
#include <sotto/detail/settings/quantities.hpp>

#include "terminal.hpp"
#include "times.hpp"

namespace sotto_tool {
namespace {

using namespace sotto::detail;
using sotto::level;

constexpr std::string_view relation_letters = "=!<>";
constexpr const char* no_verbose_levels =
    ": a log in text does not tell info from debug or trace; write warning, error or all";

// 0 is trace and 5 is fatal, so that "level>=warning" includes errors.
int rank_of(level severity) {
  return severity <= level::info ? 1 - static_cast<int>(severity) : severity < level::trace ? 1 : 0;
}

template <class Value>
int order_of(const Value& a, const Value& b) {
  return a < b ? -1 : b < a ? 1 : 0;
}

// People also type 007, +5, .5, 1e3 and 1h30m. A comma is refused, since it has two meanings.
std::optional<quantity> read_typed_quantity(const std::string& text) {
  if (const auto printed = read_quantity(text)) return printed;
  if (text.find(',') != std::string::npos) return std::nullopt;
  if (const auto length = parse_duration(text))
    return quantity{static_cast<long double>(*length), true};
  if (text.find_first_not_of("0123456789+-.eE") != std::string::npos) return std::nullopt;
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  return *end == '\0' ? std::optional(quantity{number}) : std::nullopt;
}

// Whether the value looks like "100 and status=500" or "100,status=500", as a URL's query does not.
bool holds_another_test(std::string_view value) {
  const std::size_t joint =
      std::min({value.find_first_of(" ,"), value.find("&&"), value.find("||"), value.size()});
  return value.find_first_of("=<>", joint) != std::string_view::npos;
}

bool is_number(const item& value) {
  return is_integer(value) || is_floating(value) ||
         (value.type == item_type::nested && wrapped_number(value.nested()));
}

template <class IsMet>
bool is_enabled(const spec& wanted, const site& origin, IsMet is_met) {
  const file_rules rules = wanted.rules_for(origin.file, origin.channel);
  return origin.severity <= rules.threshold(origin.line) ||
         rules.adds(origin.line, origin.severity, is_met);
}

// A stored record does not say where its fields came from, so its own count too.
bool meets(const entry& record, const field_condition& wanted, buffer& scratch) {
  item_reader items(record.items);
  for (item key{}, value{}; items.read(key);) {
    if (key.role == item_role::key && items.read(value) && key.text() == wanted.key &&
        !has_kind(value, nested_kind::mark) && text_of(value, scratch) == wanted.value) {
      return true;
    }
  }
  return false;
}

void lower(char* start, char* end) { std::transform(start, end, start, to_lower); }

}  // namespace

spec checked_spec(std::string_view text) {
  spec parsed(text);
  if (parsed.error_count() == 0) return parsed;
  for (std::size_t i = 0; i + 1 < parsed.error_count(); ++i) notice({parsed.error(i)});
  throw usage_error(parsed.error(parsed.error_count() - 1));
}

condition::condition(std::string_view text)
    : text_(concat({"--where: '", text, "'"})),
      name_("--where", trim(text.substr(0, text.find_first_of(relation_letters)))) {
  const std::size_t start = std::min(text.find_first_of(relation_letters), text.size());
  const std::size_t end = std::min(text.find_first_not_of(relation_letters, start), text.size());
  const std::string_view relation = text.substr(start, end - start);
  const std::string_view value = trim(text.substr(end));
  if (name_.text().empty() || value.empty() || !is_one_of("=|==|!=|<|<=|>|>=", relation))
    throw usage_error(text_ + " is not a field, one of = != < <= > >=, and a value, as in 'ms>10'");
  const bool differs = relation == "!=";
  if_less_ = differs || relation[0] == '<';
  if_equal_ = !differs && relation.back() == '=';
  if_greater_ = differs || relation[0] == '>';

  wanted_ = unquoted(value);
  is_quoted_ = wanted_.size() != value.size();
  if (name_.kind() == field_name::part::level) {
    const std::optional<level> severity = parse_level(wanted_);
    if (!severity || is_digit(wanted_.back()))
      throw usage_error(text_ + " needs one of fatal, error, warning, info, debug and trace");
    wanted_rank_ = rank_of(*severity);
  }
  if (is_quoted_) return;
  if (holds_another_test(value))
    throw usage_error(text_ + " looks like two tests; give each a --where, or quote the value");
  wanted_quantity_ = read_typed_quantity(wanted_);
  if (const int truth = find_word("false|no|0, true|yes|1", value); truth >= 0)
    wanted_truth_ = truth == 1;
}

bool condition::accepts(int order) const noexcept {
  return order < 0 ? if_less_ : order > 0 ? if_greater_ : if_equal_;
}

// Returns how the value is ordered against the wanted one, or nothing if they are unlike.
std::optional<int> condition::compare(const item& value, bool has_types) {
  const bool needs_order = if_less_ != if_greater_;
  if (!is_quoted_ && (has_types || needs_order)) {
    const std::optional<quantity> own = quantity_of(value);
    const bool are_alike =
        own && wanted_quantity_ && own->is_duration == wanted_quantity_->is_duration;
    if (are_alike && (needs_order || own->is_duration || is_number(value)))
      return order_of(own->value, wanted_quantity_->value);
    if (needs_order ? own || wanted_quantity_ : own && is_number(value)) return std::nullopt;
  }
  const std::string_view text = text_of(value, scratch_);
  const bool is_truth =
      has_types ? value.type == item_type::boolean : text == "true" || text == "false";
  if (is_truth && wanted_truth_) return order_of(text == "true", *wanted_truth_);
  if (is_truth && has_types && !is_quoted_) return std::nullopt;
  return text.compare(wanted_);
}

bool condition::holds(const entry& record) {
  item value{};
  if (!name_.find(record, value)) return false;
  std::optional<int> order;
  if (name_.kind() == field_name::part::level) {
    order = rank_of(record.origin->severity) - wanted_rank_;
  } else if (name_.kind() == field_name::part::file && if_less_ == if_greater_) {
    order = path_matches(wanted_, record.origin->file, letter_case::exact) ? 0 : 1;
  } else {
    order = compare(value, record.format->has_types);
  }
  has_compared_ = has_compared_ || order;
  if (!order && !std::exchange(has_failed_to_compare_, true)) {
    notice({text_, " cannot compare '", wanted_, "' with '", cut_to(text_of(value, scratch_), 40),
            "', so records with such a value are left out"});
  }
  return order && accepts(*order);
}

std::string_view condition::number_key() const noexcept {
  const bool is_simple =
      name_.kind() == field_name::part::field && name_.key().find('.') == std::string::npos;
  return is_simple && wanted_quantity_ && !wanted_quantity_->is_duration ? name_.key()
                                                                         : std::string_view();
}

bool condition::holds(std::int64_t value) const noexcept {
  return accepts(order_of(static_cast<long double>(value), wanted_quantity_->value));
}

void condition::check(const log_format& format) const {
  name_.check(format);
  if (!format.is_abridged) return;
  if (name_.kind() == field_name::part::file && wanted_.find('/') != std::string::npos)
    throw usage_error(text_ + ": a log in text does not hold the folders of source files");
  const auto takes = [this](level severity) { return accepts(rank_of(severity) - wanted_rank_); };
  if (name_.kind() == field_name::part::level &&
      (takes(level::info) != takes(level::debug) || takes(level::info) != takes(level::trace))) {
    throw usage_error(text_ + ": a log in text does not tell info from debug or trace");
  }
}

bool condition::report() const {
  return !name_.report_if_missing() && (has_compared_ || !has_failed_to_compare_);
}

filter::filter(const arguments& given)
    : texts_(given.values("--grep")), ignores_case_(given.has("--ignore-case")) {
  if (const auto text = given.value("--spec")) {
    spec_ = checked_spec(*text);
    chosen_.wants_site = [this](const site& origin) {
      return is_enabled(*spec_, origin, [](const field_condition&) { return true; });
    };
  }
  const std::int64_t now = wall_time();
  const moment period = parse_period(given.value("--since"), given.value("--until"), now);
  chosen_.since = period.first;
  chosen_.until = period.last;
  if (period.first > now) notice({"--since: '", *given.value("--since"), "' is in the future"});

  for (const std::string& text : given.values("--where")) conditions_.emplace_back(text);
  // Records are left out only once each test has met its field, so report() stays true.
  if (!conditions_.empty()) chosen_.integer_key = conditions_[0].number_key();
  chosen_.wants_integer = [this](std::int64_t value) {
    return conditions_[0].holds(value) || !std::all_of(conditions_.begin(), conditions_.end(),
                                                       std::mem_fn(&condition::has_compared));
  };
  for (std::string& text : texts_) {
    if (ignores_case_) lower(text.data(), text.data() + text.size());
    if (!ignores_case_ && text.size() > chosen_.text.size() && text.find('\n') == std::string::npos)
      chosen_.text = text;
  }
  looks_inside_ =
      !conditions_.empty() || !texts_.empty() || (spec_ && !spec_->conditions().empty());
  chosen_.check_format = [this](const log_format& format) { check(format); };
}

void filter::check(const log_format& format) const {
  for (const condition& each : conditions_) each.check(format);
  for (const field_name* each : required_) each->check(format);
  if (!spec_ || !format.is_abridged) return;
  bool covers_all = false;
  for (const spec_entry& each : spec_->entries()) {
    const std::string start = concat({"--spec: '", each.text, "'"});
    if (!each.channel.empty()) throw usage_error(start + ": a log in text does not hold channels");
    if (each.path.find('/') != std::string_view::npos)
      throw usage_error(start + ": a log in text does not hold the folders of source files");
    if (each.threshold >= level::info && each.threshold < level::all)
      throw usage_error(start + no_verbose_levels);
    covers_all = covers_all || (!each.is_selective() && !each.rank.has_line);
  }
  if (!covers_all)
    throw usage_error(concat({"--spec leaves other files at info", no_verbose_levels, " first"}));
}

bool filter::passes_whole(const entry& record) {
  constexpr std::size_t site_limit = 10'000;
  if (!chosen_.wants_time(record.time)) return false;
  if (!spec_) return passes(record);
  if (wanted_sites_.size() == site_limit) wanted_sites_.clear();
  const auto [known, is_new] = wanted_sites_.try_emplace(record.origin->hash());
  if (is_new) known->second = chosen_.wants_site(*record.origin);
  return known->second && passes(record);
}

// A test runs until it has once found its field, even on records that another has turned down.
// Otherwise that field would be reported as missing.
bool filter::content_passes(const entry& record) {
  const auto is_met = [&](const field_condition& each) { return meets(record, each, scratch_); };
  if (spec_ && !spec_->conditions().empty() && !is_enabled(*spec_, *record.origin, is_met))
    return false;
  bool passes_all = true;
  for (condition& each : conditions_) {
    if (passes_all || !each.has_found_field()) passes_all = each.holds(record) && passes_all;
  }
  return passes_all && (texts_.empty() || holds_texts(record));
}

bool filter::holds_texts(const entry& record) {
  scratch_.clear();
  if (starts_with_scopes(record.items)) append_contexts(scratch_, record.items);
  if (!scratch_.empty()) scratch_.append(": ");
  if (append_message(scratch_, record.origin->plan(), record.items))
    append_text_fields(scratch_, 0, record.items);
  if (ignores_case_) lower(scratch_.data(), scratch_.end());
  return std::all_of(texts_.begin(), texts_.end(), [this](const std::string& each) {
    return scratch_.view().find(each) != std::string_view::npos;
  });
}

int filter::report() const {
  int status = success;
  for (const condition& each : conditions_) status = each.report() ? status : failure;
  return status;
}

}  // namespace sotto_tool
