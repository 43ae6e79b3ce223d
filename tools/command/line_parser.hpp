// Finds the records of a log in text, json or logfmt, among whatever other lines it has.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "line_formats.hpp"
#include "log_reader.hpp"

namespace sotto_tool {

// Safe on any bytes. Each line shows its own format, so a file may change its format between runs.
// It holds one record and the bytes last fed, and up to 10,000 sites.
class line_parser final : public log_parser {
 public:
  // This bounds a line, and a record of text with all its lines.
  static constexpr std::size_t size_limit = std::size_t{16} << 20;

  explicit line_parser(selection chosen = {}) : chosen_(std::move(chosen)) {}

  void feed(std::string_view bytes) override;
  bool next(entry& out) override;
  void end_input() override { has_ended_ = is_released_ = true; }
  std::string take_problem() override;
  bool refuses_input() const override { return !is_log_ && (has_ended_ || has_given_up_); }
  bool wants_more() const override { return !has_given_up_; }
  bool holds_record() const override { return held_ != none && at_ == bytes_.size(); }
  void release_record() override { is_released_ = true; }

 private:
  static constexpr std::size_t none = std::string_view::npos;

  bool take_line(std::string_view& line);
  std::size_t end_at_return(std::size_t end);
  bool check_size(std::size_t end);
  bool read_line(std::string_view line, entry& out);
  bool has_unwanted_integer(std::string_view json) const;
  bool read_held(entry& out);
  bool read_before_other_lines(std::string_view lines);
  void count_other_lines(std::uint64_t count);
  void note_record(const log_format& format);
  bool resolve(const log_format& format, entry& out);

  selection chosen_;
  detail::buffer bytes_;
  // These are offsets in bytes_.
  std::size_t at_ = 0;        // of the next line
  std::size_t searched_ = 0;  // how far that line is known to have no newline
  std::size_t held_ = none;   // of a record of text, which the next line may continue
  std::size_t match_ = 0;     // the selection's text does not start between held_ and here
  std::size_t return_ = 0;    // there is no carriage return between at_ and here
  bool is_released_ = false;
  bool is_skipping_line_ = false;
  bool is_unended_ = false;
  bool has_ended_ = false;
  bool has_given_up_ = false;

  bool is_log_ = false;
  const log_format* checked_format_ = nullptr;
  std::uint64_t line_number_ = 0;
  std::uint64_t other_lines_ = 0;  // those that the selection's counts do not have yet
  std::string problem_;
  bool has_told_refusal_ = false;

  text_reader text_;
  logfmt_reader logfmt_;
  json_reader json_;
  line_record record_;
  std::unordered_map<std::uint64_t, std::unique_ptr<known_site>> sites_;
  std::size_t sites_size_ = 0;  // of their names
  detail::thread_label thread_{0, 0, {}};
  std::uint64_t thread_id_ = 0;
};

}  // namespace sotto_tool
