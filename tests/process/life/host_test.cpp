// Logging has no other effect on the process that it runs in.
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <clocale>
#include <csignal>
#include <set>
#include <sotto/log.hpp>
#include <thread>

#include "common.hpp"
#include "process/module.hpp"

using life::lines;
using life::require;
using support::read_lines;
using support::run_scenario;

namespace {

// Every feature that opens a file or starts a thread.
support::environment everything_on(const life::sandbox& box, const std::string& mode) {
  support::write_file(box / "spec", "info");
  return box.recording_everything({{"SOTTO_MODE", mode}, {"SOTTO_WATCH", box / "spec"}});
}

// The calling thread's mask, and each signal's handler.
std::vector<std::uintptr_t> signal_state() {
  sigset_t mask;
  pthread_sigmask(SIG_SETMASK, nullptr, &mask);
  std::vector<std::uintptr_t> state;
  for (int signal = 1; signal < 32; ++signal) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    state.push_back(reinterpret_cast<std::uintptr_t>(action.sa_handler));
    state.push_back(static_cast<std::uintptr_t>(sigismember(&mask, signal)));
  }
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  state.push_back(reinterpret_cast<std::uintptr_t>(stack.ss_sp));
  return state;
}

std::set<int> descriptors_that_survive_exec() {
  std::set<int> found;
  for (int descriptor = 0; descriptor < 256; ++descriptor) {
    if (fcntl(descriptor, F_GETFD) == 0) found.insert(descriptor);
  }
  return found;
}

}  // namespace

CHILD_SCENARIO(watches_its_own_state) {
  const auto signals = signal_state();
  const auto descriptors = descriptors_that_survive_exec();
  const std::string locale = std::setlocale(LC_ALL, nullptr);
  const auto keeps_errno = [](auto action) {
    errno = EDOM;
    action();
    return errno == EDOM;
  };
  require(keeps_errno([] { SOTTO_VLOG(5, "first"); }), "the first statement keeps errno");
  require(keeps_errno([] { SOTTO_INFO("printed"); }), "a printed statement keeps errno");
  require(keeps_errno([] { SOTTO_LOG(ERROR) << 1.5; }), "a streamed statement keeps errno");
  require(keeps_errno([] { sotto::flush(); }), "flush() keeps errno");
  require(signal_state() == signals, "signal masks, handlers and stacks are unchanged");
  require(descriptors_that_survive_exec() == descriptors, "descriptors close on exec");
  require(locale == std::setlocale(LC_ALL, nullptr), "the locale is unchanged");
}

TEST_CASE("errno, signal handling, the locale and what exec inherits are left alone") {
  const std::string mode = GENERATE("sync", "async");
  const std::string file = GENERATE("app.log", "spec/not-a-folder/app.log");
  const life::sandbox box;
  auto variables = everything_on(box, mode);
  variables["SOTTO_FILE"] = box / file;
  variables["LC_ALL"] = "C.UTF-8";
  if (mode == "async") variables["SOTTO_FLUSH_ON_TERM"] = "off";
  const auto child = run_scenario("watches_its_own_state", {.env = variables});
  CAPTURE(mode, file, child);
  CHECK(child.status == 0);
}

CHILD_SCENARIO(counts_its_threads) {
  const auto before = thread_count();
  SOTTO_INFO("printed");
  SOTTO_VLOG(3, "recorded");
  require(thread_count() == before, "no thread was started");
}

TEST_CASE("sync mode starts no thread, even for the recorder and the crash handler") {
  const life::sandbox box;
  const auto child = run_scenario(
      "counts_its_threads", {.env = box.recording_everything({{"SOTTO_CRASH_HANDLER", "on"}})});
  CAPTURE(child);
  CHECK(child.status == 0);
}

CHILD_SCENARIO(waits_for_a_signal) {
  SOTTO_INFO("started");
  sotto::flush();
  sigset_t wanted;
  sigemptyset(&wanted);
  sigaddset(&wanted, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &wanted, nullptr);
  kill(getpid(), SIGTERM);  // fatal if any other thread accepts it
  int signal = 0;
  sigwait(&wanted, &signal);
}

TEST_CASE("sotto's threads take none of the program's signals") {
  const life::sandbox box;
  const auto child = run_scenario("waits_for_a_signal", {.env = everything_on(box, "async")});
  CAPTURE(child);
  CHECK(child.status == 0);
}

CHILD_SCENARIO(ends_main_with_pthread_exit) {
  SOTTO_INFO("main");
  std::thread([main = pthread_self()] {
    pthread_join(main, nullptr);
    SOTTO_INFO("last thread");
  }).detach();
  pthread_exit(nullptr);
}

TEST_CASE("the process ends with its last thread after pthread_exit from main") {
  if (support::any_sanitizer_is_on() || support::is_emulated())
    return support::note_skipped("sanitizers and emulators have threads of their own");
  const std::string mode = GENERATE("sync", "async");
  const bool watches = GENERATE(false, true);
  const life::sandbox box;
  auto variables = everything_on(box, mode);
  if (!watches) variables.erase("SOTTO_WATCH");
  const auto child = run_scenario("ends_main_with_pthread_exit",
                                  {.env = variables, .time_limit = std::chrono::seconds(20)});
  CAPTURE(mode, watches, child);
  CHECK(child.status == 0);
  CHECK(read_lines(box.log()) == lines{"main", "last thread"});
}

CHILD_SCENARIO(logs_with_a_cancellation_pending) {
  const auto body = [](void*) -> void* {
    pthread_cancel(pthread_self());
    SOTTO_INFO("first");
    SOTTO_LOG(ERROR) << "second";
    sotto::flush();
    SOTTO_INFO("third");
    pthread_testcancel();
    return nullptr;
  };
  pthread_t thread{};
  void* result = nullptr;
  pthread_create(&thread, nullptr, body, nullptr);
  pthread_join(thread, &result);
  require(result == PTHREAD_CANCELED, "the cancellation still takes effect");
  SOTTO_INFO("main");
}

TEST_CASE("a statement is not a cancellation point") {
  const std::string mode = GENERATE("sync", "async");
  const life::sandbox box;
  const auto child =
      run_scenario("logs_with_a_cancellation_pending", {.env = everything_on(box, mode)});
  CAPTURE(mode, child);
  CHECK(child.status == 0);
  CHECK(read_lines(box.log()) == lines{"first", "second", "third", "main"});
}

CHILD_SCENARIO(starts_with_its_standard_streams_closed) {
  for (int descriptor = 0; descriptor < 3; ++descriptor) close(descriptor);
  SOTTO_INFO("printed");
  sotto::flush();
  for (int descriptor = 0; descriptor < 3; ++descriptor) {
    require(fcntl(descriptor, F_GETFD) == -1, "a closed standard stream stays closed");
  }
}

TEST_CASE("no file takes the place of a closed standard stream") {
  const life::sandbox box;
  const auto child =
      run_scenario("starts_with_its_standard_streams_closed", {.env = box.recording_everything()});
  CAPTURE(child);
  CHECK(child.status == 0);
  CHECK(read_lines(box.log()) == lines{"printed"});
}
