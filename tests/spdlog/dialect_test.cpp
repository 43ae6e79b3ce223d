// What spdlog's statements gain on sotto.
#include <dlfcn.h>
#include <spdlog/async.h>
#include <spdlog/fmt/ranges.h>
#include <spdlog/mdc.h>
#include <spdlog/sinks/callback_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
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
  const support::environment env{{"SOTTO_CONTROL", "on"}, {"XDG_RUNTIME_DIR", folder.path()}};
  support::process server(support::scenario("server"), {.env = env, .args = {folder / "stop"}});
  REQUIRE(server.wait_for_output("request 0"));
  const support::process tail({tool, "tail", std::to_string(server.pid()), "off,@db=debug"},
                              {.env = {{"XDG_RUNTIME_DIR", folder.path()}}});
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
