// Contexts as values, tasks, and scopes that are used in unusual ways.
#include <fmt/format.h>
#include <pthread.h>

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <random>
#include <set>
#include <sotto/context.hpp>
#include <thread>

#include "lines.hpp"
#include "support/skipped_time.hpp"

namespace {

// Runs `action` whenever it is formatted.
struct hook {
  std::function<void()> action;
};

}  // namespace

template <>
struct fmt::formatter<hook> : fmt::formatter<std::string_view> {
  auto format(const hook& value, format_context& context) const {
    value.action();
    return formatter<std::string_view>::format("hook", context);
  }
};

namespace {

using int_field = sotto::scoped_field<int>;

TEST_CASE("a saved context refers to nothing, and its guard hides the scopes outside it") {
  logged_lines log;
  sotto::context saved;
  {
    std::vector<int> numbers{1};
    SOTTO_CONTEXT("job {}", 1);
    const sotto::scoped_field field("numbers", numbers);
    numbers.push_back(2);
    saved = sotto::current_context();
    numbers.push_back(3);
  }
  SOTTO_CONTEXT("outside");
  {
    const sotto::context_guard in(saved);
    SOTTO_CONTEXT("inside");
    SOTTO_INFO("a");
    const sotto::context_guard none{sotto::context()};
    SOTTO_INFO("b");
  }
  SOTTO_INFO("c");
  CHECK(log.take() == strings{R"(|job 1: inside|a|numbers="[1, 2]")", "||b|", "|outside|c|"});
}

TEST_CASE("with_context takes the context at once, and passes on arguments and results") {
  logged_lines log;
  auto work = [] {
    const sotto::scoped_field request("request", 7);
    return sotto::with_context([owned = std::make_unique<int>(1)](int n) mutable {
      SOTTO_INFO("work");
      return *std::exchange(owned, nullptr) + n;
    });
  }();
  int result = 0;
  std::thread([&] {
    result = work(2);
    SOTTO_INFO("after");
  }).join();
  CHECK(result == 3);
  CHECK(log.take() == strings{"||work|request=7", "||after|"});
}

TEST_CASE("a task keeps its scopes between stretches, and they may outlive it") {
  logged_lines log;
  std::optional<sotto::task_context> task;
  {
    SOTTO_CONTEXT("parent");
    task.emplace();
  }
  std::optional<int_field> field;
  const auto stretch = [&](bool opens) {
    SOTTO_CONTEXT("scheduler");
    {
      const sotto::context_guard in(*task);
      if (opens) field.emplace("request", 7);
      SOTTO_INFO("in");
    }
    SOTTO_INFO("out");
  };
  stretch(true);
  std::thread(stretch, false).join();
  task.reset();
  field.reset();
  CHECK(log.take() == strings{"|parent|in|request=7", "|scheduler|out|", "|parent|in|request=7",
                              "|scheduler|out|"});
}

TEST_CASE("records follow each change of scopes, whatever their size") {
  logged_lines log;
  strings expected;
  for (const std::size_t size : {1U, 7U, 15U, 16U, 17U, 90U, 100U, 5'000U, 70'000U}) {
    const std::string text(size, 'x');
    for (int i = 0; i < 3; ++i) {
      const sotto::scoped_field field("k", text);
      for (int again = 0; again < 2; ++again) SOTTO_INFO("{}", i);
      expected.insert(expected.end(), 2, fmt::format("||{}|k={}", i, text));
    }
  }
  CHECK(log.take() == expected);
}

TEST_CASE("records show the scopes that are open, in whatever order those open and close") {
  logged_lines log;
  const sotto::task_context task;
  std::optional<sotto::context_guard> in_task;
  std::mt19937 random(13);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::vector<std::pair<std::string, std::shared_ptr<void>>> open[2];  // the thread's, the task's
  strings expected;
  for (int step = 0; step < 2000; ++step) {
    auto& in_force = open[in_task ? 1 : 0];
    auto& any = open[random() % 2];
    const std::string value(random() % 8 == 0 ? 100 : 1 + random() % 20, 'x');
    if (const auto choice = random() % 10; choice < 3 && in_force.size() < 5) {
      in_force.emplace_back("k=" + value,
                            std::make_shared<sotto::scoped_field<std::string>>("k", value));
    } else if (choice < 6 && !any.empty()) {
      any.erase(choice == 5 ? any.begin() : any.end() - 1);
    } else if (choice == 6) {
      in_task ? in_task.reset() : static_cast<void>(in_task.emplace(task));
    } else {
      SOTTO_INFO("m");
      std::string& line = expected.emplace_back("||m|");
      for (const auto& each : in_force) line.append(line.size() > 4 ? " " : "").append(each.first);
    }
  }
  CHECK(log.take() == expected);
}

TEST_CASE("a scope or a guard may end on another thread, even after its own has ended") {
  logged_lines log;
  std::optional<int_field> field;
  std::optional<sotto::context_guard> guard;
  const sotto::task_context task;
  const auto open = [&] {
    field.emplace("k", 1);
    SOTTO_INFO("open");
  };
  open();
  std::thread([&] { field.reset(); }).join();
  SOTTO_INFO("closed");

  std::thread(open).join();
  std::thread([] { SOTTO_INFO("closed"); }).join();
  field.reset();

  guard.emplace(task);
  open();
  std::thread([&] { guard.reset(); }).join();
  SOTTO_INFO("closed");
  const strings lines = log.take();
  REQUIRE(lines.size() == 6);
  for (std::size_t i = 0; i < lines.size(); ++i)
    CHECK(lines[i] == (i % 2 == 0 ? "||open|k=1" : "||closed|"));
}

TEST_CASE("threads that share a task may open and close scopes while others format them") {
  logged_lines log;
  const sotto::task_context task;
  std::vector<std::thread> threads(4);
  for (std::thread& each : threads) {
    each = std::thread([&task] {
      for (int i = 0; i < 100; ++i) {
        const sotto::context_guard in(task);
        const std::vector<int> numbers{1, 2};
        const sotto::scoped_field referred("numbers", numbers);
        const sotto::scoped_field copied("i", i);
        SOTTO_INFO("m");
      }
    });
  }
  for (std::thread& each : threads) each.join();
  const strings lines = log.take();
  CHECK(lines.size() == 400);
  for (const std::string& line : lines) REQUIRE(line.find("[1, 2]") != std::string::npos);
}

// Another thread is inside the formatter of a scope when the scope ends. The argument says whether
// that formatter is "slow", or "stuck" until after the end.
CHILD_SCENARIO(ends_a_scope_that_is_being_formatted) {
  const bool is_stuck = args.at(0) == "stuck";
  const sotto::task_context task;
  std::atomic<int> calls{0};
  std::atomic<bool> may_return{false};
  const hook held_up{[&] {
    if (++calls == 1) support::wait_until([&] { return may_return.load(); });
  }};
  const auto log_in_task = [&task](const char* text) {
    const sotto::context_guard in(task);
    SOTTO_INFO("{}", text);
  };

  std::thread reader;
  std::thread latecomer;
  {
    const sotto::context_guard in(task);
    const sotto::scoped_field field("k", held_up);
    reader = std::thread(log_in_task, "reader");
    support::wait_until([&] { return calls == 1; });
    // Records go on all the while. The reader is let go only once one no longer formats the scope.
    latecomer = std::thread([&] {
      support::wait_until([&] {
        const int before = calls;
        log_in_task("latecomer");
        return calls == before;
      });
      is_stuck ? support::flying_time().detach() : void(may_return = true);
    });
  }
  SOTTO_INFO("ended {} the formatter", may_return ? "after" : "before");
  may_return = true;
  reader.join();
  latecomer.join();
}

TEST_CASE("the end of a scope shuts out new formatters, and waits for a running one or warns") {
  const std::string formatter = GENERATE("slow", "stuck");
  const auto child =
      support::run_scenario("ends_a_scope_that_is_being_formatted", {.args = {formatter}});
  CAPTURE(formatter, child);
  CHECK(child.status == 0);
  CHECK(support::contains(child.err, "ended after the formatter") == (formatter == "slow"));
  CHECK(support::contains(child.err, "sotto: a scope has ended while") == (formatter == "stuck"));
}

TEST_CASE("a record goes on from a scope whose formatter has changed the scopes around it") {
  logged_lines log;
  auto outer = std::make_unique<sotto::scoped_field<int>>("outer", 1);
  std::unique_ptr<sotto::scoped_field<int>> next;
  const hook closes_both{[&] { outer = nullptr, next = nullptr; }};
  const sotto::scoped_field middle("middle", closes_both);
  next = std::make_unique<sotto::scoped_field<int>>("next", 2);
  const sotto::scoped_field last("last", 3);
  SOTTO_INFO();
  CHECK(log.take() == strings{"|||outer=1 middle=hook last=3"});
}

TEST_CASE("scopes take the arguments that statements take") {
  logged_lines log;
  struct __attribute__((packed)) header {
    int size;
    unsigned bits : 3;
    char tag[2];
  };
  alignas(int) header packet{12, 5, {'a', 'b'}};
  volatile int changing = 1;
  std::string format = "{} {}";
#define FORMAT_AND_ARGUMENT "{}", 4
  SOTTO_CONTEXT("{} {} {} {} {}", packet.bits, packet.size, packet.tag, hook{[] {}},
                std::pair<int, int>{1, 2}.second);
  SOTTO_CONTEXT(fmt::runtime(format), packet.bits, fmt::arg("name", packet.tag[0]));
  SOTTO_CONTEXT(FORMAT_AND_ARGUMENT);
  const sotto::scoped_field bits("bits", packet.bits);
  const sotto::scoped_field size("size", packet.size);
  const sotto::scoped_field seen("seen", changing);
  std::wstring wide = L"wide";
  const sotto::scoped_field text("text", wide.c_str());
  wide.assign(100, L'x');
  format.assign(100, '}');
  packet.bits = 0;
  SOTTO_INFO("m");
  CHECK(log.take() == strings{"|5 12 ab hook 2: 5 a: 4|m|bits=5 size=12 seen=1 text=wide"});
}

TEST_CASE("a check that fails in the formatter of a scope throws from any statement") {
  logged_lines log;
  const hook failing{[] { SOTTO_CHECK(false); }};
  const auto throws = []() -> int { throw std::range_error("operand"); };
  const auto try_each = [&] {
    const std::string failed = "Check failed: false";
    CHECK(OUTCOME(SOTTO_INFO("{}", 1)) == failed);
    CHECK(OUTCOME(SOTTO_INFO("{}", 1).with("k", 1)) == failed);
    CHECK(OUTCOME(SOTTO_LOG(INFO) << 1) == failed);
    CHECK(OUTCOME(SOTTO_LOG(AT(sotto::level::info), "{}", 1)) == failed);
    CHECK(OUTCOME(SOTTO_CHECK(1 > 2)) == failed);
    CHECK(OUTCOME(SOTTO_CHECK_EQ(1, 2)) == failed);
    CHECK(OUTCOME(sotto::log_text(sotto::level::info, "f", 1, "text")) == failed);
    CHECK_THROWS_AS([&] { SOTTO_INFO("{}", 1) << throws(); }(), std::range_error);
  };
  {
    SOTTO_CONTEXT("{}", failing);
    try_each();
  }
  {
    const sotto::scoped_field field("k", failing);
    try_each();
  }
  log.take();
  SOTTO_INFO("after");
  CHECK(log.take() == strings{"||after|"});
}

CHILD_SCENARIO(is_cancelled_in_a_scope) {
  std::thread([] {
    const hook cancelled{[] {
      ::pthread_cancel(::pthread_self());
      ::pthread_testcancel();
    }};
    SOTTO_CONTEXT("{}", cancelled);
    SOTTO_INFO("never {}", 1).with("k", 1);
  }).join();
  SOTTO_INFO("survived");
}

TEST_CASE("a thread may be cancelled in the formatter of a scope") {
  if (support::any_sanitizer_is_on())
    return support::note_skipped("the sanitizers lose track of a cancelled thread's stack");
  const auto child = support::run_scenario(
      "is_cancelled_in_a_scope",
      {.env = {{"SOTTO_MODE", support::each_mode_name()}, {"SOTTO_FORMAT", "{message}"}}});
  CHECK(child.status == 0);
  CHECK(child.err == "survived\n");
}

TEST_CASE("every record of the example services has its own request's id and no other") {
  const std::string name = GENERATE("service", "fibers");
  const std::string program = support::built("examples/service/" + name);
  if (!std::filesystem::exists(program) || support::is_emulated())
    return support::note_skipped("the example is not built to run here");
  const std::string threads = GENERATE("1", "4");
  const auto child = support::run({program, threads, "1000"},
                                  {.env = {{"SOTTO_MODE", support::each_mode_name()},
                                           {"SOTTO_FORMAT", "{channel}|{message}|{fields}"}}});
  CAPTURE(name, threads);
  REQUIRE(child.status == 0);

  std::multiset<std::string> records;
  for (const std::string& line : support::lines_of(child.err)) {
    if (!line.starts_with("server|listening|port="))
      records.insert(line.substr(0, line.find(" conn=")));
  }
  CHECK(records.size() == 4000);
  CHECK(support::count(child.err, "request=") == 4000);
  for (int id = 1; id <= 1000; ++id) {
    for (const char* step :
         {"server|received", "store|looked up", "server|waited for", "server|answered"})
      REQUIRE(records.count(fmt::format("{} {}|request={}", step, id, id)) == 1);
  }
}

}  // namespace
