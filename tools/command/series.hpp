// Finds the other files of a log from the name of one. The library's file_series names and lists
// them. All that is left to do here is to work out its pattern, which a name does not state.
//
// A date is known by its form: the year first, then up to three parts of two digits, perhaps after
// one of `-_.T` each.
#pragma once

#include <sotto/detail/platform/file.hpp>
#include <string>
#include <vector>

namespace sotto_tool {

// A rotation renames files, so `path` says only where this one was when it was opened.
struct opened_file {
  std::string path;
  sotto::detail::file input;
};

// Sorts paths into the logs that they belong to, each with its oldest file first. Names with a
// compressor's suffix count too. The logs keep the order of their first mention.
std::vector<std::vector<std::string>> group_into_logs(const std::vector<std::string>& paths);

// Opens the files of one such log, and keeps their order. One that a rotation has moved to another
// of the names meanwhile is given once.
std::vector<opened_file> open_files_of_log(const std::vector<std::string>& paths);

// The files that have been at `live_path` since `last` was, the oldest first, however fast the log
// rotates meanwhile. No more than `limit` are open, and the rest have neither a file nor an error.
std::vector<opened_file> open_rotated_after(const std::string& live_path,
                                            const sotto::detail::file& last, std::size_t limit);

// The later dated files of the same log that are in the folder now, the oldest first.
std::vector<std::string> later_dated_files(const std::string& path);

}  // namespace sotto_tool
