// Which outputs get a record: own specs, exclusive sinks, channel wildcards and subscriptions.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <deque>
#include <sotto/capture.hpp>
#include <sotto/subscription.hpp>
#include <stdexcept>
#include <thread>

#include "support/logging.hpp"
#include "support/support.hpp"

namespace {

using namespace std::chrono_literals;
using sotto::level;
using support::ContainsSubstring;
using support::texts;

void log_a_mix() {
  SOTTO_WARNING("warning");
  SOTTO_DEBUG("debug");
  SOTTO_LOG(IN("audit.login", INFO), "login");
  SOTTO_LOG(IN("audit", TRACE), "detail");
}

texts drain(sotto::subscription& records) {
  texts messages;
  sotto::flush();
  records.drain([&](const sotto::record& each) { messages.emplace_back(each.message); });
  return messages;
}

CHILD_SCENARIO(logs_a_mix) { log_a_mix(); }

CHILD_SCENARIO(asks_whether_info_is_on) { std::printf("%d", SOTTO_IS_ON(INFO)); }

CHILD_SCENARIO(fails_beside_an_exclusive_sink) {
  const auto own = sotto::add_sink(sotto::file_sink{.path = args.at(0)},
                                   {.format = "{message}", .spec = "@lib=info", .exclusive = true});
  SOTTO_LOG(IN("lib", INFO), "claimed");
  SOTTO_LOG(IN("lib", DEBUG), "only recorded");
  if (args.at(1) == "crash") std::raise(SIGFPE);
  if (args.at(1) == "claimed") SOTTO_LOG(IN("lib", FATAL), "the end");
  SOTTO_FATAL("the end");
}

CHILD_SCENARIO(forks_with_a_subscription) {
  sotto::subscription records;
  SOTTO_INFO("parent");
  const bool is_child = fork() == 0;
  if (is_child) SOTTO_INFO("child");
  if (!is_child) wait(nullptr);
  for (const std::string& message : drain(records)) std::printf("%s ", message.c_str());
  std::fflush(stdout);
  _exit(0);
}

}  // namespace

TEST_CASE("a sink with a spec gets what that enables, whatever the main spec says") {
  const support::quiet_console quiet(support::each_mode(), "warning");
  const sotto::capture follower;
  CHECK_FALSE(SOTTO_IS_ON(DEBUG));
  {
    const sotto::capture own({.spec = "off,routing_test=debug"});
    const sotto::capture narrowed({.level = level::info, .spec = "9"});
    CHECK(SOTTO_IS_ON(DEBUG));
    CHECK_FALSE(SOTTO_IS_ON(TRACE));
    log_a_mix();
    sotto::log_text(level::debug, "routing_test.py", 1, "bridged");
    REQUIRE_FALSE(sotto::set_spec("off"));
    SOTTO_INFO("later");
    CHECK(own.messages() == texts{"warning", "debug", "login", "bridged", "later"});
    CHECK(narrowed.messages() == texts{"warning", "login", "later"});
    CHECK_THAT(sotto::explain(), ContainsSubstring("; sink: 1 (routing_test=debug)"));
  }
  CHECK_FALSE(SOTTO_IS_ON(ERROR));
  CHECK(follower.messages() == texts{"warning"});
}

TEST_CASE("a queued record goes where the spec said when it was logged") {
  const support::quiet_console quiet(sotto::delivery_mode::async, "debug");
  const sotto::capture follower;
  SOTTO_DEBUG("wanted then");
  REQUIRE_FALSE(sotto::set_spec("off"));
  CHECK(follower.messages() == texts{"wanted then"});
}

TEST_CASE("an exclusive sink claims its statements at every level, and gets no others") {
  const support::quiet_console quiet(support::each_mode(), "9");
  const sotto::capture follower;
  const sotto::capture own({.spec = "9"});
  {
    const sotto::capture audit({.spec = "9,@audit*=info", .exclusive = true});
    const sotto::capture logins({.spec = "@audit.login=info", .exclusive = true});
    CHECK_FALSE(SOTTO_IS_ON(IN("audit", TRACE)));
    log_a_mix();
    CHECK(audit.messages() == texts{"login"});
    CHECK(logins.messages() == texts{"login"});
  }
  SOTTO_LOG(IN("audit", TRACE), "given back");
  CHECK(follower.messages() == texts{"warning", "debug", "given back"});
  CHECK(own.messages() == follower.messages());
}

TEST_CASE("a claim can be as narrow as some lines of a file") {
  const support::quiet_console quiet(support::each_mode());
  const sotto::capture follower;
  const sotto::capture lines({.spec = "a.py:10-19=info,:30=info", .exclusive = true});
  for (const int line : {9, 10, 30})
    sotto::log_text(level::info, "a.py", line, std::to_string(line));
  CHECK(lines.messages() == texts{"10"});
  CHECK(follower.messages() == texts{"9", "30"});
}

TEST_CASE("a FATAL reaches the ordinary outputs too, and their history has nothing claimed") {
  const std::string how = GENERATE("claimed", "unclaimed", "crash");
  const support::scratch_folder folder;
  const auto child = support::run_scenario("fails_beside_an_exclusive_sink",
                                           {.env = {{"SOTTO_MODE", support::each_mode_name()},
                                                    {"SOTTO_BACKTRACE", "0"},
                                                    {"SOTTO_CRASH_HANDLER", "on"},
                                                    {"SOTTO_RECORD", "1"},
                                                    {"SOTTO_RECORD_FILE", folder / "recording"},
                                                    {"TSAN_OPTIONS", "report_signal_unsafe=0"}},
                                            .args = {folder / "own", how}});
  CAPTURE(how, child);
  CHECK_THAT(child.err, ContainsSubstring(how == "crash" ? "SIGFPE" : "] the end"));
  CHECK_THAT(child.err, !ContainsSubstring("] claimed") && !ContainsSubstring("only recorded"));
  CHECK_THAT(
      support::read_file(folder / "own"),
      support::Matches(how == "claimed" ? "claimed\nthe end\n[^]*only recorded[^]*" : "claimed\n"));
}

TEST_CASE("a sink with a bad spec, or one too many, is refused with the cause") {
  const support::quiet_console quiet;
  const auto add = [](const sotto::sink_options& options) {
    return sotto::add_sink([](const sotto::record&) {}, options);
  };
  CHECK_THAT(add({.spec = "net=loud"}).error().value_or(""), ContainsSubstring("spec: bad entry"));
  CHECK_THAT(add({.exclusive = true}).error().value_or(""), ContainsSubstring("needs a spec"));
  CHECK_THAT(add({.spec = " , ", .exclusive = true}).error().value_or(""),
             ContainsSubstring("needs a spec"));

  std::deque<sotto::capture> many;
  for (int i = 0; i < 24; ++i)
    many.emplace_back(sotto::sink_options{.spec = "off,@c" + std::to_string(i) + "=info"});
  CHECK(add({.spec = "info"}).error() == "at most 24 sinks may have a spec of their own");
  CHECK_FALSE(add({}).error());
  sotto::log_text(level::info, "a.cc", 1, "last", "c23");
  CHECK((many[23].messages() == texts{"last"} && many[22].messages().empty()));
  many.pop_front();
  CHECK_FALSE(add({.spec = "info"}).error());
}

TEST_CASE("sinks with specs come and go while threads log, and get only their own") {
  const support::quiet_console quiet(support::each_mode(), "off");
  std::atomic<bool> done{false};
  std::atomic<int> strays{0};
  std::thread logger([&] {
    while (!done) {
      SOTTO_LOG(IN("a", INFO)) << (std::this_thread::yield(), 1);
      SOTTO_LOG(IN("b", INFO)) << (std::this_thread::yield(), 2);
    }
  });
  for (int round = 0; round < 100; ++round) {
    const std::string channel = round % 2 == 0 ? "a" : "b";
    const auto sink =
        sotto::add_sink([&](const sotto::record& each) { strays += each.channel != channel; },
                        {.spec = "off,@" + channel + "=info"});
    std::this_thread::yield();
  }
  done = true;
  logger.join();
  CHECK(strays == 0);
}

TEST_CASE("a star in a channel matches any text, and the most exact entry wins") {
  const auto [spec, channel, expected] = GENERATE(table<std::string, std::string, bool>({
      {"@db=2", "db.pool", false},
      {"@db*=2", "db.pool", true},
      {"@db*=2", "db", true},
      {"@db.*=2", "db", false},
      {"@*.pool=2", "db.pool", true},
      {"@d*p*l=2", "db.pool.pool", true},
      {"@*=2", "db", true},
      {"@*=2", "", false},
      {"@db=2,a.cc@db*=0", "db", true},
      {"@db.p*=2,a.cc@db*=0", "db.pool", true},
      {"a.cc@db*=2,@*ol=0", "db.pool", true},
      {"@db*=2,a.cc=0", "db", true},
      {"a.cc:1@d*=2,@db=0", "db", true},
  }));
  CAPTURE(spec, channel);
  const support::quiet_console quiet(sotto::delivery_mode::sync, spec);
  const sotto::capture seen;
  sotto::log_text(level::trace, "a.cc", 1, "x", channel);
  CHECK(seen.messages().size() == (expected ? 1U : 0U));
  static_assert(sotto::detail::floor_of("info,@db*=2", "a.cc", "db.pool") == level::trace);
}

TEST_CASE("get_spec gives the main spec, in a form that set_spec takes") {
  const support::quiet_console quiet(sotto::delivery_mode::sync, "warning, net/*=2");
  const sotto::capture own({.spec = "9"});
  CHECK(sotto::set_spec("loud"));
  CHECK(sotto::get_spec() == "warning, net/*=2");
}

TEST_CASE("the console may have a spec of its own") {
  const support::scratch_folder folder;
  support::environment env{{"SOTTO_MODE", support::each_mode_name()},
                           {"SOTTO_FORMAT", "{message}"},
                           {"SOTTO_CONSOLE_LOG", "warning"}};
  CHECK(support::run_scenario("asks_whether_info_is_on", {.env = env}).out == "0");
  env.insert({{"SOTTO_LOG", "debug"}, {"SOTTO_FILE", folder / "log"}});
  CHECK(support::run_scenario("logs_a_mix", {.env = env}).err == "warning\n");
  CHECK(support::read_file(folder / "log") == "warning\ndebug\nlogin\n");
  env["SOTTO_CONSOLE"] = "off";
  CHECK(support::run_scenario("logs_a_mix", {.env = env}).err.empty());
}

TEST_CASE("a subscription gives whole records to the thread that drains it") {
  const support::quiet_console quiet(support::each_mode(), "off");
  sotto::subscription records({.format = "{level} {message}", .spec = "info"});
  CHECK_FALSE(records.wait(1ms));
  CHECK_FALSE(records.wait(std::chrono::hours::min()));
  std::thread logger([] {
    SOTTO_CONTEXT("job");
    SOTTO_INFO("one {}", 1).with("key", std::string(100, 'v'));
    sotto::log_text(level::error, std::string(40, 'f'), 7, "two");
  });
  CHECK(records.wait(std::chrono::hours::max()));
  logger.join();
  sotto::flush();

  texts seen;
  const std::size_t count = records.drain([&](const sotto::record& each) {
    CHECK((each.context == "job" && each.thread != static_cast<std::uint32_t>(gettid())));
    seen.emplace_back(each.text);
    seen.emplace_back(each.fields.empty() ? each.file
                                          : std::get<std::string_view>(each.fields[0].value));
    SOTTO_INFO("from the drain");
  });
  CHECK(count == 2);
  CHECK(seen == texts{"info one 1\n", std::string(100, 'v'), "error two\n", std::string(40, 'f')});
  CHECK(drain(records) == texts(2, "from the drain"));
}

TEST_CASE("a full subscription drops and counts, and a drain that throws keeps the rest") {
  const support::quiet_console quiet(support::each_mode());
  sotto::subscription records({}, 1000);
  for (int i = 0; i < 100; ++i) SOTTO_INFO("{}", i);
  sotto::flush();
  CHECK_THROWS(records.drain([](const sotto::record&) { throw std::runtime_error("no"); }));
  const texts rest = drain(records);
  CHECK((rest.size() > 5 && rest[0] == "1" && records.dropped() == 99 - rest.size()));
  SOTTO_INFO("room again");
  CHECK(drain(records) == texts{"room again"});

  sotto::subscription refused({.spec = "loud"});
  CHECK((refused.error() && !refused.wait(0s) && drain(refused).empty() && refused.dropped() == 0));
}

TEST_CASE("a forked child's subscription has only the child's records") {
  const auto child = support::run_scenario("forks_with_a_subscription",
                                           {.env = {{"SOTTO_MODE", support::each_mode_name()}}});
  CHECK(child.out == "child parent ");
}

TEST_CASE("in the example, a library and its host do not see each other's records") {
  const std::string program = support::built("examples/private_log/private_log");
  if (!std::filesystem::exists(program)) return support::note_skipped("the examples are not built");
  const support::scratch_folder folder;
  const auto host = support::run(
      {program}, {.env = {{"SOTTO_LOG", GENERATE("warning", "9")}}, .directory = folder.path()});
  CAPTURE(host);
  CHECK_THAT(host.out, ContainsSubstring(R"("message":"the answer may be wrong")") &&
                           !ContainsSubstring("solver"));
  CHECK_THAT(support::read_file(folder / "solver.log"),
             ContainsSubstring("] step 1") && ContainsSubstring("] no convergence") &&
                 !ContainsSubstring("answer") && !ContainsSubstring("slope"));
}
