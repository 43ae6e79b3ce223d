// Where recordings live, and how old ones make way.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "../platform/clock.hpp"
#include "../platform/folder.hpp"
#include "../platform/mapping.hpp"
#include "../platform/process.hpp"
#include "recording.hpp"

namespace sotto::inline v1::detail {

inline constexpr std::string_view recording_extension = ".sotto";

// Recordings that crashes have left in the default folder, beyond this many, go.
inline constexpr std::size_t dead_recordings_kept = 8;

// A process holds a lock on its recording for as long as it has it mapped.
inline bool is_live_recording(const std::string& path) {
  const file recording(path, file::mode::read);
  return recording && recording.is_locked();
}

// The recordings in a folder, newest first.
inline std::vector<std::string> list_recordings(const std::string& folder) {
  std::vector<std::pair<std::int64_t, std::string>> found;
  for (std::string& path : list_folder(folder)) {
    const auto status = link_status_of(path);
    if (!path.ends_with(recording_extension) || !status || !status->regular) continue;
    std::string header;
    read_file(path, sizeof(recording_header), header);
    std::int64_t started = 0;
    header.resize(sizeof(recording_header));
    header.copy(reinterpret_cast<char*>(&started), sizeof started,
                offsetof(recording_header, start_time));
    found.emplace_back(started, std::move(path));
  }
  std::sort(found.rbegin(), found.rend());
  std::vector<std::string> paths;
  paths.reserve(found.size());
  for (auto& each : found) paths.push_back(std::move(each.second));
  return paths;
}

struct recording_file {
  std::string path{};
  mapping memory{};
  std::string error{};  // empty if there is memory
};

// Never opens what is at the path already, so a link planted there leads nowhere.
inline recording_file create_recording(const std::string& path, std::size_t size) {
  const auto refuse = [&path](int error) {
    return recording_file{.error =
                              "cannot create the recording " + path + ": " + error_text(error)};
  };
  const file created(path, file::mode::create_private);
  if (!created) return refuse(created.error());
  // Only someone who is asking whether it is live can hold the lock, and not for long.
  for (int waits = 0; !created.try_lock() && waits < 100; ++waits) sleep_ms(1);
  mapping memory = mapping::for_writing(created, size);
  if (memory) return {path, std::move(memory)};
  const int error = errno;
  remove_file(path);
  return refuse(error);
}

SOTTO_DETAIL_COLD recording_file create_default_recording(std::size_t size) {
  const std::string folder = memory_folder();
  if (const int error = make_private_folder(folder)) {
    return {.error = "cannot create the folder " + folder + ": " + error_text(error)};
  }
  if (const auto status = link_status_of(folder);
      !status || !status->folder || !status->owned || status->shared) {
    return {.error = "will not record in " + folder + ": it is not a folder private to this user"};
  }
  std::size_t dead = 0;
  for (const std::string& path : list_recordings(folder)) {
    if (!is_live_recording(path) && ++dead > dead_recordings_kept) remove_file(path);
  }
  // The time tells apart the runs of a container, which all have one process id.
  return create_recording(folder + '/' + std::string(program_name().substr(0, 64)) + '.' +
                              std::to_string(process_id()) + '.' +
                              std::to_string(wall_time() / 1000) + std::string(recording_extension),
                          size);
}

// The last run's recording becomes PATH.previous. A process that finds the path in use, or that is
// a forked child, takes PATH.<pid>.
SOTTO_DETAIL_COLD recording_file create_named_recording(std::string path, std::size_t size,
                                                        bool is_child) {
  make_parent_folders(path);
  const auto is_ours = [](const std::optional<file_status>& status) {
    return status && status->regular && status->owned;
  };
  if (is_child || (is_ours(link_status_of(path)) && is_live_recording(path))) {
    path += '.' + std::to_string(process_id());
  }
  if (const auto status = link_status_of(path)) {
    std::string start;
    if (is_ours(status)) read_file(path, recording_magic.size(), start);
    if (!is_ours(status) ||
        (start != recording_magic && start.find_first_not_of('\0') != std::string::npos)) {
      return {.error = "will not record in " + path +
                       ": something is there that is not this user's recording"};
    }
    start == recording_magic ? rename_file(path, path + ".previous") : remove_file(path);
  }
  return create_recording(path, size);
}

}  // namespace sotto::inline v1::detail
