// Entries with a condition: detail for one request.
#include <fmt/format.h>

#include <atomic>
#include <cerrno>
#include <map>
#include <optional>
#include <sotto/call_trace.hpp>
#include <sotto/capture.hpp>
#include <sotto/context.hpp>
#include <sotto/logger.hpp>
#include <sotto/relay.hpp>
#include <thread>

#include "support/session.hpp"
#include "support/support.hpp"

namespace {

using support::ContainsSubstring;
using support::texts;

void set(const std::string& spec) { REQUIRE(sotto::set_spec(spec).value_or("").empty()); }

template <class Value>
bool is_on_for(const char* key, const Value& value) {
  const sotto::scoped_field field(key, value);
  return SOTTO_IS_ON(DEBUG);
}

// A scope refers to such an object, and prints it anew each time.
struct visitor {
  std::string name;

  friend std::ostream& operator<<(std::ostream& out, const visitor& who) {
    SOTTO_DEBUG("printing");
    if (who.name.empty()) throw std::runtime_error("no name");
    return out << who.name;
  }
};

TEST_CASE("a condition turns statements on while a scoped field meets it, before any operand") {
  support::session log(support::each_mode(), "info,[user=ann]=debug");
  int evaluations = 0;
  const auto speak = [&](const char* when) {
    SOTTO_DEBUG("{} {}", when, ++evaluations);
    SOTTO_LOG(DEBUG).with("user", "ann") << when;
    SOTTO_TRACE("too loud {}", ++evaluations);
  };
  speak("before");
  {
    const sotto::scoped_field other("user", "bob");
    speak("bob");
    {
      const sotto::scoped_field user("user", "ann");
      speak("ann");
      speak("again");
    }
    speak("bob");
  }
  speak("after");
  CHECK(log.take() == texts{"ann 1", "ann", "again 2", "again"});
  CHECK(evaluations == 2);
}

TEST_CASE("a value is compared exactly, by the text that it prints as") {
  support::session log;
  set(R"([n=17]=1,[ok=true]=1, [ name = "a, b;]='c'" ] = 1,[say='"hi"']=1,[none=""]=1,[k=Ann]=1)");
  CHECK((is_on_for("n", 17) && is_on_for("n", "17") && is_on_for("ok", true)));
  CHECK((is_on_for("name", "a, b;]='c'") && is_on_for("say", "\"hi\"") && is_on_for("none", "")));
  CHECK_FALSE((is_on_for("n", 170) || is_on_for("n", "017") || is_on_for("m", 17)));
  CHECK_FALSE((is_on_for("k", "ann") || is_on_for("K", "Ann") || is_on_for("k", "Ann ")));
}

TEST_CASE("an entry with a condition only adds, and obeys the rest of its selector") {
  support::session log;
  const sotto::scoped_field user("user", "ann");
  set("trace,[user=ann]=error");
  CHECK(SOTTO_IS_ON(TRACE));
  set("conditions_test.cpp=off,[user=ann]=debug");
  CHECK(SOTTO_IS_ON(DEBUG));
  set("@db[user=ann]=debug,other.cc[user=ann]=debug,conditions_test:1-2[user=ann]=debug");
  CHECK((SOTTO_IS_ON(IN("db", DEBUG)) && !SOTTO_IS_ON(DEBUG)));
  CHECK_THAT(sotto::explain(), ContainsSubstring(", and by condition: @db[user=ann]=debug"));
}

TEST_CASE("the fields of a logger meet conditions for its own statements") {
  support::session log(support::each_mode());
  const sotto::logger base("db");
  const sotto::logger loggers[] = {base, base.with("conn", 6), base.with("conn", 7)};
  const auto speak = [&] {
    for (int i = 0; i < 6; ++i) SOTTO_LOG(TO(loggers[i % 3], AT(sotto::level::debug)), "{}", i);
    SOTTO_DEBUG("no logger");
  };
  set("[conn=7]=debug");
  speak();
  CHECK(log.take() == texts{"2", "5"});
  set("[conn=6]=debug");
  speak();
  CHECK(log.take() == texts{"1", "4"});
  CHECK((SOTTO_IS_ON(TO(loggers[1], DEBUG)) && !SOTTO_IS_ON(TO(loggers[2], DEBUG))));
}

TEST_CASE("the process's fields meet conditions, and a redacted field meets none") {
  support::session log;
  set(R"([env=test]=2,[token=abc]=1,[token="[redacted]"]=1,[pair='("token", 1)']=1)");
  const sotto::logger secret = sotto::logger().with("token", "abc");
  const auto count_met = [&] {
    return is_on_for("token", "abc") + is_on_for("pair", std::pair("token", 1)) +
           SOTTO_IS_ON(TO(secret, DEBUG));
  };
  CHECK(count_met() == 3);
  REQUIRE_FALSE(sotto::configure({.redact = "token"}));
  CHECK(count_met() == 0);
  REQUIRE_FALSE(sotto::configure({.fields = "env=test"}));
  CHECK(SOTTO_IS_ON(TRACE));
  REQUIRE_FALSE(sotto::configure({.redact = "env"}));
  CHECK_FALSE(SOTTO_IS_ON(TRACE));
  REQUIRE_FALSE(sotto::configure({.fields = "", .redact = ""}));
}

TEST_CASE("a field that refers to an object is compared as it is now") {
  support::session log(support::each_mode(), "[user=ann]=debug");
  visitor who{"bob"};
  const sotto::scoped_field user("user", who);
  for (const char* name : {"bob", "ann", "", "bob"}) {
    who.name = name;
    errno = EDOM;
    SOTTO_DEBUG("{}", name);
    CHECK(errno == EDOM);
  }
  CHECK(log.take() == texts{"ann"});
}

// A record takes any other exception as text, but that of a failed check goes through.
struct broken {
  friend std::ostream& operator<<(std::ostream& out, const broken&) {
    SOTTO_CHECK(out.bad());
    return out;
  }
};

TEST_CASE("a field whose formatter fails a check meets no condition, and hides no other field") {
  support::session log(support::each_mode(), "[user=ann]=debug,[guest='']=trace");
  const broken value;
  const visitor ann{"ann"};
  {
    const sotto::scoped_field guest("guest", value);
    CHECK((is_on_for("user", "ann") && is_on_for("user", ann) && !SOTTO_IS_ON(DEBUG)));
  }
  const sotto::scoped_field user("user", "ann");
  const sotto::scoped_field guest("guest", value);
  CHECK((SOTTO_IS_ON(DEBUG) && !SOTTO_IS_ON(TRACE)));
}

TEST_CASE("a record holds every field of a repeated key, and each of them meets conditions") {
  support::session log(support::each_mode());
  const sotto::capture outer({.format = "{fields}", .spec = "off,[pass=fuse]=debug"});
  const sotto::capture inner({.format = "{fields}", .spec = "off,[pass=fold]=debug"});
  const sotto::scoped_field fuse("pass", "fuse");
  SOTTO_DEBUG("one");
  const sotto::scoped_field fold("pass", "fold");
  SOTTO_DEBUG("both");
  CHECK(outer.text() == "pass=fuse\npass=fuse pass=fold\n");
  CHECK(inner.text() == "pass=fuse pass=fold\n");
}

TEST_CASE("a statement is logged if the specs before and after its operands both enable it") {
  support::session log(support::each_mode(), "debug");
  const auto change_to = [](const char* spec) { return set(spec), spec; };
  const auto speak = [&](const char* next) { SOTTO_DEBUG("{}", change_to(next)); };
  {
    const sotto::scoped_field user("user", "ann");
    for (const char* next : {"[user=ann]=debug", "debug", "[user=ann]=trace"}) speak(next);
  }
  speak("trace");
  CHECK(log.take() == texts{"[user=ann]=debug", "debug", "[user=ann]=trace"});
}

TEST_CASE("no record is lost while another thread changes between specs that all enable it") {
  support::session log(support::each_mode(), "debug");
  const sotto::capture other({.spec = "off,[user=bob]=debug"});
  std::atomic<bool> is_done{false};
  std::size_t rounds = 0;
  std::thread server([&] {
    const sotto::scoped_field user("user", "ann");
    for (; !is_done; ++rounds) {
      SOTTO_DEBUG("macro");
      sotto::log_text(sotto::level::debug, "given.cc", 1, "text");
    }
  });
  for (int i = 0; i < 2000; ++i) sotto::set_spec(i % 2 == 0 ? "[user=ann]=debug" : "debug");
  is_done = true;
  server.join();
  CHECK(log.take().size() == 2 * rounds);
  CHECK(other.messages().empty());
}

TEST_CASE("conditions follow contexts, tasks and calls to other threads") {
  support::session log(support::each_mode(), "[user=ann]=debug");
  std::optional<sotto::context> saved;
  sotto::call_trace call;
  {
    const sotto::scoped_field user("user", "ann");
    saved = sotto::current_context();
    SOTTO_CALL_TRACE(begun, DEBUG, "read");
    call = std::move(begun);
  }
  std::thread([&] {
    call.reply(1);
    SOTTO_DEBUG("outside");
    const sotto::context_guard in(*saved);
    SOTTO_DEBUG("inside");
  }).join();

  sotto::task_context task;
  std::optional<sotto::scoped_field<int>> field;
  set("[job=1]=debug");
  const sotto::context_guard in(task);
  field.emplace("job", 1);
  SOTTO_DEBUG("in the task");
  std::thread([&] { field.reset(); }).join();
  SOTTO_DEBUG("ended elsewhere");
  CHECK(log.take() == texts{"read() -> 1", "inside", "in the task"});
}

TEST_CASE("a long call does not end in a later sink, which asks for another request") {
  support::session log(support::each_mode());
  const auto begin_for = [](const char* name) {
    const sotto::scoped_field user("user", name);
    SOTTO_CALL_TRACE(call, DEBUG, name);
    return call;
  };
  sotto::call_trace long_call;
  {
    const sotto::capture ann({.spec = "off,[user=ann]=debug"});
    long_call = begin_for("ann");
  }
  for (int i = 0; i < 40; ++i) const sotto::capture passing({.spec = "off"});
  const sotto::capture bob({.spec = "off,[user=bob]=debug"});
  begin_for("bob").reply(1);
  long_call.reply(2);
  CHECK(bob.messages() == texts{"bob() -> 1"});
}

TEST_CASE("records whose place is given at run time obey conditions") {
  struct : sotto::relay::target {
    void write_queued(const sotto::record&, std::uint8_t) override {}
    void flush_queued() override {}
  } target;
  support::session log(support::each_mode(), "[user=ann]=debug");
  sotto::relay bridge("bridge", target);
  const sotto::relay::statement here{"other.cc", "f", 1, sotto::level::debug, true, false};
  for (const char* name : {"ann", "bob", "ann", "ann"}) {
    const sotto::scoped_field user("user", name);
    sotto::log_text(sotto::level::debug, "given.cc", 1, name);
    if (const auto pending = bridge.offer(here, "relayed {}", 1))
      bridge.finish(pending, here, "relayed 1");
  }
  CHECK(log.take() == texts{"ann", "relayed 1", "ann", "relayed 1", "ann", "relayed 1"});
}

TEST_CASE("each sink gets all of its own request and no other, while sinks come and go") {
  support::session log(support::each_mode());
  const sotto::capture ann({.spec = "off,[user=ann]=debug"});
  const sotto::capture both({.spec = "off,[user=ann]=debug,[user=bob]=debug"});
  std::atomic<bool> is_done{false};
  std::size_t rounds = 0;
  std::thread server([&] {
    for (; !is_done; ++rounds) {
      for (const char* name : {"ann", "bob", "cy"}) {
        const sotto::scoped_field user("user", name);
        SOTTO_DEBUG("{}", name);
      }
      std::this_thread::yield();
    }
  });
  for (int i = 0; i < 100; ++i) {
    const std::string name = i % 2 == 0 ? "bob" : "cy";
    const sotto::capture visiting({.spec = "off,[user=" + name + "]=debug"});
    const texts seen = visiting.messages();
    CHECK(seen == texts(seen.size(), name));
  }
  is_done = true;
  server.join();
  CHECK(ann.messages() == texts(rounds, "ann"));
  CHECK(both.messages().size() == 2 * rounds);
  CHECK(log.take().empty());
}

TEST_CASE("a bad condition gets a message that names the cause") {
  const std::map<std::string, std::string> causes{{"[user]=1", "[key=value]"},
                                                  {"[=ann]=1", "no key"},
                                                  {"[user=]=1", "no value"},
                                                  {"[user=ann=1", "no ']'"},
                                                  {"[user=a,b]=1", "quote a value"},
                                                  {"[user=\"ann]=1", "not closed"},
                                                  {"[user=\"a\"b]=1", "must follow"},
                                                  {"[\"user\"=ann]=1", "without quotes"},
                                                  {"[user==ann]=1", "one key=value"},
                                                  {"[ms>=10]=1", "only test with '='"},
                                                  {"[user=ann]", "a level must follow"},
                                                  {"[user=ann]=loud", "the level is not"},
                                                  {"[user=ann]=off", "only adds"},
                                                  {"[a=1][b=2]=1", "only one condition"},
                                                  {"[user=ann]@db=1", "goes last"}};
  for (const auto& each : causes) {
    CAPTURE(each.first);
    CHECK_THAT(sotto::set_spec(each.first).value_or(""), ContainsSubstring(each.second));
  }
  support::session log;
  set("app/[id]/page.cc=1,@worker[3]=1");
  CHECK(SOTTO_IS_ON(IN("worker[3]", DEBUG)));
  const auto claiming =
      sotto::add_sink([](const sotto::record&) {}, {.spec = "@db[user=ann]=1", .exclusive = true});
  CHECK_THAT(claiming.error().value_or(""),
             ContainsSubstring("exclusive sink's spec takes no condition"));
}

TEST_CASE("a process has 32 different conditions") {
  support::session log;
  std::string spec;
  for (int i = 0; i < 32; ++i) spec += fmt::format("[n={0}]=1,@db[n={0}]=2,", i);
  CHECK_THAT(sotto::set_spec(spec + "[n=32]=1").value_or(""), ContainsSubstring("32 different"));
  set(spec);
  for (int i = 0; i <= 32; ++i) CHECK(is_on_for("n", i) == (i < 32));

  const auto add = [](const char* wanted) {
    return sotto::add_sink([](const sotto::record&) {}, {.spec = wanted});
  };
  CHECK_THAT(add("[n=32]=1").error().value_or(""), ContainsSubstring("no room for '[n=32]'"));
  CHECK_FALSE(add("[n=31]=1").error());
  set("info");
  const auto kept = add("[n=32]=1");
  CHECK_FALSE(kept.error());
  CHECK_THAT(sotto::set_spec(spec).value_or(""), ContainsSubstring("no room for '[n=31]'"));
}

TEST_CASE("of 1,000 requests of the example service, a tail gets one, and no other is described") {
  const std::string program = support::built("examples/service/service");
  const std::string tool = support::built("tools/sotto");
  if (!std::filesystem::exists(program) || !std::filesystem::exists(tool) || support::is_emulated())
    return support::note_skipped("the example or the command is not built to run here");
  const support::scratch_folder folder;
  const std::string recording = folder / "recording";
  support::process service({program, "4", "1000", "wait"},
                           {.env = {{"XDG_RUNTIME_DIR", folder.path()},
                                    {"SOTTO_CONTROL", "on"},
                                    {"SOTTO_RECORD", "info,[request=9]=debug"},
                                    {"SOTTO_RECORD_FILE", recording},
                                    {"SOTTO_MODE", support::each_mode_name()}}});
  REQUIRE(service.wait_for_output("press Enter"));
  support::process tail({tool, "tail", std::to_string(service.pid()), "off,[request=417]=debug",
                         "--format", "{message}"},
                        {.env = {{"XDG_RUNTIME_DIR", folder.path()}}});
  REQUIRE(tail.wait_for_output("following"));
  service.send("\n");
  const auto served = service.wait();
  REQUIRE(served.status == 0);
  CHECK(support::count(served.err, "answered") == 1000);
  CHECK_THAT(served.err, ContainsSubstring("described 2 plans") && !ContainsSubstring("plan for"));

  const auto all_of = [](const std::string& id) {
    return texts{"answered " + id, "looked up " + id,   "plan for " + id + ": scan the index",
                 "received " + id, "replying to " + id, "waited for " + id};
  };
  const auto sorted_lines = [](const support::run_result& result) {
    texts lines = support::lines_of(result.out);
    std::sort(lines.begin(), lines.end());
    return lines;
  };
  CHECK(sorted_lines(tail.wait()) == all_of("417"));
  CHECK(sorted_lines(support::run({tool, "dump", recording, "--spec", "off,[request=9]=debug",
                                   "--format", "{message}"})) == all_of("9"));
}

}  // namespace
