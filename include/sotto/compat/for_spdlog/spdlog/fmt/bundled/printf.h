// Stands in for spdlog's header of this name, and leads to the system's <fmt/printf.h>.
#pragma once

#include <fmt/printf.h>
