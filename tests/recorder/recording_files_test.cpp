// Where recordings go, and how their files are made.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <deque>
#include <iostream>
#include <sotto/configure.hpp>
#include <sotto/log.hpp>

#include "process/life/common.hpp"
#include "small_disk.hpp"

namespace fs = std::filesystem;
using life::lines;
using life::recorded_messages;
using support::ContainsSubstring;
using support::read_file;

// Arguments: a name, and how to end. It waits for the end of its input first.
CHILD_SCENARIO(records_its_name) {
  SOTTO_VLOG(1, "{}", args.at(0));
  SOTTO_INFO("printed");
  std::cout << "ready" << std::endl;
  std::cin.get();
  if (args.at(1) == "killed") life::kill_self();
}

namespace {

support::run_result run_as(const std::string& name, const support::environment& variables,
                           const std::string& ending = "clean") {
  return support::run_scenario("records_its_name", {.env = variables, .args = {name, ending}});
}

support::environment by_default(const life::sandbox& box) {
  return box.logging({{"SOTTO_RECORD", "1"}, {"SOTTO_RECORD_SIZE", "64K"}});
}

// The program ran on without a recorder, after one warning.
void check_refused(const support::run_result& child, const life::sandbox& box,
                   const std::string& cause) {
  CAPTURE(child);
  CHECK(child.status == 0);
  CHECK(support::lines_of(child.err).size() == 1);
  CHECK_THAT(child.err, ContainsSubstring(cause) && ContainsSubstring("the recorder is off"));
  CHECK(read_file(box.log()) == "printed\n");
}

}  // namespace

TEST_CASE("a recording is private, within its bound, and has its blocks reserved") {
  const life::sandbox box;
  run_as("one", box.recording_everything({{"SOTTO_RECORD_SIZE", "1000001"}}));
  struct stat status {};
  REQUIRE(stat(box.recording().c_str(), &status) == 0);
  CHECK((status.st_mode & 07777) == 0600);
  CHECK(status.st_size == 1'000'001);
  CHECK(status.st_blocks * 512 >= status.st_size);
  CHECK(recorded_messages(box.recording()) == lines{"one", "printed"});
}

TEST_CASE("a default-named recording lasts while its process does, and goes on a clean exit") {
  const life::sandbox box;
  support::process child(support::scenario("records_its_name"),
                         {.env = by_default(box), .args = {"one", "clean"}});
  REQUIRE(child.wait_for_output("ready"));
  CHECK(box.default_recordings().size() == 1);
  CHECK(fs::status(box / "sotto").permissions() == fs::perms::owner_all);
  CHECK(child.wait().status == 0);
  CHECK(box.default_recordings().empty() == life::exit_status_is_known);
}

TEST_CASE("without a spec for the recorder there is no file") {
  const life::sandbox box;
  run_as("one", box.recording_everything({{"SOTTO_RECORD", "off"}}), "killed");
  run_as("two", box.recording_everything({{"SOTTO_RECORD", " , "}, {"SOTTO_RECORD_FILE", ""}}),
         "killed");
  CHECK_FALSE(fs::exists(box.recording()));
  CHECK_FALSE(fs::exists(box / "sotto"));
}

TEST_CASE("a restart keeps the last run's recording") {
  const life::sandbox box;
  for (const char* name : {"one", "two", "three"})
    run_as(name, box.recording_everything(), "killed");
  CHECK(recorded_messages(box.recording()).at(0) == "three");
  CHECK(recorded_messages(box.recording() + ".previous").at(0) == "two");
}

TEST_CASE("processes that start together with one name each get a recording") {
  const life::sandbox box;
  const auto variables = box.recording_everything({{"SOTTO_RECORD_SIZE", "64K"}});
  std::deque<support::process> children;
  const lines names = life::numbered("process", 1, 6);
  for (const auto& name : names) {
    children.emplace_back(support::scenario("records_its_name"),
                          support::run_options{.env = variables, .args = {name, "clean"}});
  }
  lines found;
  for (const auto& child : children) REQUIRE(child.wait_for_output("ready"));
  for (const auto& child : children) {
    const std::string own = box.recording() + "." + std::to_string(child.pid());
    found.push_back(recorded_messages(fs::exists(own) ? own : box.recording()).at(0));
  }
  CHECK(found == names);
}

CHILD_SCENARIO(forks_children_that_record) {
  SOTTO_VLOG(1, "parent");
  for (int i = 0; i < 30; ++i) {
    const pid_t child = fork();
    if (child != 0) {
      life::wait_status(child);
      continue;
    }
    if (i < 20) SOTTO_VLOG(1, "child");
    _exit(0);
  }
}

TEST_CASE("each forked child that records has a file, and one that records nothing has none") {
  const life::sandbox box;
  support::write_file(box.recording() + ".1", "not a recording");
  const auto parent =
      support::run_scenario("forks_children_that_record",
                            {.env = box.recording_everything({{"SOTTO_RECORD_SIZE", "64K"}})});
  CAPTURE(parent);
  CHECK(fs::remove(box.recording() + ".1"));
  lines found;
  for (const auto& entry : fs::directory_iterator(box.path())) {
    if (entry.path() != box.log()) found.push_back(recorded_messages(entry.path()).at(0));
  }
  lines expected(20, "child");
  expected.emplace_back("parent");
  CHECK_THAT(found, support::UnorderedEquals(expected));
}

CHILD_SCENARIO(resizes_its_recording) {
  SOTTO_VLOG(1, "before");
  life::require(!sotto::configure({.record_size = 128 << 10}), "the size changes");
  SOTTO_VLOG(1, "after");
}

TEST_CASE("a new size keeps the recording's name, its earlier records and the last run's file") {
  const life::sandbox box;
  run_as("last run", box.recording_everything());
  const auto child =
      support::run_scenario("resizes_its_recording", {.env = box.recording_everything()});
  CAPTURE(child);
  CHECK(fs::file_size(box.recording()) == 128 << 10);
  CHECK(recorded_messages(box.recording()) == lines{"after"});
  lines earlier;
  for (const auto& entry : fs::directory_iterator(box.path())) {
    if (entry.path().stem() == "app.sotto." + std::to_string(child.pid))
      earlier = recorded_messages(entry.path());
  }
  CHECK(earlier == lines{"before"});
  CHECK(recorded_messages(box.recording() + ".previous").at(0) == "last run");
}

TEST_CASE("whatever else is at the recording's path is left untouched") {
  const std::string kind = GENERATE("link", "dangling link", "hard link", "zeros", "pipe");
  const life::sandbox box;
  const std::string content = kind == "zeros" ? std::string(100, '\0') : "precious";
  support::write_file(box / "target", content);
  if (kind == "link") fs::create_symlink(box / "target", box.recording());
  if (kind == "dangling link") fs::create_symlink(box / "missing", box.recording());
  if (kind == "hard link" || kind == "zeros") fs::create_hard_link(box / "target", box.recording());
  if (kind == "pipe") mkfifo(box.recording().c_str(), 0600);
  const auto type = fs::symlink_status(box.recording()).type();

  CAPTURE(kind);
  check_refused(run_as("one", box.recording_everything()), box, box.recording());
  CHECK(fs::symlink_status(box.recording()).type() == type);
  CHECK(read_file(box / "target") == content);
  CHECK_FALSE(fs::exists(box / "missing"));
}

TEST_CASE("the default folder is refused if it is a link or open to others") {
  const bool is_link = GENERATE(true, false);
  const life::sandbox box;
  const std::string folder = box / (is_link ? "elsewhere" : "sotto");
  fs::create_directory(folder);
  fs::permissions(folder, is_link ? fs::perms::owner_all : fs::perms::all);
  if (is_link) fs::create_directory_symlink(folder, box / "sotto");

  CAPTURE(is_link);
  check_refused(run_as("one", by_default(box)), box, "not a folder private to this user");
}

CHILD_SCENARIO(has_no_room_for_its_recording) {
  const rlimit one_megabyte{1 << 20, 1 << 20};
  setrlimit(RLIMIT_FSIZE, &one_megabyte);
  for (int i = 0; i < 50'000; ++i) SOTTO_VLOG(1, "record {}", i);
  SOTTO_INFO("printed");
}

TEST_CASE("a limit on file sizes gives an error at the start, and the last recording is kept") {
  const life::sandbox box;
  run_as("last run", box.recording_everything({{"SOTTO_FILE", box / "last.log"}}));
  check_refused(
      support::run_scenario("has_no_room_for_its_recording", {.env = box.recording_everything()}),
      box, "File too large");
  CHECK_FALSE(fs::exists(box.recording()));
  CHECK(recorded_messages(box.recording() + ".previous").at(0) == "last run");
}

TEST_CASE("a full file system gives an error at the start, never SIGBUS") {
  const life::sandbox box;
  const auto prefix = life::on_a_small_disk(box / "small", "64k");
  if (prefix.empty()) return support::note_skipped(life::cannot_mount);
  const auto child =
      support::run(prefix, {.env = box.recording_everything({{"SOTTO_RECORD_FILE", box / "small/a"},
                                                             {"SOTTO_RECORD_SIZE", "512K"}}),
                            .args = support::scenario("has_no_room_for_its_recording")});
  check_refused(child, box, "No space left on device");
}

#if defined(__linux__) && defined(__LP64__)
static off_t most_between_signals = 0;  // in bytes, or 0 for no signals

// As on the tmpfs of older kernels under an interval timer, where a signal undoes the whole call.
extern "C" int posix_fallocate(int fd, off_t offset, off_t len) {
  if (most_between_signals != 0 && len > most_between_signals) return EINTR;
  static const auto real =
      reinterpret_cast<decltype(&posix_fallocate)>(dlsym(RTLD_NEXT, "posix_fallocate"));
  return real(fd, offset, len);
}

CHILD_SCENARIO(records_under_a_timer) {
  most_between_signals = 100'000;
  SOTTO_VLOG(1, "recorded");
  std::cout << sotto::recent_history();
}

TEST_CASE("a recording opens although signals cut short every large reservation") {
  const life::sandbox box;
  const auto child = support::run_scenario(
      "records_under_a_timer", {.env = box.recording_everything({{"SOTTO_RECORD_SIZE", "1M"}})});
  CAPTURE(child);
  CHECK_THAT(child.out, support::EndsWith("] recorded\n"));
  CHECK(fs::file_size(box.recording()) == 1 << 20);
}
#endif
