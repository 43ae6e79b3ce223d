// Reading the file that SOTTO_WATCH names, and deciding when its content becomes the main spec.
#pragma once

#include <string>
#include <string_view>

#include "../base/split.hpp"
#include "../filter/spec.hpp"
#include "../output/warning.hpp"
#include "../platform/file.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// The result of one read. The file is opened by its path each time, so it may be replaced in any
// way.
struct watched_content {
  static constexpr std::size_t size_limit = std::size_t{1} << 20;

  SOTTO_DETAIL_COLD static watched_content read(const std::string& path) {
    watched_content content;
    // Reading a pipe or a terminal would take input that is meant for someone else.
    const auto status = status_of(path);
    content.is_special = status && !status->regular;
    if (!content.is_special) content.error = read_file(path, size_limit + 1, content.text);
    return content;
  }

  bool equals(const watched_content& other) const noexcept {
    return error == other.error && is_special == other.is_special &&
           std::string_view(text) == other.text;
  }

  std::string text;
  int error = 0;            // an errno value
  bool is_special = false;  // it is not a regular file, and was not read
};

SOTTO_DETAIL_COLD std::string_view without_comment(std::string_view line) noexcept {
  quote_tracker quotes;
  std::size_t end = 0;
  while (end < line.size() && (quotes.is_quoted(line[end]) || line[end] != '#')) ++end;
  return line.substr(0, end);
}

// A line may be copied from a script, an env-file or a unit file, as in `export SOTTO_LOG="debug"`.
// Returns the part of it that is a spec.
SOTTO_DETAIL_COLD std::string_view spec_in_line(std::string_view line) noexcept {
  constexpr std::string_view name = "SOTTO_LOG";
  line = trim(without_comment(line));
  if (line.starts_with("Environment=")) line = trim(line.substr(line.find('=') + 1));
  line = unquoted(line);
  const std::size_t at = line.find(name);
  if (at > line.size() || !is_one_of("|export|set|env|$env:", trim(line.substr(0, at))))
    return line;
  const std::string_view rest = trim(line.substr(at + name.size()));
  return rest.starts_with('=') || rest.starts_with(':') ? unquoted(trim(rest.substr(1))) : line;
}

// Appends the spec of each line, so that line numbers stay as they are, with '\n' for every kind of
// line end.
SOTTO_DETAIL_COLD void append_spec_text(buffer& text, std::string_view content) {
  if (content.starts_with("\xef\xbb\xbf")) content.remove_prefix(3);
  while (!content.empty()) {
    const std::size_t end = content.find_first_of("\r\n");
    append_text(text, spec_in_line(content.substr(0, end)));
    if (end == std::string_view::npos) break;
    text.append('\n');
    content.remove_prefix(end + (content.substr(end, 2) == "\r\n" ? 2 : 1));
  }
}

// Describes the first bad entry and its line. Returns an empty string if there is none.
SOTTO_DETAIL_COLD std::string first_error_in(std::string_view text) {
  if (text.size() > spec::size_limit) return spec(text).error();
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = take_until(text, '\n');
    if (const std::string error = spec(line).error(); !error.empty())
      return concat({"line ", number, ": ", error});
  }
  return {};
}

// Remembers what the file has held, so that each change is taken, or warned of, once. The functions
// that return a bool say whether spec_text() is now a new and valid spec. It has no lock, since the
// configuration's guards it.
class watched_file {
 public:
  const std::string& path() const noexcept { return path_; }
  std::string_view spec_text() const noexcept { return spec_text_.view(); }

  // Starts on another file, or on none if the path is empty.
  SOTTO_DETAIL_COLD bool follow(const std::string& path) {
    path_ = path;
    if (path_.empty()) return false;
    latest_ = watched_content::read(path_);
    return accept_latest();
  }

  // Takes new content only when two reads in a row have given it, so that a file which is still
  // being saved does not count.
  SOTTO_DETAIL_COLD bool take_if_steady(const watched_content& content) {
    if (content.equals(latest_)) return take_at_once(content);
    latest_ = content;
    return false;
  }

  // Takes new content from a single read, for when no thread has been watching.
  SOTTO_DETAIL_COLD bool take_at_once(const watched_content& content) {
    latest_ = content;
    return !latest_.equals(accepted_) && accept_latest();
  }

 private:
  SOTTO_DETAIL_COLD bool accept_latest() {
    accepted_ = latest_;
    if (accepted_.is_special) return refuse("it is not a regular file");
    if (accepted_.error != 0) return refuse(error_text(accepted_.error));
    if (accepted_.text.size() > watched_content::size_limit)
      return refuse("the file is larger than 1 MiB");
    if (accepted_.text.find('\0') != std::string::npos)
      return refuse("the file holds zero bytes, as UTF-16 does; save it as UTF-8");
    spec_text_.clear();
    append_spec_text(spec_text_, accepted_.text);
    const std::string error = first_error_in(spec_text());
    return error.empty() || refuse(error);
  }

  SOTTO_DETAIL_COLD bool refuse(std::string_view cause) const {
    warn({"SOTTO_WATCH: ", path_, ": ", cause, "; the spec stays as it was"});
    return false;
  }

  std::string path_;
  watched_content latest_;    // of the last read
  watched_content accepted_;  // what was last taken or refused
  buffer spec_text_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
