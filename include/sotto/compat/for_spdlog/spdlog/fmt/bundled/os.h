// Stands in for spdlog's header of this name, and leads to the system's <fmt/os.h>.
#pragma once

#include <fmt/os.h>
