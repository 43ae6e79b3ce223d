// The names of a log that has no date in its path. From the newest to the oldest they are:
//
//   app.log                              the live file
//   app.log.rotated-1798607321123456789  a file that waits for its number, if there is any
//   app.log.1  app.log.2  ...
//
// Renumbering goes one rename at a time. Each keeps this order and replaces nothing, so a process
// may be killed between any two.
#pragma once

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "series.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// It is immutable. Whoever calls renumber() or prune() holds the lock at lock_path().
class numbered_series {
 public:
  // A number that is further beyond the rest, as in app.log.2026, is someone else's name for a
  // file.
  static constexpr std::uint64_t widest_gap = 1000;

  struct listing {
    array<series_file> waiting;   // the newest first
    array<series_file> numbered;  // the newest first, which is the lowest number
    int error = 0;
  };

  SOTTO_DETAIL_COLD explicit numbered_series(std::string_view live_path)
      : live(live_path),
        waiting(concat({live_path, ".rotated-"}), "%n", ""),
        numbered(concat({live_path, "."}), "%n", "") {}

  // The file is hidden, so that `app.log*` does not match it.
  SOTTO_DETAIL_COLD std::string lock_path() const {
    const std::string_view name = base_name(live);
    return concat({live.substr(0, live.size() - name.size()), ".", name, ".sotto-lock"});
  }

  SOTTO_DETAIL_COLD listing list(effort how = effort::whole) const {
    series_listing numbers = numbered.list(how);
    if (numbers.error != 0) return {{}, {}, numbers.error};
    series_listing stamps = waiting.list_without_gaps({}, how);
    array<series_file>& files = numbers.files;
    std::reverse(files.begin(), files.end());
    std::size_t count = 0;
    for (std::uint64_t reach = stamps.files.size(); count < files.size(); ++count) {
      if (files[count].position.number > reach + widest_gap) break;
      reach = (std::max)(reach + 1, files[count].position.number);
    }
    files.truncate(count);
    return {std::move(stamps.files), std::move(files), stamps.error};
  }

  // Gives the waiting files their numbers, and the live file too if `takes_live`. Older files move
  // only as far as they must, so gaps close. Returns 0, or the errno value at which it stopped.
  SOTTO_DETAIL_COLD int renumber(const listing& found, bool takes_live) const {
    if (found.error != 0) return found.error;
    const std::size_t first = takes_live ? 2 : 1;
    int error = 0;
    for (std::size_t i = found.numbered.size(); error == 0 && i-- > 0;) {
      const std::uint64_t least = first + found.waiting.size() + i;
      if (found.numbered[i].position.number < least)
        error = give_number(numbered.path_of(found.numbered[i]), least);
    }
    for (std::size_t i = found.waiting.size(); error == 0 && i-- > 0;)
      error = give_number(waiting.path_of(found.waiting[i]), first + i);
    return error == 0 && takes_live ? give_number(live, 1) : error;
  }

  SOTTO_DETAIL_COLD int prune(const retention& keep) const {
    return keep.has_limit() ? numbered.prune(list().numbered, keep.count, keep.expiry()) : 0;
  }

  const std::string live;
  const file_series waiting;
  const file_series numbered;

 private:
  SOTTO_DETAIL_COLD int give_number(const std::string& path, std::uint64_t number) const {
    const std::string target = numbered.path_of({{0, number}});
    const auto status = link_status_of(path);
    if (!status) return 0;  // someone has deleted it
    if (status->folder) return EISDIR;
    return link_status_of(target) ? EEXIST : rename_file(path, target);
  }
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
