// Executables and shared libraries: finding one object that all of them share, and which of them
// holds an address.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <string>

#include "../base/compiler.hpp"

#ifdef _WIN32
#include "windows/api.hpp"
#else
#include <dlfcn.h>
#endif

#ifdef __ELF__
#include <link.h>
#endif

// The type of a module's ELF note says the same as the name of its inline namespace.
#define SOTTO_DETAIL_NOTE_TYPE \
  (((SOTTO_DETAIL_MAJOR * 100 + SOTTO_DETAIL_MINOR) << 8) | SOTTO_DETAIL_LIBRARY_ABI)
#define SOTTO_DETAIL_ANCHOR SOTTO_DETAIL_JOIN(sotto_anchor_, SOTTO_DETAIL_ABI)

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

#ifdef __ELF__

// An inline variable would be one per module under hidden visibility or RTLD_LOCAL. So each module
// has an anchor of its own, and an ELF note through which the others find it.
extern "C" {
SOTTO_DETAIL_LOCAL __attribute__((used)) inline constinit std::atomic<void*> SOTTO_DETAIL_ANCHOR{};
}

enum class note_match { same_build, other_build };

// Returns the object that an anchor of `module` points to, or null. It searches for the notes,
// since mold puts notes of different alignments in one segment, which cannot be walked.
inline void* find_anchored(const dl_phdr_info& module, note_match wanted) noexcept {
  struct {  // every version of sotto has this note, in 32-bit and 64-bit ELF alike
    std::uint32_t name_size, content_size, type;
    char name[8];
    std::int32_t distance;  // from this member to the anchor
  } note{};
  for (std::size_t index = 0; index < module.dlpi_phnum; ++index) {
    const auto& segment = module.dlpi_phdr[index];
    if (segment.p_type != PT_NOTE) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto* notes = reinterpret_cast<const char*>(module.dlpi_addr + segment.p_vaddr);
    for (std::size_t at = 0; at + sizeof note <= segment.p_memsz; at += 4) {
      std::memcpy(&note, notes + at, sizeof note);
      if (note.name_size != 6 || note.content_size != 4 || std::memcmp(note.name, "sotto", 6) != 0)
        continue;
      if ((note.type == SOTTO_DETAIL_NOTE_TYPE) != (wanted == note_match::same_build)) continue;
      const char* const content = notes + at + sizeof note - sizeof note.distance;
      const auto* anchor = reinterpret_cast<const std::atomic<void*>*>(content + note.distance);
      // Pairs with the release in find_or_adopt_shared.
      if (void* shared = anchor->load(std::memory_order_acquire)) return shared;
    }
  }
  return nullptr;
}

// Returns the object that an anchor of any loaded module points to, or null.
SOTTO_DETAIL_COLD void* find_anchored(note_match wanted) noexcept {
  struct search {
    note_match wanted;
    void* found = nullptr;
  } state{wanted};
  ::dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t, void* argument) {
        auto& [match, found] = *static_cast<search*>(argument);
        found = find_anchored(*module, match);
        return found ? 1 : 0;
      },
      &state);
  return state.found;
}

// Returns the process's one object. If no module has one yet, that is what `adopt(candidate)`
// returns, and without a candidate it is null. `adopt` runs under a lock, and so must not log or
// allocate.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_COLD void* find_or_adopt_shared(void* (*adopt)(void*),
                                                                void* candidate) noexcept {
  asm(".pushsection .note.sotto, \"a\", %note\n"
      ".balign 4\n"
      ".long 6, 4, " SOTTO_DETAIL_TEXT_OF(SOTTO_DETAIL_NOTE_TYPE) "\n"
      ".asciz \"sotto\"\n"
      ".balign 4\n"
      ".long " SOTTO_DETAIL_TEXT_OF(SOTTO_DETAIL_ANCHOR) " - .\n"
      ".popsection");

  struct search {
    void* (*adopt)(void*);
    void* candidate;
    void* found = nullptr;
  } state{adopt, candidate};
  // The loader holds a lock around each callback: the one lock that all modules have in common.
  ::dl_iterate_phdr(
      [](dl_phdr_info*, std::size_t, void* argument) {
        static constinit std::mutex within_module;  // for loaders that do not
        const std::lock_guard lock(within_module);
        auto& [accept, offered, found] = *static_cast<search*>(argument);
        found = find_anchored(note_match::same_build);
        if (!found) found = SOTTO_DETAIL_ANCHOR.load(std::memory_order_acquire);
        if (!found && offered) found = accept(offered);
        SOTTO_DETAIL_ANCHOR.store(found, std::memory_order_release);
        return 1;
      },
      &state);
  return state.found;
}

// Whether a module of another version or ABI has already made a state of its own.
inline bool other_build_has_state() noexcept {
  return find_anchored(note_match::other_build) != nullptr;
}

#else

// Shared as far as the linker merges inline functions.
SOTTO_DETAIL_EXPORT inline void* find_or_adopt_shared(void* (*adopt)(void*),
                                                      void* candidate) noexcept {
  static std::mutex mutex;
  static void* shared = nullptr;
  const std::lock_guard lock(mutex);
  if (!shared && candidate) shared = adopt(candidate);
  return shared;
}

// Without ELF notes, other builds cannot be seen.
inline bool other_build_has_state() noexcept { return false; }

#endif

struct code_location {
  std::string module;  // empty if no module holds the address
  std::uintptr_t module_base = 0;
  std::string symbol;  // mangled; empty unless it is exported
};

SOTTO_DETAIL_COLD code_location locate_code(const void* address) {
#ifdef _WIN32
  win32::handle holder = 0;
  if (!win32::get_module_handle(win32::by_address | win32::uncounted, address, &holder)) return {};
  return {win32::module_path(holder), static_cast<std::uintptr_t>(holder), ""};
#else
  Dl_info info{};
  if (::dladdr(address, &info) == 0 || !info.dli_fname) return {};
  return {info.dli_fname, reinterpret_cast<std::uintptr_t>(info.dli_fbase),
          info.dli_sname ? info.dli_sname : ""};
#endif
}

// Calls `visit` with the path of each module, the address at which it is loaded, and the beginning
// and end of its code. The executable comes first, and with glibc its path is empty. Where the
// system does not list them, one call covers everything.
template <class Visit>
void for_each_loaded_module(Visit visit) {
#ifdef __ELF__
  ::dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t, void* visitor) {
        for (std::size_t index = 0; index < module->dlpi_phnum; ++index) {
          const auto& segment = module->dlpi_phdr[index];
          if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
          const std::uintptr_t begin = module->dlpi_addr + segment.p_vaddr;
          (*static_cast<Visit*>(visitor))(module->dlpi_name, module->dlpi_addr, begin,
                                          begin + segment.p_memsz);
        }
        return 0;
      },
      &visit);
#else
  visit("", 0, 0, UINTPTR_MAX);
#endif
}

// Makes dlclose leave the module that holds `address` in memory.
inline void keep_loaded(const void* address) noexcept {
#ifdef _WIN32
  win32::handle holder = 0;
  win32::get_module_handle(win32::by_address | win32::pinned, address, &holder);
#else
  Dl_info info{};
  if (::dladdr(address, &info) == 0 || !info.dli_fname) return;
#ifdef __GLIBC__
  // dladdr names the executable by argv[0], which dlopen would go looking for.
  if (info.dli_fname == program_invocation_name) return;
#endif
  // Looked up, since any mention of dlopen draws a warning from a static link with glibc.
  auto* reopen = reinterpret_cast<decltype(&::dlopen)>(::dlsym(RTLD_DEFAULT, "dlopen"));
  if (!reopen || !reopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE)) ::dlerror();
#endif
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
