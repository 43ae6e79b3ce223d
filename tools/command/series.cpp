#include "series.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <sotto/detail/files/numbered_series.hpp>
#include <string_view>

namespace sotto_tool {
namespace {

using namespace sotto::detail;

std::size_t count_digits(std::string_view text) {
  return std::min(text.find_first_not_of("0123456789"), text.size());
}

// The rest of a file's name from the year on; or empty.
std::string_view from_the_year(std::string_view name) {
  for (; !name.empty(); name.remove_prefix(std::max<std::size_t>(count_digits(name), 1))) {
    const std::size_t count = count_digits(name);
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
    if (part.empty() || (count_digits(part.substr(1)) == part.size() - 1) != wants_number)
      return std::string_view();
    rest.remove_suffix(part.size());
    return part;
  };
  const std::string_view extension = take_last_part(false);
  take_last_part(true);
  if (rest.find('%') != std::string_view::npos) return std::nullopt;
  const file_series series(start, concat({date, rest, "%N"}), extension);
  const auto own = file_at(series, path);
  if (!own) return std::nullopt;
  return dated_name{series, own->position, date == "%Y"};
}

// A name may have two readings: in app-20261226.10.log, the 10 is an hour or a number.
std::vector<dated_name> readings_of(const std::string& path) {
  std::string_view rest = from_the_year(base_name(path));
  const std::string_view start(path.data(), path.size() - rest.size());
  std::vector<dated_name> readings;
  std::string date;
  for (const char letter : std::string_view("YmdH")) {
    const std::string_view separator = rest.substr(0, rest.find_first_of("-_.T") == 0 ? 1 : 0);
    const std::size_t digits = count_digits(rest.substr(separator.size()));
    if (digits == 0 || digits % 2 != 0) break;
    date.append(separator).append({'%', letter});
    rest.remove_prefix(separator.size() + (letter == 'Y' ? 4 : 2));
    const auto reading = count_digits(rest) == 0 ? read_as(path, start, date, rest) : std::nullopt;
    if (reading && separator != ".") readings.clear();
    if (reading) readings.push_back(*reading);
  }
  return readings;
}

}  // namespace

std::vector<named_file> numbered_files_since(const std::string& live_path,
                                             const file_identity& oldest) {
  std::vector<named_file> found;
  const auto add = [&](const std::string& path) {
    if (!found.empty() && found.back().identity == oldest) return;
    if (const auto status = status_of(path)) found.push_back({path, status->identity});
  };
  const numbered_series series(live_path);
  add(live_path);
  const numbered_series::listing rotated = series.list();
  for (const series_file& each : rotated.waiting) add(series.waiting.path_of(each));
  for (const series_file& each : rotated.numbered) add(series.numbered.path_of(each));
  return found;
}

// Of two readings, the right one is that which accounts for more of the folder.
std::string next_dated_file(const std::string& path) {
  std::string next;
  std::size_t most_files = 0;
  for (const dated_name& own : readings_of(path)) {
    const series_listing listing = own.series.list();
    if (listing.files.size() < most_files) continue;
    most_files = listing.files.size();
    const series_file* nearest = nullptr;
    for (const series_file& each : listing.files) {
      if (own.comes_before(each.position)) nearest = &each;
    }
    next = nearest ? own.series.path_of(*nearest) : std::string();
  }
  return next;
}

bool has_later_file(const std::string& path, const std::vector<std::string>& files) {
  const numbered_series rotated(path.substr(0, path.rfind('.')));
  const bool is_rotated = file_at(rotated.numbered, path) || file_at(rotated.waiting, path);
  const std::vector<dated_name> readings = readings_of(path);
  return std::any_of(files.begin(), files.end(), [&](const std::string& other) {
    return (is_rotated && other == rotated.live) ||
           std::any_of(readings.begin(), readings.end(), [&](const dated_name& own) {
             const auto file = file_at(own.series, other);
             return file && own.comes_before(file->position);
           });
  });
}

}  // namespace sotto_tool
