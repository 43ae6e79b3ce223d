// The parts of spdlog's interface that same_as_spdlog_test.cpp cannot compare, most of them because
// Debian's spdlog is too old to have them.
#include <spdlog/fmt/bin_to_hex.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/ringbuffer_sink.h>
#include <spdlog/spdlog.h>
#include <spdlog/stopwatch.h>
#include <unistd.h>

#include <iostream>
#include <string>
#include <thread>
#include <vector>

#include "support/support.hpp"

#if __has_include(<systemd/sd-journal.h>)
#include <spdlog/sinks/systemd_sink.h>

// In place of libsystemd's, so that nothing reaches the system's journal.
extern "C" int(sd_journal_sendv)(const iovec* iov, int n) {
  for (int i = 0; i < n; ++i) {
    const std::string_view field(static_cast<const char*>(iov[i].iov_base), iov[i].iov_len);
    if (!field.starts_with("TID=")) std::cout << field << ';';
  }
  return 0;
}

CHILD_SCENARIO(journal) {
  spdlog::systemd_logger_mt("db")->log({"a.cc", 7, "f"}, spdlog::level::critical, "down {}", 1);
  spdlog::systemd_logger_mt("net", "app")->info("up");
}

TEST_CASE("the systemd sink gives the journal each record's fields") {
  CHECK(support::run_scenario("journal").out ==
        "MESSAGE=down 1;PRIORITY=2;SYSLOG_IDENTIFIER=db;CODE_FILE=a.cc;CODE_LINE=7;CODE_FUNC=f;"
        "MESSAGE=up;PRIORITY=6;SYSLOG_IDENTIFIER=app;");
}
#endif

namespace {

using namespace std::chrono_literals;
using spdlog::details::log_msg;
using support::ContainsSubstring;
using texts = std::vector<std::string>;

TEST_CASE("a derived logger can replay its backtrace through tracer_") {
  struct replaying_logger final : spdlog::logger {
    using logger::logger;
    texts replay() {
      texts kept;
      if (tracer_.enabled())
        tracer_.foreach_pop(
            [&](const log_msg& each) { kept.push_back(fmt::to_string(each.payload)); });
      return kept;
    }
  } log("replays");
  log.enable_backtrace(2);
  for (int i = 0; i < 3; ++i) log.debug("step {}", i);
  CHECK(log.replay() == texts{"step 1", "step 2"});
  CHECK(log.replay().empty());
}

TEST_CASE("a flag gets the calendar time only where the pattern or the program asks for it") {
  struct year_flag final : spdlog::custom_flag_formatter {
    void format(const log_msg&, const std::tm& time, spdlog::memory_buf_t& line) override {
      fmt::format_to(fmt::appender(line), "{}", time.tm_year);
    }
    std::unique_ptr<custom_flag_formatter> clone() const override {
      return std::make_unique<year_flag>();
    }
  };
  static_assert(std::is_base_of_v<spdlog::details::flag_formatter, year_flag>);
  spdlog::pattern_formatter format(spdlog::pattern_time_type::utc, "");
  const auto line_of_a_clone = [&format] {
    spdlog::memory_buf_t line;
    format.clone()->format({spdlog::log_clock::time_point(), {}, "", spdlog::level::info, ""},
                           line);
    return fmt::to_string(line);
  };
  format.add_flag<year_flag>('*').set_pattern("%*");
  CHECK(line_of_a_clone() == "0");
  format.need_localtime();
  CHECK(line_of_a_clone() == "70");
  format.set_pattern("%* %Y");
  CHECK(line_of_a_clone() == "70 1970");
  format.need_localtime(false);
  CHECK(line_of_a_clone() == "0 1900");
}

TEST_CASE("a file can be synced, and a failure to do so throws") {
  static_assert(std::is_same_v<spdlog::fmt_runtime_string<char>, decltype(fmt::runtime(""))>);
  const support::scratch_folder folder;
  spdlog::details::file_helper file;
  file.open(folder / "app.log");
  CHECK_NOTHROW(file.sync());
#ifdef __linux__
  file.open("/dev/null");
  CHECK_THROWS_AS(file.sync(), spdlog::spdlog_ex);
#endif
}

TEST_CASE("a header that the dialect lacks is an error that names it") {
  const auto compiled =
      support::compile({"-E", "-I", support::source("include/sotto/compat/for_spdlog"), "-include",
                        "spdlog/sinks/tcp_sink.h", "-xc++", "/dev/null"});
  CHECK(compiled.status != 0);
  CHECK_THAT(compiled.err, ContainsSubstring("has no <spdlog/sinks/tcp_sink.h>"));
}

TEST_CASE("flush_every flushes the registered loggers") {
  const support::scratch_folder folder;
  spdlog::basic_logger_mt("file", folder / "app.log")->info("buffered");
  spdlog::flush_every(5ms);
  CHECK(support::wait_until(
      [&] { return support::read_file(folder / "app.log").ends_with("buffered\n"); }));
  spdlog::flush_every(0s);
  spdlog::drop("file");
}

template <class... Args>
void forward_all(spdlog::logger& log, Args&&... args) {
  log.info(std::forward<Args>(args)...);
}

template <class... Args>
void forward_checked(spdlog::logger& log, spdlog::format_string_t<Args...> format, Args&&... args) {
  log.info(format, std::forward<Args>(args)...);
}

TEST_CASE("formats may be given as programs for C++17 and their wrappers give them") {
  const auto ring = std::make_shared<spdlog::sinks::ringbuffer_sink_st>(20);
  spdlog::logger log("wrapped", ring);
  log.set_formatter(
      std::make_unique<spdlog::pattern_formatter>("%v", spdlog::pattern_time_type::utc, ""));
  const char* const pointer = "pointer {}";
  log.info(pointer, 1);
  log.info(std::string("string {}"), 2);
  log.info(FMT_STRING("macro {}"), 3);
  forward_all(log, "forwarded {}", 4);
  forward_checked(log, "checked {}", 5);
  forward_checked(log, "{{checked}}");
  log.info("{:n}", spdlog::to_hex(std::string("ab")));
  log.info(static_cast<const char*>(nullptr));
  CHECK(ring->last_formatted() == texts{"pointer 1", "string 2", "macro 3", "forwarded 4",
                                        "checked 5", "{checked}", "61 62", "(null)"});
}

TEST_CASE("the flags for ids and elapsed time print their numbers") {
  spdlog::pattern_formatter format("%t %P %O %o %i %u");
  log_msg record(spdlog::log_clock::now() + 1h, {}, "", spdlog::level::info, "");
  spdlog::memory_buf_t line;
  format.format(record, line);
  line.clear();
  record.time += 2500ms;
  record.thread_id = 77;
  format.format(record, line);
  CHECK(fmt::to_string(line) == fmt::format("77 {} 2 2500 2500000 2500000000\n", getpid()));
}

TEST_CASE("a program's own names for the levels are printed and read") {
  CHECK(support::run({support::built("tests/spdlog/own_level_names")}).out ==
        "NOTE NTE one\nwarning WRN two\n");
}

TEST_CASE("a stopwatch prints its seconds") {
  const spdlog::stopwatch watch;
  std::this_thread::sleep_for(2ms);
  const double printed = std::stod(fmt::format("{:.3f}", watch));
  CHECK(printed >= 0.002);
  CHECK(printed <= watch.elapsed().count() + 0.001);
}

}  // namespace
