// The flight recorder as the engine sees it: the process's current recording, and each thread's
// part in it.
#pragma once

#include <forward_list>
#include <memory>
#include <string>
#include <utility>

#include "history.hpp"
#include "recorder.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline constexpr std::uint64_t smallest_recording_size = std::uint64_t{64} << 10;
inline constexpr std::uint64_t largest_recording_size = std::uint64_t{4} << 30;

// Keeps a recording mapped. Copies may be used and destroyed on any thread, with no lock.
using recording_handle = std::shared_ptr<recorder>;

// Opens and replaces the recording, and settles its fate at exit. The engine's lock guards it.
class recording_owner {
 public:
  recording_owner(const site_table& sites, const claim_list& claims)
      : sites_(sites), claims_(claims) {}

  bool is_open() const noexcept { return current_ != nullptr; }
  const recording_handle& current() const noexcept { return current_; }

  // `action` runs whenever a recording has been opened. It must lead to a call of note_exit().
  void call_when_opened(void (*action)()) noexcept { when_opened_ = action; }

  // `path` is absolute, or empty for the default. Any change closes the recording, though threads
  // go on writing to it until they leave. Its file is kept, as one of this run's.
  SOTTO_DETAIL_COLD void choose(const std::string& path, std::uint64_t size) {
    if (path == path_ && size == size_) return;
    if (current_ && path == path_ && !path.empty()) free_the_name();
    current_.reset();
    path_ = path;
    size_ = size;
  }

  // Does nothing if it is open. Returns the error, or an empty string.
  SOTTO_DETAIL_COLD std::string open() {
    if (current_) return {};
    new_recording made(path_, size_ & SIZE_MAX, is_child_);
    if (!made.memory) return made.error;
    // std::make_shared would bring a unique symbol, with which a plugin can never be unloaded.
    // NOLINTNEXTLINE(modernize-make-shared)
    current_.reset(new recorder(std::move(made.memory), sites_, claims_));
    files_.push_front({made.path, current_->header().start_time, path_.empty()});
    if (when_opened_) when_opened_();
    return {};
  }

  // Notes in this run's recordings how it ended. After a status of 0 nobody wants those that were
  // not asked for by name, so they are removed.
  SOTTO_DETAIL_COLD void note_exit(int status) {
    const run_ending ending = status == 0 ? run_ending::clean : run_ending::failed;
    // The mapping still reaches the file if it has been renamed, or the process has changed user.
    // A child that was made without the handlers of a fork has its parent's.
    if (current_ && current_->header().process == process_id()) current_->note_ending(ending);
    for (const own_file& each : files_) {
      const stored_recording found(each.path);
      // A process of another container may have this id, and have taken a path that became free.
      if (!found || found.header().process != process_id() ||
          found.header().start_time != each.start_time)
        continue;
      found.mark(ending);
      if (ending == run_ending::clean && each.has_default_name) remove_file(each.path);
    }
  }

  // The child opens its own with its first record, so one that only runs exec leaves no file.
  SOTTO_DETAIL_COLD void after_fork() noexcept {
    if (current_) current_->abandon_after_fork();
    current_.reset();
    files_.clear();
    is_child_ = true;
  }

 private:
  struct own_file {
    std::string path;
    std::int64_t start_time;
    bool has_default_name;
  };

  // Lets a recording of another size have the same path, while PATH.previous stays the last run's.
  SOTTO_DETAIL_COLD void free_the_name() {
    std::string& path = files_.front().path;
    if (stored_recording(path).header().start_time != current_->header().start_time) return;
    std::string archived = archive_name(with_process_id(path_), current_->header());
    if (rename_file(path, archived) == 0) path = std::move(archived);
  }

  const site_table& sites_;
  const claim_list& claims_;
  void (*when_opened_)() = nullptr;
  recording_handle current_;
  std::string path_;
  std::uint64_t size_ = 0;
  std::forward_list<own_file> files_;  // all that this process has made, newest first
  bool is_child_ = false;
};

// One thread's part in a recording. All but write() are called under the engine's lock.
class thread_recorder {
 public:
  // A statement writes through `history` itself if its site is from 1 to `last_recorded_site`.
  thread_recorder(ring_writer& history, site_id& last_recorded_site) noexcept
      : writer_(history), last_site_(last_recorded_site) {}

  // Whether the thread has joined any recording.
  explicit operator bool() const noexcept { return recording_ != nullptr; }

  const recording_handle& handle() const noexcept { return recording_; }

  // Whether it has joined the owner's current one.
  bool is_in(const recording_owner& owner) const noexcept {
    return recording_ && recording_ == owner.current();
  }

  // Leaves any other recording first.
  SOTTO_DETAIL_COLD void join(const recording_owner& owner, const thread_label& thread) {
    leave();
    recording_ = owner.current();
    stream_.thread = thread;
  }

  // The thread itself calls this, and needs no lock.
  void rename(const thread_label& thread) noexcept {
    stream_.thread = thread;
    if (recording_) recording_->rename(stream_);
  }

  SOTTO_DETAIL_COLD void leave() {
    if (recording_) recording_->close(stream_);
    forget();
  }

  // A forked child calls this for every thread of the parent. It leaves the parent's file as it is.
  SOTTO_DETAIL_COLD void abandon_after_fork() noexcept {
    if (recording_) recording_->abandon_after_fork();
    forget();
  }

  // The thread itself calls this, with no lock held. It does nothing unless the thread has joined.
  SOTTO_DETAIL_OUTLINE void write(const stored_record& record) {
    recorder* const target = recording_.get();
    if (!target) return;
    if (record.site > last_site_) last_site_ = target->describe_sites(record.site);
    target->write(stream_, writer_, record, last_site_);
  }

 private:
  SOTTO_DETAIL_COLD void forget() noexcept {
    recording_.reset();
    stream_ = {};
    writer_ = {};
    last_site_ = 0;
  }

  ring_writer& writer_;
  site_id& last_site_;
  recording_handle recording_;
  chunk_stream stream_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
