// Opens what `sotto dump` is asked to read.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "source.hpp"

namespace sotto_tool {

// A recording or a compact log, as its content shows; "-" is standard input. `before_waiting` is
// called before a read from a pipe that has nothing yet. Null, and the cause in `error`, on
// failure.
std::unique_ptr<source> open_source(const std::string& path, const selection& chosen, bool follow,
                                    const std::function<void()>& before_waiting,
                                    std::string& error);

}  // namespace sotto_tool
