// sotto's version, for the preprocessor. <sotto/log.hpp> includes this.
//
//   #if SOTTO_VERSION >= 300  // 0.3.0
#pragma once

// major * 10000 + minor * 100 + patch. The build files read it from here.
#define SOTTO_VERSION 300

// The same major and minor numbers as tokens, from which sotto's inline namespace is named.
#define SOTTO_DETAIL_MAJOR 0
#define SOTTO_DETAIL_MINOR 3

#if SOTTO_VERSION / 100 != SOTTO_DETAIL_MAJOR * 100 + SOTTO_DETAIL_MINOR
#error "SOTTO_DETAIL_MAJOR and SOTTO_DETAIL_MINOR must agree with SOTTO_VERSION"
#endif
