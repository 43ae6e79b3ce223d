// The two built-in formats, as people and their tools read them.
#include <fmt/format.h>
#include <unistd.h>
#include <array>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <random>
#include <sotto/capture.hpp>
#include <sotto/detail/base/scan.hpp>
#include <sotto/detail/render/encoder.hpp>
#include <sotto/log.hpp>
#include <string>
#include <vector>

#include "support/logging.hpp"
#include "support/support.hpp"

namespace {

using namespace std::string_literals;
using strings = std::vector<std::string>;
using support::after_prefix;

constexpr const char* fake_prefix = "E20260101 00:00:00.000000 1 fake.cc:1] ";

template <class Statements>
std::string rendered(const char* format, Statements statements) {
  sotto::capture captured({.format = format});
  statements();
  return captured.text();
}

std::string text_of_message(const std::string& message) {
  return after_prefix(rendered("text", [&] { SOTTO_INFO("{}", message); }));
}

std::string text_of_field(const std::string& key, const std::string& value) {
  return after_prefix(rendered("text", [&] { SOTTO_INFO("m").with(key, value); }));
}

// Rich in what parsers trip over: controls, quotes, and whole or broken UTF-8 sequences.
std::string random_bytes(std::mt19937& random) {
  static const strings pieces{"\"",
                              "\\",
                              "\n",
                              "\r",
                              "\x1b[31m",
                              "\0"s,
                              "=",
                              "\xc0\x80",
                              "\xed\xa0\x80",
                              "\xe4\xb8",
                              "\xf4\x90\x80\x80",
                              "\xc2\x9b",
                              "\x7f",
                              "中",
                              "😀",
                              " ",
                              fake_prefix};
  std::string bytes;
  for (auto left = random() % 24; left > 0; --left) {
    bytes += random() % 2 == 0 ? pieces[random() % pieces.size()]
                               : std::string(1, static_cast<char>(random()));
  }
  return bytes;
}

constexpr std::size_t random_records = 500;

void log_random_bytes() {
  std::mt19937 random(20261225);
  for (std::size_t i = 0; i < random_records; i += 2) {
    SOTTO_CONTEXT("{}", random_bytes(random));
    const sotto::scoped_field scoped(random_bytes(random), random_bytes(random));
    SOTTO_INFO("{}", random_bytes(random)).with(random_bytes(random), random_bytes(random));
    sotto::log_text(sotto::level::info, random_bytes(random), 1, random_bytes(random),
                    random_bytes(random));
  }
}

// Python's parser refuses invalid UTF-8 and raw controls, which jq lets pass.
support::run_result parse_strictly(const std::string& lines) {
  constexpr const char* script = R"(
import json, sys
def refuse(word): raise ValueError(word)
lines = sys.stdin.buffer.read().decode("utf-8").split("\n")
assert lines.pop() == ""
print(len([json.loads(line, parse_constant=refuse) for line in lines]))
)";
  return support::run({"python3", "-c", script}, {.input = lines});
}

}  // namespace

TEST_CASE("a text line has glog's prefix") {
  const support::quiet_console quiet(support::each_mode(), "9");
  sotto::capture captured;
  const int line = __LINE__ + 1;
  SOTTO_ERROR("e");
  SOTTO_WARNING("w");
  SOTTO_INFO("i");
  SOTTO_VLOG(9, "v");

  const strings lines = support::lines_of(captured.text());
  REQUIRE(lines.size() == 4);
  CHECK_THAT(lines[0], support::Matches(fmt::format(
                           R"(E\d{{8}} \d\d:\d\d:\d\d\.\d{{6}} {} text_and_json_test\.cpp:{}\] e)",
                           gettid(), line)));
  CHECK(std::string{lines[1][0], lines[2][0], lines[3][0]} == "WII");
}

TEST_CASE("text keeps data from looking like a record or driving the terminal") {
  const support::quiet_console quiet(support::each_mode());
  CHECK(text_of_message("a\n"s + fake_prefix + "b") == "a\n    "s + fake_prefix + "b\n");
  CHECK(text_of_message("one newline\n") == "one newline\n");
  CHECK(text_of_message("\x1b[2J\r\b\x7f") == "\\x1b[2J\\x0d\\x08\\x7f\n");
  CHECK(text_of_message("a\0z"s) == "a\\x00z\n");
  CHECK(text_of_message("\xff\xe4\xb8") == "\\xff\\xe4\\xb8\n");
  CHECK(text_of_message("日志\té 😀") == "日志\té 😀\n");
}

TEST_CASE("Unicode's controls and separators of lines are escaped like ASCII's") {
  const support::quiet_console quiet(support::each_mode());
  const std::string controls = "\u0080\u0085\u009b\u009f\u2028\u2029";
  const std::string bytes = R"(\xc2\x80\xc2\x85\xc2\x9b\xc2\x9f\xe2\x80\xa8\xe2\x80\xa9)";
  CHECK(text_of_message(controls) == bytes + '\n');
  CHECK(text_of_field(controls, controls) == "m " + bytes + '=' + bytes + '\n');
  CHECK(text_of_message("\u00a0\u2027\u2030") == "\u00a0\u2027\u2030\n");
  CHECK(support::contains(rendered("json", [&] { SOTTO_INFO("{}", controls); }),
                          R"("\u0080\u0085\u009b\u009f\u2028\u2029")"));
}

TEST_CASE("a byte that needs escaping is found at any place in a text of any size") {
  for (std::size_t size = 1; size < 40; ++size) {
    for (std::size_t at = 0; at < size; ++at) {
      std::string text(size, '~');
      REQUIRE(sotto::detail::is_plain<true>(text));
      text[at] = "\x1f\x7f\x80\"\\"[(size + at) % 5];
      REQUIRE_FALSE(sotto::detail::is_plain<true>(text));
    }
  }
}

TEST_CASE("a field's value is quoted where it could be misread") {
  const support::quiet_console quiet(support::each_mode());
  CHECK(text_of_field("k", "plain") == "m k=plain\n");
  CHECK(text_of_field("k", "日志") == "m k=日志\n");
  CHECK(text_of_field("k", "") == "m k=\"\"\n");
  CHECK(text_of_field("k", "a b") == "m k=\"a b\"\n");
  CHECK(text_of_field("k", "a\tb") == "m k=\"a\tb\"\n");
  CHECK(text_of_field("k", "admin=1") == "m k=\"admin=1\"\n");
  CHECK(text_of_field("k", R"(a" b\)") == R"(m k="a\" b\\")" + "\n"s);
  CHECK(support::count(text_of_field("a\nb", "c\n"s + fake_prefix), "\nE") == 0);
}

TEST_CASE("no bytes in any part of a record forge a line or reach the terminal raw") {
  const support::quiet_console quiet(support::each_mode());
  const char* format =
      GENERATE("text", "logfmt", "I{path} {file} {channel} {context} {message} {fields}");
  const std::string text = rendered(format, log_random_bytes);

  std::size_t records = 0;
  for (const std::string& line : support::lines_of(text)) {
    if (!line.starts_with("    ")) ++records;
  }
  CHECK(records == random_records);
  CHECK(std::none_of(text.begin(), text.end(), [](unsigned char byte) {
    return (byte < 0x20 && byte != '\n' && byte != '\t') || byte == 0x7f;
  }));
  CHECK(support::run({"iconv", "-f", "UTF-8", "-t", "UTF-16"}, {.input = text}).status == 0);
}

TEST_CASE("a long message or value is not cut") {
  const support::quiet_console quiet(support::each_mode());
  const std::string huge = '<' + std::string(700'000, 'x');
  const std::string text = rendered(GENERATE("text", "json", "{message}{fields}"),
                                    [&] { SOTTO_INFO("{}.", huge).with("k", huge + '!'); });
  CHECK(support::contains(text, huge + '.'));
  CHECK(support::contains(text, huge + '!'));
}

TEST_CASE("a JSON line has the documented keys, in order") {
  const support::quiet_console quiet(support::each_mode(), "2");
  sotto::capture captured({.format = "json"});
  const int line = __LINE__ + 1;
  SOTTO_INFO("login").with("user", "ann").with("ms", 12);
  SOTTO_TRACE("bare");

  const strings lines = support::lines_of(captured.text());
  REQUIRE(lines.size() == 2);
  const std::size_t time_end = lines[0].find(',') + 1;
  CHECK_THAT(lines[0].substr(0, time_end),
             support::Matches(R"(\{"time":"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z",)"));
  CHECK(lines[0].substr(time_end) ==
        fmt::format(R"("level":"info","file":"{}","line":{},"pid":{},"thread":{},)"
                    R"("message":"login","fields":{{"user":"ann","ms":12}}}})",
                    __FILE__, line, getpid(), gettid()));
  CHECK(lines[1].substr(time_end) ==
        fmt::format(R"("level":"trace","v":2,"file":"{}","line":{},"pid":{},"thread":{},)"
                    R"("message":"bare"}})",
                    __FILE__, line + 1, getpid(), gettid()));
}

TEST_CASE("every JSON line passes a strict parser, whatever the bytes and numbers") {
  const support::quiet_console quiet(support::each_mode());
  using limits = std::numeric_limits<double>;
  const char* format =
      GENERATE("json", "ecs", "gcp", "otel",
               R"({{"m":"{message}{context}{fields}","at":"{path:json}{channel}"}})");
  const auto parsed = parse_strictly(rendered(format, [] {
    log_random_bytes();
    SOTTO_INFO("numbers")
        .with("nan", limits::quiet_NaN())
        .with("high", limits::infinity())
        .with("low", -std::numeric_limits<float>::infinity())
        .with("tiny", limits::denorm_min())
        .with("most", std::numeric_limits<std::uint64_t>::max());
  }));
  CAPTURE(parsed);
  CHECK(parsed.out == fmt::format("{}\n", random_records + 1));
  CHECK(parse_strictly("{\"a\":NaN}\n").status != 0);
  CHECK(parse_strictly("{\"a\":\"\xff\"}\n").status != 0);
}

TEST_CASE("jq reads back what was logged, with its types") {
  if (!support::is_installed("jq")) return support::note_skipped("jq is not installed");
  const support::quiet_console quiet(support::each_mode());
  const std::string message = "a \"quoted\\\" line\n\ttab \x1b 日志 😀";
  const std::string lines = rendered("json", [&] {
    SOTTO_CONTEXT("job {}", 7);
    SOTTO_LOG(IN("db", WARNING), "{}", message).with("n", -3).with("ok", true).with("s", "1");
  });

  CHECK(support::run({"jq", "-j", ".message"}, {.input = lines}).out == message);
  CHECK(support::run({"jq", "-c", "[.level, .channel, .context, .fields]"}, {.input = lines}).out ==
        R"(["warning","db","job 7",{"n":-3,"ok":true,"s":"1"}])" + "\n"s);
}

TEST_CASE("lnav reads the text format as glog's, with no set-up") {
  if (!support::is_installed("lnav")) return support::note_skipped("lnav is not installed");
  const support::quiet_console quiet(sotto::delivery_mode::sync, "2");
  const support::scratch_folder home;
  support::write_file(home / "app.log", rendered("text", [] {
                        SOTTO_INFO("one").with("user", "ann");
                        SOTTO_WARNING("two\n{}forged", fake_prefix);
                        SOTTO_ERROR("three");
                        SOTTO_TRACE("four");
                        sotto::log_text(sotto::level::info, "", -1, "from nowhere");
                        sotto::log_text(sotto::level::info, "eval:1", 2, "from a script");
                      }));

  const auto lnav =
      support::run({"lnav", "-n", "-c", ";SELECT log_level, src_file FROM glog_log", "-c",
                    ":write-csv-to -", home / "app.log"},
                   {.env = {{"HOME", home.path()}, {"XDG_CONFIG_HOME", home.path()}}});
  CAPTURE(lnav);
  CHECK(support::lines_of(lnav.out) ==
        strings{"log_level,src_file", "info,text_and_json_test.cpp",
                "warning,text_and_json_test.cpp", "error,text_and_json_test.cpp",
                "info,text_and_json_test.cpp", "info,unknown", "info,eval\\x3a1"});
}

TEST_CASE("a line does not depend on the fields of the records before it") {
  namespace detail = sotto::detail;
  using role = detail::item_role;
  const std::string long_value(600, 'x');
  const std::string escaped_value(450, '\x01');
  const std::array<std::string_view, 6> keys{"service", "env", "user", "trace_id", "msg", ""};
  const std::array<std::string_view, 5> values{"api", "a b", "", long_value, escaped_value};
  const detail::prepared_site origin(detail::site{sotto::level::info, 1, "a.cc"});
  const detail::thread_label thread(1, 2, "main");
  std::mt19937 random(23);
  const auto add_fields = [&](detail::buffer& items, std::size_t most) {
    for (std::size_t count = random() % (most + 1); count > 0; --count) {
      append_item(items, role::key, keys.at(random() % keys.size()));
      append_item(items, role::value, values.at(random() % (random() % 4 == 0 ? 5 : 3)));
    }
  };

  for (const char* format : {"text", "json", "logfmt", "ecs", "gcp", "otel"}) {
    detail::encoder lasting(format);
    detail::buffer lead;
    for (int round = 0; round < 300; ++round) {
      if (round % 6 == 0) {
        lead.clear();
        add_fields(lead, 3);
      }
      detail::buffer items;
      items.append(lead.view());
      if (random() % 4 == 0) append_item(items, role::context, std::string_view("pass"));
      if (random() % 4 == 0) add_fields(items, 1);
      if (random() % 4 != 0) append_item(items, role::operand, std::string_view("text"));
      if (random() % 2 == 0) add_fields(items, 2);

      const detail::resolved_record record{origin, thread, 0, items.view()};
      detail::buffer line;
      detail::buffer wanted;
      lasting.render(line, record);
      detail::encoder(format).render(wanted, record);
      REQUIRE(line.view() == wanted.view());
    }
  }
}
