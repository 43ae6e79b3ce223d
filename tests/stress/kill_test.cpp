// Kills a four-thread logger at random moments, and checks each dump against counters that the
// threads keep in a shared mapping. STRESS_KILLS and STRESS_SEED choose a longer or another run.
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>
#include <chrono>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <random>
#include <sotto/span.hpp>
#include <thread>

#include "setting.hpp"
#include "support/support.hpp"

namespace {

constexpr std::size_t thread_count = 4;

// Each thread is in a span for all of its life, and in another for each batch of records.
constexpr std::uint64_t batch_size = 50;

// For each thread, the number of its last statement that has returned. The first is number 1.
using progress = std::array<std::uint64_t, thread_count>;

// Differs in length and content from its neighbours, so that a torn record cannot pass for whole.
std::string payload(std::size_t thread, std::uint64_t number) {
  const std::uint64_t mixed = (number * thread_count + thread) * 0x9e3779b97f4a7c15U;
  const std::size_t length = (mixed >> 40) % (number % 50 == 0 ? 2000 : 100);
  return std::string(length, static_cast<char>('a' + (mixed >> 20) % 26));
}

std::string message(std::size_t thread, std::uint64_t number) {
  return fmt::format("{} {} <{}> {}", thread, number, payload(thread, number), ~number);
}

progress read_progress(const std::string& path) {
  progress completed{};
  std::memcpy(completed.data(), support::read_file(path).data(), sizeof completed);
  return completed;
}

// Returns the number of records.
std::size_t check_dump(const std::string& dump, const progress& completed) {
  progress newest{};
  progress kept{};
  const auto lines = support::lines_of(dump);
  for (const auto& line : lines) {
    const std::size_t thread = std::stoul(line);
    const std::uint64_t number = std::stoull(line.substr(2));
    if (thread >= thread_count || line != message(thread, number)) FAIL("torn: " << line);
    if (newest[thread] != 0 && number != newest[thread] + 1) {
      FAIL("thread " << thread << " goes from " << newest[thread] << " to " << number);
    }
    newest[thread] = number;
    ++kept[thread];
  }
  for (std::size_t thread = 0; thread < thread_count; ++thread) {
    CAPTURE(thread);
    REQUIRE(newest[thread] >= completed[thread]);
    REQUIRE(newest[thread] <= completed[thread] + 1);
    // No 20 records in a row come near to filling a chunk.
    REQUIRE(kept[thread] >= std::min<std::uint64_t>(newest[thread], 20));
  }
  return lines.size();
}

void check_open_spans(const std::string& threads, const progress& completed) {
  std::string report;
  for (const std::string& line : support::lines_of(threads))
    report += line.starts_with("  open ") ? line + "\n" : "";
  for (std::size_t thread = 0; thread < thread_count; ++thread) {
    CAPTURE(thread, completed[thread], report);
    const auto count_open = [&](const std::string& start) {
      return support::count(report, fmt::format("thread {} {}", thread, start));
    };
    if (completed[thread] != 0) REQUIRE(count_open("runs") == 1);
    if (completed[thread] % batch_size != 0)
      REQUIRE(count_open(fmt::format("in {}\n", completed[thread] / batch_size)) == 1);
    REQUIRE(count_open("in ") <= 1);
  }
}

void log_record(std::size_t thread, std::uint64_t number) {
  const std::string text = payload(thread, number);
  if (number % 64 == 0) {
    SOTTO_INFO("{} {} <{}> {}", thread, number, text, ~number);
  } else if (number % 3 == 0) {
    SOTTO_VLOG(2) << thread << ' ' << number << " <" << text << "> " << ~number;
  } else {
    SOTTO_VLOG(1, "{} {} <{}> {}", thread, number, text, ~number);
  }
}

}  // namespace

CHILD_SCENARIO(logs_until_killed) {
  auto& completed = *static_cast<progress*>(mmap(nullptr, sizeof(progress), PROT_READ | PROT_WRITE,
                                                 MAP_SHARED, open(args.at(0).c_str(), O_RDWR), 0));
  for (std::size_t thread = 0; thread < thread_count; ++thread) {
    std::thread([&completed, thread] {
      SOTTO_SPAN(IN("spans", DEBUG), "thread {} runs", thread);
      for (std::uint64_t batch = 0, number = 1;; ++batch) {
        SOTTO_SPAN(IN("spans", DEBUG), "thread {} in {}", thread, batch);
        for (; number <= (batch + 1) * batch_size; ++number) {
          log_record(thread, number);
          std::atomic_ref(completed[thread]).store(number, std::memory_order_release);
        }
      }
    }).detach();
  }
  for (;;) pause();
}

TEST_CASE("after SIGKILL a dump holds each thread's newest record and open spans, and nothing torn",
          "[kills]") {
  const auto kills = stress::setting("STRESS_KILLS", 12);
  const auto seed = stress::setting("STRESS_SEED", 1);
  std::mt19937_64 random(seed);
  std::size_t records = 0;
  for (unsigned long round = 0; round < kills; ++round) {
    const support::scratch_folder folder;
    const std::string counters = folder / "progress";
    const std::string recording = folder / "app.sotto";
    support::write_file(counters, std::string(sizeof(progress), '\0'));
    const std::string mode = round % 2 == 0 ? "sync" : "async";
    // Short delays catch threads that take their first chunk; long ones, a file reused many times.
    const std::chrono::microseconds delay(random() % (round % 3 == 0 ? 500 : 30'000));

    support::process logger(support::scenario("logs_until_killed"),
                            {.env = {{"SOTTO_MODE", mode},
                                     {"SOTTO_CONSOLE", "off"},
                                     {"SOTTO_RECORD", "2"},
                                     {"SOTTO_RECORD_FILE", recording},
                                     {"SOTTO_RECORD_SIZE", "1M"}},
                             .args = {counters}});
    REQUIRE(support::wait_until([&] { return read_progress(counters) != progress{}; }));
    std::this_thread::sleep_for(delay);
    logger.kill(SIGKILL);
    REQUIRE(logger.wait().signal == SIGKILL);

    const auto dump = support::run({support::built("tools/sotto"), "dump", "--format={message}",
                                    "--spec=2,@spans=off", recording});
    CAPTURE(seed, round, mode, dump.err);
    REQUIRE(dump.status == 0);
    records += check_dump(dump.out, read_progress(counters));
    check_open_spans(support::run({support::built("tools/sotto"), "threads", recording}).out,
                     read_progress(counters));
  }
  fmt::print("{} kills with seed {}: {} records checked\n", kills, seed, records);
}
