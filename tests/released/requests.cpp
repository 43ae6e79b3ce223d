// What 0.2.0 added to statements: loggers, run-time levels, contexts that move, described types.
#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <set>
#include <sotto/asio.hpp>
#include <sotto/call_trace.hpp>
#include <sotto/context.hpp>
#include <sotto/describe.hpp>
#include <sotto/logger.hpp>
#include <sotto/short.hpp>
#include <sotto/version.hpp>
#include <system_error>
#include <thread>
#include <tuple>
#include <type_traits>
#include <variant>
#include <vector>

#include "steps.hpp"

using released::noisy;
using released::say;
using namespace std::chrono_literals;

static_assert(SOTTO_VERSION >= 200);
static_assert(std::is_copy_assignable_v<sotto::logger> &&
              !std::is_convertible_v<const char*, sotto::logger>);
static_assert(std::is_copy_assignable_v<sotto::context>);
static_assert(std::is_nothrow_move_assignable_v<sotto::task_context> &&
              !std::is_copy_constructible_v<sotto::task_context>);

namespace {

enum class side { buy, sell };
struct order {
  int id;
  double price;
  side direction;
  bool operator==(const order&) const = default;
};
struct receipt {
  order paid;
};
struct account {
  std::string user;
  std::string password;
};

std::string_view sotto_describe(side which) { return which == side::buy ? "buy" : "sell"; }

auto sotto_describe(const order& from) {
  return sotto::object("order")
      .with("id", from.id)
      .with("price", from.price)
      .with("side", from.direction);
}

auto sotto_describe(const receipt& from) {
  return sotto::object("receipt", "#{} at {:.2f}")
      .with("id", from.paid.id)
      .with("price", from.paid.price);
}

auto sotto_describe(const account& from) {
  return sotto::object("account").with("user", from.user).with("password", from.password);
}

}  // namespace

STEP(loggers) {
  const sotto::logger db{std::string("db")};
  const auto conn = db.with("conn", 4);
  const sotto::scoped_field request("request", 7);
  SOTTO_LOG(TO(conn, WARNING), "slow: {} ms", 12).with("own", true) << '!';
  SOTTO_LOG(TO(db, DEBUG), "debug");
  SOTTO_LOG(TO(db, V(noisy(2))), "verbose");
  SOTTO_LOG(TO(db, AT(sotto::level::error)), "chosen");
  LOG(TO(sotto::logger(), INFO)) << "no channel";
  SOTTO_LOG_IF(TO(conn, INFO), true, "if");
  for (int i = 1; i <= 3; ++i) {
    SOTTO_LOG_EVERY_N(TO(db, INFO), 2, "every second: {}", i);
    SOTTO_LOG_FIRST_N(TO(db, INFO), 1, "first: {}", i);
    SOTTO_LOG_EVERY_T(TO(db, INFO), 1h, "hourly: {}", i);
  }
  errno = ENOENT;
  SOTTO_PLOG(TO(conn, ERROR), "open");
  SOTTO_DLOG(TO(conn, INFO), "debug build");
  {
    SOTTO_CALL_TRACE(call, TO(conn, INFO), "query", 1);
    call.reply(2);
  }
  say(SOTTO_IS_ON(TO(db, INFO)), SOTTO_IS_ON(TO(db, DEBUG)));
  FAILING(SOTTO_LOG(TO(conn, FATAL), "stop"));
}

STEP(logger_names) { SOTTO_LOG(TO(sotto::logger("a=b"), INFO), "mended"); }

STEP(chosen_levels) {
  for (const sotto::level each : {sotto::level::warning, sotto::level::debug}) {
    SOTTO_LOG(AT(each), "at {}", static_cast<int>(each));
    SOTTO_LOG(IN("db", AT(each))) << "on a channel";
    say(SOTTO_IS_ON(AT(each)));
  }
  FAILING(SOTTO_LOG(AT(sotto::level::fatal), "stop"));
}

STEP(moving_contexts) {
  sotto::context saved;
  std::function<int(int)> later;
  {
    SOTTO_CONTEXT("attempt {}", 2);
    const sotto::scoped_field request("request", 7);
    saved = sotto::current_context();
    later = sotto::with_context([](int number) {
      SOTTO_INFO("with_context");
      return number + 1;
    });
  }
  std::thread([&] { say(later(1)); }).join();
  const sotto::scoped_field outer("outer", 1);
  {
    const sotto::context_guard in(saved);
    const sotto::scoped_field inner("inner", 2);
    SOTTO_INFO("guarded");
  }
  SOTTO_INFO("after");
}

STEP(tasks) {
  const sotto::scoped_field first("first", 1);
  const sotto::task_context task;
  std::optional<sotto::scoped_field<int>> held;
  {
    const sotto::context_guard in(task);
    held.emplace("held", 2);
  }
  SOTTO_INFO("suspended");
  std::thread([&] {
    const sotto::context_guard in(task);
    SOTTO_INFO("resumed");
    held.reset();
    SOTTO_INFO("closed");
  }).join();
}

STEP(described) {
  const order bought{7, 1.5, side::buy};
  SOTTO_INFO("placed {} {:>5}", bought, side::sell).with("order", bought);
  SOTTO_INFO("paid ").with("receipt", receipt{bought}) << receipt{bought};
  {
    SOTTO_CONTEXT("for {}", bought);
    SOTTO_CALL_TRACE(call, INFO, "cancel", bought);
    call.reply(side::sell);
  }
  FAILING(SOTTO_CHECK_NE(bought, bought));
}

STEP(containers) {
  SOTTO_INFO("containers")
      .with("range", std::vector<std::string>{"a", "b"})
      .with("set", std::set<int>{1, 2})
      .with("map", std::map<std::string, int>{{"a", 1}})
      .with("tuple", std::tuple(1, "a"));
}

STEP(other_values) {
  const int number = 5;
  SOTTO_INFO("wrappers")
      .with("some", std::optional(1))
      .with("none", std::optional<int>())
      .with("variant", std::variant<int, bool>(1))
      .with("reference", std::cref(number))
      .with("pointer", std::unique_ptr<int>());
  SOTTO_INFO("library")
      .with("duration", 15ms)
      .with("code", std::make_error_code(std::errc::no_such_file_or_directory))
      .with("path", std::filesystem::path("/var/log"))
      .with("wide", L"é");
}

STEP(long_range) {
  std::vector<int> numbers(2000);
  std::iota(numbers.begin(), numbers.end(), 1);
  SOTTO_INFO("cut").with("v", numbers);
}

STEP(secrets) {
  const sotto::scoped_field token("api_token", "t0ken");
  const auto session = sotto::logger().with("PASSWORD", 1234);
  SOTTO_LOG(TO(session, INFO), "login {}", account{"ada", "hunter2"}).with("Password", "hunter2");
}

#line 40 "src/trade.cc"
STEP(traced) {
  const sotto::scoped_field service("service", "api");
  const sotto::scoped_field trace("trace_id", "4bf92f3577b34da6a3ce929d0e0e4736");
  SOTTO_INFO("traced").with("span_id", "00f067aa0ba902b7");
}
