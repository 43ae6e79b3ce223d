// Tells which sanitizer the source file is compiled with.
#pragma once

#ifdef __has_feature
#define SOTTO_DETAIL_HAS_FEATURE(name) __has_feature(name)
#else
#define SOTTO_DETAIL_HAS_FEATURE(name) 0
#endif

// ThreadSanitizer and MemorySanitizer report false errors unless all of the code is instrumented,
// so a file that has one cannot use a library that was compiled without it.
#if defined(__SANITIZE_THREAD__) || SOTTO_DETAIL_HAS_FEATURE(thread_sanitizer)
#define SOTTO_DETAIL_SANITIZER 1
#elif SOTTO_DETAIL_HAS_FEATURE(memory_sanitizer)
#define SOTTO_DETAIL_SANITIZER 2
#else
#define SOTTO_DETAIL_SANITIZER 0
#endif

// AddressSanitizer may keep local variables off the stack, where their addresses say nothing of the
// frame that they belong to.
#if defined(__SANITIZE_ADDRESS__) || SOTTO_DETAIL_HAS_FEATURE(address_sanitizer)
#define SOTTO_DETAIL_MOVES_LOCALS true
#else
#define SOTTO_DETAIL_MOVES_LOCALS false
#endif
