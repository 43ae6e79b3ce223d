// The commands for a live process, which is given by its id or its program's name. Each returns the
// exit status.
#pragma once

#include <optional>
#include <string>

namespace sotto_tool {

int tail(const std::string& process, const std::string& spec_text, const std::string& format_name);

// Without a spec, prints the one in force.
int set(const std::string& process, const std::optional<std::string>& spec_text,
        const std::optional<std::string>& duration);

int top(const std::string& process, const std::string& duration);

int explain_process(const std::string& process);

}  // namespace sotto_tool
