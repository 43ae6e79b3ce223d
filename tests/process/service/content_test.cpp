// What a service's records hold: the process's fields, no secrets, and the journal's form.
#include <fcntl.h>
#include <fmt/ranges.h>
#include <fmt/std.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <map>
#include <optional>
#include <sotto/configure.hpp>
#include <sotto/context.hpp>
#include <sotto/describe.hpp>
#include <sotto/journald.hpp>
#include <sotto/logger.hpp>
#include <sotto/stats.hpp>
#include <sotto/subscription.hpp>
#include <string>
#include <variant>
#include <vector>

#include "support/logging.hpp"
#include "support/support.hpp"

namespace {

using support::ContainsSubstring;

struct account {
  std::string password;
  int pin = 987'654'321;
  bool operator==(const account&) const = default;
};

auto sotto_describe(const account& value) {
  return sotto::object("account", "{} {} {:d}")
      .with("user", "ada")
      .with("password", value.password)
      .with("pin_token", value.pin);
}

// A socket that stands for journald's.
class journal {
 public:
  using entry = std::multimap<std::string, std::string>;

  journal() {
    sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
    path().copy(address.sun_path, sizeof address.sun_path - 1);
    REQUIRE(bind(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
  }
  journal(const journal&) = delete;
  journal& operator=(const journal&) = delete;
  ~journal() { close(socket_); }

  std::string path() const { return folder_ / "socket"; }

  entry next() const {
    sotto::flush();
    const std::string bytes = receive();
    entry fields;
    for (std::size_t at = 0; at < bytes.size();) {
      const std::size_t end = bytes.find('\n', at);
      if (bytes.at(end - 1) == '=') {
        fields.emplace(bytes.substr(at, end - 1 - at), "");
        at = end + 1;
        continue;
      }
      std::size_t size = 0;
      for (std::size_t i = 8; i > 0; --i)
        size = size << 8 | static_cast<unsigned char>(bytes.at(end + i));
      fields.emplace(bytes.substr(at, end - at), bytes.substr(end + 9, size));
      at = end + 9 + size + 1;
      REQUIRE(bytes.at(at - 1) == '\n');
    }
    return fields;
  }

 private:
  std::string receive() const {
    std::string bytes(1 << 20, '\0');
    iovec content{bytes.data(), bytes.size()};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr message{};
    message.msg_iov = &content;
    message.msg_iovlen = 1;
    message.msg_control = control.data();
    message.msg_controllen = control.size();
    ssize_t size = recvmsg(socket_, &message, MSG_DONTWAIT);
    if (size == 0) {
      int file = -1;
      std::memcpy(&file, control.data() + CMSG_LEN(0), sizeof file);
      CHECK((fcntl(file, F_GET_SEALS) & F_SEAL_WRITE) != 0);
      bytes.resize(static_cast<std::size_t>(lseek(file, 0, SEEK_END)));
      REQUIRE(bytes.size() <= 32 << 20);  // journald drops a larger entry.
      size = pread(file, bytes.data(), bytes.size(), 0);
      close(file);
    }
    REQUIRE(size > 0);
    bytes.resize(static_cast<std::size_t>(size));
    return bytes;
  }

  support::scratch_folder folder_;
  int socket_ = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
};

std::string only(const journal::entry& fields, const std::string& name) {
  CAPTURE(name);
  REQUIRE(fields.count(name) == 1);
  return fields.find(name)->second;
}

}  // namespace

// With this, <fmt/std.h> can print an account inside its wrappers.
template <>
struct fmt::formatter<account> : fmt::formatter<std::string> {
  auto format(const account& value, format_context& context) const {
    return formatter<std::string>::format(value.password, context);
  }
};

CHILD_SCENARIO(logs_secrets) {
  const std::string secret = "hunter2";
  const account user{secret};
  const sotto::scoped_field older("Password", secret);
  const auto db = sotto::logger("db").with("password", secret).with("owner", user);
  SOTTO_CONTEXT("saved {:>4} {}", 7, user);
  const sotto::context saved = sotto::current_context();
  sotto::configure({.on_fatal = sotto::fatal_action::throw_error, .redact = "password"});
  for (const char* format : {"text", "json", "logfmt", "ecs", "gcp", "otel", "compact"})
    sotto::add_sink(sotto::file_sink{.path = format}, {.format = format}).release();
  sotto::add_sink([](const sotto::record& each) { fmt::print("{}", each.text); }).release();
  sotto::subscription records;

  const sotto::context_guard in(saved);
  SOTTO_CONTEXT("for {}", user);
  SOTTO_INFO("field").with("api_token", secret).with("public", "shown");
  SOTTO_LOG(TO(db, INFO), "logger");
  SOTTO_INFO("member").with("users", std::vector{user});
  SOTTO_INFO("map").with("map", std::map<std::string, std::string>{{"PASSWORD", secret}});
  SOTTO_INFO("wide").with("map",
                          std::map<std::wstring, std::vector<int>>{{L"a_token", {user.pin}}});
  using entries = std::map<std::string, std::string>;
  SOTTO_INFO("wrapped")
      .with("optional", std::optional(user))
      .with("variant", std::variant<int, std::vector<account>>(std::vector{user}))
      .with("map", std::optional(std::variant<int, entries>(entries{{"password", secret}})))
      .with("reference", std::cref(user));
  SOTTO_INFO("argument {:>40}", user);
  SOTTO_INFO(fmt::runtime("at run time {}"), user);
  SOTTO_INFO("operand ") << user << std::hex << user;
  try {
    SOTTO_CHECK_EQ(user, account{secret + "!"}, "as {}", user).with("password", secret);
  } catch (const sotto::fatal_error& error) {
    fmt::print("{}\n", error.what());
  }
  records.drain([](const sotto::record& each) { fmt::print("{}", each.text); });
  std::fflush(stdout);
  std::abort();
}

TEST_CASE("a redacted value appears nowhere") {
  const support::scratch_folder folder;
  const auto child =
      support::run_scenario("logs_secrets", {.env = {{"SOTTO_MODE", support::each_mode_name()},
                                                     {"SOTTO_REDACT", "*_token"},
                                                     {"SOTTO_FIELDS", "env=prod,db_token=hunter2"},
                                                     {"SOTTO_BACKTRACE", "0"},
                                                     {"TSAN_OPTIONS", "report_signal_unsafe=0"},
                                                     {"SOTTO_CRASH_HANDLER", "on"},
                                                     {"SOTTO_RECORD", "trace"},
                                                     {"SOTTO_RECORD_SIZE", "64K"},
                                                     {"SOTTO_RECORD_FILE", "flight"}},
                                             .directory = folder.path()});
  CAPTURE(child);
  CHECK(child.signal == SIGABRT);
  CHECK_THAT(child.err, ContainsSubstring("Crashed: SIGABRT env=prod db_token=[redacted]"));
  CHECK_THAT(child.err, ContainsSubstring("(ada [redacted] [redacted] vs. ada [redacted]"));
  CHECK_THAT(child.err, ContainsSubstring("saved    7 ada [redacted] [redacted]: for ada"));

  std::map<std::string, std::string> places{{"stdout", child.out}, {"stderr", child.err}};
  for (const auto& file : std::filesystem::directory_iterator(folder.path()))
    places[file.path().filename()] = support::read_file(file.path());
  CHECK(places.size() == 10);
  const std::int64_t pin = account().pin;
  for (const auto& [name, content] : places) {
    CAPTURE(name);
    CHECK(support::contains(content, "shown"));
    CHECK(support::contains(content, "[redacted]"));
    CHECK_FALSE(support::contains(content, "hunter2"));
    CHECK_FALSE(support::contains(content, std::to_string(pin)));
    CHECK_FALSE(support::contains(content, {reinterpret_cast<const char*>(&pin), sizeof pin}));
  }
}

CHILD_SCENARIO(sets_fields) {
  SOTTO_INFO("1");
  sotto::configure({.fields = "service=api,env=dev"});
  SOTTO_CONTEXT("in");
  SOTTO_INFO("{}", 2).with("own", 1);
  sotto::log_text(sotto::level::info, "a.py", 1, "3");
  sotto::configure({.fields = ""});
  SOTTO_INFO("4");
}

TEST_CASE("the process's fields come first on every record, and merge with the variable") {
  const auto child = support::run_scenario(
      "sets_fields", {.env = {{"SOTTO_MODE", support::each_mode_name()},
                              {"SOTTO_FORMAT", "{context}|{message}|{fields}"},
                              {"SOTTO_FIELDS", "env=a=b"}}});
  CHECK(child.err ==
        "|1|env=\"a=b\"\nin|2|service=api env=\"a=b\" own=1\nin|3|service=api env=\"a=b\"\n"
        "in|4|env=\"a=b\"\n");
}

TEST_CASE("the journal gets fields as fields, and none can forge another") {
  const support::quiet_console quiet(support::each_mode());
  const journal server;
  const auto sink = sotto::add_sink(sotto::journald_sink{.socket = server.path()});
  REQUIRE_FALSE(sink.error());

  SOTTO_LOG(IN("db", WARNING), "slow: {} ms", 12)
      .with("user.id", 7)
      .with("message", "x\nPRIORITY=0")
      .with("_pid", 1)
      .with("", "")
      .with(std::string(100, 'k'), true);
  const journal::entry fields = server.next();
  CHECK(only(fields, "MESSAGE") == "slow: 12 ms");
  CHECK(only(fields, "PRIORITY") == "4");
  CHECK(only(fields, "SOTTO_CHANNEL") == "db");
  CHECK(only(fields, "CODE_FILE") == __FILE__);
  CHECK(only(fields, "USER_ID") == "7");
  CHECK(only(fields, "FIELD_MESSAGE") == "x\nPRIORITY=0");
  CHECK(only(fields, "FIELD__PID") == "1");
  CHECK(only(fields, "FIELD_").empty());
  CHECK(only(fields, std::string(64, 'K')) == "true");

  const std::string large(5 << 20, 'x');
  SOTTO_INFO("{}", large);
  CHECK((only(server.next(), "MESSAGE") == large));
}

TEST_CASE("a record that is too large for the journal comes in parts") {
  const support::quiet_console quiet(support::each_mode());
  const journal server;
  const auto sink = sotto::add_sink(sotto::journald_sink{.socket = server.path()});
  const std::string large(33 << 20, 'x');
  SOTTO_INFO("{}", large).with("k", 1);
  const journal::entry first = server.next();
  const journal::entry second = server.next();
  CHECK((only(first, "MESSAGE") + only(second, "MESSAGE") == large));
  CHECK(only(second, "K") == "1");

  SOTTO_INFO("short").with("k", large);
  const journal::entry cut = server.next();
  CHECK(only(cut, "MESSAGE") == "short");
  CHECK(only(cut, "K").ends_with("xx..."));
}

TEST_CASE("a journal that is missing is an error, and one that has gone is a counted loss") {
  const support::quiet_console quiet;
  sotto::sink_handle sink;
  std::string path;
  {
    const journal server;
    sink = sotto::add_sink(sotto::journald_sink{.socket = path = server.path()});
  }
  const std::uint64_t lost = sotto::stats().lost;
  SOTTO_INFO("to nobody");
  CHECK(sotto::stats().lost == lost + 1);
  CHECK_THAT(sotto::add_sink(sotto::journald_sink{.socket = path}).error().value_or(""),
             ContainsSubstring("cannot connect to " + path));
}

namespace {

struct login {
  std::string password = "hunter2";
};
auto sotto_describe(const login& value) {
  return sotto::object("login").with("password", value.password);
}
[[maybe_unused]] std::ostream& operator<<(std::ostream& out, const login& value) {
  return out << value.password;
}

// As inet_ntoa does, it uses one buffer for every text.
struct letter {
  char value;
};
const char* sotto_describe(const letter& each) {
  static std::array<char, 2> text{};
  text[0] = each.value;
  return text.data();
}

struct letters {
  letter first;
  letter second;
};
auto sotto_describe(const letters& both) {
  return sotto::object("letters").with("first", both.first).with("second", both.second);
}

}  // namespace

CHILD_SCENARIO(logs_wrapped_and_shared) {
  const login secret;
  SOTTO_INFO("wrapped").with("who", std::cref(secret));
  for (int i = 0; i < 2; ++i) {
    SOTTO_INFO("{} {}", letter{'a'}, letter{'b'});
    SOTTO_INFO("{}", letters{{'a'}, {'b'}});
  }
  SOTTO_CONTEXT("{}", letter{'c'});
  SOTTO_INFO("{}", letter{'d'});
}

TEST_CASE("a description counts through std::cref, and may use its buffer again") {
  const auto child = support::run_scenario(
      "logs_wrapped_and_shared",
      {.env = {{"SOTTO_MODE", support::each_mode_name()}, {"SOTTO_REDACT", "password"}}});
  CAPTURE(child);
  CHECK_THAT(child.err, ContainsSubstring("password=[redacted]"));
  CHECK(support::count(child.err, "] a b\n") == 2);
  CHECK(support::count(child.err, "{first=a, second=b}") == 2);
  CHECK_THAT(child.err, ContainsSubstring("] c: d\n"));
}
