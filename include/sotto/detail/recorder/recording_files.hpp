// Where recordings live, and how old ones make way.
//
// A process holds a lock on its recording for as long as it has it mapped. Whoever moves or removes
// a recording takes that lock first, so processes that start together cannot take each other's.
#pragma once

#include <cstddef>
#include <string>

#include "../base/array.hpp"
#include "../base/concat.hpp"
#include "../platform/clock.hpp"
#include "../platform/folder.hpp"
#include "../platform/mapping.hpp"
#include "../platform/process.hpp"
#include "../platform/quiet_write.hpp"
#include "recording.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline constexpr std::string_view recording_extension = ".sotto";

// Of the recordings whose names sotto chose, this many of ended processes are kept.
inline constexpr std::size_t ended_recordings_kept = 8;

inline bool is_live_recording(const std::string& path) {
  const file recording(path, file::mode::read);
  return recording && recording.is_locked();
}

// The header of the recording at `path`, or empty if something else is there.
SOTTO_DETAIL_COLD std::string read_recording_header(const std::string& path) {
  std::string header;
  const auto status = link_status_of(path);
  if (status && status->regular) read_file(path, sizeof(recording_header), header);
  header.resize(header.starts_with(recording_magic) ? sizeof(recording_header) : 0);
  return header;
}

// Waits out those who hold the lock only to ask, or to move the file. False if another keeps it, or
// if the file is no longer the one at `path`.
SOTTO_DETAIL_COLD bool claim_recording(const file& recording, const std::string& path) {
  for (int waits = 0; !recording.try_lock(); ++waits) {
    if (waits == 100) return false;
    sleep_ms(1);
  }
  const auto opened = recording.status();
  const auto named = link_status_of(path);
  return opened && named && opened->identity == named->identity;
}

// Whether sotto chose this name: NAME.sotto if there is no prefix, else PREFIX<pid>[.previous].
inline bool is_chosen_name(std::string_view name, std::string_view prefix, std::uint32_t process) {
  if (prefix.empty()) return name.ends_with(recording_extension);
  if (name.ends_with(".previous")) name.remove_suffix(sizeof ".previous" - 1);
  return name == concat({prefix, process});
}

// Makes way in `folder`, which ends in a separator, for a recording of `size` bytes. Those that
// ended last stay, within a quarter of the space that they and the new one could use; the very last
// stays if there is room at all.
//
// Live ones are touched, so a file's time says when it was last seen alive: by its start, a server
// that has just crashed would be the oldest.
SOTTO_DETAIL_COLD void remove_old_recordings(const std::string& folder, std::string_view prefix,
                                             std::uint64_t size) {
  struct ended_recording {
    std::int64_t last_alive;
    std::int64_t start_time;
    std::uint64_t size;
    std::size_t path;  // an offset in `paths`
    bool kept;
  };
  array<ended_recording> ended;
  std::string paths;
  std::uint64_t space = free_space(folder);
  for (folder_listing names(folder); names.next();) {
    if (!names.name().starts_with(prefix)) continue;
    const std::string path = concat({folder, names.name()});
    const std::string header = read_recording_header(path);
    if (header.empty() ||
        !is_chosen_name(names.name(), prefix,
                        load<std::uint32_t>(&header[offsetof(recording_header, process)]))) {
      continue;
    }
    if (is_live_recording(path)) {
      touch_file(path);
    } else if (const auto status = link_status_of(path)) {
      ended.push_back({modification_time(path),
                       load<std::int64_t>(&header[offsetof(recording_header, start_time)]),
                       status->size, paths.size(), false});
      paths.append(path.c_str(), path.size() + 1);
      if (space != UINT64_MAX) space += status->size;
    }
  }

  std::uint64_t used = 0;
  for (std::size_t count = 0; count < ended_recordings_kept; ++count) {
    ended_recording* last = nullptr;
    for (ended_recording& each : ended) {
      if (each.kept) continue;
      if (!last || each.last_alive > last->last_alive ||
          (each.last_alive == last->last_alive && each.start_time > last->start_time)) {
        last = &each;
      }
    }
    if (!last) break;
    used += last->size;
    // A new one that cannot fit in any case is no reason to remove the last.
    if (count == 0 ? size <= space && used > space - size
                   : used > space / 4 || used + size > space) {
      break;
    }
    last->kept = true;
  }
  for (const ended_recording& each : ended) {
    if (each.kept) continue;
    const std::string path = &paths[each.path];
    const file old(path, file::mode::read);
    if (old && claim_recording(old, path)) remove_file(path);
  }
}

struct recording_file {
  std::string path;
  mapping memory;
  std::string error;  // empty if there is memory

  // Never opens what is at the path already, so a link planted there leads nowhere. False if
  // the path is taken, and so another name may do.
  SOTTO_DETAIL_COLD bool create(std::size_t size) {
    const file created(path, file::mode::create_private);
    int cause = !created ? created.error() : claim_recording(created, path) ? 0 : EEXIST;
    if (cause == 0) {
      // Marked at once, so that what a killed process leaves is known for a recording.
      cause = write_quietly(created.descriptor(), recording_magic).error;
      if (cause == 0 && !(memory = mapping::for_writing(created, size))) cause = errno;
      if (cause != 0) remove_file(path);
    }
    error.clear();
    if (cause != 0) refuse({"cannot create the recording ", path, ": ", error_text(cause)});
    return cause != EEXIST;
  }

  // An ended recording at the path becomes PATH.previous. False if a live one is there.
  SOTTO_DETAIL_COLD bool replace(std::size_t size) {
    const auto status = link_status_of(path);
    if (!status) return create(size);
    if (status->regular && status->owned) {
      const file old(path, file::mode::read);
      if (!old || old.is_locked() || !claim_recording(old, path)) return create(size);
      std::string start;
      if (old.read(recording_magic.size(), start) == 0 &&
          (start.empty() || start == recording_magic)) {
        const int cause =
            start.empty() ? remove_file(path) : rename_file(path, concat({path, ".previous"}));
        if (cause == 0) return create(size);
        refuse({"cannot move ", path, " aside: ", error_text(cause)});
        return true;
      }
    }
    refuse({"will not record in ", path, ": something is there that is not this user's recording"});
    return true;
  }

  SOTTO_DETAIL_COLD void create_by_default(std::size_t size) {
    const std::string folder = memory_folder();
    if (const std::string fault = prepare_private_folder(folder); !fault.empty())
      return refuse({"will not record: ", fault});
    append_all(path, {folder, "/"});
    remove_old_recordings(path, {}, size);
    // The time tells apart the runs of a container, which all have one process id.
    append_all(path, {program_name().substr(0, 64), ".", process_id(), ".", wall_time() / 1000,
                      recording_extension});
    create(size);
  }

  // `path` is absolute. A process that finds it in use, or that is a forked child, takes
  // PATH.<pid>.
  SOTTO_DETAIL_COLD void create_by_name(std::size_t size, bool is_child) {
    make_parent_folders(path);
    if (!is_child && replace(size)) return;
    path += '.';
    const std::size_t name = path.rfind('/') + 1;
    remove_old_recordings(path.substr(0, name), std::string_view(path).substr(name), size);
    append_all(path, {process_id()});
    replace(size);
  }

 private:
  void refuse(text_pieces cause) {
    error.clear();
    append_all(error, cause);
  }
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
