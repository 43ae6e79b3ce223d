// Finds live processes: by id, by name, in a folder, or as the descendants of another.
//
// A socket's name only suggests whose it is, since containers may share a folder and ids. What
// counts is the id that the system gives for the other end of a connection. All that comes from
// /proc is simply missing where there is none, or where it shows another container's processes.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "connection.hpp"

namespace sotto_tool {

// What the system says of any process, whether or not it has sotto.
struct process_status {
  std::string program;
  std::uint32_t parent = 0;
};

// Returns nothing for a process that has ended.
std::optional<process_status> status_of_process(std::uint32_t id);
std::string command_line_of(std::uint32_t id);

// Returns 0 if the text is no process id.
std::uint32_t parse_process_id(std::string_view text);

// Returns those that listen in the folder, by rising id. A `program` selects those of that name.
std::vector<live_process> live_processes(const std::string& folder, std::string_view program = {});

// Returns the process with that id, or the ones with that name in this user's default folder. Those
// of other containers count only if there is none here. Throws control_error if there is none.
std::vector<live_process> find_processes(std::string_view id_or_name);

// Finds sockets by their processes' ids: in the default folder, and else among the ones that the
// system lists for the process, whatever its user, its variables and its mounts. It reads each list
// once, so it does not see later sockets.
class socket_finder {
 public:
  // Returns nothing if the process does not listen. Throws control_error if it is out of reach.
  std::optional<live_process> find(std::uint32_t id);

 private:
  using paths_by_id = std::multimap<std::uint32_t, std::string>;  // by the ids in their names

  const paths_by_id& in_default_folder();
  const paths_by_id& in_network_of(std::uint32_t id);

  std::optional<paths_by_id> in_default_folder_;
  std::map<std::uint64_t, paths_by_id> by_network_;
};

// Some processes and their descendants. One that has been seen stays in it when its parent ends.
class process_tree {
 public:
  // Throws control_error if the system does not show the process.
  void add_root(std::uint32_t id);

  // Returns the ids of those that are there now, in rising order, without this command's own.
  std::vector<std::uint32_t> members();

 private:
  bool includes(std::uint32_t id);

  std::map<std::uint32_t, bool> is_member_;  // of each process that has been looked at
};

}  // namespace sotto_tool
