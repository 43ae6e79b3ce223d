// Files whose names hold a date: when one starts, which are kept, and who hears of it.
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <ctime>
#include <deque>
#include <filesystem>
#include <map>
#include <sotto/configure.hpp>
#include <sotto/sink.hpp>
#include <stdexcept>
#include <string>

#include "output/log_files.hpp"
#include "support/logging.hpp"
#include "support/skipped_time.hpp"
#include "support/support.hpp"

namespace {

namespace fs = std::filesystem;
using namespace log_files;
using contents = std::map<std::string, std::string>;

// Local midnights in central Europe, in 2026, before a day of 23 hours and one of 25.
constexpr long march_29 = 1'774'738'800;
constexpr long october_25 = 1'792'879'200;

std::atomic<std::time_t> pretended_time{0};

contents files_in(const log_folder& folder) {
  contents found;
  for (const std::string& name : folder.names()) found[name] = support::read_file(folder / name);
  return found;
}

support::run_options dated(const log_folder& folder, support::environment env, strings args) {
  env.insert({{"TZ", "CET-1CEST,M3.5.0,M10.5.0/3"},
              {"SOTTO_CLOCK", "system"},
              {"SOTTO_FILE", "app-%Y%m%d.log"}});
  return folder.options(std::move(env), std::move(args));
}

// One run, which logs a record at each of these hours after `start`.
void log_at(const log_folder& folder, support::environment env, long start,
            const std::vector<double>& hours) {
  strings times;
  for (const double hour : hours) times.push_back(std::to_string(start + long(hour * 3600)));
  env.emplace("SOTTO_FORMAT", "{time:%H:%M}");
  const auto child = support::run_scenario("logs_at_times", dated(folder, env, times));
  CHECK(child.err.empty());
}

void write_old_file(const std::string& path, int days) {
  support::write_file(path, "old\n");
  fs::last_write_time(path, fs::last_write_time(path) - std::chrono::days(days));
}

// By then sotto looks at the path again, and the calls of on_rotate are due.
void let_a_second_pass() { support::skip_time(std::chrono::seconds(1)); }

void print_name(const std::string& path) { fmt::print("{}\n", fs::path(path).filename().string()); }

}  // namespace

// It stands in for the C library's, throughout this test program.
extern "C" int clock_gettime(clockid_t clock_id, timespec* tp) noexcept {
  const std::time_t pretended = pretended_time;
  if (pretended == 0 || (clock_id != CLOCK_REALTIME && clock_id != CLOCK_REALTIME_COARSE))
    return static_cast<int>(syscall(SYS_clock_gettime, clock_id, tp));
  *tp = {.tv_sec = pretended, .tv_nsec = 0};
  return 0;
}

CHILD_SCENARIO(logs_at_times) {
  for (const std::string& time : args) {
    pretended_time = std::stol(time);
    SOTTO_INFO("x");
    sotto::flush();
  }
}

TEST_CASE("a dated file changes at local midnight, on days of 23 and 25 hours too") {
  const support::environment env{{"SOTTO_MODE", support::each_mode_name()}};
  const log_folder folder;
  log_at(folder, env, march_29, {-0.5, 0, 22.5, 23});
  log_at(folder, env, october_25, {0, 24.5});
  log_at(folder, env, october_25, {24.75, 25});
  CHECK(files_in(folder) == contents{{"app-20260328.log", "23:30\n"},
                                     {"app-20260329.log", "00:00\n23:30\n"},
                                     {"app-20260330.log", "00:00\n"},
                                     {"app-20261025.log", "00:00\n23:30\n23:45\n"},
                                     {"app-20261026.log", "00:00\n"}});
}

TEST_CASE("the hour that summer time repeats stays in one file") {
  const log_folder folder;
  log_at(folder, {{"SOTTO_FILE", "%Y-%m-%dT%H"}}, october_25, {2.5, 3.25, 4});
  CHECK(files_in(folder) ==
        contents{{"2026-10-25T02", "02:30\n02:15\n"}, {"2026-10-25T03", "03:00\n"}});
}

TEST_CASE("a clock that is stepped back reopens no finished file, unless it was far out") {
  const log_folder folder;
  log_at(folder, {}, march_29, {-1, 0.5, -0.5});
  log_at(folder, {}, march_29, {-0.25, 24 * 365, 1});
  CHECK(files_in(folder) == contents{{"app-20260328.log", "23:00\n"},
                                     {"app-20260329.log", "00:30\n23:30\n23:45\n01:00\n"},
                                     {"app-20270329.log", "01:00\n"}});
}

TEST_CASE("full files count upward, across runs and past compressed ones") {
  const log_folder folder;
  const support::environment env{{"SOTTO_FILE_SIZE", "12B"}, {"SOTTO_FILE_PERMISSIONS", "640"}};
  log_at(folder, env, october_25, {5, 6, 7});
  log_at(folder, env, october_25, {8});
  fs::rename(folder / "app-20261025.1.log", folder / "app-20261025.1.log.gz");
  log_at(folder, env, october_25, {9});
  log_at(folder, {}, october_25, {25});
  CHECK(files_in(folder) == contents{{"app-20261025.log", "04:00\n05:00\n"},
                                     {"app-20261025.1.log.gz", "06:00\n07:00\n"},
                                     {"app-20261025.2.log", "08:00\n"},
                                     {"app-20261026.log", "00:00\n"}});
  CHECK(fs::status(folder / "app-20261026.log").permissions() == fs::perms(0640));
}

CHILD_SCENARIO(logs_now) { SOTTO_INFO("x"); }

TEST_CASE("the count and the age delete this log's files and no others") {
  const log_folder folder;
  const strings others{"app-2020.log",          "app-20200101.01.log", "app-20200101.log.bak",
                       "app-20200101.logs",     "app-20201301.log",    "app-20200101.x.log",
                       "app-20200101.log.1.gz", "my-app-20200101.log", "app-.log"};
  for (const std::string& name : others) write_old_file(folder / name, 100);
  for (int i = 1; i <= 12; ++i)
    write_old_file(folder / fmt::format("app-20200101.{}.log{}", i, i % 2 == 0 ? ".zst" : ""), 1);
  write_old_file(folder / "app-20200101.log.gz", 8);
  const auto own_after = [&](const support::environment& env) {
    support::run_scenario("logs_now", dated(folder, env, {}));
    strings names = folder.names();
    for (const std::string& name : others) CHECK(std::erase(names, name) == 1);
    std::erase_if(names, [](const std::string& name) { return !name.starts_with("app-2020"); });
    return names;
  };
  CHECK(own_after({{"SOTTO_FILE_AGE", "7d"}}).size() == 12);
  CHECK(own_after({{"SOTTO_FILE_AGE", "7d"}, {"SOTTO_FILE_COUNT", "4"}}).size() <= 4);
  CHECK(fs::exists(folder / "app-20200101.12.log.zst"));
  CHECK_FALSE(fs::exists(folder / "app-20200101.8.log.zst"));
  CHECK(own_after({{"SOTTO_FILE_AGE", "12h"}}).empty());
}

CHILD_SCENARIO(names_the_usual_count) {
  SOTTO_CHECK(!sotto::configure({.file_age = std::chrono::days(7)}));
  SOTTO_CHECK(!sotto::configure({.file_count = 10}));
  SOTTO_INFO("x");
}

TEST_CASE("a count that is set after the age counts, even the usual one") {
  const log_folder folder;
  for (int i = 1; i <= 12; ++i) write_old_file(folder / fmt::format("app-20200101.{}.log", i), 1);
  CHECK(support::run_scenario("names_the_usual_count", dated(folder, {}, {})).status == 0);
  CHECK(folder.names().size() == 11);
}

// Its on_rotate stands for a compressor: it copies the file and deletes it.
CHILD_SCENARIO(shares_a_dated_file) {
  pretended_time = october_25;
  const auto sink = sotto::add_sink(sotto::file_sink{.path = "app-%Y%m%d.log",
                                                     .size = 16 << 10,
                                                     .count = 1000,
                                                     .on_rotate =
                                                         [](const std::string& path) {
                                                           fmt::print("{}\n", path);
                                                           fs::rename(path, path + ".gz");
                                                         }},
                                    {.format = "{message}"});
  const int first = std::stoi(args.at(0));
  log_numbered(first, first + 1000);
  pretended_time += 25 * 3600;
  log_numbered(first + 1000, first + 2000);
}

TEST_CASE("four processes share dated files, and each finished one is handed over once") {
  const log_folder folder;
  const support::environment env{
      {"SOTTO_MODE", support::each_mode_name()}, {"SOTTO_FILE", ""}, {"SOTTO_CONSOLE", "off"}};
  std::deque<support::process> children;
  for (const char* first : {"0", "2000", "4000", "6000"})
    children.emplace_back(support::scenario("shares_a_dated_file"), dated(folder, env, {first}));
  std::size_t calls = 0;
  for (support::process& each : children) {
    const auto child = each.wait();
    CHECK(child.err.empty());
    calls += support::lines_of(child.out).size();
  }
  std::string text;
  std::size_t finished = 0;
  for (const auto& [name, content] : files_in(folder)) {
    text += content;
    finished += name.ends_with(".gz") ? 1U : 0U;
  }
  CHECK(calls == finished);
  CHECK(finished == folder.names().size() - 1);
  CHECK(finished >= 12);
  strings lines = support::lines_of(text);
  strings expected = numbered(0, 8000);
  std::sort(lines.begin(), lines.end());
  std::sort(expected.begin(), expected.end());
  CHECK((lines == expected));
}

CHILD_SCENARIO(has_a_bad_on_rotate) {
  static std::atomic<int> calls{0};
  sotto::configure({.file = "app-%Y.log",
                    .file_size = 10 * record_size,
                    .file_on_rotate = [](const std::string&) {
                      if (++calls == 1) throw std::runtime_error("no room");
                      for (;;) pause();
                    }});
  log_numbered(0, 30);
  let_a_second_pass();
  support::wait_until([] { return calls == 2; });
  log_numbered(30, 60);
  support::flying_time().detach();
}

TEST_CASE("an on_rotate that throws or never returns holds up no statement, nor exit for long") {
  const log_folder folder;
  const auto child =
      support::run_scenario("has_a_bad_on_rotate",
                            dated(folder, {{"SOTTO_FILE", ""}, {"SOTTO_EXIT_TIMEOUT", "20s"}}, {}));
  CAPTURE(child);
  CHECK(child.status == 0);
  CHECK(folder.names().size() == 6);
  CHECK(support::contains(child.err, ".log: no room"));
  CHECK(support::contains(child.err, "gave up waiting for on_rotate"));
}

CHILD_SCENARIO(sets_on_rotate_late) {
  pretended_time = october_25;
  log_numbered(0, 3);
  sotto::configure({.file_on_rotate = print_name});
  let_a_second_pass();
}

TEST_CASE("files that were finished before there was an on_rotate are handed over too") {
  const log_folder folder;
  write_old_file(folder / "app-20200101.log", 1);
  const auto options = dated(folder, {{"SOTTO_FILE_SIZE", std::to_string(record_size) + "B"}}, {});
  CHECK(support::run_scenario("sets_on_rotate_late", options).out ==
        "app-20200101.log\napp-20261025.log\napp-20261025.1.log\n");
}

CHILD_SCENARIO(has_no_descriptor_at_midnight) {
  pretended_time = october_25;
  sotto::configure({.file_on_rotate = print_name});
  SOTTO_INFO("before");
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit none{0, limit.rlim_max};
  setrlimit(RLIMIT_NOFILE, &none);
  pretended_time += 25 * 3600;
  SOTTO_INFO("meanwhile");
  setrlimit(RLIMIT_NOFILE, &limit);
  let_a_second_pass();
  SOTTO_INFO("after");
  let_a_second_pass();
}

TEST_CASE("a file is handed over although the next could not be made at first") {
  if (support::any_sanitizer_is_on())
    return support::note_skipped("the sanitizers need descriptors");
  const log_folder folder;
  CHECK(support::run_scenario("has_no_descriptor_at_midnight", dated(folder, {}, {})).out ==
        "app-20261025.log\n");
  CHECK(files_in(folder) ==
        contents{{"app-20261025.log", "before\nmeanwhile\n"}, {"app-20261026.log", "after\n"}});
}

TEST_CASE("on_rotate needs a dated path") {
  const log_folder folder;
  const auto sink = sotto::add_sink(
      sotto::file_sink{.path = folder.live(), .on_rotate = [](const std::string&) {}});
  CHECK_THAT(sink.error().value_or(""), support::ContainsSubstring("dated"));
}
