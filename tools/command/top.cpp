// sotto top: ranks the statements that log most, in stored logs or in a live process.
#include <algorithm>
#include <sotto/detail/render/text.hpp>

#include "live.hpp"
#include "ranking.hpp"
#include "records.hpp"
#include "table.hpp"

namespace sotto_tool {
namespace {

using namespace sotto::detail;

constexpr std::size_t statement_limit = 20'000;
constexpr std::size_t row_limit = 20;
constexpr std::size_t example_size_limit = 200;

// Names the file with its folder, the line and the channel. A wildcard stands for what a spec
// cannot hold.
std::string silencer(const site& origin) {
  const std::string_view name = base_name(origin.file);
  const std::size_t folder_size =
      origin.file.size() - std::min(name.size() + 1, origin.file.size());
  const std::string_view folder = base_name(origin.file.substr(0, folder_size));
  const bool has_folder = folder.find_first_not_of('.') != std::string_view::npos;
  const auto masked = [](std::string text, char wildcard) {
    for (char& c : text) {
      if (static_cast<unsigned char>(c) <= ' ' ||
          std::string_view(",;=:@#'\"?[]").find(c) != std::string_view::npos)
        c = wildcard;
    }
    return text;
  };
  std::string text = masked(has_folder ? concat({folder, "/", name}) : concat({name}), '?');
  if (origin.line > 0) append_all(text, {":", origin.line});
  if (!origin.channel.empty()) append_all(text, {"@", masked(concat({origin.channel}), '*')});
  return text + "=off";
}

int top(const arguments& given) {
  if (names_live_process(given)) return top_of_process(given);
  ranking counts(given);
  const int status = for_each_record(given, [&](const entry& record) { counts.add(record); });
  if (counts.records() == 0 && status == success) notice({"there are no such records"});
  counts.print_rows();
  return status;
}

}  // namespace

ranking::ranking(const arguments& given) : as_json_(wants_json(given)) {
  is_by_records_ = given.has("--spec") || given.has("--grep") || given.has("--where");
}

// Returns null past the limit. The record's text is in line_.
ranking::count* ranking::count_for(const entry& record) {
  const prepared_site& origin = *record.origin;
  if (const auto known = by_site_.find(origin.hash()); known != by_site_.end())
    return known->second;
  if (by_site_.size() == statement_limit) return nullptr;
  count& counted = by_entry_[silencer(origin)];
  if (counted.records == 0) {
    std::string_view message = line_.view();
    message.remove_prefix(message.find(origin.text_part()) + origin.text_part().size());
    const std::string_view start =
        cut_to(message.substr(0, message.find('\n')), example_size_limit);
    counted.example = concat({start, start.size() + 1 < message.size() ? "..." : ""});
    counted.file = origin.file;
    counted.line = origin.line;
  }
  return by_site_[origin.hash()] = &counted;
}

void ranking::add(const entry& record) {
  // No spec silences sotto's own records.
  if (record.origin->line == 0 && record.origin->file == "sotto") return;
  line_.clear();
  render_text(line_, record.resolved(), local_);
  for (count* const each : {&total_, count_for(record)}) {
    ++(each ? each->records : unranked_);
    if (each) each->bytes += line_.size();
  }
}

void ranking::print_rows() const {
  const auto weight = [this](const count& each) {
    return is_by_records_ ? std::pair(each.records, each.bytes)
                          : std::pair(each.bytes, each.records);
  };
  std::vector<const std::pair<const std::string, count>*> rows;
  rows.reserve(by_entry_.size());
  for (const auto& each : by_entry_) rows.push_back(&each);
  std::stable_sort(rows.begin(), rows.end(), [&](const auto* a, const auto* b) {
    return weight(a->second) > weight(b->second);
  });
  if (!as_json_) rows.resize(std::min(rows.size(), row_limit));

  table ranked({{"RECORDS", table::right},
                {"SIZE", table::right},
                {"SHARE", table::right},
                {"TO SILENCE"},
                {"EXAMPLE", table::cut_to_fit}});
  const std::uint64_t whole = weight(total_).first;
  for (const auto* row : rows) {
    const auto& [silence, counted] = *row;
    if (as_json_) {
      print(json_line()
                .add("file", counted.file)
                .add("line", counted.line)
                .add("records", static_cast<double>(counted.records))
                .add("bytes", static_cast<double>(counted.bytes))
                .add("to_silence", silence)
                .add("example", counted.example)
                .text());
    } else {
      ranked.add_row({count_text(counted.records), size_text(counted.bytes),
                      concat({(100 * weight(counted).first + whole / 2) / whole, "%"}), silence,
                      counted.example});
    }
  }
  if (!as_json_ && !rows.empty()) print(ranked.text());
  if (unranked_ != 0) {
    notice({count_text(unranked_), " records are not ranked, since only ",
            count_text(statement_limit), " statements are told apart"});
  }
}

verb top_verb() {
  verb top_of{
      .name = "top",
      .summary = "Rank the statements that log most",
      .details =
          "The rank goes by size as text, or with --spec, --grep or --where by the number of "
          "records. For a process that has SOTTO_CONTROL=on, it counts what that prints from now.",
      .options = {source_operand, report_format_option},
      .takes_filters = true,
      .examples = {{"Find the commonest errors", "sotto top app.log* -s error"},
                   {"See what fills a live process's log", "sotto top shop --for 10s"}},
      .run = top};
  for (const option& each : live_top_options()) top_of.options.push_back(each);
  return top_of;
}

}  // namespace sotto_tool
