// Stands in for spdlog's header of this name, and leads to the system's <fmt/format.h>.
#pragma once

#include <fmt/format.h>
