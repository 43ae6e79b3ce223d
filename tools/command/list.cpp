// sotto list: finds recordings, and processes that can be reached.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <sotto/detail/output/warning.hpp>
#include <sotto/detail/platform/process.hpp>
#include <sotto/detail/recorder/stored_recording.hpp>
#include <sotto/detail/render/calendar.hpp>

#include "paths.hpp"
#include "processes.hpp"
#include "table.hpp"
#include "terminal.hpp"
#include "verb.hpp"

namespace sotto_tool {
namespace {

using namespace sotto::detail;

struct recording_summary {
  std::string path;
  const char* state;
  std::int64_t start_time;
  std::uint32_t process;
  std::string program;
};

const char* state_of(const stored_recording& recording) {
  if (recording.is_live()) return "live";
  const run_ending ending = recording.header().ending.load();
  return ending == run_ending::clean    ? "clean"
         : ending == run_ending::failed ? "failed"
                                        : "unknown";
}

void add_if_recording(std::vector<recording_summary>& recordings, const std::string& path) {
  const stored_recording found(path);
  if (!found) return;
  const recording_header& header = found.header();
  recordings.push_back({path, state_of(found), header.start_time, header.process,
                        std::string(unpadded({header.program, sizeof header.program}))});
}

void append_listing(buffer& out, const recording_summary& recording) {
  calendar local(time_zone::local);
  char stamp[32];
  local.write_stamp(stamp, recording.start_time);
  const std::string_view started(stamp, sizeof "20261225 16:09:14" - 1);
  append_escaped<escaping::one_line>(
      out, fmt::format("{:<7}  {:>7}  {:<17}  {:<15}  {}", recording.state, recording.process,
                       started, recording.program, recording.path));
  out.append('\n');
}

// A terminal has no room for the sockets' paths, which only a program needs.
void append_processes(buffer& out, const std::vector<live_process>& processes) {
  if (processes.empty()) return;
  const bool has_sockets = !is_terminal(standard_output);
  constexpr std::ptrdiff_t socket_column = 3;
  std::vector<table::column> columns{
      {"CONTROL"}, {"PID", table::right},    {"PROGRAM", table::cut_to_fit},
      {"SOCKET"},  {"PARENT", table::right}, {"COMMAND", table::cut_to_fit}};
  if (!has_sockets) columns.erase(columns.begin() + socket_column);
  table listening(columns);
  const auto id_text = [](std::uint32_t id) { return id == 0 ? "-" : concat({id}); };
  for (const live_process& each : processes) {
    std::vector<std::string> cells{
        "on",
        id_text(each.id),
        each.program,
        each.socket,
        id_text(status_of_process(each.id).value_or(process_status{}).parent),
        each.id == 0 ? "(in another container)" : command_line_of(each.id)};
    if (!has_sockets) cells.erase(cells.begin() + socket_column);
    listening.add_row(std::move(cells));
  }
  append_text(out, out.empty() ? "" : "\n");
  append_text(out, listening.text(has_sockets ? SIZE_MAX / 2 : output_width()));
}

int list(const arguments& given) {
  std::vector<std::string> folders = given.values("FOLDER");
  const bool named = !folders.empty();
  if (!named) folders.push_back(memory_folder());

  int status = success;
  std::vector<recording_summary> recordings;
  std::vector<live_process> processes;
  for (const std::string& folder : folders) {
    folder_listing names(folder);
    if (names.error() != 0 && (named || names.error() != ENOENT)) {
      warn(folder + ": " + error_text(names.error()));
      status = failure;
      continue;
    }
    const std::size_t earlier = recordings.size();
    while (names.next()) {
      add_if_recording(recordings, path_in(folder, names.name()));
    }
    const std::vector<live_process> listening = live_processes(folder);
    processes.insert(processes.end(), listening.begin(), listening.end());
    if (recordings.size() == earlier && listening.empty())
      warn("there are no recordings in " + folder);
  }

  std::sort(recordings.begin(), recordings.end(), [](const auto& a, const auto& b) {
    return a.start_time != b.start_time ? a.start_time > b.start_time : a.path > b.path;
  });
  buffer out;
  if (!recordings.empty())
    append_text(out, "STATE        PID  STARTED            PROGRAM          FILE\n");
  for (const recording_summary& recording : recordings) append_listing(out, recording);
  append_processes(out, processes);
  print(out);
  return status;
}

}  // namespace

verb list_verb() {
  return {.name = "list",
          .summary = "Find recordings, and processes that can be reached",
          .details = "The newest recording comes first.",
          .options = {{.name = "FOLDER",
                       .help = "Where to look, in place of the default folder",
                       .count = occurs::any_times,
                       .offers = completion::folders}},
          .examples = {{"See what has been recorded, and what listens", "sotto list"},
                       {"Look where a service keeps its own", "sotto list /dev/shm/sotto-*"}},
          .run = list};
}

}  // namespace sotto_tool
