// Spells each attribute, hint and pragma once, so that no other file needs to ask which compiler
// it has.
#pragma once

// Neither pkg-config nor a Meson dependency can choose the standard for the program.
#if __cplusplus < 202002L
#error "sotto needs C++20: pass -std=c++20, or set cpp_std=c++20 in Meson"
#endif

#include "abi.hpp"

// fmt 9 turns constexpr off for nvcc but leaves consteval on, so that no format string compiles.
#if defined(__NVCC__) && !defined(FMT_USE_CONSTEXPR)
#define FMT_USE_CONSTEXPR 1
#endif

#if defined(__ELF__) || defined(__APPLE__)
// Each executable or shared library has its own copy of what is LOCAL, and reaches it without the
// PLT or the GOT. The dynamic linker merges the copies of what is EXPORT.
#define SOTTO_DETAIL_LOCAL __attribute__((visibility("hidden")))
#define SOTTO_DETAIL_EXPORT __attribute__((visibility("default")))
#else
#define SOTTO_DETAIL_LOCAL
#define SOTTO_DETAIL_EXPORT
#endif

// Such a function is inlined even in unoptimised builds, so it has no frame in a backtrace.
#define SOTTO_DETAIL_FRAMELESS __attribute__((always_inline)) inline

// Such a function is inlined in optimised builds. The others do not share stack slots, so inlining
// there would only grow the callers' frames.
#ifdef __OPTIMIZE__
#define SOTTO_DETAIL_INLINE __attribute__((always_inline)) inline
#else
#define SOTTO_DETAIL_INLINE inline
#endif

// One copy of such a function serves every caller. Without noclone, g++ would specialise it in each
// source file.
#if __has_attribute(noclone)
#define SOTTO_DETAIL_OUTLINE __attribute__((noinline, noclone)) inline
#else
#define SOTTO_DETAIL_OUTLINE __attribute__((noinline)) inline
#endif

// Such a function seldom runs. Most of the back end is so, and g++ compiles it much faster at -O1.
#if defined(__OPTIMIZE__) && !defined(__clang__) && !defined(__CUDACC__)
#define SOTTO_DETAIL_COLD __attribute__((noinline, cold, optimize("O1"))) inline
#else
#define SOTTO_DETAIL_COLD __attribute__((noinline, cold)) inline
#endif

// Converts a user's condition to bool with no warning. g++ would report a cast of a bool as
// useless, and Clang warns about some conditions unless they are cast.
#ifdef __clang__
#define SOTTO_DETAIL_TRUTH(...) static_cast<bool>(__VA_ARGS__)
#else
#define SOTTO_DETAIL_TRUTH(...) ((__VA_ARGS__) ? true : false)
#endif

// Evaluates the expression after it, of the type below, only if both conditions hold. g++ 12 runs
// the operand of `false && co_await x`, so it needs `?:`. Clang gets `&&`, which adds less to
// clang-tidy's measure of the complexity of the user's function.
// clang-format off
#ifdef __clang__
#define SOTTO_DETAIL_ONLY_IF(constant, condition) (constant) && (condition) &&
#define SOTTO_DETAIL_ONLY_IF_TYPE bool
#else
#define SOTTO_DETAIL_ONLY_IF(constant, condition) !(constant) ? void() : !(condition) ? void() :
#define SOTTO_DETAIL_ONLY_IF_TYPE void
#endif
// clang-format on

// These do not use SOTTO_DETAIL_TRUTH, since g++ drops a hint that is given a `?:`.
#define SOTTO_DETAIL_LIKELY(...) __builtin_expect(!!(__VA_ARGS__), 1)
#define SOTTO_DETAIL_UNLIKELY(...) __builtin_expect(!!(__VA_ARGS__), 0)

// g++ gives these warnings wrongly after inlining, depending on what else the user's file holds.
// Version 12 does so for `"a" + std::string()`. The back end is compiled between these two macros,
// so that it cannot break a user's -Werror.
#if defined(__GNUC__) && !defined(__clang__)
// clang-format off
#define SOTTO_DETAIL_IGNORE_FALSE_WARNINGS                     \
  _Pragma("GCC diagnostic push")                               \
  _Pragma("GCC diagnostic ignored \"-Warray-bounds\"")         \
  _Pragma("GCC diagnostic ignored \"-Wmaybe-uninitialized\"")  \
  _Pragma("GCC diagnostic ignored \"-Wrestrict\"")             \
  _Pragma("GCC diagnostic ignored \"-Wstringop-overflow\"")    \
  _Pragma("GCC diagnostic ignored \"-Wstringop-overread\"")
// clang-format on
#define SOTTO_DETAIL_RESTORE_WARNINGS _Pragma("GCC diagnostic pop")
#else
#define SOTTO_DETAIL_IGNORE_FALSE_WARNINGS
#define SOTTO_DETAIL_RESTORE_WARNINGS
#endif

#ifdef __cpp_exceptions
#define SOTTO_DETAIL_EXCEPTIONS 1
#else
#define SOTTO_DETAIL_EXCEPTIONS 0
#endif
