// The names of the files that one log is made of: app.log and app.log.1, or those with a date, such
// as app-20261226.log, app-20261226.1.log and app-20261227.log.
#pragma once

#include <string>
#include <vector>

namespace sotto_tool {

// The next dated file of the same log that is in the folder now; or empty. A date is known by its
// form: the year first, then up to three parts of two digits, perhaps after one of `-_.T` each.
std::string next_dated_file(const std::string& path);

// Whether one of `files` is a later file of the same log.
bool has_later_file(const std::string& path, const std::vector<std::string>& files);

}  // namespace sotto_tool
