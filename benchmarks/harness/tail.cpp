// A process that logs, and `sotto tail` writing those records to a file.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <sotto/log.hpp>
#include <thread>

#include "harness/command_line.hpp"

namespace {

using steady = std::chrono::steady_clock;

// Writes a byte to `ready` once it listens.
[[noreturn]] void produce(int ready, int records, int per_millisecond) {
  constexpr std::chrono::milliseconds step(1);
  sotto::flush();
  if (::write(ready, "", 1) != 1) std::_Exit(1);
  const auto give_up = steady::now() + std::chrono::seconds(30);
  while (!SOTTO_IS_ON(V(1)) && steady::now() < give_up) std::this_thread::sleep_for(step);
  auto next = steady::now();
  for (int id = 0; id < records; ++id) {
    SOTTO_VLOG(1, "request {} took {} ms for {}", id, id % 977, "/api/v2/accounts/4711");
    if (id % per_millisecond == 0) std::this_thread::sleep_until(next += step);
  }
  std::exit(0);
}

void measure(const bench::arguments& args) {
  const int records = args.number("records");
  const std::string path = args.text("folder") + "/tail.log";
  int ready[2];
  if (::pipe(ready) != 0) throw std::runtime_error("cannot make a pipe");
  const pid_t child = ::fork();
  if (child == 0) produce(ready[1], records, args.number("per_millisecond"));
  ::close(ready[1]);
  char byte = 0;
  if (::read(ready[0], &byte, 1) != 1) throw std::runtime_error("the process did not start");

  const auto start = steady::now();
  const pid_t command = ::fork();
  if (command == 0) {
    if (std::freopen(path.c_str(), "w", stdout) && std::freopen("/dev/null", "w", stderr))
      ::execl(args.text("command").c_str(), "sotto", "tail", std::to_string(child).c_str(), "1",
              nullptr);
    std::_Exit(1);
  }
  for (const pid_t each : {child, command}) ::waitpid(each, nullptr, 0);
  const std::chrono::duration<double, std::micro> elapsed = steady::now() - start;

  std::ifstream file(path);
  const auto lines = static_cast<double>(std::count(std::istreambuf_iterator(file), {}, '\n'));
  if (lines == 0) throw std::runtime_error("tail printed nothing");
  bench::report("million_per_second", lines / elapsed.count());
  bench::report("lost", records - lines);
}

}  // namespace

int main(int argc, char** argv) { return bench::run_program(argc, argv, measure); }
