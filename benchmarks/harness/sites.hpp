// The link between the generated files full of disabled statements and the program that runs them.
#pragma once

#include <span>

namespace bench {

// Runs every statement of one generated file.
using site_file = void (*)(int id);

std::span<const site_file> site_files();

}  // namespace bench
