// Return addresses as lines of text.
#pragma once

#include <span>
#include <string>

#include "../base/array.hpp"
#include "../base/concat.hpp"
#include "../filter/path.hpp"
#include "../platform/demangle.hpp"
#include "../platform/module.hpp"
#include "../platform/stack.hpp"
#include "../render/decimal.hpp"
#include "../waiting/lock.hpp"
#include "known_code.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Frames of sotto's own that a capture may hold before the first one that is wanted.
inline constexpr std::size_t own_frame_allowance = 16;

// The frames from `first` on, or all of them if it is not among them.
inline std::span<const void*> frames_from(std::span<const void*> frames,
                                          const void* first) noexcept {
  for (std::size_t index = 0; index < frames.size(); ++index) {
    if (frames[index] == first) return frames.subspan(index);
  }
  return frames;
}

// Thread-safe. All threads share one copy of the debug information.
class SOTTO_DETAIL_LOCAL symbolizer {
 public:
  // "#0 name at file:line", or "#0 name in module+0xoffset", for up to `limit` frames. With
  // `interrupted` the first address is that of an instruction, not the one after a call.
  SOTTO_DETAIL_COLD std::string describe(std::span<const void*> frames, std::size_t limit,
                                         bool interrupted) {
    std::string text;
    std::size_t count = 0;
    array<source_position> positions;
    const code_files files;
    for (std::size_t index = 0; index < frames.size() && count < limit; ++index) {
      const char* const code =
          static_cast<const char*>(frames[index]) - (interrupted && index == 0 ? 0 : 1);
      const auto instruction = reinterpret_cast<std::uintptr_t>(code);
      // Outside the lock: the loader has its own, which a plugin's constructor holds.
      const code_location place = locate_code(code);
      find(instruction, place, files, positions);
      for (source_position& position : positions) {
        if (count == 0 && !interrupted) {
          if (is_own_function(position.function)) continue;
          if (is_own_file(position.file)) {
            if (&position != &positions.back() || *position.function == '\0') continue;
            // Split debug information tells nothing of inlining: this is the caller's function,
            // at a line of sotto's.
            position.line = 0;
          }
        }
        if (count < limit) append_line(text, count++, position, instruction, place);
      }
    }
    return text;
  }

  reentrant_mutex& mutex() noexcept { return mutex_; }

 private:
  SOTTO_DETAIL_COLD static bool is_own_function(std::string_view name) {
    return name.starts_with("_ZN5sotto") || name.starts_with("_ZNK5sotto") ||
           name.starts_with("_ZZN5sotto");
  }

  // Whether the file is one of sotto's headers, whose code may be inlined into the caller. The
  // folders are named, since a user's project may also be in a folder called sotto.
  SOTTO_DETAIL_COLD static bool is_own_file(std::string_view path) {
    return path_matches("sotto/detail/*", path) || path_matches("sotto/compat/*", path) ||
           path_matches("sotto/log.hpp", path);
  }

  SOTTO_DETAIL_COLD static void append_line(std::string& text, std::size_t number,
                                            const source_position& position,
                                            std::uintptr_t instruction,
                                            const code_location& place) {
    const char* const name = *position.function ? position.function : "??";
    const bool is_mangled = name[0] == '_' && name[1] == 'Z';
    append_all(text, {"#", number, " ", is_mangled ? demangle(name).c_str() : name});
    if (*position.file && position.line > 0) {
      return append_all(text, {" at ", position.file, ":", position.line, "\n"});
    }
    char offset[17]{};
    write_hex(offset, instruction - place.module_base, 'a');
    append_all(text,
               {" in ", place.module.empty() ? "??" : place.module.c_str(), "+0x", offset, "\n"});
  }

  // Gives at least one position.
  SOTTO_DETAIL_COLD void find(std::uintptr_t instruction, const code_location& place,
                              const code_files& files, array<source_position>& positions) {
    const lock_holder lock(mutex_);
    const debug_information* const information = code_.find(instruction, place.module, files);
    positions.truncate(0);
    if (information)
      information->find(instruction, [&](source_position each) { positions.push_back(each); });
    const char*& holder = (positions.empty() ? positions.push_back({}) : positions.back()).function;
    if (!*holder && information) holder = information->symbol_at(instruction);
    if (!*holder) holder = place.symbol.c_str();
  }

  reentrant_mutex mutex_{lock_rank::symbols};
  known_code code_ SOTTO_DETAIL_GUARDED_BY(mutex_);
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
