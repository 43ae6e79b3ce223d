#include "processes.hpp"

#include <algorithm>
#include <csignal>
#include <sotto/detail/base/split.hpp>
#include <sotto/detail/process/socket_folder.hpp>
#include <sstream>

#include "paths.hpp"

namespace sotto_tool {
namespace {

using namespace sotto::detail;
using control::socket_name;

// A new process namespace keeps the former /proc until it mounts its own, and the ids there are
// then not this command's.
bool has_own_proc() {
  static const bool answer = [] {
    char target[16] = {};
    return ::readlink("/proc/self", target, sizeof target - 1) > 0 &&
           parse_process_id(target) == process_id();
  }();
  return answer;
}

std::string proc_path(std::uint32_t id, std::string_view name) {
  return concat({"/proc/", id, "/", name});
}

// Returns an empty text if the file cannot be read.
std::string read_proc(std::uint32_t id, std::string_view name) {
  std::string text;
  const file source(has_own_proc() ? open_descriptor(proc_path(id, name).c_str(), O_RDONLY) : -1);
  char chunk[16384];
  for (ssize_t count = 0; source && (count = ::read(source.descriptor(), chunk, sizeof chunk)) > 0;)
    text.append(chunk, static_cast<std::size_t>(count));
  return text;
}

// Returns what follows "KEY:" in the text of /proc/PID/status.
std::string_view status_value(std::string_view status, std::string_view key) {
  while (!status.empty()) {
    std::string_view line = take_until(status, '\n');
    if (take_until(line, ':') == key) return trim(line);
  }
  return {};
}

// Returns the id that the process has in its own container.
std::uint32_t own_id_of(std::uint32_t id) {
  const std::string status = read_proc(id, "status");
  const std::string_view ids = status_value(status, "NSpid");
  return ids.empty() ? id : parse_process_id(ids.substr(ids.rfind('\t') + 1));
}

// Nobody but this user can have put a socket there.
bool is_private(const std::string& folder) {
  const file_status status = link_status_of(folder).value_or(file_status{});
  return status.folder && status.owned && (status.permissions & (S_IWGRP | S_IWOTH)) == 0;
}

// A socket's name holds only the start of a long name. Returns the whole, or nothing if the system
// does not show it, or the process has written something else over its command line.
std::string whole_name_of(std::uint32_t id, std::string_view start) {
  const std::string words = read_proc(id, "cmdline");
  const std::string_view name = base_name(std::string_view(words).substr(0, words.find('\0')));
  return std::string(name.starts_with(start) ? name : "");
}

// Finds out who listens at `path`. Returns 0 or an errno value.
int probe(const std::string& path, live_process& found) {
  const socket_name name(base_name(path));
  found = {std::string(name.program), name.id, path};
  control_socket end;
  const int error = found.connect(end);
  if (error != 0 && error != EAGAIN) return error;  // EAGAIN comes from one that is long stopped
  found.id = end.peer_process().value_or(name.id);
  static const std::string own_users = read_proc(process_id(), "uid_map");
  const std::string users = read_proc(found.id, "uid_map");
  found.has_own_users = !users.empty() && users != own_users;
  return 0;
}

// A log in text shows the ids of threads, and the system answers for those as if for a process.
void refuse_thread(std::uint32_t id) {
  const std::uint32_t process = parse_process_id(status_value(read_proc(id, "status"), "Tgid"));
  if (process != 0 && process != id) fail({id, " is a thread; give its process's id, ", process});
}

live_process find_by_id(std::uint32_t id) {
  refuse_thread(id);
  if (std::optional<live_process> found = socket_finder().find(id)) return *std::move(found);
  if (process_exists(id)) {
    fail({"control is off in process ", id,
          ": start it with SOTTO_CONTROL=on. If it was, it has yet to run a statement, or it has "
          "warned why it cannot listen"});
  }
  if (errno == EPERM)
    fail({"process ", id, " is another user's; run this as that user or as root"});
  fail({"there is no process ", id, "; 'sotto list' shows those that can be reached"});
}

}  // namespace

std::uint32_t parse_process_id(std::string_view text) {
  return static_cast<std::uint32_t>(parse_number(trim(text), INT32_MAX).value_or(0));
}

std::optional<process_status> status_of_process(std::uint32_t id) {
  const std::string status = read_proc(id, "status");
  // A process whose first thread has ended is shown as a zombie too.
  if (status.empty() || (status_value(status, "State").find_first_of("ZX") == 0 &&
                         parse_process_id(status_value(status, "Threads")) <= 1)) {
    return std::nullopt;
  }
  return process_status{std::string(status_value(status, "Name")),
                        parse_process_id(status_value(status, "PPid"))};
}

std::string command_line_of(std::uint32_t id) {
  std::string words = read_proc(id, "cmdline");
  std::replace(words.begin(), words.end(), '\0', ' ');
  return std::string(trim(words));
}

std::vector<live_process> live_processes(const std::string& folder, std::string_view program) {
  const std::string_view start = program.substr(0, socket_name::program_limit);
  std::vector<live_process> found;
  for (folder_listing names(folder); names.next();) {
    const socket_name name(names.name());
    if (name.id == 0 || (!program.empty() && name.program != start)) continue;
    live_process each;
    if (probe(path_in(folder, names.name()), each) != 0) continue;
    if (each.program.size() == socket_name::program_limit) {
      const std::string whole = whole_name_of(each.id, each.program);
      if (!whole.empty() && !program.empty() && whole != program) continue;
      if (!whole.empty()) each.program = whole;
    }
    found.push_back(std::move(each));
  }
  std::sort(found.begin(), found.end(), [](const auto& a, const auto& b) { return a.id < b.id; });
  return found;
}

std::vector<live_process> find_processes(std::string_view id_or_name) {
  if (const std::uint32_t id = parse_process_id(id_or_name)) return {find_by_id(id)};
  const std::string_view name = trim(id_or_name);
  const std::string_view program = base_name(name);
  const std::string folder = memory_folder();
  std::vector<live_process> found;
  if (!program.empty() && is_private(folder)) found = live_processes(folder, program);
  if (found.empty()) {
    fail({"no process named '", name, "' listens in ", folder,
          ": start it with SOTTO_CONTROL=on, or give its id; 'sotto list' shows those that do"});
  }
  if (found.back().id != 0) std::erase_if(found, [](const auto& each) { return each.id == 0; });
  return found;
}

std::optional<live_process> socket_finder::find(std::uint32_t id) {
  const std::uint32_t own_id = own_id_of(id);
  live_process found;
  for (auto [each, end] = in_default_folder().equal_range(own_id); each != end; ++each) {
    if (probe(each->second, found) == 0 && found.id == id) return found;
  }

  std::string obstacle;
  for (auto [each, end] = in_network_of(id).equal_range(own_id); each != end; ++each) {
    const std::string& path = each->second;
    // The first way passes through the process's own mounts, but takes more rights.
    const int error = probe(proc_path(id, "root") + path, found);
    if ((error == 0 || probe(path, found) == 0) && found.id == id) return found;
    if (error == EACCES || error == EPERM) {
      obstacle = concat({"process ", id, " listens at ", path,
                         ", which cannot be reached from here: ", error_text(error),
                         ::geteuid() == 0 ? "; run this as its user, and in its container"
                                          : "; run this as its user or as root"});
    }
  }
  if (!obstacle.empty()) throw control_error(obstacle);
  return std::nullopt;
}

const socket_finder::paths_by_id& socket_finder::in_default_folder() {
  if (in_default_folder_) return *in_default_folder_;
  paths_by_id& paths = in_default_folder_.emplace();
  const std::string folder = memory_folder();
  if (!is_private(folder)) return paths;
  for (folder_listing names(folder); names.next();)
    paths.emplace(socket_name(names.name()).id, path_in(folder, names.name()));
  return paths;
}

// The table has a line for each socket of the process's network namespace, which ends in its path.
// The flags 00010000 mark one that listens.
const socket_finder::paths_by_id& socket_finder::in_network_of(std::uint32_t id) {
  const file_status table = status_of(proc_path(id, "net/unix")).value_or(file_status{});
  const auto [place, is_new] = by_network_.try_emplace(table.identity.inode);
  std::istringstream lines(is_new ? read_proc(id, "net/unix") : std::string());
  for (std::string line; std::getline(lines, line);) {
    const std::size_t start = line.find(" /");
    const bool listens = line.find(" 00010000 ") < start;
    if (start == std::string::npos || !listens) continue;
    const std::string path = line.substr(start + 1);
    place->second.emplace(socket_name(base_name(path)).id, path);
  }
  return place->second;
}

void process_tree::add_root(std::uint32_t id) {
  if (!has_own_proc()) fail({"--tree needs a /proc that shows this command's own processes"});
  if (!status_of_process(id)) fail({"there is no process ", id});
  refuse_thread(id);
  is_member_[id] = true;
}

bool process_tree::includes(std::uint32_t id) {
  const auto [place, is_new] = is_member_.try_emplace(id, false);
  if (!is_new) return place->second;
  const std::optional<process_status> status = status_of_process(id);
  return place->second = status && includes(status->parent);
}

std::vector<std::uint32_t> process_tree::members() {
  std::map<std::uint32_t, bool> present;
  for (folder_listing names("/proc"); names.next();) {
    const std::uint32_t id = parse_process_id(names.name());
    if (id != 0) present[id] = includes(id);
  }
  is_member_ = std::move(present);  // an id that is used again is looked at anew
  std::vector<std::uint32_t> ids;
  for (const auto& [id, is_member] : is_member_) {
    if (is_member && id != process_id()) ids.push_back(id);
  }
  return ids;
}

}  // namespace sotto_tool
