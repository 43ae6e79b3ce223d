// The sotto command: its arguments.
#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "commands.hpp"
#include "live.hpp"

int main(int argc, char** argv) {
  CLI::App app(
      "Reads sotto's flight recordings and compact logs, explains its specs, and looks into live "
      "processes.",
      "sotto");
  app.set_version_flag("--version", "sotto " SOTTO_TOOL_VERSION);
  app.require_subcommand(0, 1);

  // CLI11 would take -1 for a huge number, and 010 for eight.
  const CLI::Validator decimal(
      [](std::string& text) -> std::string {
        if (text.empty() || text.find_first_not_of("0123456789") != std::string::npos) {
          return "'" + text + "' is not a count";
        }
        text.erase(0, std::min(text.find_first_not_of('0'), text.size() - 1));
        return {};
      },
      "");

  sotto_tool::dump_request request;
  auto* dump = app.add_subcommand("dump", "Print recordings and compact logs, merged by time");
  dump->add_option("file", request.files, "Recordings or compact logs; - is standard input")
      ->required();
  dump->add_option("--format", request.format, "text, json, logfmt, ecs, gcp, otel or a pattern");
  dump->add_option("-s,--spec", request.spec, "Only what this spec enables, as in SOTTO_LOG");
  dump->add_option("--since", request.since, "Only from this time on: '2026-12-25 16:09', or 10m");
  dump->add_option("--until", request.until, "Only up to this time");
  dump->add_option("--grep", request.texts, "Only records that hold this text")
      ->allow_extra_args(false);
  dump->add_option("--where", request.conditions, "Only records with such a field, as in 'ms>10'")
      ->allow_extra_args(false);
  dump->add_option("-n,--last", request.last, "Only this many of the newest records")
      ->transform(decimal);
  dump->add_flag("-f,--follow", request.follow, "Go on printing new records");

  std::vector<std::string> folders;
  auto* list = app.add_subcommand("list", "Find recordings, and processes that can be reached");
  list->add_option("folder", folders, "Where to look, in place of the default folder");

  std::string spec;
  std::vector<std::string> files;
  auto* explain = app.add_subcommand("explain", "Say which threshold each file gets, and why");
  auto* explained = explain->add_option("spec", spec, "A spec, as in SOTTO_LOG");
  explain->add_option("file", files, "Source files, named as the compiler sees them");

  std::string process;
  constexpr const char* process_help = "The id or name of a process that has SOTTO_CONTROL=on";
  auto* pid = explain->add_option("--pid", process, process_help)->excludes(explained);
  explain->callback([&] {
    if (!*pid && files.empty()) throw CLI::RequiredError(*explained ? "file" : "spec");
  });

  auto* tail = app.add_subcommand("tail", "Print what a spec enables in a live process");
  tail->add_option("pid", process, process_help)->required();
  tail->add_option("spec", spec, "A spec, as in SOTTO_LOG; the process's log does not change")
      ->required();
  tail->add_option("--format", request.format, "text, json, logfmt, ecs, gcp, otel or a pattern");

  std::optional<std::string> new_spec;
  std::optional<std::string> duration;
  auto* set = app.add_subcommand("set", "Change the spec of a live process, or print it");
  set->add_option("pid", process, process_help)->required();
  auto* given = set->add_option_function<std::string>(
      "spec", [&](const std::string& text) { new_spec = text; }, "A spec, as in SOTTO_LOG");
  const auto take_duration = [&](const std::string& text) { duration = text; };
  set->add_option_function<std::string>("--for", take_duration,
                                        "Put the old one back after this long, as in 10m")
      ->needs(given);

  auto* top = app.add_subcommand("top", "Rank the statements that a live process prints most");
  top->add_option("pid", process, process_help)->required();
  top->add_option_function<std::string>("--for", take_duration, "How long to count; 5s by default");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? sotto_tool::success : sotto_tool::bad_usage;
  }
  if (*dump) return sotto_tool::dump(request);
  if (*list) return sotto_tool::list(folders);
  if (*tail) return sotto_tool::tail(process, spec, request.format);
  if (*set) return sotto_tool::set(process, new_spec, duration);
  if (*top) return sotto_tool::top(process, duration.value_or("5s"));
  if (*pid) return sotto_tool::explain_process(process);
  if (*explain) return sotto_tool::explain(spec, files);
  std::cerr << app.help();
  return sotto_tool::bad_usage;
}
