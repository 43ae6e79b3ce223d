// logfmt, and the JSON lines of Elastic, Google Cloud and OpenTelemetry. `./dev consumers` gives
// them to outside parsers too.
#include <fmt/format.h>

#include <cstdint>
#include <limits>
#include <string>

#include "records.hpp"
#include "support/support.hpp"

namespace {

using namespace records;
using sotto::level;
using support::ContainsSubstring;

constexpr sotto::detail::site bare{level::info, 7, "src/a.cc", "", "", "hi"};
constexpr sotto::detail::site full{level::trace, 7, "src/a.cc", "run", "db", "say \"hi\""};
constexpr std::string_view trace = "0af7651916cd43dd8448eb211c80319c";
constexpr std::string_view span = "b7ad6b7169203331";

std::string full_items() {
  return field("service", "api") + item(role::context, "job 1") + field("trace_id", trace) +
         field("span_id", span) + field("ms", 12);
}

std::string structures() {
  return item(role::key, "l") +
         nested(kind::list, values(1, "a") + nested(kind::mark, values("..."))) +
         item(role::key, "m") + nested(kind::map, item(role::key, 1) + values(true)) +
         item(role::key, "multi") + nested(kind::map, field("k", 1) + field("k", 2));
}

std::string list(std::string_view key, const std::string& elements) {
  return item(role::key, key) + nested(kind::list, elements);
}

// The object that holds the fields of a line which has no ids.
std::string fields_in(std::string_view format, const std::string& items) {
  constexpr std::string_view key = R"("fields":)";
  const std::string whole = line(format, bare, items);
  const std::size_t start = whole.find(key) + key.size();
  return whole.substr(start, whole.size() - 1 - start);
}

}  // namespace

TEST_CASE("a logfmt line has the documented keys") {
  CHECK(line("logfmt", bare, "") ==
        R"(time=2026-12-25T16:09:14.123456Z level=info msg="hi" file="src/a.cc" line=7)"
        " pid=41 thread=42");
  CHECK(
      line(" LogFmt ", full, item(role::context, "job 1") + field("ms", 12) + field("s", "a\tb")) ==
      R"(time=2026-12-25T16:09:14.123456Z level=trace v=2 msg="say \"hi\"" file="src/a.cc")"
      R"( line=7 channel="db" pid=41 thread=42 context="job 1" ms=12 s="a\tb")");
}

TEST_CASE("a logfmt key is one word, and never one of the line's own") {
  CHECK(line("logfmt", bare,
             field("a b=\"", 1) + field("level", 2) + field("fields.level", 3) + field("", 4) +
                 field("pid", 5))
            .ends_with(
                "thread=42 a_b__=1 fields.level=2 fields.fields.level=3 fields.=4 fields.pid=5"));
}

TEST_CASE("an ecs line has the documented keys") {
  CHECK(line("ecs", bare, "") ==
        R"({"@timestamp":"2026-12-25T16:09:14.123456Z","log.level":"info","message":"hi",)"
        R"("ecs.version":"1.6.0","log.origin":{"file":{"name":"src/a.cc","line":7}},)"
        R"("process.pid":41,"process.thread.id":42})");
  CHECK(line("ecs", full, full_items()) ==
        R"({"@timestamp":"2026-12-25T16:09:14.123456Z","log.level":"trace",)"
        R"("message":"say \"hi\"","ecs.version":"1.6.0","log.logger":"db",)"
        R"("log.origin":{"file":{"name":"src/a.cc","line":7},"function":"run"},"v":2,)"
        R"("process.pid":41,"process.thread.id":42,"context":"job 1",)"
        R"("fields":{"service":"api","ms":12},)"
        R"("trace.id":"0af7651916cd43dd8448eb211c80319c","span.id":"b7ad6b7169203331",)"
        R"("service.name":"api"})");
}

TEST_CASE("a gcp line has the documented keys") {
  CHECK(
      line("gcp", full, full_items()) ==
      R"({"time":"2026-12-25T16:09:14.123456Z","severity":"DEFAULT","message":"say \"hi\"",)"
      R"("logging.googleapis.com/sourceLocation":{"file":"src/a.cc","line":"7","function":"run"},)"
      R"("v":2,"channel":"db","pid":41,"thread":42,"context":"job 1",)"
      R"("fields":{"service":"api","ms":12},)"
      R"("logging.googleapis.com/trace":"0af7651916cd43dd8448eb211c80319c",)"
      R"("logging.googleapis.com/spanId":"b7ad6b7169203331"})");
  CHECK(line("gcp", bare, field("span_id", 5))
            .ends_with(R"("thread":42,"logging.googleapis.com/spanId":"0000000000000005"})"));
}

TEST_CASE("in gcp an integer id is hexadecimal, and zero is no id") {
  const std::string wide = item(sotto::detail::integer_digits, "18446744073709551690");
  CHECK_THAT(
      line("gcp", bare,
           item(role::key, "trace_id") + nested(kind::joined, wide) + field("span_id", -182)),
      ContainsSubstring(R"(/trace":"0000000000000001000000000000004a")") &&
          ContainsSubstring(R"(/spanId":"ffffffffffffff4a")"));
  CHECK(fields_in("gcp", field("span_id", 0) + field("trace_id", "00")) ==
        R"({"span_id":0,"trace_id":"00"})");
}

TEST_CASE("a number that the collector would round or refuse is a string") {
  constexpr std::int64_t exact = std::int64_t{1} << 53;
  const std::string items = field("a", exact) + list("b", values(-exact - 1)) +
                            field("c", std::uint64_t{1} << 63) + field("d", -3.5e38) +
                            field("e", std::numeric_limits<float>::max());
  CHECK(fields_in("gcp", items) == R"({"a":9007199254740992,"b":["-9007199254740993"],)"
                                   R"("c":"9223372036854775808","d":-3.5e+38,"e":3.4028235e+38})");
  CHECK(fields_in("ecs", items) ==
        R"({"a":9007199254740992,"b":[-9007199254740993],)"
        R"("c":"9223372036854775808","d":"-3.5e+38","e":3.4028235e+38})");
}

TEST_CASE("in ecs a key keeps its dots unless an index would refuse it") {
  const auto keys = [](std::initializer_list<const char*> names) {
    std::string items;
    for (const char* name : names) items += field(name, 1);
    return fields_in("ecs", items);
  };
  CHECK(keys({"http.method", "http.status"}) == R"({"http.method":1,"http.status":1})");
  CHECK(keys({"a", "a.b", "a_b"}) == R"({"a":1,"a_b":1,"a_b_":1})");
  CHECK(keys({"a.b", "a"}) == R"({"a.b":1,"a_":1})");
  CHECK(keys({"\xff", "\\xff", " \t", "a. "}) == R"({"\\xff":1,"\\xff_":1," \t_":1,"a_ ":1})");
  CHECK(fields_in("ecs", item(role::key, "m") +
                             nested(kind::map, field("", 1) + field(".bashrc", 2) +
                                                   nested(kind::mark, values("...")))) ==
        R"({"m":{"_":1,"_bashrc":2,"___":"..."}})");
}

TEST_CASE("in ecs a field that has two types under one name is a string") {
  const auto in_ecs = [](const std::string& elements) {
    return fields_in("ecs", list("l", elements));
  };
  const auto object = [](auto value) { return nested(kind::map, field("k", value)); };
  CHECK(in_ecs(values(8080, "db")) == R"({"l":"[8080, \"db\"]"})");
  CHECK(in_ecs(values(1, 2) + nested(kind::mark, values("..."))) == R"({"l":"[1, 2, ...]"})");
  CHECK(in_ecs(values("2026-12-25", "a")) == R"({"l":"[\"2026-12-25\", \"a\"]"})");
  CHECK(in_ecs(object(1) + object(true)) == R"({"l":"[{\"k\": 1}, {\"k\": true}]"})");
  CHECK(in_ecs(object(1) + object(2)) == R"({"l":[{"k":1},{"k":2}]})");
  CHECK(in_ecs(values("a", "2026-12-25")) == R"({"l":"[\"a\", \"2026-12-25\"]"})");
}

TEST_CASE("an ecs line has no more names than an index takes") {
  std::string many;
  for (int i = 0; i < 451; ++i) many += field(std::to_string(i), i);
  CHECK(fields_in("ecs", many).ends_with(R"("448":448,"___":"449=449 450=450"})"));
  CHECK(fields_in("ecs", item(role::key, "m") + nested(kind::map, many) + field("n", 1))
            .ends_with(R"(\"450\": 450}","n":1})"));
}

TEST_CASE("otel maps NaN, bytes and an id of zeros as its specification does") {
  using limits = std::numeric_limits<double>;
  const std::string wide = nested(kind::joined, item(sotto::detail::real_digits, "inf"));
  CHECK_THAT(
      line("otel", {},
           item(role::context, "\xff") + item(role::operand, "é\xff!") +
               list("l", values(limits::quiet_NaN(), -limits::infinity(), "a\xc0", "é\n") + wide) +
               field("trace_id", std::string(32, '0'))),
      ContainsSubstring(R"("body":{"bytesValue":"w6n/IQ=="})") &&
          ContainsSubstring(R"("context","value":{"bytesValue":"/w=="})") &&
          ContainsSubstring(R"([{"doubleValue":"NaN"},{"doubleValue":"-Infinity"},)"
                            R"({"bytesValue":"YcA="},{"stringValue":"é\n"},)"
                            R"({"doubleValue":"Infinity"}])") &&
          ContainsSubstring(R"({"key":"trace_id")") && !ContainsSubstring("traceId"));
}

TEST_CASE("a record that is too large for its collector comes in parts") {
  const auto [format, limit, key] = GENERATE(table<std::string, std::size_t, std::string>(
      {{"gcp", 256 << 10, R"("message":")"}, {"otel", 1 << 20, R"("body":{"stringValue":")"}}));
  std::string text;
  std::string escaped;
  for (; text.size() < limit; text += "é\n\x1b") escaped += R"(é\n\u001b)";
  const std::string items = item(role::context, "job") + item(role::argument, text) +
                            field("long", std::string(limit, 'x')) + field("short", "kept");
  std::string joined;
  for (const std::string& part :
       support::lines_of(line(format, {.format = "<{}>"}, items) + '\n')) {
    REQUIRE(part.size() < limit);
    for (const char* each : {R"("job")", R"(xx...")", R"("kept")"})
      REQUIRE(support::contains(part, each));
    const std::size_t start = part.find(key) + key.size();
    joined += part.substr(start, part.find('"', start) - start);
  }
  CHECK((joined == '<' + escaped + '>'));
  CHECK(line("json", {.format = "{}"}, items).find('\n') == std::string::npos);
}

TEST_CASE("fields that are too many for a collector are counted") {
  std::string items;
  for (int i = 0; i < 4000; ++i) items += field(std::to_string(i), std::string(60, 'x'));
  CHECK_THAT(line("gcp", bare, items),
             ContainsSubstring(R"("message":"hi")") && support::EndsWith(R"("...":2000}})"));
}

TEST_CASE("the controls of the direction of text are escaped") {
  // NOLINTBEGIN(misc-misleading-bidirectional)
  const std::string items = item(role::operand, "\u061c\u200e\u200f\u202a\u202e\u2066\u2069\u200d");
  CHECK_THAT(line("json", {}, items),
             ContainsSubstring("\\u061c\\u200e\\u200f\\u202a\\u202e\\u2066\\u2069\u200d"));
  CHECK(line("text", {}, field("k", "\xe2\x80\xae")).ends_with(R"(k=\xe2\x80\xae)"));
  // NOLINTEND(misc-misleading-bidirectional)
}

TEST_CASE("an otel line is a request with one record") {
  CHECK(
      line("otel", full, full_items()) ==
      R"({"resourceLogs":[{"scopeLogs":[{"scope":{"name":"db"},"logRecords":[{)"
      R"("timeUnixNano":"1798214954123456789","severityNumber":1,"severityText":"TRACE",)"
      R"("body":{"stringValue":"say \"hi\""},"attributes":[)"
      R"({"key":"code.file.path","value":{"stringValue":"src/a.cc"}},)"
      R"({"key":"code.line.number","value":{"intValue":"7"}},)"
      R"({"key":"v","value":{"intValue":"2"}},{"key":"thread.id","value":{"intValue":"42"}},)"
      R"({"key":"context","value":{"stringValue":"job 1"}},)"
      R"({"key":"service","value":{"stringValue":"api"}},{"key":"ms","value":{"intValue":"12"}}],)"
      R"("traceId":"0af7651916cd43dd8448eb211c80319c","spanId":"b7ad6b7169203331"}]}],)"
      R"("resource":{"attributes":[{"key":"service.name","value":{"stringValue":"api"}},)"
      R"({"key":"process.pid","value":{"intValue":"41"}}]}}]})");
  const std::string end = R"(]}]}],"resource":{"attributes":[)"
                          R"({"key":"process.pid","value":{"intValue":"41"}}]}}]})";
  CHECK(line("otel", bare, "").ends_with(R"({"intValue":"42"}})" + end));
  CHECK(line("otel", bare, item(role::context, "job")).ends_with(R"("job"}})" + end));
}

TEST_CASE("otel has each time in nanoseconds, and 0 for one before the epoch") {
  sotto::detail::encoder otel("otel");
  for (const std::int64_t time : std::initializer_list<std::int64_t>{
           some_time, some_time + 1, some_time + 76'543'211, 100'000'000, 7, -1}) {
    sotto::detail::buffer out;
    otel.render(out, {sotto::detail::prepared_site(bare), {}, time, ""});
    CHECK(support::contains(out.view(), fmt::format(R"(Nano":"{}",)", time < 0 ? 0 : time)));
  }
}

TEST_CASE("what OTLP cannot take where it belongs stays an attribute") {
  CHECK_THAT(
      line("otel", bare,
           field("trace_id", "7") + field("thread.id", 0.5) +
               field("most", std::numeric_limits<std::uint64_t>::max())),
      ContainsSubstring(R"({"key":"trace_id","value":{"stringValue":"7"}},)"
                        R"({"key":"fields.thread.id","value":{"doubleValue":0.5}},)"
                        R"({"key":"most","value":{"stringValue":"18446744073709551615"}}])"));
}

TEST_CASE("each level has the collector's name") {
  const auto [severity, ecs, gcp, otel] = GENERATE(table<level, std::string, std::string, int>({
      {level::fatal, "fatal", "CRITICAL", 21},
      {level::error, "error", "ERROR", 17},
      {level::warning, "warning", "WARNING", 13},
      {level::info, "info", "INFO", 9},
      {sotto::verbose(0), "debug", "DEBUG", 5},
      {level::debug, "debug", "DEBUG", 5},
      {level::all, "trace", "DEFAULT", 1},
  }));
  CHECK_THAT(line("json", {severity}, ""), ContainsSubstring(R"("level":")" + ecs + '"'));
  CHECK(line("{level}", {severity}, "") == ecs);
  CHECK_THAT(line("ecs", {severity}, ""), ContainsSubstring(R"("log.level":")" + ecs + '"'));
  CHECK_THAT(line("gcp", {severity}, ""), ContainsSubstring(R"("severity":")" + gcp + '"'));
  CHECK_THAT(line("otel", {severity}, ""), ContainsSubstring(fmt::format("Number\":{},", otel)));
}

TEST_CASE("in JSON, ranges are arrays and maps are objects") {
  CHECK_THAT(
      line(GENERATE("json", "gcp"), bare, structures()),
      ContainsSubstring(R"({"l":[1,"a","..."],"m":{"1":true},"multi":"{\"k\": 1, \"k\": 2}"})"));
  CHECK_THAT(
      line("otel", bare, structures()),
      ContainsSubstring(R"({"arrayValue":{"values":[{"intValue":"1"},{"stringValue":"a"},)") &&
          ContainsSubstring(
              R"({"kvlistValue":{"values":[{"key":"1","value":{"boolValue":true}}]}})"));
}

TEST_CASE("the digits of a wide number are a number only if JSON can take them") {
  const auto in = [](const char* format, role its_role, const char* digits) {
    return line(format, bare, item(role::key, "n") + nested(kind::joined, item(its_role, digits)));
  };
  using sotto::detail::integer_digits;
  using sotto::detail::real_digits;
  for (const char* number : {"-0.5", "1e+300", "1.5e-4000"})
    CHECK(in("json", real_digits, number).ends_with(fmt::format(":{}}}}}", number)));
  for (const char* other : {"nan", "-inf", "1e+4000", "01", "1.", "1,2", "1e", ""})
    CHECK(in("json", real_digits, other).ends_with(fmt::format(":\"{}\"}}}}", other)));
  CHECK_THAT(in("otel", real_digits, "12"), ContainsSubstring(R"({"doubleValue":12.0})"));
  CHECK_THAT(in("otel", integer_digits, "-12"), ContainsSubstring(R"({"intValue":"-12"})"));
  CHECK_THAT(in("otel", integer_digits, "9223372036854775808"),
             ContainsSubstring(R"({"stringValue":"9223372036854775808"})"));
}

TEST_CASE("an encoder gives each record the id of its own process") {
  sotto::detail::encoder json("json");
  for (const std::uint32_t process : {7U, 519U, 7U}) {
    sotto::detail::buffer out;
    json.render(out, {sotto::detail::prepared_site(bare), {process, 1, ""}, 0, ""});
    CHECK(support::contains(out.view(), fmt::format(R"("pid":{},)", process)));
  }
}

TEST_CASE("a pattern escapes the names that are between double quotes") {
  const std::string items = item(role::operand, R"(","admin":"1)") + field("k", "a b");
  const auto in = [&](const char* pattern) { return line(pattern, {.line = 7}, items); };
  CHECK(in(R"({{"m":"{message}","n":{line}}})") == R"({"m":"\",\"admin\":\"1","n":7})");
  CHECK(in(R"("\"{line} {{{fields}}}" {fields})") == R"("\"7 {k=\"a b\"}" k="a b")");
  CHECK(in(R"("{fields:json}" "{fields:>10}")") == R"("k=\"a b\"" " k=\"a b\"")");
  CHECK(in(R"(5" {fields})") == R"(5" k="a b")");
}

TEST_CASE("of any number of fields with one key, the last stands for all") {
  const int keys = GENERATE(1, 16, 31, 32, 33, 10'000);
  std::string items;
  std::string expected;
  for (int i = 0; i < keys; ++i) items += field(std::to_string(i), "old");
  for (int i = keys; i-- > 0;) {
    items += field(std::to_string(i), i);
    expected += fmt::format(R"("{0}":{0}{1})", i, i == 0 ? '}' : ',');
  }
  CHECK(line("json", bare, items).ends_with(R"("fields":{)" + expected + '}'));
}

TEST_CASE("an encoder keeps any number of sites apart") {
  sotto::detail::encoder json("json");
  for (int round = 0; round < 3000; ++round) {
    const int number = round % 1500;
    const std::string file(number == 700 ? 200'000 : 100, 'f');
    sotto::detail::buffer out;
    json.render(out, {sotto::detail::prepared_site({.line = number, .file = file}), {}, 0, ""});
    REQUIRE(support::contains(out.view(), fmt::format(R"("{}","line":{},)", file, number)));
  }
}
