// Stands in for spdlog's header of this name, and leads to the system's <fmt/chrono.h>.
#pragma once

#include <fmt/chrono.h>
