// An output that is slow, stalled or being replaced costs only the statements that go to it.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <sotto/configure.hpp>
#include <sotto/sink.hpp>
#include <sotto/stats.hpp>
#include <thread>
#include <vector>

#include "support/support.hpp"

namespace {

using support::count;
using support::read_file;

constexpr int flood = 20'000;

// An output that takes nothing until it is opened, and counts what it takes then.
class blocked_output {
 public:
  blocked_output(const std::string& kind, const sotto::sink_options& options) {
    if (kind == "sink") {
      handle_ = sotto::add_sink([this](const sotto::record& each) { take(each.text); }, options);
      return;
    }
    std::array<int, 2> ends{};
    SOTTO_PCHECK(pipe(ends.data()) == 0 && dup2(ends[1], STDOUT_FILENO) >= 0);
    handle_ = sotto::add_sink(sotto::console_sink{sotto::console_target::standard_output}, options);
    std::thread([this, pipe = ends[0]] {
      is_open_.wait(false);
      std::array<char, 256> part{};
      for (ssize_t size = 0; (size = read(pipe, part.data(), part.size())) > 0;)
        take({part.data(), static_cast<std::size_t>(size)});
    }).detach();
  }

  void open() {
    is_open_ = true;
    is_open_.notify_all();
  }

  std::size_t marks() const { return marks_; }

 private:
  void take(std::string_view text) {
    is_open_.wait(false);
    marks_ += count(text, "#");
  }

  std::atomic<bool> is_open_{false};
  std::atomic<std::size_t> marks_{0};
  sotto::sink_handle handle_;
};

support::run_result run_async(const char* scenario, const support::scratch_folder& folder,
                              std::vector<std::string> args, support::environment env = {}) {
  env.insert({{"SOTTO_MODE", "async"},
              {"SOTTO_FILE", "app.log"},
              {"SOTTO_FORMAT", "{message}"},
              {"SOTTO_EXIT_TIMEOUT", "24h"},
              {"SOTTO_QUEUE_SIZE", "16K"},
              {"TSAN_OPTIONS", "report_thread_leaks=0:halt_on_error=1"}});
  return support::run_scenario(scenario,
                               {.env = env, .args = std::move(args), .directory = folder.path()});
}

}  // namespace

// The blocked output takes errors on a channel of its own, or else the errors of the main spec.
CHILD_SCENARIO(logs_beside_a_full_output) {
  static blocked_output blocked(args.at(0),
                                args.at(1) == "by spec"
                                    ? sotto::sink_options{.spec = "@slow=info", .exclusive = true}
                                    : sotto::sink_options{.level = sotto::level::error});
  std::atomic<int> sent{0};
  std::thread held_up([&] {
    for (; sent < flood; ++sent) SOTTO_LOG(IN("slow", ERROR), "# {}", sent.load());
  });
  SOTTO_CHECK(support::wait_until([&] { return sent > 100; }));
  for (int i = 0; i < flood; ++i) SOTTO_INFO("other {}", i);
  SOTTO_CHECK(support::wait_until([] { return count(read_file("app.log"), "other") == flood; }));
  SOTTO_CHECK_LT(sent, flood / 4) << "the backlog is bounded";

  blocked.open();
  held_up.join();
  SOTTO_CHECK(support::wait_until([] { return blocked.marks() == flood; }));
  SOTTO_CHECK_EQ(sotto::stats().dropped + sotto::stats().lost, 0U);
}

TEST_CASE("a full output holds up the statements that go to it, and no others") {
  const std::string kind = GENERATE("sink", "pipe");
  const std::string selection = GENERATE("by spec", "by level");
  const auto child = run_async("logs_beside_a_full_output", {}, {kind, selection});
  CAPTURE(kind, selection, child);
  CHECK(child.status == 0);
}

CHILD_SCENARIO(drops_beside_a_full_output) {
  static blocked_output blocked(args.at(0), {});
  for (int i = 0; i < flood; ++i) {
    SOTTO_INFO("# {}", i);
    // This keeps the thread's own queue from filling, so only the blocked output can drop.
    if (i % 100 != 99) continue;
    const std::string last = "# " + std::to_string(i) + "\n";
    while (!read_file("app.log").ends_with(last)) std::this_thread::yield();
  }
  const std::uint64_t dropped = sotto::stats().dropped;
  SOTTO_CHECK_GT(dropped, flood / 2U);
  SOTTO_ERROR("# an error still has room");
  blocked.open();
  sotto::flush();
  SOTTO_CHECK(support::wait_until([&] { return blocked.marks() == flood + 1 - dropped; }));
}

TEST_CASE("under overflow=drop a full output drops its own records, and the file has all") {
  const std::string kind = GENERATE("sink", "pipe");
  const support::scratch_folder folder;
  const auto child =
      run_async("drops_beside_a_full_output", folder, {kind}, {{"SOTTO_OVERFLOW", "drop"}});
  CAPTURE(kind, child);
  CHECK(child.status == 0);
  const std::string log = read_file(folder / "app.log");
  CHECK(count(log, "#") == flood + 1);
  if (kind == "sink") CHECK(count(log, "records: a sink was too slow") == 1);
}

// Each statement replaces the sink after it has read its route, and before its record is made.
CHILD_SCENARIO(replaces_a_sink_within_statements) {
  const bool is_exclusive = args.at(0) == "exclusive";
  const sotto::sink_options options{.spec = args.at(0) == "follower" ? "" : "off,@own=info",
                                    .exclusive = is_exclusive};
  std::atomic<int> heard{0};
  const auto add = [&] { return sotto::add_sink([&](const sotto::record&) { ++heard; }, options); };
  sotto::sink_handle sink = add();
  for (int i = 0; i < 50; ++i) SOTTO_LOG(IN("own", INFO)) << (sink = add(), i);
  sotto::flush();
  SOTTO_CHECK_EQ(heard, 50);

  SOTTO_LOG(IN("own", ERROR)) << (sink.remove(), "orphan");
  sotto::flush();
  SOTTO_CHECK_EQ(count(read_file("app.log"), "\n"), is_exclusive ? 1U : 51U);
}

// The same by chance, while threads log.
CHILD_SCENARIO(replaces_a_sink_under_load) {
  const sotto::sink_options options{.spec = args.at(0) == "follower" ? "" : "off,@own=info",
                                    .exclusive = args.at(0) == "exclusive"};
  std::vector<char> is_heard(flood);
  const auto add = [&] {
    return sotto::add_sink(
        [&](const sotto::record& each) { is_heard.at(std::stoul(std::string(each.message))) = 1; },
        options);
  };
  sotto::sink_handle sink = add();
  std::atomic<int> next{0};
  const auto log = [&] {
    for (int number = 0; (number = next++) < flood;) SOTTO_LOG(IN("own", INFO), "{}", number);
  };
  std::array threads{std::thread(log), std::thread(log)};
  while (next < flood) sink = add();
  for (std::thread& each : threads) each.join();
  sink.remove();
  SOTTO_CHECK_EQ(std::count(is_heard.begin(), is_heard.end(), 1), flood);
}

TEST_CASE("a record that is under way while its sink is replaced or removed is not lost") {
  const char* const scenario =
      GENERATE("replaces_a_sink_within_statements", "replaces_a_sink_under_load");
  const std::string kind = GENERATE("follower", "with a spec", "exclusive");
  const std::string mode = GENERATE("sync", "async");
  const auto child = run_async(scenario, {}, {kind}, {{"SOTTO_MODE", mode}});
  CAPTURE(scenario, kind, mode, child);
  CHECK(child.status == 0);
}
