// sotto's version, for the preprocessor. <sotto/log.hpp> includes this.
//
//   #if SOTTO_VERSION >= 300  // 0.3.0
#pragma once

// major * 10000 + minor * 100 + patch. The build files read it from here.
#define SOTTO_VERSION 300
