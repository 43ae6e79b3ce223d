// What the flight recorder keeps.
#include <unistd.h>

#include <deque>
#include <latch>
#include <map>
#include <random>
#include <sotto/configure.hpp>
#include <sotto/detail/recorder/recording_owner.hpp>
#include <sotto/log.hpp>
#include <thread>

#include "process/life/common.hpp"

using life::lines;
using life::numbered;
using life::recorded_messages;
using life::starting_with;

using support::read_lines;
using support::run_scenario;

CHILD_SCENARIO(logs_at_each_level_and_is_killed) {
  SOTTO_ERROR("error");
  SOTTO_INFO("info");
  SOTTO_VLOG(2) << "level " << 2;
  SOTTO_VLOG(3, "level {}", 3);
  SOTTO_LOG(IN("net", V(7)), "channel");
  sotto::log_text(sotto::verbose(2), "script.py", 3, "ready-made");
  sotto::flush();
  life::kill_self();
}

TEST_CASE("the recorder's spec and the log's are independent") {
  const std::string mode = GENERATE("sync", "async");
  const auto [spec, expected] = GENERATE(table<std::string, lines>({
      {"2", {"error", "info", "level 2", "ready-made"}},
      {"error,@net=7", {"error", "channel"}},
      {"off,recorder_test=3", {"error", "info", "level 2", "level 3"}},
  }));
  const life::sandbox box;
  const auto child = run_scenario(
      "logs_at_each_level_and_is_killed",
      {.env = box.recording_everything({{"SOTTO_MODE", mode}, {"SOTTO_RECORD", spec}})});
  CAPTURE(mode, spec, child);
  CHECK(child.signal == SIGKILL);
  CHECK(read_lines(box.log()) == lines{"error", "info"});
  CHECK(recorded_messages(box.recording()) == expected);
}

CHILD_SCENARIO(prints_some_of_what_it_records) {
  for (int i = 1; i <= 30'000; i += 3) {
    SOTTO_INFO("{} {}", std::string(static_cast<std::size_t>(i % 200), 'x') + "record", i);
    SOTTO_VLOG(1, "record {}", i + 1);
    SOTTO_LOG(INFO) << "record " << i + 2;
  }
  sotto::flush();
  life::kill_self();
}

TEST_CASE("records that are printed too are whole and in order in both places") {
  const std::string clock = GENERATE("auto", "system", "coarse");
  lines printed;
  lines recorded;
  for (int i = 1; i <= 30'000; ++i) {
    const auto padding = static_cast<std::size_t>(i % 3 == 1 ? i % 200 : 0);
    recorded.push_back(std::string(padding, 'x') + "record " + std::to_string(i));
    if (i % 3 != 2) printed.push_back(recorded.back());
  }
  const life::sandbox box;
  const auto child = run_scenario(
      "prints_some_of_what_it_records",
      {.env = box.recording_everything(
           {{"SOTTO_MODE", "async"}, {"SOTTO_CLOCK", clock}, {"SOTTO_RECORD_SIZE", "8M"}})});
  CAPTURE(clock, child);
  CHECK(read_lines(box.log()) == printed);
  CHECK(recorded_messages(box.recording()) == recorded);
}

CHILD_SCENARIO(records_many) {
  for (int i = 1; i <= 50'000; ++i) SOTTO_VLOG(1, "record {}", i);
}

TEST_CASE("a full recording overwrites its oldest records, and the file keeps its bound") {
  const life::sandbox box;
  const auto child = run_scenario("records_many",
                                  {.env = box.recording_everything({{"SOTTO_RECORD_SIZE", "1M"}})});
  CAPTURE(child);
  CHECK(std::filesystem::file_size(box.recording()) <= 1 << 20);
  const auto recorded = recorded_messages(box.recording());
  const int kept = static_cast<int>(recorded.size());
  CHECK(kept > 200);
  CHECK(kept < 50'000);
  CHECK(recorded == numbered("record", 50'001 - kept, 50'000));
}

CHILD_SCENARIO(records_on_threads_that_end) {
  SOTTO_VLOG(1, "main");
  for (int i = 1; i <= 300; ++i) {
    std::thread([i] {
      for (int n = 0; n < 20; ++n) SOTTO_VLOG(1, "filler {}", std::string(200, 'x'));
      SOTTO_VLOG(1, "thread {}", i);
    }).join();
  }
}

TEST_CASE(
    "the chunks of finished threads are reused oldest first, and a live thread's last never") {
  const life::sandbox box;
  const auto child = run_scenario("records_on_threads_that_end",
                                  {.env = box.recording_everything({{"SOTTO_RECORD_SIZE", "1M"}})});
  CAPTURE(child);
  const auto recorded = recorded_messages(box.recording());
  REQUIRE_FALSE(recorded.empty());
  CHECK(recorded.front() == "main");
  const auto threads = starting_with("thread", recorded);
  const int kept = static_cast<int>(threads.size());
  CHECK(kept > 2);
  CHECK(threads == numbered("thread", 301 - kept, 300));
}

CHILD_SCENARIO(records_on_many_threads_at_once) {
  constexpr int thread_count = 30;
  std::latch all_started(thread_count);
  std::latch all_done(thread_count);
  std::vector<std::jthread> threads;
  threads.reserve(thread_count);
  for (int t = 0; t < thread_count; ++t) {
    threads.emplace_back([&all_started, &all_done] {
      SOTTO_VLOG(1, "{} 1", gettid());
      all_started.arrive_and_wait();
      for (int i = 2; i <= 10; ++i) SOTTO_VLOG(1, "{} {}", gettid(), i);
      all_done.arrive_and_wait();
    });
  }
}

TEST_CASE("threads beyond the number of pages share a stream, each under its own id") {
  const life::sandbox box;
  const auto child =
      run_scenario("records_on_many_threads_at_once",
                   {.env = box.recording_everything({{"SOTTO_RECORD_SIZE", "64K"}})});
  CAPTURE(child);
  CHECK(child.status == 0);
  std::map<std::string, lines> by_thread;
  for (const auto& line : recorded_messages(box.recording(), "{thread} {message}")) {
    const std::size_t blank = line.find(' ');
    by_thread[line.substr(0, blank)].push_back(line.substr(blank + 1));
  }
  CHECK(by_thread.size() == 30);
  for (const auto& [thread, messages] : by_thread) CHECK(messages == numbered(thread, 1, 10));
}

// Arguments: how many quiet threads, and how many records each writes before it falls quiet.
CHILD_SCENARIO(records_beside_quiet_threads) {
  const int count = std::stoi(args.at(0));
  const int records = std::stoi(args.at(1));
  std::latch all_written(count);
  for (int t = 0; t < count; ++t) {
    std::thread([&all_written, records] {
      for (int i = 1; i <= records; ++i) SOTTO_VLOG(1, "quiet {} {}", i, 0);
      all_written.count_down();
      for (;;) pause();
    }).detach();
  }
  all_written.wait();
  for (int i = 1; i <= 250'000; ++i) SOTTO_VLOG(1, "busy {} {}", 0, i);
  life::kill_self();
}

TEST_CASE("a busy thread uses most of the file, and quiet ones keep their newest records") {
  const std::string records = GENERATE("1", "600");
  const life::sandbox box;
  run_scenario("records_beside_quiet_threads",
               {.env = box.recording_everything(), .args = {"200", records}});
  const auto recorded = recorded_messages(box.recording());
  CHECK(starting_with("quiet " + records + " ", recorded).size() == 200);
  const auto busy = starting_with("busy", recorded);
  const int kept = static_cast<int>(busy.size());
  CHECK(kept >= 100'000);
  CHECK((busy == numbered("busy 0", 250'001 - kept, 250'000)));
}

namespace {

// A thread's part in a recording, for a test that chooses the times.
struct lone_writer {
  lone_writer(const sotto::detail::recording_owner& owner, std::uint32_t thread) {
    part.join(owner, {1, thread, {}});
  }

  void write(std::int64_t time, std::string_view text) {
    using namespace sotto::detail;
    buffer items;
    append_site(items, {.file = "a.cc"});
    append_item(items, item_role::operand, text);
    part.write({self_described, time, items.view()});
  }

  sotto::detail::ring_writer history;
  sotto::detail::site_id last_site = 0;
  sotto::detail::thread_recorder part{history, last_site};
};

}  // namespace

TEST_CASE("after the clock has stepped back, the history still ends with the newest records") {
  using namespace sotto::detail;
  const std::int64_t step = GENERATE(30, 3600) * ns_per_second;
  const life::sandbox box;
  const site_table sites;
  const claim_list claims;
  recording_owner owner(sites, claims);
  owner.choose(box.recording(), 1 << 20);
  REQUIRE(owner.open().empty());
  lone_writer worker(owner, 1);
  lone_writer failing(owner, 2);
  failing.write(wall_time() + step, "before");
  for (int i = 0; i < 500; ++i) worker.write(wall_time() + step, "before");
  failing.write(wall_time(), "after");
  failing.write(wall_time(), "last");

  const auto history = support::lines_of(history_text(*owner.current(), 100));
  REQUIRE(history.size() == 100);
  CHECK_THAT(history[97], support::EndsWith("] before"));
  CHECK_THAT(history[98], support::EndsWith("] after"));
  CHECK_THAT(history[99], support::EndsWith("] last"));
}

TEST_CASE("whatever their sizes, each live thread keeps a run of records that ends with its last") {
  using namespace sotto::detail;
  std::mt19937 random(GENERATE(1U, 2U, 3U));
  const life::sandbox box;
  const site_table sites;
  const claim_list claims;
  recording_owner owner(sites, claims);
  owner.choose(box.recording(), 256 << 10);
  REQUIRE(owner.open().empty());
  std::deque<lone_writer> writers;
  std::map<std::string, int> written;
  for (std::uint32_t thread = 1; thread <= 20; ++thread) writers.emplace_back(owner, thread);
  for (int i = 0; i < 20'000; ++i) {
    const std::size_t index = random() % (1 + random() % writers.size());
    const std::size_t size = random() % (i % 100 == 0 ? 50'000 : 100);
    const std::string number = std::to_string(++written[std::to_string(index + 1)]);
    writers[index].write(i * ns_per_ms, number + ' ' + std::string(size, 'x'));
  }

  std::map<std::string, int> last;
  for (const auto& line : recorded_messages(box.recording(), "{thread} {message}")) {
    const std::string thread = line.substr(0, line.find(' '));
    const int number = std::stoi(line.substr(thread.size()));
    if (last.contains(thread) && number != last[thread] + 1) FAIL("a gap before " << line);
    last[thread] = number;
  }
  CHECK(last == written);
  const auto all = recorded_messages(box.recording(), "text");
  const auto history = support::lines_of(history_text(*owner.current(), 300));
  REQUIRE(all.size() > 300);
  CHECK((history == lines(all.end() - 300, all.end())));
}

CHILD_SCENARIO(records_a_huge_record) {
  SOTTO_VLOG(1, "before");
  SOTTO_INFO("start{}", std::string(3'000'000, 'x'));
  SOTTO_VLOG(1, "after");
}

TEST_CASE("a record too large for a chunk is printed whole, and recorded with what it lacks") {
  const life::sandbox box;
  const auto child = run_scenario("records_a_huge_record", {.env = box.recording_everything()});
  CAPTURE(child);
  CHECK(support::read_file(box.log()).size() == 3'000'006);
  const auto recorded = recorded_messages(box.recording());
  REQUIRE(recorded.size() == 3);
  CHECK(recorded[0] == "before");
  CHECK(recorded[2] == "after");
  const std::size_t kept = recorded[1].find('[');
  REQUIRE(kept > 1000);
  CHECK(recorded[1] == "start" + std::string(kept - 5, 'x') + "[" +
                           std::to_string(3'000'005 - kept) + " more bytes not recorded]");
}

CHILD_SCENARIO(uses_more_sites_than_fit) {
  for (int i = 0; i < 99; ++i) SOTTO_VLOG(i + 1, "each level is a site {}", i + 1);
}

TEST_CASE("records describe themselves once the list of sites is full") {
  const life::sandbox box;
  const auto child =
      run_scenario("uses_more_sites_than_fit",
                   {.env = box.recording_everything({{"SOTTO_RECORD_SIZE", "64K"}})});
  CAPTURE(child);
  CHECK(support::count(support::read_file(box.recording()), "each level is a site {}") >= 99);
  CHECK(recorded_messages(box.recording()) == numbered("each level is a site", 1, 99));
}

CHILD_SCENARIO(asks_for_its_history) {
  life::require(sotto::recent_history().empty(), "there is no history without a recorder");
  life::require(!sotto::configure({.record = "2"}), "the recorder starts");
  for (int i = 1; i <= 3; ++i) SOTTO_VLOG(2, "main {}", i);
  std::thread([] { SOTTO_VLOG(2, "worker").with("key", 5); }).join();
  SOTTO_VLOG(2, "main 4");
  std::fputs(sotto::recent_history(3).c_str(), stdout);
}

TEST_CASE("recent_history gives the newest records of all threads, oldest first") {
  const life::sandbox box;
  const auto child = run_scenario("asks_for_its_history", {.env = box.logging()});
  CAPTURE(child);
  const auto history = support::lines_of(child.out);
  REQUIRE(history.size() == 3);
  CHECK_THAT(history[0], support::EndsWith("] main 3"));
  CHECK_THAT(history[1], support::EndsWith("] worker key=5"));
  CHECK_THAT(history[2], support::EndsWith("] main 4"));
}

CHILD_SCENARIO(forks_and_records) {
  SOTTO_VLOG(1, "parent 1");
  const pid_t child = fork();
  if (child == 0) {
    SOTTO_VLOG(1, "child");
    life::kill_self();
  }
  life::wait_status(child);
  SOTTO_VLOG(1, "parent 2");
  std::printf("%d", child);
}

TEST_CASE("a forked child records into a file of its own") {
  const life::sandbox box;
  const auto parent = run_scenario("forks_and_records", {.env = box.recording_everything()});
  CAPTURE(parent);
  CHECK(recorded_messages(box.recording()) == lines{"parent 1", "parent 2"});
  CHECK(recorded_messages(box.recording() + "." + parent.out) == lines{"child"});
}
