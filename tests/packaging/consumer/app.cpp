// A user's program, in portable C++. verify.sh runs each of its jobs and reads what comes out.
#include <cstdlib>
#include <sotto/log.hpp>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace {

void log_statements() {
  const std::string peer = "ann";
  SOTTO_INFO("listening on {}", 8080);
  SOTTO_LOG(WARNING) << "slow peer " << peer << ' ' << 1.5;
  SOTTO_VLOG(2, "visit {}", 3);
  SOTTO_LOG(IN("dispatch", DEBUG)) << "on a channel";
  for (int i = 0; i < 6; ++i) SOTTO_LOG_EVERY_N(INFO, 3) << "every third " << i;
  SOTTO_CHECK_LT(-1, 1U);
  SOTTO_CONTEXT("session {}", 7);
  SOTTO_INFO("login").with("user", peer).with("ms", 12);
}

void log_from_threads() {
  std::vector<std::thread> threads(4);
  for (std::size_t thread = 0; thread < threads.size(); ++thread) {
    threads[thread] = std::thread([thread] {
      for (int i = 0; i < 500; ++i) SOTTO_INFO("thread {} record {}", thread, i);
    });
  }
  for (auto& thread : threads) thread.join();
}

}  // namespace

[[gnu::noinline]] void check_shape(const std::vector<int>& shape) {
  SOTTO_INFO("last words");
  SOTTO_CHECK_EQ(shape.size(), 3) << "bad shape";
}

int main(int argc, char** argv) {
  const std::string_view job = argv[argc - 1];
  if (job == "statements") log_statements();
  if (job == "threads") log_from_threads();
  if (job == "check") check_shape(std::vector<int>(static_cast<std::size_t>(argc)));
  if (job == "abort") {
    SOTTO_INFO("last words");
    std::abort();
  }
  if (job == "flood") {
    for (int i = 0; i < 100'000; ++i) SOTTO_INFO("record {}", i);
  }
  return 0;
}
