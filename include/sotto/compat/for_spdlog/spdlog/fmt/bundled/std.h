// Stands in for spdlog's header of this name, and leads to the system's <fmt/std.h>.
#pragma once

#include <fmt/std.h>
