// Stands in for spdlog's header of this name, and leads to the system's <fmt/xchar.h>.
#pragma once

#include <fmt/xchar.h>
