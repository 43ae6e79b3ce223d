// Stands in for spdlog's header of this name, and leads to the system's <fmt/core.h>.
#pragma once

#include <fmt/core.h>
