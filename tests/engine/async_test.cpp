// Async delivery loses nothing, keeps order, and never makes the program hang.
#include <fmt/ranges.h>
#include <unistd.h>
#include <chrono>

#include <atomic>
#include <sotto/detail/delivery/queue.hpp>
#include <sotto/log.hpp>
#include <span>
#include <thread>

#include "support/session.hpp"
#include "support/support.hpp"
#include "support/thread_state.hpp"

namespace {

using namespace std::chrono_literals;
using sotto::delivery_mode;
using support::texts;

constexpr std::size_t ring_size = 512 * 1024;

// Holds up the sinks until it is released, so that records wait for them.
class stalled_sink {
 public:
  stalled_sink()
      : sink_(sotto::add_sink([this](const sotto::record&) {
          stalled_ = true;
          while (!released_) std::this_thread::sleep_for(1ms);
        })) {
    SOTTO_INFO("stall");
    REQUIRE(support::wait_until([this] { return stalled_.load(); }));
  }
  ~stalled_sink() { release(); }
  void release() { released_ = true; }

 private:
  std::atomic<bool> stalled_{false};
  std::atomic<bool> released_{false};
  sotto::sink_handle sink_;
};

struct holds_a_pointer {
  const std::string* text;
};
std::ostream& operator<<(std::ostream& stream, holds_a_pointer value) {
  return stream << *value.text;
}

}  // namespace

template <>
struct fmt::formatter<holds_a_pointer> : fmt::formatter<std::string> {
  auto format(holds_a_pointer value, fmt::format_context& context) const {
    return fmt::formatter<std::string>::format(*value.text, context);
  }
};

namespace {

void log_borrowed_data_then_free_it() {
  std::string text(40, 't');
  std::string format = "run-time format, too long for a small string: {}";
  std::vector<int> numbers{1, 2, 3};
  char buffer[] = "buffer";
  const auto& looks_like_a_literal = std::as_const(buffer);
  SOTTO_INFO("{} {} {}", std::string_view(text), text.c_str(), looks_like_a_literal);
  SOTTO_INFO("{} {} {}", std::span(numbers), fmt::join(numbers, "+"), holds_a_pointer{&text});
  SOTTO_LOG(INFO) << std::string_view(text) << holds_a_pointer{&text} << looks_like_a_literal;
  SOTTO_INFO(fmt::runtime(format), 1);
  sotto::log_text(sotto::level::info, format, 1, text);
  std::fill(text.begin(), text.end(), '?');
  std::fill(format.begin(), format.end(), '?');
  std::fill(numbers.begin(), numbers.end(), 0);
  buffer[0] = '?';
}

template <class Work>
void run_threads(int count, const Work& work) {
  std::vector<std::thread> threads;
  threads.reserve(static_cast<std::size_t>(count));
  for (int id = 0; id < count; ++id) threads.emplace_back(work, id);
  for (auto& thread : threads) thread.join();
}

// Do the messages count 0, 1, 2... up to `count`?
bool counts_up(const texts& messages, std::size_t count) {
  for (std::size_t i = 0; i < messages.size(); ++i) {
    if (std::stoul(messages[i]) != i) return false;
  }
  return messages.size() == count;
}

long reported_drops(const texts& messages) {
  constexpr std::string_view report = "sotto dropped ";
  long total = 0;
  for (const std::string& message : messages)
    total += message.starts_with(report) ? std::stol(message.substr(report.size())) : 0;
  return total;
}

CHILD_SCENARIO(logs_100000_records) {
  for (int i = 0; i < 100'000; ++i) SOTTO_INFO("{}", i);
  if (args.at(0) == "exit") std::exit(0);
  if (args.at(0) == "exit on a thread") std::thread([] { std::exit(0); }).join();
}

TEST_CASE("a queued record does not refer to the caller's data") {
  support::session log(delivery_mode::sync);
  SOTTO_INFO("stall");
  log_borrowed_data_then_free_it();
  const texts expected = log.take();
  REQUIRE(expected.size() == 6);

  REQUIRE_FALSE(sotto::configure({.mode = delivery_mode::async}));
  stalled_sink sink;
  log_borrowed_data_then_free_it();
  sink.release();
  CHECK(log.take() == expected);
}

TEST_CASE("under block, a thread sleeps on a full backlog and loses nothing") {
  support::session log(delivery_mode::async);
  constexpr std::size_t total = 5'000;
  const std::string padding(1'000, ' ');
  stalled_sink sink;
  std::atomic<std::size_t> logged{0};
  std::atomic<pid_t> id{0};
  std::thread producer([&] {
    for (id = gettid(); logged < total; ++logged) SOTTO_INFO("{}{}", logged.load(), padding);
  });
  // It also sleeps for moments on the way, so it must be found asleep often at one record.
  std::size_t record = 0;
  int looks = 0;
  CHECK(support::wait_until([&] {
    if (const std::size_t now = logged; std::exchange(record, now) != now) looks = 0;
    return record * padding.size() > ring_size / 2 && support::is_asleep(id) && ++looks == 50;
  }));
  // The backlog takes what was in the ring when it became full, and what was on its way there.
  CHECK(logged * padding.size() <= 3 * ring_size);
  sink.release();
  producer.join();
  const texts messages = log.take();
  CHECK(counts_up({messages.begin() + 1, messages.end()}, total));
}

TEST_CASE("under drop, every record is written or reported, and a FATAL is always written") {
  support::session log(delivery_mode::async);
  REQUIRE_FALSE(sotto::configure({.overflow = sotto::overflow_policy::drop}));
  const std::string padding(1'000, ' ');
  stalled_sink sink;
  const auto flood = [&](int) {
    for (int i = 0; i < 4'000; ++i) SOTTO_INFO("record{}", padding);
  };
  run_threads(2, flood);
  flood(0);
  std::thread releaser([&] {
    std::this_thread::sleep_for(50ms);
    sink.release();
  });
  CHECK(OUTCOME(SOTTO_FATAL("fatal{}", padding)) == "fatal" + padding);
  releaser.join();

  const texts messages = log.take();
  const long reported = reported_drops(messages);
  CHECK(reported > 0);
  CHECK(std::count(messages.begin(), messages.end(), "record" + padding) + reported == 12'000);
  CHECK(std::count(messages.begin(), messages.end(), "fatal" + padding) == 1);
}

TEST_CASE("records near or above the size of the ring arrive whole and in order") {
  support::session log(support::each_mode());
  texts expected;
  for (const std::size_t size : {ring_size / 4, ring_size / 2, ring_size, 3 * ring_size}) {
    for (const std::size_t length : {size - 100, size - 40, size, size + 1}) {
      const std::string text(length, static_cast<char>('a' + expected.size() % 26));
      SOTTO_INFO("{}", text);
      SOTTO_INFO("small");
      SOTTO_LOG(INFO) << text << 1;
      expected.insert(expected.end(), {text, "small", text + "1"});
    }
  }
  const bool same = log.take() == expected;  // too long to print
  CHECK(same);
}

TEST_CASE("while the sink stalls, records too large for the ring take bounded memory") {
  support::session log(delivery_mode::async);
  REQUIRE_FALSE(sotto::configure({.overflow = sotto::overflow_policy::drop}));
  const std::string text(2 * ring_size, 'x');
  stalled_sink sink;
  for (int i = 0; i < 20; ++i) SOTTO_INFO("{}", text);
  sink.release();
  const texts messages = log.take();
  // The thread's queue and the sinks' backlog each hold 4 MiB.
  const auto arrived = std::count(messages.begin(), messages.end(), text);
  CHECK((arrived >= 4 && arrived <= 8));
  CHECK(arrived + reported_drops(messages) == 20);
}

TEST_CASE("records too large for the ring count towards waking the writer, and towards shedding") {
  sotto::detail::thread_queue queue;
  queue.set_limits(ring_size, false);
  auto producer = queue.make_writer();
  const std::string items(900'000, 'x');
  std::vector<int> quarters;
  for (int i = 0; i < 3; ++i) {
    REQUIRE(queue.push(producer, 1, {1, 0, items}, false) == decltype(queue)::outcome::queued);
    quarters.push_back(queue.sheds(producer) ? 2 : queue.is_quarter_full() ? 1 : 0);
  }
  CHECK(quarters == std::vector{0, 1, 2});

  queue.take_snapshot();
  const sotto::detail::cycle_clock clock;
  while (queue.peek(clock)) queue.consume([](const auto&, auto) {}, true);
  queue.release();
  CHECK_FALSE(queue.is_quarter_full());
}

TEST_CASE("every record arrives at exit, with no shutdown call") {
  const std::string ending = GENERATE("return", "exit", "exit on a thread");
  const support::scratch_folder folder;
  const auto child =
      support::run_scenario("logs_100000_records", {.env = {{"SOTTO_MODE", "async"},
                                                            {"SOTTO_FILE", folder / "log"},
                                                            {"SOTTO_FORMAT", "{message}"}},
                                                    .args = {ending}});
  CAPTURE(ending, child);
  CHECK(child.status == 0);
  CHECK(counts_up(support::read_lines(folder / "log"), 100'000));
}

TEST_CASE("flush returns with every earlier record written, while other threads keep logging") {
  const support::scratch_folder folder;
  REQUIRE_FALSE(sotto::configure({.mode = support::each_mode(),
                                  .overflow = sotto::overflow_policy::block,
                                  .file = folder / "log",
                                  .format = "{message}",
                                  .flush = sotto::level::error}));
  std::atomic<bool> done{false};
  std::atomic<std::uintmax_t> bytes_logged{0};
  const auto log_until_done = [&] {
    for (; !done; bytes_logged += 2) SOTTO_INFO("x");
  };
  std::thread first(log_until_done);
  std::thread second(log_until_done);
  for (std::uintmax_t round = 0; round < 10; ++round) {
    while (bytes_logged <= 100 * round) std::this_thread::yield();
    const std::uintmax_t earlier = bytes_logged;
    sotto::flush();
    CHECK(std::filesystem::file_size(folder / "log") >= earlier);
  }
  done = true;
  first.join();
  second.join();
  REQUIRE_FALSE(sotto::configure({.file = "", .format = "text", .flush = sotto::level::all}));
}

TEST_CASE("queued records of several threads are merged by time") {
  support::session log(delivery_mode::async);
  stalled_sink sink;
  constexpr int turns = 60;
  std::atomic<int> turn{0};
  run_threads(3, [&](int id) {
    for (int mine = id; mine < turns; mine += 3) {
      while (turn != mine) std::this_thread::sleep_for(50us);
      SOTTO_INFO("{}", mine);
      std::this_thread::sleep_for(50us);
      ++turn;
    }
  });
  sink.release();
  const texts messages = log.take();
  CHECK(counts_up({messages.begin() + 1, messages.end()}, turns));
}

TEST_CASE("a thread's order is kept while the mode changes under it") {
  support::session log;
  constexpr std::size_t total = 20'000;
  std::atomic<bool> done{false};
  std::thread producer([&] {
    for (std::size_t i = 0; i < total; ++i) SOTTO_INFO("{}", i);
    done = true;
  });
  while (!done) {
    CHECK_FALSE(sotto::configure({.mode = delivery_mode::async}));
    std::this_thread::sleep_for(200us);
    CHECK_FALSE(sotto::configure({.mode = delivery_mode::sync}));
    std::this_thread::sleep_for(200us);
  }
  producer.join();
  CHECK(counts_up(log.take(), total));
}

CHILD_SCENARIO(has_an_unruly_sink) {
  const std::string& habit = args.at(0);
  const auto sink = sotto::add_sink([&](const sotto::record& record) {
    if (habit == "throws") throw std::runtime_error("no way");
    if (habit == "flushes") sotto::flush();
    if (habit == "logs") SOTTO_INFO("saw {}", record.message);
    if (habit == "floods") {
      for (int i = 0; i < 1'000; ++i) SOTTO_INFO("{:1000}", "flood");
    }
  });
  SOTTO_INFO("outer");
  SOTTO_INFO("later");
  sotto::flush();
}

TEST_CASE("a sink may log, flush or throw") {
  const std::string habit = GENERATE("logs", "floods", "flushes", "throws");
  const auto child = support::run_scenario("has_an_unruly_sink",
                                           {.env = {{"SOTTO_MODE", support::each_mode_name()},
                                                    {"SOTTO_CONSOLE", "stdout"},
                                                    {"SOTTO_FORMAT", "<{message}>"}},
                                            .args = {habit}});
  CAPTURE(habit, child.err);
  CHECK(child.status == 0);
  CHECK(support::count(child.out, "<outer>\n") == 1);
  CHECK(support::count(child.out, "<later>\n") == 1);
  CHECK(support::count(child.out, "<saw ") == (habit == "logs" ? 2 : 0));
  CHECK(support::count(child.out, "<flood") == (habit == "floods" ? 2'000 : 0));
  CHECK(support::count(child.err, "no way") == (habit == "throws" ? 1 : 0));
}

}  // namespace
