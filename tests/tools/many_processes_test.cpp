// sotto tail, set, top and list, for a parent and its workers.
#include <algorithm>
#include <filesystem>
#include <random>

#include "live_host.hpp"

namespace {

using support::contains;
using support::ContainsSubstring;

constexpr const char* no_threads = "the child of a fork cannot start a thread here";

// Starts workers, by fork and by exec in turn, and returns their ids once they listen.
lines start_workers(host& parent, int count) {
  lines ids;
  ids.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i)
    ids.push_back(parent.order(i % 2 == 0 ? "worker fork" : "worker exec"));
  for (const std::string& id : ids)
    REQUIRE(parent.process.wait_for_output("worker " + id + " is ready"));
  return ids;
}

void signal_worker(const std::string& id, int signal) {
  REQUIRE(::kill(std::stoi(id), signal) == 0);
}

bool logs_so_often(const host& parent, const std::string& text, std::size_t count) {
  return support::wait_until([&] { return support::count(parent.process.err(), text) == count; });
}

std::string name_of(const std::string& id) { return "live_host (" + id + ")"; }

}  // namespace

TEST_CASE("one command reaches a parent and 50 workers, and names those that refuse or die") {
  if (!support::forked_child_may_start_threads()) return support::note_skipped(no_threads);
  host parent;
  lines workers = start_workers(parent, 50);
  host stranger{{"XDG_RUNTIME_DIR", parent.folder.path()}};

  const auto set = parent.run({"set", parent.id(), "--tree", "@db=2", "--for", "1ms"});
  CHECK(set.status == 0);
  CHECK(set.err == "sotto: set the spec of 51 processes\n");
  CHECK(logs_so_often(parent, "sotto set the spec for 1 ms to '@db=2'", 51));
  CHECK(logs_so_often(parent, "sotto set the spec back to 'info'", 51));
  CHECK(support::count(parent.run({"set", parent.id(), "--tree"}).out, "] info\n") == 51);
  CHECK_FALSE(contains(stranger.process.err(), "sotto set"));

  const std::string refuser = workers.back();
  workers.pop_back();
  std::vector<std::unique_ptr<support::process>> other_tails(4);
  for (auto& each : other_tails) each = parent.start({"tail", refuser});
  const auto tail = parent.start({"tail", parent.id(), "off,@db=2", "--tree"});
  CHECK_THAT(tail->err(), ContainsSubstring("following 50 processes"));
  CHECK(tail->wait_for_output(name_of(refuser) + " refuses: at most 4"));

  const std::string victim = workers.back();
  workers.pop_back();
  signal_worker(victim, SIGKILL);
  CHECK(tail->wait_for_output(name_of(victim) + " has gone"));
  for (const std::string& late : start_workers(parent, 2)) {
    REQUIRE(tail->wait_for_output("following " + name_of(late) + " too"));
    workers.push_back(late);
  }

  // The tail then finds all the records at once, so only their times can give it their order.
  tail->kill(SIGSTOP);
  std::shuffle(workers.begin(), workers.end(), std::mt19937(1));
  for (const std::string& id : workers) {
    signal_worker(id, SIGUSR2);
    REQUIRE(parent.process.wait_for_output("worker " + id + " has worked"));
  }
  parent.order("log last");
  stranger.order("log unseen");
  signal_worker(refuser, SIGUSR2);
  stranger.process.wait();
  // A worker sends its last records as it exits, and then stays as a zombie.
  for (const std::string& id : workers) {
    REQUIRE(support::wait_until(
        [&] { return contains(support::read_file("/proc/" + id + "/status"), "zombie"); }));
  }
  parent.process.wait();
  tail->kill(SIGCONT);

  const auto result = tail->wait();
  CAPTURE(result);
  CHECK(result.status == 1);
  CHECK(support::count(result.err, "refuses") == 1);
  const lines shown = support::lines_of(result.out);
  REQUIRE(shown.size() == workers.size() + 1);
  for (std::size_t i = 0; i < workers.size(); ++i) {
    CHECK_THAT(shown[i], support::StartsWith("live_host[" + workers[i] + "] I") &&
                             ContainsSubstring("] job of " + workers[i]));
  }
}

TEST_CASE("several processes are named by a list, by --all or by --tree") {
  if (!support::forked_child_may_start_threads()) return support::note_skipped(no_threads);
  host parent;
  const lines workers = start_workers(parent, 2);
  const std::string shell = parent.order("worker shell");
  REQUIRE(logs_so_often(parent, " is ready", 3));

  check_refusal(parent.run({"set", "live_host", "1"}), 1, "--all takes them all");
  check_refusal(parent.run({"set", "live_host", "--all", "1"}), 0, "spec of 4 processes");
  check_refusal(parent.run({"set", shell, "--tree", "2"}), 0, "the spec of live_host (");
  const auto partly = parent.run({"set", workers[0] + ",absent," + workers[0], "3"});
  check_refusal(partly, 1, "no process named 'absent'");
  CHECK(logs_so_often(parent, "sotto set the spec to '3'", 1));
  const auto specs = parent.run({"set", parent.id(), "--tree"});
  CHECK(specs.status == 0);
  CHECK_THAT(specs.err,
             ContainsSubstring("not listening") && ContainsSubstring("sh (" + shell + ")"));
  CHECK_THAT(specs.out, ContainsSubstring("live_host[" + workers[0] + "] 3\n") &&
                            ContainsSubstring("live_host[" + workers[1] + "] 1\n") &&
                            ContainsSubstring("] 2\n"));
  CHECK(parent.run({"set", "live_host", "--tree"}).out == specs.out);

  // A spec may not pass 64 KiB, so only the worker whose spec is already long refuses.
  const std::string long_entry = std::string(40'000, 'x') + "=1";
  parent.run({"set", workers[1], long_entry});
  const auto added = parent.run({"set", "live_host", "--all", "--add", long_entry});
  check_refusal(added, 1, (name_of(workers[1]) + " refuses").c_str());
  CHECK_THAT(added.err, ContainsSubstring("spec of 3 processes"));

  const lines listed = support::lines_of(parent.run({"list"}).out);
  CHECK(std::count_if(listed.begin(), listed.end(), [&](const std::string& line) {
          return contains(line, " " + workers[1] + " ") &&
                 line.ends_with(" " + parent.id() + "  " + host::live_host() + " --worker");
        }) == 1);

  const auto top =
      parent.start({"top", workers[0] + "," + workers[1], "--for", "1h", "--grep", "has worked"});
  for (const std::string& id : workers) signal_worker(id, SIGUSR2);
  const lines ranked = support::lines_of(top->wait().out);
  REQUIRE(ranked.size() == 2);
  CHECK_THAT(ranked[1], support::Matches(" +2 .* 100% .*"));
}

TEST_CASE("a long name is matched in full, though a socket has only its start") {
  const support::scratch_folder folder;
  const std::string start(40, 'n');
  std::filesystem::create_symlink(host::live_host(), folder / (start + "1"));
  const host app({}, folder / (start + "1"));
  CHECK(app.run({"set", start + "1"}).out == "info\n");
  check_refusal(app.run({"set", start + "2"}), 1, "no process named");
  CHECK_THAT(app.run({"list"}).out, ContainsSubstring(" " + start + "1 "));
}

TEST_CASE("a worker that is stopped holds up no other's records") {
  if (!support::forked_child_may_start_threads()) return support::note_skipped(no_threads);
  host parent;
  const lines workers = start_workers(parent, 2);
  signal_worker(workers[0], SIGSTOP);
  const support::process tail({support::built("tools/sotto"), "tail", "live_host", "--all", "2"},
                              {.env = {{"XDG_RUNTIME_DIR", parent.folder.path()}}});
  CHECK(support::wait_until([&] {
    parent.order("log meanwhile");
    return contains(tail.out(), "query meanwhile");
  }));
  CHECK_FALSE(contains(tail.err(), "following"));
}
