// A number that is new at each use.
#pragma once

// Without this, Clang 22 and later warn under -Wpedantic in each of the user's statements.
#pragma GCC system_header

#define SOTTO_DETAIL_COUNTER __COUNTER__
