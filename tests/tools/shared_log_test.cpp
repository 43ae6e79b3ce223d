// `sotto dump` gives every record once and in its thread's order, however many processes share the
// log and however it rotates.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <map>
#include <random>
#include <sotto/configure.hpp>
#include <sotto/detail/compact/encoder.hpp>
#include <sotto/log.hpp>
#include <thread>

#include "series.hpp"
#include "tool.hpp"

namespace {

namespace detail = sotto::detail;
namespace fs = std::filesystem;

// Runs `sotto dump` with a heap of 80 MiB, unless a sanitizer or an emulator needs far more.
support::command dump_in_bounded_memory(const lines& more) {
  const bool is_free = support::any_sanitizer_is_on() || support::is_emulated();
  support::command words = {"sh",
                            "-c",
                            is_free ? R"(exec "$@")" : R"(ulimit -d 81920 && exec "$@")",
                            "sh",
                            support::built("tools/sotto"),
                            "dump",
                            "--format={message}"};
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

// What the shell makes of FOLDER/*.
lines files_in(const support::scratch_folder& folder) {
  lines paths;
  for (const auto& each : fs::directory_iterator(folder.path())) paths.push_back(each.path());
  std::sort(paths.begin(), paths.end());
  return paths;
}

// Each line must be a thread's number and how many records that thread had logged before.
void require_each_once_in_order(const std::string& text, std::size_t threads, int records) {
  std::map<int, int> counts;
  for (const std::string& line : support::lines_of(text)) {
    int thread = 0;
    int number = 0;
    if (line == "start" || line == "end") continue;
    if (std::sscanf(line.c_str(), "%d %d", &thread, &number) != 2 || number != counts[thread]++)
      FAIL("'" << line << "' is out of place");
  }
  REQUIRE(counts.size() == threads);
  for (const auto& [thread, count] : counts) REQUIRE(count == records);
}

// One process's side of a compact log, whose records all have the same time.
class hand_writer {
 public:
  void become_another() { blocks_->restart(); }

  std::string block_of(std::string_view message, int line = 1) {
    detail::buffer bytes;
    append_item(bytes, detail::item_role::operand, message);
    const detail::prepared_site origin({sotto::level::info, line, "a.cc"});
    blocks_->add({origin, detail::thread_label(7, 7, "main"), 1, bytes.view()});
    bytes.clear();
    blocks_->finish(bytes);
    return std::string(bytes.view());
  }

  void append_to(const std::string& path, std::string_view message) {
    blocks_->forget_earlier_blocks();
    std::ofstream(path, std::ios::app | std::ios::binary) << block_of(message);
  }

 private:
  std::unique_ptr<detail::compact::block_encoder> blocks_ =
      std::make_unique<detail::compact::block_encoder>();
};

void log_numbers(int thread, int count, unsigned seed) {
  std::mt19937 random(seed + static_cast<unsigned>(thread));
  for (int i = 0; i < count; ++i) {
    const std::string user = "user " + std::to_string(random() % 30);
    if (random() % 2 == 0) {
      SOTTO_INFO("{} {} {}", thread, i, user);
    } else {
      sotto::log_text(sotto::level::info, user, i % 50, fmt::format("{} {}", thread, i));
    }
    if (random() % 40 == 0) sotto::flush();
  }
}

}  // namespace

// Arguments: a seed, the number of processes, and the number of records for each of their threads.
CHILD_SCENARIO(forks_many_writers) {
  const auto seed = static_cast<unsigned>(std::stoul(args.at(0)));
  const int count = std::stoi(args.at(2));
  for (int worker = 0; worker < std::stoi(args.at(1)); ++worker) {
    if (fork() != 0) continue;
    if ((seed + static_cast<unsigned>(worker)) % 3 == 0)
      sotto::configure({.mode = sotto::delivery_mode::async});
    std::thread second(log_numbers, 2 * worker + 1, count, seed);
    log_numbers(2 * worker, count, seed);
    return second.join();
  }
  for (int status = 0; wait(&status) > 0;) SOTTO_CHECK_EQ(status, 0);
  SOTTO_INFO("end");
}

TEST_CASE("2 to 200 processes share and rotate a compact log, and dump gives each record once") {
  if (!support::forked_child_may_start_threads())
    return support::note_skipped("a forked child may not start threads here");
  const auto [seed, processes] = GENERATE(table<int, int>({{1, 2}, {2, 12}, {3, 64}, {4, 200}}));
  const bool is_dated = seed == 3;
  const int records = 6000 / processes;
  CAPTURE(seed, processes);
  const support::scratch_folder folder;
  const std::string first_file = folder / (is_dated ? "app-20200101.log" : "app.log");
  hand_writer().append_to(first_file, "start");
  support::process follower(dump_in_bounded_memory({"--follow", first_file}));
  REQUIRE(follower.wait_for_output("start\n"));

  support::process writers(
      support::scenario("forks_many_writers"),
      {.env = {{"SOTTO_FILE", folder / (is_dated ? "app-%Y%m%d.log" : "app.log")},
               {"SOTTO_FORMAT", "compact"},
               {"SOTTO_FILE_SIZE", "16K"},
               {"SOTTO_CLOCK", seed % 2 == 0 ? "coarse" : "auto"}},
       .args = {std::to_string(seed), std::to_string(processes), std::to_string(records)}});
  const auto written = writers.wait();
  REQUIRE_THAT(written.err, Catch::Matchers::Equals(""));
  REQUIRE(written.status == 0);
  REQUIRE(files_in(folder).size() > 10);

  const auto threads = 2 * static_cast<std::size_t>(processes);
  const auto dump = support::run(dump_in_bounded_memory(files_in(folder)));
  CHECK_THAT(dump.err, Catch::Matchers::Equals(""));
  require_each_once_in_order(dump.out, threads, records);

  CHECK(follower.wait_for_output("end\n"));
  follower.kill();
  const auto followed = follower.wait();
  CHECK_THAT(followed.err, Catch::Matchers::Equals(""));
  require_each_once_in_order(followed.out, threads, records);
}

TEST_CASE("a quiet parent's records are read after 60,000 children, in bounded memory") {
  const support::scratch_folder folder;
  hand_writer parent;
  hand_writer child;
  std::string log;
  for (int i = 0; i < 3; ++i) log += parent.block_of("before");
  for (int i = 0; i < 60'000; ++i) {
    child.become_another();
    log += child.block_of("child", i);
  }
  support::write_file(folder / "log", log + parent.block_of("after"));
  const auto dump = support::run(dump_in_bounded_memory({folder / "log"}));
  CHECK_THAT(dump.err, Catch::Matchers::Equals(""));
  CHECK(support::count(dump.out, "child\n") == 60'000);
  CHECK(dump.out.ends_with("child\nafter\n"));
}

TEST_CASE("a log's files are read in the order of writing, whatever their records' times") {
  const support::scratch_folder folder;
  hand_writer writer;
  for (const char* name : {"app.log.10", "app.log.2", "app.log.1", "app.log.rotated-5", "app.log"})
    writer.append_to(folder / name, name);
  CHECK(support::run(dump_in_bounded_memory(files_in(folder))).out ==
        "app.log.10\napp.log.2\napp.log.1\napp.log.rotated-5\napp.log\n");
}

TEST_CASE("follow gives what a slow writer adds to a file long after its rotation") {
  const support::scratch_folder folder;
  hand_writer quick;
  hand_writer slow;
  quick.append_to(folder / "log", "first");
  support::process follower(dump_in_bounded_memory({"--follow", folder / "log"}));
  REQUIRE(follower.wait_for_output("first\n"));
  fs::rename(folder / "log", folder / "log.1");
  quick.append_to(folder / "log", "second");
  REQUIRE(follower.wait_for_output("second\n"));
  std::this_thread::sleep_for(std::chrono::milliseconds(1100));
  slow.append_to(folder / "log.1", "late");
  slow.append_to(folder / "log", "last");
  REQUIRE(follower.wait_for_output("last\n"));
  CHECK(follower.out() == "first\nsecond\nlate\nlast\n");
}

TEST_CASE("follow notices that a file was emptied, even if it has grown again") {
  const support::scratch_folder folder;
  hand_writer writer;
  writer.append_to(folder / "log", "first");
  support::process follower(dump_in_bounded_memory({"--follow", folder / "log"}));
  REQUIRE(follower.wait_for_output("first\n"));
  follower.kill(SIGSTOP);
  waitpid(follower.pid(), nullptr, WUNTRACED);
  fs::resize_file(folder / "log", 0);
  for (const char* message : {"second", "third", "last"}) writer.append_to(folder / "log", message);
  follower.kill(SIGCONT);
  REQUIRE(follower.wait_for_output("last\n"));
  CHECK(follower.out() == "first\nsecond\nthird\nlast\n");
  CHECK_THAT(follower.err(), Catch::Matchers::Equals(""));
}

TEST_CASE("paths are sorted into logs, each with its oldest file first") {
  using logs = std::vector<lines>;
  const logs expected = GENERATE(
      logs{{"a.log.10.gz", "a.log.9", "a.log.rotated-7", "a.log.rotated-12", "a.log"}, {"b.log"}},
      logs{{"a-20201231.log.zst", "a-20201231.9.log", "a-20201231.10.log", "a-20210101.log"}},
      logs{{"a-20201231.23.log", "a-20210101.00.log", "a-20210101.00.1.log", "a-20210101.10.log"}},
      logs{{"a-20201231.log.2", "a-20201231.log.1", "a-20201231.log"}},
      logs{{"2020-12-31T23", "2020-12-31T23.1", "2020-12-31T23.10", "2021-01-01T00"}},
      logs{{"a.log-20201231.gz", "a.log-20210101", "a.log"}},
      logs{{"a.log.2021", "a.log.2020", "a.log.1999", "a.log"}},
      logs{{"a.log.4711.1", "a.log.4711"}, {"a.log.4712"}}, logs{{"worker.1"}, {"worker.2"}},
      logs{{"a-2020.log"}, {"a-2021.log"}}, logs{{"b-20201231-47.log"}, {"b-20210101-48.log"}},
      logs{{"twice"}, {"twice"}});
  lines paths;
  for (const lines& log : expected) paths.insert(paths.end(), log.begin(), log.end());
  std::sort(paths.begin(), paths.end());
  CHECK(sotto_tool::group_into_logs(paths) == expected);
}
