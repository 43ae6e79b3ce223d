// What the logging macros evaluate, when they log, and what they leave alone.
#ifdef NDEBUG
#undef NDEBUG
#endif

#include <fmt/format.h>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <sotto/capture.hpp>
#include <sotto/log.hpp>
#include <thread>

#include "statement/every_macro.hpp"
#include "support/session.hpp"
#include "support/support.hpp"

// After sotto here, and before it in compiled_out_test.cpp.
#include <syslog.h>

void use_short_names();

namespace {

using namespace std::chrono_literals;
using sotto::level;
using support::texts;

constexpr int doubled(int n) {
  SOTTO_INFO("doubling {}", n).with("n", n) << '!';
  SOTTO_VLOG(n) << n;
  SOTTO_LOG_IF(WARNING, n > 100) << "large";
  SOTTO_DLOG(TRACE) << n;
  return 2 * n;
}

int bump(int& counter) { return ++counter; }

TEST_CASE("every macro is one statement") {
  support::session log(support::each_mode(), "99");
  CHECK(misplace_every_macro(true) == 0);
  const int forms_that_log = 11;
  CHECK(log.take().size() == 3 * forms_that_log);
}

TEST_CASE("each name logs at its level") {
  support::session log(support::each_mode(), "99");
  SOTTO_ERROR();
  SOTTO_WARNING();
  SOTTO_INFO();
  SOTTO_DEBUG();
  SOTTO_TRACE();
  SOTTO_LOG(V(7));
  SOTTO_LOG(IN("channel", WARNING));
  CHECK(log.take_levels() == std::vector{level::error, level::warning, level::info, level::debug,
                                         level::trace, sotto::verbose(7), level::warning});
}

TEST_CASE("a verbose level is clamped to 0..99, so that it is never fatal") {
  support::session log(support::each_mode(), "99");
  for (const int n : {INT_MIN, -4, 100, 252, INT_MAX}) SOTTO_VLOG(n);
  SOTTO_VLOG(-4);
  SOTTO_VLOG(std::size_t{1} << 40);
  SOTTO_VLOG(UINT64_MAX);
  const level low = sotto::verbose(0);
  const level high = sotto::verbose(99);
  CHECK(log.take_levels() == std::vector{low, low, high, high, high, low, high, high});
}

TEST_CASE("a statement that is off evaluates only its level") {
  support::session log(support::each_mode(), "warning");
  int levels = 0;
  int others = 0;
  // The first pass resolves the file's threshold, and the second finds it cached.
  for (int pass = 0; pass < 2; ++pass) {
    SOTTO_VLOG(++levels, "{}", bump(others)).with("key", bump(others)) << bump(others);
    SOTTO_LOG_IF(V(++levels), bump(others) > 0) << bump(others);
    SOTTO_LOG_EVERY_N(INFO, bump(others)) << bump(others);
    SOTTO_PLOG(IN("off", INFO)) << bump(others);
  }
  CHECK(levels == 4);
  CHECK(others == 0);
  CHECK(log.take().empty());
}

TEST_CASE("a statement that is on evaluates each part once, in order") {
  support::session log(sotto::delivery_mode::sync, "9");
  int n = 0;
  SOTTO_LOG_IF(V(bump(n)), bump(n) == 2, "{}", bump(n)) << bump(n) << bump(n);
  SOTTO_LOG_IF(INFO, bump(n) == 0) << bump(n);
  SOTTO_LOG_EVERY_N(V(bump(n)), bump(n)) << bump(n);
  SOTTO_LOG_FIRST_N(V(0), bump(n)) << bump(n);
  SOTTO_LOG_EVERY_T(INFO, std::chrono::seconds(bump(n))) << bump(n);
  CHECK(log.take() == texts{"345", "9", "11", "13"});
}

TEST_CASE("an operand may be a view into a temporary, or a bit-field") {
  support::session log(support::each_mode());
  const auto text = [] { return std::string(40, 'x'); };
  struct {
    unsigned bits : 3;
  } packed{5};
  SOTTO_INFO("{} {}", std::string_view(text()), text().c_str());
  SOTTO_LOG(INFO) << std::string_view(text()) << ' ' << text().c_str();
  SOTTO_LOG_IF(INFO, packed.bits & 4U, "{}", packed.bits).with("bits", packed.bits) << packed.bits;
  CHECK(log.take() == texts{text() + ' ' + text(), text() + ' ' + text(), "55"});
}

TEST_CASE("a null C string is printed, not read") {
  support::session log(support::each_mode());
  const char* nothing = nullptr;
  SOTTO_INFO("{} {}", nothing, 1);
  SOTTO_LOG(INFO) << nothing << ' ' << 1;
  SOTTO_LOG(INFO) << std::hex << nothing << ' ' << 1;
  CHECK(log.take() == texts(3, "(null) 1"));
}

TEST_CASE("statements work in a constexpr function") {
  static_assert(doubled(2) == 4);
  support::session log(support::each_mode());
  volatile int three = 3;
  CHECK(doubled(three) == 6);
  CHECK(log.take() == texts{"doubling 3!"});
}

TEST_CASE(
    "the compiler does not fold a statement or SOTTO_IS_ON into a constant of its own accord") {
  support::session log;
  const bool on = SOTTO_IS_ON(INFO);
  static const bool once = [] {
    SOTTO_INFO("once");
    return true;
  }();
  const int generic = [](auto n) {
    SOTTO_LOG(INFO) << n;
    return n;
  }(7);
  CHECK((on && once && generic == 7));
  CHECK(log.take() == texts{"once", "7"});
}

TEST_CASE("a char array without a terminator is read only to its end") {
  support::session log(support::each_mode());
  const struct {
    char tag[2];
    char next[4];
  } packet{{'a', 'b'}, "xyz"};
  SOTTO_INFO("{} {}", packet.tag, packet.next) << packet.tag;
  SOTTO_INFO(fmt::runtime("{} {}"), packet.tag, packet.next) << std::hex << packet.tag;
  OUTCOME(SOTTO_FATAL("{} {}", packet.tag, packet.next) << packet.tag);
  CHECK(log.take() == texts(3, "ab xyzab"));
}

TEST_CASE("a record names its function, file and line") {
  support::session log(support::each_mode());
  sotto::capture lines({.format = "{function} {file}:{line}"});
  use_short_names();
  CHECK_THAT(lines.text(), support::StartsWith("use_short_names short_names.cpp:100\n"));
}

TEST_CASE("the short names are the same macros") {
  support::session log(support::each_mode(), "1");
  use_short_names();
  CHECK(log.take() == texts{"log", "vlog 1", "if", "every n", "first n", "every t", "dlog",
                            "plog: " + std::string(std::strerror(EDOM)) + " [33]",
                            "Check failed: 1 + 1 == 3 (2 vs. 3) sums"});
}

TEST_CASE("PLOG reports errno as it was before the operands ran") {
  support::session log(support::each_mode());
  const auto clobbering = [](const char* text) { return errno = EIO, text; };
  errno = ENOENT;
  SOTTO_PLOG(ERROR, "open {}", clobbering("a")) << clobbering(".txt");
  CHECK(log.take() == texts{fmt::format("open a.txt: {} [{}]", std::strerror(ENOENT), ENOENT)});
}

TEST_CASE("rate limits are exact across threads") {
  // The counters belong to the statements, so each mode needs statements of its own.
  const auto run = [](auto mode) {
    support::session log(mode());
    std::vector<std::thread> threads(8);
    for (auto& thread : threads) {
      thread = std::thread([] {
        for (int i = 0; i < 10'000; ++i) {
          SOTTO_LOG_EVERY_N(INFO, 10, "every");
          SOTTO_LOG_FIRST_N(INFO, 5, "first");
          SOTTO_LOG_EVERY_T(INFO, 24h, "daily");
        }
      });
    }
    for (auto& thread : threads) thread.join();
    const texts messages = log.take();
    CHECK(std::count(messages.begin(), messages.end(), "every") == 8'000);
    CHECK(std::count(messages.begin(), messages.end(), "first") == 5);
    CHECK(std::count(messages.begin(), messages.end(), "daily") == 1);
  };
  run([] { return sotto::delivery_mode::sync; });
  run([] { return sotto::delivery_mode::async; });
}

TEST_CASE("rate limits are defined at their edges") {
  support::session log;
  for (int i = 0; i < 3; ++i) {
    SOTTO_LOG_EVERY_N(INFO, 0, "every 0");
    SOTTO_LOG_EVERY_N(INFO, -1, "every -1");
    SOTTO_LOG_FIRST_N(INFO, 0, "first 0");
    SOTTO_LOG_FIRST_N(INFO, -1, "first -1");
    SOTTO_LOG_EVERY_N(INFO, 1, "a{}", i);
    SOTTO_LOG_EVERY_N(INFO, std::size_t{2}, "b{}", i);
    SOTTO_LOG_FIRST_N(INFO, 1, "c{}", i);
    SOTTO_LOG_EVERY_T(INFO, std::chrono::hours::max(), "d{}", i);
    SOTTO_LOG_EVERY_T(INFO, -0.5s, "e{}", i);
    SOTTO_LOG_EVERY_N(INFO, UINT64_MAX, "f{}", i);
  }
  CHECK(log.take() == texts{"a0", "b0", "c0", "d0", "e0", "f0", "a1", "e1", "a2", "b2", "e2"});
}

TEST_CASE("a rate limit counts only the calls that are on") {
  support::session log;
  const auto once = [](int i) { SOTTO_LOG_FIRST_N(DEBUG, 1) << i; };
  once(1);
  REQUIRE_FALSE(sotto::set_spec("debug"));
  once(2);
  once(3);
  CHECK(log.take() == texts{"2"});
}

}  // namespace
