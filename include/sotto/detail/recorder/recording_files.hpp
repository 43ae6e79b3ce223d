// Creating the file of a new recording: choosing its name, and moving the last run's aside.
//
// A process holds a lock on its recording for as long as it may write to it. Whoever moves the file
// that has the name from the settings takes that lock first, so processes that start together
// cannot take each other's.
#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include "../base/concat.hpp"
#include "../platform/clock.hpp"
#include "../platform/mapping.hpp"
#include "../platform/process.hpp"
#include "../platform/quiet_write.hpp"
#include "../waiting/stall_timer.hpp"
#include "budget.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Takes the lock, and waits out those who hold it only to ask or to move the file. Returns false if
// another process keeps it, or if the file is no longer the one at `path`.
SOTTO_DETAIL_COLD bool lock_recording(const file& recording, const std::string& path) {
  if (!keep_trying(deadline::look_ms, [&] { return recording.try_lock(); })) return false;
  const auto opened = recording.status();
  const auto named = link_status_of(path);
  return opened && named && opened->identity == named->identity;
}

// NAME.PID.TIME, which a recording gets when its own name is needed again. The budget then decides
// how long it stays.
SOTTO_DETAIL_COLD std::string archive_name(const std::string& name,
                                           const recording_header& header) {
  return concat({name, ".", header.process, ".", header.start_time / 1000});
}

// Gives the recording at `path` that name. Returns false if something is still at `path`.
SOTTO_DETAIL_COLD bool archive_recording(const std::string& path, const std::string& name) {
  const stored_recording old(path);
  if (!old || !old.status().owned) return !link_status_of(path);
  return rename_file(path, archive_name(name, old.header())) == 0;
}

// The file of a live recording, mapped and locked. On most file systems the mapping alone would
// keep the lock, but on overlayfs it goes with the last descriptor, so one stays open.
class locked_mapping {
 public:
  locked_mapping() = default;
  SOTTO_DETAIL_COLD locked_mapping(const file& locked, mapping memory) noexcept
      : memory_(std::move(memory)),
        file_(duplicate_out_of_the_way(locked)),
        identity_(locked.status().value_or(file_status{}).identity) {}
  locked_mapping(locked_mapping&& other) noexcept { *this = std::move(other); }
  locked_mapping& operator=(locked_mapping&& other) noexcept {
    memory_ = std::move(other.memory_);
    file_ = std::move(other.file_);
    std::swap(identity_, other.identity_);
    return *this;
  }
  SOTTO_DETAIL_COLD ~locked_mapping() { file_.forget_unless(identity_); }

  explicit operator bool() const noexcept { return data() != nullptr; }
  char* data() const noexcept { return memory_.data(); }
  std::size_t size() const noexcept { return memory_.size(); }

 private:
  mapping memory_;
  file file_;
  file_identity identity_;
};

// Makes the file for one recording. Afterwards it has either `memory` or an `error`.
class new_recording {
 public:
  // `wanted` is the absolute path from the settings, or is empty for the default.
  SOTTO_DETAIL_COLD new_recording(const std::string& wanted, std::size_t size, bool is_child)
      : size_(size) {
    wanted.empty() ? create_by_default() : create_by_name(wanted, is_child);
  }

  std::string path;
  locked_mapping memory;
  std::string error;

 private:
  SOTTO_DETAIL_COLD void create_by_default() {
    const std::string folder = memory_folder();
    if (const std::string fault = prepare_private_folder(folder); !fault.empty())
      return refuse({"will not record: ", fault});
    series_.folder = concat({folder, "/"});
    // The time tells apart the runs of a container, which all have one process id.
    path = concat({series_.folder, program_name().substr(0, 64), ".", process_id(), ".",
                   wall_time() / 1000, recording_extension});
    create();
  }

  SOTTO_DETAIL_COLD void create_by_name(const std::string& wanted, bool is_child) {
    const std::string name = with_process_id(wanted);
    make_parent_folders(name);
    series_.folder = name.substr(0, name.rfind('/') + 1);
    series_.name = name.substr(series_.folder.size());
    const std::string_view pattern = std::string_view(wanted).substr(wanted.rfind('/') + 1);
    if (const std::size_t at = pattern.find("%p"); at != std::string_view::npos)
      series_.before_process_id = concat({pattern.substr(0, at)});

    // A forked child leaves the name to its parent, unless the name has the child's own id.
    path = name;
    if ((!is_child || name != wanted) && replace_last_run()) return;
    // An earlier process may have had this id, and one in another container may have it now.
    append_all(path, {".", process_id()});
    if (!stored_recording(path).is_live()) archive_recording(path, name);
    if (create()) return;
    append_all(path, {".", wall_time() / 1000});
    create();
  }

  // Returns false if a live recording is at the path, so that another name is needed.
  SOTTO_DETAIL_COLD bool replace_last_run() {
    const auto status = link_status_of(path);
    if (!status) return create();
    if (status->regular && status->owned) {
      const file old(path, file::mode::read);
      if (!old || old.is_locked() || !lock_recording(old, path)) return create();
      const stored_recording last_run(path);
      if (last_run || last_run.status().size == 0) {
        const int cause = last_run ? move_aside(last_run) : remove_file(path);
        if (cause == 0) return create();
        refuse({"cannot move ", path, " aside: ", error_text(cause)});
        return true;
      }
    }
    refuse({"will not record in ", path, ": something is there that is not this user's recording"});
    return true;
  }

  // Makes the last run's recording PATH.previous, and overwrites nothing. Returns an errno value.
  SOTTO_DETAIL_COLD int move_aside(const stored_recording& last_run) const {
    last_run.trim();
    const std::string previous = concat({path, previous_extension});
    if (archive_recording(previous, path)) return rename_file(path, previous);
    return archive_recording(path, path) ? 0 : errno;
  }

  // Never opens what is at the path already, so a link planted there leads nowhere. Returns false
  // if the path is taken.
  SOTTO_DETAIL_COLD bool create() {
    const file created(path, file::mode::create_private);
    int cause = !created ? created.error() : lock_recording(created, path) ? 0 : EEXIST;
    if (cause == 0) {
      recording_budget(series_).make_way(size_);
      cause = mark_and_map(created);
      if (cause != 0) remove_file(path);
    }
    error.clear();
    if (cause != 0) refuse({"cannot create the recording ", path, ": ", error_text(cause)});
    return cause != EEXIST;
  }

  // Returns an errno value. The magic comes first, so that what a process leaves if it is killed
  // here is known for a recording.
  SOTTO_DETAIL_COLD int mark_and_map(const file& created) {
    if (const int cause = write_quietly(created.descriptor(), recording_magic).error) return cause;
    mapping mapped = mapping::for_writing(created, size_);
    if (!mapped) return errno;
    memory = locked_mapping(created, std::move(mapped));
    return 0;
  }

  void refuse(text_pieces cause) { error = concat(cause); }

  std::size_t size_;
  recording_series series_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
