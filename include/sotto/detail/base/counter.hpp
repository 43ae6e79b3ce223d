// Gives a new number at each use, from which macros make unique names.
#pragma once

// This file holds nothing else, so that it can be a system header. Otherwise Clang 22 and later
// would warn under -Wpedantic in each of the user's statements.
#pragma GCC system_header

#define SOTTO_DETAIL_COUNTER __COUNTER__
