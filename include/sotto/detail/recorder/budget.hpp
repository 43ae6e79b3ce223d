// Which ended recordings are kept. A process applies these rules each time it opens a recording, to
// the others that have the same name or are in the default folder. docs/recorder.md states them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "../base/array.hpp"
#include "../base/concat.hpp"
#include "../base/sort.hpp"
#include "stored_recording.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline constexpr std::string_view recording_extension = ".sotto";
inline constexpr std::string_view previous_extension = ".previous";

// The recordings in one folder that share a budget.
struct recording_series {
  std::string folder;  // ends in a separator
  // The file name that the settings give, with its %p replaced. It is empty in the default folder.
  std::string name;
  // If the settings' file name has a %p, the text before it. The files of other processes are named
  // by the user, so they are trimmed but never removed.
  std::optional<std::string> before_process_id;

  // Whether sotto made up the name, and so may remove the file. Such a name is
  // PROGRAM.PID.TIME.sotto in the default folder, and otherwise NAME.PID, NAME.PID.previous or
  // NAME.PID.TIME. A copy that someone has made under another name is left alone.
  SOTTO_DETAIL_COLD bool owns(std::string_view file_name, const recording_header& header) const {
    const std::string_view extension = name.empty() ? recording_extension : previous_extension;
    if (file_name.ends_with(extension)) {
      file_name.remove_suffix(extension.size());
    } else if (name.empty()) {
      return false;
    }
    std::string_view process = take_last_number(file_name);
    if (file_name != name) process = take_last_number(file_name);
    // A process that was killed while it set up its file has not stored its id.
    return !process.empty() && (name.empty() || file_name == name) &&
           (header.version.load() == 0 || process == concat({header.process}));
  }

  bool is_named_by_process(std::string_view file_name, const recording_header& header) const {
    return before_process_id && file_name.starts_with(concat({*before_process_id, header.process}));
  }

 private:
  // Removes ".DIGITS" from the end of `text` and returns the digits, if it ends so.
  SOTTO_DETAIL_COLD static std::string_view take_last_number(std::string_view& text) noexcept {
    const std::size_t dot = text.find_last_not_of("0123456789");
    if (dot == std::string_view::npos || text[dot] != '.') return {};
    const std::string_view digits = text.substr(dot + 1);
    text = text.substr(0, dot);
    return digits;
  }
};

// The ended recordings of a series. It belongs to one thread. Processes that do this at the same
// time choose the same files, in the same order.
class recording_budget {
 public:
  // Trims the ended recordings. It touches the live ones, so that a file's time says when it was
  // last seen alive: by its start, a server that has just crashed would be the oldest.
  SOTTO_DETAIL_COLD explicit recording_budget(const recording_series& series)
      : folder_(series.folder) {
    const std::string& prefix = series.before_process_id ? *series.before_process_id : series.name;
    for (folder_listing names(folder_); names.next();) {
      if (!names.name().starts_with(prefix)) continue;
      const std::string path = concat({folder_, names.name()});
      const stored_recording found(path);
      if (!found || !found.status().owned) continue;
      const bool is_owned = series.owns(names.name(), found.header());
      if (!is_owned && !series.is_named_by_process(names.name(), found.header())) continue;
      if (found.is_live()) {
        touch_file(path);
        continue;
      }
      found.trim();
      if (is_owned) add(path, found);
    }
  }

  // Removes what passes the budget, before a recording of `size` bytes is made.
  SOTTO_DETAIL_COLD void make_way(std::uint64_t size) {
    const std::uint64_t budget = (std::min)((std::max)(least_budget, largest_ * budget_in_files),
                                            space_in(folder_).total / 4);
    sort_by<goes_after>(ended_);
    for (; !ended_.empty() && must_go(ended_.back(), budget, size); ended_.pop_back()) {
      const ended_recording& next = ended_.back();
      remove_file(&paths_[next.path]);
      used_ -= next.space;
      clean_count_ -= next.is_clean ? 1 : 0;
    }
  }

 private:
  static constexpr std::uint64_t least_budget = std::uint64_t{64} << 20;
  static constexpr std::uint64_t budget_in_files = 8;  // full ones of the largest size
  // Every new process opens each of the files, so their number has a limit too.
  static constexpr std::size_t count_limit = 1024;
  static constexpr std::size_t clean_count_limit = 8;

  struct ended_recording {
    bool is_clean;
    std::int64_t last_alive;
    std::int64_t start_time;
    std::uint64_t space;
    std::size_t path;  // an offset in paths_
  };

  // It is kept out of line, so that sorting compiles no copies of it.
  SOTTO_DETAIL_OUTLINE static bool goes_after(const ended_recording& a,
                                              const ended_recording& b) noexcept {
    if (a.is_clean != b.is_clean) return b.is_clean;
    return a.last_alive != b.last_alive ? a.last_alive > b.last_alive : a.start_time > b.start_time;
  }

  SOTTO_DETAIL_COLD void add(const std::string& path, const stored_recording& found) {
    const recording_header& header = found.header();
    // A file that was never set up holds no records, so it goes as early as a clean one.
    const bool is_clean = header.ending.load() == run_ending::clean || header.version.load() == 0;
    ended_.push_back(
        {is_clean, modification_time(path), header.start_time, found.space(), paths_.size()});
    paths_.append(path.c_str(), path.size() + 1);
    used_ += ended_.back().space;
    clean_count_ += is_clean ? 1 : 0;
    largest_ = (std::max)(largest_, found.status().size);
  }

  SOTTO_DETAIL_COLD bool must_go(const ended_recording& next, std::uint64_t budget,
                                 std::uint64_t size) const {
    const std::uint64_t room = space_in(folder_).available;
    const bool is_in_the_way = room < size && size - room <= used_;
    const bool is_over = used_ > budget || ended_.size() > count_limit;
    if (next.is_clean) return is_over || is_in_the_way || clean_count_ > clean_count_limit;
    // One recording may be larger than the whole budget. The last one stays if it can.
    return is_over && (ended_.size() > 1 || is_in_the_way);
  }

  std::string folder_;
  array<ended_recording> ended_;
  std::string paths_;  // each ends in a zero
  std::uint64_t used_ = 0;
  std::uint64_t largest_ = 0;
  std::size_t clean_count_ = 0;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
