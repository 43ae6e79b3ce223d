#pragma once

#include <cstddef>
#include <filesystem>

#include "index.hpp"

// Adds the text files under `folder` to `index`, and returns how many there were. It passes over
// hidden entries, symbolic links and folders named build.
std::size_t scan(const std::filesystem::path& folder, word_index& index);
