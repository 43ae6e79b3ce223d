// sotto dump: prints the records of stored logs.
#include <deque>

#include "line_printer.hpp"
#include "records.hpp"
#include "spans.hpp"

namespace sotto_tool {
namespace {

using namespace sotto::detail;

constexpr int follow_interval_ms = 10;

// Reads a round, and prints only its newest `count` records.
bool read_newest(record_stream& records, std::uint64_t count, line_printer& printer,
                 buffer& lines) {
  std::deque<std::string> newest;
  buffer line;
  const auto keep = [&](const entry& record) {
    line.clear();
    printer.render(line, record);
    newest.emplace_back(line.view());
    if (newest.size() > count) newest.pop_front();
  };
  return records.read_round(keep, [&] {
    for (const std::string& each : newest) {
      lines.append(each);
      if (lines.size() >= line_printer::batch_size) print(lines);
    }
    print(lines);
  });
}

int dump(const arguments& given) {
  if (given.value("--format") == "trace") return dump_trace(given);
  line_printer printer(given);
  const std::optional<std::string> last = given.value("--last");
  const std::optional<std::uint64_t> count = parse_number(last.value_or("0"), UINT64_MAX);
  if (!count) throw usage_error("--last: '" + *last + "' is not a count");
  filter chosen(given);
  buffer lines;
  record_stream records(given, chosen, given.has("--follow"), [&lines] { print(lines); });

  const auto read_all = [&] {
    return records.read_round([&](const entry& record) { printer.add(lines, record); },
                              [&] { print(lines); });
  };
  bool goes_on = last ? read_newest(records, *count, printer, lines) : read_all();
  for (; goes_on; goes_on = read_all()) sleep_ms(follow_interval_ms);
  return records.status();
}

}  // namespace

verb dump_verb() {
  return {
      .name = "dump",
      .summary = "Print the records of logs and recordings, merged by time",
      .details = "The rotated files of a log are read in the order in which they were written.",
      .options = {source_operand,
                  {.name = "--format",
                   .value = "FORMAT",
                   .help = "text, json, logfmt, ecs, gcp, otel, a pattern, or trace for a timeline",
                   .choices = "text json logfmt ecs gcp otel trace"},
                  colour_option,
                  raw_option,
                  {.name = "--last",
                   .letter = "-n",
                   .value = "COUNT",
                   .help = "Print only this many of the newest records"},
                  {.name = "--follow", .letter = "-f", .help = "Go on printing new records"}},
      .takes_filters = true,
      .examples = {{"Show the errors of the last hour", "sotto dump app.log* -s error --since 1h"},
                   {"Follow one request", "sotto dump logs/ --where request=12e40882"},
                   {"Make a timeline", "sotto dump app.sotto --format trace > trace.json"},
                   {"Ask jq", "sotto dump app.log --format json | jq .fields.user"}},
      .run = dump};
}

}  // namespace sotto_tool
