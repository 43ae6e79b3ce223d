// The spdlog dialect, as 0.2.0 released it.
#define SPDLOG_ACTIVE_LEVEL SPDLOG_LEVEL_DEBUG

#include <spdlog/async.h>
#include <spdlog/cfg/argv.h>
#include <spdlog/cfg/env.h>
#include <spdlog/fmt/bin_to_hex.h>
#include <spdlog/mdc.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/callback_sink.h>
#include <spdlog/sinks/daily_file_sink.h>
#include <spdlog/sinks/dist_sink.h>
#include <spdlog/sinks/dup_filter_sink.h>
#include <spdlog/sinks/hourly_file_sink.h>
#include <spdlog/sinks/null_sink.h>
#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/sinks/ringbuffer_sink.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/sinks/syslog_sink.h>
#include <spdlog/spdlog.h>
#include <spdlog/stopwatch.h>

#include <type_traits>

#include "steps.hpp"

using released::say;
using namespace std::chrono_literals;
namespace sinks = spdlog::sinks;

static_assert(SPDLOG_VERSION >= 11500);
static_assert(spdlog::level::trace == 0 && spdlog::level::critical == 5 && spdlog::level::off == 6);
static_assert(std::is_base_of_v<sinks::sink, sinks::syslog_sink_mt>);

namespace {

class own_sink final : public sinks::base_sink<std::mutex> {
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    std::cout << "own sink: " << fmt::to_string(line);
  }
  void flush_() override { std::cout << "flushed" << std::endl; }
};

class star_flag final : public spdlog::custom_flag_formatter {
 public:
  void format(const spdlog::details::log_msg&, const std::tm&, spdlog::memory_buf_t& to) override {
    to.push_back('*');
  }
  std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<star_flag>();
  }
};

}  // namespace

STEP(spdlog_levels) {
  spdlog::set_pattern("[%n] [%l] %v");
  const auto db = spdlog::stdout_logger_mt("db");
  db->critical("critical");
  db->error("error {}", 1);
  db->warn("warn");
  db->info("connected to {}", "orders");
  db->debug("debug");
  db->log(spdlog::level::trace, "trace");
  say("should_log", db->should_log(spdlog::level::debug));
}

STEP(spdlog_load_levels) {
  const char* words[] = {"app", "SPDLOG_LEVEL=info"};
  spdlog::cfg::load_argv_levels(2, words);
  spdlog::cfg::load_env_levels();
}

STEP(spdlog_registry) {
  spdlog::set_default_logger(spdlog::stdout_color_mt("main"));
  spdlog::set_pattern("%s %! [%-8l] %L %n %v");
  spdlog::set_level(spdlog::level::trace);
  spdlog::flush_on(spdlog::level::warn);
  spdlog::flush_every(1h);
  SPDLOG_TRACE("compiled out {}", released::noisy(1));
  SPDLOG_DEBUG("macro {}", 1);
  SPDLOG_LOGGER_WARN(spdlog::get("main"), "named");
  spdlog::set_pattern("%v|%&");
  spdlog::mdc::put("request", "7");
  spdlog::info("{:n}", spdlog::to_hex(std::string("ab")));
  spdlog::mdc::clear();
  spdlog::set_error_handler([](const std::string&) { std::cout << "handler" << std::endl; });
  spdlog::info(fmt::runtime("{} {}"), 1);
  spdlog::set_level(spdlog::level::info);
  spdlog::enable_backtrace(2);
  for (int i = 1; i <= 3; ++i) spdlog::debug("held {}", i);
  spdlog::dump_backtrace();
  spdlog::drop("main");
  say("dropped", spdlog::get("main") == nullptr, spdlog::stopwatch().elapsed() >= 0s);
  spdlog::shutdown();
}

STEP(spdlog_sinks) {
  const auto ring = std::make_shared<sinks::ringbuffer_sink_mt>(1);
  const auto once = std::make_shared<sinks::dup_filter_sink_mt>(1h);
  once->add_sink(std::make_shared<sinks::ostream_sink_mt>(std::cout));
  const auto callback = std::make_shared<sinks::callback_sink_mt>([](const auto& message) {
    std::cout << "callback: " << fmt::to_string(message.payload) << '\n';
  });
  callback->set_level(spdlog::level::warn);
  const auto group = std::make_shared<sinks::dist_sink_mt>();
  group->set_sinks({std::make_shared<own_sink>(), std::make_shared<sinks::null_sink_mt>()});
  spdlog::logger log("many", {ring, once, callback, group});
  auto formatter = std::make_unique<spdlog::pattern_formatter>();
  formatter->add_flag<star_flag>('*').set_pattern("%* %v");
  log.set_formatter(std::move(formatter));
  log.info("same");
  log.info("same");
  log.warn("other");
  log.flush();
  std::cout << "ring: " << ring->last_formatted().at(0) << std::flush;
}

STEP(spdlog_files) {
  spdlog::set_pattern("%v");
  spdlog::basic_logger_mt("basic", "files/basic.log")->info("basic");
  spdlog::daily_logger_mt("daily", "dated/daily.log")->info("daily");
  spdlog::hourly_logger_mt("hourly", "dated/hourly.log")->info("hourly");
  const auto rotating = spdlog::rotating_logger_mt("rotating", "files/rotating.log", 10, 1);
  for (int i = 1; i <= 3; ++i) rotating->info("record {}", i);
}

STEP(spdlog_async) {
  spdlog::init_thread_pool(128, 1);
  spdlog::set_pattern("[%n] %v");
  const auto made = spdlog::create_async<sinks::stdout_sink_mt>("made");
  const auto own =
      std::make_shared<spdlog::async_logger>("own", made->sinks().front(), spdlog::thread_pool(),
                                             spdlog::async_overflow_policy::overrun_oldest);
  made->info("queued {}", 1);
  made->flush();
  own->info("queued {}", 2);
}
