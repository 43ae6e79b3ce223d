// The program of allocator_test.cpp. Its operator new logs or fails, or its memory runs out.
#include <glog/logging.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <sotto/configure.hpp>
#include <sotto/log.hpp>
#include <sotto/sink.hpp>
#include <sotto/stats.hpp>
#include <string>
#include <thread>

namespace {

std::atomic<std::size_t> least_logged_size{SIZE_MAX};
std::atomic<void (*)(std::size_t)> log_allocation{nullptr};
std::atomic<int> hook_records{0};
std::atomic<bool> refuses_all{false};
std::atomic<std::size_t> least_rationed_size{SIZE_MAX};
std::atomic<int> ration{0};  // how many more blocks of at least that size are given

void* allocate(std::size_t size, std::size_t alignment) noexcept {
  static thread_local bool is_inside = false;
  if (size >= least_logged_size && !std::exchange(is_inside, true)) {
    ++hook_records;
    log_allocation.load()(size);
    is_inside = false;
  }
  if (size >= least_rationed_size && ration-- <= 0) return nullptr;
  for (;;) {
    void* block = nullptr;
    if (!refuses_all && posix_memalign(&block, alignment, size) == 0) return block;
    const std::new_handler handler = std::get_new_handler();
    if (!handler) return nullptr;
    handler();
  }
}

void* allocate_or_throw(std::size_t size, std::size_t alignment) {
  if (void* const block = allocate(size, alignment)) return block;
  throw std::bad_alloc();
}

void log_busily(const char* name) {
  const sotto::scoped_field field("list", std::string(200, 'x'));
  for (int i = 0; i < 100; ++i) {
    SOTTO_CONTEXT("step {}", i);
    SOTTO_INFO("{} {}", name, i);
    if (i % 25 == 0) SOTTO_LOG(INFO) << "large " << std::string(600'000, 'x');
  }
}

// Prints how many records the hook has logged, and how many records are counted as lost.
int log_allocations(const std::string& form, std::size_t least_size) {
  if (form == "format") log_allocation = [](std::size_t size) { SOTTO_WARNING("hook {}", size); };
  if (form == "stream")
    log_allocation = [](std::size_t size) { SOTTO_LOG(WARNING) << "hook " << size; };
  if (form == "text")
    log_allocation = [](std::size_t) { sotto::log_text(sotto::level::warning, "f", 1, "hook 0"); };
  if (form == "off") log_allocation = [](std::size_t size) { SOTTO_VLOG(9, "hook {}", size); };
  least_logged_size = least_size;

  log_busily("main");
  auto sink = sotto::add_sink([](const sotto::record&) {});
  std::thread other(log_busily, "other");
  sotto::configure({.fields = "service=test"});
  sotto::set_spec("debug");
  other.join();
  sink.remove();
  if (const pid_t child = fork(); child == 0) {
    least_logged_size = SIZE_MAX;
    SOTTO_INFO("child");
    _exit(0);
  } else {
    waitpid(child, nullptr, 0);
  }
  least_logged_size = SIZE_MAX;
  sotto::flush();
  std::printf("%d %d", hook_records.load(), static_cast<int>(sotto::stats().lost));
  return 0;
}

// Memory runs out at each allocation in turn. Prints the counts of records.
int log_on_rations(std::size_t least_size, int rounds) {
  const std::string large(1'100'000, 'x');
  int logged = 0;
  const auto log = [&](std::string_view text, int line) {
    sotto::log_text(sotto::level::info, "f", line, text);
    sotto::flush();
    ++logged;
  };
  log("first", 0);
  for (int round = 0; round < rounds; ++round) {
    for (int again = 0; again < 2; ++again) {
      ration = round;
      least_rationed_size = least_size;
      log(large, round);
      least_rationed_size = SIZE_MAX;
    }
    log("small", round);
  }
  const sotto::statistics counts = sotto::stats();
  std::printf("%d %d %d", logged, static_cast<int>(counts.written),
              static_cast<int>(counts.lost + counts.dropped));
  return 0;
}

[[noreturn]] void fail_natively() { SOTTO_FATAL("out of memory"); }
[[noreturn]] void fail_in_glog() { LOG(FATAL) << "out of memory"; }

int run_out_of_memory(const std::string& failure, const std::string& shortage) {
  if (shortage != "unstarted") SOTTO_INFO("started");
  if (failure == "handler") std::set_new_handler(fail_natively);
  if (failure == "glog handler") std::set_new_handler(fail_in_glog);

  void* volatile block = nullptr;
  if (shortage == "refused") {
    refuses_all = true;
  } else {
    const rlimit limit{256 << 20, 256 << 20};
    setrlimit(RLIMIT_AS, &limit);
    for (std::size_t size = 1 << 20; size >= 16; size /= 2) {
      do {
        block = std::malloc(size);
      } while (block != nullptr);
    }
  }
  if (failure == "check") SOTTO_CHECK(block != nullptr) << "out of memory";
  if (failure == "glog check") CHECK(block != nullptr) << "out of memory";
  block = ::operator new(16);
  return 1;
}

}  // namespace

void* operator new(std::size_t size) { return allocate_or_throw(size, alignof(std::max_align_t)); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate_or_throw(size, static_cast<std::size_t>(alignment));
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t) noexcept { std::free(block); }
void operator delete(void* block, std::align_val_t) noexcept { std::free(block); }
void operator delete(void* block, std::size_t, std::align_val_t) noexcept { std::free(block); }

// Arguments: "hook", a form of statement and the least size that it logs; "rations", the least
// size that is rationed and a number of rounds; or "memory", a kind of failure and a kind of
// shortage.
int main(int count, char** words) {
  if (count != 4) return 2;
  if (std::string_view(words[1]) == "hook") return log_allocations(words[2], std::stoul(words[3]));
  if (std::string_view(words[1]) == "rations")
    return log_on_rations(std::stoul(words[2]), std::stoi(words[3]));
  return run_out_of_memory(words[2], words[3]);
}
