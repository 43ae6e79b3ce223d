// A log file that rotates, and that other processes and logrotate may share.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "../../options.hpp"
#include "../platform/folder.hpp"
#include "finished_files.hpp"
#include "log_file.hpp"
#include "rotation.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

struct file_options {
  std::string_view path;
  std::uint64_t size;
  rotation_period period;
  retention keep;
  int permissions;
  rotation_callback on_rotate;  // may be null; whoever destroys the file holds it for longer
  finished_files* finished;
};

// The path is looked at now and then, not on every write, to learn what others have done to it.
class rotating_file final : public log_file {
 public:
  SOTTO_DETAIL_COLD rotating_file(const file_options& settings, bool is_compact, backlogs& list,
                                  destination* fallback)
      : log_file(settings.path, list, fallback),
        settings_(settings),
        pattern_(concat({settings.path})) {
    if (is_dated(pattern_)) {
      dated_ = new dated_files;
      settings_.period = rotation_period::hourly;  // only then can the name change
    }
    // A batch goes whole into one file, so a large one would rotate a shared file far too early.
    if (settings_.size != 0) limit_batches(settings_.size / 16);
    if (is_compact) use_blocks();
    follow_path();
    if (!is_compact) end_cut_line();
  }

  SOTTO_DETAIL_COLD ~rotating_file() override { delete dated_; }

  const rotation_callback& on_rotate() const noexcept { return settings_.on_rotate; }

  // Tries again to open it if need be, and returns why that failed.
  SOTTO_DETAIL_COLD std::string error() {
    if (!file_) follow_path();
    return file_ ? std::string() : cannot_open(file_.error());
  }

  // The environment may open the file, and so finish the last run's, before the program has spoken.
  SOTTO_DETAIL_COLD void take_over_from(const rotating_file& former) {
    if (former.unclaimed_.empty() || former.pattern_ != pattern_) return;
    unclaimed_ = former.unclaimed_;
    hand_over();
  }

  std::size_t write(const resolved_record& record, encoder& format) override {
    if (SOTTO_DETAIL_UNLIKELY(settings_.period != rotation_period::none) && !crashing()) {
      const std::int64_t time = record.has_given_time ? wall_time() : record.time;
      if (const std::int64_t period = period_of(time); period != period_)
        dated_ ? begin_hour(period, time) : begin_period(period);
    }
    if (uses_blocks()) {
      // Records that are in a block can no longer go to stderr as text.
      if (SOTTO_DETAIL_UNLIKELY(is_between_blocks()) && ended() == 0) before_send(0);
      return SOTTO_DETAIL_LIKELY(file_) ? write_to_block(record, format)
                                        : divert_record(record, format);
    }
    const std::size_t size = render(record, format);
    if (SOTTO_DETAIL_UNLIKELY(would_overflow(lines().size())) && ended() != 0)
      render_after_flush(record, format);
    end_record();
    return size;
  }

  SOTTO_DETAIL_COLD void after_fork() noexcept {
    log_file::after_fork();
    next_look_ = 0;
    path_.clear();
    unclaimed_.clear();
  }

 private:
  static constexpr std::int64_t look_interval = 200 * ns_per_ms;
  static constexpr std::int64_t no_period = INT64_MIN;
  static constexpr std::size_t unclaimed_limit = 16 << 10;  // bytes; the oldest make way
  static constexpr std::string_view path_end{"\0", 1};

  bool would_overflow(std::size_t more) const noexcept {
    return settings_.size != 0 && status_.size + more > settings_.size && may_rotate_;
  }

  SOTTO_DETAIL_COLD void render_after_flush(const resolved_record& record, encoder& format) {
    flush();
    render(record, format);
  }

  void before_send(std::size_t size) override {
    if (crashing()) return;
    // Each other process can take the file past its limit by no more than this, or one write.
    const bool grew =
        settings_.size != 0 && status_.size + size - size_at_look_ > settings_.size / 64;
    if (grew || would_overflow(size) || coarse_steady_time() >= next_look_) {
      follow_path();
      if (!would_overflow(size)) return;
      rotate();
      holds_own_period_ = true;  // even if these records have waited past its end
    }
  }

  void recover() override { follow_path(); }

  SOTTO_DETAIL_COLD std::string cannot_open(int error) const {
    return concat({"cannot open ", path_, ": ", refusal_ ? refusal_ : error_text(error).c_str()});
  }

  // Why this output's bytes would spoil the file, or null.
  SOTTO_DETAIL_COLD const char* refusal_of(const file& opened) const {
    if (uses_blocks() && is_terminal(opened.descriptor())) return "a terminal takes no compact log";
    const auto status = opened.status();
    if (!status || !status->regular || status->size == 0) return nullptr;
    const file reader(path_, file::mode::read);
    const char start[] = {reader.byte_at(0), reader.byte_at(1), reader.byte_at(2)};
    if (!reader || compact::starts_log({start, sizeof start}) == uses_blocks()) return nullptr;
    return uses_blocks() ? "it is not a compact log, and the format is compact"
                         : "it is a compact log, and the format is not";
  }

  static file_identity root_identity() noexcept {
    return status_of("/").value_or(file_status{}).identity;
  }

  // Makes file_ the file that is at the path now, and learns its size.
  SOTTO_DETAIL_COLD void follow_path() {
    next_look_ = coarse_steady_time() + look_interval;
    file_.forget_unless(status_.identity);
    if (path_.empty()) {
      path_ = with_process_id(pattern_);
      if (dated_) dated_->assign(path_);
    }
    if (dated_) follow_dated(false);
    const auto now = status_of(path_);
    const bool is_denied = !now && errno == EACCES;
    // A file that was empty may since have been begun in the other kind of format.
    if (file_ && size_at_look_ == 0 && refusal_of(file_)) file_ = {};
    const bool is_there = file_ && now && now->identity == status_.identity;
    // After setuid or chroot the path no longer says what became of the file.
    out_of_reach_ = file_ && !is_there && (is_denied || root_identity() != root_);
    open_failed_ = !is_there && !out_of_reach_ && !reopen();
    look_at_file();
    size_at_look_ = status_.size;
    may_rotate_ = status_.regular && !open_failed_ && coarse_steady_time() >= next_rotation_;
    if (may_rotate_ && coarse_steady_time() >= next_pruning_) prune();
  }

  SOTTO_DETAIL_COLD void follow_dated(bool is_full) {
    const std::string finished = dated_->follow(permissions(), is_full);
    if (!finished.empty()) append_all(unclaimed_, {finished, path_end});
    if (unclaimed_.size() > unclaimed_limit) unclaimed_.erase(0, unclaimed_.find(path_end) + 1);
    hand_over();
    if (path_ != dated_->live_path()) next_pruning_ = 0;
    path_ = dated_->live_path();
  }

  SOTTO_DETAIL_COLD void hand_over() {
    while (!unclaimed_.empty() && settings_.on_rotate) {
      const std::string path = concat({unclaimed_.c_str()});
      if (status_of(path)) settings_.finished->post(settings_.on_rotate, path);
      unclaimed_.erase(0, path.size() + 1);
    }
  }

  SOTTO_DETAIL_COLD void prune() {
    next_pruning_ = coarse_steady_time() + 60 * ns_per_second;
    if (dated_) return dated_->prune(settings_.keep);
    if (settings_.keep.age != 0) remove_expired(path_, settings_.keep);
  }

  int permissions() const noexcept {
    if (settings_.permissions != file::usual_permissions) return settings_.permissions;
    return status_.regular ? status_.permissions : file::usual_permissions;
  }

  SOTTO_DETAIL_COLD bool reopen() {
    make_parent_folders(path_);
    file opened = file::for_appending(path_, permissions());
    refusal_ = opened ? refusal_of(opened) : nullptr;
    if (refusal_) opened = {};
    const bool worked = static_cast<bool>(opened);
    if (worked) {
      holds_own_period_ = period_of(wall_time()) <= period_;
      root_ = root_identity();
    } else if (!open_failed_ && started_) {
      warn(cannot_open(opened.error()));
    }
    started_ = true;
    // A file that was moved is still a better place than none; one that was deleted is not.
    if (const auto old = file_.status(); worked || !old || old->deleted) file_ = std::move(opened);
    return worked;
  }

  // An earlier run may have been killed in the middle of a line, or have filled the disk.
  SOTTO_DETAIL_COLD void end_cut_line() {
    if (!status_.regular || status_.size == 0) return;
    const std::uint64_t size = status_.size;
    const file reader(path_, file::mode::read);
    // Another process may have rotated it since, so that the path leads to a new file.
    if (reader.status().value_or(file_status{}).identity != status_.identity) return;
    if (reader.byte_at(size - 1) == '\n') return;
    // Or another process is writing that line just now, and may first have to wait for a core.
    for (int looks = 0; looks < 100 && status_.size == size; ++looks) {
      sleep_ms(3);
      look_at_file();
    }
    if (status_.size == size) status_.size += write_quietly(file_.descriptor(), "\n").written;
  }

  SOTTO_DETAIL_COLD void rotate() {
    if (!may_rotate_ || status_.size == 0) return;
    const auto link = link_status_of(path_);
    std::string cause;
    if (out_of_reach_) {
      append_all(cause, {"the process can no longer reach that path"});
    } else if (dated_) {
      follow_dated(true);
    } else if (link && !link->regular) {
      // Renaming a link, such as /dev/stdout, would take it from everyone else.
      append_all(cause, {"it is a symbolic link"});
    } else if (const int error =
                   rotate_file(path_, status_, static_cast<int>(settings_.keep.count))) {
      append_all(cause, {error_text(error)});
    }
    if (!cause.empty()) {
      if (!rotation_failed_) warn({"cannot rotate ", path_, ": ", cause});
      next_rotation_ = coarse_steady_time() + look_interval;
    }
    rotation_failed_ = !cause.empty();
    next_pruning_ = 0;
    follow_path();
  }

  SOTTO_DETAIL_OUTLINE std::int64_t period_of(std::int64_t time) noexcept {
    calendar_.move_to(time);
    return settings_.period == rotation_period::daily ? calendar_.day() : calendar_.hour();
  }

  SOTTO_DETAIL_COLD void begin_hour(std::int64_t hour, std::int64_t time) {
    flush();
    period_ = hour;
    if (path_.empty()) follow_path();
    if (dated_->set_time(time)) follow_path();
  }

  // Periods only go forward, so a clock that is stepped back over a boundary does not rotate again.
  SOTTO_DETAIL_COLD void begin_period(std::int64_t period) {
    if (period < period_) return;
    // Files are dated by a clock that is up to a tick behind. Rotating before it has caught up
    // would date the new file in the old period, and the next process would rotate that too.
    for (int waits = 0; waits < 20 && period_of(coarse_wall_time()) < period; ++waits) sleep_ms(1);
    follow_path();
    // The last records of a period may be written just after it, so the file's time alone is not
    // enough. It tells of earlier runs, and that another process has rotated already.
    if (period_of(status_.modified * ns_per_second) < period) holds_own_period_ = true;
    flush();
    if (holds_own_period_) rotate();
    period_ = period;
    holds_own_period_ = true;
  }

  file_options settings_;
  std::string pattern_;  // settings_.path, which does not last
  dated_files* dated_ = nullptr;
  std::string unclaimed_;  // the paths of finished files, until there is an on_rotate for them
  std::string path_;       // with this process's id; empty until its first look
  file_identity root_;     // the process's root folder when the file was opened
  std::uint64_t size_at_look_ = 0;
  std::int64_t next_look_ = 0;
  bool started_ = false;  // a failure before this is the caller's to report
  bool open_failed_ = false;
  const char* refusal_ = nullptr;
  bool out_of_reach_ = false;

  bool may_rotate_ = false;
  bool rotation_failed_ = false;
  std::int64_t next_rotation_ = 0;
  std::int64_t next_pruning_ = 0;
  calendar calendar_{time_zone::local};
  std::int64_t period_ = no_period;
  bool holds_own_period_ = false;  // file_ is due to rotate when period_ ends
};

class file_output final : public output {
 public:
  SOTTO_DETAIL_COLD file_output(const file_options& settings, std::string_view format,
                                backlogs& list, destination* fallback)
      : format_(format), file_(settings, format_.is_compact(), list, fallback) {}

  std::string error() { return file_.error(); }
  const rotation_callback& on_rotate() const noexcept { return file_.on_rotate(); }
  void take_over_from(const file_output& former) { file_.take_over_from(former.file_); }

  void write(const routed_record& record) override { file_.write(record, format_); }
  void flush() override { file_.flush(); }
  void expect_notice() noexcept override { file_.expect_notice(); }
  void after_fork() noexcept override { file_.after_fork(); }

  void finish() override { file_.close(format_); }

  void begin_crash() noexcept override {
    format_.freeze_zone();
    file_.begin_crash();
  }

 private:
  encoder format_;
  rotating_file file_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
