// Decides where the dialect's functions are compiled. A package's library has those of the
// *_body.hpp files. In any other build, each header includes its own.
#pragma once

#include "../../../../relay.hpp"

#if SOTTO_IS_PACKAGED
#define SOTTO_SPDLOG_BODY  // not `used inline`, of which Clang emits no complete constructor
#else
#define SOTTO_SPDLOG_BODY inline
#endif

// Marks the functions that lead to the test of a statement's level. They are always inlined, so
// that a statement which is off stores nothing.
#ifdef __OPTIMIZE__
#define SOTTO_SPDLOG_GATE __attribute__((always_inline)) inline
#else
#define SOTTO_SPDLOG_GATE inline
#endif
