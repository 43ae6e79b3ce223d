// Variables and fields: what each does, which wins, and what a bad value is told.
#include <fmt/format.h>

#include <algorithm>
#include <sotto/configure.hpp>
#include <sotto/log.hpp>
#include <string>
#include <vector>

#include "process/settings/setting_table.hpp"
#include "support/logging.hpp"
#include "support/support.hpp"

namespace {

using setting_table::row;
using setting_table::rows;
using strings = std::vector<std::string>;
using support::ContainsSubstring;

const row& row_of(const std::string& variable) {
  return *std::find_if(rows().begin(), rows().end(),
                       [&](const row& each) { return each.variable == variable; });
}

strings warnings_of(const support::run_result& child) {
  strings lines = support::lines_of(child.err);
  std::erase_if(lines, [](const std::string& line) { return !line.starts_with("sotto: "); });
  return lines;
}

enum class field { unset, set };

// Runs a row's exercise, checks whether the effect shows, and returns the child's warnings.
strings expect(bool effect, const row& setting, const std::string& value, field use) {
  const support::scratch_folder folder;
  support::environment env = setting.needs;
  env["XDG_RUNTIME_DIR"] = folder.path();
  if (!value.empty()) env[setting.variable] = value;
  const auto child = support::run_scenario(
      "exercises_a_setting",
      {.env = env,
       .args = {setting.variable, use == field::set ? "set" : "unset", effect ? "30000" : "400"},
       .directory = folder.path()});
  CAPTURE(setting.variable, value, use == field::set, child);
  CHECK(setting.has_effect({child, folder.path()}) == effect);
  return warnings_of(child);
}

}  // namespace

CHILD_SCENARIO(exercises_a_setting) {
  const row& setting = row_of(args.at(0));
  if (args.at(1) == "set") {
    if (const auto error = sotto::configure(setting.field)) fmt::print("error: {}", *error);
  }
  setting.exercise(setting_table::patience(std::stoi(args.at(2))));
}

TEST_CASE("each variable and its field do the same, and the environment has the last word") {
  for (const row& setting : rows()) {
    if (setting.variable == "SOTTO_BACKTRACE" && !SOTTO_USE_STACKTRACE) continue;
    if (setting.variable == "SOTTO_CHILD_MODE" && support::is_emulated()) {
      support::note_skipped("a forked child cannot start a thread here");
      continue;
    }
    CAPTURE(setting.variable);
    expect(false, setting, "", field::unset);
    expect(true, setting, setting.value, field::unset);
    expect(true, setting, "", field::set);
    const bool field_stays =
        setting.variable == "SOTTO_ON_FATAL" || setting.variable == "SOTTO_REDACT";
    expect(field_stays, setting, setting.rival, field::set);

    if (setting.variable == "SOTTO_REDACT") continue;  // it refuses nothing
    const strings warnings = expect(false, setting, setting.bad, field::unset);
    REQUIRE(warnings.size() == 1);
    CHECK_THAT(warnings[0], support::StartsWith("sotto: " + setting.variable + ": "));
  }
}

TEST_CASE("the table and the manual cover every setting") {
  // A new field stops this from compiling.
  [[maybe_unused]] const auto [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w,
                               x, y, z, aa, ab, ac, ad] = sotto::settings{};
  CHECK(rows().size() == 29);  // file_on_rotate has no variable

  const std::string manual = support::read_file(support::source("docs/settings.md"));
  for (const row& setting : rows()) {
    CAPTURE(setting.variable);
    CHECK(support::contains(manual, "| `" + setting.variable + "` |"));
  }
}

TEST_CASE("other spellings have the effect of the usual ones") {
  CHECK(expect(true, row_of("SOTTO_FORMAT"), "jsonl", field::unset).empty());
  CHECK(expect(true, row_of("SOTTO_FIELDS"), "env=\"prod\" note='a, b'", field::unset).empty());
  CHECK(expect(true, row_of("SOTTO_REDACT"), "\"token|password\"", field::unset).empty());
  CHECK(expect(false, row_of("SOTTO_FILE"), "off", field::set).empty());
}

CHILD_SCENARIO(prints_history) {
  if (!args.empty()) SOTTO_CHECK(!sotto::configure({.record = args[0]}));
  SOTTO_ERROR("<error>");
  SOTTO_DEBUG("<debug>");
  SOTTO_TRACE("<trace>");
  for (const char* word : {"error", "debug", "trace"}) {
    if (support::contains(sotto::recent_history(), fmt::format("<{}>", word)))
      fmt::print("{} ", word);
  }
  for (const auto& file : std::filesystem::directory_iterator("."))
    fmt::print("{}", file.path().filename().string());
}

TEST_CASE("the recorder is turned on and off as people would expect") {
  const auto recorded = [](support::environment env, const strings& args = {}) {
    const support::scratch_folder folder;
    env["XDG_RUNTIME_DIR"] = folder.path();
    return support::run_scenario("prints_history",
                                 {.env = env, .args = args, .directory = folder.path()})
        .out;
  };
  CHECK(recorded({{"SOTTO_RECORD", "on"}}) == "error debug sotto");
  CHECK(recorded({{"SOTTO_RECORD_FILE", "a"}}) == "error debug a");
  CHECK(recorded({{"SOTTO_RECORD_FILE", "a"}}, {"trace"}) == "error debug trace a");
  CHECK(recorded({{"SOTTO_RECORD_FILE", "a"}, {"SOTTO_RECORD", "off"}}).empty());
  CHECK(recorded({{"SOTTO_RECORD", "off"}}, {"trace"}).empty());
  CHECK(recorded({}, {"off"}).empty());
}

TEST_CASE("a bad or blank variable leaves the program's own choice in force") {
  CHECK(expect(true, row_of("SOTTO_MODE"), "fast", field::set).size() == 1);
  CHECK(expect(true, row_of("SOTTO_MODE"), " ", field::set).empty());
}

CHILD_SCENARIO(configures_in_steps) {
  const auto configure = [](const sotto::settings& changes) {
    if (const auto error = sotto::configure(changes)) fmt::print("{}\n", *error);
  };
  configure({.spec = "debug", .format = "{message}"});
  SOTTO_DEBUG("1");
  configure({.file = "a.log"});
  SOTTO_DEBUG("2");
  configure({.spec = "off", .file = "never.log", .format = "{mesage}"});
  configure({.spec = "loud", .file = "never.log"});
  configure({.file = "never.log", .file_count = -1});
  SOTTO_DEBUG("3");
  configure({.file = "b.log", .format = "<{message}>"});
  SOTTO_DEBUG("4");
  configure({.file = ""});
  SOTTO_DEBUG("5");
}

TEST_CASE("configure changes only what it sets, from then on, and nothing if a value is bad") {
  const support::scratch_folder folder;
  const auto child = support::run_scenario("configures_in_steps",
                                           {.env = {{"SOTTO_MODE", support::each_mode_name()},
                                                    {"SOTTO_FLUSH", GENERATE("always", "error")},
                                                    {"SOTTO_CLOCK", "sundial"}},
                                            .directory = folder.path()});
  CAPTURE(child);
  CHECK(warnings_of(child).size() == 1);
  CHECK_THAT(child.err, support::EndsWith("\n1\n<5>\n"));
  CHECK(support::read_file(folder / "a.log") == "2\n3\n");
  CHECK(support::read_file(folder / "b.log") == "<4>\n");
  CHECK_FALSE(std::filesystem::exists(folder / "never.log"));

  const strings errors = support::lines_of(child.out);
  REQUIRE(errors.size() == 3);
  CHECK_THAT(errors[0], ContainsSubstring("mesage"));
  CHECK_THAT(errors[1], ContainsSubstring("loud"));
  CHECK_THAT(errors[2], ContainsSubstring("file_count"));
}

CHILD_SCENARIO(logs_each_level) {
  SOTTO_WARNING("warning");
  SOTTO_INFO("info");
  SOTTO_VLOG(0, "verbose");
}

TEST_CASE("other libraries' variables change nothing") {
  const support::scratch_folder folder;
  support::environment env = GENERATE(
      support::environment{{"SPDLOG_LEVEL", "trace"}, {"GLOG_v", "9"}, {"TVM_LOG_DEBUG", "*=9"}},
      support::environment{
          {"SPDLOG_LEVEL", "off"}, {"GLOG_minloglevel", "3"}, {"GLOG_log_dir", "."}});
  env["SOTTO_FORMAT"] = "{message}";
  const auto child =
      support::run_scenario("logs_each_level", {.env = env, .directory = folder.path()});
  CHECK(child.err == "warning\ninfo\n");
  CHECK(std::filesystem::is_empty(folder.path()));
}

CHILD_SCENARIO(rotates_beside_old_files) {
  sotto::settings wanted{.file = "app.log", .file_size = 1024};
  if (args.at(0) == "count") wanted.file_count = 1;
  if (args.at(0) == "age") wanted.file_age = std::chrono::hours(1);
  SOTTO_CHECK(!sotto::configure(wanted));
  for (int i = 0; i < 30; ++i) SOTTO_INFO("{:100}", i);
}

TEST_CASE("while a count or an age is refused nothing is deleted, whoever gave the other") {
  struct story {
    std::string from_program;
    support::environment env;
    bool deletes;
  };
  for (const story& each :
       std::vector<story>{{"count", {}, true},
                          {"age", {}, true},
                          {"count", {{"SOTTO_FILE_AGE", "6M"}}, false},
                          {"count", {{"SOTTO_FILE_COUNT", "many"}}, false},
                          {"age", {{"SOTTO_FILE_COUNT", "many"}}, false},
                          {"", {{"SOTTO_FILE_AGE", "30"}, {"SOTTO_FILE_COUNT", "1"}}, false},
                          {"", {{"SOTTO_FILE_AGE", "1h"}, {"SOTTO_FILE_COUNT", "1.000"}}, false}}) {
    const support::scratch_folder folder;
    const std::filesystem::path old = folder / "app.log.1";
    support::write_file(old, "old\n");
    last_write_time(old, last_write_time(old) - std::chrono::hours(48));
    const auto child = support::run_scenario(
        "rotates_beside_old_files",
        {.env = each.env, .args = {each.from_program}, .directory = folder.path()});
    CAPTURE(each.from_program, each.env, child);
    bool is_kept = false;
    for (const auto& file : std::filesystem::directory_iterator(folder.path()))
      is_kept = is_kept || support::read_file(file.path()) == "old\n";
    CHECK(is_kept == !each.deletes);
  }
}
