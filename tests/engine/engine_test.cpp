// Engines as ordinary objects, and their map of files.
#include <sotto/detail/engine/engine.hpp>
#include <sotto/targets.hpp>
#include <string>
#include <thread>
#include <vector>

#include "support/support.hpp"

namespace {

using namespace sotto::detail;
using sotto::level;
using texts = std::vector<std::string>;

class collector final : public output {
 public:
  explicit collector(texts& seen) : seen_(seen) {}
  void write(const routed_record& record) override {
    buffer message;
    append_message(message, record.origin.plan(), record.items);
    seen_.emplace_back(message.view());
  }

 private:
  texts& seen_;
};

class test_engine {
 public:
  test_engine(std::string_view main_spec, bool is_async) {
    setting_values values;
    values.console.set(sotto::console_target::off);
    values.mode.set(is_async ? sotto::delivery_mode::async : sotto::delivery_mode::sync);
    REQUIRE(core.apply({values, values, values, true}).empty());
    core.routes().set_spec(main_spec, {});
  }

  std::uint32_t add(texts& seen, std::string_view spec = {}, bool runs_user_code = false) {
    const sotto::sink_options options{.spec = std::string(spec)};
    std::string error;
    return core.outputs().add(
        {.options = &options, .target = new collector(seen), .runs_user_code = runs_user_code},
        error);
  }

  void submit(const site& origin, route destination, std::string_view text) {
    buffer items;
    append_site(items, origin);
    append_item(items, item_role::operand, text);
    core.submit(core.this_thread(), destination, self_described, items.view());
  }

  void log(const site& origin, std::string_view text) {
    submit(origin, core.route_of(origin), text);
  }
  void flush() { core.records().flush(core.this_thread()); }

  engine core;
};

}  // namespace

TEST_CASE("engines have their own specs, modes and outputs") {
  texts quiet_seen;
  texts loud_seen;
  const bool runs_user_code = GENERATE(false, true);
  test_engine quiet("warning", false);
  test_engine loud("2", true);
  quiet.add(quiet_seen, {}, runs_user_code);
  loud.add(loud_seen, {}, runs_user_code);
  std::thread([&] {
    for (test_engine* each : {&quiet, &loud}) {
      each->log({level::error, 1, "a.cc"}, "error");
      each->log({level::trace, 2, "a.cc"}, each == &loud ? "trace" : "unwanted");
    }
  }).join();
  CHECK(quiet_seen == texts{"error"});
  loud.flush();
  CHECK(loud_seen == texts{"error", "trace"});
}

TEST_CASE(
    "an output gets a record that was routed to the last holder of its bit only if it wants it") {
  texts first_seen;
  texts second_seen;
  test_engine subject("off", GENERATE(false, true));
  const site origin{level::info, 1, "a.cc"};
  const std::uint32_t first = subject.add(first_seen, "info");
  const route stale = subject.core.route_of(origin);
  subject.core.remove_output(first);
  subject.add(second_seen, "off,b.cc=info");
  const site other{level::info, 1, "b.cc"};
  REQUIRE((subject.core.route_of(other) & every_bit) == (stale & every_bit));

  subject.submit(origin, stale, "for the first");
  subject.log(other, "for the second");
  subject.flush();
  CHECK(first_seen.empty());
  CHECK(second_seen == texts{"for the second"});
}

TEST_CASE("files are found by the hash that the compiler made") {
  constexpr std::uint64_t hash = hash_of("net/conn.cc", "io");
  router routes;
  routes.route_of({level::info, 1, "net/conn.cc", {}, "io"});
  const known_file* file = routes.files().find(hash, "net/conn.cc", "io");
  REQUIRE(file != nullptr);
  CHECK(&routes.learn(hash, "net/conn.cc", "io", level::all) == file);
  CHECK(routes.files().find(hash + 1, "net/conn.cc", "io") == nullptr);
}

TEST_CASE("files whose hashes collide keep their own thresholds") {
  router routes;
  routes.put(std::make_unique<selection>("warning,f7.cc=3,ab=2", audience{}));
  const auto is_on = [&](const known_file& file) {
    return routes.route_of(file, 1, level::trace) != 0;
  };

  static_assert(hash_of("ab", "c") == hash_of("a", "bc"));
  CHECK(is_on(routes.learn(hash_of("ab", "c"), "ab", "c", level::all)));
  CHECK_FALSE(is_on(routes.learn(hash_of("a", "bc"), "a", "bc", level::all)));

  // Enough that the map grows, and twice, so that the second pass only looks them up.
  for (int i = 0; i < 400; ++i) {
    const std::string name = "f" + std::to_string(i % 200) + ".cc";
    const known_file& file = routes.learn(42, name, {}, level::all);
    CHECK((file.name == name && is_on(file) == (i % 200 == 7)));
  }
  CHECK(routes.files().size() == 202);
}

TEST_CASE("an output still gets records once the generations in routes have wrapped") {
  using namespace sotto::detail;
  std::atomic<std::uint32_t> latest{generation_mask};
  const output_filter filter{to_file, latest, sotto::level::all, &latest};
  const prepared_site origin;
  const thread_label thread;
  const auto takes = [&](route generation) {
    return filter.takes({{origin, thread, 0, {}}, generation << generation_shift | to_file, false});
  };
  CHECK(takes(latest));
  CHECK_FALSE(takes(latest - 1));
  CHECK(takes(++latest));
}

// A state is never freed, so a program that once had many threads pays for each to the end.
TEST_CASE("a thread's state fits in a page") { STATIC_REQUIRE(sizeof(thread_state) <= 4096); }
