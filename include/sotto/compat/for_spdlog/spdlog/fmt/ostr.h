// Stands in for spdlog's header of this name, and leads to the system's <fmt/ostream.h>.
#pragma once

#include <fmt/ostream.h>
