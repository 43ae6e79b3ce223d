// Once warm, a statement with deferred types allocates nothing, on its own thread or the writer's.
#include <atomic>
#include <cstddef>
#include <iostream>
#include <sotto/context.hpp>
#include <sotto/describe.hpp>
#include <sotto/log.hpp>
#include <sotto/logger.hpp>

#include "support/session.hpp"
#include "support/support.hpp"

namespace {
std::atomic<long> allocations{0};
}  // namespace

// operator new and fmt's buffers both end here.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void* __libc_memalign(std::size_t, std::size_t);

void* malloc(std::size_t size) noexcept { return ++allocations, __libc_malloc(size); }
void* calloc(std::size_t count, std::size_t size) noexcept {
  return ++allocations, __libc_calloc(count, size);
}
void* realloc(void* old, std::size_t size) noexcept {
  return ++allocations, __libc_realloc(old, size);
}
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return ++allocations, __libc_memalign(alignment, size);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace {

constexpr int rounds = 2'000;
constexpr int lines_per_round = 7;

struct upload {
  int id;
  const std::string& name;
  const int (&sizes)[2];
};
auto sotto_describe(const upload& u) {
  return sotto::object("upload").with("id", u.id).with("name", u.name).with("sizes", u.sizes);
}

long allocations_while_logging(const std::string& text, const std::string& long_text) {
  const long before = allocations;
  for (int i = 0; i < rounds; ++i) {
    SOTTO_INFO("{} {} {} {} {}", i, i * 0.1, text, text.c_str(), static_cast<const void*>(&text));
    SOTTO_INFO("{:>8x} {:.3f} {:.5}", i, i * 0.1, text).with("key", i).with("text", text);
    SOTTO_LOG(INFO) << i << ' ' << i * 0.1 << ' ' << text << " literal " << true << &text;
    SOTTO_LOG_EVERY_N(WARNING, 1) << std::string_view(long_text);
    SOTTO_LOG(IN("channel", INFO), "{}", long_text);
    SOTTO_INFO("{}", sotto::object("flat").with("id", i).with("name", text));
    SOTTO_INFO("{}", upload{i, text, {1, 2}}).with("field", upload{i, text, {3, 4}});
    SOTTO_VLOG(1) << text + text;
    SOTTO_CHECK_NE(text, long_text) << text + text;
  }
  sotto::flush();
  return allocations - before;
}

CHILD_SCENARIO(counts_allocations_in_scopes) {
  const sotto::logger db = sotto::logger("db").with("conn", 7).with("user", "ann");
  SOTTO_CONTEXT("pass {}", "fold");
  const sotto::context saved = sotto::current_context();
  const sotto::task_context task;
  const auto count = [&] {
    const long before = allocations;
    for (int i = 0; i < rounds; ++i) {
      SOTTO_INFO("{}", i);
      const sotto::context_guard in_task(task);
      const sotto::context_guard in(saved);
      SOTTO_CONTEXT("round {}", i);
      const sotto::scoped_field request("request", i);
      SOTTO_LOG(TO(sotto::logger(db), INFO), "{}", i);
      SOTTO_LOG(TO(db, INFO)) << i;
    }
    sotto::flush();
    return allocations - before;
  };
  count();
  std::cerr << count();
}

TEST_CASE("warm scopes, guards and loggers do not allocate") {
  const auto child = support::run_scenario(
      "counts_allocations_in_scopes",
      {.env = {{"SOTTO_MODE", support::each_mode_name()}, {"SOTTO_CONSOLE", "stdout"}}});
  CHECK(child.err == "0");
  CHECK(support::count(child.out, " request=") == 4 * rounds);
}

CHILD_SCENARIO(counts_allocations) {
  const long at_start = allocations;
  const std::string text(35, 't');
  const std::string long_text(700, 'l');
  SOTTO_CHECK_EQ(allocations - at_start, 2) << "allocations are not being counted";

  // A described value that meets a full queue takes a second draft, as a nested statement does.
  // That need not happen in the first round, so this makes the draft beforehand.
  SOTTO_LOG(INFO) << "outer " << [&] {
    SOTTO_LOG(INFO) << long_text;
    return 1;
  }();
  allocations_while_logging(text, long_text);
  std::cerr << allocations_while_logging(text, long_text);
}

TEST_CASE("a warm statement does not allocate") {
  const std::string mode = support::each_mode_name();
  const std::string format = GENERATE("text", "json");
  CAPTURE(mode, format);
  const auto child = support::run_scenario(
      "counts_allocations",
      {.env = {{"SOTTO_MODE", mode}, {"SOTTO_FORMAT", format}, {"SOTTO_CONSOLE", "stdout"}}});
  CHECK(child.err == "0");
  CHECK(support::count(child.out, "\n") == 2 * rounds * lines_per_round + 2);
}

TEST_CASE("nor does it when the file is looked at, as it is after each megabyte") {
  const support::scratch_folder folder;
  const auto child = support::run_scenario(
      "counts_allocations",
      {.env = {{"SOTTO_MODE", support::each_mode_name()}, {"SOTTO_FILE", folder / "app.log"}}});
  CHECK(child.err == "0");
  CHECK(support::read_file(folder / "app.log").size() > 4'000'000);
}

}  // namespace
