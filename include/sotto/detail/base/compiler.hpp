// Attributes and build settings, spelled once.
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
// One copy per executable or shared library, reached without the PLT or the GOT.
#define SOTTO_DETAIL_LOCAL __attribute__((visibility("hidden")))
#define SOTTO_DETAIL_EXPORT __attribute__((visibility("default")))
#else
#define SOTTO_DETAIL_LOCAL
#define SOTTO_DETAIL_EXPORT
#endif

// Never has a frame of its own, so it stays out of backtraces.
#define SOTTO_DETAIL_FRAMELESS __attribute__((always_inline)) inline

// Unoptimised builds do not share stack slots, so inlining there would only grow callers' frames.
#ifdef __OPTIMIZE__
#define SOTTO_DETAIL_INLINE __attribute__((always_inline)) inline
#else
#define SOTTO_DETAIL_INLINE inline
#endif

// One copy serves every caller: g++ would otherwise specialise it in each source file.
#if __has_attribute(noclone)
#define SOTTO_DETAIL_OUTLINE __attribute__((noinline, noclone)) inline
#else
#define SOTTO_DETAIL_OUTLINE __attribute__((noinline)) inline
#endif

// Most of the back end is cold, and g++ compiles that much faster at -O1.
#if defined(__OPTIMIZE__) && !defined(__clang__) && !defined(__CUDACC__)
#define SOTTO_DETAIL_COLD __attribute__((noinline, cold, optimize("O1"))) inline
#else
#define SOTTO_DETAIL_COLD __attribute__((noinline, cold)) inline
#endif

// Any condition as a bool. g++ finds a cast of a bool useless; Clang warns of more without one.
#ifdef __clang__
#define SOTTO_DETAIL_TRUTH(...) static_cast<bool>(__VA_ARGS__)
#else
#define SOTTO_DETAIL_TRUTH(...) ((__VA_ARGS__) ? true : false)
#endif

// Not through SOTTO_DETAIL_TRUTH: g++ drops a hint that is given a `?:`.
#define SOTTO_DETAIL_LIKELY(...) __builtin_expect(!!(__VA_ARGS__), 1)
#define SOTTO_DETAIL_UNLIKELY(...) __builtin_expect(!!(__VA_ARGS__), 0)

// g++ raises these after inlining, wrongly and as the including file happens to provoke them: 12
// does for `"a" + std::string()`. They must not break a user's -Werror.
#if defined(__GNUC__) && !defined(__clang__)
// clang-format off
#define SOTTO_DETAIL_BEGIN_WITHOUT_GUESSES                     \
  _Pragma("GCC diagnostic push")                               \
  _Pragma("GCC diagnostic ignored \"-Warray-bounds\"")         \
  _Pragma("GCC diagnostic ignored \"-Wmaybe-uninitialized\"")  \
  _Pragma("GCC diagnostic ignored \"-Wrestrict\"")             \
  _Pragma("GCC diagnostic ignored \"-Wstringop-overflow\"")    \
  _Pragma("GCC diagnostic ignored \"-Wstringop-overread\"")
// clang-format on
#define SOTTO_DETAIL_END_WITHOUT_GUESSES _Pragma("GCC diagnostic pop")
#else
#define SOTTO_DETAIL_BEGIN_WITHOUT_GUESSES
#define SOTTO_DETAIL_END_WITHOUT_GUESSES
#endif

#ifdef __cpp_exceptions
#define SOTTO_DETAIL_EXCEPTIONS 1
#else
#define SOTTO_DETAIL_EXCEPTIONS 0
#endif
