// The verbs that reach live processes: tail and set, and the live halves of top and explain.
#include "live.hpp"

#include <algorithm>
#include <map>
#include <sotto/detail/filter/advice.hpp>
#include <sotto/detail/routing/selection.hpp>
#include <sotto/detail/settings/quantities.hpp>

#include "filter.hpp"
#include "line_printer.hpp"
#include "process_group.hpp"
#include "ranking.hpp"
#include "sources.hpp"

namespace sotto_tool {
namespace {

using namespace sotto::detail;

constexpr option process_operand{
    .name = "PID",
    .help = "The id or name of a process that has SOTTO_CONTROL=on, or several with commas between",
    .count = occurs::once,
    .offers = completion::processes};

// Returns milliseconds.
std::int64_t read_duration(const std::string& text) {
  const std::int64_t milliseconds = parse_duration(text).value_or(0) / ns_per_ms;
  if (milliseconds > 0 && static_cast<std::uint64_t>(milliseconds) <= control::longest_ms)
    return milliseconds;
  throw usage_error("--for: '" + text + "' is not a time from 1ms to 365d, such as 30s or 10m");
}

// Warns of each entry that cannot do what it was meant to, going by the files that have run.
void review(const spec& wanted, const process_group& group) {
  if (group.reached().empty()) return;
  struct finding {
    bool is_matched = false;
    const source_file* in_other_case = nullptr;
    const source_file* above_floor = nullptr;
    std::string advice;
  };
  std::map<const spec_entry*, finding> findings;
  for (const source_file& file : group.files()) {
    const file_rules rules = wanted.rules_for(file.name, file.channel);
    wanted.for_each_candidate(file.name, file.channel, [&](const spec_entry& each, bool exactly) {
      finding& found = findings[&each];
      found.is_matched = found.is_matched || exactly;
      if (!exactly) found.in_other_case = &file;
      if (each.threshold > file.floor &&
          (each.has_condition() || rules.winner(each.first_line) == &each))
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
      notice({"'", each.text, "' asks for more than ", file->name, " holds: its floor is ",
              threshold_text(file->floor), "; build it with a higher SOTTO_FLOOR"});
    } else if (!found.is_matched && found.in_other_case) {
      const source_file& other = *found.in_other_case;
      notice({"'", each.text, "' does not match ", other.name, other.channel.empty() ? "" : "@",
              other.channel, ", because letter case counts in paths and channels"});
    } else if (!found.is_matched && !found.advice.empty()) {
      notice({found.advice});
    } else if (!found.is_matched && each.is_selective()) {
      const live_process& first = group.reached().front();
      notice({"'", each.text, "' matches nothing so far; 'sotto explain --pid ",
              first.id != 0 ? concat({first.id}) : first.program,
              "' lists the files that have run a statement"});
    }
  }
}

// Begins a line that is one process's among several.
std::string prefix_of(const live_process& process) {
  buffer prefix;
  append_escaped<escaping::one_line>(prefix, process.program);
  return concat({prefix.view(), "[", process.id != 0 ? process.id : process.own_id, "] "});
}

bool shows_process(const encoder& format, std::string_view name) {
  return format.is_json() || same_word(format_name(name), "logfmt") ||
         name.find("{pid") != std::string_view::npos;
}

// Holds the lines and notices of several processes, and prints them in the order of their places.
class merged_lines {
 public:
  void add(std::int64_t place, std::string text, bool is_notice) {
    size_ += size_of(text);
    held_.emplace(place, line{std::move(text), is_notice});
    if (size_ > size_limit) print_until(INT64_MIN);
  }

  void print_until(std::int64_t place) {
    // No place is in the future, unless the clock has been set back.
    if (!held_.empty() && held_.rbegin()->first > wall_time()) place = INT64_MAX;
    while (!held_.empty() && (held_.begin()->first <= place || size_ > size_limit / 4 * 3)) {
      const line& first = held_.begin()->second;
      if (first.is_notice || out_.size() >= line_printer::batch_size) print(out_);
      first.is_notice ? notice({first.text}) : append_text(out_, first.text);
      size_ -= size_of(first.text);
      held_.erase(held_.begin());
    }
    print(out_);
  }

 private:
  static constexpr std::size_t size_limit = std::size_t{32} << 20;

  struct line {
    std::string text;
    bool is_notice;
  };

  static std::size_t size_of(const std::string& text) noexcept { return text.size() + 100; }

  std::multimap<std::int64_t, line> held_;  // equal places stay in the order of their arrival
  std::size_t size_ = 0;
  buffer out_;
};

// Prints the records of one process as they come, and those of several merged by time.
class tail_printer final : public group_listener {
 public:
  explicit tail_printer(const arguments& given)
      : printer_(given),
        chosen_(given),
        // Without this, a --spec that is louder than debug would quietly show less than it says.
        wanted_(
            checked_spec(given.value("SPEC").value_or(given.value("--spec").value_or("debug")))),
        needs_prefix_(!shows_process(printer_.format(), given.value("--format").value_or(""))),
        group_(*given.value("PID"), given) {
    // Without a SPEC, the process itself picks the sites by --spec.
    if (!given.has("SPEC")) chosen_.accept_every_site();
  }

  int run() {
    const int status = group_.run(control::verb::tail, wanted_.text(), 0, *this);
    return group_.reached().empty() ? status : std::max(status, chosen_.report());
  }

 private:
  void on_settled() override {
    review(wanted_, group_);
    group_.reached().empty() ? notice({"waiting for a descendant to listen, until Ctrl-C"})
                             : notice({"following ", group_.name(), " until Ctrl-C"});
  }

  void on_record(const live_process& process, const entry& record, std::int64_t place) override {
    if (!chosen_.passes_whole(record)) return;
    if (!group_.is_several()) return printer_.add(lines_, record);
    if (needs_prefix_) append_text(lines_, prefix_of(process));
    printer_.render(lines_, record);
    merged_.add(place, std::string(lines_.view()), false);
    lines_.clear();
  }

  void on_notice(const std::string& text, std::int64_t place) override {
    print(lines_);
    group_.is_several() ? merged_.add(place, text, true) : notice({text});
  }

  void on_pause(std::int64_t complete_until) override {
    print(lines_);
    merged_.print_until(complete_until);
  }

  line_printer printer_;
  filter chosen_;
  spec wanted_;
  bool needs_prefix_;
  process_group group_;
  buffer lines_;
  merged_lines merged_;
};

// Counts from the moment when all have answered, so that each is counted for the same time.
class top_counter final : public group_listener {
 public:
  explicit top_counter(const arguments& given)
      : duration_(given.value("--for").value_or("5s")),
        milliseconds_(read_duration(duration_)),
        chosen_(given),
        counts_(given),
        group_(*given.value("SOURCE"), given) {}

  int run() {
    const int status = group_.run(control::verb::top, {}, milliseconds_, *this);
    if (!is_counting_) return status;
    counts_.records() == 0 ? notice({is_one() ? "it" : "they", " printed nothing"})
                           : counts_.print_rows();
    return std::max(status, chosen_.report());
  }

 private:
  bool is_one() const noexcept { return group_.reached().size() == 1; }

  void on_settled() override {
    is_counting_ = true;
    notice({"counting what ", group_.name(), is_one() ? " prints" : " print", " for ",
            trim(duration_)});
  }

  void on_record(const live_process&, const entry& record, std::int64_t) override {
    if (is_counting_ && chosen_.passes_whole(record)) counts_.add(record);
  }

  std::string duration_;
  std::int64_t milliseconds_;
  filter chosen_;
  ranking counts_;
  process_group group_;
  bool is_counting_ = false;
};

// Keeps each process's answer.
struct answer_list final : group_listener {
  void on_answer(const live_process& process, std::string_view answer) override {
    by_id.emplace(process.id, std::pair(process, answer));
  }

  std::multimap<std::uint32_t, std::pair<live_process, std::string>> by_id;
};

int print_specs(const arguments& given) {
  const bool is_recorder = given.has("--record");
  process_group group(*given.value("PID"), given);
  answer_list answers;
  const int status =
      group.run(is_recorder ? control::verb::get_recorder : control::verb::get, {}, 0, answers);
  for (const auto& [id, answer] : answers.by_id) {
    const auto& [process, text] = answer;
    if (group.is_several()) print(prefix_of(process));
    print_lines(!spec(text).entries().empty() ? text : is_recorder ? "off" : "info");
  }
  return status;
}

int set(const arguments& given) {
  const bool adds = given.has("--add");
  const bool is_recorder = given.has("--record");
  if (!given.has("SPEC")) {
    if (adds || given.has("--for"))
      throw usage_error(concat({adds ? "--add" : "--for", " requires a spec"}));
    return print_specs(given);
  }
  std::string text = *given.value("SPEC");
  const spec wanted = checked_spec(text);
  if (wanted.entries().empty() && adds) throw usage_error("--add requires an entry to add");
  if (wanted.entries().empty() && !is_recorder) text = "info";
  if (is_recorder && !adds && same_word(trim(text), "off")) text.clear();  // as in SOTTO_RECORD
  const std::int64_t milliseconds = given.has("--for") ? read_duration(*given.value("--for")) : 0;

  using control::verb;
  const verb action = is_recorder ? (adds ? verb::add_recorder : verb::set_recorder)
                                  : (adds ? verb::add : verb::set);
  process_group group(*given.value("PID"), given);
  group_listener quiet;
  const int status = group.run(action, text, milliseconds, quiet);
  review(wanted, group);
  if (group.is_several() && !group.reached().empty())
    notice({"set the ", is_recorder ? "recorder's spec" : "spec", " of ", group.name()});
  return status;
}

}  // namespace

std::vector<option> live_top_options() {
  return {
      {.name = "--for", .value = "DURATION", .help = "Count a live process for this long, not 5s"},
      all_option,
      tree_option};
}

// A process that listens goes before a file or a folder of its name, which "./" then selects.
bool names_live_process(const arguments& given) {
  if (given.has("--for") || given.has(all_option.name) || given.has(tree_option.name)) return true;
  const std::vector<std::string> names = given.values("SOURCE");
  if (names.size() != 1 || names[0] == "-" || names[0].find('/') != std::string::npos) return false;
  // If nothing has the name, a dot makes it that of a missing file, unless it is in a list.
  const bool is_like_file =
      names[0].find('.') != std::string::npos && names[0].find(',') == std::string::npos;
  if (!is_like_file && !names_source(names[0])) return true;
  try {
    return !find_processes(names[0]).empty();
  } catch (const control_error&) {
    return false;
  }
}

int top_of_process(const arguments& given) {
  if (given.values("SOURCE").size() != 1)
    throw usage_error("write commas, and no blanks, between live processes");
  return top_counter(given).run();
}

int explain_process(const std::string& process) {
  process_group group(process, {});
  if (group.is_several()) throw usage_error("--pid takes one process");
  answer_list answers;
  const int status = group.run(control::verb::explain, {}, 0, answers);
  for (const auto& [id, answer] : answers.by_id) print_lines(answer.second);
  return status;
}

verb tail_verb() {
  return {
      .name = "tail",
      .summary = "Print what a spec enables in a live process",
      .details =
          "The process's own log does not change. Lines from several processes are merged by time, "
          "and --tree takes in later descendants too.",
      .options = {process_operand,
                  {.name = "SPEC", .help = "A spec, as in SOTTO_LOG; debug by default"},
                  all_option,
                  tree_option,
                  line_format_option,
                  colour_option,
                  raw_option},
      .takes_filters = true,
      .examples = {{"Watch one channel in detail", "sotto tail shop 'off,@payment=debug'"},
                   {"Watch a job and all its workers", "sotto tail 4711 --tree --grep timeout"}},
      .run = [](const arguments& given) { return tail_printer(given).run(); }};
}

verb set_verb() {
  return {
      .name = "set",
      .summary = "Change the spec of a live process, or print it",
      .details = "The process logs each change as a warning.",
      .options = {process_operand,
                  {.name = "SPEC", .help = "A spec, as in SOTTO_LOG"},
                  {.name = "--for",
                   .value = "DURATION",
                   .help = "Put the old spec back after this long, as in 10m"},
                  {.name = "--add", .help = "Add the entries to the spec in force"},
                  {.name = "--record", .help = "Take the recorder's spec in place of the main one"},
                  all_option,
                  tree_option},
      .examples = {{"Log more for ten minutes", "sotto set shop debug --for 10m"},
                   {"Record one file in detail, in every worker",
                    "sotto set shop --all --record --add pay.cc=3"}},
      .run = set};
}

}  // namespace sotto_tool
