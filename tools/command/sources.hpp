// Opens what a verb is asked to read.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "source.hpp"

namespace sotto_tool {

// Opens what the names stand for, as source_names.hpp describes, in the format that the content
// shows. The files of one log make one source. `before_waiting` may be empty; it is called before a
// read from a pipe that has nothing yet. A file that cannot be read is left out, and `report` is
// given its name and the cause. The sources' problems have the name of their file in front too.
std::vector<std::unique_ptr<source>> open_sources(
    const std::vector<std::string>& names, const selection& chosen, bool follow,
    const std::function<void()>& before_waiting,
    const std::function<void(const std::string&)>& report);

// Whether open_sources() would find anything by this name.
bool names_source(const std::string& name);

}  // namespace sotto_tool
