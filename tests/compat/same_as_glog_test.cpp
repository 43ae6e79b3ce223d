// One program, built against glog and against sotto, must leave the same lines, files and status.
#include <filesystem>
#include <map>
#include <regex>
#include <string>

#include "support/support.hpp"

namespace {

namespace fs = std::filesystem;

// Less the times, thread ids and frames.
std::string comparable(const std::string& text) {
  static const std::regex prefix(R"(([IWEF](\d{4}){1,2}) [\d:]{8}\.\d{6} +\d+ )");
  static const std::regex digits(R"(\d)");
  static const std::regex own_place(R"(logging\.h:\d+\])");
  std::string kept;
  for (std::string line : support::lines_of(text)) {
    if (line.starts_with("    @") || line.starts_with("    #")) continue;
    if (support::contains(line, "RAW: Set VLOG level")) continue;  // glog's own VLOG(1)
    if (!SOTTO_USE_STACKTRACE && line.starts_with("*** Check failure stack trace")) continue;
    // LogAtLevel is a statement in the logger's own header.
    line = std::regex_replace(line, own_place, "logging.h]");
    if (std::smatch found; std::regex_search(line, found, prefix)) {
      line = found.prefix().str() + std::regex_replace(found.str(1), digits, "0") + ' ' +
             found.suffix().str();
    } else if (line.starts_with("Log file created") || line.starts_with("Running duration")) {
      line = std::regex_replace(line, digits, "0");
    }
    kept += line + '\n';
  }
  return kept;
}

std::string comparable_name(const fs::path& path) {
  static const std::regex stamp(R"(\d{8}-\d{6}\.\d+)");
  return std::regex_replace(path.filename().string(), stamp, "STAMP");
}

std::string outcome(const std::string& build, const support::environment& env,
                    const support::command& args) {
  const support::scratch_folder folder;
  fs::create_symlink(support::built("tests/compat/" + build), folder / "app");
  fs::create_directory(folder / "logs");
  support::run_options options{.env = env, .args = args, .directory = folder.path()};
  options.env.insert({{"GLOG_log_dir", "logs"}, {"TERM", "xterm"}});
  const auto child = support::run({folder / "app"}, options);

  std::map<std::string, std::string> files;
  for (const auto& each : fs::directory_iterator(folder / "logs")) {
    files[comparable_name(each)] = each.is_symlink()
                                       ? "link to " + comparable_name(fs::read_symlink(each)) + '\n'
                                       : comparable(support::read_file(each));
  }
  std::string text = "status " + std::to_string(child.status) + ", signal " +
                     std::to_string(child.signal) + "\n== stdout\n" + comparable(child.out) +
                     "== stderr\n" + comparable(child.err);
  for (const auto& [name, content] : files)
    text.append("== ").append(name).append("\n").append(content);
  return text;
}

void expect_the_same(support::environment env, const support::command& args) {
  std::string variables;
  for (const auto& [name, value] : env) variables.append(name).append("=").append(value) += ' ';
  CAPTURE(variables, args);
  const std::string expected = outcome("on_glog", env, args);
  REQUIRE(support::lines_of(expected).size() > 3);
  for (const char* mode : {"sync", "async"}) {
    CAPTURE(mode);
    env["SOTTO_MODE"] = mode;
    CHECK(outcome("on_sotto", env, args) == expected);
  }
}

}  // namespace

TEST_CASE("GLOG_ variables act as they do on glog") {
  for (const support::environment& env : std::vector<support::environment>{
           {},
           {{"GLOG_v", "2"}},
           {{"GLOG_v", "-1"}},
           {{"GLOG_vmodule", "glog_part=2"}},
           {{"GLOG_vmodule", "glog_p?rt=0,glog_*=2,glog_program=1"}, {"GLOG_v", "3"}},
           {{"GLOG_vmodule", "program=3,glog_program.cpp=3,compat/*=3"}},
           {{"GLOG_minloglevel", "1"}, {"GLOG_v", "1"}},
           {{"GLOG_minloglevel", "2"}},
           {{"GLOG_logtostderr", "1"}},
           {{"GLOG_logtostderr", ""}},
           {{"GLOG_logtostderr", "Yes"}},
           {{"GLOG_logtostderr", "on"}},
           {{"GLOG_alsologtostderr", "true"}},
           {{"GLOG_logtostdout", "1"}},
           {{"GLOG_logtostdout", "1"}, {"GLOG_logtostderr", "1"}},
           {{"GLOG_logtostdout", "1"}, {"GLOG_colorlogtostdout", "1"}},
           {{"GLOG_logtostdout", "1"}, {"GLOG_colorlogtostderr", "1"}},
           {{"GLOG_colorlogtostderr", "1"}},
           {{"GLOG_colorlogtostderr", "1"}, {"TERM", "dumb"}},
           {{"GOOGLE_LOGTOSTDERR", "1"}},
           {{"GOOGLE_ALSOLOGTOSTDERR", "1"}},
           {{"GOOGLE_LOGTOSTDERR", "1"}, {"GLOG_logtostderr", "0"}},
           {{"GLOG_log_prefix", "0"}},
           {{"GLOG_log_year_in_prefix", "0"}},
           {{"GLOG_log_utc_time", "1"}},
           {{"GLOG_timestamp_in_logfile_name", "0"}},
           {{"GLOG_logbuflevel", "-1"}, {"GLOG_logbufsecs", "0"}},
           {{"GLOG_log_dir", ""}, {"TMPDIR", "logs"}},
       }) {
    expect_the_same(env, {"levels"});
  }
}

TEST_CASE("command-line flags act as they do on glog") {
  expect_the_same({{"GLOG_v", "1"}}, {"levels", "--v=2", "--stderrthreshold=1"});
  expect_the_same({}, {"levels", "--vmodule=glog_part=1", "--logtostderr"});
}

TEST_CASE("command-line flags act though a library with `local: *` has flags of its own") {
  const auto child =
      support::run({support::built("tests/compat/with_closed_library"), "--logtostderr", "--v=1"});
  CHECK(child.err == "host verbose\nplugin 1\nplugin verbose 1\nplugin 2\nhost again\n");
}

TEST_CASE("statements and functions act as they do on glog") {
  for (const char* part : {"operands", "forms", "stores", "destinations", "sinks"}) {
    expect_the_same({}, {part});
    expect_the_same({{"GLOG_v", "1"}, {"GLOG_alsologtostderr", "1"}}, {part});
  }
  expect_the_same({{"GLOG_minloglevel", "1"}}, {"forms"});
  expect_the_same({}, {"shutdown"});
  expect_the_same({}, {"late_folder"});
}

TEST_CASE("failures read as they do on glog") {
  for (const char* how :
       {"fatal",    "check", "numbers", "characters",  "bytes", "texts", "objects", "containers",
        "pointers", "null",  "c_texts", "letter_case", "below", "above", "doubles", "errno",
        "assert",   "debug", "late",    "function",    "signs", "sink"}) {
    expect_the_same({}, {how});
  }
}

TEST_CASE("a project's own severities, checks, loggers and prefixes act as they do on glog") {
  for (const char* part :
       {"macros", "parts", "copies", "loggers", "shutdown", "prefixes", "cleaner", "times",
        "folders", "call", "index", "bound", "operator", "class"}) {
    expect_the_same({}, {std::string("own_") + part});
  }
  expect_the_same({{"GLOG_log_dir", ""}, {"TMPDIR", "logs"}}, {"own_folders"});
}
