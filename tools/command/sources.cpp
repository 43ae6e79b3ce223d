#include "sources.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <sotto/detail/output/warning.hpp>
#include <utility>
#include <vector>

#include "compact_decoder.hpp"
#include "recording_reader.hpp"
#include "series.hpp"
#include "temporary_file.hpp"
#include "verb.hpp"

namespace sotto_tool {
namespace {

using namespace sotto::detail;

constexpr std::size_t piece_size = std::size_t{64} << 10;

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
    if (reader_.fell_behind()) warn("some records were overwritten before they could be read");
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

// A recording cannot be read from front to back, so one from a pipe goes to a temporary file.
int spool(file& input, std::string bytes) {
  file copy = temporary_file();
  int error = copy.error();
  while (error == 0 && !bytes.empty()) {
    error = write_all(copy.descriptor(), bytes).error;
    bytes.clear();
    if (error == 0) error = read_piece(input, piece_size, bytes, [] {});
  }
  input = std::move(copy);
  return error;
}

// Reads enough to tell a recording from a log. Returns the cause of a failure, or nothing.
std::string read_start(log_part& part, bool may_be_pipe, const std::function<void()>& waiting) {
  if (!part.input) return error_text(part.input.error());
  if (!may_be_pipe && !part.input.status().value_or(file_status{}).regular)
    return "it is not a regular file";
  for (std::size_t known = SIZE_MAX;
       part.start.size() != known && part.start.size() < recording_magic.size();) {
    known = part.start.size();
    if (const int cause = read_piece(part.input, recording_magic.size(), part.start, waiting))
      return error_text(cause);
  }
  return {};
}

// Returns the cause of a failure, or nothing.
std::string map_recording(log_part& part, mapping& memory) {
  const bool is_regular = part.input.status().value_or(file_status{}).regular;
  if (const int cause = is_regular ? 0 : spool(part.input, std::move(part.start)))
    return "cannot copy it to a temporary file: " + error_text(cause);
  std::signal(SIGBUS, [](int) {
    write_all(standard_error, "sotto: the recording was cut short while it was being read\n");
    std::_Exit(failure);
  });
  memory = mapping::for_reading(part.input, part.input.status().value_or(file_status{}).size);
  if (memory) return {};
  return errno == ENOMEM ? "there is not enough memory to map it" : error_text(errno);
}

}  // namespace

bool names_source(const std::string& name) { return status_of(name).has_value(); }

std::vector<std::unique_ptr<source>> open_sources(
    const std::vector<std::string>& paths, const selection& chosen, bool follow,
    const std::function<void()>& before_waiting,
    const std::function<void(const std::string&)>& report) {
  std::vector<std::unique_ptr<source>> sources;
  for (const std::vector<std::string>& log : group_into_logs(paths)) {
    const bool is_input = log.back() == "-";
    const bool follows_path = follow && !is_input;
    std::vector<log_part> parts;
    for (opened_file& each : open_files_of_log(log)) {
      log_part part = is_input ? log_part{"standard input", file(::dup(STDIN_FILENO))}
                               : log_part{each.path, std::move(each.input)};
      std::string problem = read_start(part, is_input, before_waiting);
      // A compact log has no header, so one with no record is empty.
      if (problem.empty() && part.start.empty() && !follows_path && (is_input || paths.size() == 1))
        problem = "it is empty";
      mapping memory;
      if (problem.empty() && part.start.starts_with(recording_magic))
        problem = map_recording(part, memory);
      if (!problem.empty()) {
        report(concat({part.name, ": ", problem}));
      } else if (memory) {
        sources.push_back(
            std::make_unique<recording_source>(std::move(part), std::move(memory), chosen, follow));
      } else {
        parts.push_back(std::move(part));
      }
    }
    if (parts.empty()) continue;
    const auto make_decoder = [tables =
                                   std::make_shared<compact_tables>(chosen)](std::string_view) {
      return std::make_unique<compact_decoder>(tables);
    };
    sources.push_back(read_log(std::move(parts), follows_path, make_decoder, before_waiting));
  }
  return sources;
}

}  // namespace sotto_tool
