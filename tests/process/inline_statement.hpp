// A function of which every module has its own copy.
#pragma once

#include <sotto/log.hpp>

inline void log_from_inline_function(int number) { SOTTO_DEBUG("{}", number); }
