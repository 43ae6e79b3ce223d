// sotto spans: adds up the time of spans, in a tree of their statements. This also defines what
// spans.hpp declares for the other verbs.
#include "spans.hpp"

#include <algorithm>
#include <sotto/detail/platform/clock.hpp>
#include <sotto/detail/record/span_slot.hpp>
#include <sotto/detail/render/message.hpp>
#include <tuple>

#include "records.hpp"
#include "sketch.hpp"
#include "spilled.hpp"
#include "table.hpp"

namespace sotto_tool {

using namespace sotto::detail;

span_marks::span_marks(const entry& record) {
  // The report of a failure quotes other records, and in text their fields would pass for its own.
  if (record.origin->severity == sotto::level::fatal) return;
  for_each_field(record.items, [&](const item& key, const item& value) {
    if (!has_key(key.text()) || (record.format->has_types && value.type == item_type::text)) return;
    const std::optional<quantity> number = quantity_of(value);
    if (!number || number->is_duration || number->value < 0 || number->value > 1e15L) return;
    const auto id = static_cast<std::uint64_t>(number->value);
    if (key.text() == span_begin_key) begun = id;
    if (key.text() == span_end_key) ended = id;
    if (key.text() == span_parent_key) parent = id;
    if (key.text() == time_taken_key) microseconds = static_cast<double>(number->value);
  });
  if (!microseconds) ended = 0;
  if (ended != 0) begun = 0;
}

bool span_marks::has_key(std::string_view key) noexcept {
  return key == span_begin_key || key == span_end_key || key == span_parent_key ||
         key == time_taken_key;
}

template <class Accept>
auto span_matcher::find_or_add(const entry& record, std::uint64_t id, Accept accept)
    -> span_map::iterator {
  const std::pair key(record.thread->process, id);
  const auto rank = [&](const known_span& each) {
    return std::tuple(!each.has_end, each.thread == record.thread->id, each.number);
  };
  auto best = known_.end();
  for (auto [at, end] = known_.equal_range(key); at != end; ++at) {
    if (accept(at->second) && (best == known_.end() || rank(at->second) > rank(best->second)))
      best = at;
  }
  if (best != known_.end()) return best;
  return known_.emplace(key, known_span{count_++, record.time, record.thread->id});
}

span_matcher::match span_matcher::read(const entry& record, const span_marks& marks) {
  constexpr std::size_t remembered_ends = 16'384;
  if (marks.begun == 0 && marks.ended == 0) return {};
  const bool is_end = marks.ended != 0;
  const auto found =
      find_or_add(record, is_end ? marks.ended : marks.begun, [&](const known_span& each) {
        if (is_end)
          return !each.has_end && (!each.has_beginning || each.line == record.origin->line);
        // The clocks of two threads differ a little, so a beginning may come just too late.
        return !each.has_beginning && each.time / ns_per_ms + 1 >= record.time / ns_per_ms;
      });
  known_span& span = found->second;
  match result{span.number, no_span, is_end || span.has_end};
  if (marks.parent != 0 && !span.has_beginning && !span.has_end) {
    result.parent =
        find_or_add(record, marks.parent, [](const known_span&) { return true; })->second.number;
  }
  span.line = record.origin->line;
  (is_end ? span.has_end : span.has_beginning) = true;
  if (is_end) ended_.push_back(found);
  if (ended_.size() > remembered_ends) {
    known_.erase(ended_.front());
    ended_.pop_front();
  }
  return result;
}

std::string message_of(const entry& record) {
  buffer text;
  append_message(text, record.origin->plan(), record.items);
  drop_final_newline(text, 0);
  return std::string(text.view());
}

namespace {

// Keeps a few numbers for each span until the last record, since only then is it sure where a span
// whose beginning is missing belongs. A span has a row if either of its records passes the filter.
// The others are kept too, since their time is not their parents' own.
class span_tree {
 public:
  void add(const entry& record, bool passes) {
    const span_marks marks(record);
    const span_matcher::match found = matcher_.read(record, marks);
    if (found.span == no_span) return;
    while (spans_.size() < matcher_.count()) spans_.add({});
    span_facts span = spans_.get(found.span);
    if (found.parent != no_span) span.parent = found.parent;
    if (passes && !span.origin) span.origin = &statement_of(record);
    if (marks.ended != 0) span.microseconds = *marks.microseconds;
    spans_.set(found.span, span);
  }

  // Call this once, after the last record.
  void add_up() {
    for (std::size_t number = 0; number < spans_.size(); ++number) {
      const span_facts span = spans_.get(number);
      if (span.parent == no_span || span.microseconds < 0) continue;
      span_facts parent = spans_.get(span.parent);
      parent.in_children += span.microseconds;
      spans_.set(span.parent, parent);
    }
    for (std::size_t number = 0; number < spans_.size(); ++number) {
      const span_facts span = spans_.get(number);
      if (!span.origin) continue;
      row& sums = row_of(number);
      if (span.microseconds < 0) {
        ++sums.unended;
        continue;
      }
      sums.times.add(span.microseconds);
      sums.total += span.microseconds;
      sums.own += std::max(span.microseconds - span.in_children, 0.0);
    }
  }

  bool empty() const noexcept { return rows_.empty(); }

  void print_json() const {
    for_each_row([](const row& each, std::size_t depth) {
      json_line line;
      line.add("depth", static_cast<double>(depth)).add("name", each.origin->name);
      line.add("file", each.origin->file).add("line", each.origin->line);
      line.add("calls", static_cast<double>(each.times.count()));
      line.add("unended", static_cast<double>(each.unended));
      line.add("total_us", each.total).add("own_us", each.own);
      if (each.times.count() != 0)
        line.add("p50_us", each.times.percentile(50)).add("p99_us", each.times.percentile(99));
      print(line.text());
    });
  }

  void print_table() const {
    constexpr std::size_t deepest_indent = 8;
    table lines({{"CALLS", table::right},
                 {"TOTAL", table::right},
                 {"OWN", table::right},
                 {"P50", table::right},
                 {"P99", table::right},
                 {"SPAN", table::cut_to_fit}});
    for_each_row([&](const row& each, std::size_t depth) {
      std::vector<std::string> cells{count_text(each.times.count())};
      if (each.times.count() != 0) {
        for (const double time :
             {each.total, each.own, each.times.percentile(50), each.times.percentile(99)})
          cells.push_back(duration_text(time * 1000));
      }
      cells.resize(5, "-");
      std::string name(2 * std::min(depth, deepest_indent), ' ');
      if (depth > deepest_indent) append_all(name, {"[", depth, "] "});
      if (each.unended != 0) append_all(name, {"(", count_text(each.unended), " not ended) "});
      append_all(name,
                 {each.origin->name, "  ", base_name(each.origin->file), ":", each.origin->line});
      cells.push_back(std::move(name));
      lines.add_row(std::move(cells));
    });
    print(lines.text());
  }

 private:
  struct statement {
    std::string file;
    int line;
    std::string name;  // its message, or if that varies, its format or what its messages share
    bool is_named = false;
    bool varies = false;
  };

  struct row {
    const statement* origin = nullptr;
    std::map<const statement*, row*> children{};
    sketch times{};
    double total = 0;
    double own = 0;
    std::uint64_t unended = 0;
  };

  struct span_facts {
    const statement* origin = nullptr;  // null if it has no record that passes
    std::size_t parent = no_span;
    row* place = nullptr;
    double microseconds = -1;  // negative until it has ended
    double in_children = 0;
  };

  const statement& statement_of(const entry& record) {
    const prepared_site& origin = *record.origin;
    auto [at, end] = statements_.equal_range(origin.line);
    while (at != end && at->second.file != origin.file) ++at;
    if (at == end) {
      statement first{std::string(origin.file), origin.line, message_of(record)};
      return statements_.emplace(origin.line, std::move(first))->second;
    }
    statement& known = at->second;
    if (known.is_named) return known;
    const std::string message = message_of(record);
    if (!known.varies && message == known.name) return known;
    known.is_named = !origin.format.empty();
    if (known.is_named) {
      known.name = origin.format;
      return known;
    }
    if (std::exchange(known.varies, true)) known.name.resize(known.name.size() - cut_text.size());
    const auto shared = std::ranges::mismatch(known.name, message).in1 - known.name.begin();
    known.name = concat({cut_to(known.name, static_cast<std::size_t>(shared)), cut_text});
    return known;
  }

  // A span whose parent has no row is at the top. So is one of any spans that a damaged log makes
  // their own ancestors.
  row& row_of(std::size_t number) {
    std::vector<std::size_t> unplaced;
    row* outer = &top_;
    while (number != no_span) {
      span_facts span = spans_.get(number);
      if (span.place) outer = span.place;
      if (span.place || !span.origin) break;
      span.place = &top_;
      spans_.set(number, span);
      unplaced.push_back(std::exchange(number, span.parent));
    }
    for (; !unplaced.empty(); unplaced.pop_back()) {
      span_facts span = spans_.get(unplaced.back());
      row*& inner = outer->children[span.origin];
      if (!inner) inner = &rows_.emplace_back(row{span.origin});
      outer = span.place = inner;
      spans_.set(unplaced.back(), span);
    }
    return *outer;
  }

  // Gives `use` each row and its depth: parents first, and among siblings the longest total first.
  template <class Use>
  void for_each_row(Use use) const {
    std::vector<std::pair<const row*, std::size_t>> pending{{&top_, 0}};
    while (!pending.empty()) {
      const auto [next, level] = pending.back();
      pending.pop_back();
      if (next != &top_) use(*next, level - 1);
      const auto first = static_cast<std::ptrdiff_t>(pending.size());
      for (const auto& child : next->children) pending.emplace_back(child.second, level + 1);
      std::sort(pending.begin() + first, pending.end(), [](const auto& a, const auto& b) {
        return std::tie(a.first->total, b.first->origin->line, b.first->origin->file) <
               std::tie(b.first->total, a.first->origin->line, a.first->origin->file);
      });
    }
  }

  span_matcher matcher_;
  std::multimap<int, statement> statements_;  // by line
  spilled_array<span_facts> spans_;           // by the matcher's numbers
  std::deque<row> rows_;
  row top_;
};

int spans(const arguments& given) {
  const bool as_json = wants_json(given);
  span_tree tree;
  const int status = for_each_record_and_verdict(
      given, [&](const entry& record, bool passes) { tree.add(record, passes); });
  tree.add_up();
  if (!tree.empty()) {
    as_json ? tree.print_json() : tree.print_table();
  } else if (status == success) {
    notice({"there are no spans; a program logs them with SOTTO_SPAN, if its spec enables them"});
  }
  return status;
}

}  // namespace

verb spans_verb() {
  return {.name = "spans",
          .summary = "Show where the time went, as a tree of spans by statement",
          .details =
              "A span's own time is its time less that of the spans directly inside it, shown or "
              "not. A span is shown if either of its records passes the filters. "
              "Percentiles are within 1%.",
          .options = {source_operand, report_format_option},
          .takes_filters = true,
          .examples = {{"Find the slow pass", "sotto spans compiler.sotto"},
                       {"Look at one model", "sotto spans app.log --where model=bert"}},
          .run = spans};
}

}  // namespace sotto_tool
