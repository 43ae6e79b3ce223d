#include "source_names.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <sotto/detail/base/split.hpp>
#include <sotto/detail/filter/words.hpp>
#include <sotto/detail/platform/clock.hpp>
#include <sotto/detail/platform/process.hpp>
#include <sotto/detail/recorder/stored_recording.hpp>

#include "paths.hpp"

namespace sotto_tool {
namespace {

using namespace sotto::detail;

// glog writes a record to the file of its level and to those of all lower levels, which are named
// PROGRAM.HOST.USER.log.LEVEL.DATE-TIME.PID. Returns such a name without its level and its time,
// and the level's rank; or an empty name.
std::pair<std::string, int> glog_run_of(std::string_view name) {
  int rank = 0;
  for (const std::string_view level : {".INFO.", ".WARNING.", ".ERROR.", ".FATAL."}) {
    if (const std::size_t at = name.find(concat({".log", level})); at != std::string_view::npos) {
      std::string_view rest = name.substr(at + level.size() + 4);
      take_until(rest, '.');
      return {concat({name.substr(0, at), ".", take_until(rest, '.')}), rank};
    }
    ++rank;
  }
  return {};
}

// Leaves out hidden files, second names for a file, and glog's copies of records.
named_files files_in(const std::string& folder) {
  folder_listing listing(folder);
  if (listing.error() != 0) return {{}, true, error_text(listing.error())};
  std::set<std::pair<bool, std::string>> files;  // symbolic links last
  std::map<std::string, int> lowest_ranks;
  while (listing.next()) {
    const std::string path = path_in(folder, listing.name());
    if (listing.name().starts_with('.') || !status_of(path).value_or(file_status{}).regular)
      continue;
    files.emplace(!link_status_of(path).value_or(file_status{}).regular, path);
    const auto [run, rank] = glog_run_of(path);
    int& lowest = lowest_ranks.try_emplace(run, rank).first->second;
    lowest = std::min(lowest, rank);
  }
  named_files found{{}, true};
  std::set<std::pair<std::uint64_t, std::uint64_t>> seen;
  for (const auto& [is_link, path] : files) {
    const file_identity identity = status_of(path).value_or(file_status{}).identity;
    const auto [run, rank] = glog_run_of(path);
    if (seen.emplace(identity.device, identity.inode).second && rank == lowest_ranks[run])
      found.paths.push_back(path);
  }
  return found;
}

// SOTTO_RECORD_FILE can put a recording anywhere, but its process has it mapped.
void add_shared_mappings(const std::string& name, std::set<std::string>& paths) {
  for (folder_listing ids("/proc"); ids.next();) {
    if (!is_digit(ids.name()[0])) continue;
    std::string text;
    if (ids.name() != name) {
      read_file(concat({"/proc/", ids.name(), "/comm"}), 64, text);
      if (trim(text) != name.substr(0, 15)) continue;
    }
    text.clear();
    read_file(concat({"/proc/", ids.name(), "/maps"}), std::size_t{16} << 20, text);
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view line = take_until(rest, '\n');
      if (const std::size_t path = line.find('/'); line.find(" rw-s ") < path && path != line.npos)
        paths.emplace(line.substr(path));
    }
  }
}

// Returns the last time at which the process is known to have run. One that ends marks its
// recording. One that is killed does not, but each later process touches the live recordings just
// after it starts. A file's time lags by up to a tick, and so could be just before that start.
std::int64_t last_alive(const stored_recording& recording, const std::string& path) {
  constexpr std::int64_t tick = 10 * ns_per_ms;
  if (recording.is_live()) return INT64_MAX;
  const bool is_marked = recording.header().ending.load() != run_ending::unknown;
  return std::min(modification_time(path), INT64_MAX - tick) + (is_marked ? 0 : tick);
}

named_files recordings_of(const std::string& name) {
  std::set<std::string> paths;
  const std::string folder = memory_folder();
  for (folder_listing names(folder); names.next();) paths.insert(path_in(folder, names.name()));
  add_shared_mappings(name, paths);

  // The keys are starts and processes, since a file may have two paths.
  std::map<std::pair<std::int64_t, std::uint32_t>, std::pair<std::string, std::int64_t>> by_start;
  for (const std::string& path : paths) {
    const stored_recording found(path);
    if (!found) continue;
    const recording_header& header = found.header();
    const std::string_view program = unpadded({header.program, sizeof header.program});
    if (concat({header.process}) != name && program != name.substr(0, sizeof header.program))
      continue;
    by_start[{header.start_time, header.process}] = {path, last_alive(found, path)};
  }

  // A recording that starts after all the earlier ones have ended begins a new run.
  named_files latest;
  std::int64_t end = INT64_MIN;
  for (const auto& [key, each] : by_start) {
    if (key.first > end) latest.left_out += std::exchange(latest.paths, {}).size();
    const auto& [path, alive_until] = each;
    latest.paths.push_back(path);
    end = std::max(end, alive_until);
  }
  return latest;
}

}  // namespace

named_files files_named(const std::string& name) {
  if (name == "-") return {{name}};
  const std::optional<file_status> status = status_of(name);
  const int error = errno;
  if (status && status->folder) return files_in(name);
  const bool is_program = status && status->regular && (status->permissions & 0111) != 0;
  if ((!status || is_program) && !name.empty() && name.find('/') == std::string::npos) {
    if (named_files found = recordings_of(name); !found.paths.empty()) return found;
    if (!status && name.find('.') == std::string::npos)
      return {{}, false, error_text(error) + ", and no process of that id or name is recording"};
  }
  return status ? named_files{{name}} : named_files{{}, false, error_text(error)};
}

}  // namespace sotto_tool
