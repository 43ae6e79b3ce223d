// A secret under a matching key is in no output, whatever its position and the key's spelling.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fmt/std.h>

#include <array>
#include <cctype>
#include <csignal>
#include <list>
#include <map>
#include <optional>
#include <random>
#include <sotto/call_trace.hpp>
#include <sotto/configure.hpp>
#include <sotto/context.hpp>
#include <sotto/describe.hpp>
#include <sotto/logger.hpp>
#include <sotto/subscription.hpp>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "support/logging.hpp"
#include "support/support.hpp"

namespace {

using text = std::string;
using entry = std::pair<text, text>;
using table = std::map<text, text>;

// One secret and one value that must stay readable, each with its key.
struct sample {
  entry secret;
  entry shown;

  table as_map() const { return {secret, shown}; }
  std::vector<entry> as_pairs() const { return {shown, secret}; }
  bool operator==(const sample&) const = default;
};

auto sotto_describe(const sample& each) {
  return sotto::object("sample")
      .with(each.secret.first, each.secret.second)
      .with(each.shown.first, each.shown.second);
}

// fmt prints it by its own formatter of ranges, though it has an operator<<.
struct headers : table {};
[[maybe_unused]] std::ostream& operator<<(std::ostream& out, const headers& all) {
  for (const auto& [key, value] : all) out << key << value;
  return out;
}

#define FAILING(check)                             \
  try {                                            \
    check;                                         \
  } catch (const sotto::fatal_error& error) {      \
    fmt::print("fatal_error: {}\n", error.what()); \
  }
#define LOG_IT(...) SOTTO_LOG(AT(severity) __VA_OPT__(, ) __VA_ARGS__)
#define POSITION(...) []([[maybe_unused]] sotto::level severity, const sample& it) { __VA_ARGS__; }

// clang-format off
constexpr std::array<void (*)(sotto::level, const sample&), 24> positions{
    POSITION(LOG_IT().with(it.secret.first, it.secret.second).with(it.shown.first, it.shown.second)),
    POSITION(const sotto::scoped_field field(it.secret.first, it.secret.second);
             LOG_IT("{}", it.shown.second)),
    POSITION(const auto db = sotto::logger("db").with(it.secret.first, it.secret.second);
             SOTTO_LOG(TO(db, INFO), "{}", it.shown.second)),
    POSITION(LOG_IT().with("map", it.as_map())),
    POSITION(LOG_IT().with("pairs", it.as_pairs())),
    POSITION(LOG_IT().with("tuple", std::tuple(1, std::optional(it.as_map())))),
    POSITION(const auto pairs = it.as_pairs(); LOG_IT().with("joined", fmt::join(pairs, "&"))),
    POSITION(LOG_IT("{:>9}", it) << it),
    POSITION(LOG_IT("{} {} {}", 1, it.as_map(), 2)),
    POSITION(LOG_IT("{1:n} {0} {1}", it, it.as_map())),
    POSITION(LOG_IT(fmt::runtime("{{{}}}"), it.as_pairs())),
    POSITION(LOG_IT("{} {}", it.secret, it.shown)),
    POSITION(LOG_IT("{}", headers{it.as_map()})),
    POSITION(LOG_IT("{}", std::list{std::tuple(1, it.as_map())})),
    POSITION(LOG_IT("{}", std::variant<int, table>(it.as_map()))),
    POSITION(LOG_IT("{}", fmt::join(it.as_map(), ", "))),
    POSITION(LOG_IT(fmt::runtime("{:>{}} {}"), fmt::arg(it.secret.first.c_str(), it.secret.second),
                    30, it.shown.second)),
    POSITION(const text format = "{" + it.shown.first + "} {all}";
             LOG_IT(fmt::runtime(format), fmt::arg("all", it.as_map()),
                    fmt::arg(it.shown.first.c_str(), it.shown.second))),
    POSITION(SOTTO_CONTEXT("{}", it.as_map()); LOG_IT()),
    POSITION(SOTTO_CONTEXT("{} {}", it, it.as_pairs());
             const sotto::context_guard in(sotto::current_context()); LOG_IT()),
    POSITION(SOTTO_CALL_TRACE(call, AT(severity), "get", it.as_pairs()); call.reply(it.as_map())),
    POSITION(FAILING(SOTTO_CHECK_EQ(it.as_map(), table()))),
    POSITION(FAILING(SOTTO_CHECK_NE(std::optional(it.as_pairs()), std::optional(it.as_pairs())))),
    POSITION(FAILING(SOTTO_CHECK(false, "{}", it.as_map()))),
};
// clang-format on

constexpr std::size_t rounds = 3 * positions.size();
constexpr const char* secret_keys = "pass_word,*-token";

// A key that `secret_keys` matches, in random case, with separators and perhaps a dotted prefix.
text secret_key(std::mt19937& random) {
  text key = std::array{"", "user.", "a.b_c."}.at(random() % 3);
  for (const char c : text(std::array{"password", "accesstoken", "token"}.at(random() % 3))) {
    if (random() % 4 == 0) key += random() % 2 == 0 ? '_' : '-';
    key += random() % 2 == 0 ? c : static_cast<char>(std::toupper(c));
  }
  return key;
}

text marker(std::string_view kind, std::size_t round) { return fmt::format("{}{}z", kind, round); }

// The last round of each position is too quiet to be printed, so only history shows it.
bool is_only_recorded(std::size_t round) { return round >= rounds - positions.size(); }

}  // namespace

CHILD_SCENARIO(logs_random_secrets) {
  std::mt19937 random(static_cast<unsigned>(std::stoul(args.at(0))));
  sotto::configure({.on_fatal = sotto::fatal_action::throw_error});
  for (const char* format : {"text", "json", "logfmt", "ecs", "gcp", "otel", "compact"})
    sotto::add_sink(sotto::file_sink{.path = format}, {.format = format}).release();
  sotto::add_sink([](const sotto::record& each) { fmt::print("{}", each.text); }).release();
  sotto::subscription records;
  for (std::size_t round = 0; round < rounds; ++round) {
    const text near_miss = std::array{"passwords", "tokens", "token_count"}.at(random() % 3);
    positions.at(round % positions.size())(
        is_only_recorded(round) ? sotto::level::debug : sotto::level::info,
        {{secret_key(random), marker("hunter", round)}, {near_miss, marker("shown", round)}});
  }
  records.drain([](const sotto::record& each) { fmt::print("{}", each.text); });
  std::fflush(stdout);
  std::abort();
}

TEST_CASE("a secret under a matching key is in no output, recording, history or report") {
  const auto [mode, seed] = GENERATE(values<entry>({{"sync", "21"}, {"async", "22"}}));
  const bool redacts = GENERATE(true, false);  // Without the setting, the test must see each one.
  const support::scratch_folder folder;
  const auto child = support::run_scenario("logs_random_secrets",
                                           {.env = {{"SOTTO_MODE", mode},
                                                    {"SOTTO_REDACT", redacts ? secret_keys : ""},
                                                    {"SOTTO_BACKTRACE", "0"},
                                                    {"TSAN_OPTIONS", "report_signal_unsafe=0"},
                                                    {"SOTTO_CRASH_HANDLER", "on"},
                                                    {"SOTTO_RECORD", "trace"},
                                                    {"SOTTO_RECORD_SIZE", "1M"},
                                                    {"SOTTO_RECORD_FILE", "flight"}},
                                            .args = {seed},
                                            .directory = folder.path()});
  REQUIRE(child.signal == SIGABRT);
  CHECK(support::contains(child.err, "Crashed: SIGABRT"));
  CHECK(support::contains(child.out, "fatal_error: Check failed"));

  table places{{"stdout", child.out}, {"stderr", child.err}};
  for (const auto& file : std::filesystem::directory_iterator(folder.path()))
    places[file.path().filename()] = support::read_file(file.path());
  CHECK(places.size() == 10);
  for (const auto& [name, content] : places) {
    for (std::size_t round = 0; round < rounds; ++round) {
      const bool is_there = !is_only_recorded(round) || name == "stderr" || name == "flight";
      INFO(name << " in " << mode << " mode, at position " << round % positions.size());
      if (is_there) REQUIRE(support::contains(content, marker("shown", round)));
      if (is_there || redacts)
        REQUIRE(support::contains(content, marker("hunter", round)) == !redacts);
    }
  }
}

CHILD_SCENARIO(formats_around_secrets) {
  const table login{{"password", "hunter2"}, {"user", "{ada}"}};
  SOTTO_INFO("{} {{{}}} {:>{}}", 1, login, 2, 3);
  SOTTO_INFO("{:n} {:n}", table{{"a", "b"}}, login);
  SOTTO_INFO("{user}:{password:.2f}", fmt::arg("user", "ada"), fmt::arg("password", 1.5));
  SOTTO_INFO("{}", std::vector<text>{"password", "token"});
  table large;
  for (int i = 0; i < 1000; ++i) large[std::to_string(i)];
  large["password"] = "hunter2";
  SOTTO_INFO("{:n}", large);
}

TEST_CASE("redaction changes only the fields of a format that could show a secret") {
  const auto child =
      support::run_scenario("formats_around_secrets",
                            {.env = {{"SOTTO_REDACT", "password"}, {"SOTTO_FORMAT", "{message}"}}});
  const auto lines = support::lines_of(child.err);
  REQUIRE(lines.size() == 5);
  CHECK(lines[0] == R"(1 {{"password": [redacted], "user": "{ada}"}}   2)");
  CHECK(lines[1] == R"("a": "b" {"password": [redacted], "user": "{ada}"})");
  CHECK(lines[2] == "ada:[redacted]");
  CHECK(lines[3] == R"(["password", "token"])");
  CHECK(lines[4].ends_with(R"("999": "", ...})"));
}

// Each statement first runs with harmless keys, so that the secret meets the fast path, and keys
// that have been seen before.
CHILD_SCENARIO(logs_secrets_once_warm) {
  sotto::configure({.on_fatal = sotto::fatal_action::throw_error});
  for (const sotto::level severity : {sotto::level::info, sotto::level::debug}) {
    for (const auto position : positions) {
      for (const char* key : {"passward", "passward", "password", "password"})
        position(severity, {{key, key == text("password") ? "hunter" : "open"}, {"k", "shown"}});
    }
  }
  const auto log_nothing = [] { SOTTO_DEBUG("nothing"); };
  {
    const sotto::scoped_field older("token", "older than the setting");
    for (int i = 0; i < 2; ++i) log_nothing();
    sotto::configure({.redact = "token"});
    for (int i = 0; i < 3; ++i) SOTTO_INFO("after the setting");
  }
  {
    // A thread's cache of its scopes still holds these bytes, beyond those of the next scope.
    const sotto::scoped_field secret("token", "hunterhunterhunterhunter");
    for (int i = 0; i < 2; ++i) log_nothing();
  }
  const sotto::scoped_field shorter("key", 1);
  for (int i = 0; i < 3; ++i) log_nothing();
}

TEST_CASE("a statement that has run before hides its secrets, and has the process's fields") {
  const text mode = GENERATE("sync", "async");
  const support::scratch_folder folder;
  const auto child = support::run_scenario("logs_secrets_once_warm",
                                           {.env = {{"SOTTO_MODE", mode},
                                                    {"SOTTO_REDACT", "password"},
                                                    {"SOTTO_FIELDS", "service=api,env=prod"},
                                                    {"SOTTO_BACKTRACE", "0"},
                                                    {"SOTTO_RECORD", "trace"},
                                                    {"SOTTO_RECORD_SIZE", "1M"},
                                                    {"SOTTO_RECORD_FILE", "flight"}},
                                            .directory = folder.path()});
  const text recording = support::read_file(folder.path() / "flight");
  CHECK(support::contains(recording, "open"));
  CHECK_FALSE(support::contains(recording, "hunter"));
  CHECK_FALSE(support::contains(child.out + child.err, "hunter"));
  int after_setting = 0;
  for (const text& line : support::lines_of(child.err)) {
    if (!line.starts_with('I')) continue;
    CHECK(support::contains(line, " service=api env=prod"));
    after_setting += line.ends_with("after the setting service=api env=prod token=[redacted]");
  }
  CHECK(after_setting == 3);
}

CHILD_SCENARIO(logs_members) {
  const table members{{"name", "ada"}, {"password", "hunter2"}};
  SOTTO_INFO("a").with("user", members).with("password", "top");
  SOTTO_INFO("b").with("vault", table{{"k", "hunter2"}}).with("other", table{{"k", "v"}});
}

TEST_CASE("the last part of a dotted pattern hides a member, and no other field") {
  const auto child = support::run_scenario(
      "logs_members",
      {.env = {{"SOTTO_REDACT", "user.password,vault.*"}, {"SOTTO_FORMAT", "json"}}});
  CHECK(support::contains(child.err,
                          R"("user":{"name":"ada","password":"[redacted]"},"password":"top")"));
  CHECK(support::contains(child.err, R"("vault":"[redacted]","other":{"k":"v"})"));
}
