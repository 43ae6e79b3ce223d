#include "sources.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <sotto/detail/output/warning.hpp>
#include <sotto/detail/platform/clock.hpp>
#include <utility>
#include <vector>

#include "commands.hpp"
#include "compact_decoder.hpp"
#include "recording_reader.hpp"
#include "series.hpp"

namespace sotto_tool {
namespace {

using namespace sotto::detail;

constexpr std::size_t piece_size = std::size_t{64} << 10;

// Appends what one read gives, which is nothing only at the end. Returns 0 or an errno value.
int read_piece(const file& input, std::string& bytes, const std::function<void()>& before_waiting) {
  if (pollfd ready{input.descriptor(), POLLIN, 0}; before_waiting && ::poll(&ready, 1, 0) == 0) {
    before_waiting();
    ::poll(&ready, 1, -1);
  }
  const std::size_t start = bytes.size();
  bytes.resize(start + piece_size);
  ssize_t count = 0;
  do {
    count = ::read(input.descriptor(), &bytes[start], piece_size);
  } while (count < 0 && errno == EINTR);
  const int error = count < 0 ? errno : 0;
  bytes.resize(start + (count < 0 ? 0 : static_cast<std::size_t>(count)));
  return error;
}

class recording_source final : public source {
 public:
  recording_source(file opened, mapping memory, const selection& chosen, bool follow)
      : file_(std::move(opened)),
        memory_(std::move(memory)),
        reader_({memory_.data(), memory_.size()}, chosen),
        follow_(follow) {}

  bool start_round() override {
    // Asked before reading, so that the last round has all that the process wrote.
    const bool is_live = file_.is_locked();
    reader_.start_round(is_live);
    return follow_ && is_live && reader_.problem().empty();
  }

  bool next(entry& out) override {
    if (reader_.next(out)) return true;
    if (reader_.fell_behind()) warn("some records were overwritten before they could be read");
    return false;
  }

  std::string take_problem() override {
    if (reader_.problem().empty() || std::exchange(has_told_, true)) return {};
    return reader_.problem();
  }

 private:
  file file_;
  mapping memory_;
  recording_reader reader_;
  bool follow_;
  bool has_told_ = false;
};

class compact_source final : public source {
 public:
  // With a path, it follows the file there through rotations, and on to later dated files.
  compact_source(file opened, std::string start, const selection& chosen, std::string followed_path,
                 std::function<void()> before_waiting)
      : chosen_(chosen),
        path_(std::move(followed_path)),
        before_waiting_(std::move(before_waiting)) {
    log& first = logs_.emplace_back(std::move(opened), chosen);
    first.bytes = std::move(start);
    first.offset = first.bytes.size();
    first.decoder.feed(first.bytes);
  }

  bool start_round() override {
    if (!path_.empty()) follow_path();
    current_ = logs_.begin();
    return !path_.empty();
  }

  bool next(entry& out) override {
    while (current_ != logs_.end()) {
      log& each = *current_;
      if (each.decoder.next(out)) return true;
      each.bytes.clear();
      // A round of a followed file ends, however fast the file grows.
      if (path_.empty() || each.offset < each.round_end) {
        if (const int error = read_piece(each.input, each.bytes, before_waiting_))
          note(error_text(error));
      }
      each.offset += each.bytes.size();
      each.decoder.feed(each.bytes);
      if (!each.bytes.empty()) continue;

      const bool ends = path_.empty() || steady_time() > each.give_up;
      if (ends) each.decoder.end_input();
      if (!each.decoder.found_block() && (ends || each.offset > 2) && each.offset != 0) {
        if (!std::exchange(each.is_refused, true)) note("it is not a sotto recording");
        if (logs_.size() == 1) path_.clear();
      } else {
        note(each.decoder.take_problem());
      }
      current_ = ends ? logs_.erase(current_) : std::next(current_);
    }
    return false;
  }

  std::string take_problem() override { return std::exchange(problem_, {}); }

 private:
  struct log {
    log(file opened, const selection& chosen) : input(std::move(opened)), decoder(chosen) {}

    file input;
    compact_decoder decoder;
    std::string bytes;
    std::uint64_t offset = 0;
    std::uint64_t round_end = 0;
    std::int64_t give_up = INT64_MAX;
    bool is_refused = false;
  };

  void note(const std::string& problem) {
    if (problem_.empty()) problem_ = problem;
  }

  // The file that came after `last`, which may itself have been rotated by now. None if there is
  // none yet, or if a rotation got in the way.
  file open_successor(const file& last) const {
    const file_identity own = last.status().value_or(file_status{}).identity;
    if (const auto live = status_of(path_); !live || live->identity == own) return {};
    const std::vector<named_file> files = numbered_files_since(path_, own);
    const bool is_listed = !files.empty() && files.back().identity == own;
    if (files.size() < (is_listed ? 2U : 1U)) return {};
    // If it has been deleted, all that are left are newer. If it has some other name, none is.
    const bool is_deleted = !is_listed && last.status().value_or(file_status{}).deleted;
    const named_file& wanted = is_listed ? files.end()[-2] : is_deleted ? files.back() : files[0];
    file next(wanted.path, file::mode::read);
    const auto status = next.status();
    if (!status || status->identity != wanted.identity || numbered_files_since(path_, own) != files)
      return {};
    if (is_deleted && files.size() > 1)
      warn("some files may have been rotated away before they were read");
    return next;
  }

  // Moves path_ on to it. A folder may be large, so it is not listed in every round.
  file open_next_dated(const file_status& last) {
    if (steady_time() < next_listing_) return {};
    const std::string path = next_dated_file(path_);
    file next(path, file::mode::read);
    if (!next) {
      next_listing_ = steady_time() + 100 * ns_per_ms;
      return {};
    }
    if (last.deleted) warn("some files may have been compressed or deleted before they were read");
    path_ = path;
    return next;
  }

  void follow_path() {
    for (int opened = 0; opened < 64; ++opened) {
      log& last = logs_.back();
      const auto status = last.input.status();
      if (!status) break;
      const bool was_emptied = status->size < last.offset;
      file next = was_emptied ? file(path_, file::mode::read) : open_successor(last.input);
      if (!next) next = open_next_dated(*status);
      if (!next) break;
      // Other processes may write to the old file until they too see that it has moved.
      last.give_up = was_emptied ? 0 : steady_time() + ns_per_second;
      logs_.emplace_back(std::move(next), chosen_);
    }
    for (log& each : logs_) {
      const auto status = each.input.status();
      each.round_end = status && each.give_up != 0 ? status->size : 0;
    }
  }

  selection chosen_;
  std::string path_;
  std::int64_t next_listing_ = 0;
  std::function<void()> before_waiting_;
  std::list<log> logs_;  // oldest first
  std::list<log>::iterator current_;
  std::string problem_;
};

// A recording cannot be read from front to back, so one from a pipe goes to a temporary file.
int spool(file& input, std::string bytes) {
  std::FILE* const temporary = std::tmpfile();
  if (!temporary) return errno;
  file copy(::dup(::fileno(temporary)));
  std::fclose(temporary);
  int error = copy.error();
  while (error == 0 && !bytes.empty()) {
    error = write_all(copy.descriptor(), bytes).error;
    bytes.clear();
    if (error == 0) error = read_piece(input, bytes, [] {});
  }
  input = std::move(copy);
  return error;
}

}  // namespace

std::unique_ptr<source> open_source(const std::string& path, const selection& chosen, bool follow,
                                    const std::function<void()>& before_waiting,
                                    std::string& error) {
  const auto refuse = [&error](const std::string& cause) {
    error = cause;
    return nullptr;
  };
  const bool is_input = path == "-";
  file input = is_input ? file(::dup(STDIN_FILENO)) : file(path, file::mode::read);
  if (!input) return refuse(error_text(input.error()));
  const bool is_regular = input.status().value_or(file_status{}).regular;
  if (!is_regular && !is_input) return refuse("it is not a regular file");

  const std::function<void()> waiting = is_regular ? nullptr : before_waiting;
  std::string start;
  for (std::size_t known = SIZE_MAX;
       start.size() != known && start.size() < recording_magic.size();) {
    known = start.size();
    if (const int cause = read_piece(input, start, waiting)) return refuse(error_text(cause));
  }
  const bool follows_path = follow && !is_input;
  if (start.empty() && !follows_path) return refuse("it is empty");
  if (!start.starts_with(recording_magic)) {
    return std::make_unique<compact_source>(std::move(input), std::move(start), chosen,
                                            follows_path ? path : "", waiting);
  }

  if (const int cause = is_regular ? 0 : spool(input, std::move(start)))
    return refuse("cannot copy it to a temporary file: " + error_text(cause));
  std::signal(SIGBUS, [](int) {
    write_all(standard_error, "sotto: the recording was cut short while it was being read\n");
    std::_Exit(failure);
  });
  mapping memory = mapping::for_reading(input, input.status().value_or(file_status{}).size);
  if (!memory) {
    return refuse(errno == ENOMEM ? "there is not enough memory to map it" : error_text(errno));
  }
  return std::make_unique<recording_source>(std::move(input), std::move(memory), chosen, follow);
}

}  // namespace sotto_tool
