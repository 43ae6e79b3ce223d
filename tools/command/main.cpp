// Reads the command line as the verbs describe it, and runs the verb. Only this file has CLI11.
#include <sys/resource.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <new>

#include "help.hpp"
#include "terminal.hpp"

namespace sotto_tool {

const std::vector<verb>& all_verbs() {
  static const std::vector<verb> verbs = {
      dump_verb(), top_verb(), stats_verb(), spans_verb(),   threads_verb(),
      tail_verb(), set_verb(), list_verb(),  explain_verb(), help_verb(),
  };
  return verbs;
}

bool wants_json(const arguments& given) {
  const std::string format = given.value("--format").value_or("text");
  const std::string name = CLI::detail::to_lower(format);
  if (name != "text" && name != "json")
    throw usage_error("--format: '" + format + "' is not text or json");
  return name == "json";
}

namespace {

void add_to_parser(CLI::App& parser, const option& each) {
  std::string names(each.name);
  if (!each.letter.empty()) names.append(",").append(each.letter);
  CLI::Option* const added = each.is_flag() ? parser.add_flag(names) : parser.add_option(names);
  added->required(each.is_required());
  if (each.repeats()) added->take_all();
  if (each.repeats() && each.is_operand()) added->expected(1, -1)->allow_extra_args();
}

const verb* chosen_verb(const CLI::App& parser) {
  for (const verb& each : all_verbs()) {
    if (parser.got_subcommand(std::string(each.name))) return &each;
  }
  return nullptr;
}

// A verb has all its files, or its connections, open at once.
void allow_many_descriptors() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

int run(int argc, char** argv) {
  CLI::App parser("", "sotto");
  parser.set_version_flag("--version", version_line());
  parser.require_subcommand(0, 1);
  for (const verb& described : all_verbs()) {
    CLI::App* const own = parser.add_subcommand(std::string(described.name));
    for (const option& each : options_of(described)) add_to_parser(*own, each);
  }

  try {
    parser.parse(argc, argv);
  } catch (const CLI::CallForVersion&) {
    print(version_line() + "\n");
    return success;
  } catch (const CLI::CallForHelp&) {
    print(chosen_verb(parser) ? help_text(*chosen_verb(parser)) : overview_text());
    return success;
  } catch (const CLI::ParseError& error) {
    const verb* const chosen = chosen_verb(parser);
    notice({error.what(), "; see 'sotto help", chosen ? " " : "", chosen ? chosen->name : "", "'"});
    return bad_usage;
  }

  const verb* const chosen = chosen_verb(parser);
  if (!chosen) {
    std::cerr << overview_text();
    return bad_usage;
  }
  const CLI::App* const own = parser.get_subcommand(std::string(chosen->name));
  arguments given;
  for (const option& each : options_of(*chosen)) {
    const CLI::Option* const found = own->get_option(std::string(each.name));
    if (found->count() != 0) given.given[each.name] = found->results();
  }
  allow_many_descriptors();
  return chosen->run(given);
}

}  // namespace
}  // namespace sotto_tool

int main(int argc, char** argv) try {
  return sotto_tool::run(argc, argv);
} catch (const sotto_tool::usage_error& error) {
  sotto_tool::notice({error.what()});
  return sotto_tool::bad_usage;
} catch (const std::runtime_error& error) {
  sotto_tool::notice({error.what()});
  return sotto_tool::failure;
} catch (const std::bad_alloc&) {
  sotto_tool::notice({"there is not enough memory to go on"});
  return sotto_tool::failure;
}
