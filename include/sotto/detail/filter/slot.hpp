// The slot: the one byte that a statement compares its level with, to learn whether it is off. Each
// module has a slot for each source file and channel.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "../base/compiler.hpp"
#include "floor.hpp"
#include "level.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

struct slot_entry;

// A slot is constant-initialised and never destroyed, so it works before main and after it.
// Statements read it without a lock. The site_registry writes it under the routing lock.
struct file_slot {
  // This threshold passes every level, so the file's first statement goes on to ask for the real
  // one.
  static constexpr std::int8_t unresolved = INT8_MAX;

  // The loudest (most verbose) level that is on anywhere in the file. A statement that passes it
  // may still be off.
  std::atomic<std::int8_t> threshold{unresolved};
  level floor;
  bool is_watched = false;  // the owner of its channel is told of each change of the threshold
  std::uint64_t hash;       // hash_of(file, channel): its key in the process's map of files
  std::string_view file;
  std::string_view channel;
  slot_entry* entry = nullptr;  // the site_registry's record of this slot, under the routing lock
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

// Gives the text of a statement's floor, or stops the compiler if that is wrong.
template <literal Spec>
consteval std::string_view checked_floor() {
  static_assert(is_valid_floor(Spec.view()),
                "SOTTO_FLOOR must be a level, or a quoted spec without lines or conditions");
  static_assert(is_floor_as_written(Spec.view(), floor_as_written::value),
                "put SOTTO_FLOOR in quotes: a macro such as TRACE may have replaced its level");
  return Spec.view();
}

// Works out a file's floor and names its slot. It is instantiated once for each file and channel,
// so the statements there do not each repeat the work.
template <literal FloorSpec, literal File, literal Channel>
struct SOTTO_DETAIL_LOCAL file_key {
  static_assert(is_valid_channel(Channel.view()),
                "no spec could select this channel: join its words with '.', '-' or '_'");
  static constexpr level floor_level =
      floor_of(checked_floor<FloorSpec>(), File.view(), Channel.view());
  static constexpr int floor = static_cast<int>(floor_level);
  using storage = slot_storage<File, Channel, floor_level>;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

#define SOTTO_DETAIL_FILE(channel) ::sotto::detail::file_key<SOTTO_DETAIL_FLOOR, __FILE__, channel>
#define SOTTO_DETAIL_SLOT(channel) SOTTO_DETAIL_FILE(channel)::storage::slot
