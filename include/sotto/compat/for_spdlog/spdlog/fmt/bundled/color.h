// Stands in for spdlog's header of this name, and leads to the system's <fmt/color.h>.
#pragma once

#include <fmt/color.h>
