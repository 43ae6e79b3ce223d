// What becomes of a recording once its process has ended: its status, its space and the budget.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <map>
#include <sotto/detail/recorder/recording.hpp>
#include <sotto/log.hpp>

#include "process/life/common.hpp"
#include "small_disk.hpp"

namespace fs = std::filesystem;
using life::lines;
using life::recorded_messages;

namespace {

struct ends_when_destroyed {
  bool is_armed = false;
  ~ends_when_destroyed() {
    if (is_armed) life::kill_self();
  }
} made_before_main;

void end_by(const std::string& ending) {
  if (ending == "kill") life::kill_self();
  if (ending == "_exit") _exit(0);
  if (ending == "destructor") made_before_main.is_armed = true;
  if (ending.starts_with("exit ")) std::exit(std::stoi(ending.substr(5)));
}

// Records so many lines at level 2, and then `name`. 200,000 fill a recording of the default size.
void record(const std::string& name, int more) {
  for (int i = 0; i < more; ++i) SOTTO_VLOG(2, "line {} of {}", i, more);
  SOTTO_VLOG(1, "{}", name);
}

void fork_worker(const std::string& name, int more, const std::string& ending) {
  const pid_t child = fork();
  if (child == 0) {
    record(name, more);
    if (ending == "outlive") {
      for (const char* shorter : {"crash 1", "crash 2"}) fork_worker(shorter, 200'000, "kill");
      life::kill_self();
    }
    end_by(ending);
  }
  life::wait_status(child);
}

}  // namespace

// Arguments: a name, how many more lines, and how to end.
CHILD_SCENARIO(records_and_ends) {
  record(args.at(0), std::stoi(args.at(1)));
  end_by(args.at(2));
}

// Leaves at its own path the recording of another run that had the same process id.
CHILD_SCENARIO(loses_its_path) {
  record("first", 0);
  const std::string& path = args.at(0);
  std::string other = support::read_file(path);
  other.at(offsetof(sotto::detail::recording_header, start_time)) ^= 1;
  fs::remove(path);
  support::write_file(path, other);
  end_by("exit 1");
}

namespace {

void run_as(const std::string& name, const std::string& ending,
            const support::environment& variables, int more = 3) {
  const auto child = support::run_scenario(
      "records_and_ends", {.env = variables, .args = {name, std::to_string(more), ending}});
  CAPTURE(child);
  REQUIRE(child.err.empty());
}

using states = std::map<std::string, std::string>;

// The last message of each recording in the folder, and the state that `sotto list` gives it.
states states_in(const std::string& folder) {
  const auto listed = support::run({support::built("tools/sotto"), "list", folder});
  states found;
  for (const std::string& row : support::lines_of(listed.out)) {
    if (row.starts_with("STATE")) continue;
    found[recorded_messages(row.substr(row.find('/'))).back()] = row.substr(0, row.find(' '));
  }
  return found;
}

std::int64_t space_of(const std::string& path) {
  struct stat status {};
  REQUIRE(stat(path.c_str(), &status) == 0);
  return std::int64_t{status.st_blocks} * 512;
}

}  // namespace

TEST_CASE("only a status of 0 removes a recording, and sotto list says how each run ended") {
  if (!life::exit_status_is_known) return support::note_skipped("only glibc tells the status");
  const life::sandbox box;
  const lines endings{"return", "exit 0", "exit 1", "exit 256", "_exit", "kill", "destructor"};
  for (const std::string& ending : endings) {
    run_as(ending, ending, box.logging({{"SOTTO_RECORD", "2"}}));
    run_as(ending, ending, box.recording_everything());
  }
  states expected{
      {"exit 1", "failed"}, {"_exit", "unknown"}, {"kill", "unknown"}, {"destructor", "unknown"}};
  CHECK(states_in(box / "sotto") == expected);
  expected.insert({{"return", "clean"}, {"exit 0", "clean"}, {"exit 256", "clean"}});
  CHECK(states_in(box.path()) == expected);
}

TEST_CASE("a run notes its end in no other run's recording, even one of its path and id") {
  const life::sandbox box;
  support::run_scenario("loses_its_path",
                        {.env = box.recording_everything(), .args = {box.recording()}});
  CHECK(states_in(box.path()) == states{{"first", "unknown"}});
}

TEST_CASE("clean runs under one name never displace a crash, and only the last few are kept") {
  if (!life::exit_status_is_known) return support::note_skipped("only glibc tells the status");
  const life::sandbox box;
  const auto variables = box.recording_everything({{"SOTTO_RECORD_SIZE", "64K"}});
  run_as("crash", "kill", variables);
  for (const std::string& name : life::numbered("run", 1, 12)) run_as(name, "return", variables);

  states expected{{"crash", "unknown"}};
  for (const std::string& name : life::numbered("run", 3, 12)) expected[name] = "clean";
  CHECK(states_in(box.path()) == expected);
  CHECK(recorded_messages(box.recording()).back() == "run 12");
  CHECK(recorded_messages(box.recording() + ".previous").back() == "run 11");
}

TEST_CASE("an ended recording gives back its unused space, and a reader sees no change") {
  const std::string file_name = GENERATE("app.sotto", "app.%p.sotto");
  const int more = GENERATE(3, 20'000);
  const life::sandbox box;
  const auto variables =
      box.recording_everything({{"SOTTO_RECORD_FILE", box / "kept/" + file_name}});
  run_as("first", "kill", variables, more);
  std::string path = fs::directory_iterator(box / "kept")->path();
  const lines before = recorded_messages(path);
  const std::string bytes = support::read_file(path);
  const auto time = fs::last_write_time(path);
  const int descriptor = open(path.c_str(), O_RDONLY);
  void* const mapped = mmap(nullptr, bytes.size(), PROT_READ, MAP_SHARED, descriptor, 0);
  REQUIRE(mapped != MAP_FAILED);

  run_as("second", "kill", variables);
  if (file_name == "app.sotto") path += ".previous";
  CAPTURE(file_name, more);
  CHECK(recorded_messages(path) == before);
  CHECK(fs::last_write_time(path) == time);
  // Measured after the dump, which must not fill the holes again.
  const std::int64_t space = space_of(path);
  constexpr std::size_t header_size = 128;
  CHECK((std::string_view(static_cast<char*>(mapped), bytes.size()).substr(header_size) ==
         std::string_view(bytes).substr(header_size)));
  munmap(mapped, bytes.size());
  close(descriptor);
#ifdef __linux__
  CHECK(space < (64 << 10) + 64 * more);
#endif
}

TEST_CASE("files that sotto did not name are never removed or overwritten") {
  const life::sandbox box;
  const auto variables = box.recording_everything({{"SOTTO_RECORD_SIZE", "64K"}});
  run_as("copied", "return", variables);
  fs::create_directory(box / "sotto");
  fs::permissions(box / "sotto", fs::perms::owner_all);
  lines copies;
  for (int i = 1; i <= 10; ++i) {
    copies.push_back(box / ("sotto/copy." + std::to_string(i) + ".sotto"));
    copies.push_back(box.recording() + ".copy." + std::to_string(i));
  }
  for (const std::string& copy : copies) fs::copy_file(box.recording(), copy);
  support::write_file(box.recording() + ".previous", "precious");

  run_as("named", "kill", variables);
  run_as("default", "kill", box.logging({{"SOTTO_RECORD", "2"}}));
  for (const std::string& copy : copies) CHECK(fs::exists(copy));
  CHECK(support::read_file(box.recording() + ".previous") == "precious");
  CHECK(recorded_messages(box.recording()).back() == "named");
}

// Arguments: a list of "NAME,LINES,ENDING". A worker is forked for each in turn. Then this prints
// the last message of every recording, since a small disk is gone once the scenario has ended.
CHILD_SCENARIO(runs_workers) {
  record("parent", 0);
  for (const std::string& worker : args) {
    const std::size_t first = worker.find(',');
    const std::size_t last = worker.rfind(',');
    fork_worker(worker.substr(0, first), std::stoi(worker.substr(first + 1)),
                worker.substr(last + 1));
  }
  support::command dump{support::built("tools/sotto"), "dump", "--format", "{message}"};
  dump.insert(dump.end(), {"--spec", "1"});
  for (const auto& entry : fs::directory_iterator(std::getenv("FOLDER")))
    dump.push_back(entry.path());
  const auto dumped = support::run(dump);
  std::cout << dumped.out;
  std::cerr << dumped.err;
}

namespace {

// The names of the workers whose recordings are left, and "parent", oldest first.
lines left_after(const lines& workers, const support::command& prefix, const life::sandbox& box,
                 bool is_named) {
  support::command command = prefix;
  for (const lines& words : {support::scenario("runs_workers"), workers})
    command.insert(command.end(), words.begin(), words.end());
  fs::create_directory(box / "disk");
  auto variables = box.logging(
      {{"SOTTO_RECORD", "2"}, {"XDG_RUNTIME_DIR", box / "disk"}, {"FOLDER", box / "disk/sotto"}});
  if (is_named) variables["SOTTO_RECORD_FILE"] = box / "disk/sotto/pool";
  const auto pool = support::run(command, {.env = variables});
  CAPTURE(pool);
  CHECK(pool.err.empty());
  return support::lines_of(pool.out);
}

void check_pool(const support::command& prefix, const life::sandbox& box, bool is_named) {
  lines workers(201, "worker,3,_exit");
  workers.front() = "killed,200000,kill";
  lines expected(202, "worker");
  expected[0] = "parent";
  expected[1] = "killed";
  CHECK(left_after(workers, prefix, box, is_named) == expected);
}

}  // namespace

TEST_CASE("a killed worker's recording outlasts 200 later workers that call _exit") {
  const life::sandbox box;
  check_pool({}, box, GENERATE(false, true));
}

TEST_CASE("a killed worker's recording outlasts 200 later ones in 64 MiB of memory too") {
  const life::sandbox box;
  const auto prefix = life::on_a_small_disk(box / "disk", "64m");
  if (prefix.empty()) return support::note_skipped(life::cannot_mount);
  check_pool(prefix, box, false);
}

TEST_CASE("past the budget the clean recordings go first, and then the oldest") {
  const life::sandbox box;
  // A quarter of the disk holds two full recordings, but not three.
  const auto prefix = life::on_a_small_disk(box / "disk", "72m");
  if (prefix.empty() || !life::exit_status_is_known)
    return support::note_skipped(life::cannot_mount);
  lines workers{"crash 1,200000,kill", "crash 2,200000,kill", "clean,200000,exit 0",
                "worker,3,_exit"};
  CHECK(left_after(workers, prefix, box, true) == lines{"parent", "crash 1", "crash 2", "worker"});
  workers[2] = "crash 3,200000,exit 1";
  CHECK(left_after(workers, prefix, box, true) == lines{"parent", "crash 2", "crash 3", "worker"});
}

TEST_CASE("the recording of a long run outlasts those of short ones that ended before it") {
  const life::sandbox box;
  const auto prefix = life::on_a_small_disk(box / "disk", "72m");
  if (prefix.empty()) return support::note_skipped(life::cannot_mount);
  const lines workers{"crash of a server,200000,outlive", "worker,3,_exit"};
  CHECK(left_after(workers, prefix, box, false) ==
        lines{"parent", "crash of a server", "crash 2", "worker"});
}

CHILD_SCENARIO(starts_a_second_run) {
  record("first", 0);
  const auto second =
      support::run(support::scenario("records_and_ends"),
                   {.env = {{"SOTTO_RECORD", "2"}, {"SOTTO_RECORD_FILE", args.at(0)}},
                    .args = {"second", "0", "kill"}});
  std::cout << support::run(
                   {support::built("tools/sotto"), "list", fs::path(args.at(0)).parent_path()})
                   .out;
}

TEST_CASE("a live recording on overlayfs is known to be live") {
  const life::sandbox box;
  const auto prefix = life::on_an_overlay(box / "disk");
  if (prefix.empty()) return support::note_skipped(life::cannot_mount);
  const std::string path = box / "disk/merged/app.sotto";
  auto command = support::scenario("starts_a_second_run");
  command.push_back(path);
  const auto child = support::run(
      prefix, {.env = box.recording_everything({{"SOTTO_RECORD_FILE", path}}), .args = command});
  CAPTURE(child);
  const lines live = life::starting_with("live", support::lines_of(child.out));
  REQUIRE(live.size() == 1);
  CHECK_THAT(live[0], support::EndsWith(path));
}
