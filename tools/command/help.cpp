#include "help.hpp"

#include <algorithm>
#include <sotto/detail/base/split.hpp>
#include <sotto/version.hpp>

#include "terminal.hpp"

namespace sotto_tool {
namespace {

using namespace sotto::detail;

constexpr std::string_view purpose = "Reads and searches logs, and looks into live processes";
constexpr std::string_view exit_statuses =
    "The exit status is 0 on success, 2 for bad arguments, and 1 for any other failure, such as a "
    "file that is missing or damaged.";

// Appends the words from the column `indent` on, and ends the line.
void append_wrapped(std::string& out, std::string_view words, std::size_t indent) {
  const auto column = [&out] { return out.size() - (out.rfind('\n') + 1); };
  if (column() != 0 && column() + 2 > indent) out += '\n';
  while (!words.empty()) {
    const std::string_view word = take_until(words, ' ');
    if (column() > indent) out += column() + word.size() < 79 ? ' ' : '\n';
    if (column() < indent) out.append(indent - column(), ' ');
    out += word;
  }
  out += '\n';
}

std::string label_of(const option& each) {
  return concat({each.letter, each.letter.empty() ? "" : ", ", each.name,
                 each.value.empty() ? "" : " ", each.value});
}

std::string synopsis_of(const verb& described) {
  std::string text = concat({"sotto ", described.name});
  bool has_options = false;
  for (const option& each : options_of(described)) {
    has_options = has_options || !each.is_operand();
    if (!each.is_operand()) continue;
    const std::string name = concat({each.name, each.repeats() ? "..." : ""});
    text += each.is_required() ? concat({" ", name}) : concat({" [", name, "]"});
  }
  return has_options ? text + " [OPTION...]" : text;
}

std::string replaced(std::string_view text, std::string_view letters, std::string_view before,
                     std::string_view after = {}) {
  std::string out;
  for (const char& c : text) {
    const bool is_special = letters.find(c) != std::string_view::npos;
    append_all(out, {is_special ? before : "", std::string_view(&c, 1), is_special ? after : ""});
  }
  return out;
}

// Formatters would otherwise print hyphens and curly quotes, which a shell does not take.
std::string roff_line(std::string_view text) {
  std::string out = "\\&";
  for (const char c : text) {
    out += c == '-' ? "\\-" : c == '\'' ? "\\(aq" : c == '\\' ? "\\e" : std::string(1, c);
  }
  return out + '\n';
}

void append_man_options(std::string& out, const std::vector<option>& options) {
  for (const option& each : options)
    append_all(out, {".TP\n.B\n", roff_line(label_of(each)), roff_line(concat({each.help, "."}))});
}

std::string man_page() {
  std::string out = concat({".TH SOTTO 1 \"\" \"", version_line(), "\"\n.ad l\n.nh\n",
                            ".SH NAME\nsotto \\- ", purpose, "\n.SH SYNOPSIS\n.nf\n"});
  for (const verb& each : all_verbs()) out += roff_line(synopsis_of(each));
  out += ".fi\n.SH COMMANDS\n";
  for (const verb& each : all_verbs()) {
    append_all(out,
               {".SS sotto ", each.name, "\n",
                roff_line(concat({each.summary, ". ", each.details,
                                  each.takes_filters ? " It takes the filters below." : ""}))});
    append_man_options(out, each.options);
    for (const example& use : each.examples) {
      append_all(out, {".PP\n", roff_line(concat({use.purpose, ":"})), ".RS 2\n.EX\n",
                       roff_line(use.command), ".EE\n.RE\n"});
    }
  }
  out += ".SH FILTERS\nA record must pass all the filters that are given.\n";
  append_man_options(out, {std::begin(filter_options), std::end(filter_options)});
  return concat({out, ".SH EXIT STATUS\n", roff_line(exit_statuses)});
}

std::string verb_names() {
  std::string names;
  for (const verb& each : all_verbs()) append_all(names, {names.empty() ? "" : " ", each.name});
  return names;
}

std::string choices_of(const option& each) {
  return each.name == "COMMAND" ? verb_names() : std::string(each.choices);
}

// Returns the arguments with which bash's compgen lists the values.
std::string bash_offer(const option& each) {
  switch (each.offers) {
    case completion::files: return "-f";
    case completion::folders: return "-d";
    case completion::processes:
      return "-W \"$(ps -u \"$EUID\" -o comm= | grep -x '[[:alnum:]_.-]*')\"";
    case completion::nothing: break;
  }
  return concat({"-W '", choices_of(each), "'"});
}

std::string bash_completion() {
  std::string out =
      "# shellcheck shell=bash\n"
      "# Completes the sotto command in bash. 'sotto help --as bash' prints this file.\n"
      "_sotto() {\n"
      "  local word=$2 before=$3 offer=()\n"
      "  # bash takes the = of --format=json for a word.\n"
      "  [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}\n"
      "  case $COMP_CWORD:${COMP_WORDS[1]}:$before:$word in\n";
  append_all(out, {"    1:*) offer=(-W '", verb_names(), " --help --version') ;;\n"});
  for (const verb& described : all_verbs()) {
    const std::string start = concat({"*:", described.name, ":"});
    std::string names = "--help";
    std::string operands;
    for (const option& each : options_of(described)) {
      if (each.is_operand()) {
        if (each.offers != completion::nothing || operands.empty()) operands = bash_offer(each);
        continue;
      }
      append_all(names, {" ", each.name});
      if (each.is_flag()) continue;
      append_all(out, {"    ", start, each.name, ":*"});
      if (!each.letter.empty()) append_all(out, {" | ", start, each.letter, ":*"});
      append_all(out, {") offer=(", bash_offer(each), ") ;;\n"});
    }
    append_all(out, {"    ", start, "*:-*) offer=(-W '", names, "') ;;\n"});
    append_all(out, {"    ", start, "*) offer=(", operands, ") ;;\n"});
  }
  return out +
         "  esac\n"
         "  mapfile -t COMPREPLY < <(compgen \"${offer[@]}\" -- \"$word\")\n"
         "}\n"
         "complete -o filenames -F _sotto sotto\n";
}

std::string zsh_word(std::string_view text) {
  return concat({"'", replaced(text, "'", "'\\", "'"), "'"});
}

std::string zsh_action(const option& each) {
  switch (each.offers) {
    case completion::files: return "_files";
    case completion::folders: return "_files -/";
    case completion::processes: return "_alternative names:name:_process_names ids:id:_pids";
    case completion::nothing: break;
  }
  return choices_of(each).empty() ? "( )" : concat({"(", choices_of(each), ")"});
}

std::string zsh_completion() {
  std::string out =
      "#compdef sotto\n"
      "# Completes the sotto command in zsh. 'sotto help --as zsh' prints this file.\n"
      "local -a commands=(\n";
  for (const verb& each : all_verbs())
    append_all(out, {"  ", zsh_word(concat({each.name, ":", each.summary})), "\n"});
  out +=
      ")\n"
      "if ((CURRENT == 2)); then\n"
      "  _describe command commands\n"
      "  return\n"
      "fi\n"
      "shift words\n"
      "((CURRENT--))\n"
      "case $words[1] in\n";
  for (const verb& described : all_verbs()) {
    append_all(out, {"  ", described.name, ")\n    _arguments -S '--help[Print the help]'"});
    const auto add = [&out](text_pieces parts) {
      append_all(out, {" \\\n      ", zsh_word(concat(parts))});
    };
    for (const option& each : options_of(described)) {
      const char* const repeat = each.repeats() ? "*" : "";
      const std::string action = replaced(zsh_action(each), ":", "\\");
      if (each.is_operand()) {
        add({repeat, ":", each.name, ":", action});
        continue;
      }
      const std::string rest =
          concat({"[", replaced(each.help, "[]:", "\\"), "]",
                  each.is_flag() ? "" : concat({":", each.value, ":", action})});
      add({repeat, each.name, each.is_flag() ? "" : "=", rest});
      if (!each.letter.empty()) add({repeat, each.letter, each.is_flag() ? "" : "+", rest});
    }
    out += " ;;\n";
  }
  return out + "esac\n";
}

int help(const arguments& given) {
  if (const auto form = given.value("--as")) {
    if (*form != "man" && *form != "bash" && *form != "zsh")
      throw usage_error(concat({"--as: '", *form, "' is not man, bash or zsh"}));
    print(*form == "man" ? man_page() : *form == "bash" ? bash_completion() : zsh_completion());
  } else if (const auto name = given.value("COMMAND")) {
    const auto found = std::find_if(all_verbs().begin(), all_verbs().end(),
                                    [&name](const verb& each) { return each.name == *name; });
    if (found == all_verbs().end())
      throw usage_error(concat({"'", *name, "' is not one of ", verb_names()}));
    print(help_text(*found));
  } else {
    print(overview_text());
  }
  return success;
}

}  // namespace

std::vector<option> options_of(const verb& described) {
  std::vector<option> options = described.options;
  if (described.takes_filters)
    options.insert(options.end(), std::begin(filter_options), std::end(filter_options));
  return options;
}

std::string version_line() { return "sotto " + version_text(SOTTO_VERSION); }

std::string overview_text() {
  std::string out = concat({purpose, ".\n\nUsage: sotto COMMAND ...\n\n"});
  for (const verb& each : all_verbs()) {
    append_all(out, {"  ", each.name});
    append_wrapped(out, each.summary, 12);
  }
  out += "\nExamples:\n";
  for (const verb& each : all_verbs()) append_all(out, {"  ", each.examples.at(0).command, "\n"});
  out += '\n';
  append_wrapped(out, exit_statuses, 0);
  return out;
}

std::string help_text(const verb& described) {
  std::string out = concat({"Usage: ", synopsis_of(described), "\n\n"});
  append_wrapped(out, concat({described.summary, ". ", described.details}), 0);
  out += '\n';
  for (const option& each : options_of(described)) {
    if (described.takes_filters && each.name == filter_options[0].name) out += "\nFilters:\n";
    append_all(out, {"  ", label_of(each)});
    append_wrapped(out, each.help, 22);
  }
  out += "\nExamples:\n";
  for (const example& each : described.examples)
    append_all(out, {"  # ", each.purpose, "\n  ", each.command, "\n"});
  return out;
}

verb help_verb() {
  return {.name = "help",
          .summary = "Explain a command",
          .details = "It also prints the man page and the completions, which are installed too.",
          .options = {{.name = "COMMAND", .help = "One of sotto's commands"},
                      {.name = "--as",
                       .value = "FORM",
                       .help = "man for the man page; bash or zsh for that shell's completion",
                       .choices = "man bash zsh"}},
          .examples = {{"Read about one command", "sotto help dump"},
                       {"Have this bash complete the commands", "source <(sotto help --as bash)"}},
          .run = help};
}

}  // namespace sotto_tool
