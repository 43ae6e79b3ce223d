// The tree of spans that the command rebuilds from a log, which its verbs sum, draw and filter.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <set>
#include <sotto/span.hpp>
#include <sstream>
#include <thread>

#include "spans.hpp"
#include "spilled.hpp"
#include "statement/structure/suspended.hpp"

namespace {

// Logs a random tree of spans, and prints the truth: each span's number, its parent's and its name.
class random_tree {
 public:
  explicit random_tree(unsigned long seed) : random_(seed) {}

  void grow() {
    for (int i = 0; i < 12; ++i) call(0, 0);
    const int loop = note(0, 'l');
    SOTTO_SPAN(INFO, "l").with("n", loop);
    std::vector<suspended> tasks;
    tasks.reserve(6);
    for (int i = 0; i < 6; ++i) tasks.push_back(request());
    for (int i = 0; i < 40; ++i) {
      const suspended& chosen = tasks[random_() % tasks.size()];
      if (chosen.handle.done()) continue;
      in_thread_ = random_() % 2 == 0 ? loop : 0;
      in_thread_ != 0 ? chosen.resume() : std::thread([&] { chosen.resume(); }).join();
    }
  }

 private:
  int note(int parent, char name) {
    fmt::print("{} {} {}\n", ++count_, parent, name);
    return count_;
  }

  void call(int parent, int depth) {
    try {
      random_() % 2 == 0 ? a(parent, depth) : b(parent, depth);
    } catch (int) {
      if (depth != 0 && random_() % 2 == 0) throw;
    }
  }

  void a(int parent, int depth) {
    const int number = note(parent, 'a');
    SOTTO_SPAN(INFO, "a").with("n", number);
    go_on(number, depth);
  }

  void b(int parent, int depth) {
    const int number = note(parent, 'b');
    SOTTO_SPAN(INFO, "b").with("n", number);
    go_on(number, depth);
  }

  void go_on(int number, int depth) {
    for (auto children = depth < 5 ? random_() % 4 : 0; children > 0; --children)
      call(number, depth + 1);
    if (random_() % 8 == 0) throw number;
  }

  suspended request() {
    const int number = note(in_thread_, 'r');
    SOTTO_SPAN(INFO, "r").with("n", number);
    for (int i = 0; i < 2; ++i) {
      co_await std::suspend_always();
      const int step = note(number, 's');
      SOTTO_SPAN(INFO, "s").with("n", step);
      co_await std::suspend_always();
      call(step, 0);
    }
  }

  std::mt19937_64 random_;
  int count_ = 0;
  int in_thread_ = 0;  // the span that is open on the thread that runs a task
};

struct sums {
  int calls = 0;
  double total = 0;
  double own = 0;
};
using sums_by_path = std::map<std::string, sums>;

// `seen` has a line for each record that is left: its span's number, and its `us` or else -1.
sums_by_path oracle(const std::string& truth, const lines& seen) {
  std::map<int, std::pair<int, char>> tree;
  std::istringstream facts(truth);
  for (int number = 0; facts >> number;) facts >> tree[number].first >> tree[number].second;
  std::map<int, double> times;
  for (const std::string& line : seen) {
    double& time = times.emplace(std::stoi(line), -1).first->second;
    time = std::max(time, std::stod(line.substr(line.find(' '))));
  }
  sums_by_path rows;
  for (const auto& [number, time] : times) {
    std::string path;
    for (int each = number; times.contains(each); each = tree[each].first)
      path.insert(0, 1, tree[each].second);
    sums& row = rows[path];
    if (time < 0) continue;
    double own = time;
    for (const auto& [other, other_time] : times)
      own -= tree[other].first == number ? std::max(other_time, 0.0) : 0;
    row = {row.calls + 1, row.total + time, row.own + std::max(own, 0.0)};
  }
  return rows;
}

void check_sums(const std::string& path, const sums_by_path& expected) {
  std::string names;
  std::set<std::string> paths;
  for (const std::string& line : query({"spans", "--format=json", path},
                                       "[.depth, .name, .calls, .total_us, .own_us] | @tsv")) {
    std::size_t depth = 0;
    char name = 0;
    sums found;
    std::istringstream(line) >> depth >> name >> found.calls >> found.total >> found.own;
    names = names.substr(0, depth) + name;
    CAPTURE(names, line);
    REQUIRE((paths.insert(names).second && expected.contains(names)));
    const sums& wanted = expected.at(names);
    REQUIRE(found.calls == wanted.calls);
    REQUIRE(std::abs(found.total - wanted.total) < 1e-4);
    REQUIRE(std::abs(found.own - wanted.own) < 1e-4);
  }
  CHECK(paths.size() == expected.size());
}

// Checks that the slices of each lane nest, with times as a viewer adds them. Returns their count.
std::size_t check_nesting(const std::string& path) {
  const lines slices = query({"dump", "--format=trace", path},
                             R"(.traceEvents[] | select(.ph == "X") | [.tid, .ts, .dur] | @tsv)");
  std::map<long, std::vector<double>> ends;
  for (const std::string& line : slices) {
    long lane = 0;
    double start = 0;
    double length = 0;
    std::istringstream(line) >> lane >> start >> length;
    std::vector<double>& open = ends[lane];
    while (!open.empty() && open.back() < start) open.pop_back();
    if (!open.empty() && start + length >= open.back()) FAIL("it does not nest: " << line);
    open.push_back(start + length);
  }
  return slices.size();
}

const char* const number_and_time = R"jq("\(.fields.n) \(.fields.us // -1)")jq";

}  // namespace

CHILD_SCENARIO(logs_a_random_tree) { random_tree(std::stoul(args.at(0))).grow(); }

TEST_CASE("spans agrees with an oracle on random trees, whichever records are missing") {
  const unsigned long seed = GENERATE(1UL, 2UL, 3UL, 4UL, 5UL, 6UL);
  const std::string format = lines{"json", "text", "logfmt"}[seed % 3];
  CAPTURE(seed, format);
  const support::scratch_folder folder;
  const std::string recording = folder / "app.sotto";
  auto settings = recording_to(recording, "64K");
  settings["SOTTO_LOG"] = "info";
  settings["SOTTO_FORMAT"] = format;
  settings["SOTTO_MODE"] = seed % 2 == 0 ? "sync" : "async";
  const auto child = support::run_scenario("logs_a_random_tree",
                                           {.env = settings, .args = {std::to_string(seed)}});
  REQUIRE(child.status == 0);
  const lines records = support::lines_of(child.err);

  std::mt19937_64 random(seed);
  for (const unsigned dropped_in_ten : {0U, 3U}) {
    std::string log;
    for (const std::string& line : records)
      log += random() % 10 < dropped_in_ten ? "" : line + "\n";
    const std::string path = folder / "app.log";
    support::write_file(path, log);
    const lines seen = query({"dump", "--format=json", path}, number_and_time);
    check_sums(path, oracle(child.out, seen));
    const std::size_t slices = check_nesting(path);
    if (dropped_in_ten == 0) CHECK(slices == support::lines_of(child.out).size());
  }

  const lines seen = query({"dump", "--format=json", recording}, number_and_time);
  CHECK(seen.size() < records.size());
  check_sums(recording, oracle(child.out, seen));
  check_nesting(recording);
  CHECK(open_spans_in(recording).empty());
}

TEST_CASE("in a trace, a span is drawn inside its parent and inside no other span") {
  const support::scratch_folder folder;
  const std::string path = folder / "app.log";
  std::string log;
  const auto add = [&log](int time, std::string_view rest) {
    log += fmt::format("I20261230 10:00:00.{:06} 7 a.cc:{}] {}\n", time, int{rest[0]}, rest);
  };
  add(100, "A span_begin=1");
  add(200, "B span_begin=2");
  add(300, "b span_begin=3 span_parent=2");
  add(400, "b span_end=3 span_parent=2 us=100");
  add(450, "call us=20");
  add(500, "A size=3 span_end=1 us=400");
  add(600, "B span_end=2 us=400");
  add(700, "hung span_begin=4");
  add(900, "note");
  support::write_file(path, log);
  CHECK(query({"dump", "--format=trace", path},
              R"jq(.traceEvents[] | "\(.ph) \(.tid) \(.ts) \(.dur) \(.name) \(.args)")jq") ==
        lines{R"(M 7 null null thread_name {"name":"thread 7"})", R"(X 7 0 400 A {"size":"3"})",
              R"(M 8 null null thread_name {"name":"thread 7, lane 2"})", "X 8 100 400 B null",
              "X 8 200 100 b null", R"(X 7 330 20 call {"us":"20"})",
              R"(X 7 600 200 hung {"unended":true})", "i 7 800 null note null"});
  CHECK(sotto_command({"dump", "--format=trace", "--follow", path}).status == 2);
}

TEST_CASE("in text, which names no process, spans with one id are told apart by their threads") {
  const support::scratch_folder folder;
  const std::string path = folder / "app.log";
  support::write_file(path,
                      "I20261230 10:00:00.000100 7 a.cc:1] job 10 span_begin=1\n"
                      "I20261230 10:00:00.000200 8 a.cc:1] job 11 span_begin=1\n"
                      "I20261230 10:00:00.000300 7 a.cc:1] job 10 span_end=1 us=200\n"
                      "I20261230 10:00:00.000400 9 a.cc:2] loop span_end=5 span_parent=5 us=1\n");
  CHECK(open_spans_in(path) == lines{"job 11"});
  CHECK(sotto_command({"spans", path}).out ==
        "CALLS   TOTAL     OWN     P50     P99  SPAN\n"
        "    1  200 us  200 us  200 us  200 us  (1 not ended) job 1...  a.cc:1\n"
        "    1    1 us    0 ns    1 us    1 us  loop  a.cc:2\n");
}

TEST_CASE("a filter chooses the threads and spans to show, and changes nothing about them") {
  const support::scratch_folder folder;
  const std::string path = folder / "app.log";
  support::write_file(
      path,
      "W20260101 10:00:00.000000 7 a.cc:1] run span_begin=1\n"
      "W20260101 10:00:00.000100 7 a.cc:2] job k=1 span_begin=2 span_parent=1\n"
      "I20260101 10:00:00.000200 7 a.cc:3] step span_begin=3 span_parent=2\n"
      "I20260101 10:00:00.000500 7 a.cc:3] step span_end=3 span_parent=2 us=300\n"
      "W20260101 10:00:00.000600 7 a.cc:2] job k=1 span_end=2 span_parent=1 us=500\n"
      "I20260101 10:00:00.000700 7 a.cc:4] note\n"
      "I20260101 10:00:00.000050 8 a.cc:5] other\n");
  const std::string filter = GENERATE("--where=k=1", "--where=us>400", "--grep=span_begin=2",
                                      "--spec=warning", "--since=2026-01-01 10:00:00.00055");
  CAPTURE(filter);
  const std::string state = "[.thread, (.spans[], .last | .text, .age_us)] | @tsv";
  CHECK(query({"threads", "--format=json", path, filter}, state) == lines{"7\trun\t700\tnote\t0"});
  CHECK(query({"spans", "--format=json", path, filter},
              R"(select(.name != "run") | [.name, .calls, .unended, .own_us] | @tsv)") ==
        lines{"job\t1\t0\t200"});
  CHECK(query({"dump", "--format=trace", path, filter},
              R"(.traceEvents[] | select(.name == "job" or .name == "step") | .dur | round)") ==
        lines{"500"});
  CHECK(
      query({"threads", "--format=json", path, "--until=2026-01-01 10:00:00.0001"}, state).at(0) ==
      "7\trun\t100\tjob k=1\t0\tjob k=1 span_begin=2 span_parent=1\t0");
}

TEST_CASE("an array that has spilled to a file keeps its elements, and gives them in order") {
  using element = std::array<std::uint64_t, 64>;
  std::mt19937_64 random(7);
  std::vector<std::uint64_t> expected(20'000);
  sotto_tool::spilled_array<element> spilled;
  for (std::uint64_t& each : expected) spilled.add({each = random()});
  for (int i = 0; i < 5000; ++i) {
    const std::size_t index = random() % expected.size();
    spilled.set(index, {spilled.get(index)[0] / 2});
    expected[index] /= 2;
  }
  std::vector<std::uint64_t> found;
  for_each_in_order(spilled, [&](const element& each) { found.push_back(each[0]); });
  std::sort(expected.begin(), expected.end());
  CHECK(found == expected);
}

TEST_CASE("a trace needs less memory than its events take") {
  if (support::any_sanitizer_is_on() || support::is_emulated())
    return support::note_skipped("a sanitizer or an emulator needs more memory");
  const auto run = support::run({"bash", "-c", R"(set -o pipefail
      seq -f "I20260101 10:00:00.000000 7 a.cc:1] $1 span_end=%.0f us=0" 60000 |
        (ulimit -d 49152 && exec "$0" dump --format trace -) | grep -c '"ph":"X"')",
                                 support::built("tools/sotto"), std::string(1000, 'x')});
  CHECK(run.err.empty());
  CHECK(run.out == "60000\n");
}
