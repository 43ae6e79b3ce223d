// Changes modes, files, formats, queue sizes, sinks, subscriptions and plugins, and forks, while
// several threads log. Each record must arrive once and in its thread's order, or be counted.
//
// A seed fixes the changes, but not how the threads interleave. STRESS_SEED is the first seed, and
// STRESS_SEEDS says how many are run.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <iostream>
#include <list>
#include <optional>
#include <sotto/configure.hpp>
#include <sotto/sink.hpp>
#include <sotto/stats.hpp>
#include <sotto/subscription.hpp>
#include <thread>

#include "load.hpp"
#include "oracle.hpp"
#include "setting.hpp"
#include "support/support.hpp"

namespace {

using stress::arrivals;
using stress::dice;
using stress::load;
using stress::load_threads;
using stress::positions;

constexpr int changes = 40;  // by each of the two threads that make them
constexpr int plugin_stream = stress::load_streams;
constexpr int first_short_stream = plugin_stream + 1;  // of brief threads and forked children

void require(bool condition, const std::string& what) {
  if (condition) return;
  std::cout << what << std::endl;
  _exit(1);
}

// Changes the settings, loads the plugin and forks. One thread does all three, since a child of a
// process that is inside dlclose is not safe with any library.
class process_changer {
 public:
  process_changer(std::uint64_t seed, std::string folder, bool may_drop)
      : roll_(seed, 0), folder_(std::move(folder)), may_drop_(may_drop) {
    apply(with_new_file({.mode = any_mode()}));
  }

  void change() {
    const int kind = roll_.below(10);
    if (kind < 6) return change_settings();
    if (kind == 6) return use_plugin();
    if (kind == 7) return fork_child();
    if (kind == 8) return sotto::flush();
    std::thread(log_briefly, add_short_stream()).join();
  }

  // The length of each stream that is not a load thread's.
  const positions& logged() const { return logged_; }

  // All that has reached the file of the settings, under each of its names, oldest first.
  arrivals read_files() const {
    arrivals found;
    for (const auto& [path, is_compact] : files_) {
      int rotated = 0;
      while (std::filesystem::exists(fmt::format("{}.{}", path, rotated + 1))) ++rotated;
      for (; rotated >= 0; --rotated) {
        const std::string part = rotated == 0 ? path : fmt::format("{}.{}", path, rotated);
        found.add(is_compact ? dump(part) : support::read_file(part));
      }
    }
    return found;
  }

 private:
  static constexpr int short_length = 30;

  struct log_file {
    std::string path;
    bool is_compact;
  };

  static std::string dump(const std::string& path) {
    if (std::filesystem::is_empty(path)) return {};
    const auto dumped = support::run({support::built("tools/sotto"), "dump", path});
    require(dumped.status == 0, dumped.err);
    return dumped.out;
  }

  static void log_briefly(int stream) {
    for (int number = 0; number < short_length; ++number) SOTTO_INFO("rec-{}-{}", stream, number);
  }

  static void apply(const sotto::settings& wanted) {
    const auto error = sotto::configure(wanted);
    require(!error, error.value_or(""));
  }

  int add_short_stream() {
    logged_[next_stream_] = short_length;
    return next_stream_++;
  }

  sotto::delivery_mode any_mode() {
    return roll_.one_in(3) ? sotto::delivery_mode::sync : sotto::delivery_mode::async;
  }

  const char* any_text_format() {
    return roll_.pick({"text", "json", "logfmt", "{level} {message}"});
  }

  sotto::settings with_new_file(sotto::settings wanted) {
    files_.push_back({fmt::format("{}/{}.log", folder_, files_.size()), roll_.one_in(5)});
    wanted.file = files_.back().path;
    wanted.format = files_.back().is_compact ? "compact" : any_text_format();
    return wanted;
  }

  void change_settings() {
    using sotto::overflow_policy;
    sotto::settings wanted;
    if (roll_.one_in(2)) wanted.mode = any_mode();
    if (roll_.one_in(3)) wanted.queue_size = roll_.pick({16U << 10, 64U << 10, 1U << 20});
    if (roll_.one_in(4)) wanted.file_size = roll_.pick({0U, 64U << 10});
    if (roll_.one_in(4)) wanted.flush = roll_.pick({sotto::level::all, sotto::level::error});
    if (roll_.one_in(4)) wanted.fields = roll_.pick({"", "service=stress"});
    if (roll_.one_in(6)) wanted.record = roll_.pick({"", "debug"});
    if (roll_.one_in(3) && may_drop_)
      wanted.overflow = roll_.pick({overflow_policy::block, overflow_policy::drop});
    if (roll_.one_in(3) && !files_.back().is_compact) wanted.format = any_text_format();
    apply(roll_.one_in(4) ? with_new_file(wanted) : wanted);
  }

  // Its last records may still be queued when it is unloaded.
  void use_plugin() {
    void* const plugin =
        dlopen(support::built("tests/stress/libstress_plugin.so").c_str(), RTLD_NOW);
    require(plugin != nullptr, "the plugin does not load");
    const auto run = reinterpret_cast<void (*)(int, int)>(dlsym(plugin, "plugin_run"));
    for (int i = 0; i < short_length; ++i) run(plugin_stream, logged_[plugin_stream]++);
    dlclose(plugin);
  }

  void fork_child() {
    const int stream = add_short_stream();
    const bool goes_async = roll_.one_in(3) && support::forked_child_may_start_threads();
    const pid_t child = fork();
    if (child == 0) {
      if (goes_async) apply({.mode = sotto::delivery_mode::async});
      log_briefly(stream);
      if (goes_async) sotto::flush();
      _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    require(status == 0, fmt::format("a child ended with the wait status {}", status));
  }

  dice roll_;
  std::string folder_;
  bool may_drop_;
  std::vector<log_file> files_;
  positions logged_;
  int next_stream_ = first_short_stream;
};

// A sink or a subscription that was there for a while. It must have the records from `from` to
// `to`.
struct visit {
  arrivals received;
  positions from;
  positions to;
  std::uint64_t dropped = 0;  // by a subscription itself
};

// Adds, replaces and removes sinks and subscriptions.
class output_changer {
 public:
  output_changer(std::uint64_t seed, const load& threads) : roll_(seed, 1), load_(threads) {}

  // Before the first record.
  void begin() {
    lasting_sink_ = collect(lasting, {});
    replaced_sink_ = collect(replaced.emplace_back(), {});
  }

  void change() {
    const int kind = roll_.below(5);
    if (kind == 0) replaced_sink_ = collect(replaced.emplace_back(), any_options());
    if (kind == 1) change_exclusive_sink();
    if (kind == 2) toggle_sink();
    if (kind == 3) toggle_subscription();
    if (kind == 4 && subscription_) drain();
  }

  void finish() {
    if (visiting_sink_) toggle_sink();
    if (subscription_) toggle_subscription();
    for (sotto::sink_handle* each : {&exclusive_sink_, &replaced_sink_, &lasting_sink_})
      each->remove();
  }

  // The sinks fill these with no lock, since their calls never overlap.
  arrivals lasting;
  std::list<arrivals> replaced;  // each was added before the one before it was removed
  std::list<arrivals> exclusive;
  std::list<visit> sinks;
  std::list<visit> subscriptions;

 private:
  sotto::sink_options any_options() {
    return {.format = roll_.pick({"text", "json"}), .spec = roll_.pick({"", "info"})};
  }

  static sotto::sink_handle collect(arrivals& into, const sotto::sink_options& options) {
    auto handle =
        sotto::add_sink([&into](const sotto::record& each) { into.add(each.message); }, options);
    require(!handle.error(), handle.error().value_or(""));
    return handle;
  }

  void change_exclusive_sink() {
    if (roll_.one_in(2)) return exclusive_sink_.remove();
    exclusive_sink_ =
        collect(exclusive.emplace_back(), {.spec = "off,@audit=info", .exclusive = true});
  }

  void toggle_sink() {
    if (visiting_sink_) {
      sinks.back().to = load_.position(0, load_threads);
      visiting_sink_.reset();
    } else {
      visiting_sink_ = collect(sinks.emplace_back().received, any_options());
      sinks.back().from = load_.position(0, load_threads, 1);
    }
  }

  void toggle_subscription() {
    if (subscription_) {
      subscriptions.back().to = load_.position(0, load_threads);
      sotto::flush();
      drain();
      subscriptions.back().dropped = subscription_->dropped();
      subscription_.reset();
    } else {
      subscription_.emplace(any_options(), roll_.pick({8U << 10, 4U << 20}));
      subscriptions.emplace_back().from = load_.position(0, load_threads, 1);
    }
  }

  void drain() {
    subscription_->drain(
        [this](const sotto::record& each) { subscriptions.back().received.add(each.message); });
  }

  dice roll_;
  const load& load_;
  sotto::sink_handle lasting_sink_;
  sotto::sink_handle replaced_sink_;
  sotto::sink_handle exclusive_sink_;
  std::optional<sotto::sink_handle> visiting_sink_;
  std::optional<sotto::subscription> subscription_;
};

std::vector<const arrivals*> in_order(stress::oracle& judge, std::string_view name,
                                      const std::list<arrivals>& outputs) {
  std::vector<const arrivals*> all;
  for (const arrivals& each : outputs) {
    judge.check_order(name, each);
    all.push_back(&each);
  }
  return all;
}

std::string faults_of(const load& threads, const process_changer& process,
                      const output_changer& outputs, std::uint64_t counted) {
  const positions ordinary = threads.position(0, load_threads);
  positions everything = threads.position(0, stress::load_streams);
  everything.insert(process.logged().begin(), process.logged().end());
  stress::oracle judge(everything);

  const arrivals file = process.read_files();
  judge.check_order("the file", file);
  std::vector<const arrivals*> claimants = in_order(judge, "an exclusive sink", outputs.exclusive);
  judge.check_apart("the file and an exclusive sink", file, claimants);
  claimants.push_back(&file);
  judge.check_complete("the file and the exclusive sinks", claimants, {}, everything, counted);

  judge.check_order("the lasting sink", outputs.lasting);
  judge.check_complete("the lasting sink", {&outputs.lasting}, {}, ordinary, counted);
  judge.check_complete("the replaced sinks", in_order(judge, "a replaced sink", outputs.replaced),
                       {}, ordinary, counted);
  for (const std::list<visit>* visits : {&outputs.sinks, &outputs.subscriptions}) {
    const char* const name = visits == &outputs.sinks ? "a passing sink" : "a subscription";
    for (const visit& each : *visits) {
      judge.check_order(name, each.received);
      judge.check_complete(name, {&each.received}, each.from, each.to, counted + each.dropped);
    }
  }
  return judge.faults();
}

}  // namespace

// Arguments: the seed, and a folder. It prints the faults that it finds.
CHILD_SCENARIO(changes_everything_under_load) {
  const std::uint64_t seed = std::stoull(args.at(0));
  const bool may_drop = seed % 3 == 0;
  process_changer process(seed, args.at(1), may_drop);
  load threads(seed);
  output_changer outputs(seed, threads);
  outputs.begin();

  const auto keep_changing = [&threads](auto& changer) {
    for (int i = 0; i < changes; ++i) {
      threads.allow_more();
      changer.change();
    }
  };
  std::thread other([&] { keep_changing(outputs); });
  keep_changing(process);
  other.join();
  threads.finish();
  sotto::flush();
  outputs.finish();

  // A run that never allows drops has none but those of its subscriptions, which count their own.
  const sotto::statistics counts = sotto::stats();
  std::cout << faults_of(threads, process, outputs, counts.lost + (may_drop ? counts.dropped : 0));
}

TEST_CASE("under any changes each record arrives once and in order, or is counted", "[changes]") {
  const auto first = stress::setting("STRESS_SEED", 1);
  const auto count = stress::setting("STRESS_SEEDS", 3);
  for (auto seed = first; seed < first + count; ++seed) {
    const support::scratch_folder folder;
    const auto run = support::run_scenario(
        "changes_everything_under_load",
        {.env = {{"XDG_RUNTIME_DIR", folder.path()},
                 {"SOTTO_RECORD_SIZE", "256K"},
                 {"TSAN_OPTIONS", "halt_on_error=1:atexit_sleep_ms=0:die_after_fork=0"}},
         .args = {std::to_string(seed), folder.path()}});
    CAPTURE(seed, run);
    CHECK((run.status == 0 && run.out.empty() && run.err.empty()));
  }
  fmt::print("{} seeds from {}\n", count, first);
}

TEST_CASE("the oracle finds a record that is repeated, late, missing or in two places") {
  const auto faults_in = [](std::string_view text, std::string_view elsewhere = "") {
    arrivals received;
    arrivals other;
    received.add(text);
    other.add(elsewhere);
    stress::oracle judge(stress::positions{{7, 3}});
    judge.check_order("output", received);
    judge.check_complete("output", {&received}, {}, {{7, 3}}, 0);
    judge.check_apart("outputs", received, {&other});
    return judge.faults();
  };
  CHECK(faults_in("rec-7-0 rec-7-1 rec-7-2").empty());
  CHECK_THAT(faults_in("rec-7-0 rec-7-1 rec-7-1 rec-7-2"), support::EndsWith("1 follows 1\n"));
  CHECK_THAT(faults_in("rec-7-0 rec-7-2 rec-7-1"), support::EndsWith("1 follows 2\n"));
  CHECK_THAT(faults_in("rec-7-0 rec-7-2"), support::ContainsSubstring("such as rec-7-1"));
  CHECK_THAT(faults_in("rec-7-0 rec-7-1 rec-7-2", "rec-7-2"), support::EndsWith("rec-7-2\n"));
}
