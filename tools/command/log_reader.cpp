#include "log_reader.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <list>
#include <sotto/detail/platform/clock.hpp>
#include <sotto/detail/waiting/deadlines.hpp>
#include <utility>

#include "series.hpp"
#include "terminal.hpp"

namespace sotto_tool {
namespace {

using namespace sotto::detail;

// How many rotated files a follower keeps open, and also how many it opens in one round.
std::size_t open_file_limit() {
  return static_cast<std::size_t>(std::clamp(::sysconf(_SC_OPEN_MAX) / 4, 1L, 4096L));
}

// A pipe that has been quiet for this long is taken to have stopped between two records.
constexpr int pause_ms = 100;

bool is_readable_within(int descriptor, int milliseconds) {
  pollfd ready{descriptor, POLLIN, 0};
  return ::poll(&ready, 1, milliseconds) != 0;
}

// Appends up to `size` bytes from one read, and none only at the end. Returns 0 or an errno value.
int read_piece(int descriptor, std::size_t size, std::string& bytes,
               const std::function<void()>& before_waiting) {
  if (!is_readable_within(descriptor, 0)) {
    if (before_waiting) before_waiting();
    is_readable_within(descriptor, -1);
  }
  const std::size_t start = bytes.size();
  bytes.resize(start + size);
  ssize_t count = 0;
  do {
    count = ::read(descriptor, &bytes[start], size);
  } while (count < 0 && errno == EINTR);
  const int error = count < 0 ? errno : 0;
  bytes.resize(start + (count < 0 ? 0 : static_cast<std::size_t>(count)));
  count_bytes_read(bytes.size() - start);
  return error;
}

class log_reader final : public source {
 public:
  log_reader(std::vector<log_part> parts, bool follow, parser_maker make_parser,
             std::function<void()> before_waiting)
      : make_parser_(std::move(make_parser)), before_waiting_(std::move(before_waiting)) {
    for (log_part& each : parts) add(std::move(each));
    if (follow && !files_.empty() && files_.back().is_regular) path_ = files_.back().part.name;
  }

  bool start_round() override {
    if (!path_.empty()) {
      open_later_files();
      measure_files();
    }
    current_ = files_.begin();
    return !path_.empty();
  }

  bool next(entry& out) override {
    while (current_ != files_.end()) {
      open_file& each = *current_;
      if (each.parser && each.parser->next(out)) return true;
      if (!each.has_ended && (release_at_pause(each) || feed(each))) continue;
      if (each.is_last_round && !std::exchange(each.has_ended, true) && each.parser) {
        each.parser->end_input();
        continue;
      }
      if (each.parser) note(each.part.name, each.parser->take_problem());
      if (each.parser && each.parser->refuses_input() && files_.size() == 1) path_.clear();
      current_ = each.has_ended ? files_.erase(current_) : std::next(current_);
    }
    return false;
  }

  std::string take_problem() override {
    if (problems_.empty()) return {};
    std::string first = std::move(problems_.front());
    problems_.pop_front();
    return first;
  }

 private:
  struct open_file {
    log_part part;
    bool is_regular;                       // and not compressed, so that it can be followed
    std::unique_ptr<log_parser> parser{};  // null until there are bytes
    std::string first_bytes{};
    std::uint64_t offset = 0;  // how many bytes the parser has had
    std::uint64_t round_end = UINT64_MAX;
    std::int64_t kept_until = INT64_MAX;  // by the steady clock
    bool is_last_round = true;
    bool has_ended = false;
  };

  void note(const std::string& name, const std::string& problem) {
    if (!problem.empty()) problems_.push_back(concat({name, ": ", problem}));
  }

  // A writer looks at the path and then writes, and may be held up in between. So a file that has
  // been rotated can still grow, and is watched for a while.
  void add(log_part part) {
    if (!files_.empty()) files_.back().kept_until = steady_time() + deadline::stall_ms * ns_per_ms;
    const bool is_regular =
        !part.is_compressed && part.input.status().value_or(file_status{}).regular;
    files_.push_back({std::move(part), is_regular});
  }

  // Only a reader that prints as it goes has before_waiting_, and minds waiting for a record's end.
  bool release_at_pause(open_file& each) const {
    if (!before_waiting_ || !each.parser || !each.parser->holds_record()) return false;
    const bool has_paused = each.is_regular
                                ? each.offset >= each.round_end
                                : !each.part.is_compressed &&
                                      !is_readable_within(each.part.input.descriptor(), pause_ms);
    if (has_paused) each.parser->release_record();
    return has_paused;
  }

  // Gives the parser the file's next bytes. Returns false if this round has no more.
  bool feed(open_file& each) {
    if (each.parser && !each.parser->wants_more()) return false;
    bytes_.assign(each.part.start);
    each.part.start.clear();
    const std::uint64_t left =
        each.round_end - std::min(each.round_end, each.offset + bytes_.size());
    if (left != 0 && (each.is_regular || bytes_.empty())) {
      note(each.part.name,
           each.part.read(std::min<std::uint64_t>(left, piece_size), bytes_, before_waiting_));
    }
    if (bytes_.empty()) return false;
    if (!each.parser) {
      each.parser = make_parser_(bytes_);
      each.first_bytes = bytes_.substr(0, 64);
    }
    each.offset += bytes_.size();
    each.parser->feed(bytes_);
    return true;
  }

  // Settles how far this round reads. Taking the newest file first makes that a cut in the order of
  // writing: whatever a writer put in an older file before, it is in the round too.
  void measure_files() {
    const std::int64_t now = steady_time();
    std::size_t room = open_file_limit() + 1;
    for (auto each = files_.rbegin(); each != files_.rend(); ++each) {
      if (!each->is_regular || !each->part.input) continue;
      each->is_last_round = room == 0 || now > each->kept_until;
      each->round_end = each->part.input.status().value_or(file_status{}).size;
      if (room != 0) --room;
    }
  }

  // logrotate's copytruncate empties the file, which may have grown again by now.
  static bool was_emptied(const open_file& live, std::uint64_t size) {
    std::string start(live.first_bytes.size(), '\0');
    return size < live.offset ||
           (::pread(live.part.input.descriptor(), start.data(), start.size(), 0) >= 0 &&
            start != live.first_bytes);
  }

  void open_later_files() {
    open_file& last = files_.back();
    const auto status = last.part.input.status();
    if (!status) return;
    if (was_emptied(last, status->size)) {
      ::lseek(last.part.input.descriptor(), 0, SEEK_SET);
      last.round_end = 0;
      last.is_last_round = true;
      return add({last.part.name, std::move(last.part.input)});
    }
    std::vector<opened_file> later = open_rotated_after(path_, last.part.input, open_file_limit());
    const bool is_dated = later.empty();
    if (is_dated) later = open_later_dated();
    if (later.size() > (is_dated ? 0U : 1U) && last.part.input.status().value_or(*status).deleted)
      notice({path_, ": some files may have been deleted or compressed before they were read"});
    for (opened_file& each : later) {
      if (!each.input) return note_unopened(each);
      if (is_dated) path_ = each.path;
      add({each.path, std::move(each.input)});
    }
  }

  // A folder may be large, so it is not listed in every round.
  std::vector<opened_file> open_later_dated() {
    std::vector<opened_file> later;
    if (steady_time() < next_listing_) return later;
    for (const std::string& path : later_dated_files(path_)) {
      if (later.size() == open_file_limit()) return later;
      later.push_back({path, file(path, file::mode::read)});
    }
    next_listing_ = steady_time() + deadline::look_ms * ns_per_ms;
    return later;
  }

  // Going past such a file would leave a gap, so a later round tries it again.
  void note_unopened(const opened_file& wanted) {
    const int error = wanted.input.error();
    if (error != 0 && error != ENOENT && std::exchange(last_open_error_, error) != error)
      note(wanted.path, error_text(error));
  }

  parser_maker make_parser_;
  std::function<void()> before_waiting_;
  std::list<open_file> files_;  // the oldest first
  std::list<open_file>::iterator current_;
  std::string bytes_;
  std::deque<std::string> problems_;

  std::string path_;  // of the live file, or empty if the log is not followed
  std::int64_t next_listing_ = 0;
  int last_open_error_ = 0;
};

}  // namespace

std::unique_ptr<source> read_log(std::vector<log_part> parts, bool follow, parser_maker make_parser,
                                 std::function<void()> before_waiting) {
  return std::make_unique<log_reader>(std::move(parts), follow, std::move(make_parser),
                                      std::move(before_waiting));
}

void log_part::unpack(std::string packed, const std::function<void()>& before_waiting) {
  is_compressed = true;
  unpacker = std::make_unique<decompressor>(
      std::move(packed), [descriptor = input.descriptor(), before_waiting](std::string& bytes) {
        return read_piece(descriptor, piece_size, bytes, before_waiting);
      });
}

std::string log_part::read(std::size_t size, std::string& bytes,
                           const std::function<void()>& before_waiting) {
  if (is_compressed && !unpacker) unpack({}, before_waiting);
  if (is_compressed) return unpacker->read(size, bytes);
  const int error = read_piece(input.descriptor(), size, bytes, before_waiting);
  return error != 0 ? error_text(error) : std::string();
}

}  // namespace sotto_tool
