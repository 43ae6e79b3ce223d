// Names sotto's inline namespace, which keeps apart the modules that cannot share one state.
//
// A module is an executable or a shared library. Modules share a state if they have the same major
// and minor version of sotto and the same ABI of the standard library. All three are in the
// namespace's name, so the linker never gives a module an inline function or a type of one that
// differs. A patch release must therefore leave alone every type that modules share.
#pragma once

#include <version>

#include "../../version.hpp"

#if defined(_LIBCPP_VERSION)
#define SOTTO_DETAIL_LIBRARY_ABI 4
#elif defined(_GLIBCXX_DEBUG) && _GLIBCXX_USE_CXX11_ABI
#define SOTTO_DETAIL_LIBRARY_ABI 3
#elif defined(_GLIBCXX_DEBUG)
#define SOTTO_DETAIL_LIBRARY_ABI 2
#elif _GLIBCXX_USE_CXX11_ABI
#define SOTTO_DETAIL_LIBRARY_ABI 1
#else
#define SOTTO_DETAIL_LIBRARY_ABI 0
#endif

#define SOTTO_DETAIL_JOIN(a, b) SOTTO_DETAIL_JOIN_(a, b)
#define SOTTO_DETAIL_JOIN_(a, b) a##b
#define SOTTO_DETAIL_TEXT_OF(...) SOTTO_DETAIL_TEXT_OF_(__VA_ARGS__)
#define SOTTO_DETAIL_TEXT_OF_(...) #__VA_ARGS__

// The name is as in v0_3_abi1.
#define SOTTO_DETAIL_ABI \
  SOTTO_DETAIL_ABI_NAME(SOTTO_DETAIL_MAJOR, SOTTO_DETAIL_MINOR, SOTTO_DETAIL_LIBRARY_ABI)
#define SOTTO_DETAIL_ABI_NAME(first, second, library) SOTTO_DETAIL_ABI_NAME_(first, second, library)
#define SOTTO_DETAIL_ABI_NAME_(first, second, library) v##first##_##second##_abi##library
