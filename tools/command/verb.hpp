// Describes the verbs of the sotto command. The parser of the command line, the help, the man page
// and the completions are all made from these descriptions.
//
// To add a verb, define a function that returns its description, in a file of its own. Declare it
// at the end of this file, and name it in all_verbs() and in tools/meson.build.
#pragma once

#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace sotto_tool {

// The exit statuses.
inline constexpr int success = 0;
inline constexpr int failure = 1;
inline constexpr int bad_usage = 2;

// A verb may throw this, and the command then prints its text and ends with bad_usage. Any other
// std::runtime_error does the same with `failure`.
struct usage_error : std::runtime_error {
  using runtime_error::runtime_error;
};

enum class occurs { at_most_once, once, any_times, at_least_once };

// What a shell offers for a value, besides an option's `choices`.
enum class completion { nothing, files, folders, processes };

// An option such as "--since", or an operand such as "SOURCE".
struct option {
  std::string_view name{};
  std::string_view letter{};  // the short form, as in "-s"
  std::string_view value{};   // what the help calls its value; a flag and an operand have none
  std::string_view help{};    // starts with a capital, and has no full stop
  occurs count = occurs::at_most_once;
  std::string_view choices{};  // words for a shell to offer, with blanks between them
  completion offers = completion::nothing;

  bool is_operand() const noexcept { return !name.starts_with('-'); }
  bool is_flag() const noexcept { return !is_operand() && value.empty(); }
  bool is_required() const noexcept {
    return count == occurs::once || count == occurs::at_least_once;
  }
  bool repeats() const noexcept { return count >= occurs::any_times; }
};

// What the command line gave, by the names of the options. One that was not given has no entry.
struct arguments {
  std::map<std::string_view, std::vector<std::string>> given;

  bool has(std::string_view name) const { return given.contains(name); }
  std::optional<std::string> value(std::string_view name) const {
    return has(name) ? std::optional(given.at(name).back()) : std::nullopt;
  }
  std::vector<std::string> values(std::string_view name) const {
    return has(name) ? given.at(name) : std::vector<std::string>();
  }
};

struct example {
  std::string_view purpose;
  std::string_view command;  // at most 76 characters
};

struct verb {
  std::string_view name{};
  std::string_view summary{};  // a line of at most 66 characters, with no full stop
  std::string_view details{};  // whole sentences, which the help wraps
  std::vector<option> options{};
  bool takes_filters = false;  // If so, it also has filter_options.
  std::vector<example> examples{};
  int (*run)(const arguments&) = nullptr;  // returns the exit status
};

// The class `filter` reads these.
inline constexpr option filter_options[] = {
    {.name = "--spec",
     .letter = "-s",
     .value = "SPEC",
     .help = "Only what this spec enables, as in SOTTO_LOG",
     .choices = "error warning info debug trace"},
    {.name = "--since",
     .value = "TIME",
     .help = "Only from this time on: 10m, 16:09, 2026-12-25",
     .choices = "today yesterday"},
    {.name = "--until",
     .value = "TIME",
     .help = "Only up to this time, or to the end of this day",
     .choices = "today yesterday"},
    {.name = "--grep",
     .value = "TEXT",
     .help = "Only records that hold this text",
     .count = occurs::any_times},
    {.name = "--ignore-case", .letter = "-i", .help = "Let --grep match in any letter case"},
    {.name = "--where",
     .value = "TEST",
     .help = "Only records that pass this test: 'ms>10', user=ann",
     .count = occurs::any_times},
};

// The class `record_stream` reads this.
inline constexpr option source_operand{
    .name = "SOURCE",
    .help =
        "A recording, a compact log, or a log in text, json or logfmt, plain or compressed; a "
        "folder of them; - for standard input; or the id or name of a process that is recording",
    .count = occurs::at_least_once,
    .offers = completion::files};

// The class `line_printer` reads these three.
inline constexpr option line_format_option{
    .name = "--format",
    .value = "FORMAT",
    .help = "text, json, logfmt, ecs, gcp, otel or a pattern",
    .choices = "text json logfmt ecs gcp otel"};
inline constexpr option colour_option{.name = "--color",
                                      .value = "WHEN",
                                      .help = "auto (on a terminal), always or never",
                                      .choices = "auto always never"};
inline constexpr option raw_option{.name = "--raw",
                                   .help = "Print only the messages, as they were logged"};

// This is for a verb that prints a table.
inline constexpr option report_format_option{.name = "--format",
                                             .value = "FORMAT",
                                             .help = "text, or json for an object on each line",
                                             .choices = "text json"};

// Reads report_format_option.
bool wants_json(const arguments& given);

// They are in the order in which the help lists them.
const std::vector<verb>& all_verbs();

verb dump_verb();
verb top_verb();
verb stats_verb();
verb spans_verb();
verb threads_verb();
verb tail_verb();
verb set_verb();
verb list_verb();
verb explain_verb();
verb help_verb();

}  // namespace sotto_tool
