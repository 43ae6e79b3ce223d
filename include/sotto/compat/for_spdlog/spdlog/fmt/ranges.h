// Stands in for spdlog's header of this name, and leads to the system's <fmt/ranges.h>.
#pragma once

#include <fmt/ranges.h>
