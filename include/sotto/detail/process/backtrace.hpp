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
    for (std::size_t index = 0; index < frames.size() && count < limit; ++index) {
      const char* const code =
          static_cast<const char*>(frames[index]) - (interrupted && index == 0 ? 0 : 1);
      const auto instruction = reinterpret_cast<std::uintptr_t>(code);
      // Outside the lock: the loader has its own, which a plugin's constructor holds.
      const code_location place = locate_code(code);
      find(instruction, place, positions);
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
  // Reading the debug information again costs tens of megabytes that cannot be freed.
  static constexpr std::size_t reading_limit = 8;

  struct covered_code {
    std::uintptr_t begin;
    std::uintptr_t end;
    std::size_t path;  // an offset in covered_paths_
  };

  static bool is_own_function(std::string_view name) {
    return name.starts_with("_ZN5sotto") || name.starts_with("_ZNK5sotto") ||
           name.starts_with("_ZZN5sotto");
  }

  // Whether the file is one of sotto's headers, whose code may be inlined into the caller. The
  // folders are named, since a user's project may also be in a folder called sotto.
  static bool is_own_file(std::string_view path) {
    return path_matches("sotto/detail/*", path) || path_matches("sotto/compat/*", path) ||
           path_matches("sotto/log.hpp", path);
  }

  static void append_line(std::string& text, std::size_t number, const source_position& position,
                          std::uintptr_t instruction, const code_location& place) {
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

  bool is_covered(std::uintptr_t instruction, const code_location& place) const
      SOTTO_DETAIL_REQUIRES(mutex_) {
    for (const covered_code& each : covered_) {
      const char* const path = &covered_paths_[each.path];
      if (each.begin <= instruction && instruction < each.end && (!*path || place.module == path))
        return true;
    }
    return false;
  }

  // Gives at least one position. The debug information knows only the modules that were loaded when
  // it was read, so it is read again for a frame in any other.
  SOTTO_DETAIL_COLD void find(std::uintptr_t instruction, const code_location& place,
                              array<source_position>& positions) {
    const lock_holder lock(mutex_);
    if ((readings_ == 0 || !place.module.empty()) && !is_covered(instruction, place) &&
        readings_ < reading_limit) {
      ++readings_;
      information_ = {};
      covered_.truncate(0);
      covered_paths_.clear();
      for_each_loaded_module([this](const char* path, std::uintptr_t begin, std::uintptr_t end)
                                 SOTTO_DETAIL_UNCHECKED {
                                   covered_.push_back({begin, end, covered_paths_.size()});
                                   covered_paths_.append(path).push_back('\0');
                                 });
    }
    positions.truncate(0);
    const bool covered = is_covered(instruction, place);
    if (covered) {
      information_.find(instruction, [&](source_position each) { positions.push_back(each); });
    }
    const char*& holder = (positions.empty() ? positions.push_back({}) : positions.back()).function;
    if (!*holder && covered) holder = information_.symbol_at(instruction);
    if (!*holder) holder = place.symbol.c_str();
  }

  reentrant_mutex mutex_{lock_rank::symbols};
  debug_information information_ SOTTO_DETAIL_GUARDED_BY(mutex_);
  array<covered_code> covered_ SOTTO_DETAIL_GUARDED_BY(mutex_);
  std::string covered_paths_ SOTTO_DETAIL_GUARDED_BY(mutex_);
  std::size_t readings_ SOTTO_DETAIL_GUARDED_BY(mutex_) = 0;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
