// Stands in for spdlog's header of this name, and leads to the system's <fmt/args.h>.
#pragma once

#include <fmt/args.h>
