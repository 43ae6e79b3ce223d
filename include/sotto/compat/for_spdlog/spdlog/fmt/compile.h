// Stands in for spdlog's header of this name, and leads to the system's <fmt/compile.h>.
#pragma once

#include <fmt/compile.h>
