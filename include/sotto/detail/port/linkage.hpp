// Decides whether this source file compiles the back end itself, or calls one that was compiled
// elsewhere.
#pragma once

#include "../base/compiler.hpp"
#include "../base/sanitizer.hpp"

// This includes as little of fmt as statements need. From fmt 11 on that is base.h, since core.h
// then brings in all of format.h.
#if !defined(FMT_VERSION) && __has_include(<fmt/base.h>)
#include <fmt/base.h>
#elif !defined(FMT_VERSION) && __has_include(<fmt/core.h>)
#include <fmt/core.h>
#elif !defined(FMT_VERSION)
#error "sotto needs fmt 9.1 or later: install libfmt-dev (Debian, Ubuntu), fmt-devel or fmt"
#endif

// A package says what its library was compiled with. A source file that differs is header-only: it
// could not call the library, or its sanitizer would not see the library's half of each exchange.
#if defined(SOTTO_PACKAGE_ABI) && SOTTO_PACKAGE_ABI == SOTTO_DETAIL_LIBRARY_ABI && \
    SOTTO_PACKAGE_FMT == FMT_VERSION && SOTTO_PACKAGE_SANITIZER == SOTTO_DETAIL_SANITIZER
#define SOTTO_DETAIL_PACKAGED 1
#else
#define SOTTO_DETAIL_PACKAGED 0
#endif

#if SOTTO_DETAIL_PACKAGED || defined(SOTTO_SEPARATE_RUNTIME)
#define SOTTO_DETAIL_HEADER_ONLY 0
#else
#define SOTTO_DETAIL_HEADER_ONLY 1
#endif

// The first of these goes on the declaration of a function that <sotto/runtime.hpp> holds, and the
// second on its definition. It is defined inline either way, so objects of both kinds link
// together. The static library hides its definitions, so no module that links it exports them.
#if SOTTO_DETAIL_HEADER_ONLY
#define SOTTO_DETAIL_BACK_END SOTTO_DETAIL_LOCAL inline
#define SOTTO_DETAIL_BACK_END_BODY inline
#else
#ifdef SOTTO_DETAIL_STATIC_LIBRARY
#define SOTTO_DETAIL_BACK_END SOTTO_DETAIL_LOCAL
#else
#define SOTTO_DETAIL_BACK_END SOTTO_DETAIL_EXPORT
#endif
#define SOTTO_DETAIL_BACK_END_BODY __attribute__((used)) inline
#endif
