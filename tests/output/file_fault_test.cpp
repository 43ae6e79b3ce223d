// Log files when the system misbehaves: full disks, failing calls, and a clock that jumps.
#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <ctime>
#include <deque>
#include <filesystem>
#include <iostream>
#include <sotto/configure.hpp>
#include <sotto/log.hpp>
#include <string>

#include "output/log_files.hpp"
#include "support/logging.hpp"
#include "support/skipped_time.hpp"
#include "support/support.hpp"

namespace fs = std::filesystem;
using namespace log_files;
using support::ContainsSubstring;

namespace {

std::atomic<bool> writes_are_short{false};
std::atomic<std::time_t> pretended_time{0};
std::atomic<std::chrono::steady_clock::time_point> next_tick{};

// The clock that dates files moves only at the kernel's tick.
std::time_t pretended_coarse_time() {
  return pretended_time - (std::chrono::steady_clock::now() < next_tick.load() ? 1 : 0);
}

void set_limit(decltype(RLIMIT_FSIZE) resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(value, limit.rlim_max);
  setrlimit(resource, &limit);
}

void log_and_flush(int first, int end) {
  log_numbered(first, end);
  sotto::flush();
}

// A broken file is tried again within this time.
void wait_for_retry() { support::skip_time(std::chrono::seconds(1)); }

// The whole records among `lines`, and the sum of the losses that the other lines report.
struct account {
  strings records;
  std::size_t lost = 0;

  explicit account(const strings& lines) {
    constexpr std::string_view report = "sotto lost ";
    for (const std::string& line : lines) {
      if (line.starts_with("record ") && line.size() == record_size - 1) records.push_back(line);
      if (line.starts_with(report)) lost += std::stoul(line.substr(report.size()));
    }
  }
};

strings operator+(strings first, const strings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Runs a scenario in both modes at once, then checks each outcome.
template <class Check>
void in_both_modes(const char* scenario, support::environment env, Check check) {
  const std::array<log_folder, 2> folders;
  const std::array modes{"sync", "async"};
  std::deque<support::process> children;
  for (std::size_t i = 0; i < modes.size(); ++i) {
    env["SOTTO_MODE"] = modes[i];
    children.emplace_back(support::scenario(scenario), folders[i].options(env));
  }
  for (std::size_t i = 0; i < modes.size(); ++i) {
    const auto child = children[i].wait();
    CAPTURE(modes[i], child);
    CHECK(child.status == 0);
    check(folders[i], child);
  }
}

}  // namespace

// These two stand in for the C library's, throughout this test program.
extern "C" ssize_t write(int fd, const void* buf, size_t n) {
  static std::atomic<unsigned> calls{0};
  if (writes_are_short && ++calls % 3 == 0) {
    errno = EINTR;
    return -1;
  }
  const ssize_t written =
      syscall(SYS_write, fd, buf, writes_are_short ? std::min<size_t>(n, 7) : n);
  if (pretended_time != 0) {
    const timespec now{.tv_sec = pretended_coarse_time(), .tv_nsec = 0};
    futimens(fd, std::array{now, now}.data());
  }
  return written;
}

extern "C" int clock_gettime(clockid_t clock_id, timespec* tp) noexcept {
  const std::time_t pretended = pretended_time;
  if (pretended == 0 || (clock_id != CLOCK_REALTIME && clock_id != CLOCK_REALTIME_COARSE)) {
    return static_cast<int>(syscall(SYS_clock_gettime, clock_id, tp));
  }
  *tp = {.tv_sec = clock_id == CLOCK_REALTIME ? pretended : pretended_coarse_time(), .tv_nsec = 0};
  return 0;
}

CHILD_SCENARIO(meets_short_writes) {
  writes_are_short = true;
  log_and_flush(0, 100);
  writes_are_short = false;
}

TEST_CASE("short and interrupted writes lose nothing") {
  in_both_modes("meets_short_writes", {}, [](const log_folder& folder, const auto& child) {
    CHECK(child.err.empty());
    CHECK(folder.lines() == numbered(0, 100));
  });
}

// A limit on the size of files acts as a full disk does: one short write, then errors. It also
// raises SIGXFSZ, which must not end the program.
CHILD_SCENARIO(fills_the_disk) {
  set_limit(RLIMIT_FSIZE, 100 * record_size + 10);
  log_and_flush(0, 150);
  log_and_flush(150, 200);
  set_limit(RLIMIT_FSIZE, RLIM_INFINITY);
  log_and_flush(200, 210);
}

TEST_CASE("a full disk loses only what did not fit, and says how much") {
  in_both_modes("fills_the_disk", {{"SOTTO_FLUSH", GENERATE("always", "error")}},
                [](const log_folder& folder, const auto& child) {
                  const account found(folder.lines());
                  CHECK(found.records == numbered(0, 100) + numbered(200, 210));
                  CHECK(found.lost == 100);
                  CHECK_THAT(child.err, ContainsSubstring(folder.live()));
                  CHECK(support::lines_of(child.err).size() <= 2);
                });
}

CHILD_SCENARIO(exits_on_a_full_disk) {
  set_limit(RLIMIT_FSIZE, 100 * record_size);
  log_numbered(0, 142);
}

TEST_CASE("a disk that stays full has its losses counted on stderr at exit") {
  in_both_modes("exits_on_a_full_disk", {}, [](const log_folder& folder, const auto& child) {
    CHECK(folder.lines() == numbered(0, 100));
    CHECK_THAT(child.err, ContainsSubstring("lost 42 records"));
  });
}

CHILD_SCENARIO(cannot_open_at_first) {
  support::write_file("logs", "a file where the folder should be");
  log_and_flush(0, 5);
  fs::remove("logs");
  wait_for_retry();
  log_and_flush(5, 10);
}

TEST_CASE("while a file cannot be opened its records go to stderr, after one warning") {
  in_both_modes("cannot_open_at_first", {{"SOTTO_FILE", "logs/app.log"}},
                [](const log_folder& folder, const auto& child) {
                  CHECK(support::count(child.err, "sotto: ") == 1);
                  CHECK_THAT(child.err, ContainsSubstring("logs/app.log") &&
                                            ContainsSubstring("Not a directory"));
                  CHECK(account(support::lines_of(child.err)).records == numbered(0, 5));
                  CHECK(support::read_lines(folder / "logs/app.log") == numbered(5, 10));
                });
}

CHILD_SCENARIO(runs_out_of_descriptors) {
  log_and_flush(0, 10);
  set_limit(RLIMIT_NOFILE, 3);
  log_and_flush(10, 200);
  set_limit(RLIMIT_NOFILE, 256);
  wait_for_retry();
  log_and_flush(200, 210);
}

TEST_CASE("an open that fails during rotation costs no old file and no record") {
  if (support::address_sanitizer_is_on()) {
    return support::note_skipped("the sanitizer's own checks need descriptors");
  }
  in_both_modes("runs_out_of_descriptors", {{"SOTTO_FILE_SIZE", "1K"}, {"SOTTO_FILE_COUNT", "3"}},
                [](const log_folder& folder, const auto& child) {
                  const strings in_files = account(folder.lines()).records;
                  const strings on_stderr = account(support::lines_of(child.err)).records;
                  REQUIRE(in_files.size() + on_stderr.size() == 210);
                  CHECK(in_files.front() == numbered(0));
                  CHECK(in_files.back() == numbered(209));
                  CHECK(support::count(child.err, "sotto: ") == 1);
                });
}

CHILD_SCENARIO(cannot_rename) {
  fs::create_directories("app.log.2/in the way");
  support::write_file("app.log.1", "old\n");
  log_and_flush(0, 200);
  fmt::print("{}", support::read_file("app.log.1"));
  fs::remove_all("app.log.2");
  wait_for_retry();
  log_and_flush(200, 210);
}

TEST_CASE("a rename that fails costs no old file and no record, and rotation resumes") {
  in_both_modes("cannot_rename", {{"SOTTO_FILE_SIZE", "1K"}, {"SOTTO_FILE_COUNT", "2"}},
                [](const log_folder& folder, const auto& child) {
                  CHECK(child.out == "old\n");
                  CHECK(support::count(child.err, "sotto: ") == 1);
                  CHECK(folder.lines() == strings{"old"} + numbered(0, 210));
                  CHECK(support::read_lines(folder.live()) == numbered(200, 210));
                });
}

CHILD_SCENARIO(logs_to_a_closed_pipe) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return;
  close(ends[0]);
  const int real_stdout = dup(STDOUT_FILENO);
  dup2(ends[1], STDOUT_FILENO);
  log_and_flush(0, 7);
  dup2(real_stdout, STDOUT_FILENO);
  log_and_flush(7, 9);

  // The program's own SIGPIPE is as it was: not ignored, blocked or pending.
  sigset_t blocked;
  pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
  if (sigismember(&blocked, SIGPIPE) != 0 || signal(SIGPIPE, SIG_DFL) != SIG_DFL) _exit(1);
}

TEST_CASE("a closed pipe raises no SIGPIPE, and its losses are counted") {
  in_both_modes("logs_to_a_closed_pipe", {{"SOTTO_CONSOLE", "stdout"}},
                [](const log_folder& folder, const auto& child) {
                  const account console(support::lines_of(child.out));
                  CHECK(console.records == numbered(7, 9));
                  CHECK(console.lost == 7);
                  CHECK(account(folder.lines()).records == numbered(0, 9));
                });
}

// As a daemon does. The descriptors that it then opens are its own, whatever their numbers.
CHILD_SCENARIO(closes_every_descriptor) {
  log_and_flush(0, 5);
  closefrom(3);
  const int own = open("own", O_WRONLY | O_CREAT, 0600);
  log_and_flush(5, 10);

  for (int number = own + 1; number < 64; ++number) dup2(own, number);
  if (sotto::configure({.file = ""})) _exit(1);
  for (int number = own; number < 64; ++number) {
    if (close(number) != 0) _exit(2);
  }
}

TEST_CASE("a host that closes the file's descriptor loses no record and no file of its own") {
  in_both_modes("closes_every_descriptor", {}, [](const log_folder& folder, const auto& child) {
    CHECK(child.err.empty());
    CHECK(folder.lines() == numbered(0, 10));
    CHECK(support::read_file(folder / "own").empty());
  });
}

// Logs one record at each of the given times, in seconds since 1970.
CHILD_SCENARIO(logs_at_times) {
  for (const std::string& time : args) {
    pretended_time = std::stol(time);
    SOTTO_INFO("x");
  }
  sotto::flush();
}

namespace {

// Logs at `hours` after `start`, in central Europe, in one run for each list.
void log_at(const log_folder& folder, const char* period, support::environment env, long start,
            const std::vector<std::vector<double>>& runs) {
  env.insert({{"TZ", "CET-1CEST,M3.5.0,M10.5.0/3"},
              {"SOTTO_CLOCK", "system"},
              {"SOTTO_FORMAT", "{time:%d %H:%M}"},
              {"SOTTO_FILE_PERIOD", period}});
  for (const auto& hours : runs) {
    strings times;
    for (const double hour : hours) times.push_back(std::to_string(start + long(hour * 3600)));
    const auto child = support::run_scenario("logs_at_times", folder.options(env, times));
    CHECK(child.err.empty());
  }
}

// Each file's lines joined by commas, oldest file first.
strings files_of(const log_folder& folder) {
  strings files;
  for (auto age = static_cast<int>(folder.names().size()) - 1; age >= 0; --age) {
    const strings lines = support::read_lines(age == 0 ? folder.live() : folder.rotated(age));
    files.push_back(fmt::format("{}", fmt::join(lines, ", ")));
  }
  return files;
}

constexpr long short_day = 1'774'738'800;  // midnight before the 23 hours of 29 March 2026
constexpr long long_day = 1'792'879'200;   // midnight before the 25 hours of 25 October 2026

}  // namespace

TEST_CASE("rotation by time happens once at each local boundary") {
  // Records that wait in a queue or a buffer are written after their period has ended.
  support::environment mode{{"SOTTO_MODE", support::each_mode_name()},
                            {"SOTTO_FLUSH", GENERATE("always", "error")}};
  const log_folder folder;
  SECTION("a day of 23 hours") {
    log_at(folder, "daily", mode, short_day, {{-0.25, 0, 22.75, 23, 24.5}});
    CHECK(files_of(folder) == strings{"28 23:45", "29 00:00, 29 23:45", "30 00:00, 30 01:30"});
  }
  SECTION("a day of 25 hours") {
    log_at(folder, "daily", mode, long_day, {{-0.25, 0, 24.5, 25}});
    CHECK(files_of(folder) == strings{"24 23:45", "25 00:00, 25 23:30", "26 00:00"});
  }
  SECTION("the hour that comes twice") {
    log_at(folder, "hourly", mode, long_day, {{1.5, 2, 2.75, 3, 3.5, 4}});
    CHECK(files_of(folder) ==
          strings{"25 01:30", "25 02:00, 25 02:45", "25 02:00, 25 02:30", "25 03:00"});
  }
  SECTION("a clock stepped back over the boundary") {
    log_at(folder, "daily", mode, long_day, {{-1, 0.25, -0.5, 0.5, 25}});
    CHECK(files_of(folder) == strings{"24 23:00", "25 00:15, 24 23:30, 25 00:30", "26 00:00"});
  }
  SECTION("days of silence leave no empty files") {
    log_at(folder, "daily", mode, short_day, {{-100, -1}});
    CHECK(files_of(folder) == strings{"24 20:00", "28 23:00"});
  }
  SECTION("a day that has also rotated by size") {
    mode["SOTTO_FILE_SIZE"] = "27B";
    log_at(folder, "daily", mode, short_day, {{-4, -3, -2, -1, 1}});
    CHECK(files_of(folder) == strings{"28 20:00, 28 21:00, 28 22:00", "28 23:00", "29 01:00"});
  }
  SECTION("runs that end before the boundary and start after it") {
    log_at(folder, "daily", mode, short_day, {{-2}, {-1}, {1}, {5}});
    CHECK(files_of(folder) == strings{"28 22:00, 28 23:00", "29 01:00, 29 06:00"});
  }
}

// Logs one record at each time that arrives on stdin, just before a tick.
CHILD_SCENARIO(logs_when_told) {
  for (std::string time; std::cin >> time;) {
    next_tick = std::chrono::steady_clock::now() + std::chrono::milliseconds(10);
    scenario_logs_at_times({time});
    fmt::print(stderr, "{} ", time);
  }
}

TEST_CASE("processes that share a file rotate it once at a boundary, not once each") {
  const log_folder folder;
  const auto options = folder.options({{"TZ", "CET-1"},
                                       {"SOTTO_CLOCK", "system"},
                                       {"SOTTO_FORMAT", "{time:%d %H:%M}"},
                                       {"SOTTO_FILE_PERIOD", "daily"}});
  const support::process first(support::scenario("logs_when_told"), options);
  const support::process second(support::scenario("logs_when_told"), options);
  for (const long minute : {-2, -1, 0, 1, 2}) {
    const support::process& child = minute % 2 == 0 ? first : second;
    const std::string time = std::to_string(short_day + 60 * minute);
    child.send(time + "\n");
    REQUIRE(child.wait_for_output(time));
  }
  CHECK(files_of(folder) == strings{"28 23:58, 28 23:59", "29 00:00, 29 00:01, 29 00:02"});
}
