// Every format of a log gives the same answers, and they are the right ones.
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <random>
#include <sotto/context.hpp>
#include <sotto/log.hpp>
#include <sotto/sink.hpp>
#include <sotto/span.hpp>
#include <thread>

#include "sketch.hpp"
#include "tool.hpp"

using support::ContainsSubstring;
using support::lines_of;

namespace {

struct request {
  int statement;
  int ms;
  std::string id;
  std::string user;
};

std::vector<request> seeded_requests() {
  const std::string users[] = {"ann", "b \"b\"", "çé", "x=\\1\n", ""};
  std::mt19937 random(26);
  std::vector<request> requests(400);
  for (request& each : requests) {
    each.statement = static_cast<int>(random() % 7 / 2);
    each.ms = static_cast<int>(random() % (2U << random() % 14));
    each.id = fmt::format("{}e{}", random() % 90 + 10, random() % 9000 + 40000);
    each.user = users[random() % 5];
  }
  return requests;
}

// Runs a shell's command line in the folder, with `sotto` as the command.
support::run_result shell(const support::scratch_folder& folder, const std::string& line,
                          const std::string& zone = "UTC") {
  return support::run({"bash", "-c", "sotto() { \"$SOTTO\" \"$@\"; }; " + line},
                      {.env = {{"SOTTO", support::built("tools/sotto")}, {"TZ", zone}},
                       .directory = folder.path()});
}

const support::scratch_folder& seeded_logs() {
  static const support::scratch_folder folder;
  [[maybe_unused]] static const auto written =
      support::run_scenario("logs_the_seeded_stream", {.env = {{"TZ", "UTC"},
                                                               {"SOTTO_LOG", "off"},
                                                               {"SOTTO_RECORD", "info"},
                                                               {"SOTTO_RECORD_FILE", "recording"}},
                                                       .directory = folder.path()});
  return folder;
}

std::string answer(const std::string& line) {
  const auto result = shell(seeded_logs(), line);
  CAPTURE(line, result);
  CHECK(result.status == 0);
  CHECK(result.err.empty());
  return result.out;
}

// The recorder reads the clock for itself, so its times differ from the files' by a microsecond or
// so.
std::string timed_as_in(const std::string& source, std::string text) {
  for (std::size_t at = 6; source == "recording" && at + 9 < text.size(); ++at) {
    if (text[at - 3] == ':' && text[at] == '.' && text[at - 6] == ':')
      text.replace(at - 8, 15, 15, 'T');
  }
  return text;
}

double member(const std::string& line, const std::string& key) {
  return std::stod(line.substr(line.find('"' + key + "\":") + key.size() + 3));
}

}  // namespace

CHILD_SCENARIO(logs_the_seeded_stream) {
  std::vector<sotto::sink_handle> sinks;
  for (const char* format : {"text", "json", "logfmt", "compact"})
    sinks.push_back(
        sotto::add_sink(sotto::file_sink{.path = format}, {.format = format, .spec = "info"}));
  if (!args.empty()) {
    SOTTO_SPAN(INFO, "whole");
    for (int i = 0; i < 9; ++i) {
      SOTTO_SPAN(INFO, "part").with("i", i);
    }
    SOTTO_SPAN(INFO, "stuck").with("on", "a b");
    SOTTO_WARNING("waits").with("ms", 3);
    sotto::flush();
    std::_Exit(0);
  }
  for (const request& each : seeded_requests()) {
    const std::chrono::milliseconds took(each.ms);
    SOTTO_CONTEXT("serve");
    if (each.statement == 0)
      SOTTO_INFO("got {}", each.id).with("id", each.id).with("ms", each.ms).with("user", each.user);
    if (each.statement == 1)
      SOTTO_WARNING("slow\n  \x1b[1m{}", each.ms).with("took", took).with("ok", each.ms < 99);
    if (each.statement == 2)
      SOTTO_ERROR("Refused /a?b=1").with("ms", each.ms).with("user", each.user);
    if (each.statement == 3)
      SOTTO_ERROR("failed").with("zip", each.ms % 2 ? "01234" : "1234").with("ratio", 0.25);
  }
}

TEST_CASE("every format gives the same answers, plain or compressed") {
  const std::string question = GENERATE(
      "dump", "dump -s error --grep 'user=ann' -n 9", "dump -i --grep REFUSED --where 'ms>=100'",
      "dump --where 'level>=warning' --where file=stored_logs_test.cpp --format '{line} "
      "{fields.ms}'",
      "stats ms -s 'off,[user=ann]=all'", "stats ms --by user",
      "stats took --every 1d --format json");
  const std::string expected = answer("sotto " + question + " text");
  CHECK(!expected.empty());
  for (const char* source : {"json", "logfmt", "compact", "recording"})
    CHECK(timed_as_in(source, answer(fmt::format("sotto {} {}", question, source))) ==
          timed_as_in(source, expected));
}

TEST_CASE("a log prints again as it was written, from any source that holds its facts") {
  const std::string source = GENERATE("text", "json", "logfmt", "compact", "recording");
  const auto expect = [&](const std::string& line, const char* format) {
    CHECK(timed_as_in(source, answer(line)) ==
          timed_as_in(source, support::read_file(seeded_logs() / format)));
  };
  expect("gzip <" + source + " >packed; sotto dump packed", "text");
  expect("sotto dump <(gzip <" + source + ")", "text");
  if (source == "text") return;
  expect("sotto dump --format logfmt " + source, "logfmt");
  CHECK(answer("sotto top " + source) == answer("sotto top compact"));
  if (source != "logfmt") expect("sotto dump --format json " + source, "json");
}

TEST_CASE("spans and threads give the same answers from every format") {
  const support::scratch_folder folder;
  support::run_scenario(
      "logs_the_seeded_stream",
      {.env = {{"TZ", "UTC"}, {"SOTTO_RECORD", "info"}, {"SOTTO_RECORD_FILE", "recording"}},
       .args = {"spans"},
       .directory = folder.path()});
  const std::string spans = shell(folder, "sotto spans compact").out;
  CHECK_THAT(spans, ContainsSubstring("part"));
  const auto threads = [&](const std::string& source, const std::string& facts) {
    return shell(folder, "sotto threads --format json " + source + " | jq -c '" + facts + "'").out;
  };
  for (const std::string source : {"text", "json", "logfmt", "compact", "recording"}) {
    CAPTURE(source);
    CHECK(shell(folder, "sotto spans " + source).out == spans);
    CHECK(threads(source, "[.spans[].text, .last.text, .last.age_us]") ==
          R"(["whole","stuck on=\"a b\"","waits ms=3",0])"
          "\n");
    // The recorder reads the clock for itself.
    const std::string facts = source == "recording"
                                  ? "[.pid, .thread, (.spans[] | .id, .parent, .line)]"
                                  : "[.thread, (.spans[], .last | .id, .parent, .line, .time)]";
    CHECK(threads(source, facts) == threads("compact", facts));
  }
}

TEST_CASE("each compressor is read, and a cut archive is reported") {
  const std::string program = GENERATE("gzip", "zstd", "xz", "bzip2", "lz4");
  if (!support::is_installed(program)) return support::note_skipped("a compressor is missing");
  CHECK(answer(program + " -c <json | sotto dump -") == support::read_file(seeded_logs() / "text"));
  const auto cut = shell(seeded_logs(), program + " -c <json | head -c -200 | sotto dump -");
  CHECK(cut.status == 1);
  CHECK_THAT(cut.err, ContainsSubstring("cannot decompress"));
}

TEST_CASE("where, stats and top agree with the requests that were logged") {
  const std::string source = GENERATE("text", "json", "logfmt", "compact");
  CAPTURE(source);
  const std::vector<request> all = seeded_requests();
  const auto expect = [&](const std::string& test, auto holds) {
    CAPTURE(test);
    const auto count = std::count_if(all.begin(), all.end(), holds);
    CHECK(count > 0);
    CHECK(std::ssize(lines_of(
              answer("sotto dump --format {line} " + source + " --where " + test))) == count);
  };
  const std::string id =
      std::find_if(all.begin(), all.end(), [](auto& r) { return r.statement == 0; })->id;
  expect("id=" + id, [&](auto& r) { return r.statement == 0 && r.id == id; });
  expect("zip=01234", [](auto& r) { return r.statement == 3 && r.ms % 2 != 0; });
  expect("'took>0.5s'", [](auto& r) { return r.statement == 1 && r.ms > 500; });
  expect("'fields.ms<=10'", [](auto& r) { return r.statement % 2 == 0 && r.ms <= 10; });
  expect("ok=True", [](auto& r) { return r.statement == 1 && r.ms < 99; });
  expect("level=error", [](auto& r) { return r.statement >= 2; });
  expect("'thread>0'", [](auto&) { return true; });

  std::vector<double> values;
  for (const request& each : all) {
    if (each.statement % 2 == 0) values.push_back(each.ms);
  }
  std::sort(values.begin(), values.end());
  const std::string stats = answer("sotto stats ms --format json " + source);
  CHECK(member(stats, "count") == static_cast<double>(values.size()));
  CHECK(member(stats, "min") == values.front());
  CHECK(member(stats, "max") == values.back());
  for (const std::size_t percent : {50U, 90U, 99U}) {
    CHECK(member(stats, fmt::format("p{}", percent)) ==
          Catch::Approx(values[(values.size() * percent + 99) / 100 - 1]).epsilon(0.01));
  }

  const lines errors = lines_of(answer("sotto top -s error --format json " + source));
  REQUIRE(errors.size() == 2);
  for (const int statement : {2, 3}) {
    CHECK(member(errors[statement == 2 ? 0 : 1], "records") ==
          static_cast<double>(std::count_if(all.begin(), all.end(),
                                            [&](auto& r) { return r.statement == statement; })));
  }
}

TEST_CASE("where finds a number in json, however it is written and whatever has its name") {
  const support::scratch_folder folder;
  std::string log;
  int number = 0;
  for (const char* fields :
       {R"("ms":1)", R"("ms":2,"n":1)", R"("ms":9,"a":{"ms":1})", R"("a":{"ms":9},"ms":1)",
        R"("ms":1,"ms":9)", R"("ms":1e3)", R"("ms":5.5)", R"("ms" : 9,"a":{"ms":1})",
        R"("ms":"9","rms":1)", R"("ms":99999999999999999999)", R"("ms":-9)"}) {
    log += fmt::format(R"({{"time":"2026-01-01T00:00:00Z","level":"info","file":"a.cc","line":1,)"
                       R"("message":"{}","fields":{{{}}}}})"
                       "\n",
                       number++, fields);
  }
  support::write_file(folder / "log", log);
  CHECK(shell(folder, "sotto dump --raw log --where 'ms>5'").out == "2\n4\n5\n6\n7\n8\n9\n");
  const auto neither = shell(folder, "sotto dump log --where 'ms>5' --where n=1");
  CHECK(neither.out.empty());
  CHECK(neither.err.empty());
}

TEST_CASE("a question that cannot be answered gets a message") {
  const auto [line, status, message] = GENERATE(table<std::string, int, std::string>({
      {"dump json --where 'mss>1'", 1, "no record has a field 'mss'"},
      {"dump json --where 'ms>10ms'", 1, "cannot compare '10ms'"},
      {"dump text --where 'ms>1,000'", 1, "cannot compare '1,000'"},
      {"dump compact --where 'user>1'", 1, "cannot compare '1'"},
      {"dump json --where 'ms>100 and status=500'", 2, "two tests"},
      {"dump json --where level=loud", 2, "needs one of"},
      {"dump json --since 2200-01-01", 0, "in the future"},
      {"dump text --where pid=1", 2, "does not hold a record's pid"},
      {"dump text --where level=debug", 2, "does not tell info from debug"},
      {"dump text -s info", 2, "does not tell info from debug"},
      {"dump text -s off,@db=all", 2, "does not hold channels"},
      {"stats ms text --by channel", 2, "does not hold a record's channel"},
      {"stats user json", 1, "it takes numbers or durations"},
      {"stats ms json --every 1ms", 2, "whole number of seconds"},
      {"dump nobody", 1, "no process of that id or name"},
      {"dump /dev/zero", 1, "line 1 is past the limit of 16 MiB"},
      {"dump <(iconv -t UTF-16 text)", 1, "UTF-16"},
      {"dump <(sotto dump json --format ecs)", 1, "or a log in the format"},
  }));
  const auto result = shell(seeded_logs(), "sotto " + line);
  CAPTURE(line, result);
  CHECK(result.status == status);
  CHECK(result.out.empty());
  CHECK_THAT(result.err, ContainsSubstring(message));
}

TEST_CASE("logs as people keep them give the same records") {
  const std::string source = GENERATE("text", "json", "logfmt");
  const auto [change, message] = GENERATE(table<std::string, std::string>({
      {R"(printf '\xef\xbb\xbf'; sed 's/$/\r/' $f)", ""},
      {R"(echo; printf 'Traceback:\n  in main\n{"a":1}\n'; cat $f; echo bye)",
       "sotto: skipped 4 lines that are not records\n"},
      {"sotto dump --color always --format $f $f", ""},
      {"sed -E '/=|\\}/s/$/  /; s/Z/+00:00/' $f", ""},
      {R"(tr '\n' '\r' <$f | sed 's/\r    /\n    /g')", ""},
      {R"(printf '\r 50%%\r100%%\r'; cat $f)", "sotto: skipped 1 line that is not a record\n"},
      {R"(cat $f; printf '  File "a.py"\n\tat b n=1\n')",
       "sotto: skipped 2 lines that are not records\n"},
      {"cat $f; head -c 30 $f", "sotto: skipped 1 line that is not a record\n"},
  }));
  const auto result = shell(seeded_logs(), "f=" + source + "; { " + change + "; } | sotto dump -");
  CAPTURE(source, change, result.err);
  CHECK(result.status == 0);
  CHECK(result.err == message);
  CHECK(result.out == support::read_file(seeded_logs() / "text"));
}

TEST_CASE("a message of glog's keeps its indented lines and its carriage returns") {
  const support::scratch_folder folder;
  support::write_file(folder / "log", "I20260101 00:00:00.000000 1 a.cc:1] a\rb\n  c\n");
  CHECK(shell(folder, "sotto dump --raw log").out == "a\rb\nc\n");
}

TEST_CASE("the text and json of the first release are read") {
  const std::string text = support::read_file(fixture("v1.text"));
  CHECK(sotto_command({"dump", fixture("v1.text")}).out == text);
  CHECK(sotto_command({"dump", fixture("v1.json")}).out == text);
  CHECK(sotto_command({"dump", fixture("v1.json"), "-s", "off,@net=5", "--format={v}"}).out ==
        "5\n");
}

TEST_CASE("glog's lines are read with or without a year, and through a repeated hour") {
  const support::scratch_folder folder;
  support::write_file(folder / "old",
                      "Log file created at: 2019/12/31 23:59:58\nRunning on machine: a\n"
                      "Log line format: [IWEF]mmdd hh:mm:ss.uuuuuu threadid file:line] msg\n"
                      "I1231 23:59:59.000001    42 a.cc:1] one\n"
                      "W0101 00:00:00.000000 140230431594368 a.cc:2] two \x1b[31m\n"
                      "E20201025 02:59:00.000000 0x10 a.cc:3] summer\n"
                      "E20201025 02:01:00.000000 7 a.cc:3] winter\n");
  const auto read = shell(folder,
                          "sotto dump old --format '{utc:%F %H:%M} {message}'; sotto dump old "
                          "--where thread=140230431594368",
                          "CET-1CEST,M3.5.0,M10.5.0/3");
  CHECK(read.err.empty());
  CHECK(lines_of(read.out) ==
        lines{"2019-12-31 22:59 one", "2019-12-31 23:00 two \\x1b[31m", "2020-10-25 00:59 summer",
              "2020-10-25 01:01 winter",
              "W20200101 00:00:00.000000 140230431594368 a.cc:2] two \\x1b[31m"});
}

TEST_CASE("a folder gives each of its logs once, and a series in the order of writing") {
  const support::scratch_folder folder;
  const auto read = shell(folder, R"(line() { echo "I20260101 00:00:00.000000 1 a.cc:1] $1"; }
      line 1 | gzip >a.log.10.gz; line 2 >a.log.2; line 3 >a.log; ln -s a.log current; : >empty
      line 4 >b.h.u.log.INFO.20260101-000000.7; line 4 >b.h.u.log.ERROR.20260101-000001.7
      echo notes >README; sotto dump . --raw)");
  CHECK(read.status == 0);
  CHECK(read.out == "1\n2\n3\n4\n");
  CHECK(read.err == "sotto: skipped ./README, which is not a log\n");
}

TEST_CASE("a process that is recording is found by its id") {
  const support::scratch_folder folder;
  support::environment variables{{"SOTTO_RECORD", "1"}, {"XDG_RUNTIME_DIR", folder.path()}};
  if (GENERATE(false, true)) variables["SOTTO_RECORD_FILE"] = folder / "elsewhere";
  const support::process program(support::scenario("records_on_request"),
                                 {.env = variables, .input = "2\n"});
  REQUIRE(program.wait_for_output("done 2"));
  CHECK(sotto_command({"dump", "--raw", std::to_string(program.pid())},
                      {{"XDG_RUNTIME_DIR", folder.path()}})
            .out == "record 1\nrecord 2\n");
}

CHILD_SCENARIO(runs_two_workers_in_turn) {
  SOTTO_INFO("parent {}", args.at(0));
  for (int worker = 0; worker < 2; ++worker) {
    // A file's time is coarse, so the lives of these processes must be longer than a tick.
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    if (::fork() == 0) {
      SOTTO_INFO("worker {}", worker);
      std::_Exit(0);
    }
    ::wait(nullptr);
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  std::_Exit(0);  // A process that exits would remove its recording.
}

TEST_CASE("a name stands for every process of the latest run, and the earlier runs are counted") {
  const support::scratch_folder folder;
  const support::environment variables{
      {"SOTTO_RECORD", "info"}, {"SOTTO_RECORD_SIZE", "64K"}, {"XDG_RUNTIME_DIR", folder.path()}};
  for (const char* run : {"old", "new"})
    support::run_scenario("runs_two_workers_in_turn", {.env = variables, .args = {run}});
  const auto read =
      sotto_command({"dump", "--raw", "tools_test"}, {{"XDG_RUNTIME_DIR", folder.path()}});
  CHECK(read.out == "parent new\nworker 0\nworker 1\n");
  CHECK_THAT(read.err, ContainsSubstring("left out 3 earlier recordings"));
}

TEST_CASE("the last record of a followed text log is printed without waiting for the next") {
  const support::scratch_folder folder;
  const std::string line = "I20260101 00:00:00.000000 1 a.cc:1] one\n    two\n";
  support::write_file(folder / "log", line);
  const support::process reader(
      {support::built("tools/sotto"), "dump", "-f", "--raw", GENERATE("-", "log")},
      {.input = line, .directory = folder.path()});
  CHECK(reader.wait_for_output("one\ntwo\n"));
}

TEST_CASE("raw and colour are as asked, and a closed pipe is no error") {
  CHECK_THAT(answer("sotto dump --raw json"), ContainsSubstring("\nslow\n  \x1b[1m"));
  CHECK_THAT(answer("sotto dump --color always -s error json"), support::StartsWith("\x1b[31mE"));
  CHECK(
      answer("trap '' PIPE; sotto dump json json json json json | head -c 1; exit ${PIPESTATUS[0]}")
          .size() == 1);
}

TEST_CASE("a long output keeps its order with notices, and fails as a short one does") {
  const support::scratch_folder folder;
  std::string records;
  for (int i = 0; i < 30'000; ++i)
    records += "I20260101 00:00:00.000000 1 a.cc:1] record " + std::to_string(i) + "\n";
  support::write_file(folder / "log", records + "another program's line\n");
  CHECK((shell(folder, "sotto dump log 2>&1").out ==
         records + "sotto: skipped 1 line that is not a record\n"));

  const auto full = shell(folder, "sotto dump log >/dev/full");
  CHECK(full.status == 1);
  CHECK(full.err == "sotto: cannot write the output: No space left on device\n");
  const auto cut = shell(
      folder, R"(env --default-signal=PIPE "$SOTTO" dump log | head -c 1; echo ${PIPESTATUS[0]})");
  CHECK(cut.out == "I141\n");
  CHECK(cut.err.empty());
}

TEST_CASE("the sketch is within 1% for any spread and sign") {
  std::mt19937_64 random(GENERATE(1U, 2U, 3U));
  std::vector<double> values(5000);
  sotto_tool::sketch sketch;
  for (double& each : values) {
    each = std::ldexp(static_cast<double>(random() % 2001) - 700,
                      static_cast<int>(random() % 80) - 40);
    sketch.add(each);
  }
  std::sort(values.begin(), values.end());
  for (unsigned percent = 1; percent <= 100; ++percent)
    CHECK(sketch.percentile(percent) == Catch::Approx(values[50 * percent - 1]).epsilon(0.008));
}

TEST_CASE("every help has an example, and it and the tables fit 80 columns") {
  const lines names = lines_of(answer("sotto help | sed -n 's/^  \\([a-z]*\\)   *[A-Z].*/\\1/p'"));
  REQUIRE(names.size() >= 8);
  std::string all = answer("sotto help; sotto top json; sotto stats took json --by ok --every 1s");
  const std::string page = answer("sotto help --as man");
  for (const std::string& name : names) {
    const std::string help = answer("sotto " + name + " --help");
    CHECK_THAT(help.substr(help.find("Examples:")), ContainsSubstring("  sotto " + name));
    CHECK_THAT(page, ContainsSubstring(".SS sotto " + name));
    all += help;
  }
  for (const std::string& line : lines_of(all)) {
    if (line.size() > 80) FAIL_CHECK(line);
  }
  if (!support::is_installed("groff")) return support::note_skipped("groff is missing");
  CHECK(answer("sotto help --as man | groff -man -ww -z").empty());
}

TEST_CASE("bash and zsh complete commands, options, values and files") {
  const auto [typed, completed] =
      GENERATE(table<std::string, std::string>({{"sta", "stats"},
                                                {"stats --ev", "--every"},
                                                {"dump --format lo", "logfmt"},
                                                {"top recordi", "recording"}}));
  CAPTURE(typed);
  CHECK(answer("source <(sotto help --as bash); COMP_WORDS=(sotto " + typed +
               "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _sotto sotto ${COMP_WORDS[-1]} "
               "${COMP_WORDS[-2]}; echo ${COMPREPLY[@]}") == completed + "\n");
  if (!support::is_installed("zsh")) return support::note_skipped("zsh is missing");
  // zsh completes only on a terminal. The line is completed, and then run with a sotto that echoes.
  support::write_file(seeded_logs() / "complete.zsh", R"(zmodload zsh/zpty; zpty shell zsh -fi
      zpty -w shell 'sotto() { print -r got $@ e""nd }; autoload -U compinit; compinit -uD -i
        _sotto() { source ./_sotto }; compdef _sotto sotto'
      zpty -w shell "sotto $1"$'\t'; zpty -r shell out '* end*'; print -r $out)");
  CHECK_THAT(answer("sotto help --as zsh >_sotto; TERM=xterm zsh -f complete.zsh '" + typed + "'"),
             ContainsSubstring("got " + typed.substr(0, typed.rfind(' ') + 1) + completed));
}
