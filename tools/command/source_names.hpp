// Finds the files that the name of a source stands for.
#pragma once

#include <string>
#include <vector>

namespace sotto_tool {

struct named_files {
  std::vector<std::string> paths;
  bool is_folder = false;  // If so, some of the files may not be logs.
  std::string problem{};
  std::size_t left_out = 0;  // recordings of that name, from before its latest run
};

// A name is a path or "-". If there is no such file, or only a program, it may also be the id or
// the name of a process: that gives the recordings of its latest run. Those are the live ones, or
// else the newest, and all that were in use at the same time as one of these.
named_files files_named(const std::string& name);

}  // namespace sotto_tool
