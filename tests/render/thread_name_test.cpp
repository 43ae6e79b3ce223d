// Threads that are renamed, as those of a pool are.
#include <pthread.h>

#include <chrono>
#include <sotto/capture.hpp>
#include <sotto/log.hpp>
#include <thread>

#include "support/logging.hpp"
#include "support/support.hpp"

namespace {

// Logs under one name, and then under another until `has_arrived`, or for far over a second.
template <class Test>
void log_around_rename(const Test& has_arrived) {
  std::thread([&] {
    pthread_setname_np(pthread_self(), "before");
    SOTTO_INFO("first");
    pthread_setname_np(pthread_self(), "after");
    for (int round = 0; round < 200 && !has_arrived(); ++round) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      SOTTO_INFO("later");
    }
  }).join();
}

TEST_CASE("a sink gets a thread's new name") {
  const support::quiet_console quiet(support::each_mode());
  sotto::capture captured({.format = "{thread_name} {message}"});
  log_around_rename([&] { return captured.text().ends_with("after later\n"); });
  CHECK_THAT(captured.text(),
             support::StartsWith("before first\n") && support::EndsWith("after later\n"));
}

TEST_CASE("a file whose pattern has the thread's name gets the new one") {
  const support::quiet_console quiet(support::each_mode());
  const support::scratch_folder folder;
  const auto sink =
      sotto::add_sink(sotto::file_sink{.path = folder / "log"}, {.format = "{thread_name}"});
  const auto has_arrived = [&] {
    sotto::flush();
    return support::read_file(folder / "log").ends_with("after\n");
  };
  log_around_rename(has_arrived);
  CHECK(has_arrived());
}

TEST_CASE("a recording gets a thread's new name") {
  const support::quiet_console quiet(support::each_mode(), "off");
  const support::scratch_folder folder;
  const std::string path = folder / "recording";
  REQUIRE_FALSE(sotto::configure({.record = "info", .record_file = path, .record_size = 1 << 20}));
  const auto has_arrived = [&] {
    return support::contains(support::read_file(path), std::string_view("after\0\0", 7));
  };
  log_around_rename(has_arrived);
  CHECK(has_arrived());
  REQUIRE_FALSE(sotto::configure({.record = "off"}));
}

}  // namespace
