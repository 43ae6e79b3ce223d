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

#define SOTTO_DETAIL_NOTE_TYPE (SOTTO_DETAIL_LAYOUT << 8 | SOTTO_DETAIL_LIBRARY_ABI)
#define SOTTO_DETAIL_ANCHOR SOTTO_DETAIL_JOIN(sotto_anchor_, SOTTO_DETAIL_ABI)

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

#ifdef __ELF__

// An inline variable would be one per module under hidden visibility or RTLD_LOCAL. So each module
// has an anchor of its own, and an ELF note through which the others find it.
extern "C" {
SOTTO_DETAIL_LOCAL __attribute__((used)) inline constinit std::atomic<void*> SOTTO_DETAIL_ANCHOR{};
}

// The object that some module's anchor points to, or null. The note is searched for, since mold
// puts notes of different alignments in one segment, which cannot be walked.
inline void* find_anchored(const dl_phdr_info& module) noexcept {
  const struct {
    std::uint32_t name_size, content_size, type;  // the same in 32-bit and 64-bit ELF
    char name[8];
  } wanted{6, 4, SOTTO_DETAIL_NOTE_TYPE, "sotto"};
  for (std::size_t index = 0; index < module.dlpi_phnum; ++index) {
    const auto& segment = module.dlpi_phdr[index];
    if (segment.p_type != PT_NOTE) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto* notes = reinterpret_cast<const char*>(module.dlpi_addr + segment.p_vaddr);
    for (std::size_t at = 0; at + sizeof wanted + sizeof(std::int32_t) <= segment.p_memsz;
         at += 4) {
      if (std::memcmp(notes + at, &wanted, sizeof wanted) != 0) continue;
      const char* const content = notes + at + sizeof wanted;
      std::int32_t distance = 0;
      std::memcpy(&distance, content, sizeof distance);
      const auto* anchor = reinterpret_cast<const std::atomic<void*>*>(content + distance);
      // Pairs with the release in find_or_create_shared.
      if (void* shared = anchor->load(std::memory_order_acquire)) return shared;
    }
  }
  return nullptr;
}

// The process's one object, made by `create` if no module has made it yet.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_COLD void* find_or_create_shared(void* (*create)()) noexcept {
  asm(".pushsection .note.sotto, \"a\", %note\n"
      ".balign 4\n"
      ".long 6, 4, " SOTTO_DETAIL_TEXT_OF(SOTTO_DETAIL_NOTE_TYPE) "\n"
      ".asciz \"sotto\"\n"
      ".balign 4\n"
      ".long " SOTTO_DETAIL_TEXT_OF(SOTTO_DETAIL_ANCHOR) " - .\n"
      ".popsection");

  struct search {
    void* (*create)();
    void* found = nullptr;
  } state{create};
  // The loader holds a lock around each callback: the one lock that all modules have in common.
  ::dl_iterate_phdr(
      [](dl_phdr_info*, std::size_t, void* argument) {
        static constinit std::mutex within_module;  // for loaders that do not
        const std::lock_guard lock(within_module);
        auto& [make, found] = *static_cast<search*>(argument);
        ::dl_iterate_phdr(
            [](dl_phdr_info* module, std::size_t, void* result) {
              *static_cast<void**>(result) = find_anchored(*module);
              return *static_cast<void**>(result) ? 1 : 0;
            },
            &found);
        if (!found) found = SOTTO_DETAIL_ANCHOR.load(std::memory_order_acquire);
        if (!found) found = make();
        SOTTO_DETAIL_ANCHOR.store(found, std::memory_order_release);
        return 1;
      },
      &state);
  return state.found;
}

#else

// Shared as far as the linker merges inline functions.
SOTTO_DETAIL_EXPORT inline void* find_or_create_shared(void* (*create)()) noexcept {
  static void* const shared = create();
  return shared;
}

#endif

struct code_location {
  std::string module;  // empty if no module holds the address
  std::uintptr_t module_base = 0;
  std::string symbol;  // mangled; empty unless it is exported
};

inline code_location locate_code(const void* address) {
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

// Calls `visit` with the path of each module, which is empty for the executable, and the addresses
// of its code. Where the system does not list them, one call covers everything.
template <class Visit>
void for_each_loaded_module(Visit visit) {
#ifdef __ELF__
  ::dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t, void* visitor) {
        for (std::size_t index = 0; index < module->dlpi_phnum; ++index) {
          const auto& segment = module->dlpi_phdr[index];
          if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
          const std::uintptr_t begin = module->dlpi_addr + segment.p_vaddr;
          (*static_cast<Visit*>(visitor))(module->dlpi_name, begin, begin + segment.p_memsz);
        }
        return 0;
      },
      &visit);
#else
  visit("", 0, UINTPTR_MAX);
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
