// Local time follows the zone: when the program changes it, and in the child of a fork.
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <random>
#include <sotto/capture.hpp>
#include <sotto/detail/platform/clock.hpp>
#include <sotto/log.hpp>
#include <string>
#include <thread>
#include <vector>

#include "process/module.hpp"
#include "support/session.hpp"
#include "support/support.hpp"

namespace {

using sotto::detail::seconds_per_day;

std::string describe(const std::tm& time) {
  return fmt::format("{}-{}-{} {}:{}:{} {} {}", time.tm_year, time.tm_mon, time.tm_mday,
                     time.tm_hour, time.tm_min, time.tm_sec, time.tm_wday, time.tm_yday);
}

std::string describe_with_zone(const std::tm& time) {
  return fmt::format("{} {} {}", describe(time), time.tm_gmtoff, time.tm_isdst);
}

void set_zone(const char* zone) {
  setenv("TZ", zone, 1);
  tzset();
}

template <class Work>
bool succeeds_in_a_child(Work work) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    _exit(work() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

}  // namespace

TEST_CASE("dates are those of gmtime") {
  std::mt19937_64 random(5);
  for (int round = 0; round < 20'000; ++round) {
    const auto second = static_cast<std::time_t>(random()) >> 24;
    std::tm ours{};
    std::tm theirs{};
    sotto::detail::break_down(second, ours);
    if (describe(ours) != describe(*gmtime_r(&second, &theirs))) FAIL(second);
  }
  std::tm leap_day{};
  sotto::detail::break_down(951'782'400, leap_day);
  CHECK(describe(leap_day) == "100-1-29 0:0:0 2 59");
}

CHILD_SCENARIO(changes_its_zone) {
  sotto::capture captured({.format = "{time:%z}"});
  SOTTO_INFO("before");
  sotto::flush();
  set_zone("NPT-5:45");
  std::this_thread::sleep_for(std::chrono::seconds(1));
  SOTTO_INFO("after");
  fmt::print("{}", captured.text());
}

TEST_CASE("a new zone shows within a second") {
  const auto child = support::run_scenario(
      "changes_its_zone", {.env = {{"TZ", "UTC0"}, {"SOTTO_MODE", support::each_mode_name()}}});
  CAPTURE(child);
  CHECK(child.out == "+0000\n+0545\n");
}

CHILD_SCENARIO(forks_beside_localtime) {
  SOTTO_INFO("started");
  module_entry* const plugin = load_plugin(support::built("tests/process/libfirst.so"));
  plugin(request::log, 0);
  std::atomic<bool> done{false};
  std::thread holder([&done] {
    std::tm local{};
    for (std::time_t time = 0; !done; time += 1'000) localtime_r(&time, &local);
  });
  for (int round = 0; round < 30; ++round) {
    SOTTO_CHECK(succeeds_in_a_child([plugin] {
      plugin(request::read_zone, 0);
      sotto::capture captured;
      SOTTO_INFO("in the child");
      const std::tm local = sotto::detail::local_time(0);
      char text[16];
      return !captured.text().empty() && std::strftime(text, sizeof text, "%H:%M:%S", &local) != 0;
    }));
  }
  done = true;
  holder.join();
}

TEST_CASE("the child of a fork logs though another thread was in localtime_r") {
  const auto child = support::run_scenario("forks_beside_localtime",
                                           {.env = {{"TZ", "CET-1CEST,M3.5.0,M10.5.0/3"}}});
  CAPTURE(child);
  CHECK(child.status == 0);
}

CHILD_SCENARIO(forks_in_several_zones) {
  SOTTO_INFO("started");
  for (const char* zone : {"CET-1", "CET-1CEST,M3.5.0,M10.5.0/3", "Australia/Lord_Howe"}) {
    set_zone(zone);
    // Every half hour of a year, and the second before it; then some days far ahead.
    std::vector<std::pair<std::time_t, std::tm>> expected;
    const std::time_t start = std::time(nullptr) / 1800 * 1800;
    for (std::time_t at = start; at < start + 3000 * seconds_per_day;
         at += at < start + 366 * seconds_per_day ? 1800 : 10 * seconds_per_day) {
      std::tm local{};
      for (const std::time_t time : {at - 1, at})
        expected.emplace_back(time, *localtime_r(&time, &local));
    }
    const auto agrees = [&expected] {
      for (const auto& [time, local] : expected) {
        if (describe_with_zone(sotto::detail::local_time(time)) != describe_with_zone(local))
          return false;
      }
      return true;
    };
    SOTTO_CHECK(succeeds_in_a_child([&] { return succeeds_in_a_child(agrees); }), "{}", zone);
  }
  SOTTO_CHECK(succeeds_in_a_child([] {
    set_zone("NPT-5:45");
    return sotto::detail::utc_offset(0) == 20'700;
  }));
}

CHILD_SCENARIO(forks_and_changes_zone) {
  SOTTO_INFO("started");
  SOTTO_CHECK(succeeds_in_a_child([&] {
    set_zone(args.at(0).c_str());
    const std::time_t now = std::time(nullptr);
    for (std::time_t at = now; at < now + 366 * seconds_per_day; at += 30 * seconds_per_day) {
      const std::string ours = describe_with_zone(sotto::detail::local_time(at));
      if (std::tm theirs{}; ours != describe_with_zone(*localtime_r(&at, &theirs))) return false;
    }
    return true;
  }));
}

TEST_CASE("the child of a fork can change to a zone of the same name and standard time") {
  const auto [from, to] = GENERATE(table<std::string, std::string>({
      {"Australia/Sydney", "Australia/Brisbane"},
      {"America/Phoenix", "America/Denver"},
      {"CET-1CEST,M3.5.0,M10.5.0/3", "CET-1CEST,M6.1.0,M8.1.0"},
  }));
  const auto child =
      support::run_scenario("forks_and_changes_zone", {.env = {{"TZ", from}}, .args = {to}});
  CAPTURE(from, to, child);
  CHECK(child.status == 0);
}

TEST_CASE("the child of a fork follows daylight saving, and a zone that it sets itself") {
  const auto child = support::run_scenario("forks_in_several_zones");
  CAPTURE(child);
  CHECK(child.status == 0);
}
