// SOTTO_WATCH: a file that holds the spec of a running process.
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <deque>
#include <filesystem>
#include <sotto/configure.hpp>
#include <sotto/log.hpp>
#include <string>
#include <thread>

#include "support/support.hpp"

namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using support::ContainsSubstring;
using support::write_file;

// The loudest verbosity that is on in this file, or -1.
int verbosity() {
  int level = -1;
  while (level < 99 && SOTTO_IS_ON(V(level + 1))) ++level;
  return level;
}

bool verbosity_becomes(int level) {
  return support::wait_until([&] { return verbosity() == level; });
}

// The time in which an edit is promised to act.
void let_edits_act() { std::this_thread::sleep_for(std::chrono::seconds(1)); }

void replace(const fs::path& path, std::string_view content) {
  write_file("new", content);
  fs::rename("new", path);
}

void repoint(const fs::path& link, const fs::path& target) {
  fs::create_symlink(target, "new");
  fs::rename("new", link);
}

support::run_options watching(const support::scratch_folder& folder,
                              std::vector<std::string> args = {}) {
  return {.env = {{"SOTTO_WATCH", "spec"}, {"SOTTO_LOG", "7"}},
          .args = std::move(args),
          .directory = folder.path()};
}

// These children mostly sleep, so they run side by side, one for each argument.
template <class Check>
void for_each_child(const char* scenario, const std::vector<std::string>& arguments, Check check) {
  std::deque<support::scratch_folder> folders;
  std::deque<support::process> children;
  for (const std::string& argument : arguments) {
    children.emplace_back(support::scenario(scenario),
                          watching(folders.emplace_back(), {argument}));
  }
  for (std::size_t i = 0; i < children.size(); ++i) {
    const auto child = children[i].wait();
    CAPTURE(arguments[i], child);
    check(arguments[i], child);
  }
}

}  // namespace

CHILD_SCENARIO(prints_verbosity) { fmt::print("{}", verbosity()); }

TEST_CASE("the watched file is in force from the first statement, however it was saved") {
  const std::string content = GENERATE(
      "info,watch_test=3"s, "info\nwatch_test=3\n"s, "info\r\n\r\nwatch_test = 3\r\n"s,
      "info\rwatch_test=3\r"s, "\xef\xbb\xbfwatch_test=3\r\n"s,
      "\xef\xbb\xbf# note\r\nwatch_test=3"s,
      "# a comment, with=separators; too\n\tINFO;\nwatch_test=3  # why\n#watch_test=9\n"s,
      "watch_test=3#why\n"s, "export SOTTO_LOG=3\n"s, "SOTTO_LOG='info,watch_test=3' # why"s,
      "Environment=\"SOTTO_LOG=watch_test=3\""s, "SOTTO_LOG: \"3\"\r\n"s, "\"err,watch_test=3\""s);
  const support::scratch_folder folder;
  write_file(folder / "spec", content);
  const auto child = support::run_scenario("prints_verbosity", watching(folder));
  CAPTURE(content);
  CHECK(child.out == "3");
  CHECK(child.err.empty());
}

CHILD_SCENARIO(prints_spec) { fmt::print("{}", sotto::get_spec()); }

TEST_CASE("a '#' in a condition's quoted value begins no comment") {
  const support::scratch_folder folder;
  write_file(folder / "spec", GENERATE("[room='#1']=3", "[room='#1']=3 # it's [a='#2']",
                                       "SOTTO_LOG=\"[room='#1']=3\"#why"));
  const auto child = support::run_scenario("prints_spec", watching(folder));
  CHECK(child.out == "[room='#1']=3");
  CHECK(child.err.empty());
}

CHILD_SCENARIO(edits_the_spec) {
  const std::string& how = args.at(0);
  fs::create_directory("v1");
  fs::create_directory("v2");
  write_file("v1/spec", "1");
  write_file("v2/spec", "2");
  fs::create_symlink("v1", "data");
  if (how.starts_with("link")) {
    fs::create_symlink("data/spec", "spec");
  } else {
    write_file("spec", "1");
  }
  fmt::print("before={}", verbosity());

  const auto first_written = fs::last_write_time("spec");
  if (how == "in place" || how == "link: edit the target") write_file("spec", "2");
  if (how == "rename") replace("spec", "2");
  if (how == "link: repoint it") repoint("spec", "v2/spec");
  if (how == "link: repoint a folder on its way") repoint("data", "v2");
  if (how == "same size and time") {
    write_file("spec", "2");
    fs::last_write_time("spec", first_written);
  }
  if (how == "after a change of directory") {
    fs::current_path("v1");
    write_file("../spec", "2");
  }
  fmt::print(" follows={}", verbosity_becomes(2));
}

TEST_CASE("an edit changes the spec, however it is made") {
  for_each_child("edits_the_spec",
                 {"in place", "rename", "same size and time", "after a change of directory",
                  "link: edit the target", "link: repoint it", "link: repoint a folder on its way"},
                 [](const std::string&, const auto& child) {
                   CHECK(child.out == "before=1 follows=true");
                   CHECK(child.err.empty());
                 });
}

// The argument is both the damage to do and the cause that the warning should name.
CHILD_SCENARIO(spoils_the_spec) {
  const std::string& cause = args.at(0);
  write_file("spec", "1");
  fmt::print("before={}", verbosity());
  if (cause == "loud") replace("spec", "5\nother=loud\n");
  if (cause == "line 3") replace("spec", "5\r\n# note\r\nother=\r\n");
  if (cause == "line 2") replace("spec", "5\rother=\r");
  if (cause == "what follows") replace("spec", "5\nexport SOTTO_RECORD=debug");
  if (cause == "64 KiB") replace("spec", "5" + std::string(1 << 16, ','));
  if (cause == "UTF-16") replace("spec", "\xff\xfe\x35\0"s);
  if (cause == "No such file") fs::remove("spec");
  if (cause == "regular file") {
    mkfifo("new", 0600);
    fs::rename("new", "spec");
  }
  let_edits_act();
  fmt::print(" after={}", verbosity());
  replace("spec", "2");
  fmt::print(" recovers={}", verbosity_becomes(2));
}

TEST_CASE("a bad or missing file leaves the spec as it was, and warns once") {
  for_each_child("spoils_the_spec",
                 {"loud", "line 3", "line 2", "what follows", "64 KiB", "UTF-16", "No such file",
                  "regular file"},
                 [](const std::string& cause, const auto& child) {
                   CHECK(child.out == "before=1 after=1 recovers=true");
                   CHECK(support::lines_of(child.err).size() == 1);
                   CHECK_THAT(child.err, ContainsSubstring("/spec") && ContainsSubstring(cause));
                 });
}

CHILD_SCENARIO(changes_its_mind) {
  const std::string& story = args.at(0);
  if (story == "the file comes late") {
    const bool environment_applies = verbosity() == 7;
    replace("spec", "2");
    return fmt::print("{}", environment_applies && verbosity_becomes(2));
  }
  write_file("spec", "1");
  if (verbosity() != 1) return;

  if (story == "the file is emptied") {
    replace("spec", "# nothing for now\n");
    fmt::print("{}", verbosity_becomes(-1));
  } else if (story == "set_spec holds until the next edit") {
    (void)sotto::set_spec("4");
    let_edits_act();
    const bool held = verbosity() == 4;
    replace("spec", "2");
    fmt::print("{}", held && verbosity_becomes(2));
  } else if (story == "a forked child watches too") {
    const pid_t child = fork();
    if (child == 0) _exit(verbosity_becomes(2) ? 0 : 1);
    replace("spec", "2");
    int status = 1;
    waitpid(child, &status, 0);
    fmt::print("{}", status == 0 && verbosity_becomes(2));
  }
}

TEST_CASE("the latest word on the spec wins") {
  std::vector<std::string> stories{"the file comes late", "the file is emptied",
                                   "set_spec holds until the next edit"};
  if (support::forked_child_may_start_threads()) stories.emplace_back("a forked child watches too");
  for_each_child("changes_its_mind", stories,
                 [](const std::string&, const auto& child) { CHECK(child.out == "true"); });
  if (!support::forked_child_may_start_threads())
    return support::note_skipped("a forked child cannot start a thread here");
}

CHILD_SCENARIO(watches_one_file_then_another) {
  write_file("a", "1");
  write_file("b", "2");
  for (const char* path : {"a", "b", ""}) {
    (void)sotto::configure({.watch = path});
    fmt::print("{}={} ", *path ? path : "none", verbosity());
  }
  replace("a", "3");
  replace("b", "3");
  let_edits_act();
  fmt::print("later={}", verbosity());
}

TEST_CASE("configure starts, moves and ends the watch") {
  const support::scratch_folder folder;
  CHECK(support::run_scenario("watches_one_file_then_another", {.directory = folder.path()}).out ==
        "a=1 b=2 none=2 later=2");
}
