// Moving a full log file aside, in step with other processes that write to it.
#pragma once

#include <string>

#include "../base/concat.hpp"
#include "../platform/clock.hpp"
#include "../platform/file.hpp"
#include "dated_files.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// PATH becomes PATH.1, PATH.1 becomes PATH.2 and so on; those past `count` go. Stops at the first
// failure, so no file is overwritten but the oldest. Returns 0 or an errno value.
SOTTO_DETAIL_COLD int shift_files(const std::string& path, int count) {
  const auto name = [&path](int number) {
    return number == 0 ? concat({path}) : concat({path, ".", number});
  };
  if (count == 0) return remove_file(path);
  int gap = 1;
  while (gap < count && link_status_of(name(gap))) ++gap;
  for (int number = gap; number > 0; --number) {
    if (const int error = rename_file(name(number - 1), name(number))) return error;
  }
  // Left by a run that kept more.
  for (int surplus = count + 1; gap == count && remove_file(name(surplus)) == 0;) ++surplus;
  return 0;
}

// Rotates the file at `path`, unless it is no longer `live` because another process was first.
// The lock is on the file itself, so nothing else appears in its folder.
SOTTO_DETAIL_COLD int rotate_file(const std::string& path, const file_status& live, int count) {
  const auto is_live = [&] {
    const auto now = link_status_of(path);
    return now && now->identity == live.identity;
  };
  // A descriptor of its own, since a lock would be shared through one inherited across a fork.
  const file lock = file::for_appending(path, live.permissions);
  if (!lock) return lock.error();
  // The holder may be stopped, so the wait is bounded.
  for (int waits = 0; is_live() && !lock.try_lock(); ++waits) {
    if (waits == 200) return EBUSY;
    sleep_ms(1);
  }
  const int error = is_live() ? shift_files(path, count) : 0;
  lock.unlock();
  return error;
}

// Deletes the rotated files that are too old, from the last, so that no gap opens.
SOTTO_DETAIL_COLD void remove_expired(const std::string& path, const retention& keep) {
  const file lock(path, file::mode::read);
  if (lock && !lock.try_lock()) return;  // another process is rotating
  int last = 0;
  while (link_status_of(concat({path, ".", last + 1}))) ++last;
  for (; last > 0; --last) {
    const std::string name = concat({path, ".", last});
    const auto status = link_status_of(name);
    if (!status || !status->regular || !keep.has_expired(*status) || remove_file(name) != 0) break;
  }
  if (lock) lock.unlock();
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
