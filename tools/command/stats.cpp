// sotto stats: sums up the values of one field, as a whole, by a key, or for each period of time.
#include <map>
#include <sotto/detail/render/line_steps.hpp>
#include <sotto/detail/settings/quantities.hpp>

#include "records.hpp"
#include "sketch.hpp"
#include "table.hpp"

namespace sotto_tool {
namespace {

using namespace sotto::detail;

constexpr std::size_t row_limit = 5000;
constexpr std::size_t key_size_limit = 1024;
constexpr std::size_t memory_limit = std::size_t{40} << 20;

// Returns the length of a period in seconds, or 0 if there is none.
std::int64_t read_period(const std::optional<std::string>& text) {
  const std::int64_t length = text ? parse_duration(*text).value_or(-1) : 0;
  if (text && (length <= 0 || length % ns_per_second != 0))
    throw usage_error("--every: '" + *text +
                      "' is not a whole number of seconds, such as 5m or 1h");
  return length / ns_per_second;
}

// Keeps a sketch for each period and key.
class summary {
 public:
  summary(const arguments& given, filter& chosen)
      : field_("stats", *given.value("FIELD")),
        period_(read_period(given.value("--every"))),
        as_json_(wants_json(given)) {
    chosen.require(field_);
    if (const auto key = given.value("--by")) chosen.require(key_.emplace("--by", *key));
  }

  void add(const entry& record) {
    item value{};
    if (!field_.find(record, value)) return;
    const std::optional<quantity> number = quantity_of(value);
    const double size = number ? static_cast<double>(number->value) : HUGE_VAL;
    if (std::isfinite(size) && rows_ == 0) are_durations_ = number->is_duration;
    if (!std::isfinite(size) || number->is_duration != are_durations_) {
      if (left_out_++ == 0) first_left_out_ = cut_to(text_of(value, scratch_), 40);
      return;
    }
    sketch& values = sketch_for(record);
    memory_ -= values.memory();
    values.add(size);
    if ((memory_ += values.memory()) > memory_limit)
      throw std::runtime_error("the rows need more than 40 MiB; ask for fewer");
  }

  // Prints the rows, and then what was left out. Returns whether there was an answer.
  bool report() {
    fill_gaps();
    as_json_ ? print_json() : print_table();
    if (left_out_ != 0) {
      notice({"left out ", count_text(left_out_), left_out_ == 1 ? " value" : " values", " of '",
              field_.text(), "', such as '", first_left_out_, "': it takes ",
              rows_ == 0       ? "numbers or durations"
              : are_durations_ ? "durations"
                               : "numbers"});
    }
    if (has_others_) {
      notice({"--by: there are more than ", count_text(row_limit),
              " rows, so the keys that came later count as (others)"});
    }
    const bool is_missing = field_.report_if_missing() || (key_ && key_->report_if_missing());
    if (rows_ == 0 && !is_missing && left_out_ == 0) notice({"there are no such records"});
    return !is_missing && (rows_ != 0 || left_out_ == 0);
  }

 private:
  using sketches = std::map<std::string, sketch, std::less<>>;  // by key

  // Periods of a day or more start at local midnight. Shorter ones keep their length when the
  // clocks change.
  void move_to_period(std::int64_t time) {
    std::int64_t start = 0;
    if (period_ != 0) {
      local_.move_to(time);
      const std::int64_t local_second = floor_divide(time, ns_per_second) + local_.offset();
      start = floor_divide(local_second, period_) * period_;
      if (period_ < seconds_per_day) start -= local_.offset();
    }
    if (current_ && start == current_start_) return;
    current_start_ = start;
    current_ = &periods_[start];
    if (periods_.size() > row_limit) {
      throw usage_error(concat({"--every: there are more than ", count_text(row_limit),
                                " periods; give a longer one, or --since"}));
    }
  }

  sketch& sketch_for(const entry& record) {
    move_to_period(record.time);
    if (!key_ && !current_->empty()) return current_->begin()->second;
    std::string_view key;
    if (item value{}; key_)
      key = key_->find(record, value) ? cut_to(text_of(value, scratch_), key_size_limit) : "(none)";
    if (const auto known = current_->find(key); known != current_->end()) return known->second;
    if (key_ && rows_ >= row_limit) {
      has_others_ = true;
      key = "(others)";
    }
    ++rows_;
    return (*current_)[std::string(key)];
  }

  // A period with no value is worth seeing too.
  void fill_gaps() {
    if (period_ == 0 || key_ || periods_.empty()) return;
    const std::int64_t last = periods_.rbegin()->first;
    if ((last - periods_.begin()->first) / period_ >= std::int64_t{row_limit}) return;
    for (auto at = periods_.begin(); at->first != last; ++at) {
      if (std::next(at)->first >= at->first + 2 * period_) periods_[at->first + period_][""];
    }
  }

  std::string time_text(std::int64_t start, std::string_view format) {
    if (period_ >= seconds_per_day) start -= utc_offset(start - utc_offset(start));
    scratch_.clear();
    const auto time = static_cast<std::int64_t>(static_cast<std::uint64_t>(start) * ns_per_second);
    append_time(scratch_, format, time, format.ends_with('Z') ? utc_ : local_);
    return std::string(scratch_.view());
  }

  // Gives `use` the rows in the order of time, and within a period the largest count first.
  template <class Use>
  void for_each_row(Use use) {
    for (const auto& [start, by_key] : periods_) {
      std::multimap<std::uint64_t, const sketches::value_type*, std::greater<>> by_count;
      for (const auto& each : by_key) by_count.emplace(each.second.count(), &each);
      for (const auto& [count, each] : by_count) use(start, each->first, each->second);
    }
  }

  static std::vector<std::pair<const char*, double>> figures_of(const sketch& values) {
    if (values.count() == 0) return {};
    return {{"min", values.minimum()},
            {"p50", values.percentile(50)},
            {"p90", values.percentile(90)},
            {"p99", values.percentile(99)},
            {"max", values.maximum()}};
  }

  void print_json() {
    for_each_row([this](std::int64_t start, const std::string& key, const sketch& values) {
      json_line row;
      if (period_ != 0) row.add("time", time_text(start, "%FT%TZ"));
      if (key_) row.add("key", key);
      row.add("count", static_cast<double>(values.count()));
      for (const auto& [name, figure] : figures_of(values))
        row.add(name, are_durations_ ? figure / ns_per_second : figure);
      if (are_durations_) row.add("unit", "s");
      print(row.text());
    });
  }

  // Times have their date only if the rows are of several days, to leave room for the bars.
  std::string time_format() {
    if (period_ % seconds_per_day == 0) return "%F";
    const bool is_one_day =
        time_text(periods_.begin()->first, "%F") == time_text(periods_.rbegin()->first, "%F");
    return concat({is_one_day ? "" : "%m-%d ", period_ % 60 == 0 ? "%H:%M" : "%T"});
  }

  void print_table() {
    if (periods_.empty()) return;
    const std::string format = time_format();
    std::vector<table::column> columns;
    if (period_ != 0)
      columns.push_back({format.starts_with("%F") || format.starts_with("%m")
                             ? "FROM"
                             : time_text(periods_.begin()->first, "%F")});
    if (key_ || period_ == 0) columns.push_back({key_ ? key_->text() : "FIELD", table::cut_to_fit});
    for (const char* title : {"COUNT", "MIN", "P50", "P90", "P99", "MAX"})
      columns.push_back({title, table::right});
    table rows(columns);
    rows.bar_title = "P99";
    for_each_row([&](std::int64_t start, const std::string& key, const sketch& values) {
      std::vector<std::string> cells;
      if (period_ != 0) cells.push_back(time_text(start, format));
      if (key_ || period_ == 0) cells.push_back(key_ ? key : field_.text());
      cells.push_back(count_text(values.count()));
      for (const auto& [name, figure] : figures_of(values))
        cells.push_back(are_durations_ ? duration_text(figure) : number_text(figure));
      cells.resize(columns.size());
      rows.add_row(cells, period_ != 0 && values.count() != 0 ? values.percentile(99) : 0);
    });
    print(rows.text());
  }

  field_name field_;
  std::optional<field_name> key_;
  std::int64_t period_;
  bool as_json_;

  // A key is the second at which the period starts. For a day or more, it counts in local time.
  std::map<std::int64_t, sketches> periods_;
  sketches* current_ = nullptr;
  std::int64_t current_start_ = 0;
  std::size_t rows_ = 0;
  std::size_t memory_ = 0;
  bool are_durations_ = false;  // as the first value is
  bool has_others_ = false;
  std::uint64_t left_out_ = 0;
  std::string first_left_out_;
  calendar local_{time_zone::local};
  calendar utc_{time_zone::utc};
  buffer scratch_;
};

int stats(const arguments& given) {
  filter chosen(given);
  summary values(given, chosen);
  record_stream records(given, chosen);
  records.read_round([&](const entry& record) { values.add(record); });
  return values.report() ? records.status() : failure;
}

}  // namespace

verb stats_verb() {
  return {
      .name = "stats",
      .summary = "Give the count, range and percentiles of a field",
      .details = "Percentiles are within 1%. There can be up to 5,000 rows.",
      .options = {{.name = "FIELD",
                   .help = "A field that holds numbers or durations",
                   .count = occurs::once},
                  source_operand,
                  {.name = "--by",
                   .value = "KEY",
                   .help = "Give a row for each value of this field",
                   .choices = "level thread pid channel file line"},
                  {.name = "--every",
                   .value = "PERIOD",
                   .help = "Give a row and a bar for each period, such as 5m",
                   .choices = "1m 5m 1h 1d"},
                  report_format_option},
      .takes_filters = true,
      .examples = {{"See whether the p99 of ms is rising", "sotto stats ms app.log* --every 5m"},
                   {"Find the slow route", "sotto stats ms logs/ --by route --since today"}},
      .run = stats};
}

}  // namespace sotto_tool
