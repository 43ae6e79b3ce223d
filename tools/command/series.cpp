#include "series.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <sotto/detail/files/numbered_series.hpp>
#include <sotto/detail/settings/quantities.hpp>
#include <string_view>
#include <tuple>
#include <utility>

namespace sotto_tool {
namespace {

using namespace sotto::detail;

// The rest of a file's name from the year on; or empty.
std::string_view from_the_year(std::string_view name) {
  for (; !name.empty(); name.remove_prefix(std::max<std::size_t>(leading_digits(name), 1))) {
    const std::size_t count = leading_digits(name);
    if (name.starts_with("20") && count >= 4 && count <= 10 && count % 2 == 0) break;
  }
  return name;
}

// The file that a series would have at exactly this path.
std::optional<series_file> file_at(const file_series& series, const std::string& path) {
  const auto file = series.parse(base_name(path));
  return file && series.path_of(*file) == path ? file : std::nullopt;
}

// One way to read a name as that of a dated file.
struct dated_name {
  file_series series;
  file_position position;
  bool has_only_a_year;
  std::string pattern;  // the same for all the files of the series

  // Four digits alone may as well be a process's id, so a later year counts only if it has come.
  bool comes_before(const file_position& other) const {
    constexpr std::int64_t slack = 2 * seconds_per_day;
    return position < other &&
           (!has_only_a_year || other.date == position.date ||
            other.date == series.date_of(local_time(wall_time() / ns_per_second + slack)));
  }
};

// `date` is the pattern of what lies between `start` and `rest`, which together give `path`.
std::optional<dated_name> read_as(const std::string& path, std::string_view start,
                                  const std::string& date, std::string_view rest) {
  const auto take_last_part = [&rest](bool wants_number) {
    const std::string_view part = rest.substr(std::min(rest.rfind('.'), rest.size()));
    if (part.empty() || (leading_digits(part.substr(1)) == part.size() - 1) != wants_number)
      return std::string_view();
    rest.remove_suffix(part.size());
    return part;
  };
  const std::string_view extension = take_last_part(false);
  take_last_part(true);
  if (rest.find('%') != std::string_view::npos) return std::nullopt;
  // A dated file has its number before its extension, so app-20261226.log.1 is a rotated one.
  if (extension.empty() && rest.find('.') != std::string_view::npos) return std::nullopt;
  const file_series series(start, concat({date, rest, "%N"}), extension);
  const auto own = file_at(series, path);
  if (!own) return std::nullopt;
  return dated_name{series, own->position, date == "%Y", concat({start, date, rest, extension})};
}

// A name may have two readings: in app-20261226.10.log, the 10 is an hour or a number.
std::vector<dated_name> readings_of(const std::string& path) {
  std::string_view rest = from_the_year(base_name(path));
  const std::string_view start(path.data(), path.size() - rest.size());
  std::vector<dated_name> readings;
  std::string date;
  for (const char letter : std::string_view("YmdH")) {
    const std::string_view separator = rest.substr(0, rest.find_first_of("-_.T") == 0 ? 1 : 0);
    const std::size_t digits = leading_digits(rest.substr(separator.size()));
    if (digits == 0 || digits % 2 != 0) break;
    date.append(separator).append({'%', letter});
    rest.remove_prefix(separator.size() + (letter == 'Y' ? 4 : 2));
    const auto reading =
        leading_digits(rest) == 0 ? read_as(path, start, date, rest) : std::nullopt;
    if (reading && separator != ".") readings.clear();
    if (reading) readings.push_back(*reading);
  }
  return readings;
}

std::string without_archive_suffix(const std::string& path) {
  for (const std::string_view suffix : file_series::suffixes) {
    if (!suffix.empty() && path.ends_with(suffix))
      return path.substr(0, path.size() - suffix.size());
  }
  return path;
}

// Where a file stands among those that have had one name. The files of a lower rank are older.
struct rotated_name {
  std::string live_path;
  std::int64_t rank = INT64_MAX;
};

// worker.1 and worker.2 may be the logs of two workers, so a number counts only beside a live file.
rotated_name read_as_rotated(const std::string& path, const std::set<std::string>& given) {
  const numbered_series series(path.substr(0, path.rfind('.')));
  const auto numbered = file_at(series.numbered, path);
  const auto rotated = numbered ? numbered : file_at(series.waiting, path);
  if (!rotated || (!given.contains(series.live) && !status_of(series.live))) return {path};
  for (const dated_name& reading : readings_of(path)) {
    if (!reading.has_only_a_year) return {path};
  }
  const auto number = static_cast<std::int64_t>(rotated->position.number);
  return {series.live, numbered ? -number : number};
}

// The name of the log that a dated file belongs to. logrotate's dateext makes app.log-20261226 of
// app.log, and so has one log under both names.
std::string log_of(const dated_name& own, const std::set<std::string>& given) {
  if (own.has_only_a_year) return concat({own.pattern, "/", own.position.date});
  const std::string live = own.pattern.substr(0, own.pattern.rfind("%Y") - 1);
  return given.contains(live) ? live : own.pattern;
}

using identity_key = std::pair<std::uint64_t, std::uint64_t>;
identity_key key_of(const file_status& status) {
  return {status.identity.device, status.identity.inode};
}

// Collects the files of a numbered log, whose names it is shown from the newest to the oldest.
//
// A rotation only ever moves a file to a later name, so this walk misses none. But it may meet
// files that were made after it began, in the wrong place. The files that it has seen already then
// lie ahead of it again, so when it meets one of those, it drops all that it found after that one.
class rotation_walk {
 public:
  rotation_walk(const file_status& end, std::size_t limit) : end_(key_of(end)), limit_(limit) {}

  bool has_ended() const noexcept { return has_ended_; }

  // Returns whether there is a file of that name.
  bool visit(const std::string& path) {
    file input(path, file::mode::read);
    if (input.error() == ENOENT) return false;
    const auto status = input ? input.status() : status_of(path);
    if (!status) return false;
    has_ended_ = key_of(*status) == end_;
    if (has_ended_) return true;
    if (places_.contains(key_of(*status))) {
      for (const std::size_t place = places_[key_of(*status)]; found_.size() > place;) drop_last();
    }
    places_[key_of(*status)] = found_.size();
    found_.emplace_back(opened_file{path, std::move(input)}, key_of(*status));
    if (found_.size() > limit_) found_[found_.size() - limit_ - 1].first.input = file();
    return true;
  }

  std::vector<opened_file> take_oldest_first() {
    std::vector<opened_file> files;
    for (; !found_.empty(); drop_last()) files.push_back(std::move(found_.back().first));
    return files;
  }

 private:
  void drop_last() {
    places_.erase(found_.back().second);
    found_.pop_back();
  }

  identity_key end_;
  std::size_t limit_;
  bool has_ended_ = false;
  std::vector<std::pair<opened_file, identity_key>> found_;  // the newest first
  std::map<identity_key, std::size_t> places_;               // in found_
};

}  // namespace

std::vector<std::vector<std::string>> group_into_logs(const std::vector<std::string>& paths) {
  std::set<std::string> given;
  for (const std::string& path : paths) given.insert(without_archive_suffix(path));
  std::vector<rotated_name> names;
  std::map<std::string, std::size_t> files_of_pattern;
  for (const std::string& path : paths) {
    names.push_back(read_as_rotated(without_archive_suffix(path), given));
    for (const dated_name& each : readings_of(names.back().live_path))
      ++files_of_pattern[each.pattern];
  }

  std::map<std::string, std::size_t> mentions;  // a file that is named twice is read twice
  std::map<std::pair<std::string, std::size_t>, std::size_t> numbers_of_logs;
  std::vector<std::tuple<std::size_t, file_position, std::int64_t, std::size_t>> places;
  for (std::size_t index = 0; index < paths.size(); ++index) {
    std::string log = names[index].live_path;
    file_position position{UINT64_MAX};
    // Of two readings, the right one is that which accounts for more of the files.
    std::size_t most_files = 0;
    for (const dated_name& each : readings_of(names[index].live_path)) {
      if (files_of_pattern[each.pattern] < most_files) continue;
      most_files = files_of_pattern[each.pattern];
      log = log_of(each, given);
      position = each.position;
    }
    const auto known =
        numbers_of_logs.try_emplace({log, mentions[paths[index]]++}, numbers_of_logs.size()).first;
    places.emplace_back(known->second, position, names[index].rank, index);
  }
  std::sort(places.begin(), places.end());
  std::vector<std::vector<std::string>> logs(numbers_of_logs.size());
  for (const auto& [log, position, rank, index] : places) logs[log].push_back(paths[index]);
  return logs;
}

// A rotation moves files to older names, so going from the newest misses none on the way.
std::vector<opened_file> open_files_of_log(const std::vector<std::string>& paths) {
  std::vector<opened_file> files;
  std::set<identity_key> seen;
  for (auto path = paths.rbegin(); path != paths.rend(); ++path) {
    file input(*path, file::mode::read);
    if (const auto status = input.status(); !status || seen.insert(key_of(*status)).second)
      files.push_back({*path, std::move(input)});
  }
  std::reverse(files.begin(), files.end());
  return files;
}

std::vector<opened_file> open_rotated_after(const std::string& live_path, const file& last,
                                            std::size_t limit) {
  const auto own = last.status();
  if (!own) return {};
  rotation_walk walk(*own, limit);
  if (!walk.visit(live_path) || walk.has_ended()) return {};
  const numbered_series series(live_path);
  const array<series_file> waiting = series.list().waiting;
  for (std::size_t i = 0; i < waiting.size() && !walk.has_ended(); ++i)
    walk.visit(series.waiting.path_of(waiting[i]));
  // A listing may miss a file that is being renamed, so each number is tried.
  for (std::uint64_t number = 1, highest = 0;
       !walk.has_ended() && number <= highest + waiting.size() + numbered_series::widest_gap;
       ++number) {
    if (walk.visit(series.numbered.path_of({{0, number}}))) highest = number;
  }
  std::vector<opened_file> files = walk.take_oldest_first();
  // If `last` has been deleted, all that are left are newer. If it has some other name, none is.
  if (!walk.has_ended() && !last.status().value_or(*own).deleted)
    files.erase(files.begin(), files.end() - 1);
  return files;
}

std::vector<std::string> later_dated_files(const std::string& path) {
  std::vector<std::string> later;
  std::size_t most_files = 0;
  // Of two readings, the right one is that which accounts for more of the folder.
  for (const dated_name& own : readings_of(path)) {
    const series_listing listing = own.series.list_without_gaps(own.position);
    if (listing.files.size() < most_files) continue;
    most_files = listing.files.size();
    later.clear();
    for (const series_file& each : listing.files) {
      if (own.comes_before(each.position)) later.push_back(own.series.path_of(each));
    }
  }
  std::reverse(later.begin(), later.end());
  return later;
}

}  // namespace sotto_tool
