// What hosts do to descriptors, folders, signals and the heap, and what a burst leaves behind.
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <latch>
#include <sotto/configure.hpp>
#include <sotto/sink.hpp>
#include <stdexcept>
#include <thread>

#include "support/session.hpp"
#include "support/skipped_time.hpp"
#include "support/support.hpp"

namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using support::read_file;

std::atomic<bool> heap_is_broken{false};

// In both modes, with the log at logs/app.log.
support::run_result run_in(const support::scratch_folder& folder, const char* scenario,
                           support::environment env = {}, const std::string& argument = "") {
  const std::string hands_off = "handle_segv=0:handle_sigfpe=0:report_signal_unsafe=0";
  env.insert({{"SOTTO_MODE", support::each_mode_name()},
              {"SOTTO_FILE", "logs/app.log"},
              {"SOTTO_FORMAT", "{message}"},
              {"SOTTO_BACKTRACE", "0"},
              {"ASAN_OPTIONS", hands_off + ":detect_leaks=0"},
              {"TSAN_OPTIONS", hands_off + ":die_after_fork=0"}});
  return support::run_scenario(scenario,
                               {.env = env, .args = {argument}, .directory = folder.path()});
}

// Enough time passes in between for sotto to look at the file's path again.
void log_before_and_after(void (*action)()) {
  SOTTO_INFO("before");
  sotto::flush();
  action();
  support::skip_time(1s);
  SOTTO_INFO("after");
  sotto::flush();
}

int bind_socket(const std::string& path, int type) {
  const int made = socket(AF_UNIX, type | SOCK_CLOEXEC, 0);
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  REQUIRE(bind(made, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
  const timeval limit{.tv_sec = 20, .tv_usec = 0};
  setsockopt(made, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  return made;
}

long resident_kib() {
  long total = 0;
  long resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  return resident * sysconf(_SC_PAGESIZE) / 1024;
}

}  // namespace

// The sanitizers have their own.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
constexpr bool can_break_the_heap = true;
void* operator new(std::size_t size) {
  void* const memory = heap_is_broken ? nullptr : std::malloc(size);
  return memory ? memory : throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
#else
constexpr bool can_break_the_heap = false;
#endif

CHILD_SCENARIO(reuses_descriptors) {
  SOTTO_INFO("before");
  sotto::flush();
  closefrom(3);
  for (int i = 0; i < 500; ++i) open("own", O_WRONLY | O_CREAT | O_APPEND, 0600);
  SOTTO_INFO("after");
}

TEST_CASE("no record lands in one of 500 files that the host opens after closing all") {
  const support::scratch_folder folder;
  run_in(folder, "reuses_descriptors");
  CHECK(read_file(folder / "logs/app.log") == "before\nafter\n");
  CHECK(read_file(folder / "own").empty());
}

CHILD_SCENARIO(gives_up_the_path) {
  fs::create_directory("jail");
  if (args.at(0) == "chroot") log_before_and_after([] { SOTTO_PCHECK(chroot("jail") == 0); });
  if (args.at(0) == "setuid")
    log_before_and_after([] { SOTTO_PCHECK(chmod("logs", 0700) == 0 && setuid(65534) == 0); });
  _exit(0);
}

TEST_CASE("after chroot or setuid the open file gets every record, with no warning") {
  if (geteuid() != 0) return support::note_skipped("only root can do either");
  const support::scratch_folder folder;
  const auto child = run_in(folder, "gives_up_the_path", {}, GENERATE("chroot", "setuid"));
  CAPTURE(child);
  CHECK(child.err.empty());
  CHECK(read_file(folder / "logs/app.log") == "before\nafter\n");
  CHECK(fs::is_empty(folder / "jail"));
}

CHILD_SCENARIO(ends_badly) {
  SOTTO_INFO("{}", std::string(2 << 20, 'x'));
  sotto::flush();
  if (args.at(0) == "std::exception") throw std::out_of_range("no such\nkey");
  if (args.at(0) == "int") throw 7;
  heap_is_broken = true;
  std::raise(SIGFPE);
}

TEST_CASE("a crash report names an uncaught exception, and survives a huge record and no heap") {
  const auto [how, expected] = GENERATE(table<std::string, std::string>({
      {"std::exception", "Crashed: SIGABRT\nException: std::out_of_range: no such\n    key\n"},
      {"int", "Crashed: SIGABRT\nException: int\n"},
      {"heap", "Crashed: SIGFPE\n"},
  }));
  if (how == "heap" && !can_break_the_heap)
    return support::note_skipped("operator new is not ours");
  const support::scratch_folder folder;
  run_in(folder, "ends_badly", {{"SOTTO_CRASH_HANDLER", "on"}}, how);
  CHECK(read_file(folder / "logs/app.log").substr((2 << 20) + 1) == expected);
}

CHILD_SCENARIO(logs_100_records) {
  umask(022);
  for (int i = 0; i < 100; ++i) SOTTO_INFO("{:<50}", "record");
}

TEST_CASE("a run begins on a new line, and rotation keeps the file's mode") {
  const auto mode = static_cast<fs::perms>(GENERATE(0600, 0666));
  const support::scratch_folder folder;
  fs::create_directory(folder / "logs");
  support::write_file(folder / "logs/app.log", "cut li");
  fs::permissions(folder / "logs/app.log", mode);
  run_in(folder, "logs_100_records", {{"SOTTO_FILE_SIZE", "2K"}});
  CHECK_THAT(read_file(folder / "logs/app.log.2"), support::StartsWith("cut li\nrecord "));
  for (const auto& each : fs::directory_iterator(folder / "logs"))
    CHECK(each.status().permissions() == mode);
}

CHILD_SCENARIO(configures_a_bad_file) {
  support::write_file("in the way", "");
  const auto fails = [] { return sotto::configure({.file = "in the way/log"}).has_value(); };
  SOTTO_CHECK(fails());
  SOTTO_CHECK(fails()) << "the second time too";
  SOTTO_CHECK(!sotto::configure({.backtrace_frames = 1}));
  fs::remove("in the way");
  SOTTO_CHECK(!fails());
}

TEST_CASE("configure reports a file that cannot be opened each time that it is asked for") {
  const support::scratch_folder folder;
  const auto child = run_in(folder, "configures_a_bad_file", {{"SOTTO_FILE", ""}});
  CAPTURE(child);
  CHECK(child.status == 0);
}

CHILD_SCENARIO(logs_to_syslog_under_a_timer) {
  struct sigaction action {};
  action.sa_handler = [](int) {};
  sigaction(SIGALRM, &action, nullptr);
  const itimerval every_10_ms{{0, 10'000}, {0, 10'000}};
  setitimer(ITIMER_REAL, &every_10_ms, nullptr);
  const auto handle =
      sotto::add_sink(sotto::syslog_sink{.socket = args.at(0)}, {.format = "{message}"});
  std::puts("started");
  std::fflush(stdout);
  for (int i = 0; i < 2000; ++i) SOTTO_INFO("record");
  SOTTO_INFO("end");
}

TEST_CASE("syslog loses nothing to a timer while its daemon is slow, on either kind of socket") {
  const int type = GENERATE(SOCK_DGRAM, SOCK_STREAM);
  const support::scratch_folder folder;
  const int server = bind_socket(folder / "socket", type);
  if (type == SOCK_STREAM) listen(server, 1);
  support::process child(
      support::scenario("logs_to_syslog_under_a_timer"),
      {.env = {{"SOTTO_MODE", support::each_mode_name()}, {"SOTTO_CONSOLE", "off"}},
       .args = {folder / "socket"}});
  REQUIRE(child.wait_for_output("started"));
  const int source = type == SOCK_STREAM ? accept(server, nullptr, nullptr) : dup(server);
  std::this_thread::sleep_for(50ms);  // so that the timer interrupts the child's wait
  std::string text;
  std::array<char, 4096> part{};
  for (ssize_t size = 1; size > 0 && text.find("]: end", text.size() / 2) == std::string::npos;) {
    size = recv(source, part.data(), part.size(), 0);
    if (size > 0) text.append(part.data(), static_cast<std::size_t>(size));
  }
  close(source);
  close(server);
  CHECK(child.wait().err.empty());
  CHECK(support::count(text, std::string("]: record") + (type == SOCK_STREAM ? '\0' : '<')) ==
        2000);
}

CHILD_SCENARIO(fails_behind_a_slow_daemon) {
  sotto::add_sink(sotto::syslog_sink{.socket = args.at(0)}).release();
  for (int i = 0; i < 4000; ++i) SOTTO_INFO("record");
  SOTTO_CHECK(args.empty()) << "the reason";
}

TEST_CASE("a slow syslog daemon keeps no record from the file") {
  const support::scratch_folder folder;
  const int server = bind_socket(folder / "socket", SOCK_DGRAM);
  const support::process child(support::scenario("fails_behind_a_slow_daemon"),
                               {.env = {{"SOTTO_MODE", "async"}, {"SOTTO_FILE", folder / "log"}},
                                .args = {folder / "socket"}});
  // One message for each look, so the wait ends long before the daemon has had them all.
  int taken = 0;
  std::array<char, 4096> part{};
  CHECK(support::wait_until([&] {
    taken += recv(server, part.data(), part.size(), 0) > 0 ? 1 : 0;
    return fs::exists(folder / "log") && support::count(read_file(folder / "log"), "reason") == 1;
  }));
  CHECK(taken < 3000);
  close(server);
}

CHILD_SCENARIO(has_a_burst_of_threads) {
  constexpr int count = 200;
  SOTTO_INFO("start");
  const long before = resident_kib();
  std::latch all_logged(count);
  std::vector<std::jthread> threads(count);
  for (auto& each : threads) {
    each = std::jthread([&] {
      for (int i = 0; i < 50; ++i) SOTTO_INFO("{}", std::string(10'000, 'x'));
      all_logged.arrive_and_wait();
    });
  }
  threads.clear();
  SOTTO_CHECK(support::wait_until([&] { return resident_kib() - before < 20'000; }));
}

TEST_CASE("the queues of threads that have ended are given back") {
  if (support::any_sanitizer_is_on() || support::is_emulated())
    return support::note_skipped("sanitizers and emulators keep memory for each thread");
  const auto child = support::run_scenario(
      "has_a_burst_of_threads", {.env = {{"SOTTO_MODE", "async"}, {"SOTTO_CONSOLE", "off"}}});
  CAPTURE(child);
  CHECK(child.status == 0);
}
