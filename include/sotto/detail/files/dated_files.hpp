// The files of a log whose name holds a date, such as app-%Y%m%d.log:
//
//   app-20261225.log.gz   app-20261226.log   app-20261226.1.log   app-20261226.2.log
//
// None is ever renamed, and the last is live. Processes need no lock between them: only one can
// create a given file, and that one hands the file before it to on_rotate.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "../port/callback.hpp"
#include "finished_files.hpp"
#include "series.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

SOTTO_DETAIL_COLD bool is_dated(std::string_view path) noexcept {
  return base_name(path).find("%Y") != std::string_view::npos;
}

// Whether the names of a dated path would follow one another in time.
SOTTO_DETAIL_COLD bool has_whole_date(std::string_view path) noexcept {
  constexpr std::string_view letters = "YmdHp";
  const std::string_view name = base_name(path);
  unsigned found = 0;
  for (std::size_t at = 0; (at = name.find('%', at) + 1) != 0;) {
    const std::size_t letter = at < name.size() ? letters.find(name[at]) : letters.size();
    if (letter >= letters.size()) return false;
    found |= 1U << letter & 15;
  }
  return (found & (found + 1)) == 0;
}

// The series of a path that has a whole date and no %p. The number goes before the extension.
SOTTO_DETAIL_COLD file_series dated_series(std::string_view path) {
  const std::size_t first = path.find('%', path.size() - base_name(path).size());
  const std::size_t dot = path.rfind('.');
  const std::size_t end = dot < path.size() && dot > path.rfind('%') ? dot : path.size();
  return {path.substr(0, first), concat({path.substr(first, end - first), "%N"}), path.substr(end),
          file_series::archives::included};
}

// This process has created the file `next`, when the last that it knew of was `previous`.
struct file_change {
  file_position previous;
  file_position next;
};

// Calls on_rotate for the file that a change has finished.
class hand_over_task final : public file_task {
 public:
  SOTTO_DETAIL_COLD hand_over_task(const file_series& series, const file_change& change,
                                   rotation_callback on_rotate)
      : file_task(concat({"on_rotate at ", series.path_of({change.previous})}), false),
        series_(series),
        change_(change),
        on_rotate_(std::move(on_rotate)) {}

  // The file is chosen only now, since another process may have made one in between: it finds the
  // file full, say, while this one finds that the day has ended. Each then takes a different file.
  SOTTO_DETAIL_COLD int run() override {
    if (!deadline::has_passed(due_)) return deadline::poll_ms;
    // What the function has captured may log as it is destroyed, so exit waits for that too.
    const rotation_callback on_rotate = std::move(on_rotate_);
    series_listing found = series_.list();
    if (found.error != 0) found.files.push_back({change_.previous});
    const series_file* last = found.files.begin();
    while (last != found.files.end() && last->position >= change_.next) ++last;
    if (last == found.files.end() || last->position < change_.previous || last->is_archive())
      return job::done;
    if (const std::string path = series_.path_of(*last); status_of(path)) {
      contain([&] { on_rotate->call(path); },
              [&](const char* what) {
                warn({"on_rotate threw for ", path, ": ", what});
              });
    }
    return job::done;
  }

 private:
  file_series series_;
  file_change change_;
  rotation_callback on_rotate_;
  std::int64_t due_ = deadline::after(finished_files::call_delay_ms);
};

// Applies a log's retention to its files before `live`.
class pruning_task final : public file_task {
 public:
  SOTTO_DETAIL_COLD pruning_task(const std::string& log, const file_series& series,
                                 file_position live, const retention& keep, bool replaceable,
                                 finished_files& finished)
      : file_task(concat({"deleting of the old files of ", log}), replaceable),
        log_(log),
        series_(series),
        live_(live),
        keep_(keep),
        finished_(finished) {}

  SOTTO_DETAIL_COLD int run() override {
    series_listing found = series_.list();
    std::size_t later = 0;
    while (later < found.files.size() && found.files[later].position >= live_) ++later;
    found.files.erase(0, later);
    finished_.report(log_, series_.prune(found.files, keep_.count, keep_.expiry()));
    return job::done;
  }

 private:
  std::string log_;
  file_series series_;
  file_position live_;
  retention keep_;
  finished_files& finished_;
};

// One process's side of a dated log. The delivery lock guards it.
class dated_files {
 public:
  // `path` is absolute, and has no %p left. The caller keeps `on_rotate`, which may be null.
  SOTTO_DETAIL_COLD dated_files(std::string_view path, const retention& keep,
                                const rotation_callback& on_rotate, finished_files& finished)
      : pattern_(path),
        series_(dated_series(path)),
        keep_(keep),
        on_rotate_(on_rotate),
        finished_(finished) {
    set_time(wall_time());
  }

  const std::string& live_path() const noexcept { return live_path_; }

  // Takes the date of a record, unless that is far from now. Returns whether the date has changed.
  SOTTO_DETAIL_COLD bool set_time(std::int64_t time) {
    const std::int64_t now = wall_time();
    const std::uint64_t date = date_at(time <= now && time > now - one_hour ? time : now);
    return std::exchange(date_, date) != date;
  }

  // Finds the live file. It creates a new one if the last is of an earlier date, has been
  // compressed, or is the present one and `is_full`.
  SOTTO_DETAIL_COLD void follow(int permissions, bool is_full) {
    // A folder's time moves only at the clock's tick, so the next name is tried too.
    const bool is_last = existing_ == live_ &&
                         modification_time(series_.folder()) == folder_time_ &&
                         !status_of(series_.path_of({after(live_)}));
    if (is_last && !is_full && live_.date >= date_) return;
    const std::uint64_t horizon = date_at(wall_time() + 25 * one_hour);
    const series_file last = is_last && is_large_ ? series_file{live_} : find_last(horizon);
    const bool is_finished = last.is_archive() || (is_full && last.position == live_);
    file_position next =
        (std::max)(is_finished ? after(last.position) : last.position, file_position{date_});
    // If the live file has been deleted, those before it are still finished.
    if (live_.date <= horizon) next = (std::max)(next, live_);
    live_path_ = series_.path_of({live_ = next});
    if (next == last.position || create_live_file(last, permissions)) existing_ = live_;
  }

  // Applies the retention. What is too much for `how` is left to the thread. With an on_rotate
  // it takes its turn after the calls, so that they find their files.
  SOTTO_DETAIL_COLD void tidy(effort how) {
    if (!keep_.has_limit()) return;
    std::unique_ptr<file_task> task =
        make_task<pruning_task>(pattern_, series_, live_, keep_, !on_rotate_, finished_);
    if (on_rotate_) return finished_.post_call(std::move(task));
    if (is_large_ && how == effort::quick) return finished_.post_tidying(std::move(task));
    task->run();
  }

  // SOTTO_FILE can open and rotate the log before configure() supplies on_rotate. This takes the
  // changes that `former` has kept, so that the callback still gets their files.
  SOTTO_DETAIL_COLD void take_over_from(const dated_files& former) {
    if (former.pattern_ != pattern_) return;
    for (const file_change& each : former.unclaimed_) hand_over(each);
  }

 private:
  static constexpr std::int64_t one_hour = 3600 * ns_per_second;
  static constexpr std::size_t unclaimed_limit = 1000;

  static file_position after(file_position position) noexcept {
    return {position.date, position.number + 1};
  }

  std::uint64_t date_at(std::int64_t time) const noexcept {
    return series_.date_of(local_time(time / ns_per_second));
  }

  // The last file, or one at position 0. A clock that is stepped back by up to a day reopens no
  // finished file, and files that are dated beyond that `horizon` are taken for a mistake.
  SOTTO_DETAIL_COLD series_file find_last(std::uint64_t horizon) {
    folder_time_ = modification_time(series_.folder());
    const series_listing found = series_.list();
    is_large_ = found.files.size() > quick_file_limit;
    for (const series_file& each : found.files) {
      if (each.position.date <= horizon) return each;
    }
    return {};
  }

  // Returns whether the file exists now, whoever has created it.
  SOTTO_DETAIL_COLD bool create_live_file(const series_file& last, int permissions) {
    const auto status = last.position.date != 0 ? status_of(series_.path_of(last)) : std::nullopt;
    if (status && permissions == file::usual_permissions) permissions = inherited_mode(*status);
    make_parent_folders(live_path_);
    const file made = file::for_appending(live_path_, permissions, file::if_present::fail);
    if (!made) return made.error() == EEXIST;
    // This change is known, and must not cost the next statement a listing of a large folder.
    if (is_large_) folder_time_ = modification_time(series_.folder());
    if (status && !last.is_archive() && last.position >= existing_)
      hand_over({last.position, live_});
    return true;
  }

  SOTTO_DETAIL_COLD void hand_over(const file_change& change) {
    if (on_rotate_)
      return finished_.post_call(make_task<hand_over_task>(series_, change, on_rotate_));
    if (unclaimed_.size() == unclaimed_limit) unclaimed_.erase(0);
    unclaimed_.push_back(change);
  }

  std::string pattern_;
  file_series series_;
  retention keep_;
  const rotation_callback& on_rotate_;
  finished_files& finished_;
  array<file_change> unclaimed_;  // the latest changes, while there is no on_rotate

  std::uint64_t date_ = 0;  // of the records that are being written
  file_position live_;
  std::string live_path_;
  file_position existing_;  // live_, or the one before it while that cannot be created

  // As of the last listing.
  std::int64_t folder_time_ = -1;
  bool is_large_ = false;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
