// Which of spdlog's statements are queued, and that queueing never hangs or loses what spdlog
// keeps.
#include <spdlog/async.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/callback_sink.h>
#include <spdlog/sinks/dist_sink.h>
#include <spdlog/sinks/null_sink.h>
#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <map>
#include <mutex>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "output_of.hpp"

namespace {

using spdlog::details::log_msg;

// Says whether it runs on the thread that made it.
struct where_formatter final : spdlog::formatter {
  void format(const log_msg& record, spdlog::memory_buf_t& line) override {
    fmt::format_to(fmt::appender(line), "{} {}\n", record.logger_name,
                   std::this_thread::get_id() == maker ? "here" : "there");
  }
  std::unique_ptr<formatter> clone() const override { return std::make_unique<where_formatter>(); }

  std::thread::id maker = std::this_thread::get_id();
};

// As a window that shows the log, it takes a lock of the program's.
struct pane_sink final : spdlog::sinks::base_sink<std::mutex> {
  void sink_it_(const log_msg&) override {
    const std::lock_guard lock(window);
    ++records;
  }
  void flush_() override {
    ++flushes;
    const std::lock_guard lock(window);
  }

  std::mutex window;
  std::atomic<int> records{0};
  std::atomic<int> flushes{0};
};

CHILD_SCENARIO(threads_of_sinks) {
  spdlog::set_formatter(std::make_unique<where_formatter>());
  const auto plain = spdlog::stdout_logger_mt("plain");
  const auto async = spdlog::stdout_logger_mt<spdlog::async_factory>("async");
  for (const auto& each : {async, plain}) {
    each->info("one");
    each->flush();
  }
}

TEST_CASE("an async logger queues its records, and in async mode a plain one does too") {
  CHECK(output_of("threads_of_sinks") == "async there\nplain here\n");
  CHECK(output_of("threads_of_sinks", {{"SOTTO_MODE", "async"}}) == "async there\nplain there\n");
  CHECK(output_of("threads_of_sinks", {{"SOTTO_MODE", "sync"}}) == "async here\nplain here\n");
}

CHILD_SCENARIO(natives_beside_a_dropping_logger) {
  const auto pane = std::make_shared<pane_sink>();
  const auto pool = std::make_shared<spdlog::details::thread_pool>(8192, 1);
  spdlog::async_logger log("pane", pane, pool, spdlog::async_overflow_policy::discard_new);
  const std::lock_guard lock(pane->window);
  for (int i = 0; i < 20'000; ++i) {
    log.info("{}", std::string(1000, 'x'));
    if (i % 100 == 0) SOTTO_INFO("native {}", i);
  }
  fmt::print("{}", pool->discard_counter() != 0 ? "dropped" : "kept");
  std::fflush(stdout);
  std::_Exit(0);  // It loses whatever is queued.
}

TEST_CASE("an async logger neither queues native statements nor lets them drop") {
  const auto child = support::run_scenario("natives_beside_a_dropping_logger");
  CHECK(child.out == "dropped");
  CHECK(support::count(child.err, "] native ") == 200);
}

CHILD_SCENARIO(two_policies) {
  const auto pane = std::make_shared<pane_sink>();
  const auto kept = std::make_shared<pane_sink>();
  spdlog::async_logger blocking("blocking", kept, {});
  const auto pool = std::make_shared<spdlog::details::thread_pool>(8192, 1);
  spdlog::async_logger dropping("dropping", pane, pool, spdlog::async_overflow_policy::discard_new);
  const std::shared_ptr<spdlog::logger> copy = dropping.clone("copy");
  const std::string text(1000, 'x');
  {
    const std::lock_guard lock(pane->window);
    for (int i = 0; i < 20'000; ++i) copy->info("{}", text);
  }
  for (int i = 0; i < 20'000; ++i) blocking.info("{}", text);
  sotto::flush();
  const std::size_t dropped = pool->discard_counter();
  fmt::print("blocking: {}, dropping: {}, uncounted: {}", kept->records.load(),
             dropped != 0 ? "some" : "all",
             20'000 - pane->records.load() - static_cast<int>(dropped));
}

TEST_CASE("each async logger has its own overflow policy, which a clone keeps") {
  CHECK(support::run_scenario("two_policies").out ==
        "blocking: 20000, dropping: some, uncounted: 0");
}

// The arguments are the file, the kind of logger and the way to end.
CHILD_SCENARIO(ends_abruptly) {
  const auto log = args.at(1) == "dropping"
                       ? spdlog::basic_logger_mt<spdlog::async_factory_nonblock>("file", args.at(0))
                   : args.at(1) == "async"
                       ? spdlog::basic_logger_mt<spdlog::async_factory>("file", args.at(0))
                       : spdlog::basic_logger_mt("file", args.at(0));
  log->set_pattern("%v");
  for (int i = 0; i < 10; ++i) log->info("line {}", i);
  if (args.at(2) == "quick_exit") std::quick_exit(3);
  SOTTO_CHECK(args.at(2) != "check");
  std::raise(args.at(2) == "term" ? SIGTERM : SIGSEGV);
}

TEST_CASE("file sinks keep every line whenever sotto handles the end of the process") {
  struct ending {
    std::string logger;
    std::string way;
    support::environment env;
  };
  const support::environment async_mode{{"SOTTO_MODE", "async"}};
  std::vector<ending> endings{{"plain", "check", {}},
                              {"plain", "term", {{"SOTTO_FLUSH_ON_TERM", "on"}}},
                              {"plain", "segv", {{"SOTTO_CRASH_HANDLER", "on"}}}};
  for (const char* way : {"check", "term", "segv", "quick_exit"}) {
    endings.push_back({"async", way, {}});
    endings.push_back({"dropping", way, {}});
    endings.push_back({"plain", way, async_mode});
  }
  const std::map<std::string, int> signals{
      {"check", SIGABRT}, {"term", SIGTERM}, {"segv", SIGSEGV}, {"quick_exit", 0}};
  std::string lines;
  for (int i = 0; i < 10; ++i) lines += fmt::format("line {}\n", i);
  for (ending& each : endings) {
    // A sanitizer would keep SIGSEGV for itself.
    for (const char* name : {"ASAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS"})
      each.env[name] = "handle_segv=0";
    const support::scratch_folder folder;
    const auto child = support::run_scenario(
        "ends_abruptly", {.env = each.env, .args = {folder / "app.log", each.logger, each.way}});
    CAPTURE(each.logger, each.way, each.env, child);
    CHECK(child.signal == signals.at(each.way));
    CHECK(support::read_file(folder / "app.log") == lines);
  }
}

CHILD_SCENARIO(crashes_inside_a_file_sink) {
  struct crashing_formatter final : spdlog::formatter {
    void format(const log_msg&, spdlog::memory_buf_t&) override {
      for (const char* text : {"first", "last"}) spdlog::get("both")->info(text);
      std::abort();
    }
    std::unique_ptr<formatter> clone() const override { return nullptr; }
  };
  const auto held = std::make_shared<spdlog::sinks::basic_file_sink_mt>(args.at(0));
  const auto other = std::make_shared<spdlog::sinks::basic_file_sink_mt>(args.at(1));
  held->set_formatter(std::make_unique<crashing_formatter>());
  other->set_pattern("%v");
  spdlog::register_logger(std::make_shared<spdlog::async_logger>(
      "both", spdlog::sinks_init_list{other, held}, spdlog::thread_pool()));
  spdlog::logger("plain", held).info("never written");
}

TEST_CASE("a crash does not wait for a sink whose lock the crashed thread holds") {
  const support::scratch_folder folder;
  const auto child = support::run_scenario("crashes_inside_a_file_sink",
                                           {.env = {{"TSAN_OPTIONS", "report_signal_unsafe=0"}},
                                            .args = {folder / "held.log", folder / "other.log"}});
  CAPTURE(child);
  CHECK(child.signal == SIGABRT);
  CHECK_THAT(support::read_file(folder / "other.log"), support::EndsWith("first\nlast\n"));
}

CHILD_SCENARIO(child_fails_a_check) {
  const auto log = spdlog::basic_logger_mt("file", args.at(0));
  log->set_pattern("%v");
  log->info("parent");
  const bool is_child = fork() == 0;
  if (is_child) log->info("child");
  SOTTO_CHECK(!is_child);
  wait(nullptr);
}

TEST_CASE("a child that flushes a file as it ends does not repeat its parent's lines") {
  const support::scratch_folder folder;
  support::run_scenario("child_fails_a_check", {.args = {folder / "app.log"}});
  CHECK(support::read_file(folder / "app.log") == "parent\nchild\n");
}

CHILD_SCENARIO(captures) {
  const auto console = std::make_shared<spdlog::sinks::stdout_sink_st>();
  std::ostringstream text;
  spdlog::logger queued("queued", console);
  spdlog::logger direct("direct",
                        {console, std::make_shared<spdlog::sinks::ostream_sink_st>(text)});
  direct.set_pattern("%v");
  queued.info("first");
  direct.info("second");
  fmt::print("captured {}", text.str());
}

TEST_CASE(
    "a plain logger writes at once to the program's objects, and keeps a shared sink in order") {
  CHECK(output_of("captures", {{"SOTTO_MODE", "async"}}) == "first\nsecond\ncaptured second\n");
}

CHILD_SCENARIO(ends_after_an_error) {
  const auto log = spdlog::basic_logger_mt("file", args.at(0));
  log->set_pattern("%v");
  log->flush_on(spdlog::level::err);
  for (int i = 0; i < 2; ++i) log->info("step {}", i);
  log->critical("the end");
  std::_Exit(0);
}

TEST_CASE("flush_on holds in async mode") {
  const support::scratch_folder folder;
  support::run_scenario("ends_after_an_error",
                        {.env = {{"SOTTO_MODE", "async"}}, .args = {folder / "app.log"}});
  CHECK(support::read_file(folder / "app.log") == "step 0\nstep 1\nthe end\n");
}

CHILD_SCENARIO(holds_the_window) {
  const auto pane = std::make_shared<pane_sink>();
  const auto both =
      std::make_shared<spdlog::sinks::dist_sink_mt>(std::vector<spdlog::sink_ptr>{pane});
  spdlog::async_logger log("pane", both, {});
  {
    const std::lock_guard lock(pane->window);
    log.info("waits");
    spdlog::null_logger_mt("other")->sinks().front()->set_level(spdlog::level::warn);
    log.flush();
  }
  for (int i = 0; i < 200; ++i) {
    log.info("record {}", i);
    log.set_pattern("%v");
  }
  log.flush();
  fmt::print("records={} flushes={}", pane->records.load(), pane->flushes.load());
}

TEST_CASE(
    "no call waits for good for an async sink, which is flushed only when that is asked for") {
  CHECK(output_of("holds_the_window", {{"SOTTO_MODE", GENERATE("", "async")}}) ==
        "records=201 flushes=2");
}

CHILD_SCENARIO(bursts_into_a_large_pool) {
  const auto pane = std::make_shared<pane_sink>();
  spdlog::init_thread_pool(50'000, 1);
  {
    spdlog::async_logger log("pane", pane, spdlog::thread_pool(),
                             spdlog::async_overflow_policy::overrun_oldest);
    const std::lock_guard lock(pane->window);
    for (int i = 0; i < 50'000; ++i) log.info("record {} of {}", i, "a burst");
  }
  fmt::print("{}", pane->records.load());
}

TEST_CASE("a logger that may drop records keeps as many as its pool is to hold") {
  CHECK(output_of("bursts_into_a_large_pool") == "50000");
}

CHILD_SCENARIO(logs_from_its_own_sink) {
  const auto talker = std::make_shared<spdlog::sinks::callback_sink_mt>(
      [](const log_msg&) { spdlog::warn("reconnecting"); });
  const auto console = std::make_shared<spdlog::sinks::stdout_sink_mt>();
  spdlog::set_default_logger(std::make_shared<spdlog::async_logger>(
      "net", spdlog::sinks_init_list{console, talker}, spdlog::thread_pool(),
      args.empty() ? spdlog::async_overflow_policy::block
                   : spdlog::async_overflow_policy::overrun_oldest));
  spdlog::set_pattern("%v");
  spdlog::info("sent");
}

TEST_CASE("a sink of an async logger may log through that logger") {
  CHECK(output_of("logs_from_its_own_sink", {{"SOTTO_MODE", GENERATE("", "sync")}}) ==
        "sent\nreconnecting\n");
  CHECK(support::run_scenario("logs_from_its_own_sink", {.args = {"drops"}}).out ==
        "sent\nreconnecting\n");
}

CHILD_SCENARIO(flushes_a_sink_itself) {
  const support::scratch_folder folder;
  const auto file = std::make_shared<spdlog::sinks::basic_file_sink_st>(folder / "a.log");
  spdlog::logger log("plain", file);
  log.set_pattern("%v");
  log.info("queued");
  file->flush();
  fmt::print("{}", support::read_file(folder / "a.log"));
}

TEST_CASE("a sink's own flush covers what a plain logger has queued") {
  CHECK(output_of("flushes_a_sink_itself", {{"SOTTO_MODE", "async"}}) == "queued\n");
}

CHILD_SCENARIO(adds_a_sink_to_the_default) {
  struct last_words final : spdlog::sinks::base_sink<std::mutex> {
    ~last_words() override { spdlog::info("destroyed"); }
    void sink_it_(const log_msg&) override { std::puts("entered while it is destroyed"); }
    void flush_() override {}
  };
  spdlog::set_pattern("%v");
  const auto one = std::make_shared<last_words>();
  spdlog::default_logger()->sinks() = {one, std::make_shared<last_words>()};
}

TEST_CASE("a sink that is added to the first default logger is destroyed at exit, and may log") {
  CHECK(output_of("adds_a_sink_to_the_default", {{"SOTTO_MODE", GENERATE("sync", "async")}}) ==
        "destroyed\ndestroyed\n");
}

CHILD_SCENARIO(dumps_a_backtrace) {
  spdlog::enable_backtrace(8);
  spdlog::debug("kept");
  spdlog::dump_backtrace();
}

TEST_CASE("a backtrace reaches the console that the settings name") {
  const char* const mode = GENERATE("sync", "async");
  const std::string out =
      output_of("dumps_a_backtrace",
                {{"SOTTO_MODE", mode}, {"SOTTO_CONSOLE", "stdout"}, {"SOTTO_FORMAT", "{message}"}});
  CHECK(support::count(out, "Start ******************\nkept\n*") == 1);
}

// The sink is held up in the record 0 while 20,000 more are logged.
CHILD_SCENARIO(overflows_a_small_pool) {
  std::mutex window;
  std::atomic<bool> has_begun{false};
  const auto sink = std::make_shared<spdlog::sinks::callback_sink_st>([&](const log_msg& record) {
    has_begun = true;
    const std::lock_guard lock(window);
    fmt::print("{} ", record.payload);
  });
  const auto pool = std::make_shared<spdlog::details::thread_pool>(3, 1);
  {
    spdlog::async_logger log("slow", sink, pool,
                             args.at(0) == "oldest" ? spdlog::async_overflow_policy::overrun_oldest
                                                    : spdlog::async_overflow_policy::discard_new);
    const std::lock_guard lock(window);
    log.info("0");
    support::wait_until([&] { return has_begun.load(); });
    for (int i = 1; i <= 20'000; ++i) log.info("{}", i);
  }
  fmt::print("| {} {}", pool->overrun_counter(), pool->discard_counter());
  pool->reset_overrun_counter();
  fmt::print(" {}", pool->overrun_counter());
}

TEST_CASE("a full pool drops the oldest record or the new one, and counts each kind") {
  CHECK(support::run_scenario("overflows_a_small_pool", {.args = {"oldest"}}).out ==
        "0 19998 19999 20000 | 19997 0 0");
  CHECK(support::run_scenario("overflows_a_small_pool", {.args = {"new"}}).out ==
        "0 1 2 3 | 0 19997 0");
}

CHILD_SCENARIO(forks_with_a_dropping_logger) {
  auto log = spdlog::basic_logger_mt<spdlog::async_factory_nonblock>("file", args.at(0));
  log->set_pattern("%v");
  log->info("parent");
  log->flush();
  if (fork() == 0) {
    log->info("child");
    spdlog::drop_all();
    log.reset();
    std::_Exit(0);
  }
  wait(nullptr);
  log->info("parent again");
}

TEST_CASE("a logger that may drop records works on in the child of a fork, and until exit") {
  const support::scratch_folder folder;
  support::run_scenario("forks_with_a_dropping_logger", {.args = {folder / "app.log"}});
  CHECK(support::read_file(folder / "app.log") == "parent\nchild\nparent again\n");
}

CHILD_SCENARIO(forks_during_a_flush) {
  const auto pane = std::make_shared<pane_sink>();
  spdlog::async_logger log("pane", pane, {});
  std::unique_lock lock(pane->window);
  std::thread flusher([&] { log.flush(); });
  support::wait_until([&] { return pane->flushes != 0; });
  const pid_t child = fork();
  if (child == 0) {
    spdlog::set_pattern("%v");
    spdlog::stdout_logger_mt<spdlog::async_factory>("child")->info("in the child");
    std::_Exit(0);
  }
  waitpid(child, nullptr, 0);
  lock.unlock();
  flusher.join();
}

TEST_CASE("the child of a fork has async loggers, whatever the parent's were doing") {
  if (!support::forked_child_may_start_threads())
    return support::note_skipped("a forked child cannot start threads here");
  CHECK(output_of("forks_during_a_flush", {{"SOTTO_MODE", "sync"}}) == "in the child\n");
}

CHILD_SCENARIO(many_threads) {
  constexpr int thread_count = 4;
  constexpr int each_logs = 3000;
  int shared_count = 0;
  const auto shared = spdlog::callback_logger_st<spdlog::async_factory>(
      "shared", [&](const log_msg&) { ++shared_count; });
  std::atomic<int> own_count{0};
  std::vector<std::thread> threads(thread_count);
  for (std::thread& each : threads) {
    each = std::thread([&] {
      for (int i = 0; i < each_logs; ++i) {
        shared->info("record {}", i);
        if (i % 500 != 0) continue;
        spdlog::async_logger(
            "brief",
            std::make_shared<spdlog::sinks::callback_sink_st>([&](const log_msg&) { ++own_count; }),
            {})
            .info("record {}", i);
      }
    });
  }
  for (std::thread& each : threads) each.join();
  shared->flush();
  fmt::print("shared={} own={}", shared_count, own_count.load());
}

TEST_CASE("async loggers lose nothing, though they are shared or destroyed at once") {
  for (const char* mode : {"sync", "async"})
    CHECK(output_of("many_threads", {{"SOTTO_MODE", mode}}) == "shared=12000 own=24");
}

}  // namespace
