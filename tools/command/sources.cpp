#include "sources.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <set>
#include <sotto/detail/compact/format.hpp>
#include <utility>
#include <vector>

#include "compact_decoder.hpp"
#include "line_parser.hpp"
#include "recording_reader.hpp"
#include "series.hpp"
#include "source_names.hpp"
#include "temporary_file.hpp"
#include "terminal.hpp"
#include "verb.hpp"

namespace sotto_tool {
namespace {

using namespace sotto::detail;

class recording_source final : public source {
 public:
  recording_source(log_part part, mapping memory, const selection& chosen, bool follow)
      : name_(std::move(part.name)),
        file_(std::move(part.input)),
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
    if (reader_.fell_behind()) notice({"some records were overwritten before they could be read"});
    return false;
  }

  std::string take_problem() override {
    if (reader_.problem().empty() || std::exchange(has_told_, true)) return {};
    return concat({name_, ": ", reader_.problem()});
  }

 private:
  std::string name_;
  file file_;
  mapping memory_;
  recording_reader reader_;
  bool follow_;
  bool has_told_ = false;
};

bool is_regular(const log_part& part) {
  return part.input.status().value_or(file_status{}).regular;
}

// Reads until part.start has `size` bytes, or all that there are. Returns the cause of a failure,
// or nothing, as the next three functions do.
std::string read_at_least(log_part& part, std::size_t size, const std::function<void()>& waiting) {
  std::string problem;
  for (std::size_t known = SIZE_MAX;
       problem.empty() && part.start.size() != known && part.start.size() < size;) {
    known = part.start.size();
    problem = part.read(piece_size, part.start, waiting);
  }
  return problem;
}

// Reads enough of the content to tell what it is.
std::string read_start(log_part& part, const std::function<void()>& waiting) {
  if (!part.input) return error_text(part.input.error());
  std::string problem = read_at_least(part, recording_magic.size(), waiting);
  if (problem.empty() && decompressor::recognises(part.start)) {
    part.unpack(std::exchange(part.start, {}), waiting);
    problem = read_at_least(part, recording_magic.size(), waiting);
  }
  if (part.start.starts_with("\xff\xfe") || part.start.starts_with("\xfe\xff"))
    return "it is in UTF-16; read it through 'iconv -f UTF-16 -t UTF-8'";
  return problem;
}

// A recording cannot be read from front to back, so it may have to go to a temporary file first.
std::string spool(log_part& part) {
  file copy = temporary_file();
  int error = copy.error();
  std::string problem;
  for (std::string bytes = std::move(part.start);
       error == 0 && problem.empty() && !bytes.empty();) {
    error = write_all(copy.descriptor(), bytes).error;
    bytes.clear();
    if (error == 0) problem = part.read(piece_size, bytes, {});
  }
  part.input = std::move(copy);
  return error != 0 ? "cannot copy it to a temporary file: " + error_text(error) : problem;
}

std::string map_recording(log_part& part, mapping& memory) {
  if (part.is_compressed || !is_regular(part)) {
    if (std::string problem = spool(part); !problem.empty()) return problem;
  }
  // The output may then end in the middle of a line, which the message and the status explain.
  std::signal(SIGBUS, [](int) {
    write_all(standard_error, "sotto: the recording was cut short while it was being read\n");
    std::_Exit(failure);
  });
  memory = mapping::for_reading(part.input, part.input.status().value_or(file_status{}).size);
  if (memory) return {};
  return errno == ENOMEM ? "there is not enough memory to map it" : error_text(errno);
}

bool starts_lines(std::string_view start) {
  line_parser lines;
  lines.feed(start);
  lines.end_input();
  entry first;
  return lines.next(first) || !lines.refuses_input();
}

bool has_block(std::string_view start) {
  return compact::starts_log(start) ||
         start.find(std::string(compact::marker) + compact::version) != std::string_view::npos;
}

// A compact log that has lost its start may show no block yet, but it is plainly not text.
bool is_compact(std::string_view start) {
  const bool is_binary = start.find('\0') != std::string_view::npos &&
                         std::any_of(start.begin(), start.end(), [](char c) { return c & 0x80; });
  return compact::starts_log(start) || ((is_binary || has_block(start)) && !starts_lines(start));
}

class source_opener {
 public:
  source_opener(const selection& chosen, bool follow, const std::function<void()>& before_waiting,
                const std::function<void(const std::string&)>& report)
      : chosen_(chosen), follow_(follow), before_waiting_(before_waiting), report_(report) {}

  std::vector<std::unique_ptr<source>> open(const std::vector<std::string>& names) {
    std::vector<std::string> paths;
    for (const std::string& name : names) {
      const named_files found = files_named(name);
      if (!found.problem.empty()) fail(name, found.problem);
      if (found.left_out != 0) {
        notice({name, ": left out ", found.left_out, " earlier recording",
                found.left_out == 1 ? "" : "s", "; 'sotto list' gives the paths"});
      }
      paths.insert(paths.end(), found.paths.begin(), found.paths.end());
      if (found.is_folder) from_folders_.insert(found.paths.begin(), found.paths.end());
    }
    may_be_empty_ = names.size() > 1 || !from_folders_.empty();
    for (const std::vector<std::string>& log : group_into_logs(paths)) open_log(log);
    if (sources_.empty() && !has_failed_) {
      fail(names.back(), "there is no log in it");
    } else if (!skipped_.empty()) {
      notice({"skipped ", skipped_[0], ", which is not a log",
              skipped_.size() > 1 ? concat({", and ", skipped_.size() - 1, " more"}) : ""});
    }
    return std::move(sources_);
  }

 private:
  void fail(const std::string& name, const std::string& problem) {
    report_(concat({name, ": ", problem}));
    has_failed_ = true;
  }

  void open_log(const std::vector<std::string>& paths) {
    const bool is_input = paths.back() == "-";
    std::vector<log_part> parts;
    for (opened_file& each : open_files_of_log(paths)) {
      add_part(is_input ? log_part{"standard input", file(::dup(STDIN_FILENO))}
                        : log_part{each.path, std::move(each.input)},
               is_input, parts);
    }
    if (parts.empty()) return;
    const auto make_parser = [chosen = chosen_, tables = std::make_shared<compact_tables>(chosen_)](
                                 std::string_view start) -> std::unique_ptr<log_parser> {
      if (is_compact(start)) return std::make_unique<compact_decoder>(tables);
      return std::make_unique<line_parser>(chosen);
    };
    sources_.push_back(
        read_log(std::move(parts), follow_ && !is_input, make_parser, before_waiting_));
  }

  // A recording becomes a source of its own. Any other file joins `parts`.
  void add_part(log_part part, bool is_input, std::vector<log_part>& parts) {
    const std::string problem = read_start(part, before_waiting_);
    if (part.start.starts_with(recording_magic)) return add_recording(std::move(part));
    const bool is_wanted = !from_folders_.contains(part.name) || part.start.empty() ||
                           has_block(part.start) || starts_lines(part.start);
    if (!is_wanted) return skipped_.push_back(part.name);
    if (!problem.empty()) return fail(part.name, problem);
    const bool is_file = !is_input && is_regular(part);
    // A log has no header, so one with no record is empty.
    if (part.start.empty() && !(follow_ && is_file) && (is_input || !may_be_empty_))
      return fail(part.name, "it is empty");
    // A file is read again when its turn comes, so that any number can wait in little memory.
    if (is_file) {
      part.start.clear();
      part.start.shrink_to_fit();
      part.unpacker.reset();
      expect_bytes(static_cast<std::uint64_t>(::lseek(part.input.descriptor(), 0, SEEK_CUR)) +
                   part.input.status().value_or(file_status{}).size);
      ::lseek(part.input.descriptor(), 0, SEEK_SET);
    }
    parts.push_back(std::move(part));
  }

  void add_recording(log_part part) {
    mapping memory;
    if (const std::string problem = map_recording(part, memory); !problem.empty())
      return fail(part.name, problem);
    sources_.push_back(
        std::make_unique<recording_source>(std::move(part), std::move(memory), chosen_, follow_));
  }

  const selection& chosen_;
  bool follow_;
  const std::function<void()>& before_waiting_;
  const std::function<void(const std::string&)>& report_;
  std::set<std::string> from_folders_;
  bool may_be_empty_ = false;
  bool has_failed_ = false;
  std::vector<std::string> skipped_;
  std::vector<std::unique_ptr<source>> sources_;
};

}  // namespace

bool names_source(const std::string& name) { return files_named(name).problem.empty(); }

std::vector<std::unique_ptr<source>> open_sources(
    const std::vector<std::string>& names, const selection& chosen, bool follow,
    const std::function<void()>& before_waiting,
    const std::function<void(const std::string&)>& report) {
  return source_opener(chosen, follow, before_waiting, report).open(names);
}

}  // namespace sotto_tool
