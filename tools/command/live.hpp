// What `sotto top` and `sotto explain` need for live processes. live.cpp also has the verbs tail
// and set.
#pragma once

#include <string>
#include <vector>

#include "verb.hpp"

namespace sotto_tool {

// The options of `sotto top` that only a live process takes.
std::vector<option> live_top_options();

// Whether the operands of `sotto top` stand for a live process, and not for stored logs.
bool names_live_process(const arguments& given);

// These return the exit status. A process is given by its id or its program's name.
int top_of_process(const arguments& given);
int explain_process(const std::string& process);

}  // namespace sotto_tool
