// Captures the call stack through Boost.Stacktrace, and finds source positions through
// libbacktrace. Both libraries are optional, and without them the results are empty.
#pragma once

#include <cstdint>
#include <span>

#include "../base/compiler.hpp"

#ifndef SOTTO_USE_STACKTRACE
#if __has_include(<boost/stacktrace/safe_dump_to.hpp>)
#define SOTTO_USE_STACKTRACE 1
#else
#define SOTTO_USE_STACKTRACE 0
#endif
#endif

#ifndef SOTTO_USE_LIBBACKTRACE
#define SOTTO_USE_LIBBACKTRACE 0
#endif

#if SOTTO_USE_STACKTRACE
// Boost asks for _GNU_SOURCE unless it is told that the unwinder is declared without it.
#if !defined(__linux__) && !defined(BOOST_STACKTRACE_GNU_SOURCE_NOT_REQUIRED)
#define BOOST_STACKTRACE_GNU_SOURCE_NOT_REQUIRED
#endif
#include <boost/stacktrace/safe_dump_to.hpp>
#endif

#if SOTTO_USE_LIBBACKTRACE
// Declared here because backtrace.h sits in GCC's private include folder, where Clang does not
// look. Boost's own use of the library keeps tens of megabytes for each thread that ever asked.
extern "C" {
struct backtrace_state;
backtrace_state* backtrace_create_state(const char*, int, void (*)(void*, const char*, int), void*);
int backtrace_pcinfo(backtrace_state*, std::uintptr_t,
                     int (*)(void*, std::uintptr_t, const char*, int, const char*),
                     void (*)(void*, const char*, int), void*);
int backtrace_syminfo(backtrace_state*, std::uintptr_t,
                      void (*)(void*, std::uintptr_t, const char*, std::uintptr_t, std::uintptr_t),
                      void (*)(void*, const char*, int), void*);
}
#endif

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

#if SOTTO_USE_STACKTRACE
// Stores the calling thread's return addresses in `room`, the innermost first, and returns the part
// that it has filled. After its first call it is safe in a signal handler.
SOTTO_DETAIL_LOCAL inline std::span<const void*> capture_stack(
    std::span<const void*> room) noexcept {
  const std::size_t stored = boost::stacktrace::safe_dump_to(room.data(), room.size_bytes());
  return room.first(stored > 0 ? stored - 1 : 0);  // less the null at the end
}
#else
SOTTO_DETAIL_LOCAL inline std::span<const void*> capture_stack(std::span<const void*>) noexcept {
  return {};
}
#endif

// Where an instruction comes from. The texts last as long as the process.
struct source_position {
  const char* function = "";  // mangled, or empty
  const char* file = "";      // or empty
  int line = 0;
};

// A handle to debug information, which is large and cannot be freed. It has no lock, so one thread
// at a time may use it and its copies.
class SOTTO_DETAIL_LOCAL debug_information {
 public:
  static constexpr bool is_available = SOTTO_USE_LIBBACKTRACE != 0;

  debug_information() = default;

  // Reads the modules that are loaded now, from the paths by which they were loaded.
  static debug_information of_all_modules() noexcept { return {nullptr, 0}; }

  // Reads the module at `path`. libbacktrace takes a path only for the executable, so the module
  // stands in for that, and `shift` is the executable's address less the module's.
  static debug_information of_one_module(const char* path, std::uintptr_t shift) noexcept {
    return {path, shift};
  }

  // Calls `visit` with a source_position for each function that is inlined at `address`, and then
  // for the function that holds them.
  template <class Visit>
  void find([[maybe_unused]] std::uintptr_t address, [[maybe_unused]] Visit visit) const {
#if SOTTO_USE_LIBBACKTRACE
    if (!state_) return;
    ::backtrace_pcinfo(
        state_, address + shift_,
        [](void* visitor, std::uintptr_t, const char* path, int line, const char* function) {
          (*static_cast<Visit*>(visitor))({function ? function : "", path ? path : "", line});
          return 0;
        },
        ignore, &visit);
#endif
  }

  // Returns the name in the symbol table, or an empty one.
  const char* symbol_at([[maybe_unused]] std::uintptr_t address) const {
    const char* found = "";
#if SOTTO_USE_LIBBACKTRACE
    if (!state_) return found;
    ::backtrace_syminfo(
        state_, address + shift_,
        [](void* name, std::uintptr_t, const char* symbol, std::uintptr_t, std::uintptr_t) {
          if (symbol) *static_cast<const char**>(name) = symbol;
        },
        ignore, static_cast<void*>(&found));
#endif
    return found;
  }

 private:
#if SOTTO_USE_LIBBACKTRACE
  // libbacktrace needs `path` only until the first question, which makes it read the files.
  debug_information(const char* path, std::uintptr_t shift) noexcept
      : state_(::backtrace_create_state(path, 0, ignore, nullptr)), shift_(shift) {
    symbol_at(0);
  }

  static void ignore(void*, const char*, int) {}

  backtrace_state* state_ = nullptr;
  std::uintptr_t shift_ = 0;
#else
  debug_information(const char*, std::uintptr_t) noexcept {}
#endif
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
