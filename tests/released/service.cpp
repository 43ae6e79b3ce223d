// What 0.2.0 added to the outputs: settings, sinks' specs, subscriptions, bridges and counters.
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <sotto/configure.hpp>
#include <sotto/journald.hpp>
#include <sotto/relay.hpp>
#include <sotto/sink.hpp>
#include <sotto/stats.hpp>
#include <sotto/subscription.hpp>
#include <string>
#include <thread>

#include "steps.hpp"

using released::say;
using namespace std::chrono_literals;

static_assert(static_cast<int>(sotto::child_delivery::inherit) == 0 &&
              static_cast<int>(sotto::child_delivery::sync) == 1);
static_assert(static_cast<int>(sotto::after_fatal::stop) == 0 &&
              static_cast<int>(sotto::after_fatal::go_on) == 1);
static_assert(SOTTO_IS_PACKAGED == 0 || SOTTO_IS_PACKAGED == 1);

namespace {

void set(const sotto::settings& wanted) {
  const std::optional<std::string> error = sotto::configure(wanted);
  if (error) say("refused:", error->substr(0, error->find(':')));
}

void print_path(const std::string& path) {
  std::cout << "finished " << path.substr(path.rfind('/') + 1) << std::endl;
}

// Each field is a line "NAME=value", or a name's line, 8 bytes of size, and the value's line.
void print_journal_entry(std::string_view rest) {
  while (!rest.empty()) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(line.size() + 1);
    std::cout << line;
    if (line.find('=') == line.npos) {
      const std::size_t size = static_cast<unsigned char>(rest[0]);
      std::cout << '=' << rest.substr(8, size);
      rest.remove_prefix(8 + size + 1);
    }
    std::cout << '\n';
  }
}

// A logger with a level and an output of its own, as <sotto/relay.hpp> shows.
class own_logger final : sotto::relay::target {
 public:
  void log(sotto::level level, int line, int number) {
    const bool is_on = level <= sotto::level::info;
    if (!is_on && !relay_.is_asked_for(level)) return;
    const sotto::relay::statement here{.file = "lib/own.cc",
                                       .function = "work",
                                       .line = line,
                                       .level = level,
                                       .has_literal_place = true,
                                       .is_on = is_on,
                                       .may_queue = true,
                                       .note = 9};
    if (const sotto::relay::pending pending = relay_.offer(here, "number {}", number)) {
      const std::string message = "number " + std::to_string(number);
      if (relay_.finish(pending, here, message)) write(message, here.note);
    }
  }

  void log_at_once(std::string_view message) {
    const sotto::relay::statement here{.may_queue = false, .time = {}};
    if (relay_.finish(relay_.offer(here), here, message)) write(message, 0);
  }

  void mark() {
    if (!relay_.queue_note(1)) write("", 1);
    relay_.settle();
    relay_.await_target();
    sotto::relay::settle_all();
  }

 private:
  static void write(std::string_view message, int note) {
    std::cout << "own output, note " << note << ": " << message << std::endl;
  }
  void write_queued(const sotto::record& each, std::uint8_t note) override {
    write(each.message, note);
  }
  void flush_queued() override {}

  sotto::relay relay_{"own", *this};
};

}  // namespace

STEP(later_members) {
  const sotto::settings all{.explain = false,
                            .console_spec = "console_spec",
                            .child_mode = sotto::child_delivery::sync,
                            .exit_timeout = 1ms,
                            .fields = "fields",
                            .redact = "redact",
                            .queue_size = 2,
                            .flush_on_term = true,
                            .file_age = 3s,
                            .file_permissions = 4,
                            .file_on_rotate = print_path,
                            .control = false};
  say(*all.console_spec, all.exit_timeout->count(), *all.fields, *all.redact, *all.queue_size,
      *all.flush_on_term, all.file_age->count(), *all.file_permissions, *all.control);
  for (const sotto::file_sink& file :
       {sotto::file_sink{}, {"path", 1, 2, sotto::rotation_period::none, 3s, 4, print_path}}) {
    say("file_sink", file.age.count(), file.permissions.value_or(-1), !!file.on_rotate);
  }
  for (const sotto::sink_options& how :
       {sotto::sink_options{}, {sotto::level::info, "text", "spec", true}}) {
    say("sink_options", how.spec, how.exclusive);
  }
  const auto [written, dropped, lost, blocked] = sotto::statistics{1, 2, 3, 4};
  say("statistics", written, dropped, lost, blocked);
  say("journald_sink", sotto::journald_sink{"socket"}.socket);
}

STEP(set_console_spec) { set({.console_spec = "warning"}); }
STEP(set_sync_child) { set({.child_mode = sotto::child_delivery::sync}); }
STEP(set_limits) { set({.exit_timeout = 30s, .queue_size = 16 << 10}); }
STEP(set_fields) { set({.fields = "service=api,env=test"}); }
STEP(set_redact) { set({.redact = "password"}); }
STEP(set_flush_on_term) { set({.flush_on_term = true}); }
STEP(set_age) { set({.file_age = 24h}); }
STEP(set_permissions) { set({.file_permissions = 0640}); }
STEP(set_on_rotate) { set({.file_on_rotate = print_path}); }
STEP(set_control) { set({.control = true}); }

STEP(set_later_bad_values) {
  set({.console_spec = "conn=loud"});
  set({.exit_timeout = 25h});
  set({.fields = "no value"});
  set({.queue_size = 1});
  set({.file_age = -1s});
  set({.file_permissions = 010000});
}

STEP(get_spec) { say('[' + sotto::get_spec() + ']'); }

STEP(own_spec) {
  sotto::add_sink(sotto::console_sink{}, {.format = "own: {message}", .spec = "off,@db=1"})
      .release();
}

STEP(exclusive) {
  sotto::add_sink(sotto::file_sink{.path = "audit.log"},
                  {.format = "{message}", .spec = "off,@db*=debug", .exclusive = true})
      .release();
}

STEP(dated_sink) {
  sotto::add_sink(sotto::file_sink{.path = "sink/%Y.log",
                                   .size = 1024,
                                   .age = 24h,
                                   .permissions = 0600,
                                   .on_rotate = print_path},
                  {.format = "{message}"})
      .release();
}

STEP(subscription) {
  sotto::subscription records({.format = "{level} {message}", .spec = "debug"});
  sotto::subscription small({}, 1024);
  say("waiting:", records.wait(0ms), "error:", records.error().has_value());
  SOTTO_INFO("one");
  SOTTO_DEBUG("two");
  say("waiting:", records.wait(1min));
  sotto::flush();
  const std::size_t drained =
      records.drain([](const sotto::record& each) { std::cout << each.message << '\n'; });
  say("drained", drained, "dropped", records.dropped());
  SOTTO_INFO("{}", std::string(2000, 'x'));
  sotto::flush();
  say("the small one dropped", small.dropped());
  const sotto::subscription refused({.spec = "conn=loud"});
  say("error:", refused.error().has_value());
}

STEP(log_record) {
  const sotto::field fields[] = {{"attempt", std::int64_t{3}}, {"peer", std::string_view("db1")}};
  const sotto::scoped_field request("request", 7);
  sotto::log_record({.level = sotto::level::warning,
                     .time = decltype(sotto::record::time)(86400s),
                     .file = "lib/tool.py",
                     .line = 7,
                     .function = "connect",
                     .channel = "python",
                     .context = "retry",
                     .message = "text {}",
                     .fields = fields});
  sotto::log_record({.level = sotto::level::debug, .message = "debug"});
}

STEP(log_fatal_record) {
  sotto::log_record({.level = sotto::level::fatal, .message = "go on"}, sotto::after_fatal::go_on);
  FAILING(sotto::log_record({.level = sotto::level::fatal, .message = "stop"}));
}

STEP(relay) {
  own_logger logger;
  for (int i = 1; i <= 2; ++i) logger.log(sotto::level::info, 1, i);
  logger.log(sotto::level::debug, 2, 3);
  logger.mark();
  logger.log_at_once("at once");
}

STEP(relay_facts) {
  say("async", sotto::relay::is_async(), "console", sotto::relay::has_console());
  sotto::process_wide<int>("released") = 5;
  say("process_wide", sotto::process_wide<int>("released"));
}

STEP(stats) {
  sotto::flush();
  const sotto::statistics counts = sotto::stats();
  say("written", counts.written, "dropped", counts.dropped, "lost", counts.lost, "blocked",
      counts.blocked);
}

STEP(open_journal) {
  static const int journal = socket(AF_UNIX, SOCK_DGRAM, 0);
  const sockaddr_un address{.sun_family = AF_UNIX, .sun_path = "journal.socket"};
  if (bind(journal, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) std::abort();
  sotto::add_sink(sotto::journald_sink{.socket = "journal.socket"}).release();
  std::atexit([] {
    sotto::flush();
    char bytes[1024];
    for (ssize_t size = 0; (size = recv(journal, bytes, sizeof bytes, MSG_DONTWAIT)) > 0;)
      print_journal_entry({bytes, static_cast<std::size_t>(size)});
    unlink("journal.socket");
  });
}

STEP(sigterm) {
  kill(getpid(), SIGTERM);
  std::this_thread::sleep_for(1min);
}

#line 50 "src/till.cc"
STEP(until_stopped) {
  for (int i = 0; i < 6000 && access("stop", F_OK) != 0; ++i) {
    SOTTO_INFO("open");
    SOTTO_LOG(IN("payment", DEBUG), "charged").with("cents", 995);
    std::this_thread::sleep_for(10ms);
  }
}
