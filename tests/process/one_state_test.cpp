// Modules that share no symbol still share one spec, one file and one writer thread.
#include <array>
#include <chrono>
#include <iostream>
#include <sotto/call_trace.hpp>
#include <sotto/detail/platform/module.hpp>
#include <sotto/log.hpp>
#include <thread>

#include "process/inline_statement.hpp"
#include "process/module.hpp"
#include "support/session.hpp"
#include "support/support.hpp"

namespace {

using support::texts;

std::string plugin_path(const std::string& name) {
  return support::built("tests/process/lib" + name + ".so");
}

void program_run(request, int number) { SOTTO_VLOG(1, "{}", number); }

texts numbers_below(int count) {
  texts numbers;
  for (int i = 0; i < count; ++i) numbers.push_back(std::to_string(i));
  return numbers;
}

// No thread is started for signals, so the writer is the only one of sotto's.
support::environment logging_to(const std::string& file, const std::string& mode) {
  return {{"SOTTO_MODE", mode},
          {"SOTTO_FILE", file},
          {"SOTTO_FORMAT", "{message}"},
          {"SOTTO_FLUSH_ON_TERM", "off"}};
}

CHILD_SCENARIO(four_modules_take_turns) {
  // A sanitizer starts a thread of its own along with the first one.
  std::thread([] { std::this_thread::sleep_for(std::chrono::hours(1)); }).detach();
  const auto threads_before = thread_count();
  module_entry* const modules[] = {program_run, linked_run, load_plugin(plugin_path("first")),
                                   load_plugin(plugin_path("second"))};
  for (auto* run : modules) run(request::log_verbosely, -1);
  modules[2](request::turn_up, 0);
  for (int i = 0; i < 1'000; ++i) modules[i % 4](request::log_verbosely, i);
  std::cout << thread_count() - threads_before;
}

CHILD_SCENARIO(loads_a_plugin_late) {
  SOTTO_INFO("before");
  program_run(request::log_verbosely, 1);
  load_plugin(plugin_path("first"))(request::log_verbosely, 2);
}

TEST_CASE("a program, a linked library and two plugins share one state") {
  const support::scratch_folder folder;
  const std::string mode = support::each_mode_name();
  const auto child =
      support::run_scenario("four_modules_take_turns", {.env = logging_to(folder / "log", mode)});
  CAPTURE(mode, child);
  CHECK(child.status == 0);
  CHECK(child.out == (mode == "async" ? "1" : "0"));
  CHECK(support::read_lines(folder / "log") == numbers_below(1'000));
}

TEST_CASE("plugins that race to log first in a host without sotto share one state") {
  const std::string mode = support::each_mode_name();
  for (int attempt = 0; attempt < 5; ++attempt) {
    const support::scratch_folder folder;
    const auto child = support::run({support::built("tests/process/plain_host"), "race",
                                     plugin_path("first"), plugin_path("second")},
                                    {.env = logging_to(folder / "log", mode)});
    CAPTURE(mode, child);
    CHECK(child.status == 0);
    CHECK(child.out == (mode == "async" ? "1" : "0"));
    texts lines = support::read_lines(folder / "log");
    CHECK(std::erase(lines, "-1") == 2);
    CHECK(lines == numbers_below(1'000));
  }
}

CHILD_SCENARIO(modules_share_an_inline_function) {
  int number = 0;
  for (const char* spec : {"debug", "info", "inline_statement.hpp=debug"}) {
    sotto::set_spec(spec);
    log_from_inline_function(number++);
    linked_run(request::log_inline, number++);
    void* const plugin = open_plugin(plugin_path("first"));
    entry_of(plugin)(request::log_inline, number++);
    dlclose(plugin);
  }
}

TEST_CASE("each module's copy of an inline function follows the spec") {
  const support::scratch_folder folder;
  const auto env = logging_to(folder / "log", support::each_mode_name());
  CHECK(support::run_scenario("modules_share_an_inline_function", {.env = env}).status == 0);
  CHECK(support::read_lines(folder / "log") == texts{"0", "1", "2", "6", "7", "8"});
}

CHILD_SCENARIO(calls_outlive_their_plugin) {
  sotto::set_spec("info");  // A plugin that made the state would stay loaded.
  std::array<sotto::call_trace, 3> calls;
  int number = 0;
  for (sotto::call_trace& call : calls) {
    void* const plugin = open_plugin(plugin_path("first"));
    reinterpret_cast<void (*)(sotto::call_trace&, int)>(dlsym(plugin, "begin_call"))(call,
                                                                                     number++);
    dlclose(plugin);
  }
  std::cout << (is_mapped(plugin_path("first")) ? "mapped" : "unmapped");
  sotto::set_spec("off");
  for (sotto::call_trace& call : calls) call.reply(true);
}

TEST_CASE("a traced call keeps the route that it began with, even if its plugin is loaded anew") {
  const support::scratch_folder folder;
  const auto env = logging_to(folder / "log", support::each_mode_name());
  const auto child = support::run_scenario("calls_outlive_their_plugin", {.env = env});
  CHECK(child.status == 0);
  CHECK(child.out == "unmapped");
  CHECK(support::read_lines(folder / "log") ==
        texts{"call(0) -> true", "call(1) -> true", "call(2) -> true"});
}

TEST_CASE("an entry applies to a plugin that is loaded later") {
  const support::scratch_folder folder;
  auto env = logging_to(folder / "log", support::each_mode_name());
  env["SOTTO_LOG"] = "process/module.cpp=1";
  CHECK(support::run_scenario("loads_a_plugin_late", {.env = env}).status == 0);
  CHECK(support::read_lines(folder / "log") == texts{"before", "2"});
}

}  // namespace

#ifdef __ELF__
TEST_CASE("a module's note is found among notes of other alignments, as mold lays them out") {
  struct {
    std::array<std::uint32_t, 9> build_id{4, 20, NT_GNU_BUILD_ID};
    std::array<std::uint32_t, 3> header{6, 4, SOTTO_DETAIL_NOTE_TYPE};
    std::array<char, 8> name{"sotto"};
    std::int32_t distance = 8;
    alignas(8) std::atomic<void*> anchor{this};
  } notes;
  ElfW(Phdr) segment{};
  segment.p_type = PT_NOTE;
  segment.p_memsz = 60;
  segment.p_align = 8;
  dl_phdr_info module{};
  module.dlpi_addr = reinterpret_cast<std::uintptr_t>(&notes);
  module.dlpi_phdr = &segment;
  module.dlpi_phnum = 1;
  CHECK(sotto::detail::find_anchored(module, sotto::detail::note_match::same_build) == &notes);
}
#endif
