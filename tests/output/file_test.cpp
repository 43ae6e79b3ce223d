// Log files on a healthy disk: rotation, retention, sharing, and changes from outside.
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <deque>
#include <filesystem>
#include <sotto/configure.hpp>
#include <sotto/log.hpp>
#include <sotto/sink.hpp>
#include <string>

#include "output/log_files.hpp"
#include "support/logging.hpp"
#include "support/skipped_time.hpp"
#include "support/support.hpp"

namespace fs = std::filesystem;
using namespace log_files;

namespace {

bool input_is_closed(int wait_ms) {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN, .revents = 0};
  return poll(&input, 1, wait_ms) > 0;
}

bool gets_records(const std::string& path) {
  return support::wait_until([&] { return support::contains(support::read_file(path), "\n"); });
}

}  // namespace

CHILD_SCENARIO(logs_range) { log_numbered(std::stoi(args.at(0)), std::stoi(args.at(1))); }

// Logs a record every few milliseconds until stdin is closed, then prints how many.
CHILD_SCENARIO(keeps_logging) {
  int count = 0;
  for (; !input_is_closed(2); ++count) log_numbered(count, count + 1);
  fmt::print("{}", count);
}

TEST_CASE("a path alone is enough: folders are made, and the console falls silent") {
  const log_folder folder;
  const auto child = support::run_scenario(
      "logs_range",
      folder.options({{"SOTTO_FILE", "a/b/app-%p.log"}, {"SOTTO_MODE", support::each_mode_name()}},
                     {"0", "3"}));
  CAPTURE(child);
  CHECK((child.err.empty() && child.out.empty()));
  CHECK(support::read_lines(folder / fmt::format("a/b/app-{}.log", child.pid)) == numbered(0, 3));
}

TEST_CASE("the console can get a copy of the file") {
  const log_folder folder;
  const auto child = support::run_scenario(
      "logs_range",
      folder.options({{"SOTTO_CONSOLE", "stderr"}, {"SOTTO_MODE", support::each_mode_name()}},
                     {"0", "3"}));
  CHECK(support::lines_of(child.err) == numbered(0, 3));
  CHECK(folder.lines() == numbered(0, 3));
}

// Writes to the given descriptor itself, between its records.
CHILD_SCENARIO(prints_and_logs) {
  for (int i = 0; i < 6; i += 2) {
    log_numbered(i, i + 1);
    sotto::flush();
    dprintf(std::stoi(args.at(0)), "%s\n", numbered(i + 1).c_str());
  }
}

TEST_CASE("a log that is also one of the program's own streams has both whole") {
  if (support::is_emulated()) return support::note_skipped("the shell cannot run this program");
  const auto [path, descriptor] = GENERATE(table<std::string, std::string>({{"/dev/stdout", "1"},
                                                                            {"/dev/stderr", "2"},
                                                                            {"/dev/fd/7", "7"},
                                                                            {"link", "1"},
                                                                            {"out", "1"}}));
  const log_folder folder;
  fs::create_symlink("/dev/stdout", folder / "link");
  support::command words{"sh", "-c", fmt::format(R"(exec "$@" {}>out)", descriptor), "sh"};
  for (const std::string& word : support::scenario("prints_and_logs")) words.push_back(word);
  support::run(words,
               folder.options({{"SOTTO_FILE", path}, {"SOTTO_MODE", support::each_mode_name()}},
                              {descriptor}));
  CAPTURE(path);
  CHECK(support::read_lines(folder / "out") == numbered(0, 6));
}

TEST_CASE("/dev/stdout works when it is a socket, as under systemd") {
  std::array<int, 2> ends{};
  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
  const log_folder folder;
  support::run_options options = folder.options({{"SOTTO_FILE", "/dev/stdout"}}, {"1"});
  options.out_fd = ends[1];
  CHECK(support::run_scenario("prints_and_logs", options).err.empty());
  std::string text(6 * record_size, ' ');
  CHECK(recv(ends[0], text.data(), text.size(), MSG_DONTWAIT) == std::ssize(text));
  CHECK(support::lines_of(text) == numbered(0, 6));
  for (const int end : ends) close(end);
}

CHILD_SCENARIO(forks_and_logs) {
  log_numbered(0, 1);
  const pid_t child = fork();
  if (child == 0) {
    log_numbered(1, 2);
    _exit(0);
  }
  waitpid(child, nullptr, 0);
  log_numbered(2, 3);
  fmt::print("{}", child);
}

TEST_CASE("with %p a forked child gets a file of its own") {
  const log_folder folder;
  const auto parent = support::run_scenario(
      "forks_and_logs",
      folder.options({{"SOTTO_FILE", "%p.log"}, {"SOTTO_MODE", support::each_mode_name()}}));
  CHECK(support::read_lines(folder / fmt::format("{}.log", parent.pid)) ==
        strings{numbered(0), numbered(2)});
  CHECK(support::read_lines(folder / (parent.out + ".log")) == numbered(1, 2));
}

CHILD_SCENARIO(changes_directory) {
  log_numbered(0, 1);
  fs::create_directory("elsewhere");
  fs::current_path("elsewhere");
  log_numbered(1, 50);
  if (sotto::configure({.file_count = 20})) return;
  log_numbered(50, 100);
}

TEST_CASE("a relative path stays where it was when the program changes directory") {
  const log_folder folder;
  support::run_scenario("changes_directory",
                        folder.options({{"SOTTO_FILE", "app.log"}, {"SOTTO_FILE_SIZE", "1K"}}));
  CHECK(folder.lines() == numbered(0, 100));
  CHECK(fs::is_empty(folder / "elsewhere"));
}

TEST_CASE("files rotate at their size, between records, and the oldest go") {
  const log_folder folder;
  const auto child = support::run_scenario(
      "logs_range", folder.options({{"SOTTO_FILE_SIZE", "1K"},
                                    {"SOTTO_FILE_COUNT", "2"},
                                    {"SOTTO_FLUSH", GENERATE("always", "error")},
                                    {"SOTTO_MODE", support::each_mode_name()}},
                                   {"0", "170"}));
  CHECK(child.err.empty());
  CHECK(folder.names() == strings{"app.log", "app.log.1", "app.log.2"});
  CHECK(support::read_lines(folder.rotated(2)) == numbered(96, 128));
  CHECK(support::read_lines(folder.rotated(1)) == numbered(128, 160));
  CHECK(support::read_lines(folder.live()) == numbered(160, 170));
}

TEST_CASE("the edges of size and count") {
  const log_folder folder;
  const std::string mode = support::each_mode_name();
  const auto run = [&](const char* size, const char* count) {
    support::run_scenario("logs_range", folder.options({{"SOTTO_FILE_SIZE", size},
                                                        {"SOTTO_FILE_COUNT", count},
                                                        {"SOTTO_MODE", mode}},
                                                       {"0", "40"}));
  };
  SECTION("size 0 never rotates") {
    run("0", "2");
    CHECK(support::read_lines(folder.live()) == numbered(0, 40));
  }
  SECTION("count 0 keeps every file") {
    run("1K", "0");
    CHECK(folder.names() == strings{"app.log", "app.log.1"});
    CHECK(folder.lines() == numbered(0, 40));
  }
  SECTION("a lower count removes what an earlier run kept") {
    run("100B", "9");
    run("100B", "1");
    CHECK(folder.names() == strings{"app.log", "app.log.1"});
  }
  SECTION("a record larger than the size gets a file to itself") {
    run("10B", "2");
    CHECK(folder.names().size() == 3);
    CHECK(folder.lines() == numbered(37, 40));
  }
}

TEST_CASE("a symbolic link is written through but never rotated, which gives one warning") {
  const log_folder folder;
  fs::create_symlink("target", folder.live());
  const auto child = support::run_scenario(
      "logs_range", folder.options({{"SOTTO_FILE_SIZE", "1K"}}, {"0", "100"}));
  CHECK(folder.names() == strings{"app.log", "target"});
  CHECK(support::read_lines(folder / "target") == numbered(0, 100));
  CHECK(support::count(child.err, "symbolic link") == 1);
}

TEST_CASE("a record of several lines is never split between two files") {
  const support::quiet_console quiet(support::each_mode());
  const log_folder folder;
  {
    const auto handle = sotto::add_sink(
        sotto::file_sink{.path = folder.live(), .size = 100, .count = 99}, {.format = "{message}"});
    for (int i = 0; i < 50; ++i) SOTTO_INFO("first\nsecond\nthird");
  }
  CHECK(folder.lines().size() == 150);
  for (const std::string& name : folder.names()) {
    CHECK(support::read_file(folder / name).starts_with("first"));
  }
}

TEST_CASE("over fifty short runs the limits hold, and files with similar names are untouched") {
  const log_folder folder;
  const strings bystanders{"app.log.01",   "app.log.1.gz", "app.log.2026", "app.log.bak",
                           "app.log.lock", "app.log1",     "my-app.log.1"};
  for (const std::string& name : bystanders) support::write_file(folder / name, name);

  for (int run = 0; run < 50; ++run) {
    support::run_scenario("logs_range",
                          folder.options({{"SOTTO_FILE_SIZE", "1K"},
                                          {"SOTTO_FILE_COUNT", "3"},
                                          {"SOTTO_MODE", run % 2 == 0 ? "sync" : "async"}},
                                         {std::to_string(run * 7), std::to_string(run * 7 + 7)}));
    REQUIRE(fs::file_size(folder.live()) <= 1024);
  }
  CHECK(folder.lines() == numbered(7 * 32, 350));
  CHECK(folder.names().size() == bystanders.size() + 4);
  for (const std::string& name : bystanders) CHECK(support::read_file(folder / name) == name);
}

CHILD_SCENARIO(logs_range_on_cue) {
  fmt::print(stderr, "ready");
  input_is_closed(-1);
  log_numbered(std::stoi(args.at(0)), std::stoi(args.at(1)));
}

TEST_CASE("four processes share a rotating file: every line is whole and there once") {
  constexpr int each = 4000;
  constexpr std::size_t size = 8 * 1024;
  const log_folder folder;
  const support::environment env{{"SOTTO_FILE_SIZE", std::to_string(size)},
                                 {"SOTTO_FILE_COUNT", "1000"},
                                 {"SOTTO_MODE", support::each_mode_name()}};
  std::deque<support::process> children;
  for (int first = 0; first < 4 * each; first += each) {
    children.emplace_back(
        support::scenario("logs_range_on_cue"),
        folder.options(env, {std::to_string(first), std::to_string(first + each)}));
    REQUIRE(children.back().wait_for_output("ready"));
  }
  for (auto& child : children) child.send("go");
  for (auto& child : children) CHECK(child.wait().err == "ready");

  strings found = folder.lines();
  strings expected = numbered(0, 4 * each);
  std::sort(found.begin(), found.end());
  std::sort(expected.begin(), expected.end());
  REQUIRE(found.size() == expected.size());
  CHECK((found == expected));

  // Each process may add one write to a file that another has just filled, and none rotates a
  // file that another has just begun.
  for (int age = 1; fs::exists(folder.rotated(age)); ++age) {
    CHECK(fs::file_size(folder.rotated(age)) < 2 * size);
    CHECK(fs::file_size(folder.rotated(age)) > size / 2);
  }
}

// Changes the live file as another program would, and logs again a second later.
CHILD_SCENARIO(outlives_its_file) {
  const fs::path live = "logs/app.log";
  log_numbered(0, 20);
  sotto::flush();
  if (args.at(0) == "rename") fs::rename(live, "logs/moved");
  if (args.at(0) == "delete") fs::remove(live);
  if (args.at(0) == "delete the folder") fs::remove_all("logs");
  if (args.at(0) == "truncate") fs::resize_file(live, 0);
  support::skip_time(std::chrono::seconds(1));
  log_numbered(20, 40);
}

TEST_CASE("a second after the live file is taken away, records reach the configured path") {
  std::deque<log_folder> folders;
  std::deque<support::process> children;
  for (const char* mode : {"sync", "async"}) {
    for (const char* change : {"rename", "delete", "delete the folder", "truncate"}) {
      const support::environment env{
          {"SOTTO_FILE", "logs/app.log"}, {"SOTTO_FILE_SIZE", "1K"}, {"SOTTO_MODE", mode}};
      children.emplace_back(support::scenario("outlives_its_file"),
                            folders.emplace_back().options(env, {change}));
    }
  }
  for (std::size_t i = 0; i < children.size(); ++i) {
    CAPTURE(i);
    CHECK(children[i].wait().err.empty());
    CHECK(support::read_lines(folders[i] / "logs/app.log") == numbered(20, 40));
  }
}

TEST_CASE("logrotate works, by moving and by copytruncate") {
  const std::string logrotate =
      support::is_installed("logrotate") ? "logrotate" : "/usr/sbin/logrotate";
  if (!support::is_installed(logrotate)) return support::note_skipped("logrotate is not installed");
  const std::string method = GENERATE("create", "nocreate", "copytruncate");
  const log_folder folder;
  support::write_file(folder / "conf",
                      fmt::format("{} {{\nrotate 5\n{}\n}}\n", folder.live(), method));
  fs::permissions(folder / "conf", fs::perms::owner_read);
  support::process child(
      support::scenario("keeps_logging"),
      folder.options({{"SOTTO_FILE_SIZE", "0"}, {"SOTTO_MODE", support::each_mode_name()}}));
  REQUIRE(gets_records(folder.live()));
  const auto rotation = support::run({logrotate, "-f", "-s", folder / "state", folder / "conf"});
  CAPTURE(method, rotation);
  REQUIRE(rotation.status == 0);
  REQUIRE(gets_records(folder.live()));
  const int count = std::stoi(child.wait().out);

  const strings before = support::read_lines(folder.rotated(1));
  const strings after = support::read_lines(folder.live());
  CHECK(before == numbered(0, static_cast<int>(before.size())));
  CHECK(after == numbered(count - static_cast<int>(after.size()), count));
  // logrotate itself drops what is written between its copy and its truncation.
  if (method != "copytruncate") CHECK(folder.lines() == numbered(0, count));
}

CHILD_SCENARIO(reports_what_is_written) {
  const auto report = [](const char* step) {
    fmt::print("{}={} ", step, support::read_lines("app.log").size());
  };
  SOTTO_INFO("waits");
  report("info");
  SOTTO_WARNING("takes the first with it");
  report("warning");
  SOTTO_INFO("waits");
  report("info");
  sotto::flush();
  report("flush");
  SOTTO_INFO("written at exit");
}

TEST_CASE("records louder than the flush level wait for one that is not, a flush or the exit") {
  const auto [flush, seen] =
      GENERATE(table<std::string, std::string>({{"always", "info=1 warning=2 info=3 flush=3 "},
                                                {"warning", "info=0 warning=2 info=2 flush=3 "},
                                                {"error", "info=0 warning=0 info=0 flush=3 "}}));
  const log_folder folder;
  CHECK(support::run_scenario("reports_what_is_written", folder.options({{"SOTTO_FLUSH", flush}}))
            .out == seen);
  CHECK(folder.lines().size() == 4);
}
