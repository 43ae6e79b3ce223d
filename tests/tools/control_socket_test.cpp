// A process's control socket: who may use it, what it refuses, and how long it lasts.
#include <fmt/format.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include "connection.hpp"
#include "live_host.hpp"

namespace {

namespace fs = std::filesystem;
namespace control = sotto::detail::control;
using sotto::detail::control_socket;
using support::contains;
using support::ContainsSubstring;

constexpr uid_t nobody = 65534;

// The command after it is process 1, with its own users, mounts and network.
const support::command in_a_container{"unshare", "-rmnpf"};
constexpr const char* no_namespaces = "this system does not let a test make namespaces";

bool can_run(const support::command& prefix) {
  return !support::is_emulated() && support::is_installed(prefix[0]) &&
         support::run(prefix, {.args = {"true"}}).status == 0;
}

// All that the other end says before it hangs up.
std::string reply_to(const std::string& path, std::string_view request) {
  control_socket socket;
  if (const int error = socket.connect(path)) return sotto::detail::error_text(error);
  std::string reply;
  support::wait_until([&] {
    request.remove_prefix(socket.send(request).written);
    char bytes[4096];
    const int count = socket.receive(bytes, sizeof bytes);
    if (count > 0) reply.append(bytes, static_cast<std::size_t>(count));
    return count < 0;
  });
  return reply;
}

}  // namespace

TEST_CASE("bad requests are refused, and the process goes on") {
  using sotto_tool::encode_request;
  host app;
  const std::string good = encode_request(control::verb::set, "2", 0);
  for (const std::string& request :
       {encode_request(control::verb::set, std::string(1 << 20, '1'), 0), good + "more",
        encode_request(static_cast<control::verb>(99), "", 0),
        encode_request(control::verb::set, "2", UINT64_MAX)}) {
    CHECK_THAT(reply_to(app.socket(), request), ContainsSubstring("malformed or too large"));
  }
  for (const char* request : {"GET / HTTP/1.0\r\n", "sotto/2 "})
    CHECK_THAT(reply_to(app.socket(), request), ContainsSubstring("another version"));
  CHECK_THAT(reply_to(app.socket(), encode_request(control::verb::set, "2,loud", 0)),
             ContainsSubstring("bad entry 'loud'"));
  {
    std::vector<control_socket> halves(15);
    for (control_socket& each : halves) {
      REQUIRE(each.connect(app.socket()) == 0);
      each.send(std::string_view(good).substr(0, good.size() - 1));
    }
    CHECK_THAT(reply_to(app.socket(), ""), ContainsSubstring("too many connections"));
    app.order("log still");
    CHECK(support::wait_until([&] { return app.spec() == "info\n"; }));  // they have timed out
  }
  CHECK(app.process.wait().status == 0);
}

TEST_CASE("the command names a process of another version") {
  const auto [greeting, message] = GENERATE(table<std::string, std::string>(
      {{"sotto/2 990102\n", "has sotto 99.1.2, and this command is"},
       {"sotto/1 990102\n", "has sotto 99.1.2, and this command is"},
       {"220 hello\n", "does not speak"}}));
  const support::scratch_folder folder;
  fs::create_directory(folder / "sotto");
  fs::permissions(folder / "sotto", fs::perms::owner_all);
  control_socket listener;
  REQUIRE(listener.listen(folder / "sotto/other.1.socket") == 0);
  support::process command({support::built("tools/sotto"), "set", "other"},
                           {.env = {{"XDG_RUNTIME_DIR", folder.path()}}});
  for (int i = 0; i < 2; ++i) {  // it first asks whether anyone listens
    control_socket peer;
    REQUIRE(support::wait_until([&] { return peer.accept(listener) == 0; }));
    peer.send(greeting);
  }
  check_refusal(command.wait(), 1, message.c_str());
}

TEST_CASE("list shows who listens, and a new process clears stale sockets") {
  host first;
  const support::environment beside{{"XDG_RUNTIME_DIR", first.folder.path()}};
  host second(beside);
  const auto listed = first.run({"list"});
  CHECK_THAT(listed.out, ContainsSubstring(first.socket()) && ContainsSubstring(second.socket()));
  CHECK(listed.err.empty());
  check_refusal(first.run({"set", "live_host"}), 1, "2 processes are named");

  second.process.kill();
  second.process.wait();
  CHECK(fs::exists(second.socket()));
  CHECK(first.run({"set", "live_host"}).out == "info\n");
  CHECK_FALSE(contains(first.run({"list"}).out, second.socket()));
  const host third(beside);
  CHECK_FALSE(fs::exists(second.socket()));
  CHECK(fs::exists(first.socket()));
}

TEST_CASE("a new process does not call on each one that listens") {
  host first;
  std::vector<control_socket> others(20);
  for (std::size_t i = 0; i < others.size(); ++i)
    REQUIRE(others[i].listen(fmt::format("{}/app{}.{}.socket", first.sockets(), i, ::getpid())) ==
            0);
  const host second{{"XDG_RUNTIME_DIR", first.folder.path()}};
  for (control_socket& each : others) CHECK(control_socket().accept(each) == EAGAIN);
}

TEST_CASE("containers that share a folder each have their own process 1") {
  if (!can_run(in_a_container)) return support::note_skipped(no_namespaces);
  const support::scratch_folder shared;
  const support::environment variables{{"XDG_RUNTIME_DIR", shared.path()}};
  host first(variables, host::live_host(), in_a_container);
  host second(variables, host::live_host(), in_a_container);
  const std::string sotto = support::built("tools/sotto");
  const std::string ids[] = {first.order("outer_id"), second.order("outer_id")};
  const auto specs = [&] {
    return first.run({"set", ids[0]}).out + first.run({"set", ids[1]}).out;
  };

  CHECK(second.order("run " + sotto + " set 1 2") == "0");
  CHECK(specs() == "info\n2\n");
  CHECK(first.order("run " + sotto + " set live_host 1") == "0");
  CHECK(specs() == "1\n2\n");
  CHECK_THAT(first.run({"list"}).out, ContainsSubstring(ids[0] + "  live_host") &&
                                          ContainsSubstring(ids[1] + "  live_host"));

  // A third container sees neither's id, and so reaches them only by name.
  const auto from_beside = [&](const lines& args) {
    support::command words = in_a_container;
    words.push_back(sotto);
    return support::run(words, {.env = variables, .args = args});
  };
  CHECK(from_beside({"set", "1", "3"}).status == 1);
  check_refusal(from_beside({"set", "live_host", "3"}), 1, "they are in other containers");
  CHECK(specs() == "1\n2\n");
  CHECK(from_beside({"set", "live_host", "--all", "3"}).status == 0);
  CHECK(specs() == "3\n3\n");

  const auto tail = first.start({"tail", ids[0] + "," + ids[1], "info", "--format", "{pid}"});
  second.order("log one");
  first.process.wait();
  second.process.wait();
  CHECK(tail->wait().out == ids[1] + "\n");
  CHECK(fs::is_empty(first.sockets()));
}

TEST_CASE("a process is found by its id, whatever its XDG_RUNTIME_DIR and its mounts") {
  const support::scratch_folder elsewhere;
  const auto spec_of = [&](const std::string& id) {
    return sotto_command({"set", id}, {{"XDG_RUNTIME_DIR", elsewhere.path()}});
  };
  const host app;
  CHECK(spec_of(app.id()).out == "info\n");

  // The socket's path is nearly as long as one can be, and leads nowhere outside the container.
  std::string folder = elsewhere / "x";
  folder.resize(std::max<std::size_t>(folder.size(), 80), 'x');
  fs::create_directory(folder);
  support::command prefix = in_a_container;
  prefix.insert(prefix.end(), {"sh", "-c", R"(mount -t tmpfs none "$0" && exec "$@")", folder});
  if (!can_run(prefix)) return support::note_skipped(no_namespaces);
  host contained({{"XDG_RUNTIME_DIR", folder}}, host::live_host(), prefix);
  CHECK(fs::is_empty(folder));
  CHECK(spec_of(contained.order("outer_id")).out == "info\n");
}

TEST_CASE("root reaches another user's process in a user namespace, and others are told why not") {
  const support::command as_nobody{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"};
  support::command prefix = as_nobody;
  prefix.insert(prefix.end(), {"unshare", "-r"});
  if (::geteuid() != 0 || !can_run(prefix))
    return support::note_skipped("it needs root, and user namespaces for other users");
  const support::scratch_folder home;
  fs::copy_file(host::live_host(), home / "live_host");
  fs::copy_file(support::built("tools/sotto"), home / "sotto_command");
  REQUIRE(::chown(home.path().c_str(), nobody, nobody) == 0);
  const support::environment at_home{{"XDG_RUNTIME_DIR", home.path()}};
  const host contained(at_home, home / "live_host", prefix);
  const host of_root;
  CHECK(of_root.run({"set", contained.id(), "2"}).status == 0);
  CHECK(of_root.run({"set", contained.id()}).out == "2\n");
  check_refusal(support::run(as_nobody, {.env = at_home,
                                         .args = {home / "sotto_command", "set", of_root.id()}}),
                1, "run this as its user or as root");
}

TEST_CASE("a forked child has its own socket, and none of its parent's clients") {
  if (!support::forked_child_may_start_threads())
    return support::note_skipped("the child of a fork cannot start a thread here");
  host app{{"SOTTO_MODE", GENERATE("sync", "async")}};
  const auto of_parent = app.tail("off,@db=2");
  const std::string child = app.order("fork");
  CHECK(app.order("gate") == "-1 off");
  const auto of_child = app.start({"tail", child, "off,@db=2", "--format", "{message}"});
  app.order("log later");
  CHECK(app.spec() == "info\n");
  CHECK(app.process.wait().status == 0);
  CHECK(of_child->wait().out == "query later\n");
  CHECK(of_parent->wait().out == "query parent\n");
  CHECK(fs::is_empty(app.sockets()));
}

TEST_CASE("the socket comes back after the host closes it or it is deleted") {
  if (support::thread_sanitizer_is_on())
    return support::note_skipped("closing another thread's descriptors is a race by design");
  host app;
  const auto tail = app.tail("@db=2");
  app.order("close " + app.folder / "own");
  app.order("log one");
  CHECK(app.db_turns_off());
  CHECK(tail->wait().status == 1);
  CHECK(support::wait_until([&] { return app.spec() == "info\n"; }));
  fs::remove_all(app.sockets());
  CHECK(support::wait_until([&] { return app.spec() == "info\n"; }));
  CHECK(support::read_file(app.folder / "own").empty());

  // Where it cannot come back, no tail is left unserved.
  const auto last = app.tail("@db=2");
  fs::permissions(app.sockets(), fs::perms::all);
  fs::remove(app.socket());
  CHECK(last->wait().status == 0);
  CHECK(app.db_turns_off());
}

TEST_CASE("the control thread does not keep a process alive") {
  if (support::any_sanitizer_is_on() || support::is_emulated())
    return support::note_skipped("the sanitizers and qemu have threads of their own");
  host app;
  const auto tail = app.tail("1");
  app.order("sink");
  app.run({"set", app.id(), "1", "--for", "1h"});
  app.process.send("end_thread\n");
  CHECK(app.process.wait().status == 0);
  CHECK(tail->wait().status == 0);
}

TEST_CASE("a folder that others can enter is refused, with one warning") {
  const support::scratch_folder folder;
  fs::create_directory(folder / "sotto");
  fs::permissions(folder / "sotto", fs::perms::all);
  host app{{"XDG_RUNTIME_DIR", folder.path()}};
  CHECK(support::count(app.process.wait().err, "not a folder private to this user") == 1);
  CHECK(fs::is_empty(folder / "sotto"));
}

CHILD_SCENARIO(asks_as_another_user) {
  if (::setgroups(0, nullptr) != 0 || ::setgid(nobody) != 0 || ::setuid(nobody) != 0) return;
  fmt::print("{}", reply_to(args.at(0), sotto_tool::encode_request(control::verb::set, "2", 0)));
}

TEST_CASE("another user is refused by the folder, and then by the process") {
  if (::geteuid() != 0) return support::note_skipped("only root can become another user");
  const host app;
  const auto ask = [&] {
    const std::string path = fs::relative(app.socket(), app.folder.path());
    return support::run_scenario("asks_as_another_user",
                                 {.args = {path}, .directory = app.folder.path()})
        .out;
  };
  fs::permissions(app.folder.path(), fs::perms::others_exec, fs::perm_options::add);
  fs::permissions(app.socket(), fs::perms::all);
  CHECK(ask() == "Permission denied");
  fs::permissions(app.sockets(), fs::perms::others_exec, fs::perm_options::add);
  CHECK_THAT(ask(), ContainsSubstring("only its own user and root"));
  CHECK(app.spec() == "info\n");
}

TEST_CASE("a set-uid program never listens") {
  if (::geteuid() != 0 || support::any_sanitizer_is_on() || support::is_emulated())
    return support::note_skipped("it needs root, and a program that runs by itself");
  const support::scratch_folder folder;
  const std::string copy = folder / "live_host";
  fs::copy_file(host::live_host(), copy);
  REQUIRE((::chown(copy.c_str(), nobody, nobody) == 0 && ::chmod(copy.c_str(), 04700) == 0));
  host app(support::environment(), copy);
  if (app.order("privileged") != "yes") return support::note_skipped("set-uid has no effect here");
  CHECK_THAT(app.order("control on"), ContainsSubstring("never listens"));
  CHECK(fs::is_empty(app.folder.path()));
}
