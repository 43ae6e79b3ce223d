// The output for SOTTO_FILE and file_sink: a log file that rotates by size or by time, and that
// other processes and logrotate may share. This file decides when to rotate. numbered_files.hpp and
// dated_files.hpp do it, and deal with the old files.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "../../options.hpp"
#include "../platform/process.hpp"
#include "dated_files.hpp"
#include "log_file.hpp"
#include "numbered_files.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

struct file_options {
  std::string_view path;  // absolute; it need only outlive the constructor
  std::uint64_t size;     // 0 never rotates by size
  rotation_period period;
  retention keep;
  int permissions;              // or file::usual_permissions
  rotation_callback on_rotate;  // may be null; whoever destroys the file holds it for longer
  finished_files* finished;
};

// Writes to whichever file is at the configured path. To learn what others have done to that path,
// it looks there a few times a second and whenever the file has grown by a 64th of its limit, but
// not for every write. The delivery lock guards it.
class rotating_file final : public log_file {
 public:
  SOTTO_DETAIL_COLD rotating_file(const file_options& settings, bool is_compact, backlogs& list,
                                  destination* fallback)
      : log_file(settings.path, list, fallback),
        settings_(settings),
        pattern_(concat({settings.path})) {
    // A dated name can change only when the hour does.
    if (is_dated(pattern_)) settings_.period = rotation_period::hourly;
    // A batch goes whole into one file, so a large one would rotate a shared file far too early.
    if (settings_.size != 0) limit_batches(settings_.size / 16);
    if (is_compact) use_blocks();
    follow_path();
    if (!is_compact) end_cut_line();
    is_constructed_ = true;
  }
  SOTTO_DETAIL_COLD ~rotating_file() override = default;

  const rotation_callback& on_rotate() const noexcept { return settings_.on_rotate; }

  // Tries again to open the file if need be, and returns why that failed.
  SOTTO_DETAIL_COLD std::string error() {
    if (!file_) follow_path();
    return file_ ? std::string() : cannot_open(file_.error());
  }

  // Takes over the finished files that `former`, which this replaces, had no on_rotate for.
  SOTTO_DETAIL_COLD void take_over_from(const rotating_file& former) {
    if (dated_ && former.dated_) dated_->take_over_from(*former.dated_);
  }

  std::size_t write(const resolved_record& record, encoder& format) override {
    if (SOTTO_DETAIL_UNLIKELY(settings_.period != rotation_period::none) && !crashing()) {
      const std::int64_t time = record.has_given_time ? wall_time() : record.time;
      if (const std::int64_t period = period_of(time); period != period_)
        begin_period(period, time);
    }
    if (uses_blocks()) {
      // The file must be open before a block begins, since only a record can go to stderr as text.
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

  // Writes what is left. The file still takes records afterwards, as it must at exit.
  SOTTO_DETAIL_COLD void finish_series(encoder& format) {
    close(format);
    if (numbered_ && owns_series() && !crashing()) numbered_->close(permissions());
  }

  // The child may have another path, because of %p. Its next write finds that out.
  SOTTO_DETAIL_COLD void after_fork() noexcept {
    log_file::after_fork();
    next_look_ = 0;
    dated_.reset();
    numbered_.reset();
  }

 private:
  static constexpr std::int64_t no_period = INT64_MIN;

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
    // Without the memory for that work, the records go to the file that is open.
    if (grew || would_overflow(size) || deadline::has_passed(next_look_))
      contain([&] { make_room(size); }, [](const char*) {});
  }

  SOTTO_DETAIL_COLD void make_room(std::size_t size) {
    follow_path();
    if (!would_overflow(size)) return;
    rotate(status_.size + size > settings_.size + settings_.size / 16);
    holds_own_period_ = true;  // even if these records have waited past its end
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
    std::string start;  // stays empty if the file has been moved or emptied since
    open_reader(status->identity).read(3, start);
    if (start.empty() || compact::starts_log(start) == uses_blocks()) return nullptr;
    return uses_blocks() ? "it is not a compact log, and the format is compact"
                         : "it is a compact log, and the format is not";
  }

  // Gives no file if the path leads to another one by now, because of a rotation.
  SOTTO_DETAIL_COLD file open_reader(const file_identity& wanted) const {
    file reader(path_, file::mode::read);
    if (reader.status().value_or(file_status{}).identity != wanted) reader = {};
    return reader;
  }

  SOTTO_DETAIL_COLD static file_identity root_identity() noexcept {
    return status_of("/").value_or(file_status{}).identity;
  }

  // Whether the path names a regular file that this process has open, and so a series to look
  // after.
  bool owns_series() const noexcept { return status_.regular && !open_failed_ && !out_of_reach_; }

  SOTTO_DETAIL_COLD void start_series() {
    path_ = with_process_id(pattern_);
    if (is_dated(pattern_)) {
      dated_.emplace(path_, settings_.keep, settings_.on_rotate, *settings_.finished);
    } else {
      numbered_.emplace(path_, settings_.keep, *settings_.finished);
    }
  }

  // Makes file_ the file that is at the path now, and learns its size.
  SOTTO_DETAIL_COLD void follow_path() {
    next_look_ = deadline::after(deadline::look_ms);
    file_.forget_unless(status_.identity);
    if (!dated_ && !numbered_) start_series();
    if (dated_) follow_dated(false);
    const auto now = status_of(path_);
    const bool is_denied = !now && errno == EACCES;
    // A file that was empty may since have been begun in the other kind of format.
    if (file_ && size_at_look_ == 0 && refusal_of(file_)) file_ = {};
    const bool is_there = file_ && now && now->identity == status_.identity;
    // After setuid or chroot the path no longer says what became of the file.
    out_of_reach_ = file_ && !is_there && (is_denied || root_identity() != root_);
    open_failed_ = !is_there && !out_of_reach_ && !reopen(now);
    look_at_file();
    size_at_look_ = status_.size;
    may_rotate_ = status_.regular && !open_failed_ && deadline::has_passed(next_rotation_);
    if (owns_series() && deadline::has_passed(next_tidying_)) tidy();
  }

  SOTTO_DETAIL_COLD void follow_dated(bool is_full) {
    dated_->follow(permissions(), is_full);
    if (path_ != dated_->live_path()) next_tidying_ = 0;
    path_ = dated_->live_path();
  }

  // The first time, the work is done here however long it takes, so that a program which never
  // rotates has no thread for it. Files expire as time passes, so an age needs it again.
  SOTTO_DETAIL_COLD void tidy() {
    next_tidying_ = settings_.keep.age != 0 ? deadline::after(deadline::expiry_ms) : INT64_MAX;
    const effort how = is_constructed_ ? effort::quick : effort::whole;
    dated_ ? dated_->tidy(how) : numbered_->tidy(permissions(), how);
  }

  // The mode for a file that this creates.
  int permissions() const noexcept {
    if (settings_.permissions != file::usual_permissions) return settings_.permissions;
    return status_.regular ? status_.permissions : file::usual_permissions;
  }

  // `present` is what is at the path, if anything.
  SOTTO_DETAIL_COLD file open_path(const std::optional<file_status>& present) const {
    // A second opening of the file that is the program's stdout would have a position of its own,
    // and the program would write over the records.
    file own = present && present->regular ? file::for_own_stream(path_) : file();
    if (own) return own;
    int mode = permissions();
    if (!present && numbered_ && mode == file::usual_permissions) {
      if (const auto newest = status_of(numbered_->newest_path())) mode = inherited_mode(*newest);
    }
    make_parent_folders(path_);
    file opened = file::for_appending(path_, mode);
    // A stdout that is a socket, or another user's pipe, cannot be opened by its name.
    if (!opened) own = file::for_own_stream(path_);
    return std::move(own ? own : opened);
  }

  SOTTO_DETAIL_COLD bool reopen(const std::optional<file_status>& present) {
    file opened = open_path(present);
    refusal_ = opened ? refusal_of(opened) : nullptr;
    if (refusal_) opened = {};
    const bool worked = static_cast<bool>(opened);
    if (worked) {
      holds_own_period_ = period_of(wall_time()) <= period_;
      root_ = root_identity();
    } else if (!open_failed_ && is_constructed_) {
      warn(cannot_open(opened.error()));
    }
    // A file that was moved is still a better place than none; one that was deleted is not.
    if (const auto old = file_.status(); worked || !old || old->deleted) file_ = std::move(opened);
    return worked;
  }

  // An earlier run may have been killed in the middle of a line, or have filled the disk.
  SOTTO_DETAIL_COLD void end_cut_line() {
    if (!status_.regular || status_.size == 0) return;
    const std::uint64_t size = status_.size;
    const file reader = open_reader(status_.identity);
    if (!reader || reader.byte_at(size - 1) == '\n') return;
    reader.await_writes();  // in case another process is writing that line just now
    look_at_file();
    if (status_.size == size) status_.size += write_quietly(file_.descriptor(), "\n").written;
  }

  // While another process is rotating the file, records still go into it, unless `is_overdue`.
  SOTTO_DETAIL_COLD void rotate(bool is_overdue) {
    if (!may_rotate_ || status_.size == 0) return;
    const auto link = link_status_of(path_);
    std::string cause;
    bool is_news = true;
    if (out_of_reach_) {
      append_all(cause, {"the process can no longer reach that path"});
    } else if (dated_) {
      follow_dated(true);
    } else if (link && !link->regular) {
      // Renaming a link, such as /dev/stdout, would take it from everyone else.
      append_all(cause, {"it is a symbolic link"});
    } else if (const int error = rotate_numbered(is_overdue)) {
      if (error == EBUSY && !is_overdue) return;
      // On a busy machine the process that is rotating may only be waiting for its turn.
      if (error == EBUSY)
        is_news = other_rotation_.has_stalled(status_.identity.inode, deadline::stall_ms);
      append_all(cause, {error_text(error)});
    }
    if (!cause.empty()) {
      if (is_news && !std::exchange(has_warned_, true))
        warn({"cannot rotate ", path_, ": ", cause});
      next_rotation_ = deadline::after(deadline::look_ms);
    }
    rotation_failed_ = !cause.empty();
    has_warned_ = has_warned_ && rotation_failed_;
    follow_path();
  }

  // This is the one place where a file waits under the delivery lock. It does so only if another
  // process is in the middle of this rotation, and the next write would break the bound on the
  // file's size or go into the wrong period. A process that is stopped there is waited for once.
  SOTTO_DETAIL_COLD int rotate_numbered(bool is_overdue) {
    const bool may_wait = is_overdue && !rotation_failed_;
    // The naps grow, or a crowd of waiters would take the processor from the one that works.
    for (int waited_ms = 0;;) {
      const int error = numbered_->rotate(status_.identity, permissions());
      if (error != EBUSY || !may_wait || waited_ms >= deadline::look_ms) return error;
      const int nap_ms = (std::min)(deadline::nap_ms + waited_ms, deadline::poll_ms);
      sleep_ms(nap_ms);
      waited_ms += nap_ms;
    }
  }

  SOTTO_DETAIL_OUTLINE std::int64_t period_of(std::int64_t time) noexcept {
    calendar_.move_to(time);
    return settings_.period == rotation_period::daily ? calendar_.day() : calendar_.hour();
  }

  // The record at `time` is the first of `period`.
  SOTTO_DETAIL_COLD void begin_period(std::int64_t period, std::int64_t time) {
    if (is_dated(pattern_)) {
      flush();
      period_ = period;
      if (!dated_) follow_path();
      if (dated_->set_time(time)) follow_path();
      return;
    }
    if (period < period_) return;  // a clock that is stepped back must not rotate the file again
    follow_path();
    // The last records of a period may be written just after it, so the file's time alone is not
    // enough. It tells of earlier runs, and that another process has rotated already.
    if (is_of_earlier_period(period)) holds_own_period_ = true;
    flush();
    if (holds_own_period_) rotate(true);
    period_ = period;
    holds_own_period_ = true;
  }

  // The system dates files by a clock that is up to a tick behind. So a file that another process
  // began in the first moment of `period` may bear the last second of the one before. It is told
  // from a file of that period by its predecessor, which was renamed no earlier than that second.
  SOTTO_DETAIL_COLD bool is_of_earlier_period(std::int64_t period) {
    const std::int64_t second = status_.modified;
    if (period_of(second * ns_per_second) >= period) return false;
    if (period_of((second + 1) * ns_per_second) < period) return true;
    return status_of(numbered_->newest_path()).value_or(file_status{}).changed < second;
  }

  file_options settings_;
  std::string pattern_;          // a copy of settings_.path
  bool is_constructed_ = false;  // until then, a failure to open is the caller's to report

  // One of these exists, except in a forked child before its first look at the path.
  std::optional<dated_files> dated_;
  std::optional<numbered_files> numbered_;

  // What the last look at the path found.
  std::string path_;    // of the live file
  file_identity root_;  // the process's root folder when the file was opened
  std::uint64_t size_at_look_ = 0;
  bool open_failed_ = false;
  const char* refusal_ = nullptr;
  bool out_of_reach_ = false;
  bool may_rotate_ = false;

  // These three are moments of deadline::after.
  std::int64_t next_look_ = 0;
  std::int64_t next_rotation_ = 0;  // after one has failed
  std::int64_t next_tidying_ = 0;

  bool rotation_failed_ = false;
  bool has_warned_ = false;  // of that
  stall_timer other_rotation_;
  calendar calendar_{time_zone::local};
  std::int64_t period_ = no_period;
  bool holds_own_period_ = false;  // file_ is due to rotate when period_ ends
};

// A rotating_file with a format. The delivery lock guards it.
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

  void finish() override { file_.finish_series(format_); }

  bool shows_thread_names() const noexcept override { return format_.shows_thread_names(); }
  void begin_crash() noexcept override {
    format_.freeze_zone();
    file_.begin_crash();
  }

 private:
  encoder format_;
  rotating_file file_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
