// The names that keep apart modules which cannot share sotto's state.
//
// Executables and shared libraries share one state if they agree on the layout and on the standard
// library's ABI. Both are in the name of the inline namespace, so the linker never gives a module
// the inline function or the type of one that disagrees.
#pragma once

#include <version>

#include "../../version.hpp"

// Raise it in any release that changes what crosses between modules: the interfaces in port/, the
// types that they name, and those that process/entry_points.hpp reaches, such as thread_state.
#define SOTTO_DETAIL_LAYOUT 2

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

// As in v2_1.
#define SOTTO_DETAIL_ABI                                       \
  SOTTO_DETAIL_JOIN(SOTTO_DETAIL_JOIN(v, SOTTO_DETAIL_LAYOUT), \
                    SOTTO_DETAIL_JOIN(_, SOTTO_DETAIL_LIBRARY_ABI))

// Marks a struct that gains fields between releases. It never crosses between modules as it is, and
// the version in its symbol names keeps each module to its own functions that take it.
#define SOTTO_DETAIL_GROWS __attribute__((abi_tag("v" SOTTO_DETAIL_TEXT_OF(SOTTO_VERSION))))
