// The first step of the gate: a threshold for each source file and channel, in each module.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "../base/compiler.hpp"
#include "floor.hpp"
#include "level.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

struct call_table;
struct slot_entry;

// Constant-initialised and never destroyed, so it works before main and after it.
struct file_slot {
  // Passes every level, which sends the first statement of a file to be resolved.
  static constexpr std::int8_t unresolved = INT8_MAX;

  // The loudest level that is on anywhere in the file. Only a hint for those that pass it.
  std::atomic<std::int8_t> threshold{unresolved};
  level floor;
  bool is_indirect = false;  // whether this is an indirect_slot
  bool is_on_heap = false;   // a logger's, which goes with its module's entry
  std::uint64_t hash;        // hash_of(file, channel): its key in the process's map of files
  std::string_view file;
  std::string_view channel;
  std::atomic<call_table*> calls{nullptr};
  slot_entry* entry = nullptr;  // the engine's, under its lock
};

// For statements whose threshold may be a plain variable of the program. They read it through a
// pointer, and so see a store to it at once.
struct indirect_slot : file_slot {
  std::atomic<const int*> threshold_pointer;
};

// A string literal as a template argument.
template <std::size_t Size>
struct SOTTO_DETAIL_LOCAL literal {
  // NOLINTNEXTLINE(google-explicit-constructor)
  consteval literal(const char (&source)[Size]) {
    for (std::size_t i = 0; i < Size; ++i) text[i] = source[i];
  }
  constexpr std::string_view view() const { return {text, Size - 1}; }

  char text[Size]{};
};

constexpr std::uint64_t hash_of(std::string_view file, std::string_view channel) {
  std::uint64_t hash = empty_hash;
  for (const char c : file) hash = hash_with(hash, c);
  for (const char c : channel) hash = hash_with(hash, c);
  return hash;
}

// The floor is part of the type, since it may differ between the source files that include one
// header.
template <literal File, literal Channel, level Floor>
struct SOTTO_DETAIL_LOCAL slot_storage {
  static constexpr auto file = File;
  static constexpr auto channel = Channel;
  static inline constinit file_slot slot{.floor = Floor,
                                         .hash = hash_of(file.view(), channel.view()),
                                         .file = file.view(),
                                         .channel = channel.view()};
};

// Instantiated once per file, so that its statements do not each repeat the work.
template <literal FloorSpec, literal File, literal Channel>
struct SOTTO_DETAIL_LOCAL file_key {
  static_assert(is_valid_channel(Channel.view()),
                "no spec could select this channel: join its words with '.', '-' or '_'");
  static constexpr level floor_level = floor_of(FloorSpec.view(), File.view(), Channel.view());
  static constexpr int floor = static_cast<int>(floor_level);
  using storage = slot_storage<File, Channel, floor_level>;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

#define SOTTO_DETAIL_FILE(channel) ::sotto::detail::file_key<SOTTO_DETAIL_FLOOR, __FILE__, channel>
#define SOTTO_DETAIL_SLOT(channel) SOTTO_DETAIL_FILE(channel)::storage::slot
