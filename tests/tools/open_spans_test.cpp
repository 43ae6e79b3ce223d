// The spans that a recording keeps open, and how `sotto threads` shows them.
#include <fmt/format.h>
#include <unistd.h>

#include <latch>
#include <sotto/detail/recorder/stored_recording.hpp>
#include <sotto/span.hpp>
#include <thread>

#include "spans.hpp"
#include "statement/structure/suspended.hpp"

namespace {

[[noreturn]] void hang() {
  std::puts("hanging");
  std::fflush(stdout);
  for (;;) pause();
}

suspended waits(int number) {
  SOTTO_SPAN(INFO, "request {}", number);
  co_await std::suspend_always();
}

}  // namespace

CHILD_SCENARIO(hangs_inside_spans) {
  SOTTO_SPAN(INFO, "compile {}", "bert").with("nodes", 412);
  suspended moved = waits(1);
  std::latch ready(1);
  std::thread([&] {
    SOTTO_SPAN(INFO, "worker");
    moved.resume();
    SOTTO_SPAN(INFO, "lock {}", 7);
    ready.count_down();
    for (;;) pause();
  }).detach();
  ready.wait();
  moved.resume();  // The other thread's chunk keeps its beginning, but this end is overwritten.
  SOTTO_SPAN(INFO, "fuse");
  for (int i = 0; i < 1'000'000; ++i) SOTTO_INFO("node {}", i);
  hang();
}

TEST_CASE("threads names the open spans a million records later, before and after kill -9") {
  const support::scratch_folder folder;
  const std::string path = folder / "app.sotto";
  support::process child(support::scenario("hangs_inside_spans"),
                         {.env = recording_to(path, "1M")});
  REQUIRE(child.wait_for_output("hanging"));
  const lines expected{"compile bert nodes=412 > fuse", "worker > lock 7"};
  const std::string age_of_last = R"(select(.last.text == "node 999999") | .last.age_us > 0)";
  CHECK(open_spans_in(path) == expected);
  CHECK(query({"threads", "--format=json", path}, age_of_last) == lines{"true"});

  child.kill(SIGKILL);
  child.wait();
  CHECK(query({"threads", "--format=json", path}, age_of_last) == lines{"false"});
  sotto::detail::stored_recording(path).trim();
  CHECK(open_spans_in(path) == expected);
  CHECK_THAT(sotto_command({"threads", path}).out, support::ContainsSubstring("  lock 7\n  last "));

  // Each beginning comes once, whether or not its thread's records still have it.
  CHECK(query({"dump", "--format=json", "--grep=span_begin", path}, ".message") ==
        lines{"compile bert", "worker", "request 1", "lock 7", "fuse"});
  CHECK(query({"dump", "--format=trace", "--grep=span_begin", path},
              R"(.traceEvents[] | select(.ph != "M") | [.ph, (.args | keys[])] | join(" "))") ==
        lines{"X nodes unended", "X unended", "i end_lost", "X unended", "X unended"});
}

CHILD_SCENARIO(opens_many_spans) {
  const auto open = [](int count) {
    std::vector<suspended> requests;
    for (int i = 0; i < count; ++i) requests.emplace_back(waits(i)).resume();
    return requests;
  };
  // These threads keep as many slots as they may, with no span open.
  for (int i = 0; i < 20; ++i) {
    std::latch ready(1);
    std::thread([&] {
      open(100);
      ready.count_down();
      for (;;) pause();
    }).detach();
    ready.wait();
  }
  open(3000);
  const auto requests = open(std::stoi(args.at(0)));
  for (int i = 0; i < 250'000; ++i) SOTTO_INFO("node {} {}", i, i);
  std::raise(SIGKILL);
}

TEST_CASE("a recording of the default size keeps 1,024 open spans, and counts the rest") {
  const support::scratch_folder folder;
  const std::string path = folder / "app.sotto";
  support::run_scenario("opens_many_spans", {.env = recording_to(path), .args = {"1500"}});
  const auto report = sotto_command({"threads", path, "--where", "span_begin>0"});
  const auto kept = std::stoul(query({"threads", "--format=json", path},
                                     R"(select(.last.text[:4] == "node") | .spans | length)")
                                   .at(0));
  CHECK(kept >= 1024);
  CHECK_THAT(report.err, support::ContainsSubstring(fmt::format("keep {} open", 1500 - kept)));
}

TEST_CASE("the table of a thread fits 80 columns, and has the whole of a long id") {
  const support::scratch_folder folder;
  support::write_file(folder / "log",
                      fmt::format("I20260101 10:00:00.000000 140230431594368 {0}.cc:1] {0}\n",
                                  std::string(200, 'x')));
  const lines printed = support::lines_of(sotto_command({"threads", folder / "log"}).out);
  REQUIRE(printed.size() == 3);
  CHECK(printed[0] == "thread 140230431594368");
  CHECK(printed[2].size() == 80);
}
