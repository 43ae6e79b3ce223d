// What spdlog's statements gain on sotto, and the parts that Debian's spdlog is too old to have.
#include <dlfcn.h>
#include <spdlog/async.h>
#include <spdlog/fmt/bin_to_hex.h>
#include <spdlog/fmt/ranges.h>
#include <spdlog/mdc.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/callback_sink.h>
#include <spdlog/sinks/ringbuffer_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <spdlog/stopwatch.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <iostream>
#include <map>
#include <sotto/capture.hpp>
#include <sotto/configure.hpp>
#include <string>
#include <thread>
#include <vector>

#include "output_of.hpp"

#if __has_include(<systemd/sd-journal.h>)
#include <spdlog/sinks/systemd_sink.h>

// In place of libsystemd's, so that nothing reaches the system's journal.
extern "C" int(sd_journal_sendv)(const iovec* iov, int n) {
  for (int i = 0; i < n; ++i) {
    const std::string_view field(static_cast<const char*>(iov[i].iov_base), iov[i].iov_len);
    if (!field.starts_with("TID=")) std::cout << field << ';';
  }
  return 0;
}

CHILD_SCENARIO(journal) {
  spdlog::systemd_logger_mt("db")->log({"a.cc", 7, "f"}, spdlog::level::critical, "down {}", 1);
  spdlog::systemd_logger_mt("net", "app")->info("up");
}

TEST_CASE("the systemd sink gives the journal each record's fields") {
  CHECK(support::run_scenario("journal").out ==
        "MESSAGE=down 1;PRIORITY=2;SYSLOG_IDENTIFIER=db;CODE_FILE=a.cc;CODE_LINE=7;CODE_FUNC=f;"
        "MESSAGE=up;PRIORITY=6;SYSLOG_IDENTIFIER=app;");
}
#endif

namespace {

using namespace std::chrono_literals;
using spdlog::details::log_msg;
using support::ContainsSubstring;
using texts = std::vector<std::string>;

void handle_request(int id);

void start_loggers() {
  spdlog::set_pattern("%n|%l|%v");
  spdlog::stdout_logger_mt("db")->set_level(spdlog::level::warn);
}

CHILD_SCENARIO(one_request) {
  start_loggers();
  handle_request(1);
}

TEST_CASE("a derived logger can replay its backtrace through tracer_") {
  struct replaying_logger final : spdlog::logger {
    using logger::logger;
    texts replay() {
      texts kept;
      if (tracer_.enabled())
        tracer_.foreach_pop(
            [&](const log_msg& each) { kept.push_back(fmt::to_string(each.payload)); });
      return kept;
    }
  } log("replays");
  log.enable_backtrace(2);
  for (int i = 0; i < 3; ++i) log.debug("step {}", i);
  CHECK(log.replay() == texts{"step 1", "step 2"});
  CHECK(log.replay().empty());
}

TEST_CASE("a flag gets the calendar time only where the pattern or the program asks for it") {
  struct year_flag final : spdlog::custom_flag_formatter {
    void format(const log_msg&, const std::tm& time, spdlog::memory_buf_t& line) override {
      fmt::format_to(fmt::appender(line), "{}", time.tm_year);
    }
    std::unique_ptr<custom_flag_formatter> clone() const override {
      return std::make_unique<year_flag>();
    }
  };
  static_assert(std::is_base_of_v<spdlog::details::flag_formatter, year_flag>);
  spdlog::pattern_formatter format(spdlog::pattern_time_type::utc, "");
  const auto line_of_a_clone = [&format] {
    spdlog::memory_buf_t line;
    format.clone()->format({spdlog::log_clock::time_point(), {}, "", spdlog::level::info, ""},
                           line);
    return fmt::to_string(line);
  };
  format.add_flag<year_flag>('*').set_pattern("%*");
  CHECK(line_of_a_clone() == "0");
  format.need_localtime();
  CHECK(line_of_a_clone() == "70");
  format.set_pattern("%* %Y");
  CHECK(line_of_a_clone() == "70 1970");
  format.need_localtime(false);
  CHECK(line_of_a_clone() == "0 1900");
}

TEST_CASE("a file can be synced, and a failure to do so throws") {
  static_assert(std::is_same_v<spdlog::fmt_runtime_string<char>, decltype(fmt::runtime(""))>);
  const support::scratch_folder folder;
  spdlog::details::file_helper file;
  file.open(folder / "app.log");
  CHECK_NOTHROW(file.sync());
#ifdef __linux__
  file.open("/dev/null");
  CHECK_THROWS_AS(file.sync(), spdlog::spdlog_ex);
#endif
}

TEST_CASE("a header that the dialect lacks is an error that names it") {
  const auto compiled =
      support::compile({"-E", "-I", support::source("include/sotto/compat/for_spdlog"), "-include",
                        "spdlog/sinks/tcp_sink.h", "-xc++", "/dev/null"});
  CHECK(compiled.status != 0);
  CHECK_THAT(compiled.err, ContainsSubstring("has no <spdlog/sinks/tcp_sink.h>"));
}

#pragma push_macro("SOTTO_FLOOR")
#undef SOTTO_FLOOR
#define SOTTO_FLOOR warning
CHILD_SCENARIO(under_a_floor) {
  spdlog::set_pattern("%v");
  int calls = 0;
  SPDLOG_INFO("below the floor {}", ++calls);
  SPDLOG_WARN("at the floor {}", ++calls);
}
#pragma pop_macro("SOTTO_FLOOR")

TEST_CASE("the floor compiles spdlog's macros out") {
  CHECK(output_of("under_a_floor") == "at the floor 1\n");
#ifdef __linux__
  if (support::is_emulated()) return;
  const std::string program = support::read_file("/proc/self/exe");
  const auto holds = [&](std::string start) {
    return support::contains(program, start.append("floor {}"));
  };
  CHECK(holds("at the "));
  CHECK_FALSE(holds("below the "));
#endif
}

TEST_CASE("the spec overrules a logger's level where it has an entry") {
  const auto [spec, expected] = GENERATE(table<std::string, std::string>({
      {"", "|info|request 1\ndb|critical|full\n"},
      {"off", ""},
      {"@db=debug", "|info|request 1\ndb|debug|query 1\ndb|info|rows\ndb|critical|full\n"},
      {"server.cc:11=debug", "|info|request 1\n|debug|parsed 1\ndb|critical|full\n"},
      {"other.cc=trace,net/*=error", "db|critical|full\n"},
      {"trace,@db=off", "|info|request 1\n|debug|parsed 1\n|trace|guarded\n"},
  }));
  CAPTURE(spec);
  for (const char* mode : {"sync", "async"})
    CHECK(output_of("one_request", {{"SOTTO_LOG", spec}, {"SOTTO_MODE", mode}}) == expected);
}

TEST_CASE("a console that the settings name takes the place of the loggers' own") {
  CHECK(output_of("one_request",
                  {{"SOTTO_CONSOLE", "stdout"},
                   {"SOTTO_FORMAT", "{path}:{line} {function} @{channel} {message}"}}) ==
        "net/server.cc:10 handle_request @ request 1\nnet/server.cc:14 handle_request @db full\n");
}

CHILD_SCENARIO(recorded) {
  start_loggers();
  for (int id = 1; id <= 2; ++id) handle_request(id);
  std::cerr << sotto::recent_history();
}

TEST_CASE("the recorder keeps statements that their loggers do not print") {
  const support::scratch_folder folder;
  const auto child = support::run_scenario(
      "recorded",
      {.env = {{"SOTTO_RECORD", "debug"}, {"SOTTO_RECORD_FILE", folder / "recording"}}});
  CAPTURE(child);
  CHECK(support::count(child.out, "\n") == 4);
  CHECK(support::lines_of(child.err).size() == 10);
  for (const char* line :
       {"server.cc:10] request 2\n", "server.cc:11] parsed 1\n", "server.cc:12] query 2\n"})
    CHECK_THAT(child.err, ContainsSubstring(line));
}

CHILD_SCENARIO(server) {
  start_loggers();
  handle_request(0);
  for (int id = 1; !std::filesystem::exists(args.at(0)); ++id) {
    handle_request(id);
    std::this_thread::sleep_for(10ms);
  }
}

TEST_CASE("sotto tail shows statements that their loggers do not print") {
  const std::string tool = support::built("tools/sotto");
  if (!std::filesystem::exists(tool))
    return support::note_skipped("the sotto command is not built");
  const support::scratch_folder folder;
  support::process server(support::scenario("server"),
                          {.env = {{"SOTTO_CONTROL", "on"}}, .args = {folder / "stop"}});
  REQUIRE(server.wait_for_output("request 0"));
  const support::process tail({tool, "tail", std::to_string(server.pid()), "off,@db=debug"});
  CHECK(tail.wait_for_output("server.cc:12] query "));
  support::write_file(folder / "stop", "");
  CHECK(!support::contains(server.wait().out, "query"));
}

TEST_CASE("sotto's sinks get what a logger lets through") {
  const sotto::capture seen;
  spdlog::logger log("quiet");
  log.debug("off");
  log.info("on {}", 1);
  CHECK(seen.messages() == texts{"on 1"});
}

TEST_CASE("a statement that has run before follows each change of the spec and of its logger") {
  const sotto::capture seen;
  spdlog::logger log("pushed");
  const auto log_both = [&log](int round) {
    log.debug("literal {}", round);
    log.log({"given.lua", 1, nullptr}, spdlog::level::debug, "given {}", round);
  };
  log.set_level(spdlog::level::debug);
  log_both(1);
  sotto::set_spec("@pushed=info");
  log_both(2);
  sotto::set_spec("given.lua=debug,dialect_test=info");
  log_both(3);
  sotto::set_spec("");
  log_both(4);
  log.set_level(spdlog::level::info);
  log_both(5);
  CHECK(seen.messages() == texts{"literal 1", "given 1", "given 3", "literal 4", "given 4"});
}

CHILD_SCENARIO(many_places) {
  int right = 0;
  const auto log =
      spdlog::callback_logger_mt<spdlog::async_factory>("script", [&](const log_msg& record) {
        right += record.payload == spdlog::string_view_t(record.source.filename);
      });
  char file[32];
  for (int i = 0; i < 20'000; ++i) {
    std::snprintf(file, sizeof file, "script%d.lua", i);
    log->log({file, 1, nullptr}, spdlog::level::info, "script{}.lua", i);
  }
  char reused[16]{};
  for (const std::string_view format : {"script{}.lua", "script{}.txt"}) {
    format.copy(reused, format.size());
    log->log({"script1.lua", 1, nullptr}, spdlog::level::info, std::as_const(reused), 1);
  }
  log->flush();
  fmt::print("{}", right);
}

TEST_CASE("places and formats may come from a buffer, in any number") {
  CHECK(output_of("many_places", {{"SOTTO_MODE", "async"}}) == "20001");
}

CHILD_SCENARIO(mistakes) {
  spdlog::set_pattern("%v");
  spdlog::set_error_handler([](const std::string&) { spdlog::info("handled"); });
  const auto log_either = [](auto value) { spdlog::info("{:d}", value); };
  for (int round = 0; round < 2; ++round) {
    log_either(round);
    log_either("text");
    spdlog::info("{} {}", round);
  }
}

TEST_CASE("a wrong format reaches the error handler each time, in async mode too") {
  CHECK(output_of("mistakes", {{"SOTTO_MODE", "async"}}) ==
        "0\nhandled\nhandled\n1\nhandled\nhandled\n");
}

CHILD_SCENARIO(late) {
  static const struct logs_at_exit {
    ~logs_at_exit() { spdlog::info("after exit"); }
  } late;
  spdlog::set_pattern("%v");
  spdlog::flush_every(1h);
  spdlog::shutdown();
  spdlog::info("with no default logger");
  SPDLOG_INFO("with no default logger");
  spdlog::set_default_logger(spdlog::stdout_logger_mt<spdlog::async_factory>("main"));
  spdlog::flush_every(1h);
  spdlog::info("parent");
  // At exit the leak checker takes the allocator's locks, which another thread may have held.
  if (support::forked_child_may_start_threads() && !support::address_sanitizer_is_on()) {
    const pid_t child = fork();
    if (child == 0) std::freopen("/dev/null", "w", stdout) ? std::exit(0) : std::abort();
    int status = -1;
    if (waitpid(child, &status, 0) != child || status != 0) std::abort();
  }
}

TEST_CASE("statements are safe after shutdown and exit, and a forked child can exit") {
  CHECK(output_of("late") == "parent\nafter exit\n");
}

CHILD_SCENARIO(with_secrets) {
  const auto log = spdlog::stdout_logger_mt("log");
  log->set_pattern("%v|%&");
  const std::map<std::string, std::string> login{{"password", "hunter2"}, {"user", "ada"}};
  log->info("{} {}", 1, login);
  log->info(login);
  spdlog::mdc::put("user.Password", "hunter2");
  spdlog::mdc::put("user.name", "{ada}");
  log->info("{password:>9}", fmt::arg("password", "hunter2"));
}

TEST_CASE("redaction covers maps, named arguments and the thread's keys") {
  CHECK(output_of("with_secrets",
                  {{"SOTTO_MODE", GENERATE("sync", "async")}, {"SOTTO_REDACT", "password"}}) ==
        "1 {\"password\": [redacted], \"user\": \"ada\"}|\n"
        "{\"password\": [redacted], \"user\": \"ada\"}|\n"
        "[redacted]|user.Password:[redacted] user.name:{ada}\n");
}

CHILD_SCENARIO(with_plugin) {
  spdlog::stdout_logger_mt("host")->set_pattern("%v %&");
  for (const bool with_key : {false, true}) {
    void* const plugin = dlopen(support::built("tests/spdlog/libplugin.so").c_str(), RTLD_NOW);
    reinterpret_cast<void (*)(bool)>(dlsym(plugin, "log_from_plugin"))(with_key);
    dlclose(plugin);
  }
  spdlog::get("host")->info("host {}", spdlog::mdc::get("from"));
}

TEST_CASE("a plugin shares the registry and the thread's keys, and may be unloaded") {
  CHECK(output_of("with_plugin", {{"SOTTO_MODE", "async"}}) ==
        "plugin 0 \nplugin 1 \nplugin 0 from:plugin\nplugin 1 from:plugin\nhost plugin "
        "from:plugin\n");
}

TEST_CASE("flush_every flushes the registered loggers") {
  const support::scratch_folder folder;
  spdlog::basic_logger_mt("file", folder / "app.log")->info("buffered");
  spdlog::flush_every(5ms);
  CHECK(support::wait_until(
      [&] { return support::read_file(folder / "app.log").ends_with("buffered\n"); }));
  spdlog::flush_every(0s);
  spdlog::drop("file");
}

template <class... Args>
void forward_all(spdlog::logger& log, Args&&... args) {
  log.info(std::forward<Args>(args)...);
}

template <class... Args>
void forward_checked(spdlog::logger& log, spdlog::format_string_t<Args...> format, Args&&... args) {
  log.info(format, std::forward<Args>(args)...);
}

TEST_CASE("formats may be given as programs for C++17 and their wrappers give them") {
  const auto ring = std::make_shared<spdlog::sinks::ringbuffer_sink_st>(20);
  spdlog::logger log("wrapped", ring);
  log.set_formatter(
      std::make_unique<spdlog::pattern_formatter>("%v", spdlog::pattern_time_type::utc, ""));
  const char* const pointer = "pointer {}";
  log.info(pointer, 1);
  log.info(std::string("string {}"), 2);
  log.info(FMT_STRING("macro {}"), 3);
  forward_all(log, "forwarded {}", 4);
  forward_checked(log, "checked {}", 5);
  forward_checked(log, "{{checked}}");
  log.info("{:n}", spdlog::to_hex(std::string("ab")));
  log.info(static_cast<const char*>(nullptr));
  CHECK(ring->last_formatted() == texts{"pointer 1", "string 2", "macro 3", "forwarded 4",
                                        "checked 5", "{checked}", "61 62", "(null)"});
}

TEST_CASE("the flags for ids and elapsed time print their numbers") {
  spdlog::pattern_formatter format("%t %P %O %o %i %u");
  log_msg record(spdlog::log_clock::now() + 1h, {}, "", spdlog::level::info, "");
  spdlog::memory_buf_t line;
  format.format(record, line);
  line.clear();
  record.time += 2500ms;
  record.thread_id = 77;
  format.format(record, line);
  CHECK(fmt::to_string(line) == fmt::format("77 {} 2 2500 2500000 2500000000\n", getpid()));
}

TEST_CASE("a program's own names for the levels are printed and read") {
  CHECK(support::run({support::built("tests/spdlog/own_level_names")}).out ==
        "NOTE NTE one\nwarning WRN two\n");
}

TEST_CASE("a stopwatch prints its seconds") {
  const spdlog::stopwatch watch;
  std::this_thread::sleep_for(2ms);
  const double printed = std::stod(fmt::format("{:.3f}", watch));
  CHECK(printed >= 0.002);
  CHECK(printed <= watch.elapsed().count() + 0.001);
}

#line 9 "net/server.cc"
void handle_request(int id) {
  spdlog::info("request {}", id);
  spdlog::debug("parsed {}", id);
  spdlog::get("db")->debug("query {}", id);
  spdlog::get("db")->info("rows");
  SPDLOG_LOGGER_CRITICAL(spdlog::get("db"), "full");
  if (spdlog::should_log(spdlog::level::trace)) spdlog::trace("guarded");
}

}  // namespace
