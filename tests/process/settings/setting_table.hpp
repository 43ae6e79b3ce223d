// One row for each variable: a value, the same value as a field, and how to see it act.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <sotto/configure.hpp>
#include <sotto/log.hpp>
#include <sotto/sink.hpp>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "support/support.hpp"

namespace setting_table {

namespace fs = std::filesystem;

// How long a child waits for an effect: long when the test expects it, short when it does not.
using patience = std::chrono::milliseconds;

struct outcome {
  support::run_result child;
  fs::path folder;  // where the child ran

  bool has_file(const char* name) const { return fs::exists(folder / name); }
  bool said(const char* text) const { return support::contains(child.err, text); }
};

struct row {
  std::string variable;
  std::string value;
  sotto::settings field;  // means the same as `value`
  std::string rival;      // a good value that lacks the effect, as the default does
  std::string bad;
  support::environment needs{};
  void (*exercise)(patience);
  bool (*has_effect)(const outcome&) = [](const outcome& run) { return run.child.out == "true"; };
};

// What the children do. One that can see the effect itself prints "true" or "false".

inline void log_once(patience /*limit*/) { SOTTO_INFO("a record"); }

inline void log_10k(patience /*limit*/) {
  for (int i = 0; i < 100; ++i) SOTTO_INFO("{:>100}", i);
}

inline void fail(patience /*limit*/) {
  try {
    SOTTO_FATAL("the end");
  } catch (const sotto::fatal_error&) {
    fmt::print("true");
  }
}

inline void see_writer_thread(patience limit) {
  std::atomic<std::thread::id> writer{};
  const auto handle = sotto::add_sink([&](const auto&) { writer = std::this_thread::get_id(); });
  SOTTO_INFO("a record");
  support::wait_until([&] { return writer.load() != std::thread::id(); }, limit);
  fmt::print("{}", writer.load() != std::this_thread::get_id());
}

inline void overfill_the_ring(patience limit) {
  std::atomic<bool> all_logged{false};
  bool stalled = false;
  const auto handle = sotto::add_sink([&](const sotto::record&) {
    if (!std::exchange(stalled, true))
      support::wait_until([&] { return all_logged.load(); }, limit);
  });
  const std::string filler(8000, '.');
  for (int i = 0; i < 200; ++i) SOTTO_INFO("{}", filler);
  all_logged = true;
}

inline void log_to_an_old_file(patience /*limit*/) {
  support::write_file("app.log", "old\n");
  fs::last_write_time("app.log", fs::last_write_time("app.log") - std::chrono::hours(48));
  SOTTO_INFO("a record");
}

inline void see_buffering(patience /*limit*/) {
  SOTTO_INFO("a record");
  fmt::print("{}", support::read_file("app.log").empty());
}

inline void see_history(patience /*limit*/) {
  SOTTO_TRACE("a detail");
  fmt::print("{}", support::contains(sotto::recent_history(), "a detail"));
}

inline void see_equal_times(patience /*limit*/) {
  std::vector<decltype(sotto::record::time)> times;
  const auto handle = sotto::add_sink([&](const auto& record) { times.push_back(record.time); });
  for (int i = 0; i < 200; ++i) SOTTO_INFO("a record");
  fmt::print("{}", std::adjacent_find(times.begin(), times.end()) != times.end());
}

inline void see_watched_spec(patience limit) {
  SOTTO_INFO("a record");
  support::write_file("spec", "trace\n");
  fmt::print("{}", support::wait_until([] { return SOTTO_IS_ON(TRACE); }, limit));
}

inline void see_a_child_lose_records(patience /*limit*/) {
  sotto::flush();
  if (fork() == 0) {
    for (int i = 0; i < 200; ++i) SOTTO_INFO("a record");
    _exit(0);
  }
  wait(nullptr);
  fmt::print("{}", support::read_lines("app.log").size() < 200);
}

inline void exit_beside_a_slow_sink(patience limit) {
  sotto::add_sink([limit](const sotto::record&) { std::this_thread::sleep_for(limit); }).release();
  SOTTO_INFO("a record");
}

inline void log_beside_an_old_file(patience /*limit*/) {
  support::write_file("app.log.1", "old\n");
  fs::last_write_time("app.log.1", fs::last_write_time("app.log.1") - std::chrono::hours(200));
  sotto::configure({.file = "app.log"});
}

inline void terminate_with_a_buffered_record(patience /*limit*/) {
  SOTTO_INFO("a record");
  std::raise(SIGTERM);
}

inline const std::vector<row>& rows() {
  using run = const outcome&;
  // clang-format off
  static const std::vector<row> table{
      {"SOTTO_LOG", "trace", {.spec = "trace"}, "info", "loud", {},
       [](patience) { SOTTO_TRACE("a detail"); }, [](run r) { return r.said("a detail"); }},
      {"SOTTO_MODE", "async", {.mode = sotto::delivery_mode::async}, "sync", "fast", {},
       see_writer_thread},
      {"SOTTO_OVERFLOW", "drop", {.overflow = sotto::overflow_policy::drop}, "block", "grow",
       {{"SOTTO_MODE", "async"}}, overfill_the_ring, [](run r) { return r.said("sotto dropped"); }},
      {"SOTTO_FILE", "app.log", {.file = "app.log"}, "other.log", "$UNSET/app.log", {}, log_once,
       [](run r) { return r.has_file("app.log"); }},
      {"SOTTO_FILE_SIZE", "4K", {.file_size = 4096}, "1G", "4 parsecs", {{"SOTTO_FILE", "app.log"}},
       log_10k, [](run r) { return r.has_file("app.log.3") && !r.has_file("app.log.5"); }},
      {"SOTTO_FILE_COUNT", "2", {.file_count = 2}, "5", "-2",
       {{"SOTTO_FILE", "app.log"}, {"SOTTO_FILE_SIZE", "1K"}}, log_10k,
       [](run r) { return r.has_file("app.log.2") && !r.has_file("app.log.3"); }},
      {"SOTTO_FILE_PERIOD", "daily", {.file_period = sotto::rotation_period::daily}, "none",
       "weekly", {{"SOTTO_FILE", "app.log"}}, log_to_an_old_file,
       [](run r) { return r.has_file("app.log.1"); }},
      {"SOTTO_CONSOLE", "stdout", {.console = sotto::console_target::standard_output}, "stderr",
       "printer", {}, log_once, [](run r) { return r.child.out.ends_with("a record\n"); }},
      {"SOTTO_FORMAT", "json", {.format = "json"}, "text", "{mesage}", {}, log_once,
       [](run r) { return r.said(R"("message":"a record")"); }},
      {"SOTTO_FLUSH", "error", {.flush = sotto::level::error}, "always", "often",
       {{"SOTTO_FILE", "app.log"}}, see_buffering},
      {"SOTTO_ON_FATAL", "throw", {.on_fatal = sotto::fatal_action::throw_error}, "abort", "ignore",
       {}, fail},
      {"SOTTO_BACKTRACE", "0", {.backtrace_frames = 0}, "9", "1e3", {}, fail,
       [](run r) { return r.said("the end") && !r.said("Backtrace:"); }},
      {"SOTTO_CRASH_HANDLER", "on", {.crash_handler = true}, "off", "maybe", {},
       [](patience limit) {
         log_once(limit);
         std::abort();
       },
       [](run r) { return r.said("SIGABRT"); }},
      {"SOTTO_RECORD", "trace", {.record = "trace"}, "info", "loud",
       {{"SOTTO_RECORD_FILE", "flight"}}, see_history},
      {"SOTTO_RECORD_FILE", "flight", {.record_file = "flight"}, "other", "$UNSET/flight",
       {{"SOTTO_RECORD", "trace"}},
       [](patience limit) {
         log_once(limit);
         fmt::print("{}", fs::exists("flight"));
       }},
      {"SOTTO_RECORD_SIZE", "1M", {.record_size = 1 << 20}, "4M", "big",
       {{"SOTTO_RECORD", "trace"}, {"SOTTO_RECORD_FILE", "flight"}},
       [](patience limit) {
         log_once(limit);
         fmt::print("{}", fs::file_size("flight") <= 1 << 20);
       }},
      {"SOTTO_CLOCK", "coarse", {.clock = sotto::clock_source::coarse}, "system", "sundial", {},
       see_equal_times},
      {"SOTTO_WATCH", "spec", {.watch = "spec"}, "other", "$UNSET/spec", {}, see_watched_spec},
      {"SOTTO_EXPLAIN", "on", {.explain = true}, "off", "please", {{"SOTTO_LOG", "unheard_of=1"}},
       log_once, [](run r) { return r.said("unheard_of"); }},
      {"SOTTO_CONSOLE_LOG", "trace", {.console_spec = "trace"}, "info", "loud", {},
       [](patience) { SOTTO_TRACE("a detail"); }, [](run r) { return r.said("a detail"); }},
      {"SOTTO_CHILD_MODE", "inherit", {.child_mode = sotto::child_delivery::inherit}, "sync", "async",
       {{"SOTTO_FILE", "app.log"}, {"SOTTO_FLUSH", "error"}}, see_a_child_lose_records},
      {"SOTTO_EXIT_TIMEOUT", "100ms", {.exit_timeout = std::chrono::milliseconds(100)}, "1m", "soon",
       {{"SOTTO_MODE", "async"}}, exit_beside_a_slow_sink, [](run r) { return r.said("stalled"); }},
      {"SOTTO_FIELDS", "env=prod", {.fields = "env=prod"}, "env=test", "prod", {}, log_once,
       [](run r) { return r.said("a record env=prod"); }},
      {"SOTTO_REDACT", "pass*", {.redact = "pass*"}, "token", "", {},
       [](patience) { SOTTO_INFO("a record").with("password", 1); },
       [](run r) { return r.said("password=[redacted]"); }},
      {"SOTTO_QUEUE_SIZE", "4M", {.queue_size = 4 << 20}, "64K", "1K",
       {{"SOTTO_MODE", "async"}, {"SOTTO_OVERFLOW", "drop"}}, overfill_the_ring,
       [](run r) { return !r.said("sotto dropped"); }},
      {"SOTTO_FLUSH_ON_TERM", "off", {.flush_on_term = false}, "on", "maybe",
       {{"SOTTO_FLUSH", "error"}}, terminate_with_a_buffered_record,
       [](run r) { return !r.said("a record"); }},
      {"SOTTO_FILE_AGE", "7d", {.file_age = std::chrono::days(7)}, "30d", "7", {},
       log_beside_an_old_file, [](run r) { return !r.has_file("app.log.1"); }},
      {"SOTTO_FILE_PERMISSIONS", "0606", {.file_permissions = 0606}, "600", "0680", {},
       [](patience) { sotto::configure({.file = "app.log"}); },
       [](run r) { return fs::status(r.folder / "app.log").permissions() == fs::perms(0606); }},
      {"SOTTO_CONTROL", "on", {.control = true}, "off", "remote", {}, log_once,
       [](run r) { return r.has_file("sotto"); }},
  };
  // clang-format on
  return table;
}

}  // namespace setting_table
