// Everything that a test file needs besides sotto. Start with the comment in process.hpp.
#pragma once

#include "support/build.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
