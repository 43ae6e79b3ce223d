#include "live.hpp"

#include <algorithm>
#include <map>
#include <sotto/detail/filter/advice.hpp>
#include <sotto/detail/routing/selection.hpp>
#include <sotto/detail/settings/quantities.hpp>

#include "compact_decoder.hpp"
#include "connection.hpp"
#include "filter.hpp"
#include "line_printer.hpp"
#include "ranking.hpp"
#include "sources.hpp"

namespace sotto_tool {
namespace {

using namespace sotto::detail;

constexpr option process_operand{.name = "PID",
                                 .help = "The id or name of a process that has SOTTO_CONTROL=on",
                                 .count = occurs::once,
                                 .offers = completion::processes};

// In milliseconds.
std::int64_t read_duration(const std::string& text) {
  const std::int64_t milliseconds = parse_duration(text).value_or(0) / ns_per_ms;
  if (milliseconds > 0 && static_cast<std::uint64_t>(milliseconds) <= control::longest_ms)
    return milliseconds;
  throw usage_error("--for: '" + text + "' is not a time from 1ms to 365d, such as 30s or 10m");
}

void print_lines(std::string_view text) {
  buffer out;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    append_escaped<escaping::one_line>(out, line);
    out.append('\n');
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  print(out);
}

// Warns of each entry that cannot do what it was meant to, going by the files that have run.
void review(const spec& wanted, const connection& process) {
  struct finding {
    bool is_matched = false;
    const connection::source_file* in_other_case = nullptr;
    const connection::source_file* above_floor = nullptr;
    std::string advice;
  };
  std::map<const spec_entry*, finding> findings;
  for (const connection::source_file& file : process.files()) {
    const file_rules rules = wanted.rules_for(file.name, file.channel);
    wanted.for_each_candidate(file.name, file.channel, [&](const spec_entry& each, bool exactly) {
      finding& found = findings[&each];
      found.is_matched = found.is_matched || exactly;
      if (!exactly) found.in_other_case = &file;
      if (each.threshold > file.floor && rules.winner(each.first_line) == &each)
        found.above_floor = &file;
    });
    for (const spec_entry& each : wanted.entries()) {
      std::string& advice = findings[&each].advice;
      if (advice.empty()) advice = advice_on(each, file.name, file.channel);
    }
  }
  for (const spec_entry& each : wanted.entries()) {
    const finding& found = findings[&each];
    if (const auto* file = found.above_floor) {
      warn({"'", each.text, "' asks for more than ", file->name, " holds: its floor is ",
            threshold_text(file->floor), "; build it with a higher SOTTO_FLOOR"});
    } else if (!found.is_matched && found.in_other_case) {
      const connection::source_file& other = *found.in_other_case;
      warn({"'", each.text, "' does not match ", other.name, other.channel.empty() ? "" : "@",
            other.channel, ", because letter case counts in paths and channels"});
    } else if (!found.is_matched && !found.advice.empty()) {
      warn(found.advice);
    } else if (!found.is_matched && each.is_selective()) {
      warn({"'", each.text, "' matches nothing so far; 'sotto explain --pid ", process.peer().id,
            "' lists the files that have run a statement"});
    }
  }
}

constexpr std::int64_t for_ever = INT64_MAX;

// Gives `use` each record until the process ends or the steady clock reaches `end`. `pause` comes
// before each wait and each message. Returns the exit status.
template <class Use, class Pause>
int follow(connection& process, std::int64_t end, filter& chosen, Use use, Pause pause) {
  const std::string name = process.peer().name();
  compact_decoder decoder(chosen.chosen());
  int status = success;
  for (;;) {
    for (connection::message each; process.next(each);) {
      if (each.kind == control::frame::records) {
        decoder.feed(each.content);
        for (entry record; decoder.next(record);) {
          if (chosen.passes(record)) use(record);
        }
      }
      pause();
      if (const std::string problem = decoder.take_problem(); !problem.empty()) {
        warn({name, ": ", problem});
        status = failure;
      }
      if (each.kind == control::frame::dropped && each.content.size() == sizeof(std::uint64_t)) {
        warn({"dropped ", load<std::uint64_t>(each.content.data()),
              " records that came faster than they were read; the process's log has lost none"});
      } else if (each.kind == control::frame::end) {
        warn({name, " has ended, or has turned control off"});
        return status;
      }
    }
    const std::int64_t left_ms = (end - steady_time()) / ns_per_ms;
    if (left_ms <= 0) return status;
    if (!process.receive(static_cast<int>(std::min<std::int64_t>(left_ms, INT32_MAX)))) {
      warn({name, " has gone; its last records may be missing"});
      return failure;
    }
  }
}

int tail(const arguments& given) {
  line_printer printer(given);
  filter chosen(given);
  const std::string spec_text = *given.value("SPEC");
  const spec wanted = checked_spec(spec_text);
  connection peer(find_process(*given.value("PID")), control::verb::tail, spec_text);
  review(wanted, peer);
  warn({"following ", peer.peer().name(), " until Ctrl-C"});
  buffer lines;
  const int status = follow(
      peer, for_ever, chosen, [&](const entry& record) { printer.add(lines, record); },
      [&] { print(lines); });
  return std::max(status, chosen.report());
}

int set(const arguments& given) {
  const std::optional<std::string> spec_text = given.value("SPEC");
  if (!spec_text && given.has("--for")) throw usage_error("--for requires a spec");
  const spec wanted = checked_spec(spec_text.value_or(""));
  const std::int64_t milliseconds = given.has("--for") ? read_duration(*given.value("--for")) : 0;
  const live_process process = find_process(*given.value("PID"));
  if (spec_text) {
    review(wanted,
           connection(process, control::verb::set, wanted.entries().empty() ? "info" : *spec_text,
                      static_cast<std::uint64_t>(milliseconds)));
  } else {
    const connection peer(process, control::verb::get);
    print_lines(spec(peer.answer()).entries().empty() ? "info" : peer.answer());
  }
  return success;
}

}  // namespace

std::vector<option> live_top_options() {
  return {
      {.name = "--for", .value = "DURATION", .help = "Count a live process for this long, not 5s"}};
}

// A process that listens goes before a file or a folder of its name, which "./" then selects.
bool names_live_process(const arguments& given) {
  if (given.has("--for")) return true;
  const std::vector<std::string> names = given.values("SOURCE");
  if (names.size() != 1 || names[0] == "-") return false;
  if (!names_source(names[0])) return true;
  try {
    return names[0].find('/') == std::string::npos && find_process(names[0]).id != 0;
  } catch (const control_error&) {
    return false;
  }
}

int top_of_process(const arguments& given) {
  const std::string duration = given.value("--for").value_or("5s");
  const std::int64_t milliseconds = read_duration(duration);
  if (given.values("SOURCE").size() != 1) throw usage_error("--for takes one live process");
  filter chosen(given);
  ranking counts(given);
  connection peer(find_process(*given.value("SOURCE")), control::verb::top);
  warn({"counting what ", peer.peer().name(), " prints for ", trim(duration)});
  const int status = follow(
      peer, steady_time() + milliseconds * ns_per_ms, chosen,
      [&](const entry& record) { counts.add(record); }, [] {});
  counts.records() == 0 ? warn("it printed nothing") : counts.print_rows();
  return std::max(status, chosen.report());
}

int explain_process(const std::string& process) {
  print_lines(connection(find_process(process), control::verb::explain).answer());
  return success;
}

verb tail_verb() {
  return {.name = "tail",
          .summary = "Print what a spec enables in a live process",
          .details = "The process's own log does not change.",
          .options = {process_operand,
                      {.name = "SPEC", .help = "A spec, as in SOTTO_LOG", .count = occurs::once},
                      line_format_option,
                      colour_option,
                      raw_option},
          .takes_filters = true,
          .examples = {{"Watch one channel in detail", "sotto tail shop 'off,@payment=debug'"}},
          .run = tail};
}

verb set_verb() {
  return {.name = "set",
          .summary = "Change the spec of a live process, or print it",
          .details = "The process logs each change as a warning.",
          .options = {process_operand,
                      {.name = "SPEC", .help = "A spec, as in SOTTO_LOG"},
                      {.name = "--for",
                       .value = "DURATION",
                       .help = "Put the old spec back after this long, as in 10m"}},
          .examples = {{"Log more for ten minutes", "sotto set shop debug --for 10m"}},
          .run = set};
}

}  // namespace sotto_tool
