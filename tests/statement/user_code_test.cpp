// The user's code inside a statement: operands and formatters that log, throw, fail or suspend.
#include <fmt/format.h>
#include <cerrno>
#include <coroutine>
#include <sotto/capture.hpp>
#include <sotto/log.hpp>
#include <sstream>
#include <thread>

#include "support/session.hpp"
#include "support/support.hpp"

namespace {

using support::texts;

std::string log_and_return(const std::string& text) {
  SOTTO_INFO("inner {}", text);
  return text;
}

struct talkative {
  int depth = 0;
};
std::ostream& operator<<(std::ostream& stream, talkative value) {
  if (value.depth > 0) SOTTO_LOG(INFO) << std::hex << 255 << talkative{value.depth - 1};
  return stream << '<' << value.depth + 10 << '>';
}

struct throwing {};
std::ostream& operator<<(std::ostream&, throwing) { throw std::runtime_error("no way"); }

struct checked_when_printed {};
std::ostream& operator<<(std::ostream& stream, checked_when_printed) {
  SOTTO_CHECK_EQ(1, 2);
  return stream;
}

// sotto has a function of this name too.
[[maybe_unused]] int value_of(const struct identifier&) { return 0; }
struct identifier {};

// Leaves the coroutine for another thread to resume.
struct handover : std::suspend_always {
  std::coroutine_handle<>& parked;
  void await_suspend(std::coroutine_handle<> self) const { parked = self; }
  int await_resume() const { return 7; }
};

struct task {
  struct promise_type {
    task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
};

task log_across_threads(handover next) { SOTTO_LOG(INFO) << std::hex << 10 << co_await next; }

struct talkative_in_fmt {
  bool throws = false;
};

}  // namespace

template <>
struct fmt::formatter<talkative_in_fmt> : fmt::formatter<int> {
  auto format(talkative_in_fmt value, fmt::format_context& context) const {
    SOTTO_INFO("formatting {}", 1);
    if (value.throws) throw std::runtime_error("no way");
    return fmt::formatter<int>::format(2, context);
  }
};

template <>
struct fmt::formatter<identifier> : fmt::formatter<int> {
  auto format(identifier, fmt::format_context& context) const {
    return fmt::formatter<int>::format(1, context);
  }
};

namespace {

TEST_CASE("an operand that makes the stream fail does not silence the rest") {
  support::session log(support::each_mode());
  const std::stringstream empty;
  SOTTO_LOG(INFO) << "a " << empty.rdbuf() << 1 << empty.rdbuf() << talkative{};
  CHECK(log.take() == texts{"a 1<10>"});
}

TEST_CASE("a statement leaves errno alone") {
  support::session log(support::each_mode());
  const auto clobbering_sink = sotto::add_sink([](const sotto::record&) { errno = EBADF; });
  errno = EDOM;
  SOTTO_LOG(IN("first seen here", DEBUG)) << 1;
  SOTTO_INFO("{}", 1);
  SOTTO_LOG(INFO) << talkative{1};
  const int after = errno;
  CHECK(after == EDOM);
}

TEST_CASE("an operand or a formatter may log") {
  support::session log(support::each_mode());
  SOTTO_INFO("a {}", log_and_return("b")) << " c " << log_and_return("d") << ' ' << 1;
  CHECK(log.take() == texts{"inner b", "inner d", "a b c d 1"});
  SOTTO_LOG(INFO) << 255 << talkative{2} << 255;
  CHECK(log.take() == texts{"ff<a>", "ff<b>", "255<12>255"});
  SOTTO_INFO("a {} b", talkative_in_fmt{});
  CHECK(log.take() == texts{"formatting 1", "a 2 b"});
}

TEST_CASE("statements that end on another thread leave a bounded number of drafts there") {
  support::session log(support::each_mode());
  const auto spare_drafts = [] {
    int count = 0;
    for (auto* each = sotto::detail::this_producer().spare_drafts; each; each = each->next_spare)
      ++count;
    return count;
  };
  const int before = spare_drafts();
  std::vector<std::coroutine_handle<>> parked(200);
  std::thread([&] {
    for (auto& each : parked) log_across_threads({{}, each});
  }).join();
  for (const auto& each : parked) each.resume();
  CHECK(log.take() == texts(parked.size(), "a7"));
  CHECK(spare_drafts() - before < 50);
}

TEST_CASE("a function of the user's is not taken for sotto's own") {
  support::session log;
  const sotto::capture lines({.format = "{context}"});
  SOTTO_CONTEXT("{}", identifier{});
  SOTTO_INFO();
  CHECK_THAT(lines.text(), support::StartsWith("1"));
}

TEST_CASE("a formatter that throws leaves a note, and the statement returns") {
  support::session log(support::each_mode());
  SOTTO_LOG(INFO) << "a " << throwing{} << " b";
  SOTTO_INFO("a {}", talkative_in_fmt{.throws = true}) << " b";
  SOTTO_INFO("later");
  CHECK(log.take() ==
        texts{"a [exception: no way] b", "formatting 1", "a [exception: no way] b", "later"});
}

TEST_CASE("a check that fails in a formatter stops the statement, whatever is thrown") {
  support::session log(support::each_mode());
  const auto statement = [] { SOTTO_LOG(INFO) << checked_when_printed{}; };
  CHECK_THROWS_AS(statement(), sotto::fatal_error);
  REQUIRE_FALSE(sotto::configure(
      {.on_fatal = [](const sotto::fatal_error& error) { throw std::logic_error(error.what()); }}));
  CHECK_THROWS_AS(statement(), std::logic_error);
  CHECK_NOTHROW([] { SOTTO_LOG(INFO) << throwing{}; }());
}

TEST_CASE("what a fatal handler has captured may log as it is copied or destroyed") {
  struct owner {
    owner() = default;
    owner(const owner&) { SOTTO_VLOG(++verbosity()); }
    ~owner() { SOTTO_VLOG(++verbosity()); }
    // A level that is new to its statement takes the runtime's lock.
    static int& verbosity() {
      static int last = 0;
      return last;
    }
  };
  support::session log(support::each_mode(), "99");
  REQUIRE_FALSE(sotto::configure({.on_fatal = [held = owner()](const sotto::fatal_error&) {}}));
  log.take();
  REQUIRE_FALSE(sotto::configure({.on_fatal = sotto::fatal_action::throw_error}));
  CHECK(log.take().size() == 1);
}

TEST_CASE("a format that fails only at run time leaves a note") {
  support::session log(support::each_mode());
  SOTTO_INFO("a {:{}}", 1, -1);
  SOTTO_INFO(fmt::runtime(std::string("a {} {}")), 1);
  SOTTO_INFO("later");
  const texts messages = log.take();
  REQUIRE(messages.size() == 3);
  CHECK_THAT(messages[0], support::ContainsSubstring("[format error: "));
  CHECK_THAT(messages[1], support::ContainsSubstring("[exception: "));
}

TEST_CASE("an operand that throws propagates, and the record so far is written") {
  support::session log(support::each_mode());
  const auto fail = []() -> int { throw std::runtime_error("no way"); };
  CHECK_THROWS_AS([&] { SOTTO_LOG(INFO) << "so far" << fail(); }(), std::runtime_error);
  SOTTO_INFO("later");
  CHECK(log.take() == texts{"so far", "later"});
}

}  // namespace
