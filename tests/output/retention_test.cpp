// Which old log files stay and which go, and how a long series is renumbered.
#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <map>
#include <random>
#include <sotto/configure.hpp>
#include <sotto/sink.hpp>
#include <string>
#include <thread>
#include <vector>

#include "output/log_files.hpp"
#include "support/logging.hpp"
#include "support/skipped_time.hpp"
#include "support/support.hpp"

namespace fs = std::filesystem;
using namespace log_files;

namespace {

std::atomic<int> renames_before_kill{-1};
thread_local int renames_by_this_thread = 0;

// With a size of 16 bytes, each of these records fills a file.
std::string full_record(int number) { return fmt::format("new {:.<8}", number); }

// The first line of each file, by its name.
std::map<std::string, std::string> first_lines(const log_folder& folder) {
  std::map<std::string, std::string> found;
  for (const std::string& name : folder.names()) {
    const strings lines = support::read_lines(folder / name);
    found[name] = lines.empty() ? "" : lines.front();
  }
  return found;
}

// Writes app.log.1 to app.log.COUNT, and returns their lines from the oldest to the newest.
strings write_series(const log_folder& folder, int count) {
  strings lines;
  for (int age = count; age > 0; --age)
    support::write_file(folder.rotated(age), lines.emplace_back(fmt::format("old {}", age)) + "\n");
  return lines;
}

// More files than a statement renames itself.
constexpr int long_series = 150;

}  // namespace

// It stands in for the C library's, throughout this test program.
extern "C" int rename(const char* from, const char* to) noexcept {  // NOLINT: glibc's names differ
  if (renames_before_kill >= 0 && renames_before_kill-- == 0) kill(getpid(), SIGKILL);
  ++renames_by_this_thread;
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

// Fills so many files, and is killed at the given rename if there is a second argument.
CHILD_SCENARIO(fills_files) {
  if (args.size() > 1) renames_before_kill = std::stoi(args[1]);
  for (int i = 0; i < std::stoi(args.at(0)); ++i) SOTTO_INFO("{}", full_record(i));
  fmt::print("{}", renames_by_this_thread);
}

namespace {

// A finished file, together with its archive if it has one. Each name holds `line`.
struct old_file {
  std::string line;
  int copies = 1;
  bool has_expired = false;
};

// One random folder and one run in it, with what the manual says must be left afterwards.
class retention_case {
 public:
  retention_case(unsigned seed, bool is_dated) : random_(seed), is_dated_(is_dated) {
    choose_limits();
    write_old_files();
    write_other_files();
  }

  void run_and_check() {
    const int records = 1 + below(4);
    const auto child =
        support::run_scenario("fills_files", folder_.options(env_, {std::to_string(records)}));
    CAPTURE(fmt::format("{}", env_), records, child);
    REQUIRE(child.status == 0);
    CHECK(child.err.empty() == !is_refused_);

    apply_limits();
    for (int i = 0; i + 1 < records; ++i) {
      newest_first_.push_front({full_record(i)});
      apply_limits();
    }
    newest_first_.push_front({full_record(records - 1)});
    strings expected;
    for (const old_file& each : newest_first_)
      expected.insert(expected.end(), static_cast<std::size_t>(each.copies), each.line);

    std::map<std::string, std::string> found = first_lines(folder_);
    for (const std::string& name : others_) {
      CHECK(found[name] == name);
      found.erase(name);
    }
    if (is_dated_) {
      strings lines;
      for (const auto& [name, line] : found) lines.push_back(line);
      CHECK_THAT(lines, support::UnorderedEquals(expected));
    } else {
      CHECK(in_order_of_number(found) == expected);
    }
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }

  void choose_limits() {
    const std::string count = std::to_string(below(4) == 0 ? 125 + below(30) : 1 + below(12));
    const std::string counts[] = {"", "", "0", count, count, count, count, "ten"};
    const std::string ages[] = {"", "", "", "0", "5d", "5d", "5d", "5 fortnights"};
    const std::string& given_count = counts[below(8)];
    const std::string& given_age = ages[below(8)];
    is_refused_ = given_count == "ten" || given_age == "5 fortnights";
    count_ = given_count == count && !is_refused_ ? std::stoul(count) : 0;
    has_age_ = given_age == "5d" && !is_refused_;
    env_ = {{"SOTTO_FILE", is_dated_ ? "app-%Y%m%d.log" : "app.log"},
            {"SOTTO_FILE_SIZE", "16B"},
            {"SOTTO_MODE", below(2) == 0 ? "sync" : "async"}};
    if (!given_count.empty()) env_["SOTTO_FILE_COUNT"] = given_count;
    if (!given_age.empty()) env_["SOTTO_FILE_AGE"] = given_age;
  }

  void write(const std::string& name, const std::string& line, bool has_expired) const {
    const std::string path = folder_ / name;
    support::write_file(path, line + "\n");
    fs::last_write_time(path, fs::last_write_time(path) - std::chrono::days(has_expired ? 6 : 4));
  }

  // Numbers and days are skipped at random, and a file's age does not follow from its place.
  void write_old_files() {
    const int total = below(6) == 0 ? long_series : below(16);
    for (int i = 0, number = 0, day = 1; i < total; ++i) {
      old_file file{fmt::format("old {}", i), 1, below(3) == 0};
      number += below(4) == 0 ? 2 + below(20) : 1;
      if (!is_dated_) {
        write(fmt::format("app.log.{}", number), file.line, file.has_expired);
        newest_first_.push_back(file);
        continue;
      }
      if (day < 27 && below(4) == 0) {
        day += 1 + below(2);
        number = 0;
      }
      const std::string name =
          fmt::format("app-202002{:02}{}.log", day, number == 0 ? "" : fmt::format(".{}", number));
      const char* const suffixes[] = {"", "", ".gz", ".zst", ".Z"};
      const std::string suffix = suffixes[below(5)];
      write(name + suffix, file.line, file.has_expired);
      if (!suffix.empty() && below(4) == 0) {
        write(name, file.line, file.has_expired);
        file.copies = 2;
      }
      newest_first_.push_front(file);
    }
  }

  void write_other_files() {
    others_ = is_dated_ ? strings{"app-20200201.log.bak", "app-20201301.log",    "app-20200200.log",
                                  "app-20200201.01.log",  "app-20200201.0.log",  "app-2020.log",
                                  "app-20200201.log.1",   "my-app-20200201.log", "app.log.1"}
                        : strings{"app.log.1.gz",     "app.log.2.gz", "app.log.0",
                                  "app.log.01",       "app.log.1x",   "app.log.20200201",
                                  "app.log-20200201", "my-app.log.1", "app.log.rotated-"};
    for (const std::string& name : others_) write(name, name, true);
  }

  void apply_limits() {
    if (count_ != 0 && newest_first_.size() > count_) newest_first_.resize(count_);
    if (has_age_)
      std::erase_if(newest_first_, [](const old_file& each) { return each.has_expired; });
  }

  static strings in_order_of_number(const std::map<std::string, std::string>& files) {
    std::map<int, std::string> by_number;
    for (const auto& [name, line] : files) {
      REQUIRE_THAT(name, support::Matches(R"(app\.log(\.\d+)?)"));
      by_number[name == "app.log" ? 0 : std::stoi(name.substr(8))] = line;
    }
    strings lines;
    for (const auto& [number, line] : by_number) lines.push_back(line);
    return lines;
  }

  std::mt19937 random_;
  bool is_dated_;
  log_folder folder_;
  support::environment env_;
  bool is_refused_ = false;
  std::size_t count_ = 0;
  bool has_age_ = false;
  std::deque<old_file> newest_first_;
  strings others_;
};

}  // namespace

TEST_CASE("a file goes if an accepted count or age says so, and never otherwise") {
  const bool is_dated = GENERATE(false, true);
  for (unsigned seed = 1; seed <= 80; ++seed) {
    CAPTURE(is_dated, seed);
    retention_case(seed, is_dated).run_and_check();
  }
}

TEST_CASE("however many old files there are, a statement renames only the live one") {
  const log_folder folder;
  strings expected = write_series(folder, long_series);
  const auto child =
      support::run_scenario("fills_files", folder.options({{"SOTTO_FILE_SIZE", "16B"}}, {"6"}));
  CHECK(child.out == "5");
  for (int i = 0; i < 6; ++i) expected.push_back(full_record(i));
  CHECK(folder.lines() == expected);
  CHECK(folder.names().size() == expected.size());
}

TEST_CASE("after a kill at any rename, the next run has every file in its order") {
  const auto [old_files, fatal_rename] =
      GENERATE(table<int, int>({{3, 0},
                                {3, 1},
                                {3, 3},
                                {3, 6},
                                {long_series, 0},
                                {long_series, 1},
                                {long_series, 80},
                                {long_series, long_series + 2},
                                {long_series, long_series + 3}}));
  CAPTURE(old_files, fatal_rename);
  const log_folder folder;
  strings expected = write_series(folder, old_files);
  const support::environment env{{"SOTTO_FILE_SIZE", "16B"}};
  const auto killed = support::run_scenario(
      "fills_files", folder.options(env, {"3", std::to_string(fatal_rename)}));
  REQUIRE(killed.signal == SIGKILL);
  int written = 0;
  for (const auto& [name, line] : first_lines(folder)) written += line.starts_with("new") ? 1 : 0;
  REQUIRE(written >= 1);

  CHECK(support::run_scenario("fills_files", folder.options(env, {"2"})).err.empty());
  for (int i = 0; i < written; ++i) expected.push_back(full_record(i));
  for (int i = 0; i < 2; ++i) expected.push_back(full_record(i));
  CHECK(folder.lines() == expected);
  CHECK(folder.names().size() == expected.size());
}

CHILD_SCENARIO(shares_a_long_series) {
  const int first = std::stoi(args.at(0));
  log_numbered(first, first + 1000);
}

TEST_CASE("processes that share a long series lose no file, and keep each one's order") {
  const log_folder folder;
  const strings old_lines = write_series(folder, long_series);
  const support::environment env{{"SOTTO_FILE_SIZE", "2K"},
                                 {"SOTTO_MODE", support::each_mode_name()}};
  std::deque<support::process> children;
  for (const char* first : {"0", "1000", "2000", "3000"})
    children.emplace_back(support::scenario("shares_a_long_series"), folder.options(env, {first}));
  for (support::process& child : children) CHECK(child.wait().status == 0);

  strings lines = folder.lines();
  REQUIRE(lines.size() == old_lines.size() + 4000);
  CHECK(std::equal(old_lines.begin(), old_lines.end(), lines.begin()));
  lines.erase(lines.begin(), lines.begin() + long_series);
  const auto writer_of = [](const std::string& line) {
    return std::stoi(line.substr(line.rfind('.') + 1)) / 1000;
  };
  std::stable_sort(lines.begin(), lines.end(), [&](const std::string& a, const std::string& b) {
    return writer_of(a) < writer_of(b);
  });
  CHECK((lines == numbered(0, 4000)));
}

TEST_CASE("a process that is stopped while it renumbers holds up no other's statements") {
  const log_folder folder;
  strings expected = write_series(folder, 2);
  const int lock =
      open((folder / ".app.log.sotto-lock").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  REQUIRE(flock(lock, LOCK_EX) == 0);
  support::process child(support::scenario("fills_files"),
                         folder.options({{"SOTTO_FILE_SIZE", "16B"}}, {"4"}));
  CHECK(support::wait_until(
      [&] { return support::read_lines(folder.live()) == strings{full_record(3)}; }));
  CHECK(support::read_lines(folder.rotated(1)) == strings{"old 1"});
  close(lock);
  CHECK(child.wait().err.empty());
  for (int i = 0; i < 4; ++i) expected.push_back(full_record(i));
  CHECK(folder.lines() == expected);
  CHECK(folder.names().size() == expected.size());
}

// No file's mode stops root.
CHILD_SCENARIO(fills_files_unprivileged) {
  if (geteuid() == 0 && setuid(65534) != 0) std::abort();
  for (int i = 0; i < 4; ++i) SOTTO_INFO("{}", full_record(i));
}

TEST_CASE(
    "a lock file that another user has left costs no record, and is named if it is in the way") {
  const bool is_readable = GENERATE(true, false);
  const log_folder folder;
  fs::permissions(folder.path(), fs::perms::all);
  strings expected = write_series(folder, 2);
  for (int i = 0; i < 4; ++i) expected.push_back(full_record(i));
  const std::string lock = folder / ".app.log.sotto-lock";
  support::write_file(lock, "");
  fs::permissions(lock, static_cast<fs::perms>(is_readable ? 0444 : 0));
  const auto child = support::run_scenario("fills_files_unprivileged",
                                           folder.options({{"SOTTO_FILE_SIZE", "16B"}}));
  CAPTURE(is_readable, child);
  CHECK(child.status == 0);
  CHECK(support::lines_of(child.err).size() == (is_readable ? 0 : 1));
  if (!is_readable) {
    CHECK_THAT(child.err, support::ContainsSubstring(lock + ": Permission denied"));
    fs::remove(lock);
    support::run_scenario("fills_files", folder.options({{"SOTTO_FILE_SIZE", "16B"}}, {"1"}));
    expected.push_back(full_record(0));
  }
  CHECK(folder.lines() == expected);
  CHECK(folder.names().size() == expected.size());
}

// The given number of seconds passes between its records.
CHILD_SCENARIO(fills_files_slowly) {
  for (int i = 0; i < 4; ++i) {
    SOTTO_INFO("{}", full_record(i));
    support::skip_time(std::chrono::seconds(std::stoi(args.at(0))));
  }
}

TEST_CASE("a process that stops while it rotates costs no record, and one warning if it stays so") {
  const std::string seconds = GENERATE("1", "11");
  const log_folder folder;
  const int lock = open(folder.live().c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  REQUIRE(flock(lock, LOCK_EX) == 0);
  const auto child = support::run_scenario("fills_files_slowly",
                                           folder.options({{"SOTTO_FILE_SIZE", "16B"}}, {seconds}));
  close(lock);
  CHECK(support::count(child.err, "cannot rotate") == (seconds == "1" ? 0U : 1U));
  CHECK(folder.lines() == strings{full_record(0), full_record(1), full_record(2), full_record(3)});
}

TEST_CASE("a sink's old files have their numbers once it is removed") {
  const support::quiet_console quiet(support::each_mode());
  const log_folder folder;
  strings expected = write_series(folder, long_series);
  {
    const auto sink = sotto::add_sink(sotto::file_sink{.path = folder.live(), .size = 16},
                                      {.format = "{message}"});
    for (int i = 0; i < 3; ++i) SOTTO_INFO("{}", expected.emplace_back(full_record(i)));
  }
  CHECK(folder.lines() == expected);
}

CHILD_SCENARIO(rotates_faster_than_on_rotate) {
  sotto::configure({.file = "app-%Y.log",
                    .file_size = 16,
                    .file_count = 1,
                    .format = "{message}",
                    .file_on_rotate = [](const std::string& path) {
                      fmt::print("{}", support::read_file(path));
                    }});
  for (int i = 0; i < 5; ++i) SOTTO_INFO("{}", full_record(i));
}

TEST_CASE("the count deletes no file before on_rotate has had it") {
  const log_folder folder;
  const auto child =
      support::run_scenario("rotates_faster_than_on_rotate", {.directory = folder.path()});
  CHECK(support::lines_of(child.out) ==
        strings{full_record(0), full_record(1), full_record(2), full_record(3)});
  CHECK(folder.names().size() == 2);
}

TEST_CASE("a run that finds no live file gives the new one the mode of the newest old one") {
  const auto [path, old_name] = GENERATE(table<std::string, std::string>(
      {{"app.log", "app.log.1"}, {"app-%Y.log", "app-2020.log.gz"}}));
  const log_folder folder;
  support::write_file(folder / old_name, "old\n");
  fs::permissions(folder / old_name, fs::perms(0440));
  support::run_scenario("fills_files", folder.options({{"SOTTO_FILE", path}}, {"1"}));
  REQUIRE(folder.names().size() == 2);
  for (const std::string& name : folder.names())
    CHECK(fs::status(folder / name).permissions() == fs::perms(name == old_name ? 0440 : 0640));
}
