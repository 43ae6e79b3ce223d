// The console on a real terminal, and syslog on a socket that the test itself listens on.
#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <syslog.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <optional>
#include <sotto/log.hpp>
#include <sotto/sink.hpp>
#include <sotto/stats.hpp>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "support/logging.hpp"
#include "support/skipped_time.hpp"
#include "support/support.hpp"

namespace {

using strings = std::vector<std::string>;
using support::ContainsSubstring;

// What a scenario shows on a terminal that is its stderr.
std::string shown_on_terminal(const char* scenario, support::environment env) {
  const int screen = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
  REQUIRE((screen >= 0 && grantpt(screen) == 0 && unlockpt(screen) == 0));
  const int device = open(ptsname(screen), O_RDWR | O_NOCTTY | O_CLOEXEC);
  termios modes{};
  REQUIRE(tcgetattr(device, &modes) == 0);
  cfmakeraw(&modes);
  tcsetattr(device, TCSANOW, &modes);

  env.emplace("TERM", "xterm");
  env.emplace("SOTTO_FORMAT", "{message}");
  support::run_scenario(scenario, {.env = std::move(env), .err_fd = device});
  close(device);
  std::string shown;
  for (char byte = 0; read(screen, &byte, 1) == 1;) shown += byte;
  close(screen);
  return shown;
}

class syslog_server {
 public:
  explicit syslog_server(std::string path) : path_(std::move(path)) {
    sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
    path_.copy(address.sun_path, sizeof address.sun_path - 1);
    REQUIRE(bind(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
  }
  syslog_server(const syslog_server&) = delete;
  syslog_server& operator=(const syslog_server&) = delete;
  ~syslog_server() {
    close(socket_);
    unlink(path_.c_str());
  }

  strings received() const {
    sotto::flush();
    return receive(0);
  }

  // Takes what has come, and waits until that is at least `count` datagrams.
  strings receive(std::size_t count) const {
    strings datagrams;
    std::string buffer(1 << 20, '\0');
    for (ssize_t size = 0; (size = recv(socket_, buffer.data(), buffer.size(),
                                        datagrams.size() < count ? 0 : MSG_DONTWAIT)) > 0;) {
      datagrams.emplace_back(buffer, 0, static_cast<std::size_t>(size));
    }
    return datagrams;
  }

 private:
  std::string path_;
  int socket_ = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
};

sotto::sink_handle add_syslog(const std::string& socket) {
  return sotto::add_sink(
      sotto::syslog_sink{.name = "app", .facility = LOG_LOCAL3, .socket = socket},
      {.format = "{message}"});
}

std::string datagram(int severity, std::string_view text) {
  return fmt::format("<{}>app[{}]: {}", LOG_LOCAL3 | severity, getpid(), text);
}

}  // namespace

CHILD_SCENARIO(logs_three_levels) {
  SOTTO_ERROR("e");
  SOTTO_WARNING("w");
  SOTTO_INFO("i");
}

TEST_CASE("a terminal gets colour, and each line resets it") {
  CHECK(shown_on_terminal("logs_three_levels",
                          {{"SOTTO_MODE", support::each_mode_name()}, {"NO_COLOR", ""}}) ==
        "\x1b[31me\x1b[0m\n\x1b[33mw\x1b[0m\ni\n");
}

TEST_CASE("nothing else gets colour") {
  const std::string plain = "e\nw\ni\n";
  CHECK(shown_on_terminal("logs_three_levels", {{"NO_COLOR", "1"}}) == plain);
  CHECK(shown_on_terminal("logs_three_levels", {{"TERM", "dumb"}}) == plain);
  CHECK_THAT(shown_on_terminal("logs_three_levels", {{"SOTTO_FORMAT", "json"}}),
             support::StartsWith("{") && !ContainsSubstring("\x1b"));
  CHECK(support::run_scenario("logs_three_levels",
                              {.env = {{"TERM", "xterm"}, {"SOTTO_FORMAT", "{message}"}}})
            .err == plain);

  const support::scratch_folder folder;
  CHECK_THAT(shown_on_terminal("logs_three_levels",
                               {{"SOTTO_FILE", folder / "app.log"}, {"SOTTO_CONSOLE", "stderr"}}),
             ContainsSubstring("\x1b"));
  CHECK(support::read_file(folder / "app.log") == plain);
}

CHILD_SCENARIO(adds_a_console) {
  const auto handle =
      sotto::add_sink(sotto::console_sink{.target = sotto::console_target::standard_output},
                      {.level = sotto::level::warning, .format = "{level}"});
  scenario_logs_three_levels(args);
}

TEST_CASE("a console sink has its own stream, level and format") {
  const auto child =
      support::run_scenario("adds_a_console", {.env = {{"SOTTO_MODE", support::each_mode_name()}}});
  CHECK(child.out == "error\nwarning\n");
  CHECK(support::lines_of(child.err).size() == 3);
}

TEST_CASE("syslog gets one datagram a record, with its facility, severity and name") {
  const support::quiet_console quiet(support::each_mode(), "1");
  const support::scratch_folder folder;
  const syslog_server server(folder / "socket");
  const auto handle = add_syslog(folder / "socket");
  SOTTO_ERROR("e");
  SOTTO_WARNING("w");
  SOTTO_INFO("100%s \x1b");
  SOTTO_DEBUG("two\nlines");
  CHECK(server.received() == strings{datagram(LOG_ERR, "e"), datagram(LOG_WARNING, "w"),
                                     datagram(LOG_INFO, "100%s \\x1b"),
                                     datagram(LOG_DEBUG, "two\n    lines")});
}

TEST_CASE("syslog resumes when its daemon is back, with a count of what was lost") {
  const support::quiet_console quiet(support::each_mode());
  const support::scratch_folder folder;
  std::optional<syslog_server> server(folder / "socket");
  const auto handle = add_syslog(folder / "socket");
  SOTTO_INFO("first");
  CHECK(server->received().size() == 1);

  server.reset();
  for (int i = 0; i < 3; ++i) SOTTO_INFO("lost");
  sotto::flush();
  server.emplace(folder / "socket");
  SOTTO_INFO("back");
  const strings received = server->received();
  CHECK(received.size() == 2);
  CHECK_THAT(fmt::format("{}", fmt::join(received, "|")),
             ContainsSubstring("sotto lost 3 records") && ContainsSubstring("]: back"));
}

CHILD_SCENARIO(reuses_the_syslog_descriptor) {
  auto handle = add_syslog(args.at(0));
  sockaddr address{};
  socklen_t size = sizeof address;
  int reused = 1023;  // the sink's socket is the highest
  while (reused > 2 && getsockname(reused, &address, &size) != 0) --reused;
  closefrom(3);
  std::array<int, 2> own{};
  if (socketpair(AF_UNIX, SOCK_DGRAM, 0, own.data()) != 0 || dup2(own[0], reused) < 3) return;
  if (args.at(1) == "logs") SOTTO_INFO("for the daemon");
  handle.remove();
  char byte = 0;
  fmt::print("{}", send(reused, "!", 1, 0) == 1 && recv(own[1], &byte, 1, 0) == 1 && byte == '!');
}

TEST_CASE("syslog neither writes to nor closes a descriptor that the host has taken over") {
  const support::scratch_folder folder;
  const syslog_server server(folder / "socket");
  const std::string action = GENERATE("logs", "only removes the sink");
  CHECK(support::run_scenario("reuses_the_syslog_descriptor", {.args = {folder / "socket", action}})
            .out == "true");
  CHECK(server.received().size() == (action == "logs" ? 1U : 0U));
}

TEST_CASE("a syslog daemon that pauses loses nothing") {
  const support::quiet_console quiet(support::each_mode());
  const support::scratch_folder folder;
  const syslog_server server(folder / "socket");
  const auto handle = add_syslog(folder / "socket");
  constexpr std::size_t logged = 5000;
  const std::uint64_t written_before = sotto::stats().written;
  std::thread producer([] {
    for (std::size_t i = 0; i < logged; ++i) SOTTO_INFO("{:>500}", i);
  });
  CHECK(support::wait_until([&] { return sotto::stats().written != written_before; }));
  support::skip_time(std::chrono::seconds(2));
  CHECK(server.receive(logged).size() == logged);
  producer.join();
}

TEST_CASE(
    "a syslog daemon that has stalled does not stop the program, and its losses are counted") {
  const support::quiet_console quiet(support::each_mode());
  const support::scratch_folder folder;
  const syslog_server server(folder / "socket");
  const auto handle = add_syslog(folder / "socket");
  constexpr std::size_t logged = 3000;
  const std::uint64_t lost_before = sotto::stats().lost;
  {
    const auto time = support::flying_time();
    for (std::size_t i = 0; i < logged; ++i) SOTTO_INFO("{:>2000}", i);
    sotto::flush();
  }
  const std::size_t lost = sotto::stats().lost - lost_before;
  CHECK((lost > 0 && logged - lost > 2000));  // 4 MiB are held for it
  CHECK(server.receive(logged - lost).size() == logged - lost);
  SOTTO_INFO("reading again");
  CHECK_THAT(fmt::format("{}", fmt::join(server.received(), "|")),
             ContainsSubstring(fmt::format("sotto lost {} records", lost)));
}

TEST_CASE("a record too long for syslog goes in parts, cut between characters") {
  const support::quiet_console quiet;
  const support::scratch_folder folder;
  const syslog_server server(folder / "socket");
  const auto handle = add_syslog(folder / "socket");
  const auto repeated = [](std::size_t count) {
    return fmt::format("{}", fmt::join(strings(count, "中"), ""));
  };
  SOTTO_INFO("{}", repeated(3000));
  CHECK((server.received() ==
         strings{datagram(LOG_INFO, repeated(2666)), datagram(LOG_INFO, repeated(334))}));
}

TEST_CASE("a syslog sink with a bad socket or facility says why") {
  const support::scratch_folder folder;
  const syslog_server server(folder / "socket");
  CHECK_THAT(sotto::add_sink(sotto::syslog_sink{.facility = 3, .socket = folder / "socket"})
                 .error()
                 .value_or(""),
             ContainsSubstring("facility"));
  CHECK_THAT(add_syslog(folder / "missing").error().value_or(""), ContainsSubstring("missing"));
  CHECK_THAT(add_syslog(folder / std::string(200, 's')).error().value_or(""),
             ContainsSubstring("too long"));
}
