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
            .ends_with(R"("thread":42,"logging.googleapis.com/spanId":"5"})"));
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
      line(GENERATE("json", "ecs", "gcp"), bare, structures()),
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
