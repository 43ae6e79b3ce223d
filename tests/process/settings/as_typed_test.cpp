// The variables as people type them: what each text is taken to mean, and what an unclear one is
// told. variables_test.cpp shows that each value then has its effect.
#include <sotto/detail/process/environment.hpp>
#include <string>
#include <type_traits>
#include <vector>

#include "support/support.hpp"

namespace {

using namespace sotto::detail;
using support::ContainsSubstring;

std::string text_of(const fatal_policy& value) { return value.throws ? "throw" : "abort"; }
std::string text_of(const rotation_callback&) { return "a function"; }
template <class Number>
std::string text_of(Number value) {
  return std::to_string(static_cast<std::int64_t>(value));
}

template <class Value>
std::string is(const std::string& field, Value value) {
  if constexpr (std::is_convertible_v<Value, std::string>) {
    return field + '=' + value + ' ';
  } else {
    return field + '=' + text_of(value) + ' ';
  }
}

// Runs in the root folder, so that relative paths have a known result.
support::run_result read_variables(support::environment env) {
  env.insert({{"HOME", "/home/ann"}, {"APP", "shop"}});
  return support::run_scenario("prints_variables", {.env = env, .directory = "/"});
}

struct reading {
  std::string variable;
  std::vector<std::string> texts;
  std::string rows;       // all that each text sets
  std::string warning{};  // a part of the only one, or empty for none
};

void check(const std::vector<reading>& table) {
  for (const reading& each : table) {
    for (const std::string& text : each.texts) {
      const auto child = read_variables({{each.variable, text}});
      CAPTURE(each.variable, text, child);
      CHECK(child.out == each.rows);
      CHECK(support::lines_of(child.err).size() == (each.warning.empty() ? 0 : 1));
      if (each.warning.empty()) continue;
      CHECK_THAT(child.err, support::StartsWith("sotto: " + each.variable) &&
                                ContainsSubstring(each.warning) && !ContainsSubstring("\x1b"));
    }
  }
}

constexpr std::int64_t minute = 60'000;
constexpr std::int64_t day = 1440 * minute;

}  // namespace

CHILD_SCENARIO(prints_variables) {
  setting_values found;
  read_environment(found);
#define PRINT(field, ...) \
  if (found.field.is_set) fmt::print("{}", is(#field, found.field.value));
  SOTTO_DETAIL_SETTINGS(PRINT)
}

TEST_CASE("words and switches are read as people type them") {
  using sotto::console_target;
  check({
      {"SOTTO_MODE",
       {" Async\r", "\"async\"", "'async'", "\\\"async\\\"", "\u201casync\u201d", "asynchronous",
        "async  # is faster", "\"async\" # is faster"},
       is("mode", sotto::delivery_mode::async)},
      {"SOTTO_MODE", {"\"\"", " ", "default"}, ""},
      {"SOTTO_MODE", {"fast", "\"async", "async\nsotto: \x1b[2J"}, "", "one of sync, async\n"},
      {"SOTTO_EXPLAIN", {"1", "True", "y", "enabled", "\"on\""}, is("explain", true)},
      {"SOTTO_EXPLAIN", {"0", "NO", "disabled"}, is("explain", false)},
      {"SOTTO_FLUSH_ON_TERM", {"auto"}, ""},
      {"SOTTO_CONSOLE", {"true", "1", "2"}, is("console", console_target::standard_error)},
      {"SOTTO_CONSOLE", {"false", "none", "0"}, is("console", console_target::off)},
      {"SOTTO_CONSOLE", {"/dev/stdout", "-"}, is("console", console_target::standard_output)},
      {"SOTTO_CONSOLE", {"auto"}, is("console", console_target::automatic)},
      {"SOTTO_ON_FATAL", {"throw_error"}, is("on_fatal", "throw")},
      {"SOTTO_FILE_PERIOD", {"1d", "24h", "day"}, is("file_period", sotto::rotation_period::daily)},
      {"SOTTO_FILE_PERIOD", {"1h", "60min"}, is("file_period", sotto::rotation_period::hourly)},
      {"SOTTO_FILE_PERIOD", {"off"}, is("file_period", sotto::rotation_period::none)},
      {"SOTTO_FILE_PERIOD", {"weekly", "2h"}, "", "none, hourly, daily"},
      {"SOTTO_FLUSH", {"always", "on", "all"}, is("flush", sotto::level::all)},
      {"SOTTO_FLUSH", {"ERROR", "err"}, is("flush", sotto::level::error)},
      {"SOTTO_FLUSH", {"never", "off"}, is("flush", sotto::level::fatal)},
      {"SOTTO_FORMAT", {"\"json\"", "json # for the collector"}, is("format", "json")},
      {"SOTTO_FORMAT", {"\"{level} # {message}\""}, is("format", "{level} # {message}")},
      {"SOTTO_FORMAT", {R"("{level}","{message}")"}, is("format", R"("{level}","{message}")")},
      {"SOTTO_LOG", {"\"info,net/*=2\"", "info,net/*=2 # for now"}, is("spec", "info,net/*=2")},
      {"SOTTO_LOG", {"[job = 'a #b c']=2 # for now"}, is("spec", "[job = 'a #b c']=2")},
      {"SOTTO_RECORD", {"on", "y", "enabled"}, is("record", "on")},
      {"SOTTO_RECORD", {"off", "false", "0", "\"none\""}, is("record", "")},
      {"SOTTO_CONSOLE_LOG", {"true"}, is("console_spec", "info")},
  });
}

TEST_CASE("numbers are read as people type them, and unclear ones are refused") {
  const std::string keeps_all = is("file_count", 0) + is("file_age", 0);
  check({
      {"SOTTO_FILE_SIZE", {"4096", "4k", "4 KB", "4KiB", "4,096", "4_096"}, is("file_size", 4096)},
      {"SOTTO_FILE_SIZE", {"1.5G", "1,5 GB", "1,536Mi"}, is("file_size", 3 << 29)},
      {"SOTTO_FILE_SIZE", {"1T"}, is("file_size", std::int64_t{1} << 40)},
      {"SOTTO_FILE_SIZE", {"100B", "100 bytes"}, is("file_size", 100)},
      {"SOTTO_FILE_SIZE", {"off", "0", "0M", "unlimited", "-1"}, is("file_size", 0)},
      {"SOTTO_FILE_SIZE", {"1", "100", "1023", "1.5"}, "", "M for megabytes"},
      {"SOTTO_FILE_SIZE",
       {"-4K", "K", "1e6", "1.2.3M", "17179869184G", "99999999999999999999"},
       "",
       "such as 512K"},
      {"SOTTO_QUEUE_SIZE", {"off", "1T"}, "", "from 16K to 1G"},
      {"SOTTO_FILE_COUNT", {"unlimited", "-1", "0", "all"}, is("file_count", 0)},
      {"SOTTO_FILE_COUNT", {"1,000", "\"1000\"", "1 000"}, is("file_count", 1000)},
      {"SOTTO_FILE_COUNT", {"1.000", "2x", "30d", "-2", "4294967298"}, keeps_all, "no file will"},
      {"SOTTO_FILE_AGE", {"2w", "14 Days", "\"14d\"", "1w 7d", "336h"}, is("file_age", 14 * day)},
      {"SOTTO_FILE_AGE", {"1y", "12mo", "12 months"}, is("file_age", 365 * day + day / 4)},
      {"SOTTO_FILE_AGE", {"1h30m", "90min", "1.5h", "89m60s"}, is("file_age", 90 * minute)},
      {"SOTTO_FILE_AGE", {"0", "0s", "off", "forever"}, is("file_age", 0)},
      {"SOTTO_FILE_AGE", {"6M", "6m", "1.5 m", "1y6m", "6m2w"}, keeps_all, "min for minutes"},
      {"SOTTO_FILE_AGE", {"6MS", "6 ms", "0.5s", "1us"}, keeps_all, "under a second"},
      {"SOTTO_FILE_AGE", {"1s", "1000ms"}, is("file_age", 1000)},
      {"SOTTO_FILE_AGE", {"1.000d", "1.095 days"}, keeps_all, "without a dot"},
      {"SOTTO_FILE_AGE", {"0.125d"}, is("file_age", day / 8)},
      {"SOTTO_FILE_AGE", {"7", "1h30", "-7d", "soon", "999y"}, keeps_all, "with a unit"},
      {"SOTTO_EXIT_TIMEOUT", {"2.5s", "2.5", "2500ms"}, is("exit_timeout", 2500)},
      {"SOTTO_EXIT_TIMEOUT", {"1m", "60"}, is("exit_timeout", minute)},
      {"SOTTO_EXIT_TIMEOUT", {"0"}, is("exit_timeout", 0)},
      {"SOTTO_EXIT_TIMEOUT", {"off", "unlimited"}, is("exit_timeout", day)},
      {"SOTTO_BACKTRACE", {"off", "false", "0"}, is("backtrace_frames", 0)},
      {"SOTTO_BACKTRACE", {"on", "64"}, is("backtrace_frames", 64)},
      {"SOTTO_BACKTRACE", {"full"}, is("backtrace_frames", 1024)},
      {"SOTTO_FILE_PERMISSIONS",
       {"\"0640\"", "640", "0o640", "rw-r-----", "-rw-r-----"},
       is("file_permissions", 0640)},
      {"SOTTO_FILE_PERMISSIONS",
       {"0680", "10606", "077", "u=rw,g=r", "private"},
       is("file_permissions", 0600),
       "0600"},
  });
}

TEST_CASE("paths are read as a shell would read them") {
  using sotto::console_target;
  check({
      {"SOTTO_FILE",
       {"$HOME/shop.log", "~/${APP}.log", "\"/home/ann/$APP.log\"", "file:///home/ann/shop.log"},
       is("file", "/home/ann/shop.log")},
      {"SOTTO_FILE", {"app-%F.log"}, is("file", "/app-%Y-%m-%d.log")},
      {"SOTTO_FILE", {"app.$$.log"}, is("file", "/app.%p.log")},
      {"SOTTO_FILE", {"run #2/100%$.log"}, is("file", "/run #2/100%$.log")},
      {"SOTTO_FILE",
       {"a.log # why", "a.log #why", "a.log\t## it's why", "'a.log' #why not"},
       is("file", "/a.log")},
      {"SOTTO_FILE", {"my #logs/a.log"}, is("file", "/my #logs/a.log")},
      {"SOTTO_FILE", {"'a # b'", "\"a # b\" # why"}, is("file", "/a # b")},
      {"SOTTO_FILE", {"ann's.log # why"}, is("file", "/ann's.log")},
      {"SOTTO_FILE", {"2.log"}, is("file", "/2.log")},
      {"SOTTO_FILE", {"./off"}, is("file", "/./off")},
      {"SOTTO_FILE", {"off", "none", "false"}, is("file", "")},
      {"SOTTO_FILE",
       {"stdout", "-", "\"STDOUT\""},
       is("file", "") + is("console", console_target::standard_output)},
      {"SOTTO_FILE", {"stderr"}, is("file", "") + is("console", console_target::standard_error)},
      {"SOTTO_FILE", {"true", "syslog", "1", "2"}, "", "the path of a file"},
      {"SOTTO_FILE", {"$LOGS/a.log", "${LOGS}/a.log"}, "", "LOGS is not set"},
      {"SOTTO_FILE", {"a-$(date +%F).log", "~bob/a.log"}, "", "only a shell"},
      {"SOTTO_FILE", {"a-%y%m%d.log", "a-%Y%d.log", "a-%F-%M.log"}, "", "a dated name"},
      {"SOTTO_FILE", {"%Y/%m/a.log"}, "", "not in a folder's"},
      {"SOTTO_FILE", {"\"a.log"}, "", "without quotes"},
      {"SOTTO_WATCH", {"~/spec"}, is("watch", "/home/ann/spec")},
      {"SOTTO_RECORD_FILE", {"off"}, is("record_file", "")},
      {"SOTTO_RECORD_FILE", {"stdout", "2"}, "", "the path of a file"},
      {"SOTTO_RECORD_FILE", {"~/a.sotto # why"}, is("record_file", "/home/ann/a.sotto")},
  });
}

TEST_CASE("fields are read as people type them") {
  check({
      {"SOTTO_FIELDS",
       {"a=1,b=2", "a=1 b=2", " a = 1 ;b= 2\r\n", "\"a=1,b=2\"", R"(a="1" b='2')", R"("a=1" "b=2")",
        "a=1\tb=2 # why"},
       is("fields", "a=1\nb=2")},
      {"SOTTO_FIELDS", {"a=x y b=", R"(a="x y",b="")"}, is("fields", "a=x y\nb=")},
      {"SOTTO_FIELDS", {R"(a="x, y=z # w" b=it's)"}, is("fields", "a=x, y=z # w\nb=it's")},
      {"SOTTO_FIELDS", {"a='x #y z' #why"}, is("fields", "a=x #y z")},
      {"SOTTO_FIELDS", {"run=app --x=1 /?y=2"}, is("fields", "run=app --x=1 /?y=2")},
      {"SOTTO_FIELDS", {"prod", R"({"a":"1"})", "=1"}, "", "entry 1 is not key=value"},
  });
  CHECK_THAT(read_variables({{"SOTTO_FIELDS", "a=1,my token=hunter2"}}).err,
             ContainsSubstring("entry 2") && !ContainsSubstring("hunter2"));
}

TEST_CASE("however the keys to redact are listed, each is hidden") {
  for (const std::string text :
       {"password,token", "\"password,token\"", "password token", "password|token",
        "password; token\r\n", R"(["password", "token"])", "[password, token]",
        "'password' 'token'", "\u201cpassword\u201d,\u00a0\u201ctoken\u201d", "password:token",
        "password/token", R"(password\token)", "^(password|token)$", "- password\n- token",
        "password=1,token=2", "\"password,token", "password # token", "$.password,$.token",
        R"(\"password\",\"token\")"}) {
    const std::string keys = ',' + parse_keys(text) + ',';
    CAPTURE(text);
    CHECK_THAT(keys, ContainsSubstring(",password,") && ContainsSubstring(",token,"));
  }
  check({
      {"SOTTO_REDACT", {"\"password, *_token\""}, is("redact", "password,*_token")},
      {"SOTTO_REDACT", {"\"api key\""}, is("redact", "api key,api,key")},
      {"SOTTO_REDACT", {".*secret.*", "%secret%"}, is("redact", "*secret*")},
      {"SOTTO_REDACT", {"true", "$KEYS", "a,${KEYS}"}, is("redact", "*"), "every value is hidden"},
  });
}

TEST_CASE("a key that is written as words, a path, a regular expression or a glob is hidden") {
  const auto hides = [](std::string_view list, std::string_view key) {
    buffer items;
    append_item(items, item_role::key, key);
    append_item(items, item_role::value, std::string_view("hunter2"));
    buffer shown;
    redactor(parse_keys(list)).append_redacted(shown, items.view());
    return shown.view().find("hunter2") == std::string_view::npos;
  };
  for (const char* list :
       {"$..password", "*.password", "**.password", "fields.password", R"(\bpassword\b)",
        R"(pass\w+)", "pass(word|wd)", "[Pp]assword", "pass[wW]ord", "^(password|token)$"}) {
    CAPTURE(list);
    CHECK(hides(list, "password"));
    CHECK_FALSE(hides(list, "user"));
  }
  for (const char* list :
       {"{access,refresh}_token", "(access|refresh)_token", R"(\w+_token)", "[a-z]+_token",
        "access[_-]?token", "ACCESS TOKEN", "password, access\ttoken"}) {
    CAPTURE(list);
    CHECK(hides(list, "access_token"));
    CHECK(hides(list, "Access Token"));
    CHECK_FALSE(hides(list, "user"));
  }
}

TEST_CASE("a name that is nearly right is used or corrected, and others are left alone") {
  check({
      {"SOTTO_LOG_LEVEL", {"debug"}, is("spec", "debug"), "is taken as SOTTO_LOG;"},
      {"SOTTO_LOG_FILE", {"/a.log"}, is("file", "/a.log"), "is taken as SOTTO_FILE;"},
      {"SOTTO_CONSOLE_SPEC", {"2"}, is("console_spec", "2"), "is taken as SOTTO_CONSOLE_LOG;"},
      {"sotto_format", {"json"}, is("format", "json"), "is taken as SOTTO_FORMAT;"},
      {"SOTTO_FROMAT", {"json"}, "", "did you mean SOTTO_FORMAT?"},
      {"SOTTO_REDACT_KEYS", {"a"}, "", "did you mean SOTTO_REDACT?"},
      {"SOTTO_FILE_SIZE_MB", {"1"}, "", "did you mean SOTTO_FILE_SIZE?"},
      {"SOTTO_LOG_MAX_FILES", {"1"}, "", "did you mean SOTTO_FILE_COUNT?"},
      {"SOTTO_ROOT", {"/opt"}, ""},
      {"SOTTO_SERVICE_HOST", {"a"}, ""},
  });
  const auto both = read_variables({{"SOTTO_LOG", "2"}, {"SOTTO_LOG_LEVEL", "off"}});
  CHECK(both.out == is("spec", "2"));
  CHECK_THAT(both.err, ContainsSubstring("SOTTO_LOG_LEVEL is ignored"));
}
