// The rotation of a log that has no date in its path, in step with the other processes that share
// it.
//
// To give a file the number 1, every older file must be renamed. With few files the statement that
// fills the live file does that. With many it only renames the live file, after the time in
// nanoseconds, and a thread numbers all the files that wait in one pass. If a process is killed
// meanwhile, whichever next opens, rotates or closes the log finishes the work.
#pragma once

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "finished_files.hpp"
#include "lock_file.hpp"
#include "numbered_series.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Numbers the waiting files of one log, and applies its retention.
class numbering_task final : public file_task {
 public:
  SOTTO_DETAIL_COLD numbering_task(const std::string& path, const retention& keep, int permissions,
                                   finished_files& finished)
      : file_task(concat({"numbering of the old files of ", path}), true),
        series_(path),
        lock_(series_.lock_path()),
        keep_(keep),
        permissions_(permissions),
        finished_(finished) {}

  SOTTO_DETAIL_COLD int run() override {
    const int error = lock_.try_lock(permissions_);
    if (error == EBUSY) return deadline::poll_ms;
    if (error != 0) {
      // The files go on waiting, since two processes that renumber at once could overwrite one.
      finished_.report(series_.live, error, lock_.path());
      return job::done;
    }
    finished_.report(series_.live, series_.renumber(series_.list(), false));
    finished_.report(series_.live, series_.prune(keep_));
    lock_.unlock();
    return job::done;
  }

  void abandon() noexcept override { lock_.close(); }

 private:
  numbered_series series_;
  lock_file lock_;
  retention keep_;
  int permissions_;
  finished_files& finished_;
};

// One process's side of a numbered log. The delivery lock guards it.
class numbered_files {
 public:
  numbered_files(std::string_view path, const retention& keep, finished_files& finished)
      : series_(path), keep_(keep), finished_(finished) {}

  // The path of the newest rotated file, or an empty one.
  SOTTO_DETAIL_COLD std::string newest_path() const {
    const numbered_series::listing found = series_.list();
    if (!found.waiting.empty()) return series_.waiting.path_of(found.waiting[0]);
    return found.numbered.empty() ? std::string() : series_.numbered.path_of(found.numbered[0]);
  }

  // Moves the live file away, unless another process has already done that to `full`. Returns 0 or
  // an errno value, which is EBUSY while another process is at it. Never waits.
  SOTTO_DETAIL_COLD int rotate(const file_identity& full, int permissions) {
    const auto is_live = [&] {
      return link_status_of(series_.live).value_or(file_status{}).identity == full;
    };
    // The lock needs a descriptor of its own, since a forked child shares the one that is written.
    const file live = file::for_appending(series_.live, permissions);
    if (!live) return live.error();
    if (!is_live()) return 0;
    if (!live.try_lock()) return EBUSY;
    const int error = is_live() ? move_live_file(permissions) : 0;
    live.unlock();
    return error;
  }

  // Finishes what a killed process has left, and applies the retention. What is too much for
  // `how` is left to the thread.
  SOTTO_DETAIL_COLD void tidy(int permissions, effort how) {
    const numbered_series::listing found = series_.list(how);
    const bool may_prune = keep_.has_limit() && !found.numbered.empty();
    if (found.error != E2BIG && found.waiting.empty() && !may_prune) return;
    std::unique_ptr<file_task> task = make_numbering_task(permissions);
    const bool is_done = found.error != E2BIG && task->run() == job::done;
    if (!is_done) finished_.post_tidying(std::move(task));
  }

  // Numbers the files of processes that ended without waiting, as children that call _exit do.
  SOTTO_DETAIL_COLD void close(int permissions) {
    if (!series_.waiting.list().files.empty()) tidy(permissions, effort::quick);
  }

 private:
  SOTTO_DETAIL_COLD std::unique_ptr<file_task> make_numbering_task(int permissions) const {
    return make_task<numbering_task>(series_.live, keep_, permissions, finished_);
  }

  SOTTO_DETAIL_COLD int move_live_file(int permissions) {
    if (lock_file lock(series_.lock_path()); lock.try_lock(permissions) == 0) {
      if (const numbered_series::listing found = series_.list(effort::quick);
          found.error != E2BIG) {
        const int error = series_.renumber(found, true);
        if (error == 0) finished_.report(series_.live, series_.prune(keep_));
        return error;
      }
    }
    stamp_ = (std::max)(stamp_, static_cast<std::uint64_t>(wall_time()));
    std::string target;
    do {
      target = series_.waiting.path_of({{0, ++stamp_}});
    } while (link_status_of(target));
    const int error = rename_file(series_.live, target);
    if (error == 0) finished_.post_tidying(make_numbering_task(permissions));
    return error;
  }

  numbered_series series_;
  retention keep_;
  finished_files& finished_;
  std::uint64_t stamp_ = 0;  // the last that was used; it grows even if the clock is stepped back
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
