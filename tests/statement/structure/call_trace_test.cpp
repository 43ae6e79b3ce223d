// Call tracing: a request and its reply, or its exception, as one record.
#include <fmt/format.h>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <sotto/call_trace.hpp>
#include <sotto/capture.hpp>
#include <sotto/sink.hpp>
#include <span>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "support/logging.hpp"
#include "support/support.hpp"

namespace {

using strings = std::vector<std::string>;

struct opaque;
struct unprintable {};
struct unruly {};
enum class mode { read = 4 };

opaque* handle_at(std::uintptr_t address) { return reinterpret_cast<opaque*>(address); }

template <class Value>
std::string shown(const Value& value) {
  sotto::capture captured;
  SOTTO_CALL_TRACE(call, INFO, "f", value);
  call.reply();
  const std::string message = captured.messages().at(0);
  return message.substr(2, message.rfind(") -> ") - 2);
}

}  // namespace

template <>
struct fmt::formatter<unruly> : fmt::formatter<int> {
  format_context::iterator format(unruly /*value*/, format_context& /*context*/) const {
    throw std::runtime_error("cannot print");
  }
};

TEST_CASE("a call and its reply make one record, at the place of the macro") {
  const support::quiet_console quiet(support::each_mode(), "@rpc=debug");
  sotto::capture captured({.format = "{file}:{line} {level} @{channel} {context}: {message}"});
  SOTTO_CONTEXT("job");
  const int line = __LINE__ + 1;
  SOTTO_CALL_TRACE(call, IN("rpc", DEBUG), "add", 1, 2);
  CHECK(call);
  CHECK(captured.text().empty());
  CHECK(call.run([] { return 3; }) == 3);
  CHECK_FALSE(call);
  call.reply("too late");
  CHECK(captured.text() ==
        fmt::format("call_trace_test.cpp:{} debug @rpc job: add(1, 2) -> 3\n", line));
}

TEST_CASE("each way for a call to end has its own words") {
  const support::quiet_console quiet(support::each_mode());
  sotto::capture captured;
  const auto trace = [](const std::string& name, auto finish) {
    SOTTO_CALL_TRACE(call, INFO, name);
    finish(call);
  };
  trace("void", [](auto& call) { call.run([] {}); });
  trace("results", [](auto& call) { call.reply(0, "out"); });
  trace("dropped", [](auto&) {});
  CHECK_THROWS_AS(trace("run", [](auto& call) { call.run([] { throw std::range_error("far"); }); }),
                  std::range_error);
  CHECK_THROWS_AS(trace("odd", [](auto& call) { call.run([] { throw 1; }); }), int);
  CHECK_THROWS_AS(trace("unwound", [](auto&) { throw 1; }), int);
  CHECK(captured.messages() == strings{"void() -> void", "results() -> 0, \"out\"",
                                       "dropped() -> no reply", "run() -> exception: far",
                                       "odd() -> exception", "unwound() -> exception"});
}

TEST_CASE("values show their types") {
  const support::quiet_console quiet;
  CHECK(shown(12) == "12");
  CHECK(shown("12") == "\"12\"");
  CHECK(shown(std::string("a\", \"b\\")) == R"("a\", \"b\\")");
  CHECK(shown(12.0) == "12.0");
  CHECK(shown(0.1F) == "0.1");
  CHECK(shown('c') == "'c'");
  CHECK(shown(true) == "true");
  CHECK(shown(mode::read) == "4");
  CHECK(shown(nullptr) == "nullptr");
  CHECK(shown(static_cast<const char*>(nullptr)) == "nullptr");
  CHECK(shown(handle_at(0)) == "nullptr");
  CHECK(shown(handle_at(0xbeef)) == "0xbeef");
  CHECK(shown(std::vector<std::byte>(300)) == "<300 bytes>");
  CHECK(shown(std::array<std::uint8_t, 2>{}) == "<2 bytes>");
  CHECK(shown(unprintable{}) == "<unprintable>");
  CHECK(shown(unruly{}) == "[exception: cannot print]");
}

TEST_CASE("a char* is a buffer for the callee to fill, so it is never read") {
  const support::quiet_console quiet;
  CHECK(shown(reinterpret_cast<char*>(0x10)) == "0x10");
}

TEST_CASE("arguments are shown as they were when the call began") {
  const support::quiet_console quiet;
  sotto::capture captured;
  std::string text = "before";
  SOTTO_CALL_TRACE(call, INFO, "edit", text, std::string(20, 't').c_str());
  text = "after";
  call.reply(text);
  CHECK(captured.messages() == strings{R"(edit("before", "tttttttttttttttttttt") -> "after")"});
}

TEST_CASE("the time taken is a field, in microseconds") {
  const support::quiet_console quiet(support::each_mode());
  double microseconds = 0;
  const auto handle = sotto::add_sink([&](const sotto::record& record) {
    if (record.fields[0].key == "us") microseconds = std::get<double>(record.fields[0].value);
  });
  const auto start = std::chrono::steady_clock::now();
  SOTTO_CALL_TRACE(call, INFO, "sleep");
  call.run([] { std::this_thread::sleep_for(std::chrono::milliseconds(5)); });
  const std::chrono::duration<double, std::micro> bound = std::chrono::steady_clock::now() - start;
  sotto::flush();
  CHECK(microseconds >= 5000);
  CHECK(microseconds <= bound.count());
}

TEST_CASE("a trace that is off evaluates its level once, no argument, and still runs the call") {
  const support::quiet_console quiet;
  sotto::capture captured;
  int levels = 0;
  int arguments = 0;
  const auto count = [&] { return ++arguments; };
  SOTTO_CALL_TRACE(call, V(++levels), std::to_string(count()), count());
  CHECK_FALSE(call);
  CHECK(call.run([] { return 5; }) == 5);
  CHECK(levels == 1);
  CHECK(arguments == 0);
  CHECK(captured.text().empty());
}

TEST_CASE("run passes on references, move-only results, and errno") {
  const support::quiet_console quiet(sotto::delivery_mode::sync, GENERATE("info", "debug"));
  const auto traced = [](auto function) -> decltype(auto) {
    SOTTO_CALL_TRACE(call, DEBUG, "f");
    return call.run(function);
  };
  int number = 1;
  CHECK(&traced([&]() -> int& { return number; }) == &number);
  CHECK(traced([&]() -> int&& { return static_cast<int&&>(number); }) == 1);
  CHECK(*traced([] { return std::make_unique<int>(2); }) == 2);

  const auto sink = sotto::add_sink([](const sotto::record&) { errno = EIO; });
  traced([] { return errno = EPIPE; });
  const int after = errno;
  CHECK(after == EPIPE);
}

TEST_CASE("a trace can wait for a reply that comes on another thread") {
  const support::quiet_console quiet(support::each_mode());
  sotto::capture captured;
  std::vector<sotto::call_trace> pending;
  for (const int id : {1, 2}) {
    SOTTO_CALL_TRACE(call, INFO, "get", id);
    pending.push_back(std::move(call));
  }
  std::thread([&] {
    pending[1].reply("b");
    pending[0] = {};
  }).join();
  CHECK(captured.messages() == strings{"get(2) -> \"b\"", "get(1) -> no reply"});
}

TEST_CASE("a handle shows its latest name, on any thread, until it is forgotten") {
  const support::quiet_console quiet;
  std::thread([] { sotto::name_handle(handle_at(0x10), std::string("first")); }).join();
  CHECK(shown(handle_at(0x10)) == "0x10 <first>");
  CHECK(shown(handle_at(0x11)) == "0x11");
  sotto::name_handle(handle_at(0x10), std::string(255, 'a') + "é");
  CHECK_THAT(shown(handle_at(0x10)), support::EndsWith("a...>"));
  sotto::name_handle(handle_at(0x10), "second");
  CHECK(shown(handle_at(0x10)) == "0x10 <second>");
  sotto::name_handle(handle_at(0x10), GENERATE(as<const char*>{}, "", nullptr));
  CHECK(shown(handle_at(0x10)) == "0x10");
}

TEST_CASE("names that are never forgotten take bounded memory, and new ones still show") {
  const support::quiet_console quiet;
  constexpr std::uintptr_t first = 0x100000;
  constexpr std::uintptr_t last = first + 100'000;
  for (std::uintptr_t address = first; address <= last; ++address) {
    sotto::name_handle(handle_at(address), "leaked");
  }
  CHECK(shown(handle_at(first)) == "0x100000");
  CHECK_THAT(shown(handle_at(last)), support::EndsWith("<leaked>"));
}

TEST_CASE("a trace below the floor leaves no text in the object file") {
  const support::scratch_folder folder;
  support::write_file(folder / "a.cpp", R"(
    #include <sotto/call_trace.hpp>
    int f(int n) {
      SOTTO_CALL_TRACE(gone, IN("rpc", DEBUG), "stripped call", "stripped argument");
      SOTTO_CALL_TRACE(kept, IN("api", DEBUG), "surviving call");
      kept.reply();
      return gone.run([&] { return n; });
    })");
  const auto compiled =
      support::compile({"-c", "-O0", "-fno-exceptions", "-DSOTTO_SEPARATE_RUNTIME",
                        "-DSOTTO_FLOOR=\"info,@api=1\"", folder / "a.cpp", "-o", folder / "a.o"});
  CAPTURE(compiled);
  REQUIRE(compiled.status == 0);
  const std::string object = support::read_file(folder / "a.o");
  CHECK(support::contains(object, "surviving call"));
  CHECK_FALSE(support::contains(object, "stripped"));
}

TEST_CASE("the RPC example traces its calls when its channel is on") {
  constexpr bool is_built = EXAMPLES_ARE_BUILT;
  if (!is_built) return support::note_skipped("the examples are not built");
  const auto run_example = [](const char* spec) {
    const auto child = support::run({support::built("examples/rpc/rpc")},
                                    {.env = {{"SOTTO_LOG", spec}, {"SOTTO_FORMAT", "{message}"}}});
    CHECK(child.status == 0);
    return support::lines_of(child.err);
  };
  const std::string refusal = "a closed blob is refused: no such blob";
  CHECK(run_example("info") == strings{refusal});
  CHECK(run_example("@rpc=debug") ==
        strings{"open(\"weights\") -> 0x1001 <weights>",
                "append(0x1001 <weights>, <4096 bytes>) -> 4096", "close(0x1001 <weights>) -> void",
                "append(0x1001, <4096 bytes>) -> exception: no such blob", refusal});
}
